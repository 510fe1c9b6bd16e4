"""A table as people and survey tools save it: any separator, titles, empty rows. It is read a row at a time."""

import csv
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, filterfalse, islice, pairwise, zip_longest
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

lazy import chardet
lazy import pyarrow.parquet as pq

from silicon_audit.errors import AuditError
from silicon_audit.inputs.columns import is_bookkeeping
from silicon_audit.inputs.instruments import SPELLINGS, by_spelling
lazy from silicon_audit.inputs.sheets import sheet_rows

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".parquet")
REMARKS = SPELLINGS["remarks"].split()
_FIRST_ROWS = 30  # the header is among these
_EXCEL_ENCODINGS = ("cp949", "cp1252", "utf-16")
_UNIT = re.compile(r"[-–—]|[(\[]?(%|‰|percent|per [\d,. ]+|years?|yrs?|[$€£])[)\]]?|\(\D+\)|\[\D+\]")
_SURVEYMONKEY_WORDS = ("response", "open-ended response")
_NEVER_VALUES = set(SPELLINGS["headers"].split())
csv.field_size_limit(10_000_000)

Numbered = Iterator[tuple[int, dict[str, Any]]]
# Tidies a header's names, and says how many of them the reader knows.
Namer = Callable[[Iterable[object]], tuple[list[str], int]]


class Layout(NamedTuple):
    """Where a table's data are. Rows count from 1, empty ones included."""

    encoding: str
    separator: str
    header: list[str]  # as typed
    wording: Sequence[str]  # each column's question, where a survey tool's export gives it
    first_row: int
    titles: list[str]  # the rows above the header
    header_rows: list[list[str]]  # which may stand again lower down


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
    meant = by_spelling(spellings)

    def names(header: Iterable[object]) -> tuple[list[str], int]:
        found = [meant.get(tidy) or meant.get(bare, tidy) for tidy, bare in map(spellings_of, header)]
        return found, len(set(found) & set(spellings))

    return names


def as_typed(header: Iterable[object]) -> tuple[list[str], int]:
    """For a table with any columns. It counts the names that are never a value."""
    names = list(map(cell, header))
    return names, sum(map(_is_never_a_value, names))


@lru_cache(4096)  # the search for a header asks it of every early cell, once for each separator
def _is_never_a_value(name: str) -> bool:
    return len(name) < 30 and (spellings_of(name)[1] in _NEVER_VALUES or is_bookkeeping(name))


def check_file(path: Path, what: str, megabytes: int) -> None:
    if not path.is_file():
        raise AuditError(f"The {what} file {path} does not exist.")
    if path.stat().st_size > megabytes * 1e6:
        raise AuditError(f"{path} is larger than {megabytes} MB, the limit for a {what} file.")


def encoding_of(path: Path, named: str | None) -> str:
    """A named encoding takes the place of Excel's, so a study's UTF-8 files are still read as that."""
    with path.open("rb") as file:
        telling = b"".join(islice(filterfalse(methodcaller("isascii"), file), 1000))
    candidates = ["utf-8", "utf-8-sig", *([named] if named else _EXCEL_ENCODINGS)]
    return str(chardet.detect(telling, include_encodings=candidates, no_match_encoding=named or "utf-8")["encoding"])


@contextmanager
def reading(path: Path, encoding: str | None) -> Iterator[None]:
    """Gives any failure to read the file its name."""
    try:
        yield
    except UnicodeError:
        raise AuditError(
            f"{path} is not all {encoding or 'one kind of'} text. Save it as UTF-8, or set encoding "
            "(cp949 for Korean Excel, cp1252 for Western Excel, utf-16 for 'Unicode text')."
        ) from None
    except (ValueError, LookupError, OSError, RecursionError, ParseError, csv.Error, zipfile.BadZipFile) as error:
        raise AuditError(f"{path} cannot be read: {error}.") from None


def open_table(path: Path, encoding: str | None, name: Namer) -> tuple[Layout, Numbered]:
    """With each row that is not empty: its number as an editor shows it, and its cells by the tidied names."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise AuditError(f"{path}: a table must end in one of {', '.join(SUFFIXES)}.")
    with reading(path, encoding):
        if suffix in (".parquet", ".json", ".jsonl"):
            return Layout("", "", [], (), 1, [], []), _renamed(path, encoding, name)
        if suffix == ".xlsx":
            codec, separator, grid = "", "", sheet_rows(path)
        else:
            codec = encoding_of(path, encoding)
            separator = _separator(path, codec, name)
            grid = _separated(path, codec, separator, strict=True)
        early = list(islice(grid, _FIRST_ROWS))
        layout = _layout([list(map(cell, row)) for row in early], name, codec, separator)
        if suffix == ".txt" and separator != "\t" and not name(layout.header)[1]:
            raise ValueError("row 1 is no header. Add a first line of column names, such as persona or question")
    return layout, _data(path, encoding, layout, chain(early, grid), name)


def _renamed(path: Path, encoding: str | None, name: Namer) -> Numbered:
    keys, names = None, list[str]()
    with reading(path, encoding):
        for line, row in _objects(path, encoding):
            if list(row) != keys:
                keys, names = list(row), _distinct(name(row)[0])
            yield line, dict(zip(names, row.values(), strict=True))


def _objects(path: Path, encoding: str | None) -> Numbered:
    def checked(number: int, value: object) -> tuple[int, dict[str, Any]]:
        if not isinstance(value, dict):
            raise ValueError(f"row {number} is not one JSON object")
        return number, value

    if path.suffix.lower() == ".parquet":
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


def _separated(path: Path, encoding: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    line = 1
    with path.open(encoding=encoding) as file:
        try:
            for row in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict):
                yield row
                line += 1
        except csv.Error as error:
            raise ValueError(f"row {line} opens a quote that does not end with its cell ({error})") from None


def _separator(path: Path, encoding: str, name: Namer) -> str:
    def fit(separator: str) -> tuple[int, bool, int]:
        """How many known columns it finds, whether it splits their row, and how many cells line up under that."""
        early = [list(map(cell, row)) for row in islice(_separated(path, encoding, separator), _FIRST_ROWS)]
        if not any(map(any, early)):
            return 0, False, 0
        top = _header_place(early, name)
        known, width = name(early[top])[1], len(early[top])
        aligned = sum(width - 1 for row in early if len(row) == width)
        return known, bool(known) and width > 1, aligned - sum(len(row) > width for row in early[top:])

    return max(",\t;|", key=fit)


def _header_place(rows: list[list[str]], name: Namer) -> int:
    """The first row that is as wide as the table, or that plainly holds names. The rows above it are titles."""
    counts = [sum(map(bool, row)) for row in rows]
    # pandas and R leave their index's name empty, as a topline does its corner.
    wide = [count + (count > 1 and not row[0]) >= max(counts) for row, count in zip(rows, counts, strict=True)]
    known, first = [name(row)[1] for row in rows], wide.index(True)
    named = (i for i in range(len(rows)) if known[i] > 1 or (known[i] and i <= first and counts[i] * 2 > max(counts)))
    place = next(named, first)
    return first if known[first] and first < place else place


def _layout(rows: list[list[str]], name: Namer, encoding: str, separator: str) -> Layout:
    if not any(map(any, rows)):
        raise ValueError("no header row was found")
    top = _header_place(rows, name)
    header, below = rows[top], rows[top + 1 :]
    for line, row in enumerate(rows[:top], 1):  # as when a header was sorted with its rows
        texts = list(filter(None, row))
        if len(texts) >= sum(map(bool, header)) and row[0] and (len(set(texts)) > 2 or any(map(str.isdigit, texts))):
            raise ValueError(f"row {line} looks like data, but the header is in row {top + 1}. Put the header first")
    known = name(header)[1]
    if not known or (known == 1 and not is_bookkeeping(header[0]) and any(map(str.isdigit, header))):
        _check_is_header(header, rows[:top], below, top + 1)
        if name(row[0] for row in below if row)[1] > 1:
            raise ValueError("its names seem to run down the first column. Turn the table so that they head it")
    wording: Sequence[str] = ()
    extra = 0
    first = top - 1 if top and _is_banner(rows[top - 1], header) else top
    if first < top:
        header = _joined_names(rows[first], header)
    for row in below[:2]:
        pairs = list(zip_longest(header, row, fillvalue=""))
        if any(text.startswith('{"ImportId"') for text in row):
            pass
        elif any(_is_worded(column, text) for column, text in pairs):
            wording = [text for _, text in pairs]  # Qualtrics words each column in a second row
        elif (
            any(row) and not row[0] and (header[0] == "Respondent ID" or set(map(folded, row)) & {*_SURVEYMONKEY_WORDS})
        ):
            header = wording = _joined_names(header, row)
        elif any(row) and not row[0] and all(_UNIT.fullmatch(text) for text in row if text):
            header = [f"{column} ({text.strip('()[]')})" if text.strip("-–—") else column for column, text in pairs]
        elif any(row) and not row[0] and _is_banner(header, row):
            header = _joined_names(header, row)
        else:
            break
        extra += 1
    titles = [" ".join(filter(None, row)) for row in rows[:first] if any(row)]
    return Layout(encoding, separator, header, wording, top + extra + 2, titles, rows[first : top + extra + 1])


def _check_is_header(header: list[str], above: list[list[str]], below: list[list[str]], line: int) -> None:
    """Where its names do not settle the matter, a row is the header only if nothing suggests that it is data."""
    names = [(place, text) for place, text in enumerate(header) if text]
    repeated = any(row[place : place + 1] == [text] for place, text in names for row in below if row != header)
    like_data = any(re.fullmatch(r"[\d.,%]+|.+ .+\.", text) for _, text in names)
    if len(names) < 2 or repeated or like_data or any(sum(map(bool, row)) > 1 for row in above):
        raise ValueError(
            f"it is not clear that row {line} is the header. Put a name for every column in the first row, "
            "such as id, age, persona or question"
        )


def _is_worded(column: str, text: str) -> bool:
    """Whether a cell is its column's name in words: "Response ID" under ResponseId, or a question under Q1."""
    if re.fullmatch(r"Q\d[\w.]*", column):
        return text.endswith("?") and " " in text
    same = re.sub(r"\W", "", column).casefold() == re.sub(r"\W", "", text).casefold()
    return same and column != text and is_bookkeeping(column)


def _is_banner(upper: list[str], lower: list[str]) -> bool:
    """Whether two rows head a topline together, as Total and Gender do above Men and Women."""
    columns = list(zip_longest(upper, lower, fillvalue=""))[1:]
    spans = any(left and part and right in ("", left) for (left, _), (right, part) in pairwise(columns))
    return spans and not upper[0] and "total" in map(folded, _joined_names(upper, lower))


def _joined_names(upper: list[str], lower: list[str]) -> list[str]:
    """A heading stands only over the first of its columns, and the row below names the parts."""
    names, heading = [], ""
    for column, part in zip_longest(upper, lower, fillvalue=""):
        heading = column or heading
        is_plain = folded(part) in ("", folded(heading), *_SURVEYMONKEY_WORDS)
        names.append(column if is_plain else f"{heading} - {part}" if heading else part)
    return names


def _distinct(names: list[str]) -> list[str]:
    if twice := [column for column, count in Counter(names).items() if column and count > 1]:
        raise ValueError(f"two columns both stand for '{twice[0]}'. Rename one")
    return names


def _data(path: Path, encoding: str | None, layout: Layout, grid: Iterator[list[Any]], name: Namer) -> Numbered:
    with reading(path, encoding):
        names = _distinct(name(layout.header)[0])
        for line, row in islice(enumerate(grid, 1), layout.first_row - 1, None):
            texts = list(map(cell, row))
            if not any(texts) or texts in layout.header_rows or texts == ["```"]:
                continue
            if any(texts[len(names) :]):
                raise ValueError(
                    f"row {line} has more cells than the header; put quotes around text that holds the separator"
                )
            yield line, {column: value for column, value in zip_longest(names, row) if column}
