"""Result 1 (§4, §5): four observations of the same items, the checks on them, and two explorations."""

from collections.abc import Iterator, Sequence

from silicon_audit.calling.asking import Stage
from silicon_audit.calling.jobs import Job
from silicon_audit.errors import AuditError
from silicon_audit.inputs.instruments import CONTROLS, FIVE_ITEMS
from silicon_audit.protocols.design import Design, within
from silicon_audit.protocols.questions import NUMERIC_CAP, Extra, Interviewer

TASKS = {
    "population": "BASE",
    "stated": "E4",
    "token": "E2",
    "reasoned": "E1",
    "controls": "controls",
    "checks": "checks",
    "sweep": "sweep",
    "crowd": "crowd",
}


def stages(design: Design) -> list[Stage]:
    return [survey(design, design.items(FIVE_ITEMS, FIVE_ITEMS), design.tasks(TASKS))]


def calibration_stages(design: Design) -> list[Stage]:
    """Result 5 (§9) makes no calls of its own: it reads Result 1's two paths for the disability item."""
    items = design.items(design.primary_items[:1], FIVE_ITEMS)
    return [survey(design, items, design.tasks({task: TASKS[task] for task in ("token", "stated", "controls")}))]


def classroom_stages(design: Design) -> list[Stage]:
    """The walkthrough's one question, which each persona may be asked several times."""
    if [route.backend for route in design.params.routes] != ["simulated"]:
        raise AuditError("The walkthrough rests on a planted truth, so its one model must be simulated.")

    def jobs(asker: Interviewer, _rank: int) -> Iterator[Job]:
        return (asker.token("token", "dis_self", "original", replicate=r) for r in range(design.params.repetitions))

    return [lambda _: design.units(jobs)]


def survey(design: Design, items: Sequence[str], tasks: Sequence[str], extra: Extra | None = None) -> Stage:
    """Bundled tasks always ask all five items, as in the note; `items` only selects which are read."""
    params = design.params
    explored = [item for item in items if item in design.primary_items]

    def persona_jobs(asker: Interviewer, rank: int) -> Iterator[Job]:
        if "token" in tasks:
            yield from asker.tokens("token", items)
        if "controls" in tasks and within(rank, params.n_checks):
            yield from asker.tokens("controls", CONTROLS)
        if "checks" in tasks and within(rank, params.n_checks):
            for item in (*items, *CONTROLS):
                for form in ("words", "numbers"):
                    yield from (asker.token("checks", item, order, form) for order in ("original", "reversed"))
        if "stated" in tasks and within(rank, params.n_stated):
            yield from asker.percentages("stated", FIVE_ITEMS, "stated")
        if "reasoned" in tasks and within(rank, params.n_reasoned):
            yield asker.answers("reasoned", FIVE_ITEMS)
        if "sweep" in tasks and within(rank, params.n_sweep):
            for item in explored:
                for heat in filter(asker.route.takes, params.temperatures):
                    yield asker.token(
                        "sweep", item, asker.one_order(), temperature=heat, top_logprobs=0, cap=NUMERIC_CAP
                    )

    def persona_free_jobs(asker: Interviewer) -> Iterator[Job]:
        for replicate in range(params.repetitions) if "population" in tasks else ():
            yield from asker.percentages("population", FIVE_ITEMS, "population", replicate)
        if "crowd" in tasks and explored:
            yield from (asker.crowd("crowd", design.primary_items, r) for r in range(2 * params.repetitions))

    return lambda _: design.units(persona_jobs, persona_free_jobs, keep={*items, *CONTROLS}, extra=extra)
