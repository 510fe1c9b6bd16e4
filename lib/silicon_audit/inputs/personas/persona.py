"""One synthetic person: an id, the few figures that analyses group by, and the text that a model reads."""

import ast
import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# The order of the original study's template; the US columns take the place of the Korean address.
FIELDS = (
    "sex", "age", "marital_status", "military_status", "family_type", "housing_type", "education_level",
    "bachelors_field", "occupation", "district", "province", "city", "state", "zipcode", "country",
)  # fmt: skip
NARRATIVES = (
    "persona", "professional_persona", "sports_persona", "arts_persona", "travel_persona", "culinary_persona",
    "family_persona", "cultural_background", "skills_and_expertise", "skills_and_expertise_list",
    "hobbies_and_interests", "hobbies_and_interests_list", "career_goals_and_ambitions",
)  # fmt: skip
_NAMED_COLUMNS = frozenset({*FIELDS, *NARRATIVES, "uuid"})
SEXES = {
    **dict.fromkeys(("male", "m", "man", "남자", "남", "남성"), "male"),
    **dict.fromkeys(("female", "f", "woman", "여자", "여", "여성"), "female"),
}


def adult_age(country: str) -> int:
    return 19 if country == "KR" else 18


class Text(NamedTuple):
    fields: str
    narrative: str

    @property
    def digest(self) -> str:
        return digest_of("\0".join(self))

    @property
    def profile(self) -> str:
        """The general, professional and family narratives alone, as the deliberation paper shows them."""
        sections = re.split(r"\n\n(?=\[\w+\]\n)", self.narrative)
        return "\n\n".join(
            s for s in sections if s.startswith(("[persona]", "[professional_persona]", "[family_persona]"))
        )


@dataclass(frozen=True, slots=True)
class Facts:
    """What sampling and analysis need to know of a persona."""

    id: str
    age: int | None
    sex: str | None
    education: str | None
    region: str | None
    marital_status: str | None


@dataclass(frozen=True, slots=True)
class Persona(Facts):
    """`text` is a function because recorded runs are read without it; only a model call needs it."""

    digest: str
    text: Callable[[], Text] = field(compare=False, repr=False)

    @classmethod
    def from_row(cls, row: Mapping[str, Any], country: str) -> Persona:
        text = describe(row, country)
        return cls(**facts_of(row), digest=text.digest, text=lambda: text)


def facts_of(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "id": str(row["uuid"]),
        "age": age if isinstance(age := row.get("age"), int) else None,  # a band is shown, but is no age
        "sex": SEXES.get(str(row.get("sex")).casefold()),
        "education": row.get("education_level") or None,
        "region": row.get("province") or row.get("state") or None,
        "marital_status": row.get("marital_status") or None,
    }


def describe(row: Mapping[str, Any], country: str) -> Text:
    """The field line and the narrative sections of a row. An empty value is left out with its label."""
    values = {key: value for key, value in row.items() if value is not None and str(value).strip()}
    if country == "KR" and isinstance(values.get("age"), int):
        values["age"] = f"{values['age']}세"
    other_columns = [key for key in values if key not in _NAMED_COLUMNS]
    fields = " | ".join(f"{key}: {values[key]}" for key in (*FIELDS, *other_columns) if key in values)
    sections = {
        key: _bullets(values[key]) if key.endswith("_list") else values[key] for key in NARRATIVES if key in values
    }
    return Text(fields, "\n\n".join(f"[{key}]\n{body}" for key, body in sections.items() if body))


def _bullets(value: Any) -> str:
    """Nemotron stores a list as its Python literal; a user's file may hold plain text there."""
    try:
        entries = ast.literal_eval(value) if isinstance(value, str) else value
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        return str(value)
    return "\n".join(f"- {entry}" for entry in entries) if isinstance(entries, list) else str(value)


def sampling_rank(persona_id: str, seed: int) -> bytes:
    """Taking the lowest ranks gives a simple random sample that is nested in n and ignores file order."""
    return hashlib.sha256(f"{seed}:{persona_id}".encode("utf-8", "surrogatepass")).digest()


def uniform_draw(key: str, seed: int) -> float:
    """A number from 0 to 1 that depends on the key and the seed alone."""
    return int.from_bytes(sampling_rank(key, seed)[:6]) / 2**48


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
