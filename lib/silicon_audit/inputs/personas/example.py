"""The `example` pool: generated people, for trying the tools with no download.

Korean ages and sexes follow the December 2025 resident register. The US margins are illustrative, and so is
everything else; other countries take the US's. The fields are drawn independently,
so the pool describes no real population.
"""

import csv
import random
from itertools import accumulate
from typing import Any

from silicon_audit.paths import DATA

_WORDS: dict[str, dict[str, Any]] = {
    "KR": {
        "sex": {"male": "남자", "female": "여자"},
        "marital_status": ["배우자있음", "배우자있음", "배우자있음", "미혼", "이혼"],
        "education_level": ["중학교", "고등학교", "고등학교", "2~3년제 전문대학", "4년제 대학교", "대학원"],
        "occupation": ["사무원", "판매원", "운전원", "조리사", "교사", "농업인", "무직"],
        "province": ["서울", "경기", "경기", "부산", "대구", "광주", "대전", "강원"],
        "pastimes": ["등산", "요리", "독서", "낚시", "사진", "텃밭 가꾸기", "노래", "바둑"],
        "story": "이 사람의 취미는 {}, {}입니다.",
    },
    "US": {
        "sex": {"male": "Male", "female": "Female"},
        "marital_status": ["married_present", "married_present", "never_married", "never_married", "divorced"],
        "education_level": [
            "9th_12th_no_diploma",
            "high_school",
            "high_school",
            "some_college",
            "bachelors",
            "graduate",
        ],
        "occupation": ["clerk", "cashier", "driver", "cook", "teacher", "farmer", "not_in_workforce"],
        "state": ["CA", "TX", "FL", "NY", "OH", "GA", "WA", "IA"],
        "pastimes": ["hiking", "cooking", "reading", "fishing", "photography", "gardening", "singing", "chess"],
        "story": "This person enjoys {} and {}.",
    },
}


def _margins(country: str) -> dict[tuple[str, int], int]:
    if country != "KR":
        return {(sex, age): min(30, 92 - age) for sex in ("male", "female") for age in range(18, 91)}
    with (DATA / "reference" / "korea-population-2025.csv").open(encoding="utf-8") as file:
        return {
            (r["sex"], int(r["age_min"])): int(r["population"]) for r in csv.DictReader(file) if int(r["age_min"]) >= 19
        }


def example_rows(country: str, n: int, seed: int) -> list[dict[str, Any]]:
    """`n` adults; a smaller n gives the first of the same people."""
    words, margins = _WORDS.get(country), _margins(country)
    words = words or {key: value for key, value in _WORDS["US"].items() if key != "state"}
    cells, cumulative = list(margins), list(accumulate(margins.values()))
    columns = [key for key in ("marital_status", "education_level", "occupation", "province", "state") if key in words]
    draw, rows = random.Random(f"{country}:{seed}"), []
    for index in range(n):
        sex, age = draw.choices(cells, cum_weights=cumulative)[0]
        row = {"uuid": f"example-{country}-{seed}-{index}".lower(), "sex": words["sex"][sex], "age": age}
        row |= {key: draw.choice(words[key]) for key in columns}
        rows.append(row | {"persona": words["story"].format(*draw.sample(words["pastimes"], 2))})
    return rows
