"""A model's readings as a synthetic sample: its probabilities and its generated answers, with the route's checks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from silicon_audit.auditing.sample import RouteEvidence, SyntheticSample
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.respondents import Respondents
from silicon_audit.inputs.route import Route
from silicon_audit.reading.labels import in_words
from silicon_audit.stats import instrument
from silicon_audit.stats.audit import Controls
from silicon_audit.stats.intervals import Array
from silicon_audit.stats.units import select


class ModelAnswers:
    """One route's readings. Each array has a row for each of `persona_ids`, which is NaN if any order gave no value."""

    def __init__(self, route: Route, readings: pd.DataFrame, persona_ids: Sequence[str]) -> None:
        self.route, self.rows, self.ids = route, select(readings, model=route.name), pd.Index(persona_ids)
        self._by_task_and_item = dict(iter(self.rows.groupby(["task", "item"])))

    def readings(self, item: Item, task: str = "token") -> pd.DataFrame:
        return self._by_task_and_item.get((task, item.id), self.rows[:0])

    def has_probabilities(self, item: Item) -> bool:
        return bool(self.route.top_logprobs) and not item.sampled

    def _mean(self, rows: pd.DataFrame, values: Array) -> Array:
        places, size = self.ids.get_indexer(rows["persona_id"]), len(self.ids)
        with np.errstate(invalid="ignore"):
            totals = np.column_stack([np.bincount(places, column, size) for column in values.T])
            return totals / np.bincount(places, minlength=size)[:, None]

    def _columns(self, rows: pd.DataFrame, names: list[str]) -> Array:
        return self._mean(rows, rows.reindex(columns=names).to_numpy(float, na_value=np.nan))

    def _ticks(self, item: Item, rows: pd.DataFrame, column: str) -> Array:
        options = rows["option"].to_numpy(float, na_value=np.nan) if "option" in rows else np.full(len(rows), np.nan)
        ticks = np.hstack([self._columns(rows[options == code], [column]) for code in item.codes])
        return np.where(np.isnan(ticks).any(axis=1, keepdims=True), np.nan, ticks)

    def probabilities(self, item: Item, rows: pd.DataFrame) -> Array:
        if item.type == "multi":
            return self._ticks(item, rows, "p_1")
        return self._columns(rows, [f"p_{code}" for code in item.codes])

    def generated(self, item: Item, rows: pd.DataFrame) -> Array:
        if item.type == "number":
            return self._columns(rows, ["value"])[:, 0]
        if item.type == "multi":
            return self._ticks(item, rows, "answer")
        chosen = rows["answer"].to_numpy(float, na_value=np.nan)[:, None]
        return self._mean(rows, np.where(np.isnan(chosen), np.nan, chosen == item.codes))

    def best(self, item: Item, rows: pd.DataFrame) -> Array:
        return self.probabilities(item, rows) if self.has_probabilities(item) else self.generated(item, rows)

    def _unlisted(self, item: Item) -> Array:
        """For each persona, the probability that a top-k list left unassigned."""
        rows = self.readings(item)
        return self._mean(rows, (rows["p_upper"] - rows["p_lower"]).fillna(0).to_numpy(float)[:, None])[:, 0]

    def sample(self, items: Sequence[Item], personas: Respondents, seed: int) -> SyntheticSample:
        """`personas` are the rows, with their weights and groups."""
        scored = [item for item in items if self.has_probabilities(item)]

        def under(task: str, **conditions: str) -> Respondents:
            rows = ((item, select(self.readings(item, task), **conditions)) for item in items)
            return replace(personas, answers={item.id: self.best(item, part) for item, part in rows if len(part)})

        failures = {item.id: self.readings(item)["status"].loc[lambda status: status != "ok"] for item in items}
        evidence = RouteEvidence(
            Controls.of(select(self.rows, task="controls"), not self.route.top_logprobs, seed),
            original=under("token", order="original"),
            reversed=under("token", order="reversed"),
            relabelled=under("relabelled"),
            unlisted={item.id: self._unlisted(item) for item in scored},
            checks={item.id: instrument.record_checks(self.readings(item)) for item in scored},
            commonest_failure={
                key: in_words(statuses.mode()[0]) for key, statuses in failures.items() if len(statuses)
            },
        )
        generated = {item.id: self.generated(item, self.readings(item)) for item in items}
        probabilities = {item.id: self.probabilities(item, self.readings(item)) for item in scored}
        return SyntheticSample(
            self.route.name,
            replace(personas, answers=generated),
            replace(personas, answers=probabilities) if scored else None,
            evidence,
        )
