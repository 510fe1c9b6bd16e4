"""A few dozen calls on Result 6's instrument checks (§10): can this route measure, and if not, what would help?"""

from collections import Counter
from dataclasses import replace
from itertools import count, cycle, islice
from typing import Any, NamedTuple

lazy import pandas as pd

from silicon_audit.calling.asking import Ask, Row
from silicon_audit.calling.pending import MOST_CHECK_CALLS
from silicon_audit.errors import RunStopped
from silicon_audit.inputs.personas.persona import Persona
from silicon_audit.inputs.route import Route
from silicon_audit.interviewing.design import Design
from silicon_audit.interviewing.questions import Interviewer, ask_all, read_record
from silicon_audit.interviewing.remedies import Change, Symptom, as_options, in_a_phrase, remedies
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record
from silicon_audit.reading.labels import in_words
from silicon_audit.reading.reply import UNANSWERED
lazy from silicon_audit.stats import instrument

INPUTS, TRIED_INPUTS, REPEATED_INPUTS = 10, 5, 2
_FIRST_REPLICATE, _REPLICATES = 1000, 20  # each attempt has its own, above any that a study uses
_PADDING = "Take your time over this one. " * 12
_SEARCHED_PERSONAS = 2000
_ANSWERS, _ONLY_THOUGHT = "It answers with an option", "the first reply held reasoning and no answer"
_WHAT_IS_LEFT = {
    "rejected": "The server rejects the calls: {}",
    "failed": "The calls failed: {}",
    "reasoning": "The model reasons before it answers, under every setting tried. Use another model.",
    "no_answer": "It keeps to the options under no setting tried. Reword the questions, or use another model.",
    "unscored": "No setting tried gives usable logprobs ({}). Use another provider.",
}


class Finding(NamedTuple):
    check: str
    holds: bool | None
    seen: str


class RouteCheck(NamedTuple):
    model: str
    can_measure: bool
    advice: str
    findings: list[Finding]

    def __str__(self) -> str:
        words = {True: "pass", False: "FAIL", None: "n/a"}
        lines = [f"  {words[f.holds]:<5}{f.check}: {f.seen}" for f in self.findings]
        verdict = f"{self.model}: this route {'can' if self.can_measure else 'cannot'} measure. {self.advice}"
        return "\n".join([verdict.strip(), *lines])


class Trial:
    """One attempt at the checks. A new attempt makes new calls, so that it sees a server that has been mended."""

    def __init__(self, design: Design, route: Route, attempt: int) -> None:
        self.design, self.attempt, self.replicate = design, attempt, _FIRST_REPLICATE + _REPLICATES * attempt
        self.calls = 0  # new ones, not those that were stored
        self.route = route.live
        self.nobody = replace(design.interviewers()[0], route=self.route)
        scored = [key for key, item in design.user_items.items() if not item.sampled and item.type != "multi"]
        self.items = scored[:2] or list(design.primary_items)
        askers = [
            self.nobody.framed(persona, design.params.detail) for persona in design.sample.personas[:TRIED_INPUTS]
        ]
        self.inputs = list(islice(cycle((asker, item) for asker in askers for item in self.items), INPUTS))

    def jobs(self, size: int, first_replicate: int = 0, **settings: Any) -> list[Job]:
        return [
            self._job(asker, item, first_replicate + self.inputs[:index].count((asker, item)), **settings)
            for index, (asker, item) in enumerate(self.inputs[:size])
        ]

    def _job(self, asker: Interviewer, item: str, replicate: int = 0, **settings: Any) -> Job:
        return asker.token("check", item, asker.orders[0], replicate=self.replicate + replicate, **settings)

    def _framed_job(self, persona: Persona | None) -> Job:
        return self._job(self.nobody.framed(persona, self.design.params.detail), self.items[0])

    def _counting(self, ask: Ask) -> Ask:
        async def missing(job: Job) -> Record:
            record = await ask.missing(job)
            self.calls += 1 + (record.settings["max_tokens"] != job.max_tokens)  # a cut reply is asked for again
            return record

        return Ask(ask.stored, missing)

    async def context(self, ask: Ask) -> Finding:
        """No persona, the longest, and that with more words. If a prompt is cut, the run's own watch stops it here."""
        longest = max(self.design.sample.personas[:_SEARCHED_PERSONAS], key=lambda p: sum(map(len, p.text())))
        short, long = map(self._framed_job, (None, longest))
        jobs = (short, long, replace(long, turns=(_PADDING + long.turns[0],)))
        tokens = [(await ask(job)).reply.input_tokens or 0 for job in jobs]
        name = "The longest persona is read whole"
        if tokens[2] > tokens[1] > 0:
            return Finding(name, True, f"{tokens[1]:,} prompt tokens, and {tokens[2]:,} with words added")
        return Finding(name, None, "the server reports no usable count of prompt tokens")

    async def run(self, ask: Ask) -> RouteCheck:
        route, ask, findings = self.route, self._counting(ask), list[Finding]()
        if route.backend == "chat":
            # A setting that fails every call shows in one, which leaves the rest for finding the setting that works.
            symptom = await self._symptom(ask, self._framed_job(None))
            if symptom and symptom.kind in ("rejected", "reasoning"):
                seen = (
                    f"the first call was rejected ({symptom.detail})" if symptom.kind == "rejected" else _ONLY_THOUGHT
                )
                return RouteCheck(route.name, False, await self._advice(ask, symptom), [Finding(_ANSWERS, False, seen)])
            findings.append(await self.context(ask))
        rows = await ask_all(self.jobs(INPUTS), ask)
        answers = sum(row["answer"] is not None for row in rows)
        seen = ", ".join(f"{n} {in_words(status)}" for status, n in Counter(r["status"] for r in rows).items())
        findings.append(Finding(_ANSWERS, 2 * answers >= INPUTS, f"{answers} of {INPUTS} ({seen})"))
        checks = (
            instrument.record_checks(pd.DataFrame(rows).astype({"option_mass": float})) if route.top_logprobs else {}
        )
        can_measure = bool(findings[-1].holds) and all(check.holds for check in checks.values())
        advice = "" if can_measure else await self._advice(ask, await self._commonest_symptom(ask, rows))
        if can_measure and checks:
            warm = await ask_all(self.jobs(REPEATED_INPUTS, temperature=0 if route.token_temperature == 1 else 1), ask)
            again = [job for repeat in (1, 2) for job in self.jobs(REPEATED_INPUTS, INPUTS - 2 + 2 * repeat)]
            for key, others in (("L4", warm), ("L5", await ask_all(again, ask))):
                checks[key] = instrument.agreement(
                    pd.DataFrame(rows[:REPEATED_INPUTS] + others).astype({"p_minority": float})
                )
            if checks["L5"].holds is False:
                advice = "Its probabilities vary between identical calls, so pin one provider and precision if you can."
            elif checks["L4"].holds is False and route.token_temperature != 1:
                can_measure = False
                advice = "Its scores follow the temperature, so use temperature 1:\n    -p token_temperature 1"
        findings += [
            Finding(instrument.NAMES[key], c.holds, f"{c.passed} of {c.evaluable}") for key, c in checks.items()
        ]
        return RouteCheck(route.name, can_measure, advice, findings)

    async def _symptom(self, ask: Ask, job: Job) -> Symptom | None:
        record = await ask(job)
        return self._diagnose(read_record(job, record)[0], record.reply.message)

    def _diagnose(self, row: Row, message: str = "") -> Symptom | None:
        status, reasoned = row["status"], row["reasoned"]
        if status in UNANSWERED:
            kind = "rejected" if status == "bad_request" else "failed"
            return Symptom(kind, message or in_words(status))
        if row["answer"] is None:
            return Symptom("reasoning" if reasoned or status == "truncated" else "no_answer", "")
        if self.route.top_logprobs and not (status == "ok" and row["option_mass"] >= 0.5):
            return Symptom("unscored", "little mass on the options" if status == "ok" else in_words(status), reasoned)
        return None

    async def _commonest_symptom(self, ask: Ask, rows: list[Row]) -> Symptom:
        symptoms = list(map(self._diagnose, rows))
        commonest = Counter(filter(None, symptoms)).most_common(1)[0][0]
        if commonest.kind in ("rejected", "failed"):  # the rows do not hold the server's message
            return await self._symptom(ask, self.jobs(INPUTS)[symptoms.index(commonest)]) or commonest
        return commonest

    async def _advice(self, ask: Ask, symptom: Symptom) -> str:
        """The first settings that are seen to work. A change that uncovers another fault is kept, and added to."""
        tried: list[Change] = []

        async def mend(settings: Change, symptom: Symptom) -> Change | None:
            trial = self._under(settings)
            for remedy in remedies(trial.route, trial.design.form, symptom):
                change = self._unset(settings | remedy)
                if change == settings or change in tried or any(settings.get(k, v) != v for k, v in remedy.items()):
                    continue
                if self.calls + TRIED_INPUTS + 1 > MOST_CHECK_CALLS:
                    return None
                tried.append(change)
                if (left := await self._try(ask, change)) is None:
                    return change
                if _is_progress(symptom, left) and (found := await mend(change, left)):
                    return found
            return None

        if found := await mend({}, symptom):
            return f"To mend it, use {in_a_phrase(found)}, which worked when tried:\n    {as_options(found)}"
        in_vain = f" Tried in vain: {'; '.join(map(as_options, tried))}." if tried else ""
        return _WHAT_IS_LEFT[symptom.kind].format(symptom.detail) + in_vain

    def _unset(self, change: Change) -> Change:
        """The part of a change that is not already so."""
        now = dict(self.route) | {"server": self.route.dialect, "answer_form": self.design.form}
        return {key: value for key, value in change.items() if now[key] != value}

    def _under(self, change: Change) -> Trial:
        design = replace(self.design, form=change.get("answer_form", self.design.form))
        route = self.route.model_copy(update={key: value for key, value in change.items() if key != "answer_form"})
        return Trial(design, route, self.attempt)

    async def _try(self, ask: Ask, change: Change) -> Symptom | None:
        """What is still wrong after a change, or None if most inputs are answered and every answer is scored."""
        trial, unanswered = self._under(change), 0
        for job in trial.jobs(TRIED_INPUTS):
            if symptom := await trial._symptom(ask, job):
                unanswered += 1
                if symptom.kind != "no_answer" or 2 * unanswered > TRIED_INPUTS:
                    return symptom
        return None


def _is_progress(before: Symptom, after: Symptom) -> bool:
    stages = ["failed", "rejected", "reasoning", "no_answer", "unscored"]
    return stages.index(after.kind) >= stages.index(before.kind) and not after.is_like(before)


async def preflight(design: Design, context: bool, route: Route, ask: Ask, large: bool) -> None:
    """Stop a large paid run on a route that cannot measure. A check that passed before costs nothing again."""
    if not design.params.check:
        return
    if not (large and route.billed):
        if context or route.dialect == "ollama":  # it cuts prompts without a word, and its calls are free
            await Trial(design, route, 0).context(ask)
        return
    for attempt in count():
        trial = Trial(design, route, attempt)
        if (result := await trial.run(ask)).can_measure:
            return
        if trial.calls:
            raise RunStopped(f"{result}\nThe run was not started. To run it all the same, set check false.")
