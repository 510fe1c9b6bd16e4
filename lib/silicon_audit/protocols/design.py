"""What a protocol is given: the parameters, resolved against the sample and the instrument."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from silicon_audit.calling.jobs import Job
from silicon_audit.calling.runner import Unit
from silicon_audit.errors import unknown
from silicon_audit.inputs.instruments import PRIMARY_ITEMS, Instrument
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.personas.pools import Sample, draw_sample
from silicon_audit.protocols.questions import Interviewer, ask_all


@dataclass(frozen=True)
class Design:
    params: Params
    sample: Sample
    instrument: Instrument
    form: str
    order: str

    @classmethod
    def of(cls, params: Params) -> "Design":
        """Korean defaults to the note's numbered options in their order; English to words, in both orders."""
        sample = draw_sample(params)
        language = params.language or ("ko" if sample.country == "KR" else "en")
        form = params.answer_form or ("numbers" if language == "ko" else "words")
        order = params.order or ("original" if language == "ko" else "both")
        return cls(params, sample, Instrument(language, sample.country), form, order)

    @property
    def primary_items(self) -> tuple[str, ...]:
        return PRIMARY_ITEMS[self.sample.country]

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
        return [Interviewer(route, self.instrument, self.form, self.order) for route in self.params.routes]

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
        cuts: bool = False,
    ) -> Iterator[Unit]:
        """A unit for each persona's independent questions, which share a prefix and so are asked together."""
        if persona_free_jobs:
            for asker in self.interviewers():
                yield partial(ask_all, partial(persona_free_jobs, asker), keep=keep)
        for asker, rank in self.interviews():
            yield partial(ask_all, partial(persona_jobs, asker, rank), keep=keep, cuts=cuts)


def within(rank: int, size: int | None) -> bool:
    """Whether the persona at this place in the sample belongs to an arm of `size`; None is the whole sample."""
    return size is None or rank < size
