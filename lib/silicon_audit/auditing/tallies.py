"""Weighted means of every outcome in every group, from one pass over the respondents."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from silicon_audit.auditing.outcomes import Values
from silicon_audit.stats.intervals import Array
from silicon_audit.stats.shares import Mean, Parts

FOLDS = 20  # of the jackknife
NO_GROUP = -1
_MOST_COMBINATIONS = 1024  # beyond this, only the pairs of answers that occur are counted


class Tally(NamedTuple):
    parts: Parts
    replicates: Array  # [parts, 1 + FOLDS, groups, outcomes]: the means, then the means without each fold
    respondents: Array  # by group: the respondents who answered, their weight, and their squared weights
    weight: Array
    squared_weight: Array

    def total(self, *chosen: int) -> Mean:
        """The mean of the sum of some parts."""
        value, covariance, size, least, most = self.parts
        variance = np.maximum(sum(covariance[i, j] for i in chosen for j in chosen), 0)
        if len(chosen) == 1:
            return Mean(value[chosen[0]], variance, size[0], least[chosen[0]], most[chosen[0]])
        return Mean(value[list(chosen)].sum(axis=0), variance, size[0], 0 * least[0], 0 * most[0] + 1)


def deal_folds(respondents: int, rng: np.random.Generator) -> NDArray[np.intp]:
    return rng.permutation(respondents) % FOLDS


class Layout:
    """Who is in which group. Each layer gives every respondent one group's number, or `NO_GROUP`."""

    def __init__(self, layers: Sequence[NDArray[np.intp]], groups: int, weights: Array, folds: NDArray[np.intp]):
        self.groups, self.folds = groups, folds
        self.weights = weights / weights.max() if weights.any() else weights
        self._unweighted = bool((self.weights == 1).all())
        # A last group takes those who are in none, and is dropped.
        self._slots = np.where((np.array(layers) == NO_GROUP) | (weights == 0), groups, layers) * FOLDS + folds
        self._layer_weights = np.tile(self.weights, len(layers))
        self._spaced: dict[int, NDArray[np.intp]] = {}

    @cached_property
    def _members(self) -> list[sparse.csr_array]:
        respondents = np.tile(np.arange(len(self.weights)), len(self._slots))
        shape = (self.groups + 1) * FOLDS, len(self.weights)
        by_fold = sparse.csr_array((self._layer_weights, (self._slots.ravel(), respondents)), shape)[:-FOLDS]
        places = self._slots.ravel() // FOLDS, respondents
        by_group = sparse.csr_array((self._layer_weights, places), (self.groups + 1, shape[1]))[:-1]
        return [by_fold, by_group.power(2), by_group.sign()]

    def _weights_of(self, rows: NDArray[np.intp] | None, distinct: int) -> Sequence[Array]:
        """For each row of a table: its weight by group and fold; by group, its squared weight and its count."""
        if rows is None:
            return self._members
        if distinct not in self._spaced:
            self._spaced = {distinct: self._slots * distinct}
        places = (self._spaced[distinct] + rows).ravel()

        def add_up(weights: Array | None) -> Array:
            sums = np.bincount(places, weights, (self.groups + 1) * FOLDS * distinct)
            return sums.reshape(-1, FOLDS, distinct)[:-1].astype(float)

        counts = add_up(None)
        if self._unweighted:
            return counts.reshape(-1, distinct), *[counts.sum(axis=1)] * 2
        by_fold, squared = add_up(self._layer_weights), add_up(self._layer_weights**2)
        return by_fold.reshape(-1, distinct), squared.sum(axis=1), counts.sum(axis=1)

    @np.errstate(all="ignore")
    def _tally(self, table: Array, answered: Array, rows: NDArray[np.intp] | None) -> Tally:
        """`table` is [distinct answers, parts, outcomes]."""
        distinct, parts, outcomes = table.shape
        by_fold, squared, counts = self._weights_of(rows, distinct)
        flat = table.reshape(distinct, -1)
        sums = (by_fold @ flat).reshape(self.groups, FOLDS, parts, outcomes).transpose(2, 1, 0, 3)
        weights = (by_fold @ answered).reshape(self.groups, FOLDS).T[:, :, None]
        total, weight = sums.sum(axis=1, keepdims=True), weights.sum(axis=0, keepdims=True)
        replicates = np.concatenate([total / weight, (total - sums) / (weight - weights)], axis=1)
        mean, weight, squared_weight = replicates[:, 0], weight[0], (squared @ answered)[:, None]

        def squared_sums(values: Array) -> Array:
            return (squared @ values.reshape(distinct, -1)).reshape(self.groups, parts, outcomes).transpose(1, 0, 2)

        products = np.stack([squared_sums(table * table[:, [part]]) for part in range(parts)])
        centred = squared_sums(table) - squared_weight * mean / 2
        covariance = (products - mean[:, None] * centred - centred[:, None] * mean) / weight**2
        size = np.broadcast_to(weight**2 / squared_weight, mean.shape)
        seen = table[answered > 0]
        least, most = seen.min(axis=0, initial=1)[:, None], seen.max(axis=0, initial=0)[:, None]
        found = Parts(mean, covariance, size, least, most)
        return Tally(found, replicates, counts @ answered, weight[:, 0], squared_weight[:, 0])

    def tally(self, values: Values) -> Tally:
        return self._tally(values.table[:, None], values.answered, values.rows)

    def tally_pairs(self, synthetic: Values, people: Values) -> Tally:
        """Over the pairs in which both answered, in the three parts that `gap_limits` takes."""
        rows = None
        if synthetic.rows is None or people.rows is None:
            synthetic, people = synthetic.expanded(), people.expanded()
            first = second = np.arange(len(people.table))
        else:
            rows, combinations = synthetic.rows * len(people.table) + people.rows, np.arange(len(people.table) ** 2)
            if len(combinations) > _MOST_COMBINATIONS:
                combinations, rows = np.unique(rows, return_inverse=True)
            first, second = np.divmod(combinations, len(people.table))
        answered = synthetic.answered[first] * people.answered[second]
        given, true = synthetic.table[first] * answered[:, None], people.table[second] * answered[:, None]
        shared = np.minimum(given, true)
        return self._tally(np.stack([given - shared, true - shared, shared], axis=1), answered, rows)
