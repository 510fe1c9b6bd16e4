"""The demographic groups that the human benchmarks report, and the cells that a balanced sample should fill."""

from itertools import product

from silicon_audit.inputs.bands import band
from silicon_audit.inputs.personas import cells
from silicon_audit.inputs.personas.persona import Facts

_PEWS_EDUCATION = {
    "high school or less": ["less than high school", "high school"],
    "some college": ["some college"],
    "college graduate": ["bachelors", "graduate"],
}
_EDUCATION = cells.GROUPS["education"] | _PEWS_EDUCATION
GROUPS = {
    "sex": ("male", "female"),
    "education": tuple(_EDUCATION),
    "region": tuple(name for regions in cells.GROUPS["regions"].values() for name in regions),
    "marital": tuple(cells.GROUPS["marital"]),
}


def all_cells(country: str) -> list[cells.Cell]:
    """160 for Korea, and 128 for the United States."""
    axes = GROUPS["sex"], cells.age_bands(country), cells.GROUPS["education"], cells.GROUPS["regions"][country]
    return [cells.Cell(*cell) for cell in product(*axes)]


def in_group(person: Facts, axis: str, group: str) -> bool:
    if axis == "age" and (ages := band(group)):
        return person.age is not None and ages[0] <= person.age <= ages[1]
    if axis == "education":
        return cells.schooling_of(person) in _EDUCATION[group]
    if axis == "marital":
        return cells.marital_group(person) == group
    return axis == "overall" or group == (person.sex if axis == "sex" else cells.region_of(person))
