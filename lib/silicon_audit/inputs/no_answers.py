"""The codes and words by which a file says that a question got no answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from silicon_audit.inputs.columns import column_named
from silicon_audit.inputs.frames import Column, plain
from silicon_audit.inputs.missing import is_missing
from silicon_audit.inputs.options import is_dont_know
from silicon_audit.inputs.tables import folded

_LEADING_CODE = re.compile(r"\(?-?\d+[.:)=] *")  # a label may repeat its code, as in "-9. Refused"
# What codebooks say of a question that was never put, and Stata's own missing values.
_NOT_PUT = re.compile(
    r"\.[a-z]|iap|system missing|inap(plicable)?\b.*|(legitimate|valid) skip|skipped on web|web blank"
    r"|no (response|post\b.*)|not (ascertained|in universe)|비해당"
)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_CUSTOMARY = re.compile(r"-\d+|[789]|9+[6-9]|7{2,}|8{2,}")


def number_in(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def _words(label: str) -> str:
    text = folded(label)
    code = _LEADING_CODE.match(text)
    return text[code.end() :] or text if code else text


def says_unanswered(text: str) -> bool:
    words = _words(text)
    return is_missing(words) or bool(_NOT_PUT.fullmatch(words))


def says_no_opinion(text: str) -> bool:
    return is_dont_know(_words(text))


def is_customary_code(value: str, highest: float) -> bool:
    """Whether surveys use this code for no answer, as -9 or 99. The next after the highest may be one more option."""
    return bool(_CUSTOMARY.fullmatch(value)) and not 0 <= float(value) <= highest + 1


@dataclass(frozen=True)
class MissingCodes:
    """The parameter `missing`: a list for every column, or a mapping by column."""

    given: list[str] | Mapping[str, list[str]]

    def of(self, column: Column, item: str = "") -> frozenset[str]:
        """The column's values that its file or the user declares missing."""
        held = {*column.counts, *column.labels}
        declared = column.missing | {code for code, label in column.labels.items() if says_unanswered(label)}
        if isinstance(self.given, Mapping):
            keys = (column_named(self.given, name) for name in (column.name, item) if name)
            return declared | self._among(held, column, [code for key in keys if key for code in self.given[key]])
        listed = self._among(held, column, self.given)
        return declared | _standing_apart(listed, held - declared - listed, column)

    @staticmethod
    def _among(values: set[str], column: Column, codes: list[str]) -> set[str]:
        wanted = {folded(plain(code)) for code in codes}
        return (
            {v for v in values if not wanted.isdisjoint({folded(v), folded(column.labels.get(v, v))})}
            if codes
            else set()
        )


def _standing_apart(listed: set[str], others: set[str], column: Column) -> set[str]:
    """A 7 listed for all columns is missing beside 1 and 2, but is an answer among ages or on a seven-point scale."""
    numbers = [number for value in others if (number := number_in(value)) is not None] if listed else []
    low, high = (min(numbers), max(numbers)) if numbers else (0, 0)

    def is_apart(value: str) -> bool:
        number = number_in(value)
        if number is None or not numbers:
            return True
        if value in column.labels:
            return says_no_opinion(column.labels[value]) or not low <= number <= high + 1
        return not low <= number <= high + 1

    return set(filter(is_apart, listed))
