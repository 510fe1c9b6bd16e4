"""The one comparison of synthetic samples with people, and the tables that it yields."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from silicon_audit.auditing import distances
from silicon_audit.auditing.equivalence import Batch, Needed, for_one_sample
from silicon_audit.auditing.evidence import GENERATED, PROBABILITIES, Evidence
from silicon_audit.auditing.findings import (
    DECISIONS,
    GENERATED_OFF,
    INCONCLUSIVE,
    OFF,
    SUSPECT,
    TOO_FEW,
    Judgment,
    about,
)
from silicon_audit.auditing.gathering import Gatherer, Rates, RespondentGatherer
from silicon_audit.auditing.individuals import associations
from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.auditing.scorecard import Scoring
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.params import Tolerance
from silicon_audit.inputs.respondents import Respondents

Columns = dict[str, Any]
_ITEMS_IN_A_SUMMARY = 12
_one_thread = threadpool_limits.wrap(1)  # the products are small, so further threads only spin


def _with_limits(name: str, value: Any, lower: Any, upper: Any) -> Columns:
    return {name: value, f"{name}_lower": lower, f"{name}_upper": upper}


def worth_in_words(worth: float, at_least: bool) -> str:
    if worth < 1:
        return "less than one person"
    count = f"{worth:,.0f}" if worth < 1000 else about(worth)
    return f"{'at least ' * at_least}{count} {'person' if count == '1' else 'people'}"


class Comparison:
    """Shares are fractions. `_lower` and `_upper` are 95% limits, but in `tests` and `contrasts` those of the test.

    `people` is their rows, or published rates by item, or one such mapping for each sample.
    """

    @_one_thread
    def __init__(
        self,
        items: Sequence[Item],
        samples: Sequence[SyntheticSample],
        people: Respondents | Rates | Sequence[Rates],
        groups: Sequence[str] = (),
        tolerance: Tolerance | None = None,
        seed: int = 0,
    ) -> None:
        self.items, self.samples, self.tolerance = items, samples, tolerance or Tolerance()
        self._rows: RespondentGatherer | None = None
        if isinstance(people, Respondents):
            self._rows = RespondentGatherer(items, samples, self.tolerance, seed, people, groups)
            evidence = self._rows.against_respondents()
        else:
            rates = [people] * len(samples) if isinstance(people, Mapping) else people
            evidence = Gatherer(items, samples, self.tolerance, seed).against_rates(rates)
        order = {sample.name: place for place, sample in enumerate(samples)}
        self.judgments = [Judgment(found) for found in sorted(evidence, key=lambda found: order[found.sample.name])]

    def _table(self, blocks: Callable[[Evidence], Iterator[Columns]]) -> pd.DataFrame:
        """A block is some rows of one question: a list or an array for each column, the first of them in full."""
        columns: dict[str, list[Any]] = {}
        with np.errstate(all="ignore"):
            for judged in self.judgments:
                for block in blocks(judged.evidence):
                    rows = len(next(iter(block.values())))
                    for name, values in (judged.evidence.keys | block).items():
                        whole = isinstance(values, list | np.ndarray)
                        columns.setdefault(name, []).append(values if whole else [values] * rows)
        if not columns:
            return pd.DataFrame(columns=["model", "item", "grouping"])
        return pd.DataFrame({name: _joined(parts) for name, parts in columns.items()})

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        rows = []
        for judged in self.judgments:
            evidence, (gravest, *others) = judged.evidence, judged.findings
            worth = distances.Worth() if judged.unmeasured else evidence.worth
            open_ = gravest.verdict in (INCONCLUSIVE, SUSPECT, TOO_FEW, GENERATED_OFF) and not judged.tests.is_off
            needed = judged.needed if open_ else Needed()
            rows.append(
                evidence.keys
                | {name: getattr(gravest, name) for name in ("decision", "verdict", "reason", "advice")}
                | {"also": "; ".join(finding.verdict for finding in others), "n": evidence.usable}
                | _overall_minority(evidence.tests)
                | _with_limits("worth", *worth[:3])
                | {"worth_at_least": worth.at_least, "more_personas": needed.personas, "more_people": needed.people}
                | {"paired": evidence.tests.paired, "judged_on": evidence.form}
                | {"probabilities": judged.decision_on(PROBABILITIES), "generated": judged.decision_on(GENERATED)}
            )
        return pd.DataFrame(rows)

    @cached_property
    def options(self) -> pd.DataFrame:
        return self._table(_options)

    @cached_property
    def gaps(self) -> pd.DataFrame:
        return self._table(_gaps)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return self._table(_tests)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        return self._table(_contrasts)

    @cached_property
    def spreads(self) -> pd.DataFrame:
        return self._table(_spreads)

    @cached_property
    def biases(self) -> pd.DataFrame:
        return pd.DataFrame(
            found.keys | _with_limits("order", *found.order.moved[:3]) | _with_limits("labels", *found.labels.moved[:3])
            for found in (judged.evidence for judged in self.judgments)
        )

    @cached_property
    @_one_thread
    def _scoring(self) -> Scoring:
        return Scoring(self.judgments, self._rows.agreements() if self._rows else {})

    @cached_property
    def measures(self) -> pd.DataFrame:
        return self._scoring.by_item()

    @cached_property
    def experiments(self) -> pd.DataFrame:
        return self._scoring.by_arm()

    @cached_property
    @_one_thread
    def scorecard(self) -> pd.DataFrame:
        rows, found = self._rows, {}
        for sample in self.samples if len(self.items) > 1 else ():
            if rows:
                found[sample.name] = associations(rows.correlations(sample), rows.peoples_correlations)
        return self._scoring.by_model(found)

    def headline(self, model: str) -> str:
        """Its worth, its decisions, and any disagreement between its generated answers and its probabilities."""
        rows = self.verdicts[self.verdicts["model"] == model]
        counts = Counter(rows["decision"])
        decisions = ", ".join(f"{counts[decision]} {decision}" for decision in DECISIONS if counts[decision])
        text = f"Of {len(rows)} question{'s' * (len(rows) != 1)}: {decisions}."
        if len(measured := rows.dropna(subset="worth")):
            middle = measured.sort_values("worth").iloc[(len(measured) - 1) // 2 : len(measured) // 2 + 1]
            worth = worth_in_words(middle["worth"].mean(), bool(middle["worth_at_least"].any()))
            where = "the median question's" if len(measured) > 1 else "the"
            text = f"These {rows['n'].max():,} personas are worth {worth}, for {where} overall shares. {text}"
        both = rows.dropna(subset=["probabilities", "generated"])
        generated, probabilities = both["generated"] == OFF, both["probabilities"] == OFF
        if count := (generated & ~probabilities).sum():
            text += f" On {count} of the questions, the generated answers are off and the probabilities are not."
        if count := (probabilities & ~generated).sum():
            text += f" On {count} of the questions, only the probabilities are shown to be off."
        return text

    def summary(self) -> list[str]:
        """A few lines for a terminal: each model's headline, and where there are few questions, each decision."""
        lines, names = [], {item.id: item.name for item in self.items}
        for sample in self.samples:
            lines.append(f"{sample.name}: {self.headline(sample.name)}")
            rows = self.verdicts[self.verdicts["model"] == sample.name]
            if len(self.verdicts) > _ITEMS_IN_A_SUMMARY:
                continue
            for row in rows.itertuples():
                name = names[row.item] if len(self.samples) == 1 else f"{row.model}, {row.item}"
                lines.append(f"  {row.decision.upper()}  {name}: {row.verdict}. {row.reason}")
            for advice, items in rows.groupby("advice", sort=False)["item"]:
                lines.append(advice if len(items) == len(rows) else f"For {'; '.join(items.map(names))}: {advice}")
        if len(self.verdicts) > _ITEMS_IN_A_SUMMARY:
            ((advice, count),) = Counter(self.verdicts["advice"]).most_common(1)
            lines.append(f"The commonest advice, for {count:,} of {len(self.verdicts):,}: {advice}")
        return lines


def _joined(parts: list[Any]) -> Any:
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else [value for part in parts for value in part]


def _shares(tests: Batch, cells: tuple[Any, Any]) -> Columns:
    lower, upper = tests.share_limits
    ratio = np.where(tests.people[cells] > 0, tests.synthetic[cells] / tests.people[cells], np.nan)
    return (
        {"people": tests.people[cells]}
        | _with_limits("share", tests.synthetic[cells], lower[cells], upper[cells])
        | _with_limits("spr", ratio, *(limit[cells] for limit in tests.plain_ratio))
    )


def _minority(tests: Batch, groups: int | slice) -> Columns:
    """A number has no minority."""
    column = tests.outcomes.minority
    found = _shares(tests, (groups, column or 0))
    return found if column is not None else {name: values * np.nan for name, values in found.items()}


@for_one_sample
def _overall_minority(tests: Batch) -> Columns:
    return _minority(tests, 0)


@for_one_sample
def _by_option(tests: Batch) -> Columns:
    outcomes, cells = tests.outcomes, (0, slice(tests.outcomes.options))
    followed = outcomes.nets[:, outcomes.minority or 0] * (outcomes.minority is not None)
    return (
        {"option": outcomes.labels[: outcomes.options], "minority": (followed > 0).tolist()}
        | _shares(tests, cells)
        | _with_limits("gap", tests.gap[cells], *(limit[cells] for limit in tests.plain_gap))
    )


def _options(evidence: Evidence) -> Iterator[Columns]:
    generated = evidence.forms[GENERATED].synthetic if GENERATED in evidence.forms else evidence.tests.gap * np.nan
    yield _by_option(evidence.tests) | {"generated": generated[0, : evidence.outcomes.options]}


@for_one_sample
def _by_group(tests: Batch) -> Columns:
    """The naive guess is an even split for everyone, and people's overall shares for a group."""
    outcomes, sides = tests.outcomes, tests.sides
    people, minority = sides.people.mean.value, _minority(tests, slice(None))
    guess = people[:1].repeat(len(people), axis=0)
    guess[0] = distances.even_split(outcomes)[:, None]
    guessed = guess[:, outcomes.minority or 0] / minority["people"]
    return (
        {"grouping": [group.grouping for group in sides.groups], "group": [group.name for group in sides.groups]}
        | {"n": sides.synthetic.respondents.astype(int), "people_n": sides.people.respondents}
        | minority
        | _with_limits("log_ratio", *np.log([minority["spr"], minority["spr_lower"], minority["spr_upper"]]))
        | _with_limits("total_variation", *distances.total_variations(tests))
        | _with_limits("wasserstein", *distances.wassersteins(tests))
        | {"naive_spr": np.where(minority["people"] > 0, guessed, np.nan)}
        | {"naive_total_variation": distances.total_variation(outcomes, guess, people)}
        | {"naive_wasserstein": distances.wasserstein(outcomes, guess, people)}
    )


def _gaps(evidence: Evidence) -> Iterator[Columns]:
    if not np.isnan(evidence.tests.people).all():
        yield _by_group(evidence.tests)


def _tests(evidence: Evidence) -> Iterator[Columns]:
    for form, tests in evidence.forms.items():
        shown = tests.tested.copy()
        shown[0] = True
        cells = places, columns = np.nonzero(shown)
        groups, labels = tests.groups, tests.outcomes.labels
        results = np.where(tests.off, "beyond", np.where(tests.within, "within", "open"))
        yield (
            {"form": [form] * len(places), "grouping": [groups[place].grouping for place in places.tolist()]}
            | {"group": [groups[place].name for place in places.tolist()]}
            | {"option": [labels[column] for column in columns.tolist()]}
            | {"result": np.where(tests.tested, results, "not tested")[cells].tolist(), "people": tests.people[cells]}
            | _with_limits("share", tests.synthetic[cells], *(limit[cells] for limit in tests.limits))
            | {"close_lower": tests.close_limits.lower[cells], "close_upper": tests.close_limits.upper[cells]}
            | {"tolerated_lower": tests.band.lower[cells], "tolerated_upper": tests.band.upper[cells]}
        )


def _contrasts(evidence: Evidence) -> Iterator[Columns]:
    """Those that are off or suspect, and the leading one of each grouping."""
    for form, tests in evidence.forms.items():
        found, groups = tests.contrasts, tests.groups
        cells = pairs, columns = np.nonzero(found.off | found.suspect | found.maybe_lost | found.leading)
        first, second = (
            [groups[place] for place in side[pairs].tolist()] for side in (tests.pairs.first, tests.pairs.second)
        )
        yield (
            {"form": [form] * len(pairs), "grouping": [group.grouping for group in first]}
            | {"group": [group.name for group in first], "less": [group.name for group in second]}
            | {"option": [tests.outcomes.labels[column] for column in columns.tolist()]}
            | {"result": np.where(found.off[cells], "beyond", "open").tolist(), "people": found.people[cells]}
            | _with_limits("difference", found.synthetic[cells], *(limit[cells] for limit in found.limits))
        )


@for_one_sample
def _by_grouping(tests: Batch) -> tuple[Columns, ...]:
    found, column = [], tests.outcomes.minority
    for grouping, places in tests.groupings.items() if column is not None else ():
        if len(known := [place for place in places if tests.tested[place, column, 0]]) > 1:
            synthetic, people = (
                distances.between_groups(side.mean.value[known, column], side.mean.variance[known, column])
                for side in (tests.sides.synthetic, tests.sides.people)
            )
            found.append(
                {"grouping": [grouping]} | _with_limits("spread", *synthetic) | _with_limits("people", *people)
            )
    return tuple(found)


def _spreads(evidence: Evidence) -> Iterator[Columns]:
    yield from _by_grouping(evidence.tests)
