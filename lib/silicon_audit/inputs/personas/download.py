"""Outside data from their public homes, at pinned revisions, kept in the user's cache folder."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

lazy import httpx
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from silicon_audit.cache import cached
from silicon_audit.errors import AuditError
from silicon_audit.inputs.personas.persona import Facts, facts_of
from silicon_audit.inputs.personas.sampling import choose
lazy from silicon_audit.inputs.personas.hub_file import HubFile

_INDEX_COLUMNS = ("uuid", "age", "sex", "education_level", "province", "state")
GITHUB = "https://raw.githubusercontent.com"
Row = dict[str, Any]


class Unavailable(AuditError):
    """Outside data could not be had, or is not what was pinned."""


def local_copy(name: str) -> Path | None:
    """The file or folder under `SILICON_AUDIT_DATA` that stands in for a download, if there is one."""
    folder = os.environ.get("SILICON_AUDIT_DATA")
    return path if folder and (path := Path(folder, name)).exists() else None


def fetch(url: str, timeout: float) -> bytes:
    try:
        return httpx.get(url, follow_redirects=True, timeout=timeout).raise_for_status().content
    except httpx.HTTPError as error:
        raise Unavailable(f"{url} could not be downloaded ({type(error).__name__})") from None


def from_github(path: str, check: Callable[[bytes], object]) -> bytes:
    """The file at OWNER/REPO/COMMIT/PATH."""
    return cached(path, lambda: fetch(f"{GITHUB}/{path}", timeout=60), check)


def pinned_file(address: str, sha256: str, copy: str) -> bytes:
    """The file at OWNER/REPO/COMMIT/PATH, or its `copy` under `SILICON_AUDIT_DATA`, checked by its digest."""

    def checked(content: bytes) -> bytes:
        if hashlib.sha256(content).hexdigest() != sha256:
            raise Unavailable(f"{copy} is not the file that was pinned")
        return content

    if path := local_copy(copy):
        return checked(path.read_bytes())
    try:
        return checked(from_github(address, checked))
    except Unavailable as error:
        raise Unavailable(
            f"{error}. To work offline, point SILICON_AUDIT_DATA at a folder that holds {copy}."
        ) from None


@dataclass(frozen=True)
class HubDataset:
    """A Parquet data set on the Hugging Face Hub, read by byte range."""

    country: str
    repository: str
    revision: str
    shards: int

    def rows(self, **rule: Any) -> list[Row]:
        """The rows that `choose` picks by this rule, in its order and with any `cell_size` that it gives."""
        rule = {"country": self.country, **rule}
        key = f"{self.repository}@{self.revision}:{json.dumps(rule)}"
        return json.loads(cached(key, lambda: json.dumps(self._read(rule)).encode()))

    def _read(self, rule: dict[str, Any]) -> list[Row]:
        people: list[Facts] = []
        place: dict[str, tuple[int, int]] = {}
        for shard in range(self.shards):
            with self._open(shard) as file:
                columns = [name for name in _INDEX_COLUMNS if name in file.schema_arrow.names]
                for group in range(file.num_row_groups):
                    index = [Facts(**facts_of(row)) for row in file.read_row_group(group, columns=columns).to_pylist()]
                    people += index
                    place.update(dict.fromkeys((person.id for person in index), (shard, group)))
        chosen, cell_sizes = choose(people, **rule)
        needed, wanted, found = {place[uuid] for uuid in chosen}, pa.array(chosen), dict[str, Row]()
        for shard in sorted({shard for shard, _ in needed}):
            with self._open(shard) as file:
                for group in sorted(group for s, group in needed if s == shard):
                    table = file.read_row_group(group)
                    found |= {row["uuid"]: row for row in table.filter(pc.field("uuid").isin(wanted)).to_pylist()}
        return [found[uuid] | {"cell_size": size} for uuid, size in zip_longest(chosen, cell_sizes)]

    @contextmanager
    def _open(self, shard: int) -> Iterator[Any]:
        name = f"data/train-{shard:05}-of-{self.shards:05}.parquet"
        try:
            with HubFile(self.repository, self.revision, name) as stream:
                yield pq.ParquetFile(stream)
        except Exception as error:  # the type of a network error depends on the release of huggingface_hub
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else type(error).__name__
            hint = "; set HF_TOKEN to a valid token, or try again later" if status in (401, 429) else ""
            raise Unavailable(f"{name} of {self.repository} could not be read from the Hub ({cause}){hint}") from None
