"""A respondent file by column: each distinct value once, as text, with whatever labels the file gives it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
lazy import pyarrow.parquet as pq
lazy import pyreadstat
lazy from pyarrow import csv

from silicon_audit.errors import AuditError
from silicon_audit.inputs import tables
from silicon_audit.inputs.tables import SUFFIXES, cell, check_file

MAX_MEGABYTES = 2000
LABELLED = (".sav", ".zsav", ".dta")
_WHOLE = re.compile(r"(-?\d+)\.0+")

Rows = NDArray[np.intp]


def plain(value: object) -> str:
    """A cell as text, in which 2.0 is 2."""
    text = value.strip() if isinstance(value, str) else cell(value)
    return found[1] if ".0" in text and (found := _WHOLE.fullmatch(text)) else text


@dataclass(frozen=True)
class Column:
    """`places` gives each row's place in `values`, where an empty cell is "". Work is done once for each value."""

    name: str
    places: NDArray[np.integer[Any]]
    values: list[str]
    labels: Mapping[str, str] = field(default_factory=dict)  # by value, in the file's order
    missing: frozenset[str] = frozenset()  # the values that the file itself calls missing
    ordered: bool = False

    @classmethod
    def of(cls, name: str, cells: Any, **known: Any) -> Column:
        places, values = pd.factorize(np.asarray(cells))
        return cls(name, np.where(places < 0, len(values), places), [*map(plain, values.tolist()), ""], **known)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of each value that some row holds, but for the empty one."""
        totals: dict[str, int] = {}
        for value, count in zip(self.values, np.bincount(self.places).tolist(), strict=False):
            if value and count:
                totals[value] = totals.get(value, 0) + count
        return totals

    def each(self, read: Callable[[str], Any], dtype: Any = object) -> NDArray[Any]:
        """What `read` makes of each row's value."""
        return np.array([read(value) for value in self.values], dtype).take(self.places, axis=0)

    @property
    def texts(self) -> NDArray[np.object_]:
        return np.array(self.values, object)[self.places]

    def take(self, rows: Rows) -> Column:
        """A row of -1 is empty."""
        return replace(self, places=np.append(self.places, len(self.values))[rows], values=[*self.values, ""])


def without_code(code: str, label: str) -> str:
    """Some files' labels repeat their code, as in "2. No"."""
    return re.sub(rf"^{re.escape(code)}[.:)] +", "", label) or code


class Table:
    """Columns are read when they are asked for, since a published file may have thousands."""

    def __init__(
        self,
        name: str,
        names: Iterable[str],
        load: Callable[[list[str]], Iterable[Column]],
        wordings: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.names, self.wordings = name, list(names), dict(wordings or {})
        self._load, self._columns = load, dict[str, Column]()

    @classmethod
    def of(cls, name: str, columns: Iterable[Column]) -> Table:
        by_name = {column.name: column for column in columns}
        return cls(name, by_name, lambda names: map(by_name.__getitem__, names))

    def read(self, names: Iterable[str]) -> list[Column]:
        """These columns, in one pass over the file."""
        names = list(names)
        if needed := [name for name in dict.fromkeys(names) if name not in self._columns]:
            self._columns |= {column.name: column for column in self._load(needed)}
        return [self._columns[name] for name in names]

    def __getitem__(self, name: str) -> Column:
        return self.read([name])[0]

    def __len__(self) -> int:
        return len((next(iter(self._columns.values()), None) or self[self.names[0]]).places)

    def take(self, rows: Rows, name: str | None = None) -> Table:
        def load(names: list[str]) -> list[Column]:
            return [column.take(rows) for column in self.read(names)]

        return Table(name or self.name, self.names, load, self.wordings)


def open_table(path: Path, encoding: str | None, what: str, name: str | None = None) -> Table:
    check_file(path, what, MAX_MEGABYTES)
    suffix, name = path.suffix.lower(), name or str(path)
    if suffix not in (*SUFFIXES, *LABELLED):
        raise AuditError(f"{path}: a table must end in one of {', '.join((*SUFFIXES, *LABELLED))}.")
    if suffix in LABELLED:
        table = _labelled(path, name)
    elif suffix == ".parquet":
        table = _parquet(path, name)
    elif suffix in (".csv", ".tsv", ".txt"):
        table = _separated(path, name, encoding)
    else:
        table = _row_by_row(path, name, encoding)
    if not table.names:
        raise AuditError(f"{name} holds no rows.")
    return table


def _row_by_row(path: Path, name: str, encoding: str | None) -> Table:
    layout, rows = tables.open_table(path, encoding, tables.as_typed)
    frame = pd.DataFrame([{key: cell(value) for key, value in row.items()} for _, row in rows])
    return Table(name, frame.columns, lambda names: [Column.of(n, frame[n]) for n in names], _wordings(layout))


def _wordings(layout: tables.Layout) -> dict[str, str]:
    return {column: text for column, text in zip(layout.header, layout.wording, strict=False) if text}


def _from_arrow(name: str, cells: Any) -> Column:
    if pa.types.is_nested(cells.type):  # lists of ticked options
        return Column.of(name, np.array([cell(value) for value in cells.to_pylist()], object))
    coded = (cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()).combine_chunks()
    values = [*map(plain, coded.dictionary.to_pylist()), ""]
    places = (
        coded.indices.cast(pa.int32()).fill_null(len(values) - 1) if coded.null_count else coded.indices
    ).to_numpy()
    return Column(name, places.astype(np.min_scalar_type(-len(values) - 2)), values)


def _separated(path: Path, name: str, encoding: str | None) -> Table:
    layout, _ = tables.open_table(path, encoding, tables.as_typed)
    header = [column or f"\0{place}" for place, column in enumerate(layout.header)]
    slowly = cache(lambda: _row_by_row(path, name, encoding))

    def load(names: list[str]) -> list[Column]:
        if twice := [column for column in names if header.count(column) > 1]:
            raise AuditError(f"{name} has two columns named '{twice[0]}'. Rename one.")
        text = pa.dictionary(pa.int32(), pa.string())
        try:
            cells = csv.read_csv(
                path,
                csv.ReadOptions(
                    column_names=header,
                    skip_rows_after_names=layout.first_row - 1,
                    encoding="utf8" if layout.encoding == "utf-8-sig" else layout.encoding,
                    block_size=1 << 20,  # a block's cells stay in the processor's cache
                ),
                csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False),
                csv.ConvertOptions(include_columns=names, column_types=dict.fromkeys(names, text), check_utf8=False),
            )
            return [_from_arrow(column, cells[column]) for column in names]  # which decodes each distinct value
        except pa.ArrowInvalid, UnicodeError:  # rows of unequal length, which the slow reader pads or explains
            return slowly().read(names)

    return Table(name, dict.fromkeys(filter(None, layout.header)), load, _wordings(layout))


def _parquet(path: Path, name: str) -> Table:
    def load(names: list[str]) -> Iterable[Column]:
        cells = pq.read_table(path, columns=names)
        for column in names:
            read = _from_arrow(column, cells[column])
            if pa.types.is_dictionary(kind := cells[column].type):  # pandas' categories are the options, in order
                labels = {value: value for value in read.values if value}
                read = replace(read, labels=labels, ordered=kind.ordered)
            yield read

    try:
        names = pq.read_schema(path).names
    except (pa.ArrowException, OSError) as error:
        raise AuditError(f"{path} cannot be read: {error}") from None
    return Table(name, [column for column in names if not column.startswith("__index_level_")], load)


def _labelled(path: Path, name: str) -> Table:
    reader = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav

    def read(**options: Any) -> Any:
        try:
            return reader(str(path), user_missing=True, disable_datetime_conversion=True, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise AuditError(f"{path} cannot be read: {error}") from None

    def load(names: list[str]) -> list[Column]:
        frame, about = read(usecols=names)
        return list(map(partial(_labelled_column, frame, about), names))

    about = read(metadataonly=True)[1]
    wordings = {column: cell(text) for column, text in about.column_names_to_labels.items() if cell(text)}
    return Table(name, about.column_names, load, wordings)


def _labelled_column(frame: pd.DataFrame, about: Any, name: str) -> Column:
    labels = about.variable_value_labels.get(name, {})
    # SPSS declares ranges of missing values, and Stata has the letters .a to .z.
    ranges, letters = about.missing_ranges.get(name, ()), about.missing_user_values.get(name, ())
    stata_letters = [
        code for code in labels if isinstance(code, str) and about.readstat_variable_types[name] != "string"
    ]
    codes = [*frame[name].dropna().unique(), *labels] if ranges else []
    in_ranges = [code for code in codes if any(span["lo"] <= code <= span["hi"] for span in ranges)]
    return Column.of(
        name,
        frame[name],
        labels={plain(code): cell(text) for code, text in labels.items()},
        missing=frozenset(map(plain, [*in_ranges, *letters, *stata_letters])),
        ordered=about.variable_measure.get(name) == "ordinal",
    )


def joined(parts: Sequence[Table], ids: Sequence[pd.Index], id_name: str) -> Table:
    """A row for each id that any table has. Tables that share a column must agree wherever both fill it."""
    everyone = ids[0].append(list(ids[1:])).unique()
    aligned = [table.take(index.get_indexer(everyone)) for table, index in zip(parts, ids, strict=True)]

    def combined(name: str) -> Column:
        first, *others = [(table.name, table[name]) for table in aligned if name in table.names]
        column = first[1]
        for other_name, other in others:
            mine, theirs = column.texts, other.texts
            if (clash := (mine != theirs) & (mine != "") & (theirs != "")).any():
                raise AuditError(
                    f"{first[0]} and {other_name} both have the column '{name}', and differ at the id "
                    f"'{everyone[clash.argmax()]}'. Rename one."
                )
            both = Column.of(name, np.where(mine == "", theirs, mine))
            column = replace(column, places=both.places, values=both.values, missing=column.missing | other.missing)
        return column

    def load(names: list[str]) -> list[Column]:
        for table in aligned:
            table.read(name for name in names if name in table.names)
        return [Column.of(name, everyone) if name == id_name else combined(name) for name in names]

    names = dict.fromkeys([id_name, *(name for table in parts for name in table.names)])
    wordings = {name: text for table in reversed(parts) for name, text in table.wordings.items()}
    return Table(" + ".join(table.name for table in parts), names, load, wordings)


def save_frame(frame: pd.DataFrame, path: Path) -> str:
    """As Parquet, which keeps the order of categories. Cells of mixed types, lists and bands become text."""

    def storable(cells: pd.Series) -> pd.Series:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            is_numeric = pd.api.types.is_numeric_dtype(cells.cat.categories)
            return cells.astype(float) if is_numeric else cells.cat.rename_categories(str)
        if cells.dtype == object or isinstance(cells.dtype, pd.IntervalDtype):
            return cells.astype(object).map(_as_text, na_action="ignore")
        return cells

    columns = {str(name): storable(cells) for name, cells in frame.items()}
    pd.DataFrame(columns, copy=False).to_parquet(path, index=False, compression=None)
    return str(path)


def _as_text(value: object) -> str:
    return str(list(map(cell, value))) if isinstance(value, list | tuple | set | np.ndarray) else cell(value)
