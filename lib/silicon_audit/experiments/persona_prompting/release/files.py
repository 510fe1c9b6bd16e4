"""Where the release's files come from: a folder, archives, or one download at the pinned commit."""

import hashlib
import io
import lzma
import os
import re
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from silicon_audit.cache import cached
from silicon_audit.errors import AuditError
from silicon_audit.inputs.personas.download import Unavailable, fetch, local_copy

HOME = "https://codeload.github.com"
ARCHIVE = "jingyng/PP-social-reasoning/tar.gz/71c2bc22c08d052de70399e955197104c3d428f8"
# Of the files that are read. GitHub does not promise the same archive twice, so its bytes are not what is pinned.
DIGEST = "4f12dbcbf799c25380fe45a39080001ae72edcba0e507daa53bef9820c1bba9c"
MAX_FILE_BYTES = 50_000_000
RESULTS = re.compile(r"(?:^|/)(results/results_[^/]+/[^/.][^/]*\.jsonl)$")
GOLD = re.compile(
    r"(?:^|/)(datasets/(?:hatexplain/(?:hatexplain_500_hybrid|attribute_subsets/attribute_\w+)\.jsonl"
    r"|cose/[BLW][OY]_processed_with_queries\.json|SST/[BLW][OY]_processed\.json))$"
)


@dataclass(frozen=True)
class Release:
    sources: tuple[Path | bytes, ...]  # folders and archives, which are read without being unpacked

    def files(self, pattern: re.Pattern[str]) -> Iterator[tuple[str, bytes]]:
        for source in self.sources:
            if isinstance(source, Path) and source.is_dir():
                for folder, _, names in os.walk(source):
                    for path in (Path(folder, name) for name in sorted(names)):
                        if found := pattern.search(path.as_posix()):
                            yield _within_limit(found[1], path.stat().st_size), path.read_bytes()
            # An archive that is named for one part of the release holds nothing of the other.
            elif isinstance(source, bytes) or not source.name.startswith("results-" if pattern is GOLD else "gold."):
                yield from _members(source, pattern)

    def gold_files(self) -> dict[str, bytes]:
        return dict(self.files(GOLD))

    def digest(self) -> str:
        each = sorted((name, hashlib.sha256(data).hexdigest()) for p in (GOLD, RESULTS) for name, data in self.files(p))
        return hashlib.sha256(str(each).encode()).hexdigest()


def _within_limit(name: str, size: int) -> str:
    if size > MAX_FILE_BYTES:
        raise AuditError(f"{name} is larger than 50 MB; no file of the release is.")
    return name


def _members(source: Path | bytes, pattern: re.Pattern[str]) -> Iterator[tuple[str, bytes]]:
    try:
        with (
            io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file,
            tarfile.open(fileobj=file) as archive,
        ):
            for member in archive:
                if member.isfile() and (found := pattern.search(member.name)):
                    yield _within_limit(found[1], member.size), archive.extractfile(member).read()  # type: ignore[union-attr]
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error, OSError) as error:
        name = "The download" if isinstance(source, bytes) else source
        raise AuditError(f"{name} is not a whole tar archive: {str(error).splitlines()[0]}") from None


def copy_at_hand() -> Path | None:
    return local_copy("persona-prompting")


def open_release(place: str | None) -> Release:
    """`place` is a folder, an archive or "download". Without one, a local copy comes before the download."""
    path = None if place == "download" else Path(place) if place else copy_at_hand()
    if path is None:
        return Release((cached(ARCHIVE, _download, _check),))
    if not path.exists():
        raise AuditError(f"The release {path} does not exist. Give its folder or archive, or 'download'.")
    packed = path.is_dir() and not (path / "results").is_dir() and sorted(path.glob("*.tar.*"))
    return Release(tuple(packed or [path]))


def _download() -> bytes:
    try:
        return fetch(f"{HOME}/{ARCHIVE}", timeout=120)
    except Unavailable as error:
        raise AuditError(f"{error}. Set release to a copy of your own.") from None


def _check(archive: bytes) -> None:
    if Release((archive,)).digest() != DIGEST:
        raise AuditError("The download is not the release at its pinned commit.")
