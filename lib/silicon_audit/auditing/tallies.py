"""Weighted means of every outcome in every group, from one pass over the respondents."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from scipy import sparse

from silicon_audit.auditing.outcomes import Values
from silicon_audit.stats.intervals import Array
from silicon_audit.stats.shares import Mean, Parts

FOLDS = 20  # of the jackknife
NO_GROUP = -1
_MOST_COMBINATIONS = 1024  # beyond this, only the pairs of answers that occur are counted
_FEWEST_IN_A_CELL = 200  # on average, for one count of crossed groups to beat a count for each grouping

Rows = NDArray[np.integer]


class Tally(NamedTuple):
    """Each array ends in an axis of samples."""

    parts: Parts
    replicates: Array  # [sides, 1 + FOLDS, groups, outcomes]: the means, then the means without each fold
    respondents: Array  # by group: the respondents who answered, and their weight
    weight: Array

    def total(self, *chosen: int) -> Mean:
        """The mean of the sum of some parts."""
        value, covariance, size, least, most = self.parts
        variance = np.maximum(sum(covariance[i, j] for i in chosen for j in chosen), 0)
        if len(chosen) == 1:
            return Mean(value[chosen[0]], variance, size[0], least[chosen[0]], most[chosen[0]])
        return Mean(value[list(chosen)].sum(axis=0), variance, size[0], 0 * least[0], 0 * most[0] + 1)


def deal_folds(respondents: int, rng: np.random.Generator) -> NDArray[np.intp]:
    return rng.permutation(respondents) % FOLDS


def without_each_fold(sums: Array, axis: int = 0) -> Array:
    """From sums by fold: their total, and then that total without each."""
    total = sums.sum(axis=axis, keepdims=True)
    found = np.concatenate([np.zeros_like(total), sums], axis=axis)
    return np.subtract(total, found, out=found)


def countable(synthetic: Values, people: Values) -> bool:
    """Whether every possible pair of answers is counted, so that all samples share one table."""
    return synthetic.rows is not None and people.rows is not None and len(people.table) ** 2 <= _MOST_COMBINATIONS


def _crossed(layers: Rows, groups: int) -> tuple[Rows, Array] | None:
    """Each respondent's combination of groups, and the groups that hold each, unless there are too many."""
    cells = np.zeros(layers.shape[1], np.intp)
    for layer in layers:
        cells = pd.factorize(cells * (groups + 1) + layer)[0]
    first = np.unique(cells, return_index=True)[1]
    if not 0 < len(first) * _FEWEST_IN_A_CELL <= len(cells):
        return None
    return cells, (layers[:, first] == np.arange(groups)[:, None, None]).any(axis=1).astype(float)


class Layout:
    """Who is in which group. Each layer gives every respondent one group's number, or `NO_GROUP`."""

    def __init__(self, layers: Sequence[Rows], groups: int, weights: Array, folds: NDArray[np.intp]) -> None:
        self.groups, self.folds = groups, folds
        self.weights = weights / weights.max() if weights.any() else weights
        self._unweighted = bool((self.weights == 1).all())
        # A last group takes those who are in none, and is dropped.
        self._layers = np.where((np.array(layers) == NO_GROUP) | (weights == 0), groups, layers)
        self._in_group: Array | None
        cells, self._in_group = _crossed(self._layers, groups) or (self._layers, None)
        self._slots = np.atleast_2d(cells) * FOLDS + folds

    @cached_property
    def _members(self) -> list[sparse.csr_array]:
        """As `_weights_of`, where each respondent has a row of their own."""
        size, groups = len(self.weights), self._layers.ravel()
        respondents = np.tile(np.arange(size), len(self._layers))
        weights, slots = self.weights[respondents], groups * FOLDS + self.folds[respondents]
        by_fold = sparse.csr_array((weights, (slots, respondents)), ((self.groups + 1) * FOLDS, size))[:-FOLDS]
        by_group = sparse.csr_array((weights, (groups, respondents)), (self.groups + 1, size))[:-1]
        return [by_fold, by_group.power(2), by_group.sign()]

    def _weights_of(self, samples: Sequence[Rows], distinct: int) -> Sequence[Array]:
        """For each row of a table, in each sample: its weight by group and fold; by group, its squares and count."""
        spaced, cells = self._slots * distinct, self.groups + 1 if self._in_group is None else self._in_group.shape[1]

        def add_up(weights: Array | None) -> Array:
            found = np.empty((len(samples), self.groups, FOLDS * distinct))
            for place, rows in enumerate(samples):
                sums = np.bincount((spaced + rows).ravel(), weights, cells * FOLDS * distinct).reshape(cells, -1)
                found[place] = sums[:-1] if self._in_group is None else self._in_group @ sums.astype(float)
            return found

        def by_group(by_fold: Array) -> Array:
            return by_fold.reshape(-1, FOLDS, distinct).sum(axis=1)

        counts = add_up(None)
        if self._unweighted:
            return counts.reshape(-1, distinct), *[by_group(counts)] * 2
        weights = np.tile(self.weights, len(spaced))
        by_fold, squared = add_up(weights), add_up(weights**2)
        return by_fold.reshape(-1, distinct), by_group(squared), by_group(counts)

    @np.errstate(all="ignore")
    def _tally(self, table: Array, sides: Array, answered: Array, samples: Sequence[Rows] | None) -> Tally:
        """`table` is [distinct answers, parts, outcomes], and `sides` the same for the sums that need replicates."""
        by_fold, squared, counts = self._members if samples is None else self._weights_of(samples, len(table))
        count = len(samples) if samples else 1

        def summed(weights: Array, values: Array, *folds: int) -> Array:
            """[parts, folds if any, groups, outcomes, samples]"""
            sums = (weights @ values.reshape(len(values), -1)).reshape(count, self.groups, *folds, *values.shape[1:])
            return np.ascontiguousarray(sums.transpose((3, 2, 1, 4, 0) if folds else (2, 1, 3, 0)))

        answered, seen = answered[:, None, None], table[answered > 0]
        replicates = without_each_fold(summed(by_fold, sides, FOLDS), axis=1)
        weights = without_each_fold(summed(by_fold, answered, FOLDS), axis=1)
        replicates /= weights
        weight, squared_weight, squared_sums = weights[0, 0], summed(squared, answered)[0], summed(squared, table)
        mean = (squared_sums if self._unweighted else summed(by_fold, table, FOLDS).sum(axis=1)) / weight
        products = np.stack([summed(squared, table * table[:, [part]]) for part in range(len(mean))])
        centred = squared_sums - squared_weight * mean / 2
        covariance = (products - mean[:, None] * centred - centred[:, None] * mean) / weight**2
        size = np.broadcast_to(weight**2 / squared_weight, mean.shape)
        ends = seen.min(axis=0, initial=1), seen.max(axis=0, initial=0)
        found = Parts(mean, covariance, size, *(end[:, None, :, None].repeat(count, axis=-1) for end in ends))
        return Tally(found, replicates, summed(counts, answered)[0, :, 0], weight[:, 0])

    def tally(self, values: Values) -> Tally:
        table = values.table[:, None]
        return self._tally(table, table, values.answered, None if values.rows is None else [values.rows])

    def tally_pairs(self, samples: Sequence[Values], people: Values) -> Tally:
        """Over the pairs in which both answered, in the three parts that `gap_limits` takes.

        Several samples must each be `countable`.
        """
        synthetic, distinct, rows = samples[0], len(people.table), None
        if synthetic.rows is None or people.rows is None:
            synthetic, people = synthetic.expanded(), people.expanded()
            first = second = np.arange(len(people.table))
        else:
            rows = [sample.rows * distinct + people.rows for sample in samples if sample.rows is not None]
            combinations = np.arange(distinct**2)
            if not countable(synthetic, people):
                combinations, rows[0] = np.unique(rows[0], return_inverse=True)
            first, second = np.divmod(combinations, distinct)
        answered = synthetic.answered[first] * people.answered[second]
        given, true = synthetic.table[first] * answered[:, None], people.table[second] * answered[:, None]
        shared = np.minimum(given, true)
        parts = np.stack([given - shared, true - shared, shared], axis=1)
        return self._tally(parts, np.stack([given, true], axis=1), answered, rows)
