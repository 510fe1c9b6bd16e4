"""A table as people save it: any separator, a title above the header, empty rows. It is read a row at a time."""

import csv
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from silicon_audit.errors import AuditError

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".parquet")
_HEADER_SEARCH_ROWS = 20
_ENCODING_SAMPLE = 200_000
# What editors, and Korean and Western Excel, write; and the codec that reads each. cp949 extends euc_kr.
_ENCODINGS = {"utf_8": "utf-8-sig", "euc_kr": "cp949", "cp949": "cp949", "cp1252": "cp1252", "utf_16": "utf-16"}
csv.field_size_limit(10_000_000)

Numbered = Iterator[tuple[int, dict[str, Any]]]
# Tidies a header's names, and says how many of them the reader knows.
Namer = Callable[[Iterable[object]], tuple[list[str], int]]


def cell(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip()


def tidy_name(name: object) -> str:
    return re.sub(r"[\s_-]+", "_", cell(name).casefold())


def folded(value: object) -> str:
    """A value without its case, spacing or choice of Unicode form, for matching."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", cell(value)).casefold())


def spellings_of(name: object) -> tuple[str, str]:
    """A column's tidy name, and the same without a unit, as in "Age (years)"."""
    tidy = tidy_name(unicodedata.normalize("NFC", cell(name)))
    return tidy, re.sub(r"_?\(.*\)$", "", tidy)


def namer(spellings: dict[str, str]) -> Namer:
    """For a table whose known columns each have a few spellings, given with spaces between them."""
    meant = {spelling: name for name, own in spellings.items() for spelling in (name, *own.split())}

    def names(header: Iterable[object]) -> tuple[list[str], int]:
        found = [meant.get(tidy) or meant.get(bare, tidy) for tidy, bare in map(spellings_of, header)]
        return found, len(set(found) & set(spellings))

    return names


def check_file(path: Path, what: str, megabytes: int) -> None:
    if not path.is_file():
        raise AuditError(f"The {what} file {path} does not exist.")
    if path.stat().st_size > megabytes * 1e6:
        raise AuditError(f"{path} is larger than {megabytes} MB, the limit for a {what} file.")


def encoding_of(path: Path, named: str | None) -> str:
    """A named encoding is for those of a study's files that are not plainly UTF-8."""
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        sample = file.read(_ENCODING_SAMPLE)
    whole_lines = sample if len(sample) < _ENCODING_SAMPLE else sample[: sample.rfind(b"\n")]
    fitting = from_bytes(whole_lines, cp_isolation=list(_ENCODINGS), threshold=10, preemptive_behaviour=False)
    # Bytes are seldom valid UTF-8, or everyday Korean, by chance; nearly any are valid cp1252.
    names = [name for match in fitting for name in match.could_be_from_charset]
    found = min(names, key=lambda name: (name != "utf_8", name != "euc_kr"), default="utf_8")
    return named if named and (found != "utf_8" or sample.isascii() or not names) else _ENCODINGS[found]


def read_table(path: Path, encoding: str | None, name: Namer) -> Numbered:
    """Each row that is not empty, with its number as an editor shows it, keyed by the tidied names."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise AuditError(f"{path}: a table must end in one of {', '.join(SUFFIXES)}.")
    try:
        if suffix == ".xlsx":
            yield from _below_header(_sheet(path), name)
        elif suffix in (".parquet", ".json", ".jsonl"):
            keys, names = None, list[str]()
            for line, row in _objects(path, encoding):
                if list(row) != keys:
                    keys, names = list(row), name(row)[0]
                yield line, dict(zip(names, row.values(), strict=True))
        else:
            yield from _below_header(_separated(path, encoding_of(path, encoding), name), name)
    except UnicodeError:
        raise AuditError(
            f"{path} is not all {encoding or 'one kind of'} text. Save it as UTF-8, or set encoding "
            "(cp949 for Korean Excel, cp1252 for Western Excel, utf-16 for 'Unicode text')."
        ) from None
    except (ValueError, LookupError, OSError, RecursionError, csv.Error, zipfile.BadZipFile) as error:
        raise AuditError(f"{path} cannot be read: {error}") from None


def _objects(path: Path, encoding: str | None) -> Numbered:
    def checked(number: int, value: object) -> tuple[int, dict[str, Any]]:
        if not isinstance(value, dict):
            raise ValueError(f"row {number} is not one JSON object")
        return number, value

    if path.suffix.lower() == ".parquet":
        import pyarrow.parquet as pq

        table = pq.ParquetFile(path)
        columns = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]  # pandas' own
        yield from enumerate((row for rows in table.iter_batches(1024, columns=columns) for row in rows.to_pylist()), 1)
        return
    with path.open(encoding=encoding_of(path, encoding)) as file:
        if path.suffix.lower() == ".json":
            if not isinstance(rows := json.load(file), list):
                raise ValueError("expected a list with one JSON object for each row")
            yield from (checked(*numbered) for numbered in enumerate(rows, 1))
            return
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield checked(number, json.loads(line))
            except json.JSONDecodeError:
                raise ValueError(f"row {number} is not one JSON object") from None


def _sheet(path: Path) -> Iterator[list[Any]]:
    import openpyxl

    def shown(box: Any) -> Any:
        percent = isinstance(box.value, int | float) and "%" in box.number_format
        return f"{100 * box.value:.10g}%" if percent else box.value

    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        book.worksheets[0].reset_dimensions()  # some programs write the wrong ones
        yield from ([shown(box) for box in row] for row in book.worksheets[0].rows)
    finally:
        book.close()


def _separated(path: Path, encoding: str, name: Namer) -> Iterator[list[str]]:
    def rows(separator: str, strict: bool = False) -> Iterator[list[str]]:
        with path.open(encoding=encoding) as file:
            yield from csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)

    def fit(separator: str) -> tuple[int, int]:
        """How many columns it finds that are known, then how many cells it puts in rows as wide as the header."""
        early = list(islice(rows(separator), _HEADER_SEARCH_ROWS))
        header = early[_header_place(early, name)] if early else []
        return name(header)[1], sum(len(row) - 1 for row in early if len(row) == len(header))

    return rows(max(",\t;|", key=fit), strict=True)


def _header_place(early: Sequence[Sequence[Any]], name: Namer) -> int:
    """The row that names most known columns, or else the first that is about as full as any."""
    filled, known = [sum(bool(cell(v)) for v in row) for row in early], [name(row)[1] for row in early]
    # pandas leaves its index's name empty.
    full = next(i for i, row in enumerate(early) if filled[i] + bool(filled[i] > 1 and not cell(row[0])) >= max(filled))
    # One known word further down is a value, such as "city"; alone above, it is a title.
    counts = [count * (count > 1 or i == full or (i < full and filled[i] > 1)) for i, count in enumerate(known)]
    return max(range(len(early)), key=lambda i: (counts[i], i == full))


def _below_header(grid: Iterator[list[Any]], name: Namer) -> Numbered:
    early = list(islice(grid, _HEADER_SEARCH_ROWS))
    if not any(cell(value) for row in early for value in row):
        raise ValueError("no header row was found")
    top = _header_place(early, name)
    header = name(early[top])[0]
    if twice := [column for column, count in Counter(header).items() if column and count > 1]:
        raise ValueError(f"the column '{twice[0]}' appears twice")
    first = next(i for i, column in enumerate(header) if column)
    for line, row in enumerate(chain(early[top + 1 :], grid), top + 2):
        filled = [i for i, value in enumerate(row) if cell(value)]
        if not filled or (filled[0] == first and name([row[first]])[0] == [header[first]] and name(row)[0] == header):
            continue
        if filled[-1] >= len(header):
            raise ValueError(
                f"row {line} has more cells than the header; put quotes around text that holds the separator"
            )
        yield line, {column: row[i] if i < len(row) else None for i, column in enumerate(header) if column}
