"""How far apart two whole distributions are. A distance is never negative, so its interval is an error radius."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from silicon_audit.auditing.equivalence import Batch, for_one_sample
from silicon_audit.auditing.outcomes import Outcomes, is_ordered
from silicon_audit.stats.intervals import Z_95, Array

MOST_WORTH = 100_000  # no published rate is given finely enough to show more


class Distances(NamedTuple):
    value: Array
    lower: Array
    upper: Array

    @classmethod
    def around(cls, value: Array, radius: Array) -> Distances:
        return cls(value, np.maximum(value - radius, 0), value + radius)


class Worth(NamedTuple):
    """How many randomly drawn people would give shares as close. Numbers, or for a batch, arrays."""

    value: Any = np.nan
    lower: Any = np.nan
    upper: Any = np.nan
    at_least: Any = False
    people: Any = np.nan  # another sample of them, as large as this one
    no_model: Any = np.nan  # an even split


def total_variation(outcomes: Outcomes, first: Array, second: Array) -> Array:
    """The share of answers, or of a select-all question's boxes, that would have to change."""
    changes = np.abs(first - second)[:, : outcomes.options]
    return changes.mean(axis=1) if outcomes.item.type == "multi" else changes.sum(axis=1) / 2


@np.errstate(all="ignore")
def wasserstein(outcomes: Outcomes, first: Array, second: Array) -> Array:
    """How many steps along the scale the average answer would have to move."""
    first, second = (shares[:, outcomes.tested : -3] / shares[:, [-3]] for shares in (first, second))
    steps = np.abs(first - second).sum(axis=1)
    return steps if is_ordered(outcomes.item) and outcomes.cuts is None else steps * np.nan


def total_variations(tests: Batch) -> Distances:
    """The radius is the mean of the summed absolute errors, plus as many of their deviations as suit two options."""
    outcomes, errors = tests.outcomes, tests.error[:, : tests.outcomes.options]
    mean = np.sqrt(2 / np.pi)  # of the size of a standard normal error
    radius = mean * errors.sum(axis=1) + (Z_95 - mean) * np.sqrt(2 * (errors**2).sum(axis=1))
    radius = radius / (outcomes.options if outcomes.item.type == "multi" else 2) + tests.unlisted[:, 0]
    found = Distances.around(total_variation(outcomes, tests.synthetic, tests.people), radius)
    return found._replace(upper=np.minimum(found.upper, 1))


def wassersteins(tests: Batch) -> Distances:
    sides = tests.sides
    radius = Z_95 * np.sqrt(sides.gap_variance[:, tests.outcomes.tested : -3]).sum(axis=1)
    return Distances.around(wasserstein(tests.outcomes, sides.synthetic.mean.value, sides.people.mean.value), radius)


def between_groups(shares: Array, variances: Array) -> Distances:
    """The standard deviation of the groups' shares."""
    count = len(shares)
    radius = np.sqrt(np.maximum(variances.sum(axis=0), 0) * special.chdtri(count - 1, 0.05)) / count
    return Distances.around(shares.std(axis=0), radius)


def even_split(outcomes: Outcomes) -> Array:
    if outcomes.cuts is not None:  # over the range: the bands are cut to hold equal shares of people
        low, high = outcomes.range
        return np.diff([low, *np.clip(outcomes.cuts, low, high), high]) / (high - low) @ outcomes.nets
    return outcomes.nets.mean(axis=0) if outcomes.item.type != "multi" else np.full(outcomes.nets.shape[1], 0.5)


@for_one_sample
def worth(tests: Batch) -> Worth:
    """Σp(1 − p) / Σ(q − p)², over the outcomes whose share among people is known.

    A gap within people's own standard error cannot be told from none, so it gives at least their effective number.
    """
    known, outcomes = tests.tested[0, :, 0].copy(), tests.outcomes
    if known[: outcomes.options].all():
        known[outcomes.options :] = False
    people, gap = tests.people[0, known], tests.gap[0, known]
    variety = (people * (1 - people)).sum(axis=0)
    most = np.where(variety > 0, np.minimum(tests.sides.people.mean.size[0, 0], MOST_WORTH), np.nan)

    def at(distance: Array) -> Array:
        return np.where(distance > 0, np.minimum(variety / distance**2, most), most)

    distance, radius = np.linalg.norm(gap, axis=0), Z_95 * np.linalg.norm(tests.error[0, known], axis=0)
    even = np.linalg.norm(even_split(outcomes)[: outcomes.tested][known, None] - people, axis=0)
    another = np.minimum(tests.sides.synthetic.mean.size[0, 0], most)
    return Worth(at(distance), at(distance + radius), at(distance - radius), at(distance) == most, another, at(even))
