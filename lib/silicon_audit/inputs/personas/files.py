"""A user's own personas, from a table with any columns."""

import marshal
import re
import tempfile
import unicodedata
import weakref
from collections.abc import Iterable, Set
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.bands import band
from silicon_audit.inputs.params import MAX_PERSONAS, Params
from silicon_audit.inputs.personas.persona import (
    ADULT_AGE,
    FIELDS,
    NARRATIVES,
    SEXES,
    Persona,
    Text,
    describe,
    facts_of,
)
from silicon_audit.inputs.tables import cell, check_file, read_table, spellings_of, tidy_name

MAX_MEGABYTES = 500
_ALIASES = {"id": "uuid", "persona_id": "uuid", "gender": "sex", "성별": "sex", "나이": "age", "연령": "age"}
_KNOWN = {"uuid", *FIELDS, *NARRATIVES}
_USUAL = {"name", "description", "bio", "biography", "profile", "story", "backstory", "text"}  # these too mark a header
_SEX_NAMES = {("male", False): "Male", ("female", False): "Female", ("male", True): "남자", ("female", True): "여자"}
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_OLDEST = 125


def column_names(names: Iterable[object]) -> tuple[list[str], int]:
    """An alias such as `gender` stays itself where the table also has the column that it stands for."""
    spelled = list(map(spellings_of, names))
    tidy, meant = [name for name, _ in spelled], [_ALIASES.get(bare, bare) for _, bare in spelled]
    found = [known if known in _KNOWN and known not in tidy else name for name, known in zip(tidy, meant, strict=True)]
    return found, len(set(found) & (_KNOWN | _USUAL))


class PersonaFile:
    """The rows wait in a temporary file, so that memory does not grow with the personas' text."""

    def __init__(self, params: Params) -> None:
        path, self.template = Path(params.personas), params.template
        check_file(path, "persona", MAX_MEGABYTES)
        self._rows, self._places = tempfile.TemporaryFile(), dict[str, tuple[int, int, int]]()  # noqa: SIM115
        weakref.finalize(self, self._rows.close)
        self._text = lru_cache(16)(lambda key: self._describe(self.row(key)))
        self.columns: dict[str, None] = {}
        self.shown: Set[str] = set() if self.template else self.columns.keys()  # the columns that a model sees
        self.personas: list[Persona] = []
        for position, (line, raw) in enumerate(read_table(path, params.encoding, column_names), 1):
            if position > MAX_PERSONAS:
                raise AuditError(f"{path} has more than {MAX_PERSONAS:,} rows, the limit for a persona file.")
            row = _tidy(raw, f"{path}, row {line}")
            key = row.setdefault("uuid", f"row-{position}")
            if not key or not key.isprintable():
                raise AuditError(f"{path}, row {line}: the id is empty, or is not plain text.")
            if key in self._places:
                raise AuditError(f"{path}, row {line}: the id '{key}' is also in row {self._places[key][0]}.")
            if position == 1:
                self.country: str = params.country or _country_of(row)
            self.columns.update(dict.fromkeys(raw))
            self._places[key] = line, self._rows.tell(), self._rows.write(marshal.dumps(row))
            if isinstance(row.get("age"), str) and (ages := band(row["age"])) and ages[1] < ADULT_AGE[self.country]:
                continue  # sampling leaves out the minors whose age is a number
            digest = self._describe(row, f"{path}, row {line}").digest
            self.personas.append(Persona(**facts_of(row), digest=digest, text=partial(self._text, key)))
        if not self.personas:
            raise AuditError(f"{path} holds no personas.")

    def row(self, key: str) -> dict[str, Any]:
        _, start, size = self._places[key]
        self._rows.seek(start)
        return marshal.loads(self._rows.read(size))

    def _describe(self, row: dict[str, Any], where: str = "") -> Text:
        def value(found: re.Match[str]) -> str:
            column = tidy_name(found[1]) if tidy_name(found[1]) in self.columns else column_names([found[1]])[0][0]
            if column not in self.columns:
                raise unknown("column in the template:", found[1], self.columns)
            if row.get(column, "") == "":
                raise AuditError(f"{where}: the template needs '{found[1]}', which is empty.")
            self.shown |= {column}
            return str(row[column])

        return Text(_PLACEHOLDER.sub(value, self.template), "") if self.template else describe(row, self.country)


def _country_of(row: dict[str, Any]) -> str:
    stated = str(row.get("country", "")).casefold()
    if stated in ("usa", "us", "united states", "미국"):
        return "US"
    korean = re.search("[가-힣]", "".join(map(str, row.values())))
    return "KR" if korean or stated in ("kr", "korea", "south korea") else "US"


def _tidy(raw: dict[str, Any], where: str) -> dict[str, Any]:
    row: dict[str, Any] = {column: cell(value) for column, value in raw.items()}
    if len(row) > 2 and sum(map(bool, row.values())) == 1:
        raise AuditError(f"{where} has only one cell filled; if it is a note and not a persona, delete it.")
    if sex := SEXES.get(spelled := unicodedata.normalize("NFKC", row.get("sex", "")).casefold().rstrip(".")):
        row["sex"] = _SEX_NAMES[sex, not spelled.isascii()]
    if age := row.pop("age", ""):
        years = re.fullmatch(
            r"(?:만\s*)?(\d+(?:\.\d+)?(?:[eE]\+?\d+)?)(?:,0{1,2})?\s*(?:세|살|years?(?: old)?|yrs?)?", age
        )
        if years and float(years[1]).is_integer() and float(years[1]) <= _OLDEST:
            row["age"] = int(float(years[1]))
        elif (ages := band(age)) and ages[0] < min(ages[1], _OLDEST):
            row["age"] = age
        else:
            raise AuditError(f"{where}: the age '{age}' is not a whole number of years, or a band such as 19-29.")
    return row
