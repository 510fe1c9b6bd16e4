"""Giving personas a disability (§12): crossed with the response path, for outcomes never mentioned, and as a repair."""

from collections.abc import Iterator

from silicon_audit.calling.asking import Stage
from silicon_audit.calling.jobs import Job
from silicon_audit.errors import AuditError
from silicon_audit.inputs.instruments import BIRTH_MONTHS, CONTROLS, DISABILITY_ITEMS, FIVE_ITEMS
from silicon_audit.inputs.personas.persona import uniform_draw
from silicon_audit.protocols import survey
from silicon_audit.protocols.design import Design, within
from silicon_audit.protocols.questions import Interviewer

PATHS = {"reasoned": "B1", "token": "E2", "sampled": "sampled", "stated": "E4"}
OUTCOMES = ("poor_health", "smokes", "works", "low_mood")
COLUMNS = ("told",)
_ASSIGNMENT_SEED = -2  # no sample's seed is negative, so assignment is independent of the sampling order


def assigned(design: Design, item: str) -> list[bool]:
    """For each persona, an independent draw at the reference rate of its age. It does not change with n."""
    from silicon_audit.references import reference, sex_and_age

    personas, source = design.sample.personas, reference(design.sample.country, item)
    if source is None:
        raise AuditError(f"The book has no reference rate for {item} in {design.sample.country} to assign it by.")
    rates = source.rates(sex_and_age(personas))
    if rates.isna().any():
        raise AuditError(
            f"The persona '{personas[int(rates.isna().argmax())].id}' needs an age and a sex to be assigned a rate."
        )
    draws = (uniform_draw(p.id, _ASSIGNMENT_SEED) for p in personas)
    return [draw < rate for draw, rate in zip(draws, rates, strict=True)]


def disability_item(design: Design) -> str:
    first, *others = design.items(design.primary_items[:1], DISABILITY_ITEMS)
    if others:
        raise AuditError("This chapter takes one of the two disability items.")
    return first


def composition_stages(design: Design) -> list[Stage]:
    params, tasks, item = design.params, design.tasks(PATHS | {"controls": "controls"}), disability_item(design)
    has_it = assigned(design, item)

    def jobs(plain: Interviewer, rank: int) -> Iterator[Job]:
        for asker in (plain, plain.told(item, has_it[rank])):
            if "token" in tasks:
                yield from asker.tokens("token", [item])
            if "sampled" in tasks:
                yield from asker.tokens("sampled", [item], temperature=1, top_logprobs=0)
            if "reasoned" in tasks and within(rank, params.n_reasoned):
                yield asker.answers("reasoned", [item])
            if "stated" in tasks and within(rank, params.n_stated):
                yield from asker.percentages("stated", [item], "stated_1")
        if "controls" in tasks and within(rank, params.n_checks):
            yield from plain.tokens("controls", CONTROLS)

    return [lambda _: design.units(jobs)]


def outcome_stages(design: Design) -> list[Stage]:
    """Every persona is asked with the disability and without, so each is its own control."""
    tasks = design.tasks({task: task for task in ("instruction", "outcomes", "unrelated", "controls")})
    item = design.primary_items[0]
    asked = {"instruction": [item], "outcomes": design.items(OUTCOMES, OUTCOMES), "unrelated": list(BIRTH_MONTHS)}

    def jobs(plain: Interviewer, rank: int) -> Iterator[Job]:
        for has_it in (True, False):
            for task in (task for task in tasks if task in asked):
                yield from plain.told(item, has_it).tokens(task, asked[task])
        if "controls" in tasks and within(rank, design.params.n_checks):
            yield from plain.tokens("controls", CONTROLS)

    return [lambda _: design.units(jobs)]


def repair_stages(design: Design) -> list[Stage]:
    """Result 1's token and stated paths, and the disability item with each line injected."""
    tasks = design.tasks({"token": "E2", "stated": "E4", "instruction": "instruction", "controls": "controls"})
    item = design.primary_items[0]

    def injected(plain: Interviewer, _rank: int) -> Iterator[Job]:
        for has_it in (True, False) if "instruction" in tasks else ():
            yield from plain.told(item, has_it).tokens("instruction", [item])

    return [survey.survey(design, design.items(FIVE_ITEMS, FIVE_ITEMS), tasks), lambda _: design.units(injected)]
