"""Scores of labels and masks. Each is a function of sums over items, so one matrix product resamples many at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from silicon_audit.stats.intervals import Array, resample_counts

Flags = NDArray[np.bool_]
Codes = NDArray[np.integer]


class Score(NamedTuple):
    """`parts` runs over [..., part, item]; `of_sums` turns their sums, [..., part], into the score."""

    parts: NDArray[np.floating]
    of_sums: Callable[[Array], Array]

    def on(self, items: Flags) -> Score:
        return self._replace(parts=self.parts * items[..., None, :])

    @property
    def value(self) -> Array:
        return self.of_sums(self.parts.sum(axis=-1, dtype=float))


def _ratio(top: Array, bottom: NDArray[np.floating | np.integer]) -> Array:
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0)


def mean_of(values: NDArray[np.generic]) -> Score:
    return Score(np.stack([values, np.ones(values.shape)], axis=-2), lambda sums: _ratio(sums[..., 0], sums[..., 1]))


def f1(answers: Codes, truth: Codes, classes: int, weighted: bool = False) -> Score:
    """Macro-F1 over the classes that occur in either, or weighted by the truth's. No answer misses its class."""
    each = np.arange(classes)[:, None]
    said, true = np.broadcast_arrays(answers[..., None, :] == each, truth[..., None, :] == each)

    def of_sums(sums: Array) -> Array:
        hits, uses, *support = np.split(sums, 2 + weighted, axis=-1)
        weights = support[0] if weighted else uses > 0
        return _ratio((weights * 2 * hits / np.maximum(uses, 1)).sum(axis=-1), weights.sum(axis=-1))

    parts = [said & true, said.astype(np.int8) + true, *([true] if weighted else [])]
    return Score(np.concatenate(parts, axis=-2).astype(float), of_sums)


def overlap(masks: Flags, gold: Flags, starts: NDArray[np.int_]) -> tuple[Array, Flags]:
    """For each item: the F1 of two masks, and whether they share half of their union. Two empty masks agree."""
    both, ours, theirs = (np.add.reduceat(m, starts[:-1], axis=-1, dtype=np.int32) for m in (masks & gold, masks, gold))
    return np.where(ours + theirs > 0, 2 * both / np.maximum(ours + theirs, 1), 1.0), 2 * both >= ours + theirs - both


class Differences(NamedTuple):
    value: Array
    lower: Array
    upper: Array
    p: Array


def paired_bootstrap(first: Score, second: Score, resamples: int, seed: int, level: float = 0.05) -> Differences:
    """The first score less the second, averaged over runs, for parts that run over [run, comparison, part, item].

    Items are resampled, the same ones for both scores and every run. p is twice the share of resamples on the far
    side of zero, so it can be 0.
    """
    *shape, items = first.parts.shape
    columns = np.concatenate([score.parts.reshape(-1, items) for score in (first, second)]).T
    draws = []
    for counts in resample_counts(items, np.random.default_rng(seed), resamples):
        scores = first.of_sums((counts @ columns).reshape(len(counts), 2, *shape))
        draws.append(_over_runs(scores[:, 0] - scores[:, 1]))
    drawn, value = np.concatenate(draws).round(12), _over_runs(first.value - second.value)
    tail = np.minimum((~(drawn > 0)).mean(axis=0), (~(drawn < 0)).mean(axis=0))
    lower, upper = np.quantile(drawn, [level / 2, 1 - level / 2], axis=0)
    return Differences(value, lower, upper, np.minimum(1, 2 * tail))


def _over_runs(values: Array) -> Array:
    """The mean over the runs that have a value."""
    return _ratio(np.nansum(values, axis=-2), np.isfinite(values).sum(axis=-2))


def adjusted(p: Array) -> dict[str, Array]:
    """One family's p-values: as they are, by Holm's method and by Benjamini and Hochberg's."""
    order, size = np.argsort(p), len(p)
    holm = np.maximum.accumulate(p[order] * np.arange(size, 0, -1))
    false_discovery = np.minimum.accumulate((p[order] * size / np.arange(1, size + 1))[::-1])[::-1]
    return {"p": p, "p_holm": np.minimum(1, holm)[np.argsort(order)], "p_bh": false_discovery[np.argsort(order)]}
