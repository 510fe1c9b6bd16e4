"""Shares and means from the people who were asked, with the help of synthetic answers for those who were not."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special
lazy from ppi_py import ppi_mean_ci

from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.respondents import Respondents, as_matrix
from silicon_audit.stats.intervals import Array, Estimate, binomial

COLUMNS = (
    "model", "item", "option", "n_people", "n_synthetic", "people", "people_lower", "people_upper",
    "combined", "combined_lower", "combined_upper", "people_effective_n", "effective_n", "gain",
)  # fmt: skip
MEAN = "(mean)"
FEWEST = 30  # on each side: the method rests on a normal approximation
WORTHWHILE = 1.1
_Z = float(special.ndtri(0.975))


class Weighted(NamedTuple):
    values: Array
    weights: Array

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def variance(self) -> float:
        """Of the mean."""
        return float(((self.weights * (self.values - self.mean)) ** 2).sum() / self.weights.sum() ** 2)

    @property
    def effective_n(self) -> float:
        return float(self.weights.sum() ** 2 / (self.weights**2).sum())


def prediction_powered(answers: Weighted, predicted: Weighted, others: Weighted) -> tuple[float, float]:
    """The mean and its variance by PPI++ (Angelopoulos, Duchi and Zrnic, 2023), for people drawn at random.

    `predicted` is the synthetic answer of each person who was asked, and `others` those of the rest.
    Those two must be weighted alike. Where only the people who were asked have weights, neither is.
    """
    if np.ptp(predicted.values) == 0:
        return answers.mean, answers.variance
    footing = predicted.weights if np.ptp(others.weights) else np.ones(len(predicted.weights))
    reweighted = answers.weights / answers.weights.mean() / (footing / footing.mean())
    # ppi_py multiplies by the weights before it takes a variance, which is a ratio's variance only about the mean.
    centre = others.mean
    lower, upper = ppi_mean_ci(
        (answers.values - answers.mean) * reweighted,
        predicted.values - centre,
        others.values - centre,
        alpha=0.05,
        w=footing,
        w_unlabeled=others.weights,
    )
    return answers.mean + float(lower[0] + upper[0]) / 2, (float(upper[0] - lower[0]) / (2 * _Z)) ** 2


def _interval(mean: float, variance: float, effective_n: float, is_share: bool) -> Estimate:
    """A share's is exact for its effective size (Korn and Graubard, 1998), so that it stays wide for a rare answer."""
    if is_share:
        return binomial(np.clip(mean, 0, 1) * effective_n, effective_n)
    half = float(special.stdtrit(effective_n - 1, 0.975) * np.sqrt(variance))
    return Estimate(mean, mean - half, mean + half)


def _measures(item: Item, answers: Array) -> Iterator[tuple[str, Array]]:
    """Each option's share, then the mean of a number or of ordered options."""
    if item.type == "number":
        yield MEAN, answers[:, 0]
        return
    yield from zip(item.options, answers.T, strict=True)
    if item.ordered or item.type == "scale":
        on_scale = ~np.isin(item.codes, item.off_scale)
        scores = np.array([float(c) for c in np.array(item.typed_codes)[on_scale]] if item.type == "scale" else [])
        scores = scores if len(scores) else np.arange(1.0, on_scale.sum() + 1)
        with np.errstate(invalid="ignore"):
            yield MEAN, answers[:, on_scale] @ scores / answers[:, on_scale].sum(axis=1)


def _rows(items: Sequence[Item], sample: SyntheticSample, people: Respondents) -> Iterator[dict[str, Any]]:
    personas = sample.probabilities or sample.generated
    if personas is None or personas.ids is None or people.ids is None:
        return
    person = people.ids.get_indexer(personas.ids)
    # One who skipped a question was still asked, and is no random draw: only those with no answer at all are imputed.
    was_asked = np.append(people.answered_any, False)[person]
    if min(was_asked.sum(), (~was_asked).sum()) < FEWEST:
        return
    for item in items:
        source = next((s for s in (sample.probabilities, sample.generated) if s and item.id in s.answers), None)
        if source is None or item.id not in people.answers:
            continue
        real, made = (_measures(item, as_matrix(item, table.answers[item.id])) for table in (people, source))
        for (option, answers), (_, predicted) in zip(real, made, strict=True):
            answered = ~np.isnan(answers) & (people.weights > 0)
            usable = ~np.isnan(predicted) & (personas.weights > 0)
            both, rest = usable & was_asked & answered[person], usable & ~was_asked
            if min(both.sum(), rest.sum()) < FEWEST:
                continue
            alone = Weighted(answers[answered], people.weights[answered])
            paired = Weighted(answers[person[both]], people.weights[person[both]])
            mean, variance = prediction_powered(
                paired, *(Weighted(predicted[rows], personas.weights[rows]) for rows in (both, rest))
            )
            gain = alone.variance / variance if variance > 0 else paired.effective_n / alone.effective_n
            spread = float(np.average((alone.values - alone.mean) ** 2, weights=alone.weights))
            size = spread / alone.variance if alone.variance > 0 else alone.effective_n
            found = (
                *(sample.name, item.id, option, int(answered.sum()), int(rest.sum())),
                *_interval(alone.mean, alone.variance, size, option != MEAN)[:3],
                *_interval(mean, variance, size * gain, option != MEAN)[:3],
                *(size, size * gain, gain),
            )
            yield dict(zip(COLUMNS, found, strict=True))


def estimates(items: Sequence[Item], samples: Sequence[SyntheticSample], people: Respondents | None) -> pd.DataFrame:
    """A row for each model and each share or mean. `gain` is the factor by which the variance falls."""
    rows = [row for sample in samples for row in _rows(items, sample, people)] if people else []
    return pd.DataFrame(rows, columns=list(COLUMNS))


def in_words(table: pd.DataFrame) -> list[str]:
    """For each model, what its answers add to the people's."""
    lines = []
    for model, rows in table.groupby("model", sort=False):
        kinds = {"a share": rows[rows["option"] != MEAN], "a mean": rows[rows["option"] == MEAN]}
        gains = {kind: part["gain"].median() for kind, part in kinds.items() if len(part)}
        asked, others = rows["n_people"].median(), rows["n_synthetic"].median()
        worth = " and ".join(f"{asked * gain:,.0f} for {kind}" for kind, gain in gains.items())
        advice = (
            "Use the combined estimates only if the people were drawn at random from the personas."
            if max(gains.values()) >= WORTHWHILE
            else "That is next to nothing: use the people alone, and ask more of them."
        )
        lines.append(
            f"{model}: with the answers of {others:,.0f} more personas, {asked:,.0f} people count as {worth}, "
            f"at the median. {advice}"
        )
    return lines
