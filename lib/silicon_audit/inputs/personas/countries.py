"""Where a study's personas live: KR, US, any other name, or "" if they live in several countries."""

import re
from collections.abc import Collection, Iterable

from silicon_audit.errors import AuditError
from silicon_audit.inputs.tables import folded

_SPELLINGS = {
    "US": "us|usa|united states|united states of america|america|미국",
    "KR": "kr|kor|korea|south korea|republic of korea|korea, republic of|korea, south|한국|대한민국",
}


def country_named(name: str) -> str:
    text = folded(name).replace(".", "").removeprefix("the ")
    return next((code for code, spellings in _SPELLINGS.items() if text in spellings.split("|")), name.strip())


def is_korean(text: str) -> bool:
    """A syllable counts as two letters."""
    return not text.isascii() and 2 * len(re.findall("[가-힣]", text)) > len(re.findall("[A-Za-z]", text))


class KoreanText:
    """Counts how much of a table is in Korean."""

    def __init__(self) -> None:
        self.rows = self.korean_rows = self.cells = self.korean_cells = 0

    def add(self, values: Iterable[str]) -> None:
        korean = [is_korean(text) for text in values if re.search("[가-힣]|[A-Za-z]{2}", text)]
        self.rows, self.korean_rows = self.rows + bool(korean), self.korean_rows + any(korean)
        self.cells, self.korean_cells = self.cells + len(korean), self.korean_cells + sum(korean)

    def country(self, where: str) -> str:
        if 2 * self.korean_rows <= self.rows:
            return "US"
        if 2 * self.korean_cells >= self.cells:
            return "KR"
        raise AuditError(
            f"{where} mixes Korean with other text, so its country is not clear. Set country to its name, such as KR."
        )


def country_of(stated: Collection[str], named: str | None, where: str) -> str | None:
    """From the values of a `country` column and the parameter, so that no prompt contradicts its persona."""
    countries = {folded(country): country for country in map(country_named, stated)}
    if len(countries) > 1:
        return ""
    (column,) = countries.values() or [None]
    if column and column.isdigit():  # a code names nothing
        return country_named(named or "")
    country = country_named(named) if named else column
    if column and country != column and {country, column} & set(_SPELLINGS):
        raise AuditError(f"{where} says that its personas live in {column}, but country is {named}. Leave it unset.")
    return country
