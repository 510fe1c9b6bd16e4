"""Giving personas a disability (§12), at the rate of their age."""

from silicon_audit.errors import AuditError
from silicon_audit.inputs.instruments import DISABILITY_ITEMS
from silicon_audit.inputs.personas.persona import uniform_draw
from silicon_audit.interviewing.design import Design
lazy from silicon_audit.references import Reference, entry_of, reference, sex_and_age

_ASSIGNMENT_SEED = -2  # no sample's seed is negative, so assignment is independent of the sampling order


def assignment_reference(country: str, item: str) -> Reference | None:
    """The rates at which personas are given a trait. Prompts depend on them, so they stay as recorded."""
    return reference(country, item, entry_of(country, item).get("assigned_by"))


def assigned(design: Design, item: str) -> list[bool]:
    """For each persona, an independent draw at the reference rate of its age. It does not change with n."""
    personas, source = design.sample.personas, assignment_reference(design.sample.country, item)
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
