"""A table as a file. Text from a model stays text in any spreadsheet."""

import sys
from pathlib import Path

import pandas as pd

from silicon_audit.errors import AuditError

FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".json")
_SHEET_ROWS = 1_048_575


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
    else:
        _for_spreadsheets(table).to_csv(path or sys.stdout.buffer, index=False, sep="\t" if suffix == ".tsv" else ",")


def _for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    """A cell that would be a formula gets a leading apostrophe, and control characters, which sheets refuse, go."""
    text = [column for column in table if pd.api.types.infer_dtype(table[column]) == "string"]
    clean = {column: table[column].str.replace(r"[\x00-\x08\x0b-\x1f]", " ", regex=True) for column in text}
    return table.assign(
        **{column: cells.str.replace(r"^(\s*[=+\-@])", r"'\1", regex=True) for column, cells in clean.items()}
    )
