"""The synthetic data set: one answer for each persona and question, in the user's own codes."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.auditing.sources import Sources
from silicon_audit.inputs.answer_codes import codes_of
from silicon_audit.inputs.columns import is_bookkeeping
from silicon_audit.inputs.frames import Column, Table
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.no_answers import number_in
from silicon_audit.inputs.personas.persona import NARRATIVES
from silicon_audit.inputs.respondents import NO_ANSWER
from silicon_audit.inputs.synthetic_rows import grouping_columns


class DataSet(NamedTuple):
    """`labels` gives a column's value labels, and `wordings` its own label."""

    table: pd.DataFrame
    labels: dict[str, dict[Any, str]]
    wordings: dict[str, str]


def _drawn(item: Item, answers: NDArray[Any], seed: int) -> NDArray[Any]:
    """One option's place for each row of probabilities, or ticks for a select-all question."""
    if answers.ndim == 1:
        return answers
    rng, unanswered = np.random.default_rng([seed, zlib.crc32(item.id.encode())]), np.isnan(answers).any(axis=1)
    if item.type == "multi":
        return np.where(unanswered[:, None], np.nan, rng.random(answers.shape) < answers)
    cumulative = answers.cumsum(axis=1)
    places = (rng.random((len(answers), 1)) * cumulative[:, -1:] >= cumulative).sum(axis=1)
    return np.where(unanswered, NO_ANSWER, places)


def _must_stay_text(value: str) -> bool:
    too_long = len(value) > 15 and value.isdigit()
    return number_in(value) is None or too_long or (value[0] == "0" and value[1:2].isdigit())


@lru_cache(64)  # each sample repeats the same codes and ids
def _typed(values: tuple[str, ...], small: bool = False) -> Any:
    """As integers or other numbers, if that loses nothing: 007 stays text. An empty one is missing."""
    if any(map(_must_stay_text, filter(None, values))):
        return pd.array([value or None for value in values], "str")
    found = np.array([float(value or "nan") for value in values])
    whole = found[~np.isnan(found)]
    if (whole % 1).any() or (np.abs(whole) > 1e15).any():
        return found
    return pd.array(found, "Int16" if small and (np.abs(whole) < 2**15).all() else "Int64")


class _Writer:
    def __init__(self, sources: Sources, as_codes: bool) -> None:
        self.sources, self.people, self.as_codes = sources, sources.people, as_codes
        self.labels, self.wordings = dict[str, dict[Any, str]](), dict[str, str]()

    def _describing(self, sample: SyntheticSample) -> tuple[Table, list[str]]:
        if given := self.sources.given.get(sample.name):
            return given.table, list(grouping_columns(given.table, self.people).values())
        table = self.sources.persona_table
        if self.people and self.people.make_personas:
            return table, list(dict.fromkeys([*self.people.describing, *(g.name for g in self.people.groupings)]))
        hidden = {*NARRATIVES, "model", self.sources.params.weight, *(item.id for item in self.sources.items)}
        return table, [name for name in table.names if name not in hidden and not is_bookkeeping(name)]

    def _copied(self, table: Table, column: Column) -> Any:
        self._label(column.name, table.wordings.get(column.name, ""), column.labels)
        return _typed(tuple(column.values))[column.places]

    def _label(self, name: str, wording: str, labels: Mapping[str, str]) -> None:
        self.wordings[name] = wording
        self.labels[name] = {int(code): text for code, text in labels.items() if code.removeprefix("-").isdigit()}

    def _answers(self, item: Item, drawn: NDArray[Any]) -> dict[str, Any]:
        names = self.people.file.columns[item.id] if self.people else [item.id]
        if item.type == "number":
            self._label(names[0], item.question, {})
            return {names[0]: drawn}
        if item.type == "multi":
            names = names if len(names) > 1 else [f"{names[0]}_{code}" for code in codes_of(item)]
            for name, option in zip(names, item.options, strict=True):
                self._label(name, f"{item.question} {option}", {"0": "Not selected", "1": "Selected"})
            return {name: pd.array(ticks, "Int16") for name, ticks in zip(names, drawn.T, strict=True)}
        values = codes_of(item)
        if self.as_codes and not all(code.removeprefix("-").isdigit() for code in values):
            values = tuple(map(str, item.codes))
        elif not self.as_codes and self.people and item.id in self.people.as_text:
            values = item.options
        self._label(names[0], item.question, dict(zip(values, item.options, strict=True)))
        return {names[0]: _typed((*values, ""), small=True)[drawn.astype(np.intp)]}

    def rows(self, sample: SyntheticSample) -> pd.DataFrame:
        tables = [table for table in (sample.probabilities, sample.generated) if table]
        rows, params = tables[0], self.sources.params
        ids = rows.ids if sample.name in self.sources.given else [p.id for p in self.sources.design.sample.personas]
        columns: dict[str, Any] = {"model": sample.name}
        if ids is not None:
            columns[(self.people and self.people.file.id) or "id"] = _typed(
                tuple(np.asarray(ids, object).tolist())
            ).copy()
        if (rows.weights != 1).any():
            columns[params.weight or "weight"] = rows.weights
        table, describing = self._describing(sample)
        columns |= {c.name: self._copied(table, c) for c in table.read(describing) if c.name not in columns}
        for item in self.sources.items:
            if source := next((table for table in tables if item.id in table.answers), None):
                columns |= self._answers(item, _drawn(item, source.answers[item.id], params.seed))
        return pd.DataFrame(columns, index=pd.RangeIndex(len(rows.weights)), copy=False)


def data_set(sources: Sources, samples: Sequence[SyntheticSample], as_codes: bool = False) -> DataSet:
    """Drawn from the probabilities where there are any. An answer is text where people's are, unless `as_codes`."""
    writer = _Writer(sources, as_codes)
    return DataSet(pd.concat(map(writer.rows, samples), ignore_index=True), writer.labels, writer.wordings)
