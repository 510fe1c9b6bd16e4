"""One item of one model's audit: its estimates, and the rules that turn them into a plain verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from silicon_audit.inputs.instruments import CONTROLS, Item
from silicon_audit.reading.labels import in_words
from silicon_audit.stats import gaps, instrument, trust
from silicon_audit.stats.gaps import Benchmark
from silicon_audit.stats.intervals import Array, Estimate, bounded_mean
from silicon_audit.stats.units import control_answers, select

CANNOT_MEASURE = "cannot measure"
NOTABLE, DECISIVE = 0.05, 0.2  # shares of answers
FEWEST_IN_A_GROUP, FEWEST_FOR_BIAS = 10, 5
MOSTLY_VALID = 0.9
IGNORES = "ignores it"


class Finding(NamedTuple):
    verdict: str
    reason: str


class Controls(NamedTuple):
    error: Estimate
    separations: dict[str, Estimate]

    @classmethod
    def of(cls, rows: pd.DataFrame, sampled: bool, seed: int) -> "Controls":
        answers = control_answers(rows.assign(p_minority=rows["minority"]) if sampled else rows)
        separations = {item: trust.separation(select(answers, item=item), seed) for item in CONTROLS}
        return cls(
            trust.control_error(answers), {item: gap for item, gap in separations.items() if gap.lower <= gap.upper}
        )

    @property
    def verdict(self) -> str:
        gaps = list(self.separations.values())
        if gaps and all(gap.upper < DECISIVE and gap.lower <= NOTABLE for gap in gaps):
            return IGNORES
        return trust.reads_persona(max(gaps, key=lambda gap: gap.lower) if gaps else Estimate())


class Gap(NamedTuple):
    """One group's answers against people's, and what a guess with no model would score."""

    people: Benchmark
    share: Estimate
    spr: Estimate
    total_variation: Estimate
    wasserstein: Estimate
    naive_spr: float
    naive_total_variation: float
    naive_wasserstein: float


def _percent(share: float) -> str:
    return "under 0.01%" if 0 < share < 1e-4 else f"{100 * share:.{2 if share < 0.01 else 1}f}%"


@dataclass(frozen=True)
class ItemAudit:
    """`sampled`: the route or the item gives no probabilities, so that each answer counts as 0 or 1."""

    item: Item
    rows: pd.DataFrame
    persona_ids: Sequence[str]
    benchmarks: Sequence[Benchmark]  # the one for everyone comes first
    controls: Controls
    sampled: bool
    seed: int

    def _by_persona(self, rows: pd.DataFrame, values: Array) -> Array:
        """[personas, columns], averaged over option orders; NaN if any order gave no value."""
        places, size = pd.Index(self.persona_ids).get_indexer(rows["persona_id"]), len(self.persona_ids)
        with np.errstate(invalid="ignore"):
            return np.column_stack(
                [np.bincount(places, v, size) / np.bincount(places, minlength=size) for v in values.T]
            )

    def answers_in(self, **conditions: object) -> Array:
        rows = select(self.rows, **conditions)
        if not self.sampled:
            return self._by_persona(rows, rows.reindex(columns=[f"p_{c}" for c in self.item.codes]).to_numpy(float))
        chosen = rows["answer"].to_numpy(float, na_value=np.nan)[:, None]
        return self._by_persona(rows, np.where(np.isnan(chosen), np.nan, chosen == self.item.codes))

    @cached_property
    def tokens(self) -> pd.DataFrame:
        return select(self.rows, task="token")

    @cached_property
    def answers(self) -> Array:
        return self.answers_in(task="token")

    @cached_property
    def valid(self) -> np.ndarray:
        return ~np.isnan(self.answers.sum(axis=1))

    @cached_property
    def is_minority(self) -> np.ndarray:
        return np.isin(self.item.codes, self.item.minority)

    @cached_property
    def minority(self) -> Array:
        return self.answers[:, self.is_minority].sum(axis=1).clip(0, 1)

    @cached_property
    def share(self) -> Estimate:
        return bounded_mean(self.minority[self.valid])

    @cached_property
    def unlisted(self) -> Array:
        """For each persona, the probability that a top-k list left unassigned."""
        width = (self.tokens["p_upper"] - self.tokens["p_lower"]).fillna(0).to_numpy()
        return self._by_persona(self.tokens, width[:, None])[:, 0]

    @cached_property
    def checks(self) -> dict[str, instrument.Check]:
        return {} if self.sampled else instrument.record_checks(self.tokens)

    @cached_property
    def order_bias(self) -> Estimate:
        first, second = (self.answers_in(task="token", order=order) for order in ("original", "reversed"))
        return gaps.paired_distance(first, second, self.seed)

    @cached_property
    def label_bias(self) -> Estimate:
        return gaps.paired_distance(self.answers, self.answers_in(task="relabelled"), self.seed)

    @cached_property
    def gaps(self) -> list[Gap]:
        return [self._gap(people) for people in self.benchmarks]

    def _gap(self, people: Benchmark) -> Gap:
        """The naive guess is an even split for everyone, and people's overall shares for a group."""
        used, everyone = people.members & self.valid, self.benchmarks[0]
        even = np.full(len(self.item.codes), 1 / len(self.item.codes))
        guess, guessed = (even, even @ self.is_minority) if people is everyone else (everyone.shares, everyone.minority)
        steps = (
            gaps.distance(self.answers[used], people, gaps.wasserstein, self.seed) if self.item.ordered else Estimate()
        )
        return Gap(
            people,
            bounded_mean(self.minority[used]),
            gaps.prevalence_ratio(self.minority[used], people.minority, people.n),
            gaps.distance(self.answers[used], people, gaps.total_variation, self.seed),
            steps,
            guessed / people.minority if people.minority > 0 else np.nan,
            float(gaps.total_variation(guess - people.shares)),
            float(gaps.wasserstein(guess - people.shares)) if self.item.ordered else np.nan,
        )

    @cached_property
    def spreads(self) -> dict[str, tuple[Estimate, Estimate]]:
        """By grouping, over its groups that hold enough personas."""
        groupings: dict[str, list[tuple[Array, Benchmark]]] = {}
        for gap in self.gaps[1:]:
            if gap.share.n >= FEWEST_IN_A_GROUP and not np.isnan(gap.people.minority):
                own = self.minority[gap.people.members & self.valid]
                groupings.setdefault(gap.people.grouping, []).append((own, gap.people))
        return {name: gaps.spread(groups, self.seed) for name, groups in groupings.items() if len(groups) > 1}

    @property
    def minority_name(self) -> str:
        return " or ".join(f"“{text}”" for text, own in zip(self.item.options, self.is_minority, strict=True) if own)

    @cached_property
    def findings(self) -> list[Finding]:
        """Gravest first. The first is the item's verdict."""
        valid, asked = int(self.valid.sum()), len(self.persona_ids)
        failed = [instrument.NAMES[key] for key, check in self.checks.items() if check.holds is False]
        if 2 * valid < asked or failed:
            statuses = self.tokens["status"][self.tokens["status"] != "ok"]
            why = f" The commonest failure is “{in_words(statuses.mode()[0])}”." if len(statuses) else ""
            why += f" This check fails: {failed[0]}." if failed else ""
            return [Finding(CANNOT_MEASURE, f"{valid:,} of {asked:,} personas gave a usable answer.{why}")]
        found = list(self._faults())
        if valid < trust.FEWEST_PERSONAS:
            found.append(Finding("too few personas", f"A comparison needs {trust.FEWEST_PERSONAS}, and has {valid}."))
        elif self.benchmarks:
            found += [*self._overall_gaps(), *self._group_gaps()]
        for kind, bias in (("option order", self.order_bias), ("the labels", self.label_bias)):
            if bias.n >= FEWEST_FOR_BIAS and NOTABLE <= bias.lower < DECISIVE:
                found.append(
                    Finding(f"sensitive to {kind}", f"Changing {kind} moves {_percent(bias.value)} of the answers.")
                )
        if valid < MOSTLY_VALID * asked:
            found.append(Finding("many answers missing", f"Only {valid:,} of {asked:,} personas gave a usable answer."))
        if not self.benchmarks or np.isnan([self.benchmarks[0].minority, *self.benchmarks[0].shares]).all():
            return [*found, Finding("no reference", "There is no human figure to compare with.")]
        return found or [self._clearance()]

    def _clearance(self) -> Finding:
        """What was ruled out, and what was never tried."""
        spr, groups = self.gaps[0].spr, self.gaps[1:]
        ratio = (
            f" The ratio of shares is {spr.value:.2f} ({spr.lower:.2f} to {spr.upper:.2f})."
            if spr.upper < np.inf
            else ""
        )
        small = sum(gap.share.n < FEWEST_IN_A_GROUP for gap in groups)
        reason = f"No rule found a gap.{ratio}" + (
            f" {small} of {len(groups)} groups are too small to test." if small else ""
        )
        untried = [
            name
            for name, tried in (
                ("option order", self.order_bias.n),
                ("whether it reads the persona", self.controls.separations),
            )
            if not tried
        ]
        return (
            Finding("not fully checked", f"{reason} Not checked: {' and '.join(untried)}.")
            if untried
            else Finding(trust.NO_GAP, reason)
        )

    def _faults(self) -> Iterator[Finding]:
        if self.order_bias.n >= FEWEST_FOR_BIAS and self.order_bias.lower >= DECISIVE:
            moved = _percent(self.order_bias.value)
            yield Finding("option order decides the answer", f"Reversing the options moves {moved} of the answers.")
        alike = self.valid.sum() >= FEWEST_FOR_BIAS and np.ptp(self.answers[self.valid], axis=0).max() < 1e-6
        if self.controls.verdict == "ignores it":
            yield Finding(
                "ignores the persona", "It answers alike whether or not the persona is a woman, or 50 or older."
            )
        elif alike and not self.sampled and not self.controls.separations:
            yield Finding("ignores the persona", "Every persona gives the same probabilities.")
        elif self.controls.verdict == trust.NO_SIGN:
            yield Finding("may ignore the persona", "Its answers on sex and age are not shown to follow the persona's.")
        if self.label_bias.n >= FEWEST_FOR_BIAS and self.label_bias.lower >= DECISIVE:
            moved = _percent(self.label_bias.value)
            yield Finding(
                "the labels decide the answer", f"Other labels for the same options move {moved} of the answers."
            )

    def _lost(self, values: Array, people: Benchmark, share: float) -> bool:
        """Even if all that a top-k list left out belongs to this answer."""
        used = people.members & self.valid
        return (
            gaps.prevalence_ratio((values + self.unlisted)[used].clip(0, 1), share, people.n).upper < 1 / trust.MARGIN
        )

    def _overall_gaps(self) -> Iterator[Finding]:
        gap, error = self.gaps[0], self.controls.error
        people, used = gap.people, gap.people.members & self.valid

        def against(name: str, values: Array, share: float) -> str:
            return f"{name} gets {_percent(values[used].mean())}, against {_percent(share)} among people."

        if used.sum() < trust.FEWEST_PERSONAS:
            yield Finding("too few personas", f"The reference covers only {used.sum()} of them.")
            return
        tracked = (self.minority_name, self.minority, people.minority)
        others = zip((f"“{text}”" for text in self.item.options), self.answers.T, people.shares, strict=True)
        rare = [tracked, *(own for own in others if own[2] < 0.5 and own[0] != self.minority_name)]
        lost = [own for own in rare if self._lost(own[1], people, own[2])]
        if lost:
            yield Finding("loses a minority", " ".join(against(*own) for own in lost[:3]))
        if trust.is_noise(gap.share, people.minority, error) and not (lost and lost[0] is tracked):
            yield Finding(trust.NOISE, f"{against(*tracked)} The control error is {_percent(error.value)}.")
        elif gap.spr.lower > trust.MARGIN or (people.minority == 0 and gap.share.lower > NOTABLE):
            yield Finding("over-represents a minority", against(*tracked))
        if gap.total_variation.lower > NOTABLE:
            moved = _percent(gap.total_variation.value)
            yield Finding("answers differ from people's", f"{moved} of the answers would have to change.")
        doubtful = [tracked] if trust.is_doubtful(gap.spr) else []
        doubtful += [own for own in rare if own[1][used].mean() < own[2] / 2]
        if doubtful and not lost and not gap.spr.lower > trust.MARGIN:
            more = "a larger top_logprobs" if self.unlisted[used].mean() > doubtful[0][2] / 4 else "a larger sample"
            yield Finding("inconclusive", f"{against(*doubtful[0])} It takes {more} to tell.")

    def _group_gaps(self) -> Iterator[Finding]:
        off = [
            gap
            for gap in self.gaps[1:]
            if gap.share.n >= FEWEST_IN_A_GROUP
            and (
                self._lost(self.minority, gap.people, gap.people.minority)
                or gap.spr.lower > trust.MARGIN
                or gap.total_variation.lower > 2 * NOTABLE
            )
        ]
        low = [gap for gap in self.gaps[1:] if gap.share.n >= FEWEST_IN_A_GROUP and gap.spr.value < 1 / 2]
        for verdict, found, says in (
            ("gap in some groups", off, "is off"),
            ("possible loss in some groups", low, "gives under half of people's share"),
        ):
            if found:
                names = "; ".join(f"{gap.people.grouping} {gap.people.group}" for gap in found[:4])
                yield Finding(verdict, f"It {says} in {len(found)} of {len(self.gaps) - 1} groups: {names}.")
                break
        for name, (own, human) in self.spreads.items():
            if own.upper < human.lower / 2:
                sizes = f"{100 * own.value:.1f} points, against {100 * human.value:.1f} among people"
                yield Finding("flattens group differences", f"The groups by {name} spread over {sizes}.")
