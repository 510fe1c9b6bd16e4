"""The scorecard's measures. Each has an interval, and stands between another sample of people and no model."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from silicon_audit.auditing.equivalence import Batch, Tests
from silicon_audit.auditing.outcomes import MEAN, Outcomes, is_ordered
from silicon_audit.auditing.sides import Side
from silicon_audit.auditing.tallies import FOLDS
from silicon_audit.stats.intervals import Array

_T_95 = float(special.stdtrit(FOLDS - 1, 0.975))


class Measure(NamedTuple):
    value: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    people: float = np.nan
    no_model: float = np.nan

    def columns(self, name: str) -> dict[str, float]:
        return dict(zip((name, *(f"{name}_{field}" for field in self._fields[1:])), self, strict=True))


def _deviations(replicates: Array) -> Array:
    """`replicates` holds a value, and then that value without each fold of the respondents."""
    return (replicates[1:] - replicates[1:].sum(axis=0) / FOLDS) * ((FOLDS - 1) / FOLDS) ** 0.5


def jackknife_variance(replicates: Array) -> Array:
    return np.square(_deviations(replicates)).sum(axis=0)


def jackknifed(replicates: Array, people: float = np.nan, no_model: float = np.nan) -> Measure:
    value, reach = float(replicates[0]), _T_95 * math.sqrt(jackknife_variance(replicates))
    return Measure(value, value - reach, value + reach, people, no_model) if math.isfinite(value) else Measure()


class Slope(NamedTuple):
    """Synthetic differences regressed on people's, net of sampling error. Slopes add up over questions."""

    product: Array
    square: Array

    @classmethod
    def of(cls, synthetic: Array, people: Array, weights: Array | float = 1) -> Slope:
        """Replicates of any number of differences, [1 + FOLDS, differences], or of such for several samples."""
        errors = _deviations(people)  # shared sampling error adds to a product of two estimates
        product = (synthetic * people - (_deviations(synthetic) * errors).sum(axis=0)) * weights
        square = (people * people - (errors * errors).sum(axis=0)) * weights
        known = np.isfinite(product).all(axis=0)
        return cls(product.sum(axis=1, where=known), square.sum(axis=1, where=known))


@np.errstate(all="ignore")
def slope(parts: Sequence[Slope]) -> Measure:
    """1 is the right size, 0 is flat, and below 0 is reversed. There is none unless people are seen to differ."""
    if not parts:
        return Measure()
    product, square = np.sum(parts, axis=0)
    return jackknifed(product / square, 1, 0) if square[0] > np.sqrt(jackknife_variance(square)) else Measure()


def _group_weights(tests: Batch, places: list[int]) -> Array:
    weights = tests.sides.synthetic.weight[places]
    return weights / weights.sum(axis=0)


def group_differences(tests: Batch) -> Slope | None:
    """Each group's distance from its grouping's mean."""
    outcomes, groupings = tests.outcomes, [places for places in tests.groupings.values() if len(places) > 1]
    if not groupings:
        return None
    columns = outcomes.tested if np.isnan(tests.people[:, : outcomes.options]).any() else outcomes.options
    weights = [_group_weights(tests, places)[:, None].repeat(columns, axis=1) for places in groupings]

    def centred(side: Side) -> Array:
        shares = (side.replicates[:, places, :columns] for places in groupings)
        found = [
            values - (part * values).sum(axis=1, keepdims=True) for values, part in zip(shares, weights, strict=True)
        ]
        return np.hstack(found).reshape(1 + FOLDS, -1, tests.samples)

    sides = tests.sides
    return Slope.of(centred(sides.synthetic), centred(sides.people), np.vstack(weights).reshape(-1, tests.samples))


def _variance(outcomes: Outcomes, shares: Array) -> Array:
    """Of the place on a scale, or else the chance that two answers differ."""
    if is_ordered(outcomes.item):
        on_scale, place, square = shares[:, :, -3], shares[:, :, -2], shares[:, :, -1]
        return square / on_scale - (place / on_scale) ** 2
    options = shares[:, :, : outcomes.options]
    return (options * (1 - options)).sum(axis=2)


def spreads(tests: Batch) -> tuple[Array, Array]:
    """Replicates of the synthetic standard deviation over people's: among everyone, and within groups."""
    sides = tests.sides
    variances = np.maximum([_variance(tests.outcomes, side.replicates) for side in (sides.synthetic, sides.people)], 0)
    synthetic, people = variances[:, :, 0]
    within = np.zeros((2, *people.shape))
    for places in tests.groupings.values():
        within += (variances[:, :, places] * _group_weights(tests, places)).sum(axis=2)
    return np.sqrt(synthetic / people), np.sqrt(within[0] / within[1])


def mean_of(replicates: Sequence[Array], people: float, no_model: float) -> Measure:
    known = [values for values in replicates if np.isfinite(values[0])]
    return jackknifed(sum(known[1:], known[0]) / len(known), people, no_model) if known else Measure()


class RareAnswers(NamedTuple):
    """Sums of people's shares of the rare answers: all, those kept, that sum's limits, and what chance would keep."""

    given: float
    kept: float
    lower: float
    upper: float
    by_people: float

    @classmethod
    def of(cls, tests: Batch) -> RareAnswers:
        """An excess of one rare answer does not make up for the loss of another."""
        rare = tests.tested[0] & (tests.people[0] > 0) & (tests.people[0] < tests.tolerance.rare)
        if tests.tested[0, : tests.outcomes.options].all():
            rare[tests.outcomes.options :] = False
        people, (lower, upper) = tests.people[0], (limit[0] for limit in tests.plain_ratio)
        sizes = tests.sides.synthetic.mean.size[0, 0], tests.sides.people.mean.size[0, 0]
        missed_by_chance = np.sqrt(people * (1 - people) * sum(1 / size for size in sizes) / (2 * np.pi))
        kept = (np.minimum(share, people) for share in (tests.synthetic[0], people * lower, people * upper))
        return cls(*np.sum([people, *kept, np.maximum(people - missed_by_chance, 0)], axis=1, where=rare))


def rare_answers_kept(parts: Sequence[RareAnswers]) -> Measure:
    given, *kept = np.sum(parts, axis=0) if parts else (0,)
    return Measure(*(share / given for share in kept))._replace(no_model=0) if given else Measure()


class Effect(NamedTuple):
    """What one arm of an experiment does to an outcome, against the first arm. Shares, or parts of the range."""

    names: dict[str, Any]
    synthetic: Array
    people: Array


@np.errstate(all="ignore")
def effects(arms: Sequence[Tests]) -> Iterator[Effect]:
    """Arms are compared by the mean of a scale or a number, and otherwise option by option, by position."""
    first = arms[0].outcomes
    for arm in arms[1:]:
        outcomes = arm.outcomes
        by_mean = is_ordered(first.item) and is_ordered(outcomes.item)
        if not by_mean and first.options != outcomes.options:
            continue

        def levels(shares: Array, of: Outcomes, by_mean: bool = by_mean) -> Array:
            if not by_mean:
                return shares[:, : 1 if of.is_binary else of.options]
            place = shares[:, [-2]] / shares[:, [-3]]
            if of.cuts is None:
                return place
            return (of.range[0] + place * np.ptp(of.range) - first.range[0]) / np.ptp(first.range)

        synthetic, people = (
            levels(after.replicates[:, 0], outcomes) - levels(before.replicates[:, 0], first)
            for before, after in (
                (arms[0].sides.synthetic, arm.sides.synthetic),
                (arms[0].sides.people, arm.sides.people),
            )
        )
        names = {"experiment": first.item.experiment, "arm": outcomes.item.id, "against": first.item.id}
        for column in range(synthetic.shape[1]):
            outcome = MEAN if by_mean else outcomes.labels[column]
            yield Effect(names | {"outcome": outcome}, synthetic[:, column], people[:, column])
