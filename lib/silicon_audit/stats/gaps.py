"""How far a set of personas' answer distributions lies from people's, with people's own sampling error included."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from silicon_audit.stats.intervals import Array, Estimate, binomial, bounded_mean, quotient

DRAWS = 2000
EVERYONE = "all"


class Benchmark(NamedTuple):
    """People's answers in one group. A share that is not known is NaN, and so is `n`."""

    grouping: str
    group: str
    members: NDArray[np.bool_]  # by place in the sample
    shares: Array  # by option
    minority: float
    n: float


def human_share(share: float, n: float) -> Estimate:
    return binomial(share * n, n) if n > 0 and not np.isnan(share) else Estimate(share, share, share)


def prevalence_ratio(probabilities: ArrayLike, share: float, n: float) -> Estimate:
    """SPR: the personas' mean probability over people's share."""
    return quotient(bounded_mean(probabilities), human_share(share, n))


def total_variation(differences: Array) -> Array:
    """The share of answers that would have to change."""
    return np.abs(differences).sum(axis=-1) / 2


def wasserstein(differences: Array) -> Array:
    """How many steps along ordered options the average answer would have to move."""
    return np.abs(np.cumsum(differences, axis=-1)).sum(axis=-1)


def sampling_errors(values: Array, rng: np.random.Generator) -> Array:
    """Draws of the error in the column means, from their normal approximation: no slower for a million personas."""
    covariance = (
        np.atleast_2d(np.cov(values.T)) / len(values) if len(values) > 1 else np.full([values.shape[1]] * 2, 0.25)
    )
    return rng.multivariate_normal(np.zeros(values.shape[1]), covariance, DRAWS, check_valid="ignore", method="eigh")


def human_errors(shares: Array, n: float, rng: np.random.Generator) -> Array:
    return rng.dirichlet(shares * n + 1e-9, DRAWS) - shares if n > 0 else np.zeros((DRAWS, len(shares)))


def size_of(differences: Array, errors: Array, norm: Callable[[Array], Array], n: int) -> Estimate:
    """A distance, give or take the 95th percentile of its errors' own size. Resampled distances would never reach 0."""
    value, reach = float(norm(differences)), float(np.quantile(norm(errors), 0.95))
    return Estimate(value, max(0.0, value - reach), value + reach, n)


def distance(answers: Array, people: Benchmark, norm: Callable[[Array], Array], seed: int) -> Estimate:
    """`answers` has a row for each persona and a column for each option."""
    if not len(answers) or np.isnan(people.shares).any():
        return Estimate()
    rng = np.random.default_rng(seed)
    errors = sampling_errors(answers, rng) - human_errors(people.shares, people.n, rng)
    return size_of(answers.mean(axis=0) - people.shares, errors, norm, len(answers))


def paired_distance(first: Array, second: Array, seed: int) -> Estimate:
    """The total variation between the same personas' mean answers under two wordings."""
    changes = first - second
    changes = changes[~np.isnan(changes).any(axis=1)]
    if not len(changes):
        return Estimate()
    found = size_of(
        changes.mean(axis=0), sampling_errors(changes, np.random.default_rng(seed)), total_variation, len(changes)
    )
    return found._replace(upper=min(1.0, found.upper))


def spread(groups: Sequence[tuple[Array, Benchmark]], seed: int) -> tuple[Estimate, Estimate]:
    """The standard deviation of the groups' minority shares: the personas', and people's."""
    rng, n = np.random.default_rng(seed), sum(len(values) for values, _ in groups)
    own = np.hstack([sampling_errors(values[:, None], rng) for values, _ in groups])
    human = np.column_stack([human_errors(np.array([b.minority, 1 - b.minority]), b.n, rng)[:, 0] for _, b in groups])

    def deviation(shares: Array) -> Array:
        return shares.std(axis=-1)

    return (
        size_of(np.array([values.mean() for values, _ in groups]), own, deviation, n),
        size_of(np.array([people.minority for _, people in groups]), human, deviation, n),
    )
