"""A table as a file. Text from a model stays text in any spreadsheet."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
lazy import pyarrow as pa
lazy import pyreadstat
lazy from pyarrow import csv

from silicon_audit.errors import AuditError

FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".json")
_SHEET_ROWS = 1_048_575
_MANY_CELLS = 10_000  # past which pyarrow writes the CSV, in a tenth of pandas' time
_ROWS_AT_A_TIME = 16_384  # with pyarrow's default, a wide table takes twice as long
_LONGEST = {".sav": (64, 256, 120), ".dta": (32, 80, 32_000)}  # in bytes: a name, its label, a value's label
# Words that SPSS or Stata keep for themselves.
_RESERVED = re.compile("all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with|byte|double|float|if|in|int|long|using", re.I)
_FORMULA, _CONTROL = r"^(\s*[=+\-@])", r"[\x00-\x08\x0b-\x1f]"
_RISKY = rf"^\s*[=+\-@]|{_CONTROL}"


def check_format(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ".csv"
    if suffix not in FORMATS:
        raise AuditError(f"{path}: an export must end in one of {', '.join(FORMATS)}.")
    return suffix


def write_table(table: pd.DataFrame, path: Path | None) -> None:
    """To `path`, by its extension, or as CSV to standard output."""
    suffix = check_format(path)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".parquet":
        table.to_parquet(path, index=False)
    elif suffix in (".json", ".jsonl"):
        table.to_json(path, orient="records", lines=suffix == ".jsonl", double_precision=15)
    elif suffix == ".xlsx":
        if len(table) > _SHEET_ROWS:
            raise AuditError(f"{len(table):,} readings do not fit in a sheet. Export to .csv or .parquet.")
        _for_spreadsheets(table).to_excel(path, index=False)
    elif suffix == ".csv" and path and table.size > _MANY_CELLS and not (table.dtypes == "object").any():
        flags = dict.fromkeys(table.select_dtypes([bool]), "str")  # True, as pandas writes it
        cells = pa.Table.from_pandas(_for_spreadsheets(table.astype(flags)), preserve_index=False, nthreads=1)
        csv.write_csv(cells, path, csv.WriteOptions(batch_size=_ROWS_AT_A_TIME))
    else:
        _for_spreadsheets(table).to_csv(path or sys.stdout.buffer, index=False, sep="\t" if suffix == ".tsv" else ",")


def _for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    """A cell that would be a formula gets a leading apostrophe, and control characters, which sheets refuse, go."""
    text = [column for column in table if pd.api.types.infer_dtype(table[column]) == "string"]
    risky = [column for column in text if pd.Series(table[column].unique()).str.contains(_RISKY, na=False).any()]
    clean = {column: table[column].str.replace(_CONTROL, " ", regex=True) for column in risky}
    escaped = {column: cells.str.replace(_FORMULA, r"'\1", regex=True) for column, cells in clean.items()}
    return table.assign(**escaped).rename(columns=lambda name: re.sub(_FORMULA, r"'\1", name))


def write_labelled(
    table: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]], wordings: Mapping[str, str], path: Path
) -> None:
    """As SPSS's .sav or Stata's .dta. A column whose name these refuse gets one that they take."""
    longest_name, longest_wording, longest_label = _LONGEST[path.suffix]
    names: dict[str, str] = {}
    for column in table:
        name = re.sub(r"\W+", "_", column, flags=re.ASCII if path.suffix == ".dta" else 0).strip("_")
        name = _cut(name if name[:1].isalpha() and not _RESERVED.fullmatch(name) else f"v_{name}", longest_name)
        if name.casefold() in map(str.casefold, names.values()):
            name = f"{_cut(name, longest_name - 6)}_{len(names) + 1}"
        names[column] = name
    numeric = set(table.select_dtypes("number"))
    cells = {
        name: table[c].astype(float) if c in numeric else table[c].fillna("").astype(str) for c, name in names.items()
    }
    write = pyreadstat.write_dta if path.suffix == ".dta" else pyreadstat.write_sav
    try:
        write(
            pd.DataFrame(cells),
            str(path),
            column_labels={
                name: _cut(wordings.get(column) or column, longest_wording) for column, name in names.items()
            },
            variable_value_labels={
                name: {code: _cut(text, longest_label) for code, text in labels[column].items()}
                for column, name in names.items()
                if column in numeric and labels.get(column)
            },
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise AuditError(f"{path} cannot be written: {error}") from None


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
