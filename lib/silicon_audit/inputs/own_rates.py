"""A user's reference rates: what share of people give each answer, overall or in any grouping of the personas."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.groups import Group, Groups, meaning
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.own_items import item_id, option_code
from silicon_audit.inputs.personas.pools import Sample
from silicon_audit.inputs.tables import cell, check_file, folded, namer, read_table, tidy_name

MAX_MEGABYTES = 5
ROUNDING = 0.03  # how far the printed shares of all options may miss 100%
_SPELLINGS = {
    "item": "id item_id question question_id variable indicator 문항 문항번호",
    "option": "answer response choice 보기 응답",
    "rate": "share prevalence proportion fraction value p 비율 유병률",
    "percent": "% pct percentage 퍼센트",
    "n": "base sample_size effective_n respondents 표본수 사례수",
    "axis": "by grouping dimension 구분",
    "group": "subgroup category level 집단",
}
_NAMES = namer(_SPELLINGS)
_REMARKS = {
    "source",
    "note",
    "notes",
    "remark",
    "remarks",
    "comment",
    "comments",
    "year",
    "url",
    "seen_at",
    "출처",
    "비고",
}


@dataclass
class Rates:
    """One item in one group. `shares` is by option number, and 0 stands for the minority options together."""

    group: Group
    members: set[int]  # places in the sample
    shares: dict[int, float] = field(default_factory=dict)
    n: float | None = None


class _Entry(NamedTuple):
    where: str
    item: Item
    code: int
    group: Group
    number: float
    percent: bool | None  # None: a bare number
    n: float | None


def read_rates(path: Path, encoding: str | None, items: Mapping[str, Item], sample: Sample) -> dict[str, list[Rates]]:
    check_file(path, "reference", MAX_MEGABYTES)
    groups, cells = Groups(sample), defaultdict[object, list[_Entry]](list)
    for entry in _entries(path, encoding, items, groups):
        cells[entry.item.id, *((column, meaning(label)) for column, label in entry.group)].append(entry)
    if not cells:
        raise AuditError(f"{path} holds no rates.")
    bare_percent = any(e.percent is None and e.number > 1 for own in cells.values() for e in own)
    found: dict[str, list[Rates]] = defaultdict(list)
    taken = defaultdict[object, set[int]](set)  # by item and grouping
    for own in cells.values():
        first, sizes = own[0], {entry.n for entry in own if entry.n}
        if len(sizes) > 1:
            raise AuditError(
                f"{own[-1].where}: n differs within one group. It is the number asked, not the number who "
                "chose an option."
            )
        rates = Rates(
            first.group, groups.members(first.group, first.where), _shares(own, bare_percent), min(sizes, default=None)
        )
        grouping = [column for column, _ in first.group]
        if not taken[first.item.id, *grouping].isdisjoint(rates.members):
            other = next(
                o for o in found[first.item.id] if [c for c, _ in o.group] == grouping and o.members & rates.members
            )
            raise AuditError(f"{first.where}: its group overlaps '{', '.join(label for _, label in other.group)}'.")
        taken[first.item.id, *grouping] |= rates.members
        found[first.item.id].append(rates)
    return dict(found)


def with_minority(item: Item, rates: list[Rates]) -> Item:
    """Where the questionnaire names no minority: the rarest option among people, or else yes, or else the first."""
    overall = [own for own in rates if not own.group] or rates
    totals = {code: sum(own.shares.get(code, 0) for own in overall) for code in item.codes}
    given = [code for code in item.codes if totals[code] > 0]
    rarest = min(given, key=totals.__getitem__) if given and not any(0 in own.shares for own in rates) else None
    return replace(item, minority=item.minority or (rarest or _yes(item) or item.codes[0],))


def _yes(item: Item) -> int | None:
    return next(
        (c for c, text in zip(item.codes, item.options, strict=True) if folded(text) in ("yes", "예", "네")), None
    )


def _names(header: Iterable[object]) -> tuple[list[str], int]:
    """A rate's column may give its unit, as in "Share (%)"."""
    bare = [(re.sub(r"[ _]*[(\[]?(%|percent)[)\]]?$", "", folded(name)), name) for name in header]
    return _NAMES("percent" if text != folded(name) and _NAMES([text])[0] == ["rate"] else name for text, name in bare)


def _entries(path: Path, encoding: str | None, items: Mapping[str, Item], groups: Groups) -> Iterator[_Entry]:
    by_name = {item_id(text): item for item in items.values() for text in (item.question, item.name, item.id)}
    item, marked, small = None, "", ""
    for line, row in read_table(path, encoding, _names):
        where = f"{path}, row {line}"
        # A wide table has a column for each item in place of `item` and `rate`.
        values = [c for c in row if c in ("rate", "percent")][:1] or [c for c in row if item_id(c) in by_name]
        if not values:
            raise AuditError(f"{path} needs a column named rate or percent. Its columns are: {', '.join(row)}.")
        group = groups.named(_labels({c: v for c, v in row.items() if c not in values}, groups.columns), where)
        for column in values:
            named = cell(row.get("item")) if column in _SPELLINGS else column
            if named and item_id(named) not in by_name:
                raise AuditError(f"{where}: {unknown('item', named, items)}")
            # An empty cell goes on with the item above, as merged cells do.
            item = (
                by_name[item_id(named)] if named else item or (next(iter(items.values())) if len(items) == 1 else None)
            )
            if item is None:
                raise AuditError(f"{where}: it needs an item, one of {', '.join(items)}.")
            if not cell(row[column]) and column not in _SPELLINGS:
                continue
            number, percent = _number(row[column], where)
            in_percent = column == "percent" or "%" in column
            if in_percent and not percent:
                marked, small = (where, small) if number > 1 else (marked, small or where)
            code = option_code(item, row["option"], where) if cell(row.get("option")) else 0
            if not (code or item.minority or _yes(item)):
                raise AuditError(
                    f"{where}: say which option of '{item.id}' this rate is for, in a column named option."
                )
            yield _Entry(where, item, code, group, number, percent or in_percent or None, _size(row, where))
    if small and not marked:
        raise AuditError(
            f"{small}: the column says percent, but no value in it is above 1. Write % after each, or name it rate."
        )


def _number(value: object, where: str) -> tuple[float, bool]:
    found = re.fullmatch(r"(\d*[.,]?\d+(?:e[-+]?\d+)?) ?(%|percent)?", folded(value))
    if not found:
        raise AuditError(f"{where}: the rate '{cell(value)}' is not a number such as 5.6% or 0.056.")
    return float(found[1].replace(",", ".")), bool(found[2])


def _size(row: dict[str, Any], where: str) -> float | None:
    text = folded(row.get("n"))
    if isinstance(row.get("n"), str):
        text = re.sub(r"(?<=\d)[, .'’](?=\d{3}(?!\d))", "", text)  # thousands, however they are marked
    if text and not (re.fullmatch(r"\d+([.,]\d+)?(e\+?\d+)?", text) and float(text.replace(",", ".")) >= 1):
        raise AuditError(f"{where}: n must be the number of respondents, not '{cell(row['n'])}'.")
    return float(text.replace(",", ".")) if text else None


def _shares(entries: list[_Entry], bare_percent: bool) -> dict[int, float]:
    item, shares = entries[0].item, dict[int, float]()
    add_up = abs(sum(entry.number for entry in entries) / 100 - 1) <= ROUNDING
    for entry in entries:
        if entry.percent is None and bare_percent and 0 < entry.number <= 1 and not add_up:
            raise AuditError(
                f"{entry.where}: {entry.number:g} could be {entry.number:g}% or {100 * entry.number:g}%, since other "
                "rates are above 1. Write % after each, or name the column percent."
            )
        if entry.code in shares:
            raise AuditError(f"{entry.where}: this item, option and group already have a rate.")
        shares[entry.code] = entry.number / (100 if entry.percent or bare_percent else 1)
        if shares[entry.code] > 1:
            raise AuditError(f"{entry.where}: the rate is above 100%.")
    missing, total = set(item.codes) - set(shares), sum(share for code, share in shares.items() if code)
    if total > 1 + ROUNDING or (not missing and total < 1 - ROUNDING):
        raise AuditError(f"{entries[-1].where}: the options of '{item.id}' add up to {total:.1%} in this group.")
    if len(missing) == 1:
        shares[missing.pop()], total = max(0.0, 1 - total), max(total, 1)
    return shares if missing else {code: share / total for code, share in shares.items() if code}


def _labels(row: dict[str, Any], columns: list[str]) -> dict[str, str]:
    """The cells that name the row's group."""
    labels = {c: cell(v) for c, v in row.items() if c not in _SPELLINGS and (c not in _REMARKS or c in columns)}
    low, high = labels.pop("age_min", ""), labels.pop("age_max", "")
    if low or high:
        labels["age"] = f"{low or 0}-{high}" if high else f"{low}+"
    if label := cell(row.get("group")):
        labels[tidy_name(row.get("axis")) or ("group" if "group" in columns else "")] = label
    return labels
