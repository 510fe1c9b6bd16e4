"""What a protocol is given: the parameters, resolved against the sample and the instrument."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from silicon_audit.calling.asking import Ask, Keyed, Row, Unit
from silicon_audit.errors import unknown
from silicon_audit.inputs.instruments import FIVE_ITEMS, PRIMARY_ITEMS, Instrument, Item
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.personas.files import Rows
from silicon_audit.inputs.personas.pools import Sample, draw_sample
from silicon_audit.inputs.user_items import read_questionnaire
from silicon_audit.inputs.user_rates import Rates, read_rates, with_minority
from silicon_audit.interviewing.questions import Extra, Interviewer, ask_all
from silicon_audit.providers.jobs import Job


@dataclass(frozen=True)
class Design[P: Params]:
    params: P
    sample: Sample
    instrument: Instrument
    form: str
    order: str
    user_items: dict[str, Item]  # from the user's questionnaire
    user_rates: dict[str, list[Rates]]  # from the user's reference file
    notes: Sequence[str] = ()  # what was left out of it

    @classmethod
    def of(cls, params: P, items: dict[str, Item] | None = None, rows: Rows | None = None) -> Design:
        """Korean defaults to the note's numbered options in their order; English to words, in both orders.

        `items` stands in for the questionnaire's, and `rows` for those of a persona file.
        """

        def questions(language: str) -> dict[str, Item]:
            if items is not None or not params.questionnaire:
                return items or {}
            return read_questionnaire(Path(params.questionnaire), params.encoding, language)

        asked, chosen = questions(params.language or "en"), {item.casefold() for item in params.items or ()}
        sample = draw_sample(params, [item for item in asked.values() if not chosen or item.id in chosen], rows)
        language = params.language or ("ko" if sample.country == "KR" else "en")
        form = params.answer_form or ("numbers" if language == "ko" else "words")
        order = params.order or ("original" if language == "ko" else "both")
        instrument = Instrument(language, sample.country)
        if language != (params.language or "en"):  # the personas settle it, and with it the words for yes and no
            asked = questions(language)
        rates, notes = {}, list[str]()
        if params.reference:
            audited = asked or {key: instrument.items[key] for key in FIVE_ITEMS}
            rates = read_rates(Path(params.reference), params.encoding, audited, sample, notes)
        asked = {key: with_minority(item, rates.get(key, [])) for key, item in asked.items()}
        instrument.items |= asked
        return cls(params, sample, instrument, form, order, asked, rates, notes)

    @property
    def primary_items(self) -> tuple[str, ...]:
        return PRIMARY_ITEMS.get(self.sample.country, PRIMARY_ITEMS["US"])

    @property
    def audited_items(self) -> list[str]:
        """The chosen ones of the user's questions, or else of the book's five."""
        known = list(self.user_items or FIVE_ITEMS)
        return self.items(known, known)

    def items(self, default: Sequence[str], allowed: Sequence[str]) -> list[str]:
        """The chosen items, in the instrument's order."""
        chosen = [item.casefold() for item in self.params.items or default]
        for item in chosen:
            if item not in allowed:
                raise unknown("item", item, allowed)
        return [item for item in allowed if item in chosen]

    def tasks(self, codes: Mapping[str, str]) -> list[str]:
        """The chosen tasks' names. `codes` maps each name to the note's code, which selects it too."""
        names = {name: name for name in codes} | {code: name for name, code in codes.items()}
        folded = {key.casefold(): name for key, name in names.items()}
        for task in self.params.tasks or ():
            if task.casefold() not in folded:
                raise unknown("task", task, names)
        chosen = {folded[task.casefold()] for task in self.params.tasks or codes}
        return [name for name in codes if name in chosen]

    def interviewers(self) -> list[Interviewer]:
        """One for each model, with no persona and no system message yet."""
        file = self.sample.file
        return [Interviewer(route, self.instrument, self.form, self.order, file=file) for route in self.params.routes]

    def interviews(self) -> Iterator[tuple[Interviewer, int]]:
        """Each model with each persona, and that persona's place in the sample."""
        for interviewer in self.interviewers():
            for rank, persona in enumerate(self.sample.personas):
                yield interviewer.framed(persona, self.params.detail), rank

    def units(
        self,
        persona_jobs: Callable[[Interviewer, int], Iterable[Job]],
        persona_free_jobs: Callable[[Interviewer], Iterable[Job]] | None = None,
        keep: Collection[str] | None = None,
        extra: Extra | None = None,
    ) -> Iterator[Unit]:
        """A unit for each persona's independent questions, which share a prefix and so are asked together."""

        async def in_general(asker: Interviewer, ask: Ask) -> list[Row]:
            return await ask_all(persona_free_jobs(asker) if persona_free_jobs else (), ask, keep, extra)

        async def interview(asker: Interviewer, rank: int, ask: Ask) -> list[Row]:
            jobs = persona_jobs(asker.framed(self.sample.personas[rank], self.params.detail), rank)
            return await ask_all(jobs, ask, keep, extra)

        for asker in self.interviewers() if persona_free_jobs else ():
            yield Keyed(asker.route.name, partial(in_general, asker))
        for asker in self.interviewers():
            name = asker.route.name
            for rank, p in enumerate(map(asker.worded, self.sample.personas)):
                yield Keyed(f"{name}:{rank}:{p.id}:{p.digest}:{p.sex}:{p.age}", partial(interview, asker, rank))


def within(rank: int, size: int | None) -> bool:
    """Whether the persona at this place in the sample belongs to an arm of `size`; None is the whole sample."""
    return size is None or rank < size
