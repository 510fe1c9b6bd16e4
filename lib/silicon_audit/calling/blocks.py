"""A stage's units in blocks. A large study keeps each finished block's rows, so that none is read twice."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from silicon_audit.calling.asking import Keyed, Row, Unit
from silicon_audit.calling.store import Charged
from silicon_audit.calling.watch import Served
from silicon_audit.paths import DATA
from silicon_audit.providers.jobs import digest

LARGE = 1000  # units; a smaller stage is read from its records within seconds
_UNITS_IN_A_BLOCK = 32
Columns = dict[str, list[Any]]
_encoded_columns = msgspec.msgpack.Decoder(dict[str, msgspec.Raw]).decode


class Summary(NamedTuple):
    """What a run must know of a block that it does not read."""

    statuses: dict[str, int]
    served: list[Served]
    charged: list[Charged]


class Block:
    __slots__ = ("final", "jobs", "key", "left", "packed", "results", "served", "units")

    def __init__(self, units: Sequence[Unit], key: str | None) -> None:
        self.units, self.key = units, key
        self.packed: bytes | None = None
        self.results: list[list[Row]] = []

    def start(self) -> None:
        self.results, self.left = [[] for _ in self.units], len(self.units)
        self.jobs, self.served, self.final = set[str](), set[Served](), True

    def finish(self, keep: bool) -> Counter[str]:
        """Count the rows by status, and let go of all that is no longer needed."""
        statuses = Counter(row["status"] for rows in self.results for row in rows)
        if self.key:
            self.packed = zlib.compress(msgspec.msgpack.encode(self.columns()), 1)
        if self.key or not keep:
            self.results = []
        self.units = ()
        del self.jobs, self.served
        return statuses

    def columns(self) -> Columns:
        if self.packed:
            return msgspec.msgpack.decode(zlib.decompress(self.packed))
        rows = list(self.rows())
        return {name: [row.get(name) for row in rows] for name in {**row for row in rows}}

    def encoded_columns(self) -> Mapping[str, list[Any] | msgspec.Raw]:
        """Kept columns stay as bytes, which take far less room than their cells."""
        return _encoded_columns(zlib.decompress(self.packed)) if self.packed else self.columns()

    def rows(self) -> Iterator[Row]:
        if not self.packed:
            return (row for rows in self.results for row in rows)
        columns = self.columns()
        return (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))


def whole_columns(blocks: list[Block], first: Sequence[str]) -> Iterator[tuple[str, list[Any]]]:
    """Each column over all blocks, one at a time: those named `first`, even if empty, and then any others."""

    def decoded(column: list[Any] | msgspec.Raw) -> list[Any]:
        return column if isinstance(column, list) else msgspec.msgpack.decode(column)

    parts = [part for block in blocks if (part := block.encoded_columns())]
    sizes = [len(decoded(part["status"])) for part in parts]
    for name in dict.fromkeys(first) | {**part for part in parts}:
        cells: list[Any] = []
        for part, size in zip(parts, sizes, strict=True):
            cells += decoded(part[name]) if name in part else [None] * size
        yield name, cells


def in_blocks(units: list[Unit], study: str | None) -> list[Block]:
    """`study` says all else that the rows depend on; without it nothing is kept."""
    if study is None or len(units) < LARGE or not all(isinstance(unit, Keyed) for unit in units):
        return [Block((unit,), None) for unit in units]
    parts = (units[start : start + _UNITS_IN_A_BLOCK] for start in range(0, len(units), _UNITS_IN_A_BLOCK))
    prefix = digest(study)
    return [Block(part, digest([prefix, *(u.key for u in part)])) for part in parts]  # type: ignore[attr-defined]


@cache
def library_digest() -> str:
    """Kept rows hold only for the code and the instruments that read them."""
    code = hashlib.sha256(str(sorted(path.name for path in (DATA / "runs").iterdir())).encode())
    for path in sorted(
        [*Path(__file__).parents[1].rglob("*.py"), *DATA.glob("instruments/*"), *DATA.glob("reference/*")]
    ):
        code.update(path.read_bytes())
    return code.hexdigest()[:16]
