"""Result 1 (§4, §5): four observations of the same items, the checks on them, and two explorations."""

from collections.abc import Iterator
from functools import partial

from silicon_audit.instruments import CONTROLS, FIVE_ITEMS
from silicon_audit.jobs import Job
from silicon_audit.protocols.design import Design, within
from silicon_audit.protocols.questions import NUMERIC_CAP, Interviewer, ask_all
from silicon_audit.runner import Unit

TASKS = {
    "population": "BASE",
    "stated": "E4",
    "token": "E2",
    "reasoned": "E1",
    "checks": "checks",
    "sweep": "sweep",
    "crowd": "crowd",
}


def units(design: Design, offered: tuple[str, ...] = tuple(TASKS)) -> Iterator[Unit]:
    params, items = design.params, design.items(FIVE_ITEMS, FIVE_ITEMS)
    tasks = design.tasks({name: TASKS[name] for name in offered})
    explored = [item for item in items if item in design.primary_items] or items

    def persona_jobs(asker: Interviewer, rank: int) -> Iterator[Job]:
        if "token" in tasks:
            yield from (asker.token("token", item, order) for item in items for order in asker.orders)
        if "checks" in tasks and within(rank, params.n_checks):
            for item in (*items, *CONTROLS):
                for form in ("words", "numbers"):
                    yield from (asker.token("checks", item, order, form) for order in ("original", "reversed"))
        if "stated" in tasks and within(rank, params.n_stated):
            yield asker.percentages("stated", items, "stated")
        if "reasoned" in tasks and within(rank, params.n_reasoned):
            yield asker.answers("reasoned", items)
        if "sweep" in tasks and within(rank, params.n_sweep):
            for item in explored:
                for heat in params.temperatures:
                    yield asker.token("sweep", item, asker.one_order(), temperature=heat, top_logprobs=0, cap=NUMERIC_CAP)

    def persona_free_jobs(asker: Interviewer) -> Iterator[Job]:
        for replicate in range(params.repetitions):
            if "population" in tasks:
                yield asker.percentages("population", items, "population", replicate)
        for replicate in range(2 * params.repetitions):
            if "crowd" in tasks:
                yield asker.crowd("crowd", explored, replicate)

    for interviewer in design.interviewers():
        yield partial(ask_all, partial(persona_free_jobs, interviewer))
        for rank, persona in enumerate(design.sample.personas):
            yield partial(ask_all, partial(persona_jobs, interviewer.framed(persona, params.detail), rank))
