"""The rows of a reference file, long or as a published topline, as one entry for each figure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from operator import not_
from pathlib import Path
from typing import Any, NamedTuple

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.figures import PER, Figure, base_of, is_given, read_figure
from silicon_audit.inputs.groups import Group, Groups
from silicon_audit.inputs.instruments import SPELLINGS, Item
from silicon_audit.inputs.options import is_dont_know
from silicon_audit.inputs.tables import REMARKS, cell, folded, namer, open_table, tidy_name
from silicon_audit.inputs.user_items import find_option, item_id, option_code

_SPELLINGS = SPELLINGS["reference"]
_NAMES = namer(_SPELLINGS)
PRECISION = ("n", "effective_n", "deff", "moe", "se", "ci", "lower", "upper")
_CORNER = "(first column)"  # a topline leaves its name empty
_UNNAMED = "(column"  # and its number
_UNIT_IN_NAME = re.compile(r"(.*?)[ _,]*([(\[].*[)\]]|%|‰|percent|pct|per[ _]?[\dmt].*)?", re.S)
_SIZE_IN_NAME = re.compile(r"\(?\bn ?= ?([\d,. ]+)\)?", re.I)
_NET = re.compile(r"\b(net|subtotal|total|(top|bottom)[ -]?\w+[ -]box)\b|소계")
_NO_ANSWER_ROW = re.compile(r"totals?|sum|all|mean|median|average|weighted (base|n)|합계|계|전체")
_FOOTNOTE = re.compile(r"[*†‡#]|(sources?|notes?|base|출처|주)\b")
_NO_UNIT = re.compile(r"[(\[]((un)?weighted|(age.)?adjusted|crude|observed|95 ?% ?ci) ?%?[)\]]")
_OTHER_UNIT = re.compile(rf"{PER.pattern}|\bper million|\bin (thousands|millions)\b|명 ?당")
_NUMBERED = re.compile(r"(?P<number>\w+)(?:[.:)]| -) (?P<wording>.*)", re.S)
_QUESTION = re.compile(r"Q\w*\d\w*[.:)] .*|.*\?", re.S)
_BASE = re.compile(r"(?:base:|among|asked of) (?:all )?([^(,]+)", re.I)


class Entry(NamedTuple):
    where: str
    item: Item
    group: Group
    codes: tuple[int, ...] | None  # several for a net; none for the minority; None for don't knows that it lacks
    figure: Figure | None  # None in a row of sizes or margins
    precision: dict[str, Any]


class Column(NamedTuple):
    """One that holds rates. Its name may say for which item, option or group, in which unit, and of how many people."""

    name: str
    base: float | None
    says: dict[str, Any]
    group: Group = ()


def _names(header: Iterable[object]) -> tuple[list[str], int]:
    """Names stay as typed, since they may be groups or carry units. It counts the known ones."""
    typed = [cell(name) for name in header]
    known = _NAMES(_role(name) for name in typed)[1]
    if "total" in map(folded, typed[1:]):
        known += 1 if typed[0] else 2
    if corner := len(list(takewhile(not_, typed))):  # a sheet may leave a margin beside it
        typed[corner - 1] = _CORNER
    return [name or f"{_UNNAMED} {place})" * (place > corner) for place, name in enumerate(typed, 1)], known


def _split_unit(name: str) -> tuple[str, str]:
    found = _UNIT_IN_NAME.fullmatch(folded(_SIZE_IN_NAME.sub("", name)))
    return (found[1] or found[0], found[2] or "") if found else (name, "")


def _role(name: str) -> str:
    bare, unit = _split_unit(re.sub(r"95 ?%? ?", "", name).strip(" _:=") or name)
    return "rate" if bare == unit and base_of(unit) else _NAMES([bare])[0][0]


class Topline:
    """`notes` says what was left out."""

    def __init__(self, path: Path, encoding: str | None, items: Mapping[str, Item], groups: Groups) -> None:
        self.path, self.items, self.groups = path, items, groups
        self._by_name = {item_id(text): item for item in items.values() for text in (item.question, item.name, item.id)}
        layout, rows = open_table(path, encoding, _names)
        self._rows, self._titles = list(rows), layout.titles
        self._filled = {line: [cell(value) for value in row.values() if cell(value)] for line, row in self._rows}
        self._captions = layout.titles + [texts[0] for texts in self._filled.values() if len(texts) == 1]
        self._remarks = list(self._captions)  # with the cells of any column of notes
        self._roles: dict[str, str] = {}
        self.notes: list[str] = []
        in_use = {name for _, row in self._rows for name, value in row.items() if cell(value)}
        names = dict.fromkeys(name for _, row in self._rows for name in row)
        self._columns = self._rate_columns([name for name in names if name in in_use or _UNNAMED not in name])
        self._unit_in_a_remark = any(_OTHER_UNIT.search(folded(text)) for text in self._remarks)
        self.percent_in_a_title = any(re.search(r"(?<![\d ])%|\D %|^%|per ?cent", folded(t)) for t in self._titles)
        self._size = self._size_in_a_caption()

    def _size_in_a_caption(self) -> dict[str, str]:
        """Of everyone, as in "Base: adults (n=1,200)", where the file gives no other."""
        sizes = {size.strip(" ,.") for text in self._captions for size in _SIZE_IN_NAME.findall(text)}
        has_a_row = any(_role(texts[0]) == "n" for texts in self._filled.values() if len(texts) > 1)
        return {"n": sizes.pop()} if len(sizes) == 1 and not has_a_row else {}

    def _check_base(self, caption: str) -> None:
        """Under "Base: women", a Total is not everyone's."""
        has_groups = self._labels or all(column.group for column in self._columns)
        if (base := _BASE.match(caption)) and not has_groups and self.groups.in_banner(base[1].strip(" ."), caption):
            raise AuditError(f"{self.path}: '{caption}' limits its rates to a group. Name the group in a column.")

    def _rate_columns(self, names: list[str]) -> list[Column]:
        for name in names:
            if (role := _role(name)) in _SPELLINGS and not (role != "rate" and self._is_of_personas(name, role)):
                if role in self._roles:
                    raise AuditError(f"{self.path}: '{self._roles[role]}' and '{name}' both give the {role}. Keep one.")
                self._roles[role] = name
        if "value" in self._roles:  # beside a rate, it is the option's code
            self._roles.setdefault("option" if "rate" in self._roles else "rate", self._roles["value"])
        down = {cell(row.get(_CORNER)) for _, row in self._rows}
        is_an_index = all(map(str.isdigit, down)) and "total" not in map(folded, names)  # as pandas writes
        if _CORNER in names and not is_an_index:
            may_be_groups = "rate" in self._roles or any(self._is_option(_split_unit(name)[0]) for name in names)
            are_groups = may_be_groups and not any(map(self._is_option, down))
            self._roles.setdefault("group" if are_groups else "option", _CORNER)
        others = [name for name in names if name not in (*self._roles.values(), _CORNER)]
        self._labels = [name for name in others if tidy_name(name) not in REMARKS or self.groups.column(name)]
        self._remarks += [cell(row.get(name)) for _, row in self._rows for name in others if name not in self._labels]
        if name := self._roles.get("rate", ""):
            return [Column(name, self._base(name), {})]
        columns = [column for name in self._labels if (column := self._named_column(name))]
        if not columns and self._rows:
            raise AuditError(f"{self.path} needs a column named rate or percent. Its columns are: {', '.join(names)}.")
        taken = [column.name for column in columns]
        banner = any(not column.says.keys() & {"item", "option"} for column in columns)
        strange = [name for name in self._labels if name not in taken and banner and self._holds_figures(name)]
        self.notes += [
            f"The reference's column '{name}' is no group of the personas, and is left out." for name in strange
        ]
        self._labels = [name for name in self._labels if name not in (*taken, *strange)]
        return columns

    def _is_of_personas(self, name: str, role: str) -> bool:
        return role in ("group", "unit", "count", "weighted_n") and tidy_name(name) in self.groups.columns

    def _holds_figures(self, name: str) -> bool:
        texts = [cell(row.get(name)) for _, row in self._rows]
        return not self.groups.column(name) and not any(re.search(r"[^\W\d]{4}", text) for text in texts)

    def _base(self, name: str) -> float | None:
        bare, unit = _split_unit(name)
        if unit and not base_of(unit) and not _NO_UNIT.fullmatch(unit):
            raise AuditError(f"{self.path}: the unit in '{name}' is not known. Write (%), or one such as (per 1,000).")
        return base_of(unit) or (100 if base_of(bare) == 100 else None)

    def _is_option(self, text: str) -> bool:
        return is_dont_know(text) or any(find_option(i, text) is not None or _net(i, text) for i in self.items.values())

    def _named_column(self, name: str) -> Column | None:
        """A column that is named for an item, an option or a group."""
        says = {"n": size[1]} if (size := _SIZE_IN_NAME.search(name)) else {}
        for text in dict.fromkeys((_SIZE_IN_NAME.sub("", name).strip(), _split_unit(name)[0])):
            base = base_of(_split_unit(name)[1])
            if item_id(text) in self._by_name:
                return Column(name, base, says | {"item": text})
            if self._is_option(text) and "option" not in self._roles:
                return Column(name, base, says | {"option": text})
            if not self.groups.column(name) and (group := self.groups.in_banner(text, str(self.path))) is not None:
                return Column(name, base, says, group)
        return None

    def entries(self) -> Iterator[Entry]:
        titled = [item for text in self._titles if (item := self._find_item(text))]
        item = next(iter(titled or self.items.values())) if titled or len(self.items) == 1 else None
        headed = not titled and any(self._find_item(text) for text in self._captions)
        unasked = next(filter(_QUESTION.fullmatch, self._titles), "") if headed else ""
        above: dict[str, Any] = {}
        axis = ""
        for title in [] if unasked else self._titles:
            self._check_base(title)
        last = max((line for line, texts in self._filled.items() if len(texts) > 1), default=0)
        for line, row in self._rows:
            where, filled = f"{self.path}, row {line}", self._filled[line]
            if not filled:
                continue
            known = {role: row.get(name) for role, name in self._roles.items()}
            given = [column for column in self._columns if cell(row.get(column.name))]
            if not given and len(filled) == 1:
                heading, above = filled[0], {}
                if not unasked:
                    self._check_base(heading)
                if line > last or _FOOTNOTE.match(folded(heading)):
                    continue
                if self.groups.column(heading) and not self._find_item(heading):
                    axis = heading
                elif _QUESTION.fullmatch(heading) and not self._find_item(heading):
                    unasked = heading
                else:
                    item, unasked, axis = self._item(heading, where), "", ""
                continue
            if unasked and not cell(known.get("item")):
                self.notes.append(f"The reference's '{unasked}' is worded as no question is, and is left out.")
                continue
            is_total = folded(known.get("item")) == "total" and not self._find_item("total")
            if is_total or (not given and _NO_ANSWER_ROW.fullmatch(folded(filled[0]))):
                continue
            labels = {name: row.get(name) for name in self._labels}
            self._check_continues(known, labels, above, where)
            above = labels | {role: known.get(role) for role in ("option", "group")}
            group = self.groups.named(_group_labels(labels, {"axis": axis} | known), where)
            for column in self._columns:
                says = ({} if group or column.group else self._size) | known | column.says
                item = self._item(says["item"], where) if cell(says.get("item")) else item
                if item is None:
                    raise AuditError(f"{where}: it needs an item, by its wording or as one of {', '.join(self.items)}.")
                if "rate" in self._roles or is_given(row.get(column.name)):
                    entry = Entry(where, item, tuple(sorted({*group, *column.group})), (), None, {})
                    yield from self._entry(entry, says, row.get(column.name), column)

    def _find_item(self, text: object) -> Item | None:
        """By its id, name or wording, which a topline may number: "Q5. How…"."""
        if item_id(text) in self._by_name or not (parts := _NUMBERED.fullmatch(cell(text))):
            return self._by_name.get(item_id(text))
        numbered = self._by_name.get(item_id(parts["number"]))
        if numbered and numbered.name.startswith(f"{numbered.id}:"):  # an id by default is not the topline's number
            numbered = None
        return self._by_name.get(item_id(parts["wording"]), numbered)

    def _item(self, text: object, where: str) -> Item:
        if not (item := self._find_item(text)):
            raise AuditError(f"{where}: {unknown('item', cell(text), self.items)}")
        return item

    @staticmethod
    def _check_continues(known: dict[str, Any], labels: dict[str, Any], above: dict[str, Any], where: str) -> None:
        """An empty item goes on with the one above. Other cells may have been merged too, or may mean everyone."""
        if "item" in known and not cell(known["item"]):
            for name, value in (known | labels).items():
                if cell(above.get(name)) and not cell(value):
                    raise AuditError(f"{where}: its item and its {name} are both empty. Write them out in each row.")

    def _entry(self, entry: Entry, says: dict[str, Any], value: object, column: Column) -> Iterator[Entry]:
        item, where, option = entry.item, entry.where, cell(says.get("option"))
        if item.type == "number":
            raise AuditError(f"{where}: '{item.id}' is a number, which has no rates. Give people's answers as humans.")
        precision = {name: says[name] for name in PRECISION if is_given(says.get(name))}
        codes: tuple[int, ...] | None = ()
        if option and (code := find_option(item, option)) is not None:
            codes = (code,)
        elif (role := _role(option)) in PRECISION:
            yield entry._replace(precision={role: value})
            return
        elif is_dont_know(option):
            declines = [code for code in item.off_scale if is_dont_know(item.options[item.codes.index(code)])]
            codes = tuple(declines) or None
        elif _NO_ANSWER_ROW.fullmatch(folded(option)):
            return
        elif option and not (codes := _net(item, option)):
            if not _NET.search(folded(option)):
                option_code(item, option, where)
            self.notes.append(f"{where}: the net '{option}' does not list its options, and is left out.")
            return
        figure = read_figure(value, where)
        base = figure.base or self._unit(says.get("unit"), where)
        if not (base or column.base) and self._unit_in_a_remark:
            raise AuditError(f"{where}: a title or note gives a unit. Put it in the column's name: rate (per 1,000).")
        if (base or column.base or 0) > 1000 and re.match(r"[1-9]\d{0,2}[,.]\d{3}(?!\d)", cell(value)):
            raise AuditError(f"{where}: the mark in '{cell(value)}' could be for thousands or decimals. Leave it out.")
        precision |= {name: text for name, text in (("moe", figure.margin), ("ci", figure.interval)) if text}
        figure = figure._replace(base=base or column.base, unit_is_the_columns=not base)
        yield entry._replace(codes=codes, figure=figure, precision=precision)

    @staticmethod
    def _unit(value: object, where: str) -> float | None:
        if cell(value) and not base_of(cell(value)):
            raise AuditError(f"{where}: the unit '{cell(value)}' is not known. Write %, or one such as per 1,000.")
        return base_of(cell(value))


def _net(item: Item, label: str) -> tuple[int, ...]:
    """The options that a net lists, as in "NET: Very liberal/Liberal"; none if it only names itself."""
    text = _NET.sub("", folded(label)).strip(" :-–()")
    for separator in (r"\|", r"\+", ";", "/", " or ", " and ", ","):
        codes = [find_option(item, part) for part in re.split(separator, text)]
        if len(codes) > 1 and None not in codes:
            return tuple(sorted({code for code in codes if code is not None}))
    return ()


def _group_labels(labels: dict[str, Any], known: dict[str, Any]) -> dict[str, str]:
    """The cells that name the row's group, by column; an empty name stands for whichever column fits."""
    found = {tidy_name(name): cell(value) for name, value in labels.items()}
    low, high = found.pop("age_min", ""), found.pop("age_max", "")
    if low or high:
        found["age"] = f"{low or 0}-{high}" if high else f"{low}+"
    if label := cell(known.get("group")):
        found[tidy_name(known.get("axis"))] = label
    return found
