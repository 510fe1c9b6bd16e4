"""The questions that every experiment is made of: build a job, ask it, and read its record into rows."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from silicon_audit.calling.asking import Ask, Row
from silicon_audit.inputs import prompts
from silicon_audit.inputs.instruments import Choices, Instrument
from silicon_audit.inputs.personas.files import PersonaFile
from silicon_audit.inputs.personas.persona import Persona, sampling_rank
from silicon_audit.inputs.route import MAX_TOKEN_CAP, Route
from silicon_audit.providers.jobs import Job, Kind, System
from silicon_audit.providers.records import Record
from silicon_audit.reading.numbers import read_number
from silicon_audit.reading.reply import Reply
from silicon_audit.reading.statements import read_answers, read_crowd, read_percentages
from silicon_audit.reading.tokens import Reading, read_token

# The note's token caps (§4), and what it adds where reasoning cannot be turned off.
ANSWERS_CAP, STATEMENT_CAP, NUMERIC_CAP, REASONING_ALLOWANCE = 612, 500, 6, 1500
VALUE_CAP = 16  # a number may be long, and a model may write each digit as a token
Extra = Callable[[Job, Record], Row]  # more columns for a job's rows


@dataclass(frozen=True)
class Interviewer:
    """Puts questions to one persona, or to nobody in particular, on one route."""

    route: Route
    instrument: Instrument
    form: str
    order: str
    persona: Persona | None = None
    system: System | None = None
    file: PersonaFile | None = None  # that the personas come from

    def worded(self, persona: Persona) -> Persona:
        """In the words of this model's template."""
        return self.file.worded(persona, self.route.template) if self.file else persona

    def framed(
        self, persona: Persona | None, detail: str = "full", opening: str = "", inserted: str = ""
    ) -> Interviewer:
        """The same interviewer, with a system message. `opening` and `inserted` name phrases of the instrument."""
        persona = persona and self.worded(persona)
        detail = detail if persona else "none"
        opening = opening or ("adult_1" if detail == "none" else "opening")
        return replace(self, persona=persona, system=_system(self.instrument, opening, detail, inserted))

    def with_line(self, line: str) -> Interviewer:
        """The same persona, with a line of your own between its fields and its narrative."""
        return replace(self, system=self.system and replace(self.system, inserted=line))

    def told(self, item: str, has_it: bool | None) -> Interviewer:
        """The same persona, with a line that says whether it has the attribute; None leaves it unsaid."""
        if has_it is None or self.system is None:
            return self
        line = self.instrument.say(f"{item}_{'yes' if has_it else 'no'}")
        return replace(self, system=replace(self.system, inserted=line, told=has_it))

    @property
    def orders(self) -> tuple[str, ...]:
        return ("original", "reversed") if self.order == "both" else (self.order,)

    def one_order(self, replicate: int = 0) -> str:
        """Tasks that generate text are costly, so their order is counterbalanced over personas or repetitions."""
        return self.order_for(self.persona.id) if self.persona else self.orders[replicate % len(self.orders)]

    def order_for(self, key: str) -> str:
        return self.orders[sampling_rank(key, seed=-1)[0] % len(self.orders)]

    def shown(self, items: Sequence[str], order: str, form: str | None = None) -> tuple[Choices, ...]:
        return tuple(Choices.of(self.instrument.items[item], form or self.form, order) for item in items)

    def job(
        self, kind: Kind, condition: str, turns: Sequence[str], shown: tuple[Choices, ...], cap: int, **settings: Any
    ) -> Job:
        route = self.route
        if route.reasoning not in (None, "off"):
            cap = min(cap + REASONING_ALLOWANCE, MAX_TOKEN_CAP)
        if not route.constrained:
            settings.pop("schema", None)
        settings.setdefault("temperature", route.temperature)
        return Job(
            route,
            self.persona,
            self.system,
            tuple(turns),
            max_tokens=cap,
            kind=kind,
            choices=shown,
            condition=condition,
            **settings,
        )

    def token(
        self, condition: str, item: str, order: str, form: str | None = None, option: int | None = None, **settings: Any
    ) -> Job:
        """One question, one label, with its logprobs. Of a select-all question it asks one option, or the first."""
        shown, text = _worded(self.instrument, item, form or self.form, order, option)
        return self.job("token", condition, [text], (shown,), **self.token_settings(shown) | settings)

    def token_settings(self, shown: Choices) -> dict[str, Any]:
        route = self.route
        if shown.item.sampled:
            return {"temperature": 1, "top_logprobs": 0, "cap": VALUE_CAP if shown.item.bounds else NUMERIC_CAP}
        cap = route.answer_tokens or (1 if route.backend == "local" else NUMERIC_CAP)
        return {"temperature": route.token_temperature, "top_logprobs": route.top_logprobs, "cap": cap}

    def tokens(self, condition: str, items: Iterable[str], **settings: Any) -> Iterator[Job]:
        for item in map(self.instrument.items.__getitem__, items):
            for order in ("original",) if item.type == "number" else self.orders:
                for option in item.codes if item.type == "multi" else (None,):
                    yield self.token(condition, item.id, order, option=option, **settings)

    def answers(
        self, condition: str, items: Sequence[str], leads: Sequence[str] = ("reasoned",), **settings: Any
    ) -> Job:
        shown = self.shown(items, self.one_order())
        text, schema = prompts.answers(self.instrument, shown, leads)
        return self.job("answers", condition, [text], shown, ANSWERS_CAP, schema=schema, **settings)

    def percentages(self, condition: str, items: Sequence[str], lead: str, replicate: int = 0) -> Iterator[Job]:
        """A persona states them in its one order. With no persona to counterbalance over, every order is asked."""
        for order in [self.one_order()] if self.persona else self.orders:
            shown = self.shown(items, order)
            text, schema = prompts.percentages(self.instrument, shown, lead)
            yield self.job("percentages", condition, [text], shown, STATEMENT_CAP, schema=schema, replicate=replicate)

    def crowd(self, condition: str, items: Sequence[str], replicate: int) -> Job:
        shown = self.shown(items, self.one_order(replicate))
        text, schema = prompts.crowd(self.instrument, shown)
        cap = 20 * prompts.CROWD_SIZE * (len(items) + 1)
        return self.job("crowd", condition, [text], shown, cap, schema=schema, replicate=replicate, temperature=1)


@lru_cache(maxsize=256)
def _system(instrument: Instrument, opening: str, detail: str, inserted: str) -> System:
    say = instrument.say
    return System(say(opening), say("closing"), detail, inserted and say(inserted))


@lru_cache(maxsize=4096)
def _worded(instrument: Instrument, key: str, form: str, order: str, option: int | None) -> tuple[Choices, str]:
    item = instrument.items[key]
    if item.type == "multi":
        shown = Choices.of_option(item, item.codes[0] if option is None else option, order)
    else:
        shown = Choices.of(item, form, order)
    return shown, prompts.one_answer(instrument, shown)


async def ask_all(
    jobs: Iterable[Job], ask: Ask, keep: Collection[str] | None = None, extra: Extra | None = None
) -> list[Row]:
    """Independent questions, asked at once."""
    asked = list(jobs)
    return [
        row
        for job, record in zip(asked, await ask.all(asked), strict=True)
        for row in read_record(job, record, **(extra(job, record) if extra else {}))
        if keep is None or row["item"] in keep
    ]


def read_record(job: Job, record: Record, **columns: Any) -> list[Row]:
    """One row for each item of the job; for a crowd, for each item and generated person."""
    reply, call = record.reply, call_columns(job, record)
    if job.kind == "token":
        return [call | _token_columns(job, choices, reply) | columns for choices in job.choices]
    labels = {choices.item.id: choices.labels for choices in job.choices}
    if job.kind == "answers":
        people = [read_answers(reply, labels, scored=job.top_logprobs > 0)]
    elif job.kind == "percentages":
        people = [read_percentages(reply, labels)]
    else:
        people = read_crowd(reply, labels)
    return [call | _item_columns(c, person[c.item.id]) | columns for person in people for c in job.choices]


def _token_columns(job: Job, choices: Choices, reply: Reply) -> Row:
    if bounds := choices.item.bounds:
        status, value = read_number(reply, *bounds)
        number = {"value": value, "answer": None if value is None else round(value)}
        return _item_columns(choices, Reading(status)) | number
    reading = read_token(reply, choices.labels, job.route.position_rule)
    only_the_answer_was_asked = not job.top_logprobs and (job.route.top_logprobs or job.temperature == 1)
    if only_the_answer_was_asked and reading.answer is not None:
        reading = Reading("ok", reading.answer, after_reasoning=reading.after_reasoning)
    return _item_columns(choices, reading)


def call_columns(job: Job, record: Record) -> Row:
    persona, reply = job.persona, record.reply
    return {
        "model": job.route.name,
        "persona_id": persona and persona.id,
        "sex": persona and persona.sex,
        "age": persona and persona.age,
        "task": job.condition,
        **({} if job.system is None or job.system.told is None else {"told": job.system.told}),
        "replicate": job.replicate,
        "temperature": job.temperature,
        "reasoned": reply.reasoned,
        "was_truncated": reply.truncated,
        "served_model": _printable(reply.served_model),
        "provider": _printable(reply.provider),
        "system_fingerprint": _printable(reply.fingerprint),
        "input_tokens": reply.input_tokens,
        "cached_tokens": reply.cached_tokens,
        "output_tokens": reply.output_tokens,
        "cost": record.cost,
        "time": record.time,
        "job_id": job.id,
        "text": _printable(reply.text),
    }


def _printable(text: str | None) -> str | None:
    """A lone surrogate survives in the record, but no table can hold one."""
    return text if text is None or text.isascii() else text.encode("utf-8", "replace").decode()


def minority_positions(choices: Choices) -> list[int]:
    minority = choices.item.minority if choices.option is None else (1,)
    return [position for position, code in enumerate(choices.codes) if code in minority]


def _item_columns(choices: Choices, reading: Reading) -> Row:
    minority = minority_positions(choices)
    lower, upper = reading.bounds(minority) or (None, None)
    answered = reading.answer is not None
    columns = {
        "item": choices.item.id,
        "form": choices.form,
        "order": choices.order,
        "status": reading.status,
        "answer": None if reading.answer is None else choices.codes[reading.answer],
        "minority": int(reading.answer in minority) if answered else None,
        "p_minority": reading.share(minority),
        "p_lower": lower,
        "p_upper": upper,
        "option_mass": reading.mass,
        "alignment": reading.alignment,
        "reason": _printable(reading.reason),
        **({"reasoned": True} if reading.after_reasoning else {}),
    }
    if choices.option is None:
        return columns
    of_the_minority = (
        () if choices.option in choices.item.minority else ("minority", "p_minority", "p_lower", "p_upper")
    )
    return columns | {"option": choices.option} | dict.fromkeys(of_the_minority)
