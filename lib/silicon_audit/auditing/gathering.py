"""From tables of answers to the evidence on each question. People's side is worked out once, for all the samples."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from silicon_audit.auditing.equivalence import Case, Tests, run_tests
from silicon_audit.auditing.error_rates import ERROR_RATE
from silicon_audit.auditing.evidence import GENERATED, PROBABILITIES, Bias, Evidence
from silicon_audit.auditing.individuals import Agreement, Correlations, Guesser, choices
from silicon_audit.auditing.outcomes import Outcomes, Values
from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.auditing.sides import Group, Matched, Published, Side, Sides, Surveyed
from silicon_audit.auditing.tallies import Layout, deal_folds
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.params import Tolerance
from silicon_audit.inputs.respondents import NO_ANSWER, Respondents, is_answered
from silicon_audit.stats.gaps import EVERYONE, Benchmark
from silicon_audit.stats.intervals import Array

Rates = Mapping[str, Sequence[Benchmark]]
_FEWEST_TO_BE_ALIKE = 5


def rows_of(sample: SyntheticSample) -> Respondents:
    rows = sample.probabilities or sample.generated
    if rows is None:
        raise ValueError(f"The sample '{sample.name}' has neither answers nor probabilities.")
    return rows


def _unanswered(item: Item, rows: int) -> NDArray[Any]:
    if item.type == "multi":
        return np.full((rows, len(item.options)), np.nan)
    return np.full(rows, np.nan if item.type == "number" else NO_ANSWER)


def _due(synthetic: NDArray[np.bool_], people: NDArray[np.bool_]) -> int:
    """A table from elsewhere may skip a question as often as people did, give or take three standard errors."""
    rate = people.mean()
    error = np.sqrt(rate * (1 - rate) * (1 / len(synthetic) + 1 / len(people)))
    return (
        int(synthetic.sum())
        if synthetic.any() and synthetic.mean() > rate - 3 * error
        else round(len(synthetic) * rate)
    )


def _forms(sample: SyntheticSample, item: Item) -> dict[str, NDArray[Any]]:
    tables = {PROBABILITIES: sample.probabilities, GENERATED: sample.generated}
    found = {form: table.answers[item.id] for form, table in tables.items() if table and item.id in table.answers}
    return found or {GENERATED: _unanswered(item, len(rows_of(sample).weights))}


def _cases(
    sample: SyntheticSample, sides: dict[str, Sides], layout: Layout | None, usable: NDArray[np.bool_]
) -> dict[str, Case]:
    """The forms of one sample's answers share the error rate."""
    key, unlisted = next(iter(sides.values())).outcomes.item.id, None
    if sample.route and layout and key in sample.route.unlisted:
        values = Values((np.nan_to_num(sample.route.unlisted[key]) * usable)[:, None], usable.astype(float), None)
        unlisted = Side.of(layout.tally(values)).mean.value[:, 0]
    rate = ERROR_RATE / len(sides)
    return {form: Case(found, rate, unlisted if form == PROBABILITIES else None) for form, found in sides.items()}


class Gatherer:
    """Against published rates, with one mapping of them for each sample."""

    def __init__(
        self, items: Sequence[Item], samples: Sequence[SyntheticSample], tolerance: Tolerance, seed: int
    ) -> None:
        self._items, self._samples, self._tolerance = items, samples, tolerance
        self._rng = np.random.default_rng(seed)
        self._arms = Counter(item.experiment for item in items if item.experiment)

    def against_rates(self, rates: Sequence[Rates]) -> Iterator[Evidence]:
        for sample, by_item in zip(self._samples, rates, strict=True):
            weights = rows_of(sample).weights
            for item in self._items:
                forms, benchmarks = _forms(sample, item), by_item.get(item.id, ())
                if item.type == "number":
                    outcomes, benchmarks = Outcomes.of_number(item, forms[GENERATED], weights), ()
                else:
                    shares = benchmarks[0].shares if benchmarks else np.full(len(item.options), np.nan)
                    outcomes = Outcomes.of_options(item, shares)
                published = Published(outcomes, benchmarks, weights, self._rng)
                sides = {form: published.sides(answers) for form, answers in forms.items()}
                usable, asked = is_answered(next(iter(forms.values()))), len(weights)
                (tests,) = self._tests([_cases(sample, sides, published.layout, usable)])
                yield self._evidence(sample, tests, usable, asked // self._arms.get(item.experiment, 1))

    def _tests(self, samples: list[dict[str, Case]]) -> list[dict[str, Tests]]:
        found = iter(run_tests([*cases.values() for cases in samples], self._tolerance))
        return [{form: next(found) for form in cases} for cases in samples]

    def _evidence(
        self, sample: SyntheticSample, forms: dict[str, Tests], usable: NDArray[np.bool_], asked: int
    ) -> Evidence:
        outcomes, route = next(iter(forms.values())).outcomes, sample.route
        key = outcomes.item.id
        answers, count = next(iter(_forms(sample, outcomes.item).values())), int(np.count_nonzero(usable))
        alike = PROBABILITIES in forms and count >= _FEWEST_TO_BE_ALIKE and np.ptp(answers[usable], axis=0).max() < 1e-6
        original, reverse, relabelled = (
            table.answers.get(key) if table else None
            for table in ((route.original, route.reversed, route.relabelled) if route else [None] * 3)
        )
        order, labels = (
            self._bias(outcomes, before, after, rows_of(sample).weights, next(iter(forms.values())).unlisted[0])
            for before, after in ((original, reverse), (answers, relabelled))
        )
        return Evidence(sample, outcomes, forms, count, max(asked, count), bool(alike), order, labels)

    def _bias(
        self,
        outcomes: Outcomes,
        before: NDArray[Any] | None,
        after: NDArray[Any] | None,
        weights: Array,
        unlisted: Array,
    ) -> Bias:
        if before is None or after is None:
            return Bias()
        layout = Layout([np.zeros(len(weights), np.intp)], 1, weights, deal_folds(len(weights), self._rng))
        pairs = layout.tally_pairs([outcomes.values(after)], outcomes.values(before))
        (sides,) = Sides.in_pairs(outcomes, [Group(EVERYONE, EVERYONE)], pairs)
        return Bias.of(run_tests([Case(sides, unlisted=unlisted)], self._tolerance)[0])


class RespondentGatherer(Gatherer):
    """Against people's own rows, which allow the measures of individuals too."""

    def __init__(
        self,
        items: Sequence[Item],
        samples: Sequence[SyntheticSample],
        tolerance: Tolerance,
        seed: int,
        people: Respondents,
        groupings: Sequence[str],
    ) -> None:
        super().__init__(items, samples, tolerance, seed)
        self._people = Surveyed(people, groupings, self._rng)
        self._true = {item.id: people.answers.get(item.id, _unanswered(item, len(people.weights))) for item in items}
        self._outcomes = [self._outcomes_of(item, people.weights) for item in items]
        self._matched = {sample.name: Matched(rows_of(sample), self._people, self._rng) for sample in samples}

    def _outcomes_of(self, item: Item, weights: Array) -> Outcomes:
        true = self._true[item.id]
        if item.type == "number":
            return Outcomes.of_number(item, true, weights)
        if true.ndim == 1:
            totals = np.bincount(true.astype(np.intp) + 1, weights, len(item.options) + 1)[1:]
        else:
            totals = weights @ np.nan_to_num(true)
        return Outcomes.of_options(item, totals / (weights.sum() or 1))

    def against_respondents(self) -> Iterator[Evidence]:
        for outcomes in self._outcomes:
            item, cases, counts = outcomes.item, [], []
            answered = is_answered(self._true[item.id])
            for sample, sides in zip(self._samples, self._sides(outcomes), strict=True):
                matched, usable = self._matched[sample.name], is_answered(next(iter(_forms(sample, item).values())))
                if (matched.paired or next(iter(sides.values())).paired) and answered.any():
                    due = matched.by_row(answered)  # as its person was asked
                    usable, asked = usable & due, int(np.count_nonzero(due))
                elif sample.route:
                    asked = len(usable) // self._arms.get(item.experiment, 1)
                else:
                    asked = _due(usable, answered)
                cases.append(_cases(sample, sides, matched.layout if sample.route else None, usable))
                counts.append((usable, asked))
            for sample, tests, count in zip(self._samples, self._tests(cases), counts, strict=True):
                yield self._evidence(sample, tests, *count)

    def _sides(self, outcomes: Outcomes) -> Iterator[dict[str, Sides]]:
        """For each sample, by form."""
        true = outcomes.values(self._true[outcomes.item.id])
        everyone = Side.of(self._people.layout.tally(true))
        samples = [(self._matched[sample.name], _forms(sample, outcomes.item)) for sample in self._samples]
        by_person = [*map(matched.by_person, forms.values()) for matched, forms in samples if matched.may_pair]
        pairs = iter(self._people.in_pairs(outcomes, list(map(outcomes.values, by_person)), true))
        for matched, forms in samples:
            yield {
                form: matched.sides(outcomes, answers, next(pairs) if matched.may_pair else None, true, everyone)
                for form, answers in forms.items()
            }

    def agreements(self) -> dict[tuple[str, str], Agreement]:
        """By sample and question, where rows are paired."""
        found: dict[tuple[str, str], Agreement] = {}
        paired = [sample for sample in self._samples if self._matched[sample.name].has_pairs]
        people, layout = self._people.respondents, self._people.layout
        if not paired:
            return found
        guesser = Guesser(people.traits, len(people.weights))
        for outcomes in self._outcomes:
            true = self._true[outcomes.item.id]
            guessed, chosen = guesser.hits(outcomes, true), choices(outcomes, true)
            for sample in paired:
                given = self._matched[sample.name].by_person(next(iter(_forms(sample, outcomes.item).values())))
                found[sample.name, outcomes.item.id] = Agreement.of(
                    choices(outcomes, given), chosen, guessed, layout.weights, layout.folds
                )
        return found

    @cached_property
    def peoples_correlations(self) -> Correlations:
        return Correlations.of(self._outcomes, self._true, self._people.layout.weights, self._people.layout.folds)

    def correlations(self, sample: SyntheticSample) -> Correlations:
        answers = {item.id: next(iter(_forms(sample, item).values())) for item in self._items}
        return Correlations.of(self._outcomes, answers, rows_of(sample).weights, self._matched[sample.name].folds)
