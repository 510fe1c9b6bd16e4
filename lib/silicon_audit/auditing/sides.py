"""A synthetic sample's means beside people's, in each group: from respondents, paired or not, or published rates."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silicon_audit.auditing.outcomes import Outcomes, Values
from silicon_audit.auditing.stacking import picked
from silicon_audit.auditing.tallies import FOLDS, NO_GROUP, Layout, Tally, countable, deal_folds
from silicon_audit.inputs.respondents import NO_ANSWER, Respondents, weighted_alike
from silicon_audit.stats.gaps import EVERYONE, Benchmark
from silicon_audit.stats.intervals import Array
from silicon_audit.stats.shares import EXACT, Mean, Parts, independent

MOSTLY = 0.9
_SELECTED_Z, _SELECTED_SHIFT = 3.3, 0.02  # a shift of 2% of a share is a tenth of the default tolerance


class Group(NamedTuple):
    grouping: str
    name: str

    def __str__(self) -> str:
        return f"{self.grouping.replace('_', ' ')} {self.name}"


class Side(NamedTuple):
    mean: Mean
    replicates: Array  # [1 + FOLDS, groups, outcomes]
    respondents: Array  # by group; NaN for published rates with no n
    weight: Array
    other_surveys: tuple[Array, ...] = ()  # [groups, outcomes] by each, where surveys disagree

    @classmethod
    def of(cls, tally: Tally) -> Side:
        return picked(cls(tally.total(0), tally.replicates[0], tally.respondents, tally.weight), 0)


class Sides(NamedTuple):
    """The first group is everyone."""

    outcomes: Outcomes
    groups: list[Group]
    synthetic: Side
    people: Side
    parts: Parts
    paired: bool = False

    @classmethod
    def apart(cls, outcomes: Outcomes, groups: list[Group], synthetic: Side, people: Side) -> Sides:
        return cls(outcomes, groups, synthetic, people, independent(synthetic.mean, people.mean))

    @classmethod
    def in_pairs(cls, outcomes: Outcomes, groups: list[Group], tally: Tally) -> list[Sides]:
        """For each of the tally's samples."""
        synthetic, people = (
            Side(tally.total(side, 2), tally.replicates[side], tally.respondents, tally.weight) for side in (0, 1)
        )
        together = cls(outcomes, groups, synthetic, people, tally.parts, True)
        return [picked(together, place) for place in range(tally.weight.shape[-1])]

    @property
    def gap_variance(self) -> Array:
        covariance = self.parts.covariance
        return np.maximum(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1], 0)


class Surveyed:
    """People with a row each, in their groups."""

    def __init__(self, people: Respondents, groupings: Sequence[str], rng: np.random.Generator) -> None:
        self.respondents = people
        self._levels = {
            name: pd.Categorical(people.traits[name]).remove_unused_categories().categories for name in groupings
        }
        self.groups = [Group(EVERYONE, EVERYONE)]
        self.groups += [Group(name, str(level)) for name, levels in self._levels.items() for level in levels]
        self.layers = self.layers_of(people.traits, len(people.weights))
        self.layout = Layout(self.layers, len(self.groups), people.weights, deal_folds(len(people.weights), rng))

    def layers_of(self, traits: pd.DataFrame, rows: int) -> list[NDArray[np.intp]]:
        layers, first = [np.zeros(rows, np.intp)], 1
        for name, levels in self._levels.items():
            places = levels.get_indexer(traits[name]) if name in traits else np.full(rows, NO_GROUP)
            layers.append(np.where(places < 0, NO_GROUP, places + first))
            first += len(levels)
        return layers

    def in_pairs(self, outcomes: Outcomes, samples: list[Values], true: Values) -> list[Sides]:
        """Each sample has a row for each person."""
        together = samples and all(countable(sample, true) for sample in samples)
        runs = [samples] if together else [[sample] for sample in samples]
        return [*Sides.in_pairs(outcomes, self.groups, self.layout.tally_pairs(run, true)) for run in runs]


class Matched:
    """One synthetic table's rows, and the people that their ids name."""

    def __init__(self, sample: Respondents, people: Surveyed, rng: np.random.Generator) -> None:
        self._people, self._weights = people, sample.weights
        rows, ids = len(sample.weights), people.respondents.ids
        self._layers = people.layers_of(sample.traits, rows)
        person = np.full(rows, -1) if ids is None or sample.ids is None else ids.get_indexer(sample.ids)
        for stated, true in zip(self._layers, people.layers, strict=True):
            comparable = (person >= 0) & (stated != NO_GROUP) & (true[person] != NO_GROUP)
            if (stated == true[person])[comparable].sum() < MOSTLY * comparable.sum():
                person = np.full(rows, -1)  # both tables merely number their rows
        self.person, self.has_pairs = person, bool((person >= 0).any())
        self.folds = np.where(person >= 0, people.layout.folds[person], deal_folds(rows, rng))
        self.row = np.full(len(people.layout.folds), -1)  # for each person
        self.row[person[person >= 0]] = np.flatnonzero(person >= 0)
        self.paired = bool(rows and (person >= 0).mean() >= MOSTLY)
        self.may_pair = (self.paired or (self.row >= 0).mean() >= MOSTLY) and weighted_alike(
            sample.weights[person >= 0], people.respondents.weights[person[person >= 0]]
        )
        self._in_order = np.array_equal(self.row, np.arange(rows))

    @cached_property
    def layout(self) -> Layout:
        layers = [
            np.where((stated == NO_GROUP) & (self.person >= 0), true[self.person], stated)
            for stated, true in zip(self._layers, self._people.layers, strict=True)
        ]
        return Layout(layers, len(self._people.groups), self._weights, self.folds)

    def by_person(self, answers: NDArray[Any]) -> NDArray[Any]:
        if self._in_order:
            return answers
        found = answers[self.row]
        found[self.row < 0] = np.nan if answers.dtype.kind == "f" else NO_ANSWER
        return found

    def by_row(self, people: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each row has a person, and it is one of these."""
        return people if self._in_order else people[self.person] & (self.person >= 0)

    def sides(
        self, outcomes: Outcomes, answers: NDArray[Any], pairs: Sides | None, true: Values, everyone: Side
    ) -> Sides:
        """Pairs that cover only part of either side are used only if they are more precise than all of it."""
        if pairs is None:
            return self._apart(outcomes, answers, everyone)
        count = pairs.people.respondents[0]
        fair = count and not _leaves_out_a_kind(pairs.people, everyone, outcomes.options)
        if fair and self.paired and 2 * count >= everyone.respondents[0]:
            return pairs
        unasked = self.by_row(true.by_respondent(true.answered) == 0)
        if not unasked.all():
            answers = answers.copy()
            answers[unasked] = np.nan if answers.dtype.kind == "f" else NO_ANSWER
        apart = self._apart(outcomes, answers, everyone)
        fair = fair and (self.paired or self._others_answer_alike(outcomes, answers))
        errors = [sides.gap_variance[0, : outcomes.options].sum() for sides in (pairs, apart)]
        return pairs if fair and errors[0] < errors[1] else apart

    def _others_answer_alike(self, outcomes: Outcomes, answers: NDArray[Any]) -> bool:
        """Whether pairs can speak for the personas that have no person. Unweighted, since those may have no weight."""
        values = outcomes.values(answers).expanded()
        given, answered = values.table[:, : outcomes.options], values.answered > 0
        paired, others = given[answered & (self.person >= 0)], given[answered & (self.person < 0)]
        if not (len(paired) and len(others)):
            return True
        error = given[answered].std(axis=0) * np.sqrt(1 / len(paired) + 1 / len(others))
        return bool((np.abs(paired.mean(axis=0) - others.mean(axis=0)) <= _SELECTED_Z * error + 1e-9).all())

    def _apart(self, outcomes: Outcomes, answers: NDArray[Any], everyone: Side) -> Sides:
        synthetic = Side.of(self.layout.tally(outcomes.values(answers)))
        return Sides.apart(outcomes, self._people.groups, synthetic, everyone)


def _leaves_out_a_kind(pairs: Side, everyone: Side, options: int) -> bool:
    """Whether the people who have no synthetic answer differ from the rest. Pairs alone would hide that loss."""
    if pairs.respondents[0] == everyone.respondents[0]:
        return False
    shares = everyone.mean.value[0, :options]
    shift = np.abs(pairs.mean.value[0, :options] - shares)
    squared_inside, squared = (side.weight[0] ** 2 / side.mean.size[0, 0] for side in (pairs, everyone))
    inside = squared_inside * (1 / pairs.weight[0] - 1 / everyone.weight[0]) ** 2
    outside = (squared - squared_inside) / everyone.weight[0] ** 2
    error = np.sqrt(np.maximum(shares * (1 - shares) * (inside + outside), 0))
    return bool(((shift > _SELECTED_Z * error) & (shift > _SELECTED_SHIFT * shares)).any())


class Published:
    """Published rates for one question, and the synthetic rows that each describes. There may be none."""

    def __init__(
        self, outcomes: Outcomes, rates: Sequence[Benchmark], weights: Array, rng: np.random.Generator
    ) -> None:
        everyone, unknown = np.ones(len(weights), bool), np.full(outcomes.options, np.nan)
        rates = rates or [Benchmark(EVERYONE, EVERYONE, everyone, unknown, np.nan, np.nan)]
        self.outcomes, self.groups = outcomes, [Group(rate.grouping, rate.group) for rate in rates]
        layers: list[NDArray[np.intp]] = []
        for number, rate in enumerate(rates):
            if not layers or (layers[-1][rate.members] != NO_GROUP).any():
                layers.append(np.full(len(weights), NO_GROUP))
            layers[-1][rate.members] = number
        self.layout = Layout(layers, len(rates), weights, deal_folds(len(weights), rng))
        self.people = self._side(rates, rng)

    def _side(self, rates: Sequence[Benchmark], rng: np.random.Generator) -> Side:
        """The replicates are drawn, so that the jackknife finds the error that the rates' own n implies."""
        outcomes, count = self.outcomes, np.array([rate.n for rate in rates], float)
        size = np.where(count > 0, count, EXACT)[:, None]

        def with_replicates(shares: Array) -> Array:
            errors = rng.standard_normal((FOLDS, *shares.shape)) * np.sqrt(np.abs(shares * (1 - shares)) / size)
            errors = errors[..., :1] * [1, -1] if outcomes.is_binary and shares.shape[1] == 2 else errors
            return np.concatenate([[shares], shares + (errors - errors.mean(axis=0)) / np.sqrt(FOLDS - 1)])

        given = with_replicates(np.array([rate.shares for rate in rates]))
        replicates = np.where(np.isnan(given) @ (outcomes.nets != 0), np.nan, np.nan_to_num(given) @ outcomes.nets)
        replicates[..., ~outcomes.nets.any(axis=0)] = np.nan
        if outcomes.minority is not None and outcomes.item.minority:
            stated = with_replicates(np.array([[rate.minority] for rate in rates]))[..., 0]
            summed = replicates[..., outcomes.minority]
            replicates[..., outcomes.minority] = np.where(np.isnan(summed), stated, summed)
        value = np.clip(replicates[0], 0, 1)
        variance, zeros = value * (1 - value) / size * (size < EXACT), np.zeros((1, value.shape[1]))
        columns = np.arange(value.shape[1])
        moves = np.where(columns == outcomes.minority, 1, -1 if outcomes.is_binary else 0)  # with the minority share
        shifts = np.array([np.subtract(rate.other_surveys, rate.minority) for rate in rates]).T
        others = tuple(value + np.outer(shift, moves) for shift in shifts)
        return Side(Mean(value, variance, size + zeros, zeros, zeros + 1), replicates, count, count, others)

    def sides(self, answers: NDArray[Any]) -> Sides:
        synthetic = Side.of(self.layout.tally(self.outcomes.values(answers)))
        return Sides.apart(self.outcomes, self.groups, synthetic, self.people)
