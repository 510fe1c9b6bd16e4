"""A user's own personas, from a table with any columns."""

import marshal
import re
import tempfile
import unicodedata
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.bands import band
from silicon_audit.inputs.columns import column_named, id_column, is_bookkeeping, may_be_id, weight_column
from silicon_audit.inputs.fields import MAX_PERSONAS
from silicon_audit.inputs.instruments import SPELLINGS, Item, by_spelling
from silicon_audit.inputs.missing import is_missing, negative_codes
from silicon_audit.inputs.params import NONE, Params
from silicon_audit.inputs.personas.countries import KoreanText, country_of, is_korean
from silicon_audit.inputs.personas.persona import (
    FIELDS,
    NARRATIVES,
    SEXES,
    Persona,
    Text,
    adult_age,
    describe,
    facts_of,
)
from silicon_audit.inputs.personas.templates import Template
from silicon_audit.inputs.tables import as_typed, cell, check_file, folded, open_table, spellings_of, tidy_name
from silicon_audit.inputs.user_items import item_id

MAX_MEGABYTES = 500
OLDEST = 125
_ALIASES = by_spelling(SPELLINGS["personas"])
_KNOWN = {"uuid", *FIELDS, *NARRATIVES}
_SEX_NAMES = {("male", False): "Male", ("female", False): "Female", ("male", True): "남자", ("female", True): "여자"}
_ANSWER_SUFFIX = r"(_(text|label|code|answer|other|num|cat|r|recoded?))?"
_COUNTRY_COLUMNS = ("country", "country_of_residence", "country_name", "cntry", "국가", "거주국")
_AGE_CODES = (77, 88, 97, 98, 99)

Rows = Iterable[tuple[int, Mapping[str, Any]]]


def column_names(names: Iterable[object]) -> tuple[list[str], int]:
    """An alias such as `gender` stays itself where the table also has the column that it stands for."""
    typed = list(names)
    spelled = list(map(spellings_of, typed))
    tidy, meant = [name for name, _ in spelled], [_ALIASES.get(bare.rstrip("?:"), bare) for _, bare in spelled]
    found = [known if known in _KNOWN and known not in tidy else name for name, known in zip(tidy, meant, strict=True)]
    return found, as_typed(typed)[1]


def _column_name(name: str) -> str:
    return column_names([name])[0][0]


class PersonaFile:
    """The rows wait in a temporary file, so that memory does not grow with the personas' text.

    `rows` stands in for the file's. `asked` are the questions whose answers no model may see.
    """

    def __init__(self, params: Params, asked: Sequence[Item] = (), rows: Rows | None = None) -> None:
        self.params, self.path = params, Path(params.personas)
        self._rows, self._places = tempfile.TemporaryFile(), dict[str, tuple[int, int, int]]()  # noqa: SIM115
        weakref.finalize(self, self._rows.close)
        self.columns: dict[str, None] = {}
        self.left_out = Counter[str]()  # rows, by the reason
        self.missing = Counter[str]()  # values, by column
        self._wording: dict[str, str] = {}  # by column, where the file words it as a question
        self._id: str | None = None
        self._store(self._file_rows() if rows is None else self._named(rows))
        if not self._places:
            raise AuditError(f"{self.path} holds no personas.")
        if self._id is None and params.id_column != NONE:
            self._find_id()
        self.weight = weight_column(self.columns, params.weight, str(self.path)) if rows is None else None
        self.hidden = {column: reason for column in self.columns if (reason := self._why_hidden(column, asked))}
        chosen = [self._column(name) for name in params.persona_columns or ()] if rows is None else []
        self._plain = {column for column in chosen or self.columns if column not in self.hidden}
        self._templates = {text: Template(text, self._column) for route in params.routes if (text := route.template)}
        stated = {name for name in self._countries if not name.startswith("-")}
        country = country_of(stated, params.country, str(self.path))
        self.country = self._korean.country(str(self.path)) if country is None else country
        self._text = lru_cache(16)(lambda key, template: self._describe(self.row(key), template))
        self.personas = [persona for key in self._places if (persona := self._persona(key))]
        self._check_ages()

    def shown(self, template: str | None) -> set[str]:
        """The columns that a model sees."""
        return self._templates[template].columns if template else self._plain

    def worded(self, persona: Persona, template: str | None) -> Persona:
        if template == self.params.template:
            return persona
        text = partial(self._text, persona.id, template)
        return replace(persona, digest=text().digest, text=text)

    def row(self, key: str) -> dict[str, Any]:
        """Without its missing values."""
        _, start, size = self._places[key]
        self._rows.seek(start)
        row = marshal.loads(self._rows.read(size)) | {"uuid": key}
        return {column: value for column, value in row.items() if value not in self._codes.get(column, ())}

    def _file_rows(self) -> Rows:
        check_file(self.path, "persona", MAX_MEGABYTES)
        layout, rows = open_table(self.path, self.params.encoding, column_names)
        self._wording = dict(zip(column_names(layout.header)[0], layout.wording, strict=False))
        renamed = {}
        for name in ("age", "sex"):
            fitting = [column for column, text in self._wording.items() if _column_name(text.rstrip("?: ")) == name]
            if fitting and name not in self._wording:
                renamed[fitting[0]] = name
                self._wording[name] = fitting[0]  # so that its first name still finds it
        return ((line, {renamed.get(column, column): value for column, value in row.items()}) for line, row in rows)

    @staticmethod
    def _named(rows: Rows) -> Rows:
        names = lru_cache(lambda header: column_names(header)[0])
        return ((line, dict(zip(names(tuple(row)), row.values(), strict=True))) for line, row in rows)

    def _store(self, rows: Rows) -> None:
        signed, self._countries, self._korean = defaultdict[str, set[str]](set), set[str](), KoreanText()
        named = [] if self.params.humans else self.params.missing
        missing = {
            _column_name(name): set(map(folded, codes))
            for name, codes in (named if isinstance(named, dict) else {"": named}).items()
        }
        for position, (line, raw) in enumerate(rows, 1):
            where = f"{self.path}, row {line}"
            if position > MAX_PERSONAS:
                raise AuditError(f"{self.path} has more than {MAX_PERSONAS:,} rows, the limit for a persona file.")
            if position == 1:
                self._id = self._id_column(list(raw))
                self._korean.add(filter(is_korean, raw))
            self.columns.update(dict.fromkeys(raw))
            row = {column: cell(value) for column, value in raw.items()}
            first = next(iter(row.values()), "")
            if len(row) > 2 and first and self._id != next(iter(row)) and sum(map(bool, row.values())) == 1:
                raise AuditError(f"{where} has only one cell filled; if it is a note and not a persona, delete it.")
            if position == 1 and len(row) > 1 and 2 * sum(text.endswith("?") for text in row.values()) >= len(row):
                raise AuditError(f"{where} holds questions, as a second header does. Keep one header row.")
            if first.casefold() in ("total", "합계") and not any(map(str.isalpha, "".join(list(row.values())[1:]))):
                self.left_out["a row of totals"] += 1
                continue
            key = row.pop(self._id, "") if self._id else f"row-{position}"
            if not key or not key.isprintable():
                raise AuditError(f"{where}: the id is empty, or is not plain text.")
            if key in self._places:
                raise AuditError(f"{where}: the id '{key}' is also in row {self._places[key][0]}.")
            known = {
                column: text
                for column, text in row.items()
                if not _is_missing(column, text, missing.get(column) or missing.get(""))
            }
            for column, text in known.items():
                if len(text) < 9 and (text[0] == "-" or text in ("1", "2")):
                    signed[column].add(text)
            self._countries.update(known[column] for column in _COUNTRY_COLUMNS if column in known)
            if position <= 1000:
                self._korean.add(known.values())
            content = marshal.dumps(_tidy(known, where) | ({self._id: key} if self._id else {}))
            self._places[key] = line, self._rows.tell(), self._rows.write(content)
        self._codes = defaultdict(set, {column: negative_codes(values) for column, values in signed.items()})

    def _id_column(self, names: list[str]) -> str | None:
        if self.params.id_column == NONE:
            return "uuid" if self.params.humans and "uuid" in names else None
        return id_column(names, self.params.id_column and _column_name(self.params.id_column))

    def _find_id(self) -> None:
        """A column such as `pid` or `voter_id` is the id if no two rows share a value."""
        for column in filter(may_be_id, self.columns):
            places = {self.row(key).get(column, ""): place for key, place in self._places.items()}
            is_party = column == "pid" and (len(places) < 10 or any(map(str.isalpha, places)))
            if len(places) == len(self._places) and all(places) and not is_party:
                self._id, self._places = column, places
                return

    def _why_hidden(self, column: str, asked: Sequence[Item]) -> str:
        names = {item_id(column), item_id(self._wording.get(column, ""))} - {""}
        for item in asked:
            texts = [item.id, item.name, item.question]
            texts += [_column_name(text) for text in texts if tidy_name(text) not in self.columns]  # gender is sex
            ids = "|".join(re.escape(item_id(text)) for text in texts)
            if any(re.fullmatch(f"({ids})" + ("(_.+)?" if item.type == "multi" else _ANSWER_SUFFIX), n) for n in names):
                return f"the answer to {item.id}"
        if column == self._id:
            return "the id"
        if column == self.weight:
            return "the weight"
        is_metadata = self._wording and column in ("status", "first_name", "last_name", "custom_data_1")
        return "an id, a weight or a survey tool's record" if is_bookkeeping(column) or is_metadata else ""

    def _column(self, name: str) -> str:
        """The column that a template or `persona_columns` asks to show."""
        renamed = [column for column in ("age", "sex") if self._wording.get(column) == tidy_name(name)]
        spellings = (tidy_name(name), _column_name(name), *renamed)
        column = next((c for c in spellings if c in self.columns), None) or column_named(self.columns, name)
        if column is None:
            raise unknown(f"column of {self.path}:", name, self.columns)
        if column in self.hidden:
            raise AuditError(f"'{name}' is {self.hidden[column]}, which no model is shown. Leave it out, or rename it.")
        return column

    def _describe(self, row: dict[str, Any], template: str | None) -> Text:
        if template:
            return self._templates[template].word(row)
        labels = {column: column if column in _KNOWN else self._wording.get(column) or column for column in self._plain}
        return describe({labels[column]: value for column, value in row.items() if column in labels}, self.country)

    def _persona(self, key: str) -> Persona | None:
        row, template = self.row(key), self.params.template
        age, shown = row.get("age"), self.shown(template)
        oldest = ages[1] if isinstance(age, str) and (ages := band(age)) else age
        if oldest is not None and oldest < adult_age(self.country):
            self.left_out[f"under {adult_age(self.country)}"] += 1
            return None
        if shown and shown.isdisjoint(row):
            self.left_out["with no value to show"] += 1
            return None
        self.missing.update(shown - row.keys())
        digest = self._describe(row, template).digest
        return Persona(**facts_of(row), digest=digest, text=partial(self._text, key, template))

    def _check_ages(self) -> None:
        youngest = adult_age(self.country)
        has_adults = any(persona.age not in _AGE_CODES and "age" in self.row(persona.id) for persona in self.personas)
        if self.left_out[f"under {youngest}"] and not has_adults:
            line, key = next((place[0], key) for key, place in self._places.items() if "age" in self.row(key))
            raise AuditError(
                f"{self.path}, row {line}: the age '{self.row(key)['age']}' looks like a code, as the others do. No "
                f"persona is aged {youngest} or over but by a code such as 99. Write years, or bands such as 19-29."
            )
        if not self.personas:
            raise AuditError(f"{self.path} holds no personas.")


def _is_missing(column: str, text: str, named: set[str] | None) -> bool:
    if text == "NA" and column == "continent":
        return False
    is_no_age = column == "age" and re.fullmatch(r"-\d+(\.0)?|99[6-9]9*(\.0)?|prefer not.*|don.?t know", folded(text))
    return is_missing(text) or bool(is_no_age) or bool(named and folded(text) in named)


def _tidy(row: dict[str, Any], where: str) -> dict[str, Any]:
    if sex := SEXES.get(spelled := unicodedata.normalize("NFKC", row.get("sex", "")).casefold().rstrip(".")):
        row["sex"] = _SEX_NAMES[sex, not spelled.isascii()]
    if age := row.pop("age", ""):
        years = re.fullmatch(
            r"(?:만\s*)?(\d+(?:\.\d+)?(?:[eE]\+?\d+)?)(?:,0{1,2})?\s*(?:세|살|years?(?: old)?|yrs?)?", age
        )
        if years and float(years[1]).is_integer() and float(years[1]) <= OLDEST:
            row["age"] = int(float(years[1]))
        elif (ages := band(age)) and ages[0] < min(ages[1], OLDEST):
            row["age"] = age
        else:
            raise AuditError(f"{where}: the age '{age}' is not a whole number of years, or a band such as 19-29.")
    return row
