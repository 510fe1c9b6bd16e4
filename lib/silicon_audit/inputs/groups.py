"""Which personas belong to a group that a user names, such as sex F and age 70+."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Protocol

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.bands import POINTED, band, without_marks
from silicon_audit.inputs.personas.files import OLDEST, column_names
from silicon_audit.inputs.personas.persona import SEXES
from silicon_audit.inputs.tables import folded

_EVERYONE = {"", "all", "overall", "total", "everyone", "both", "*", "-", "전체", "계", "합계"}
_EVERYONE |= {"all adults", "adults", "all respondents", "total sample", "national"}
_AGE_COLUMNS = {"age_group", "age_band", "age_range", "agegroup", "ages", "연령대", "나이대"}
_PLURALS = {"men": "man", "women": "woman", "males": "male", "females": "female"}

Group = tuple[tuple[str, str], ...]  # (a column of the personas, a label); none for everyone


class Members(Protocol):
    """The rows that a reference's groups are looked for in: a sample, drawn from a pool."""

    @property
    def columns(self) -> list[str]: ...

    @property
    def size(self) -> int: ...

    def values(self, column: str) -> list[str]: ...

    def pool_values(self, column: str) -> set[str]: ...


def meaning(label: str, thousands: bool = False) -> object:
    """The same for every spelling of a sex, a band or a word. `thousands` says that points mark them."""
    text = POINTED.sub(without_marks, folded(label)) if thousands else folded(label)
    return SEXES.get(_PLURALS.get(text, text).rstrip(".")) or band(text) or text.rstrip(".")


class Groups:
    def __init__(self, sample: Members) -> None:
        self.sample, self.columns = sample, sample.columns
        self._places, self._in_pool = cache(self._index), cache(self._pool_meanings)
        self._matched: dict[tuple[str, str], tuple[list[object], bool]] = {}

    def _index(self, column: str, thousands: bool) -> dict[object, set[int]]:
        """The sample's places, by the meaning of their value."""
        places, meanings = defaultdict(set), cache(meaning)
        for place, value in enumerate(self.sample.values(column)):
            places[meanings(value, thousands)].add(place)
        return dict(places)

    def _pool_meanings(self, column: str, thousands: bool = False) -> dict[object, str]:
        return {meaning(value, thousands): value for value in sorted(self.sample.pool_values(column) - {""})}

    def column(self, name: str) -> str | None:
        """The personas' column that a reference's stands for."""
        tidy = column_names([name])[0][0]
        return next((c for c in (name, tidy, "age" if tidy in _AGE_COLUMNS else "") if c in self.columns), None)

    def named(self, labels: dict[str, str], where: str) -> Group:
        """`labels` are by the user's own column names; an empty name stands for whichever column fits."""
        group = []
        for name, label in labels.items():
            column = self.column(name)
            # "Both" is everyone, unless some persona is just that.
            if folded(label) in _EVERYONE and not (column and label and meaning(label) in self._in_pool(column)):
                continue
            if name and not column:
                strange = unknown("column of the personas:", name, self.columns)
                raise AuditError(f"{where}: {strange} If it is no group, name it note.")
            if len(columns := [column] if column else self._columns_with(label)) != 1:
                raise AuditError(
                    f"{where}: it is not clear which column of the personas has '{label}'. Add a column named axis."
                )
            group.append((columns[0], label))
        return tuple(sorted(group))

    def in_banner(self, heading: str, where: str) -> Group | None:
        """The group that a topline's column is for, as in "Women" or "Region: North"; None if there is none."""
        name, *rest = re.split(r" ?: ?|(?<!\d) - | - (?![\d$€£])", heading, maxsplit=1)
        if not rest:
            return self.named({"": name}, where) if folded(name) in _EVERYONE or self._columns_with(name) else None
        label, outer = rest[0], self.in_banner(name, where)
        if outer is not None:  # as in "Men - 18-29"
            inner = self.in_banner(label, where)
            return None if inner is None else tuple(sorted({*outer, *inner}))
        # "Party ID - Democrat" is the personas' party. "2020 vote - Democrat" is not.
        if column := self.column(name) or self.column(re.sub(r" (id|group|level)$", "", folded(name))):
            is_known = self._columns_with(label) or isinstance(meaning(label), tuple) or folded(label) in _EVERYONE
            return self.named({column: label}, where) if is_known else None
        return () if folded(label) in _EVERYONE else None

    def _columns_with(self, label: str) -> list[str]:
        wanted = meaning(label)
        columns = [column for column in self.columns if column != "uuid" and wanted in self._in_pool(column)]
        usual = "sex" if wanted in SEXES.values() else ""
        if isinstance(wanted, tuple) and wanted[0] < wanted[1] and not set(label) & set("$€£"):
            usual = "age" if all(end <= OLDEST or end == math.inf for end in wanted) else ""
        return columns or [usual] * (usual in self.columns)

    def check_some_match(self, groups: Mapping[Group, str]) -> None:
        """One group may well have no persona. If no group of a column has one, the two files name them differently."""
        labels = defaultdict[str, dict[str, str]](dict)
        for group, where in groups.items():
            for column, label in group:
                labels[column][label] = where
        for column, places in labels.items():
            if not any(self._matches(column, label, where)[0] for label, where in places.items()):
                label, where = list(places.items())[-1]
                values = ", ".join(list(self._in_pool(column).values())[:8]) or "nothing"
                raise AuditError(
                    f"{where}: no persona's {column} is '{label}', or in any other group of this file. Theirs holds "
                    f"{values}. Use the same values in both files."
                )

    def members(self, group: Group, where: str) -> set[int]:
        """Their places in the sample."""
        each = []
        for column, label in group:
            meanings, thousands = self._matches(column, label, where)
            places = self._places(column, thousands)
            each.append(set[int]().union(*(places.get(value, ()) for value in meanings)))
        return set.intersection(*sorted(each, key=len)) if each else set(range(self.sample.size))

    def _matches(self, column: str, label: str, where: str) -> tuple[list[object], bool]:
        if (column, label) not in self._matched:
            self._matched[column, label] = self._match(column, label, where)
        return self._matched[column, label]

    def _match(self, column: str, label: str, where: str) -> tuple[list[object], bool]:
        """The meanings of the pool's values that the label takes in, and whether points mark thousands in them."""
        thousands = self._points_mark_thousands(column, label, where)
        pool, wanted = self._in_pool(column, thousands), meaning(label, thousands)
        if not isinstance(wanted, tuple):
            # A sex or a band may well have no persona; any other word that none has is taken for a slip.
            if wanted not in pool and wanted not in SEXES.values():
                raise AuditError(f"{where}: {unknown(f'{column} of a persona:', label, list(pool.values())[:40])}")
            return [wanted] * (wanted in pool), thousands
        low, high = wanted
        touched = [value for value in pool if isinstance(value, tuple) and value[0] <= high and low <= value[1]]
        if split := [value for value in touched if value[0] < low or high < value[1]]:
            raise AuditError(f"{where}: the group '{label}' cuts through the personas' {column} '{pool[split[0]]}'.")
        return list(touched), thousands

    def _points_mark_thousands(self, column: str, label: str, where: str) -> bool:
        """50.000 is fifty thousand where the other file has thousands too, and nothing has decimals."""
        if not isinstance(wanted := meaning(label, True), tuple):
            return False
        numbers = {value: text for value, text in self._in_pool(column, True).items() if isinstance(value, tuple)}
        if any("." in POINTED.sub("", text) for text in (label, *numbers.values())):
            return False
        both_large = all(any(1000 <= end < math.inf for ends in side for end in ends) for side in ([wanted], numbers))
        if POINTED.search(label) and not both_large:
            raise AuditError(f"{where}: a point in '{label}' could mark thousands or decimals. Write it without.")
        return both_large
