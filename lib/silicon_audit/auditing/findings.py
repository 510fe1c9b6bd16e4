"""The rules that turn one question's evidence into a decision, its reasons, and what to do next."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from silicon_audit.auditing.equivalence import FEWEST_IN_A_GROUP, Batch, Mask, Needed, Tests, for_one_sample
from silicon_audit.auditing.evidence import GENERATED, PROBABILITIES, Bias, Evidence
from silicon_audit.stats import instrument, trust
from silicon_audit.stats.audit import DECISIVE, IGNORES, NOTABLE
from silicon_audit.stats.intervals import Estimate

CLOSE, OFF, UNCLEAR, CANNOT_MEASURE = DECISIONS = "close", "off", "unclear", "cannot measure"
INCONCLUSIVE, TOO_FEW, GENERATED_OFF = "inconclusive", "too few personas", "generated answers are off"
SUSPECT = "possible gap in some groups"
FEWEST_FOR_BIAS = 5
MOSTLY_USABLE = 0.9
MOST_TO_ASK = 1_000_000
_FOR_POWER = 1.33  # (z + 0.84) / z, at a group test's usual z of 2.5
_EXAMPLES = 2  # of options, in one reason

_ASK_PEOPLE = "Ask people: these answers cannot stand in for theirs."
_NOT_FOR_GROUPS = "Do not describe or compare groups with these answers; ask people in each group."
_MEND_THE_ANSWERS = "Supply the missing answers, or add options for the values that the table left_out lists."
_READ_THE_PERSONA = "Try another model or template: these answers do not follow the persona."


class Shown(NamedTuple):
    """One test, as a figure draws it: the synthetic value within its test's interval, and what is tolerated."""

    label: str
    people: float
    tolerated: tuple[float, float]
    synthetic: Estimate
    for_close: tuple[float, float] = (np.nan, np.nan)

    @classmethod
    def of(cls, tests: Tests, group: int, column: int) -> Shown:
        cell, who = (group, column), tests.groups[group]
        band, limits, close = ((low[cell], high[cell]) for low, high in (tests.band, tests.limits, tests.close_limits))
        label = tests.outcomes.labels[column] + (f", for {who}" if group else "")
        return cls(label, tests.people[cell], band, Estimate(tests.synthetic[cell], *limits), close)


class Finding(NamedTuple):
    decision: str
    verdict: str
    reason: str
    advice: str
    shown: Shown | None = None  # the test that it rests on


def percent(share: float) -> str:
    return "under 0.01%" if 0 < share < 1e-4 else f"{100 * share:.{2 if 0 < share < 0.01 else 1}f}%"


def about(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


def _a_few(names: list[str]) -> str:
    return ", ".join(names[:_EXAMPLES]) + " and others" * (len(names) > _EXAMPLES)


def _against(tests: Tests, group: int, column: int, other: str = "among people") -> str:
    label, synthetic, people = (
        tests.outcomes.labels[column],
        tests.synthetic[group, column],
        tests.people[group, column],
    )
    if not tests.outcomes.is_share[column]:
        low, high = tests.outcomes.range
        return f"The mean is {low + (high - low) * synthetic:,.4g}, against {low + (high - low) * people:,.4g} {other}."
    lowest, highest = (shares[group, column] for shares in tests.surveyed)
    against = f"a range of {percent(lowest)} to {percent(highest)}" if lowest < highest else percent(people)
    return f"“{label}” gets {percent(synthetic)}, against {against} {other}."


@for_one_sample
def severity(tests: Batch) -> np.ndarray:
    """Each gap in units of its own tolerance."""
    allowed = np.where(tests.gap < 0, tests.band.lower, tests.band.upper) - tests.people
    return np.nan_to_num(tests.gap / allowed)


@for_one_sample
def is_minority(tests: Batch) -> np.ndarray:
    """Everyone's rare outcomes, and the one followed if under a third give it; never people's commonest."""
    people, outcomes = tests.people[0], tests.outcomes
    followed = (np.arange(len(people)) == outcomes.minority)[:, None] & (people < 1 / 3)
    commonest = people == np.nan_to_num(people[: outcomes.options]).max(axis=0)
    whole = outcomes.item.type != "multi" and not np.isnan(people).any()
    return ((people < tests.tolerance.rare) | followed) & outcomes.is_share[:, None] & ~(commonest & whole)


def gaps_shown(tests: Tests) -> list[Finding]:
    if not tests.is_off:
        return []
    found, sizes = [], severity(tests)
    minority, short, off = is_minority(tests), tests.short[0], tests.off[0]
    mirrored = tests.outcomes.is_binary and (off & minority).any()
    for verdict, columns in (
        ("loses a minority", short & minority),
        ("over-represents a minority", off & ~short & minority),
        ("answers differ from people's", off & ~minority & (not mirrored)),
    ):
        if columns.any():
            worst = sorted(
                np.flatnonzero(columns).tolist(), key=lambda column: (-short[column].item(), -sizes[0, column])
            )
            examples = worst[: 1 if tests.outcomes.is_binary else _EXAMPLES]
            reason = " ".join(_against(tests, 0, column) for column in examples)
            found.append(Finding(OFF, verdict, reason, _ASK_PEOPLE, Shown.of(tests, 0, worst[0])))
    if tests.off[1:].any():
        found.append(_in_a_group(tests, tests.off))
    if tests.contrasts.off.any():
        found.append(_between_groups(tests, tests.contrasts.off))
    return found


def _in_a_group(tests: Tests, among: Mask) -> Finding:
    sizes = np.where(among, severity(tests), 0)
    sizes[0] = 0
    group, column = divmod(int(sizes.argmax()), sizes.shape[1])
    reason = f"For {tests.groups[group]}: {_against(tests, group, column)}"
    if (count := tests.off[1:].any(axis=1).sum()) > 1:
        reason += f" It is off in {count} of {tests.tested[1:].any(axis=1).sum()} groups."
    return Finding(OFF, "gap in some groups", reason, _NOT_FOR_GROUPS, Shown.of(tests, group, column))


def _between_groups(tests: Tests, among: Mask) -> Finding:
    contrasts = tests.contrasts
    sizes = np.where(among, np.abs(contrasts.synthetic - contrasts.people), -1)
    pair, column = np.unravel_index(sizes.argmax(), sizes.shape)
    sign = -1 if contrasts.people[pair, column] < 0 else 1  # so that people's higher group comes first
    first, second = (tests.groups[side[pair]] for side in (tests.pairs.first, tests.pairs.second)[::sign])
    people, synthetic, *limits = (
        sign * values[pair, column] for values in (contrasts.people, contrasts.synthetic, *contrasts.limits[::sign])
    )
    points = tests.tolerance.points
    verb = "exaggerates" if people < points or synthetic > people else "reverses" if synthetic < -points else "flattens"
    option, between = tests.outcomes.labels[column], f"{first} minus {second.name}"
    signed = f"{100 * synthetic:+.1f}".replace("-", "−")
    reason = f"On “{option}”, {between} is {signed} points, against +{100 * people:.1f} among people."
    if not tests.outcomes.is_share[column]:
        span = np.ptp(tests.outcomes.range)
        reason = f"The mean for {between} is {span * synthetic:+,.3g}, against {span * people:+,.3g} among people."
    shown = Shown(f"{option}, {between}", people, (people - points, people + points), Estimate(synthetic, *limits))
    return Finding(OFF, f"{verb} group differences", reason, _NOT_FOR_GROUPS, shown)


def _furthest(tests: Tests) -> int:
    """Of everyone's outcomes, the one that most stands in the way of a clearance."""
    rank = 1000 * (tests.tested[0].astype(int) + ~tests.within[0] + tests.off[0]) + np.minimum(severity(tests)[0], 999)
    return int(rank.argmax()) if tests.tested[0].any() else tests.outcomes.minority or 0


class Judgment:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.tests, self.route = evidence, evidence.tests, evidence.sample.route
        self._item = evidence.outcomes.item
        self._biases = {"option order": evidence.order, "the labels": evidence.labels}

    @cached_property
    def findings(self) -> list[Finding]:
        """Gravest first. The first is the question's decision."""
        if self.unmeasured:
            return [self.unmeasured]
        found = [*self._artefacts(), *self._gaps(), *self._deafness(), *self._doubts()]
        return found or [self._clearance()]

    @property
    def decision(self) -> str:
        return self.findings[0].decision

    @property
    def compared(self) -> int:
        """The personas behind its shares: those with a usable answer, whom people's figures cover."""
        return int(self.tests.respondents[0])

    @property
    def shown(self) -> Shown:
        return self.findings[0].shown or Shown.of(self.tests, 0, _furthest(self.tests))

    def decision_on(self, form: str) -> str | None:
        """On the probabilities alone, or the generated answers alone."""
        tests = self.evidence.forms.get(form)
        if tests is None:
            return None
        return CANNOT_MEASURE if self.decision == CANNOT_MEASURE else self._decision_by(tests)

    def _decision_by(self, tests: Tests) -> str:
        if tests.is_off:
            return OFF
        doubted = any(found.verdict not in (INCONCLUSIVE, SUSPECT) for found in (*self._deafness(), *self._doubts()))
        return CLOSE if tests.is_close and not doubted else UNCLEAR

    @cached_property
    def unmeasured(self) -> Finding | None:
        usable, asked, route = self.evidence.usable, self.evidence.asked, self.route
        checks = route.checks.get(self._item.id, {}) if route else {}
        failed = [instrument.NAMES[key] for key, check in checks.items() if check.holds is False]
        if usable and 2 * usable >= asked and not failed:
            return None
        reason = f"{usable:,} of {asked:,} personas gave a usable answer."
        if route and route.commonest_failure.get(self._item.id):
            reason += f" The commonest failure is “{route.commonest_failure[self._item.id]}”."
        reason += f" This check fails: {failed[0]}." if failed else ""
        advice = "Run silicon-audit check, which says what to change." if route else _MEND_THE_ANSWERS
        return Finding(CANNOT_MEASURE, CANNOT_MEASURE, reason, advice)

    def _artefacts(self) -> Iterator[Finding]:
        """Faults after which a share says more about the wording than about the model."""
        verdicts = "option order decides the answer", "the labels decide the answer"
        for verdict, (kind, bias) in zip(verdicts, self._biases.items(), strict=True):
            if bias.moved.n >= FEWEST_FOR_BIAS and bias.moved.lower >= DECISIVE:
                reason = f"Changing {kind} moves {percent(bias.moved.value)} of the answers."
                yield Finding(CANNOT_MEASURE, verdict, reason, "Try another model, or ask people.")

    def _gaps(self) -> Iterator[Finding]:
        yield from gaps_shown(self.tests)
        if self.evidence.form == PROBABILITIES and GENERATED in self.evidence.forms:
            for generated in gaps_shown(self.evidence.forms[GENERATED])[:1]:
                state, advice = self._decision_by(self.tests), "Do not use the generated answers. "
                if state == CLOSE:
                    advice += "Use the table named synthetic, which is drawn from the probabilities."
                else:
                    doubts = [*self._deafness(), *self._doubts()]
                    advice += f"As for the probabilities: {doubts[0].advice}" if doubts else "Ask people."
                reason = f"Among the generated answers: {generated.reason} The probabilities are {state}."
                shown = generated.shown and generated.shown._replace(label=f"{generated.shown.label}, as generated")
                yield Finding(OFF, GENERATED_OFF, reason, advice, shown)

    def _deafness(self) -> Iterator[Finding]:
        controls = self.route.controls if self.route else None
        if controls and controls.verdict == IGNORES:
            reason = "It answers alike whether or not the persona is a woman, or 50 or older."
            yield Finding(CANNOT_MEASURE, "ignores the persona", reason, _READ_THE_PERSONA)
        elif self.evidence.alike and not (controls and controls.separations):
            reason = "Every persona gives the same probabilities."
            yield Finding(CANNOT_MEASURE, "ignores the persona", reason, _READ_THE_PERSONA)

    def _doubts(self) -> Iterator[Finding]:
        tests, usable, asked = self.tests, self.evidence.usable, self.evidence.asked
        if self.route and self.route.controls.verdict == trust.NO_SIGN:
            reason = "Its answers on sex and age are not shown to follow the persona's."
            yield Finding(UNCLEAR, "may ignore the persona", reason, "Raise n_checks, or try another model.")
        for kind, bias in self._biases.items():
            if reason := _sensitivity(kind, bias):
                advice = f"Try another model, or ask people: more personas cannot remove an effect of {kind}."
                yield Finding(UNCLEAR, f"sensitive to {kind}", reason, advice)
        if np.isnan(tests.people[0]).all():
            advice = "Give people's answers as humans, or published rates as reference."
            yield Finding(UNCLEAR, "no reference", "There is no human figure to compare with.", advice)
        elif self.compared < trust.FEWEST_PERSONAS:
            reason = f"A comparison needs {trust.FEWEST_PERSONAS} personas, and has {self.compared}."
            yield Finding(UNCLEAR, TOO_FEW, reason, self._what_would_settle_it())
        elif not tests.is_off:
            yield from self._open_questions()
        if usable < MOSTLY_USABLE * asked:
            reason = f"Only {usable:,} of {asked:,} personas gave a usable answer."
            yield Finding(UNCLEAR, "many answers missing", reason, "Find out why answers are missing, and ask again.")

    def _open_questions(self) -> Iterator[Finding]:
        tests, column = self.tests, self.evidence.outcomes.minority
        if self.route and column is not None and tests.tested[0, column]:
            error, share = self.route.controls.error, tests.synthetic[0, column]
            seen = Estimate(share, tests.share_limits.lower[0, column])
            if trust.is_noise(seen, tests.people[0, column], error):
                reason = (
                    f"{_against(tests, 0, column)} But it gives {percent(error.value)} to answers it knows are false."
                )
                yield Finding(
                    UNCLEAR, trust.NOISE, reason, "Try a model that errs less on the controls, or ask people."
                )
        unknown = np.isnan(tests.people[0])
        if unknown.any():
            largest = np.where(unknown, tests.synthetic[0], -1).argmax()
            reason = (
                f"People's share is unknown for {unknown[: tests.outcomes.options].sum()} of the options, such as "
                f"“{tests.outcomes.labels[largest]}”, which gets {percent(tests.synthetic[0, largest])}."
            )
            yield Finding(UNCLEAR, "incomplete reference", reason, "Give people's share of every option.")
        if (tests.tested[0] & ~tests.within[0]).any():
            reason = _against(tests, 0, _furthest(tests))
            reason += " That is shown neither within the tolerance nor beyond it."
            yield Finding(UNCLEAR, INCONCLUSIVE, reason, self._what_would_settle_it())
        if suspect := self._suspect:
            advice = f"Do not compare groups with these answers yet. {self._what_would_settle_it()}"
            yield Finding(UNCLEAR, SUSPECT, suspect.reason, advice, suspect.shown)

    @cached_property
    def _suspect(self) -> Finding | None:
        tests, doubt = self.tests, "That gap is real, but not shown to be beyond the tolerance."
        if tests.contrasts.suspect.any():
            found = _between_groups(tests, tests.contrasts.suspect)
        elif tests.suspect.any():
            found = _in_a_group(tests, tests.suspect)
        elif tests.contrasts.maybe_lost.any():
            found = _between_groups(tests, tests.contrasts.maybe_lost)
            doubt = "The sample is not shown to keep that difference."
        else:
            return None
        return found._replace(reason=f"{found.reason} {doubt}")

    @cached_property
    def needed(self) -> Needed:
        if not (self.tests.within[0].all() and self._suspect and self._suspect.shown):
            return self.tests.needed()
        (low, high), (value, lower, upper, _) = self._suspect.shown.tolerated, self._suspect.shown.synthetic
        reach, excess = (upper - value, low - value) if value < low else (value - lower, value - high)
        excess = excess if excess > 0 else value  # a difference that seems right need only be shown to be there
        growth, sides = max((_FOR_POWER * reach / excess) ** 2 - 1, 0), self.tests.sides
        return Needed(*np.ceil(growth * np.nan_to_num([sides.synthetic.respondents[0], sides.people.respondents[0]])))

    def _what_would_settle_it(self) -> str:
        tests, (personas, people) = self.tests, self.needed
        open_ = tests.tested[0] & ~tests.within[0]
        if (tests.unlisted[0] > (tests.band.upper - tests.people)[0, open_] / 2).any():
            return "Raise top_logprobs: the options that the server did not list hold too much probability to tell."
        if not personas + people > 0:
            return "Ask more personas."
        if personas + people > MOST_TO_ASK:
            return "The gap lies at the edge of the tolerance, where no practical sample would settle it. Ask people."
        if tests.paired:
            return f"About {about(people)} more people, each with a persona, would probably settle it."
        wanted = [f"{about(count)} more {who}" for count, who in ((personas, "personas"), (people, "people")) if count]
        return f"About {' and '.join(wanted)} would probably settle it."

    def _untested(self) -> Iterator[str]:
        tests = self.tests
        groups = tests.groups[1:]
        small = [str(group) for group, tested in zip(groups, tests.tested[1:], strict=True) if not tested.any()]
        if len(small) == len(groups):
            yield "groups"
        elif small:
            yield f"{_a_few(small)}, with under {FEWEST_IN_A_GROUP} answers"
        if rare := [f"“{tests.outcomes.labels[column]}”" for column in np.flatnonzero(tests.too_rare_for_a_ratio[0])]:
            yield f"the ratio for {_a_few(rare)}, as too rare"
        if not self.evidence.order.moved.n:
            yield "option order"
        if self.route and not self.route.controls.separations:
            yield "whether it reads the persona"

    def _clearance(self) -> Finding:
        tests, reason = self.tests, "Every option is shown to be within the tolerance."
        advice = "Use the overall shares, for people like these."
        if groups := int(tests.tested[1:].any(axis=1).sum()):
            within = tests.within[1:].all(axis=1).sum()
            rest = "." if within == groups else "; the others are not shown to be off."
            reason += f" That holds in {within} of {groups} groups{rest}"
        if not all(form.is_close for form in self.evidence.forms.values()):
            reason += " That holds for the probabilities; the generated answers are unclear."
            advice += " Take the table named synthetic, and not the generated answers."
        if unusable := self.evidence.asked - self.evidence.usable:
            reason += f" It leaves out {unusable:,} of {self.evidence.asked:,} personas, which gave no usable answer."
        if untested := list(self._untested()):
            reason += f" Not tested: {'; '.join(untested)}."
        return Finding(CLOSE, trust.NO_GAP, reason, advice)


def _sensitivity(kind: str, bias: Bias) -> str:
    """The same personas' answers under two wordings are held to the tolerance, as if one wording were people."""
    if bias.tests is None or bias.moved.n < FEWEST_FOR_BIAS or bias.moved.lower >= DECISIVE:
        return ""
    if (bias.tests.off & (np.abs(bias.tests.gap) > bias.tests.unlisted)).any():
        column = _furthest(bias.tests)
        return f"On changing {kind}: {_against(bias.tests, 0, column, 'before')}"
    return f"Changing {kind} moves {percent(bias.moved.value)} of the answers." if bias.moved.lower >= NOTABLE else ""
