"""The columns that describe respondents: as labels for a persona, and as groups to compare by."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from silicon_audit.errors import AuditError
from silicon_audit.inputs.answer_codes import codes_of
from silicon_audit.inputs.bands import band
from silicon_audit.inputs.frames import Column, without_code
from silicon_audit.inputs.groups import meaning
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.missing import negative_codes
from silicon_audit.inputs.no_answers import number_in, says_unanswered
from silicon_audit.inputs.personas.files import OLDEST
from silicon_audit.inputs.tables import folded

MAX_GROUPS, MAX_NUMBERS_AS_GROUPS = 60, 12
_AGE_STARTS = (18, 30, 45, 65)
_OF_RESPONDENT = r"(?:(?:respondent|r)['’]?s? )?(?:{})(?: of respondent)?"
_USUAL = {
    "sex": _OF_RESPONDENT.format("sex|gender|성별"),
    "age": _OF_RESPONDENT.format(r"age(?: \(?(?:in )?years.*)?|나이|연령"),
    "age group": r"age ?(?:group|band|range|cat(?:egory)?)|연령대",
    "race": _OF_RESPONDENT.format("race|ethnicity|race[ /]?eth(?:nicity)?"),
    "education": _OF_RESPONDENT.format("educ?|education(?: level)?|학력"),
}


@lru_cache(4096)
def usual_kind(name: str, wording: str = "") -> str | None:
    """Which of the usual demographics a column is, by its name or its label."""
    texts = (folded(name), folded(wording))
    return next((kind for text in texts for kind, pattern in _USUAL.items() if re.fullmatch(pattern, text)), None)


def labelled(column: Column, missing: Collection[str], codebook: Item | None = None) -> Column:
    """The column with its labels in place of its codes, and with no answer as empty. `labels` keeps their order."""
    labels = dict(zip(codes_of(codebook), codebook.options, strict=True)) if codebook else {}
    labels = dict(column.labels) or labels
    codes = negative_codes(column.counts)
    if usual_kind(column.name) == "age":
        codes |= {value for value in column.counts if (number_in(value) or 0) > OLDEST}

    def label(value: str) -> str:
        if value in missing or (value not in labels and (value in codes or says_unanswered(value))):
            return ""
        return without_code(value, labels[value]) if value in labels else value

    return replace(column, values=list(map(label, column.values)), labels={code: label(code) for code in labels})


def as_trait(column: Column) -> pd.Series:
    """Numbers as numbers, and anything else as categories."""
    numbers = {value: number_in(value) for value in column.counts}
    if None not in numbers.values():
        return pd.Series(column.each(lambda value: numbers.get(value), float))
    return _categories(column, {value: value for value in column.counts}, list(column.counts))


def _categories(column: Column, level_of: dict[str, str], levels: Sequence[str]) -> pd.Series:
    places = {level: place for place, level in enumerate(levels)}
    codes = column.each(lambda value: places.get(level_of.get(value, ""), -1), np.int32)
    return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=True))


@dataclass(frozen=True)
class Grouping:
    """People's groups by one column. A number with many values is cut into bands."""

    name: str
    levels: list[str]
    ranges: list[tuple[float, float] | None]  # of each level that is a band, both ends included
    labels: dict[str, str]  # people's, by code, for a synthetic table that holds the codes alone

    @classmethod
    def of(cls, column: Column, is_age: bool, where: str) -> Grouping:
        numbers = {value: number_in(value) for value in column.counts}
        if sum(number is not None for number in numbers.values()) > MAX_NUMBERS_AS_GROUPS:
            # An age may be topped by a label, as in "89 or older".
            lows = column.each(lambda value: numbers.get(value) or (band(value) or [numbers.get(value)])[0], float)
            levels, ranges = _bands(lows[~np.isnan(lows)], is_age)
            return cls(column.name, levels, list(ranges), dict(column.labels))
        if len(column.counts) > MAX_GROUPS:
            raise AuditError(
                f"{where}: the column '{column.name}' makes {len(column.counts):,} groups, and the limit is "
                f"{MAX_GROUPS}. Join some in a new column, and name that in groups."
            )
        by_size = sorted(column.counts, key=lambda value: (band(value) or (math.inf, 0), value))
        levels = [level for level in dict.fromkeys([*column.labels.values(), *by_size]) if level in column.counts]
        firsts = {meaning(level): level for level in reversed(levels)}  # F and Female are one group
        levels = [level for level in levels if firsts[meaning(level)] == level]
        return cls(column.name, levels, list(map(band, levels)), dict(column.labels))

    @cached_property
    def _by_meaning(self) -> dict[object, str]:
        return {meaning(level): level for level in self.levels}

    def level_of(self, value: str) -> str | None:
        text = self.labels.get(value, value)
        number = number_in(text)
        span = band(text) if number is None else (number, number)
        if level := self._by_meaning.get(span or meaning(text)):
            return level
        for level, within in zip(self.levels, self.ranges, strict=True):
            if span and within and within[0] <= span[0] and span[1] <= within[1]:
                return level
        return self._by_meaning.get(meaning(text))

    def assign(self, column: Column) -> tuple[pd.Series, dict[str, int]]:
        """Each row's group, and the counts of the values that fit none."""
        levels = {value: self.level_of(value) for value in column.counts}
        strays = {value: column.counts[value] for value, level in levels.items() if level is None}
        return _categories(column, {value: level or "" for value, level in levels.items()}, self.levels), strays


def _bands(numbers: np.ndarray, is_age: bool) -> tuple[list[str], list[tuple[float, float]]]:
    """The usual bands of age, or else quarters."""
    starts = _AGE_STARTS if is_age else np.unique(np.quantile(numbers, [0.25, 0.5, 0.75], method="higher")).tolist()
    starts = [start for start in starts if numbers.min() < start <= numbers.max()]
    whole = bool((numbers % 1 == 0).all())

    def name(low: float, high: float) -> str:
        if high == math.inf:
            return f"{max(low, numbers.min()):.10g}+"
        if whole:
            return f"{max(low, numbers.min()):.10g}-{high - 1:.10g}"
        return f"under {high:.10g}" if low == -math.inf else f"{low:.10g} to under {high:.10g}"

    edges = list(pairwise([-math.inf, *starts, math.inf]))
    ranges = [(low, high if high == math.inf else math.nextafter(high, low)) for low, high in edges]
    if is_age and numbers.min() >= _AGE_STARTS[0]:  # a child belongs to none of the adults' groups
        ranges[0] = (_AGE_STARTS[0], ranges[0][1])
    return [name(*edge) for edge in edges], ranges
