"""A few dozen calls on Result 6's instrument checks (§10): can this route measure, and if not, what would help?"""

from collections import Counter
from dataclasses import replace
from itertools import count, cycle, islice
from typing import Any, NamedTuple

from silicon_audit.calling.asking import Ask, Row
from silicon_audit.calling.jobs import Job
from silicon_audit.errors import RunStopped
from silicon_audit.inputs.instruments import LETTERS
from silicon_audit.inputs.params import Route
from silicon_audit.protocols.design import Design
from silicon_audit.protocols.questions import NUMERIC_CAP, Interviewer, ask_all
from silicon_audit.reading.labels import in_words
from silicon_audit.reading.reply import UNANSWERED

INPUTS, TRIED_INPUTS, REPEATED_INPUTS = 10, 5, 2
_FIRST_REPLICATE, _REPLICATES = 1000, 20  # each attempt has its own, above any that a study uses
_PADDING = "Take your time over this one. " * 12
_SEARCHED_PERSONAS = 2000
SAMPLE_INSTEAD = "Use sampled answers in place of logprobs (-p top_logprobs 0), or another provider."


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
        self.design, self.replicate = design, _FIRST_REPLICATE + _REPLICATES * attempt
        self.route = route.live
        self.nobody = replace(design.interviewers()[0], route=self.route)
        scored = [key for key, item in design.own_items.items() if len(item.codes) <= len(LETTERS)]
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

    async def context(self, ask: Ask) -> Finding:
        """No persona, the longest, and that with more words. If a prompt is cut, the run's own watch stops it here."""
        longest = max(self.design.sample.personas[:_SEARCHED_PERSONAS], key=lambda p: sum(map(len, p.text())))
        short, long = (
            self._job(self.nobody.framed(p, self.design.params.detail), self.items[0]) for p in (None, longest)
        )
        jobs = (short, long, replace(long, turns=(_PADDING + long.turns[0],)))
        tokens = [(await ask(job)).reply.input_tokens or 0 for job in jobs]
        name = "The longest persona is read whole"
        if tokens[2] > tokens[1] > 0:
            return Finding(name, True, f"{tokens[1]:,} prompt tokens, and {tokens[2]:,} with words added")
        return Finding(name, None, "the server reports no usable count of prompt tokens")

    async def run(self, ask: Ask) -> RouteCheck:
        import pandas as pd

        from silicon_audit.stats import instrument

        route = self.route
        findings = [await self.context(ask)] if route.backend == "chat" else []
        rows = await ask_all(self.jobs(INPUTS), ask)
        answers = sum(row["answer"] is not None for row in rows)
        seen = ", ".join(f"{n} {in_words(status)}" for status, n in Counter(r["status"] for r in rows).items())
        findings.append(Finding("It answers with an option", 2 * answers >= INPUTS, f"{answers} of {INPUTS} ({seen})"))
        checks = (
            instrument.record_checks(pd.DataFrame(rows).astype({"option_mass": float})) if route.top_logprobs else {}
        )
        can_measure = bool(findings[-1].holds) and all(check.holds for check in checks.values())
        advice = "" if can_measure else await self._remedy(ask, rows)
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
                can_measure, advice = (
                    False,
                    "Its scores follow the temperature: use temperature 1 (-p token_temperature 1).",
                )
        findings += [
            Finding(instrument.NAMES[key], c.holds, f"{c.passed} of {c.evaluable}") for key, c in checks.items()
        ]
        return RouteCheck(route.name, can_measure, advice, findings)

    async def _remedy(self, ask: Ask, rows: list[Row]) -> str:
        """The first change that is seen to work, or else what the failure suggests."""
        route, status = self.route, Counter(row["status"] for row in rows).most_common(1)[0][0]
        if status in UNANSWERED:
            error = (await ask(self.jobs(1)[0])).reply.message if status == "bad_request" else ""
            hints = {
                "logprob": SAMPLE_INSTEAD,
                "temperature": "Leave it out (-p token_temperature null -p temperature null).",
            }
            hint = next((text for word, text in hints.items() if word in error.casefold()), "")
            return f"The calls failed ({in_words(status)}). {error} {hint}".strip()
        if any(row["reasoned"] for row in rows):
            return "The model reasons before it answers: set -p reasoning off, or low where it cannot be turned off."
        cap = NUMERIC_CAP if self.jobs(1)[0].max_tokens == 1 else 1
        form = "numbers" if self.design.form == "words" else "words"
        warm, capped = "temperature 1 (-p token_temperature 1)", f"a cap of {cap} (-p answer_tokens {cap})"
        changes: dict[str, dict[str, Any]] = {
            warm: {"temperature": 1},
            capped: {"cap": cap},
            f"{form} as answers (-p answer_form {form})": {"form": form},
            f"{warm} and {capped}": {"temperature": 1, "cap": cap},
        }
        for change, settings in changes.items():
            tried = [
                row for row in await ask_all(self.jobs(TRIED_INPUTS, **settings), ask) if row["answer"] is not None
            ]
            scored = not route.top_logprobs or all(r["status"] == "ok" and r["option_mass"] >= 0.5 for r in tried)
            if scored and 2 * len(tried) > TRIED_INPUTS:
                return f"To mend it, use {change}: that worked on {len(tried)} of {TRIED_INPUTS} calls."
        if 2 * sum(row["answer"] is not None for row in rows) < INPUTS or status == "ok":
            return "It keeps to the options under no setting tried. Reword the questions, or use another model."
        return f"No setting tried gives usable logprobs. {SAMPLE_INSTEAD}"


async def preflight(design: Design, context: bool, route: Route, ask: Ask, large: bool) -> None:
    """Stop a large paid run on a route that cannot measure. A check that passed before costs nothing again."""
    if not design.params.check:
        return
    if not (large and route.billed):
        if context:
            await Trial(design, route, 0).context(ask)
        return
    for attempt in count():
        trial = Trial(design, route, attempt)
        fresh = not all(map(ask.stored, trial.jobs(INPUTS)))
        if (result := await trial.run(ask)).can_measure:
            return
        if fresh:
            raise RunStopped(f"{result}\nThe run was not started. To run it all the same, set check false.")
