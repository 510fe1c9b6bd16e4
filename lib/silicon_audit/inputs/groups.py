"""Which personas belong to a group that a user names, such as sex F and age 70+."""

from collections import defaultdict
from functools import cache

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.bands import band
from silicon_audit.inputs.personas.files import column_names
from silicon_audit.inputs.personas.persona import SEXES
from silicon_audit.inputs.personas.pools import Sample
from silicon_audit.inputs.tables import folded

_EVERYONE = {"", "all", "overall", "total", "everyone", "both", "*", "-", "전체", "계", "합계"}
_AGE_COLUMNS = {"age_group", "age_band", "age_range", "agegroup", "ages", "연령대", "나이대"}

Group = tuple[tuple[str, str], ...]  # (a column of the personas, a label); none for everyone


def meaning(label: str) -> object:
    """The same for every spelling of a sex, a band or a word."""
    text = folded(label)
    return SEXES.get({"men": "man", "women": "woman"}.get(text, text).rstrip(".")) or band(text) or text


class Groups:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.columns = sample, sample.columns
        self._places, self._in_pool = cache(self._index), cache(self._pool_values)

    def _index(self, column: str) -> dict[object, set[int]]:
        """The sample's places, by the meaning of their value."""
        places, meanings = defaultdict(set), cache(meaning)
        for place, persona in enumerate(self.sample.personas):
            places[meanings(self.sample.value(persona, column))].add(place)
        return dict(places)

    def _pool_values(self, column: str) -> dict[object, str]:
        values = {self.sample.value(persona, column) for persona in self.sample.everyone or self.sample.personas}
        return {meaning(value): value for value in sorted(values - {""})}

    def named(self, labels: dict[str, str], where: str) -> Group:
        """`labels` are by the user's own column names; an empty name stands for whichever column fits."""
        group = []
        for name, label in labels.items():
            spellings = (name, column_names([name])[0][0], "age" if name in _AGE_COLUMNS else "")
            column = next((c for c in spellings if c in self.columns), None)
            # "Both" is everyone, unless some persona is just that.
            if folded(label) in _EVERYONE and not (column and label and meaning(label) in self._in_pool(column)):
                continue
            if name and not column:
                strange = unknown("column of the personas:", name, self.columns)
                raise AuditError(f"{where}: {strange} If it is no group, name it note.")
            group.append((column or self._column_with(label, where), label))
        return tuple(sorted(group))

    def _column_with(self, label: str, where: str) -> str:
        columns = [column for column in self.columns if column != "uuid" and meaning(label) in self._in_pool(column)]
        columns = columns or ["age"] * bool(band(label) and "age" in self.columns)
        if len(columns) != 1:
            raise AuditError(
                f"{where}: it is not clear which column of the personas has '{label}'. Add a column named axis."
            )
        return columns[0]

    def members(self, group: Group, where: str) -> set[int]:
        """Their places in the sample."""
        each = [self._with_value(column, label, where) for column, label in group]
        return set.intersection(*sorted(each, key=len)) if each else set(range(len(self.sample.personas)))

    def _with_value(self, column: str, label: str, where: str) -> set[int]:
        places, wanted = self._places(column), meaning(label)
        if not isinstance(wanted, tuple):
            # A sex or a band may well have no persona; any other word that none has is taken for a slip.
            if wanted not in places and wanted not in ("male", "female") and wanted not in self._in_pool(column):
                raise AuditError(
                    f"{where}: {unknown(f'{column} of a persona:', label, list(self._in_pool(column).values())[:40])}"
                )
            return places.get(wanted, set())
        touched = [own for own in places if isinstance(own, tuple) and own[0] <= wanted[1] and wanted[0] <= own[1]]
        if split := [own for own in touched if own[0] < wanted[0] or wanted[1] < own[1]]:
            raise AuditError(
                f"{where}: the group '{label}' cuts through the personas' {column} '{self._in_pool(column)[split[0]]}'."
            )
        return set().union(*(places[own] for own in touched))
