"""A user's own personas, from a table as people save it."""

import csv
import io
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from silicon_audit.errors import AuditError
from silicon_audit.inputs.personas.persona import FIELDS, NARRATIVES, SEXES

MAX_BYTES = 500_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".parquet")
_HEADER_SEARCH_ROWS = 20
_ALIASES = {"id": "uuid", "persona_id": "uuid", "gender": "sex", "성별": "sex", "나이": "age", "연령": "age"}
_KNOWN = {"uuid", *FIELDS, *NARRATIVES}
_SEX_NAMES = {("male", False): "Male", ("female", False): "Female", ("male", True): "남자", ("female", True): "여자"}
Numbered = list[tuple[int, dict[str, Any]]]


def read_personas(path: Path, encoding: str) -> list[dict[str, Any]]:
    """Rows with tidy column names, a unique `uuid` (their position, if the file has no ids) and a whole `age`."""
    if path.suffix.lower() not in SUFFIXES:
        raise AuditError(f"{path}: a persona file must end in one of {', '.join(SUFFIXES)}.")
    if path.stat().st_size > MAX_BYTES:
        raise AuditError(f"{path} is larger than 500 MB, the limit for a persona file.")
    try:
        numbered = _read(path, encoding)
    except UnicodeError:
        raise AuditError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or set encoding "
            "(cp949 for Korean Excel, cp1252 for Western Excel, utf-16 for 'Unicode text')."
        ) from None
    except (ValueError, LookupError, OSError, RecursionError, csv.Error, zipfile.BadZipFile) as error:
        raise AuditError(f"{path} cannot be read: {error}") from None
    rows, seen = [], dict[str, int]()
    for position, (line, raw) in enumerate(numbered, 1):
        row = _tidy(raw, f"{path}, row {line}")
        if not row.setdefault("uuid", f"row-{position}"):
            raise AuditError(f"{path}, row {line}: the id is empty.")
        if seen.setdefault(row["uuid"], line) != line:
            raise AuditError(f"{path}, row {line}: the id '{row['uuid']}' is also in row {seen[row['uuid']]}.")
        rows.append(row)
    if not rows:
        raise AuditError(f"{path} holds no personas.")
    return rows


def _read(path: Path, encoding: str) -> Numbered:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        import pyarrow.parquet as pq

        return list(enumerate(pq.read_table(path).to_pylist(), 1))
    if suffix == ".xlsx":
        import openpyxl

        return _below_header(list(openpyxl.load_workbook(path, data_only=True).worksheets[0].values))
    text = path.read_text(encoding)
    if suffix == ".json":
        return list(enumerate(_objects(json.loads(text)), 1))
    if suffix == ".jsonl":
        return [(n, _json_line(line, n)) for n, line in enumerate(text.split("\n"), 1) if line.strip()]

    def cells(separator: str, strict: bool = False) -> Any:
        return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)

    def header_score(separator: str) -> int:
        return max(
            (_known_columns(row) for _, row in zip(range(_HEADER_SEARCH_ROWS), cells(separator), strict=False)),
            default=0,
        )

    return _below_header(list(cells(max(",\t;|", key=header_score), strict=True)))


def _json_line(line: str, number: int) -> dict[str, Any]:
    try:
        return _objects([json.loads(line)])[0]
    except ValueError:
        raise ValueError(f"row {number} is not one JSON object") from None


def _objects(value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        raise ValueError("expected a list with one JSON object for each persona")
    return value


def _columns(names: Iterable[object]) -> list[str]:
    """Tidy names. An alias such as `gender` stays itself where the table also has the column that it stands for."""
    tidy = [re.sub(r"[\s_-]+", "_", _cell(name).casefold()) for name in names]
    bare = [re.sub(r"_?\(.*\)$", "", name) for name in tidy]  # such as "Age (years)"
    meant = [_ALIASES.get(name, name) for name in bare]
    return [known if known in _KNOWN and known not in tidy else name for name, known in zip(tidy, meant, strict=True)]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip()


def _known_columns(row: Any) -> int:
    return len(set(_columns(row)) & _KNOWN)


def _below_header(grid: list[Any]) -> Numbered:
    """The header is the early row that names most known columns, so a title above it is passed over."""
    top = max(range(min(len(grid), _HEADER_SEARCH_ROWS)), key=lambda i: _known_columns(grid[i]), default=None)
    if top is None or not _known_columns(grid[top]):
        raise ValueError("no header row was found; it needs at least one of the columns id, age, sex or persona")
    header = _columns(grid[top])
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise ValueError(f"the column '{twice[0]}' appears twice")
    rows = []
    for line, row in enumerate(grid[top + 1 :], top + 2):
        filled = [i for i, value in enumerate(row) if _cell(value)]
        if not filled or _columns(row) == header:
            continue
        if filled[-1] >= len(header):
            raise ValueError(
                f"row {line} has more cells than the header; put quotes around text that holds the separator"
            )
        if len(filled) == 1 and sum(map(bool, header)) > 2:
            raise ValueError(f"row {line} has only one cell filled; if it is a note and not a persona, delete it")
        rows.append((line, {name: row[i] if i < len(row) else None for i, name in enumerate(header) if name}))
    return rows


def _tidy(raw: dict[str, Any], where: str) -> dict[str, Any]:
    row: dict[str, Any] = dict(zip(_columns(raw), map(_cell, raw.values()), strict=True))
    if sex := SEXES.get(unicodedata.normalize("NFKC", row.get("sex", "")).casefold().rstrip(".")):
        row["sex"] = _SEX_NAMES[sex, bool(re.search("[가-힣]", row["sex"]))]
    if age := row.pop("age", ""):
        years = re.fullmatch(r"(\d+(?:\.\d+)?(?:[eE]\+?\d+)?)(?:,0{1,2})?\s*(?:세|살|years?)?", age)
        if not years or not float(years[1]).is_integer() or float(years[1]) > 125:
            raise AuditError(f"{where}: the age '{age}' is not a whole number of years.")
        row["age"] = int(float(years[1]))
    return row
