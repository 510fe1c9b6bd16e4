"""Estimates with 95% intervals: exact for counts, bounded for mean probabilities, and by resampling for the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Array = NDArray[np.float64]
Z_95 = float(special.ndtri(0.975))
RESAMPLES = 2000
FLOOR = 1e-6  # the note clips probabilities here before taking log-odds
_BLOCK = 60_000  # values in one block of resamples, few enough to stay in the processor's cache


class Estimate(NamedTuple):
    """`n` is the denominator. A value or an interval that cannot be computed is NaN."""

    value: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    n: int = 0

    def times(self, factor: float) -> Estimate:
        """In other units, such as per 1,000."""
        return Estimate(factor * self.value, factor * self.lower, factor * self.upper, self.n)


def logit(p: ArrayLike) -> Array:
    return special.logit(np.clip(np.asarray(p, float), FLOOR, 1 - FLOOR))


def binomial(cases: float, n: float) -> Estimate:
    """A proportion with its exact (Clopper-Pearson) interval, which stays wide at zero cases."""
    if n == 0:
        return Estimate()
    lower = special.betaincinv(cases, n - cases + 1, 0.025) if cases else 0.0
    upper = special.betaincinv(cases + 1, n - cases, 0.975) if cases < n else 1.0
    return Estimate(cases / n, float(lower), float(upper), round(n))


def bounded_mean(values: ArrayLike, low: float = 0, high: float = 1) -> Estimate:
    """A mean of values that cannot leave [low, high], allowing for one extreme unit that the sample missed.

    Each limit is a quantile of the mean under flat Dirichlet weights, with that end of the range added as one more
    value (Learned-Miller and Thomas, 2019). A beta distribution with the same mean and variance stands in for drawing
    the weights. For values of 0 and 1 that is exact, and gives `binomial`.
    """
    data = np.asarray(values, float)
    if not len(data):
        return Estimate()
    scaled, size = (data - low) / (high - low), np.array(len(data))
    mirrored, upper = (
        float(upper_limit(side.mean(), side.var() / size, size, side.min(), Z_95, exact=True))
        for side in (1 - scaled, scaled)
    )
    return Estimate(float(data.mean()), high - (high - low) * mirrored, low + (high - low) * upper, len(data))


@np.errstate(all="ignore")
def upper_limit(value: Array, variance: Array, size: Array, least: Array, z: Array | float, exact: bool) -> Array:
    """That of `bounded_mean` for values from 0 to 1, from their mean, its variance, their number and their least."""
    span = np.maximum(1 - least, 1e-12)
    seen = (value - least) / span
    mean = (size * seen + 1) / (size + 1)  # with one more respondent, at the top of the range
    scatter = (size * (size * variance / span**2 + (seen - mean) ** 2) + (1 - mean) ** 2) / (size + 1)
    total = np.maximum(mean * (1 - mean) * (size + 2) / scatter - 1, 1)
    a, b = mean * total, (1 - mean) * total
    quantile = special.betaincinv(a, b, special.ndtr(z)) if exact else _beta_quantile(a, b, z)
    return np.where(value > 1 - 1e-12, 1, least + span * quantile)


def _beta_quantile(a: Array, b: Array, z: Array | float) -> Array:
    """An upper quantile by Paulson's (1942) cube-root approximation: an audit needs a million of them."""
    top, bottom = 1 / (9 * np.maximum(a, 0.5)), np.minimum(1 / (9 * b), 1)
    room = (1 - bottom) ** 2 - z**2 * bottom
    root = ((1 - top) * (1 - bottom) + z * np.sqrt(top * room + bottom * (1 - top) ** 2)) / room
    odds = a / b * root * root * root
    return np.where(room <= 0, 1, odds / (1 + odds))


def standardized_ratio(observed: int, expected: float, n: int) -> Estimate:
    """Observed over expected cases, with the exact Poisson (Garwood) interval. `expected` is taken as known."""
    if not expected > 0:
        return Estimate(n=n)
    lower = special.gammaincinv(observed, 0.025) if observed else 0.0
    return Estimate(
        observed / expected, float(lower / expected), float(special.gammaincinv(observed + 1, 0.975) / expected), n
    )


def blocks(total: int, n: int) -> Iterator[int]:
    """Sizes that split `total` resamples of n values into blocks, so that memory does not grow with their product."""
    size = max(1, _BLOCK // n)
    return (min(size, total - start) for start in range(0, total, size))


def resample_counts(n: int, rng: np.random.Generator, resamples: int = RESAMPLES) -> Iterator[Array]:
    """Blocks of bootstrap resamples. Each row says how often each of the n units was drawn."""
    for size in blocks(resamples, n):
        drawn = rng.integers(0, n, (size, n)) + n * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * n).reshape(size, n).astype(float)


def resampled_means(values: ArrayLike, rng: np.random.Generator) -> Array:
    """The mean of each column in each resample. Rows are drawn whole, so the columns stay paired."""
    data = np.asarray(values, float)
    return np.concatenate([counts @ data for counts in resample_counts(len(data), rng)]) / len(data)


def percentile(value: float, draws: ArrayLike, n: int) -> Estimate:
    """The percentile interval of bootstrap draws. One unit gives none."""
    finite = np.asarray(draws, float)[np.isfinite(draws)]
    lower, upper = np.percentile(finite, [2.5, 97.5]) if n > 1 and len(finite) else (np.nan, np.nan)
    return Estimate(float(value), float(lower), float(upper), n)


def mean(values: ArrayLike, seed: int) -> Estimate:
    """With the note's percentile bootstrap, which is too narrow where a few units carry the mean."""
    data = np.asarray(values, float)
    if not len(data):
        return Estimate()
    return percentile(data.mean(), resampled_means(data, np.random.default_rng(seed)), len(data))


def student(values: ArrayLike) -> Estimate:
    """For a few units with no natural range, where a bootstrap is too narrow."""
    data = np.asarray(values, float)
    if len(data) < 2:
        return Estimate(data.item(), n=1) if len(data) else Estimate()
    reach = special.stdtrit(len(data) - 1, 0.975) * data.std(ddof=1) / np.sqrt(len(data))
    return Estimate(data.mean(), data.mean() - reach, data.mean() + reach, len(data))


def ratio(numerators: ArrayLike, denominators: ArrayLike, seed: int) -> Estimate:
    """A ratio of sums over the same units, resampled in pairs."""
    data = np.column_stack([numerators, denominators]).astype(float)
    if not data[:, 1].sum() > 0:
        return Estimate()
    draws = resampled_means(data, np.random.default_rng(seed))
    with np.errstate(invalid="ignore", divide="ignore"):
        return percentile(data[:, 0].sum() / data[:, 1].sum(), draws[:, 0] / draws[:, 1], len(data))


def difference(first: ArrayLike, second: ArrayLike, seed: int) -> Estimate:
    """The mean of one group minus that of another, independent one."""
    a, b, rng = np.asarray(first, float), np.asarray(second, float), np.random.default_rng(seed)
    if not len(a) or not len(b):
        return Estimate()
    estimate = percentile(a.mean() - b.mean(), resampled_means(a, rng) - resampled_means(b, rng), min(len(a), len(b)))
    return estimate._replace(n=len(a) + len(b))
