"""Persona rows from their public homes, at pinned revisions, kept in the user's cache folder."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from silicon_audit.cache import cached
from silicon_audit.errors import AuditError

GITHUB = "https://raw.githubusercontent.com"
Row = dict[str, Any]


class Unavailable(AuditError):
    """Outside data could not be had, or is not what was pinned."""


def local_copy(name: str) -> Path | None:
    """The file under `SILICON_AUDIT_DATA` that stands in for a download, if there is one."""
    folder = os.environ.get("SILICON_AUDIT_DATA")
    return path if folder and (path := Path(folder, "personas", name)).is_file() else None


def from_github(path: str, check: Callable[[bytes], object]) -> bytes:
    """The file at OWNER/REPO/COMMIT/PATH."""

    def fetch() -> bytes:
        try:
            return httpx.get(f"{GITHUB}/{path}", follow_redirects=True, timeout=60).raise_for_status().content
        except httpx.HTTPError as error:
            raise Unavailable(f"{GITHUB}/{path} could not be downloaded ({type(error).__name__})") from None

    return cached(path, fetch, check)


@dataclass(frozen=True)
class HubDataset:
    """A Parquet data set on the Hugging Face Hub, read by byte range."""

    repository: str
    revision: str
    shards: int

    def rows(self, choose: Callable[[list[tuple[str, int]]], list[str]], key: str) -> list[Row]:
        """The rows whose uuids `choose` picks from all (uuid, age) pairs, in its order; cached under `key`."""
        fetch = lambda: json.dumps(self._read(choose)).encode()  # noqa: E731
        return json.loads(cached(f"{self.repository}@{self.revision}:{key}", fetch))

    def _read(self, choose: Callable[[list[tuple[str, int]]], list[str]]) -> list[Row]:
        import pyarrow as pa
        import pyarrow.compute as pc

        people: list[tuple[str, int]] = []
        place: dict[str, tuple[int, int]] = {}
        for shard in range(self.shards):
            with self._open(shard) as file:
                for group in range(file.num_row_groups):
                    index = file.read_row_group(group, columns=["uuid", "age"]).to_pydict()
                    people += zip(index["uuid"], index["age"], strict=True)
                    place.update(dict.fromkeys(index["uuid"], (shard, group)))
        chosen = choose(people)
        needed, wanted, found = {place[uuid] for uuid in chosen}, pa.array(chosen), dict[str, Row]()
        for shard in sorted({shard for shard, _ in needed}):
            with self._open(shard) as file:
                for group in sorted(group for s, group in needed if s == shard):
                    table = file.read_row_group(group)
                    found |= {row["uuid"]: row for row in table.filter(pc.field("uuid").isin(wanted)).to_pylist()}
        return [found[uuid] for uuid in chosen]

    @contextmanager
    def _open(self, shard: int) -> Iterator[Any]:
        import aiohttp
        import fsspec
        import pyarrow.parquet as pq

        hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        name = f"train-{shard:05}-of-{self.shards:05}.parquet"
        url = f"{hub}/datasets/{self.repository}/resolve/{self.revision}/data/{name}"
        web = fsspec.filesystem("https", client_kwargs={"trust_env": True})
        try:
            with web.open(url, cache_type="none") as stream:
                yield pq.ParquetFile(stream)
        except (OSError, ValueError, aiohttp.ClientError) as error:
            raise Unavailable(f"{url} could not be read ({type(error).__name__})") from None
