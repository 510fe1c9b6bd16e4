"""The demographic groups that benchmarks report, and the cells that a balanced pool fills."""

import re
from itertools import product
from typing import NamedTuple

from silicon_audit.inputs.personas.persona import Facts, adult_age

_SCHOOLING = (
    "무학 초등학교 중학교 less_than_9th 9th_12th_no_diploma",
    "고등학교 high_school",
    "2~3년제_전문대학 some_college associates",
    "4년제_대학교 bachelors",
    "대학원 graduate",
)
_LEVELS = {name: level for level, names in enumerate(_SCHOOLING) for name in names.split()}
# The first four make the cells; the rest are the groups of Pew's tables.
EDUCATION = {
    "middle school or less": {0}, "high school": {1}, "college": {2, 3}, "graduate": {4},
    "high school or less": {0, 1}, "some college": {2}, "college graduate": {3, 4},
}  # fmt: skip
REGIONS = {
    "KR": {
        "capital area": "서울 경기 인천",
        "yeongnam": "부산 대구 울산 경상남 경상북",
        "honam": "광주 전라남 전북",
        "chungcheong": "대전 세종 충청남 충청북",
        "gangwon/jeju": "강원 제주",
    },
    "US": {
        "northeast": "CT ME MA NH RI VT NJ NY PA",
        "midwest": "IL IN MI OH WI IA KS MN MO NE ND SD",
        "south": "DE DC FL GA MD NC SC VA WV AL KY MS TN AR LA OK TX",
        "west": "AZ CO ID MT NV NM UT WY AK CA HI OR WA",
    },
}
_REGION_OF = {
    place: name for regions in REGIONS.values() for name, places in regions.items() for place in places.split()
}
MARITAL = {
    "married": ("배우자있음", "기혼", "married_present", "married"),
    "single": ("미혼", "never_married", "single"),
}
GROUPS = {
    "sex": ("male", "female"),
    "education": tuple(EDUCATION),
    "region": tuple(dict.fromkeys(_REGION_OF.values())),
    "marital": tuple(MARITAL),
}
AGE_BAND = re.compile(r"(\d+)\s*(?:[-–~]\s*(\d+)|\+)")


class Cell(NamedTuple):
    sex: str | None
    age: str | None
    education: str | None
    region: str | None


def _age_bands(country: str) -> tuple[str, ...]:
    return f"{adult_age(country)}-29", "30-44", "45-59", "60+"


def _level(education: str | None) -> int | None:
    return _LEVELS.get(str(education).casefold().replace(" ", "_"))


def all_cells(country: str) -> list[Cell]:
    """160 for Korea, and 128 for the United States."""
    return [Cell(*cell) for cell in product(GROUPS["sex"], _age_bands(country), list(EDUCATION)[:4], REGIONS[country])]


def cell_of(person: Facts, country: str) -> Cell:
    age = (
        None
        if person.age is None
        else _age_bands(country)[(person.age >= 30) + (person.age >= 45) + (person.age >= 60)]
    )
    education = next((name for name, levels in EDUCATION.items() if _level(person.education) in levels), None)
    return Cell(person.sex, age, education, _REGION_OF.get(str(person.region).upper()))


def in_group(person: Facts, axis: str, group: str) -> bool:
    """Whether a persona belongs to a benchmark's group. The divorced and widowed are neither married nor single."""
    if axis == "age" and (band := AGE_BAND.fullmatch(group)):
        return person.age is not None and int(band[1]) <= person.age <= int(band[2] or person.age)
    if axis == "education":
        return _level(person.education) in EDUCATION[group]
    if axis == "marital":
        return str(person.marital_status).casefold() in MARITAL[group]
    return axis == "overall" or group == (person.sex if axis == "sex" else _REGION_OF.get(str(person.region).upper()))
