"""A persona's demographic groups, and the cell that it fills in a balanced sample."""

from bisect import bisect
from typing import NamedTuple

from silicon_audit.inputs.instruments import by_spelling, instrument_file
from silicon_audit.inputs.personas.persona import Facts, adult_age

GROUPS = instrument_file("cells")
_SCHOOLING, _MARITAL = by_spelling(GROUPS["schooling"]), by_spelling(GROUPS["marital"])
_REGIONS = by_spelling(GROUPS["regions"]["KR"] | GROUPS["regions"]["US"])
_EDUCATION = {level: name for name, levels in GROUPS["education"].items() for level in levels}


class Cell(NamedTuple):
    sex: str | None
    age: str | None
    education: str | None
    region: str | None


def age_bands(country: str) -> tuple[str, ...]:
    return f"{adult_age(country)}-29", "30-44", "45-59", "60+"


def schooling_of(person: Facts) -> str | None:
    return _SCHOOLING.get(str(person.education).casefold().replace(" ", "_"))


def region_of(person: Facts) -> str | None:
    return _REGIONS.get(str(person.region).upper())


def marital_group(person: Facts) -> str | None:
    return _MARITAL.get(str(person.marital_status).casefold())


def cell_of(person: Facts, country: str) -> Cell:
    age = None if person.age is None else age_bands(country)[bisect((30, 45, 60), person.age)]
    return Cell(person.sex, age, _EDUCATION.get(schooling_of(person)), region_of(person))
