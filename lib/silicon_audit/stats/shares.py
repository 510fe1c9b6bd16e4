"""Weighted means of values between 0 and 1, and intervals for the gap between two of them, paired or not.

Every array ends in [groups, outcomes], so that one call serves a whole question.
"""

from typing import NamedTuple

import numpy as np

from silicon_audit.stats.intervals import Z_95, Array, upper_limit

EXACT = 1e12  # the size of a sample that has no error


class Limits(NamedTuple):
    lower: Array
    upper: Array


class Mean(NamedTuple):
    """`variance` is the mean's own, by linearisation, and `size` is Kish's effective number of respondents."""

    value: Array
    variance: Array
    size: Array
    least: Array  # of the values that were averaged
    most: Array

    def limits(self, z: Array | float = Z_95, exact: bool = False) -> Limits:
        """The interval of `bounded_mean`, with weights. For unweighted counts it is Clopper and Pearson's."""
        mirrored = upper_limit(1 - self.value, self.variance, self.size, 1 - self.most, z, exact)
        upper = upper_limit(self.value, self.variance, self.size, self.least, z, exact)
        return Limits(np.minimum(1 - mirrored, self.value), np.maximum(upper, self.value))


class Parts(NamedTuple):
    """Several means of the same rows. Each array starts with an axis of parts, and `covariance` with two."""

    value: Array
    covariance: Array
    size: Array
    least: Array
    most: Array

    def means(self) -> Mean:
        return Mean(self.value, np.einsum("ii...->i...", self.covariance), self.size, self.least, self.most)


def independent(synthetic: Mean, people: Mean) -> Parts:
    """Two samples with no respondent in common, as the parts that `gap_limits` takes."""
    nothing = np.zeros_like(synthetic.value)
    shared = Mean(nothing, nothing, nothing + EXACT, nothing, nothing)
    value, variance, size, least, most = (
        np.stack([side + nothing for side in field]) for field in zip(synthetic, people, shared, strict=True)
    )
    return Parts(value, np.eye(3)[:, :, None, None] * variance, size, least, most)


class GapLimits(NamedTuple):
    difference: Limits  # the synthetic share less people's
    ratio: Limits


@np.errstate(all="ignore")
def gap_limits(parts: Parts, z: Array) -> GapLimits:
    """Limits recovered from each part's own interval (MOVER: Zou and Donner, 2008), at `z` normal deviations.

    The parts are the share that only the synthetic side gives, the share that only people give, and the share
    that both members of a pair give. Pairs that agree thus add no error, and pairs that all agree still leave room
    for a disagreement that the sample missed. `z` is [levels, groups, outcomes].
    """
    means = parts.means()
    limits = means.limits(z[:, None])
    gained_down, lost_down, shared_down = np.moveaxis(means.value - limits.lower, 1, 0)
    gained_up, lost_up, shared_up = np.moveaxis(limits.upper - means.value, 1, 0)
    deviation = np.sqrt(np.maximum(means.variance, 1e-20))
    correlation = np.clip(parts.covariance / (deviation[:, None] * deviation), -1, 1)
    gained_lost, gained_shared, lost_shared = correlation[0, 1], correlation[0, 2], correlation[1, 2]
    synthetic, people = parts.value[0] + parts.value[2], parts.value[1] + parts.value[2]

    def reach(gained: Array, lost: Array) -> Array:
        return np.sqrt(np.maximum(gained**2 + lost**2 - 2 * gained_lost * gained * lost, 0))

    def fieller(gained: Array, lost: Array, shared: Array) -> tuple[Array, Array, Array]:
        """The ratios r at which synthetic - r × people just reaches 0 are low / middle and middle / high."""
        low = synthetic**2 - gained**2 - shared**2 - 2 * gained_shared * gained * shared
        high = people**2 - lost**2 - shared**2 - 2 * lost_shared * lost * shared
        both = shared * (shared + gained_shared * gained + lost_shared * lost) + gained_lost * gained * lost
        cross = synthetic * people - both
        return low, cross + np.sqrt(np.maximum(cross**2 - low * high, 0)), high

    gap = synthetic - people
    difference = Limits(gap - reach(gained_down, lost_up), gap + reach(gained_up, lost_down))
    above, below = difference.lower > 0, difference.upper < 0
    low, middle, _ = fieller(gained_down, lost_up, np.where(above, shared_up, shared_down))
    lower = np.maximum(np.where((low > 0) & (middle > 0), low / middle, 0), above)
    _, middle, high = fieller(gained_up, lost_down, np.where(below, shared_up, shared_down))
    upper = np.minimum(np.where(high > 0, middle / high, np.inf), np.where(below, 1, np.inf))
    defined = np.where((people > 0) & ~np.isnan(gap), 1, np.nan)
    return GapLimits(difference, Limits(lower * defined, upper * defined))
