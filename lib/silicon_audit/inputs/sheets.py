"""The first visible sheet of an Excel workbook, as Excel shows it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, time
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from xlfmt import format_value

_LOCALE = re.compile(r"\[\$-\w+\]")  # it changes no digit, and xlfmt takes it for a dollar sign
_PLAIN_NUMBER = re.compile(r"[-(]?(0|[1-9][\d,]*)?(\.\d*)?(E[-+]\d+)?\)?")
_SHORT_DATE = "mm-dd-yy"  # stands for whatever the reader's own computer uses


class _Features(NamedTuple):
    merged: dict[int, list[CellRange]]  # by first row
    hidden_rows: set[int]
    hidden_columns: set[int]


def sheet_rows(path: Path) -> Iterator[list[Any]]:
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        sheet = next((sheet for sheet in book.worksheets if sheet.sheet_state == "visible"), book.worksheets[0])
        sheet.reset_dimensions()  # some programs write the wrong ones
        features, spans = _features(sheet), list[tuple[CellRange, Any]]()
        for line, cells in enumerate(sheet.rows, 1):
            row = [_shown(cell.value, cell.number_format) for cell in cells]
            filled = [column for column, value in enumerate(row, 1) if value not in (None, "")]
            if filled and (line in features.hidden_rows or not features.hidden_columns.isdisjoint(filled)):
                columns = features.hidden_columns.intersection(filled)
                what = f"column {get_column_letter(min(columns))}" if columns else f"row {line}"
                raise ValueError(f"{what} is hidden. Unhide it to have it read, or else delete it")
            spans = [(area, value) for area, value in spans if area.max_row >= line]
            for area in features.merged.get(line, ()):
                is_title = area.max_row == line and len(filled) == 1
                if area.min_col in filled and not is_title:
                    spans.append((area, row[area.min_col - 1]))
            for area, value in spans:
                row += [None] * (area.max_col - len(row))
                row[area.min_col - 1 : area.max_col] = [value] * area.size["columns"]
            yield row
    finally:
        book.close()


def _features(sheet: Any) -> _Features:
    """What openpyxl leaves out when it reads a row at a time."""
    found = _Features(defaultdict(list), set(), set())
    with sheet._get_source() as xml:
        for _, node in iterparse(xml):
            tag, hidden = node.tag.rpartition("}")[2], node.get("hidden") in ("1", "true")
            if tag == "c" and node.get("t") != "str" and node.find("{*}f") is not None and not node.findtext("{*}v"):
                raise ValueError(
                    f"the formula in {node.get('r')} has no value yet. Open the file in Excel, and save it"
                )
            if tag == "mergeCell":
                area = CellRange(node.get("ref"))
                found.merged[area.min_row].append(area)
            elif tag == "col" and hidden:
                found.hidden_columns.update(range(int(node.get("min", 0)), int(node.get("max", 0)) + 1))
            elif tag == "row":
                if hidden:
                    found.hidden_rows.add(int(node.get("r", 0)))
                node.clear()
    return found


@lru_cache(maxsize=4096, typed=True)
def _shown(value: Any, number_format: str | None) -> Any:
    """Text, where the format adds something such as a unit or leading zeros. Digits that it rounds off are kept."""
    if (
        number_format in (None, "General")
        or isinstance(value, bool)
        or not isinstance(value, int | float | date | time)
    ):
        return value
    code = "yyyy-mm-dd" if number_format == _SHORT_DATE else _LOCALE.sub("", str(number_format))
    text = format_value(value, code).strip()
    if isinstance(value, date | time):
        return str(text)
    if text.endswith("%"):
        scale = 100 if "100" in format_value(1, code) else 1  # a quoted % is only a sign
        return f"{scale * value:.10g}%"
    return value if _PLAIN_NUMBER.fullmatch(text) else str(text)
