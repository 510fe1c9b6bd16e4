"""A column of answers, as texts or codes, into an item's options or numbers.

What fits no option is left out and counted. Where that suggests that the rest is misread too, the table is refused.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from silicon_audit.errors import AuditError
from silicon_audit.inputs.frames import Column, plain
from silicon_audit.inputs.instruments import YES_NO, Item
from silicon_audit.inputs.no_answers import is_customary_code, number_in, says_no_opinion, says_unanswered
from silicon_audit.inputs.respondents import NO_ANSWER
from silicon_audit.inputs.tables import folded

MISSING, STRAY = "a missing code", "not a possible answer"
TELLING = 0.01  # the share of answers at which a stray code is taken for another coding
COMMON = 0.05
_LABELLED = re.compile(r"\(?(-?\d+|[a-z])\s*[.:)=]\s*(.+)", re.S)  # "2: No", as a model repeats an option
_YES = {"y", "true", "네", *(folded(yes) for yes, _ in YES_NO.values())}
_NO = {"n", "false", "아니요", *(folded(no) for _, no in YES_NO.values())}
_TICKED, _UNTICKED = {"1", "x", "selected", "checked", "on", *_YES}, {"0", "not selected", "unchecked", "off", *_NO}
_NOTHING_TICKED = ("[]", "none")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class LeftOut(NamedTuple):
    value: str
    rows: int
    why: str


class Coded(NamedTuple):
    answers: NDArray[Any]  # in the shapes of `Respondents`
    left_out: list[LeftOut]
    as_text: bool = False  # whether the column holds the options' text, and not their codes


def codes_of(item: Item) -> tuple[str, ...]:
    """The user's own code for each option: by default its position, from 1."""
    return tuple(map(plain, item.typed_codes)) or tuple(map(str, item.codes))


def _answers_in_words(item: Item) -> str:
    if item.bounds and not item.options:
        return "numbers from {:g} to {:g}".format(*item.bounds)
    options = [
        text if code == text else f"{code}={text}" for code, text in zip(codes_of(item), item.options, strict=True)
    ]
    return " | ".join(options if len(options) <= 12 else [*options[:10], "…", options[-1]])


@lru_cache(4096)  # every table repeats the same options and codes
def _key(text: str) -> str:
    return plain(folded(text).replace("’", "'").strip("\"'* ").removesuffix("."))


def text_finder(item: Item) -> Callable[[str], int | None]:
    """From an option's text, with or without a label before it, to its place."""
    places = {_key(option): place for place, option in enumerate(item.options)}
    for spellings in (_YES, _NO):
        if words := [word for word in places if word in spellings]:
            places = dict.fromkeys(spellings, places[words[0]]) | places

    def find(text: str) -> int | None:
        key = _key(text)
        labelled = None if key in places else _LABELLED.fullmatch(key)
        return places.get(_key(labelled[2]) if labelled else key)

    return find


def numbers_in(column: Column, where: str) -> dict[str, float]:
    """Each value that is a number. The column as a whole shows whether a comma marks thousands or decimals."""
    bare = {value: value.strip("$€£₩% ") for value in column.counts}
    commas = [text for text in bare.values() if re.fullmatch(r"-?[\d,]*\d,\d[\d.]*", text)]
    decimal = any(not _THOUSANDS.fullmatch(text) for text in commas)
    if commas and not decimal and all(re.fullmatch(r"\d,\d{3}|\d", text) for text in bare.values()):
        raise AuditError(
            f"{where}: '{commas[0]}' could have a decimal comma or a thousands mark. Save it with a point."
        )
    found = {value: number_in(text.replace(",", "." if decimal else "")) for value, text in bare.items()}
    return {value: number for value, number in found.items() if number is not None and np.isfinite(number)}


def _listing(values: Mapping[str, int]) -> str:
    commonest = sorted(values, key=values.__getitem__, reverse=True)
    shown = ", ".join(f"'{value[:60]}' ({values[value]:,})" for value in commonest[:5])
    return shown + (f" and {len(values) - 5:,} more" if len(values) > 5 else "")


class AnswerReader:
    """Reads one item of one table. People's file must be wholly understood; a model may give answers that are none."""

    def __init__(self, item: Item, table: str, of_people: bool, missing: Callable[[Column], Collection[str]]) -> None:
        self.item, self.table, self.of_people, self.missing = item, table, of_people, missing
        self.by_text = text_finder(item)
        self.by_code = {folded(code): place for place, code in enumerate(codes_of(item))}

    def read(self, column: Column) -> Coded:
        if self.item.type == "number":
            return self._numbers(column)
        return self._listed_ticks(column) if self.item.type == "multi" else self._choices(column)

    def _where(self, column: Column) -> str:
        return f"{self.table}, column '{column.name}'"

    def _refuse(self, column: Column, values: Iterable[str], cause: str) -> AuditError:
        counts = {value: column.counts[value] for value in values}
        named = {f"{v}: {column.labels[v]}" if v in column.labels else v: count for v, count in counts.items()}
        expected = _answers_in_words(self.item)
        mend = "Give the questionnaire the file's own " + (
            "options and codes, as in {0: No, 1: Yes}. " if self.item.options else "range. "
        )
        return AuditError(
            f"{self._where(column)}: {cause}: {_listing(named)}. The answers to '{self.item.id}' are {expected}. {mend}"
            f"If these mean no answer, set missing to {{{self.item.id}: {list(counts)[:5]}}}."
        )

    def _left_out(self, column: Column, unread: Iterable[str], declared: Collection[str]) -> list[LeftOut]:
        numbers = [number for code in self.by_code if (number := number_in(code)) is not None]
        highest = self.item.bounds[1] if self.item.bounds else max(numbers, default=0)
        found = []
        for value in unread:
            text = column.labels.get(value, value)
            coded = self.of_people and value not in column.labels and is_customary_code(value, highest)
            is_missing = value in declared or coded or says_unanswered(text) or says_no_opinion(text)
            found.append(LeftOut(value, column.counts[value], MISSING if is_missing else STRAY))
        strays = [left.value for left in found if left.why == STRAY]
        if strays and (self.of_people or len(found) == len(column.counts)):
            raise self._refuse(column, strays, "some values are no answer to the question")
        return found

    def _numbers(self, column: Column) -> Coded:
        declared, (low, high) = self.missing(column), self.item.bounds or (-np.inf, np.inf)
        numbers = {
            value: number
            for value, number in numbers_in(column, self._where(column)).items()
            if low <= number <= high and value not in declared and not says_no_opinion(column.labels.get(value, ""))
        }
        left_out = self._left_out(column, [value for value in column.counts if value not in numbers], declared)
        return Coded(column.each(lambda value: numbers.get(value, np.nan), float), left_out)

    def _places(self, column: Column, values: Collection[str]) -> tuple[dict[str, int], bool]:
        """The option of each value that has one, and whether they were told by their text."""
        labels = column.labels
        texts = {v: place for v in values if (place := self.by_text(labels.get(v, v))) is not None}
        # A position says nothing about a value with a label of its own; a code in the questionnaire does.
        codable = [v for v in values if self.item.typed_codes or v not in labels]
        codes = {v: self.by_code[_key(v)] for v in codable if _key(v) in self.by_code}
        clash = [v for v in texts if codes.get(v, texts[v]) != texts[v]]
        if not clash:
            return codes | texts, any(v not in codes and labels.get(v, v) == v for v in texts)
        if clash[0] in labels:
            raise self._refuse(column, clash, "the file's labels and the questionnaire's codes disagree")
        # Options such as 0, 1, 2 and "3 or more" look like codes, so the whole column is read one way.
        only_codes, only_texts = codes.keys() - texts.keys(), texts.keys() - codes.keys()
        if only_codes and (only_texts or not self.item.typed_codes):
            raise self._refuse(column, only_codes, "it is not clear whether these are the options or their codes")
        return (codes, False) if self.item.typed_codes and not only_texts else (texts, True)

    def _choices(self, column: Column) -> Coded:
        declared = self.missing(column)
        # A questionnaire that offers "Don't know" wants it counted, though the file calls it missing.
        offered = {v for v in column.missing if v in column.labels and self.by_text(column.labels[v]) is not None}
        places, as_text = self._places(column, [v for v in column.counts if v not in declared or v in offered])
        left_out = self._left_out(column, [value for value in column.counts if value not in places], declared)
        self._check_coding(column, places, [left for left in left_out if left.value not in declared])
        return Coded(column.each(lambda value: places.get(value, NO_ANSWER), np.int16), left_out, as_text)

    def _check_coding(self, column: Column, places: Mapping[str, int], left_out: list[LeftOut]) -> None:
        """An option that nobody gives may be a finding. Beside a value that could stand for it, it is a misreading."""
        unused = [place for place in range(len(self.item.options)) if place not in places.values()]
        total, last = sum(column.counts.values()), len(self.item.options) - 1
        for value, rows, why in left_out if unused else ():
            if number_in(value) is None:
                alike = any(_is_alike(value, self.item.options[place]) for place in unused)
                suspect = why == STRAY and (alike or rows >= max(3, COMMON * total))
            elif self.of_people:
                suspect = rows >= COMMON * total and value not in column.labels and not value.startswith("9")
            else:
                from_zero, by_position = value == "0" and last in unused, value in map(str, self.item.codes)
                suspect = (from_zero or by_position) and rows >= TELLING * total
            if suspect:
                cause = (
                    f"no row gives '{self.item.options[unused[-1]]}', and a value that is no option may stand for it"
                )
                raise self._refuse(column, [value], cause)

    def _option_in_a_list(self, text: str) -> int | None:
        place = self.by_text(text)
        return self.by_code.get(_key(text)) if place is None else place

    def _ticks_in(self, value: str) -> list[int] | None:
        if (whole := self._option_in_a_list(value)) is not None:
            return [whole]
        if folded(value) in _NOTHING_TICKED:
            return []
        if value.startswith("[") and value.endswith("]"):
            try:
                listed = [self._option_in_a_list(str(entry)) for entry in ast.literal_eval(value)]
            except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
                return self._ticks_in(value[1:-1])
            return None if None in listed else [place for place in listed if place is not None]
        # An option may hold a separator itself, so the longest run of pieces that is an option wins.
        pieces = re.split(r"([ ,;|]+)" if re.fullmatch(r"[\d ,;|]+", value) else r"([,;|\n])", value.strip(" ,;|"))
        longest = 2 * max(len(re.findall(r"[,;|\n]", option)) for option in self.item.options) + 1
        found, start = [], 0
        while start < len(pieces):
            for end in range(min(start + longest, len(pieces)), start, -2):
                if (place := self._option_in_a_list("".join(pieces[start:end]))) is not None:
                    break
            else:
                return None
            found.append(place)
            start = end + 1
        return found

    def _listed_ticks(self, column: Column) -> Coded:
        declared, size = self.missing(column), len(self.item.options)
        read = {v: self._ticks_in(column.labels.get(v, v)) for v in column.counts if v not in declared}
        ticks = {value: np.isin(range(size), places) for value, places in read.items() if places is not None}
        left_out = self._left_out(column, [value for value in column.counts if value not in ticks], declared)
        return Coded(column.each(lambda value: ticks.get(value, np.full(size, np.nan)), float), left_out)

    def read_ticks(self, columns: list[Column]) -> Coded:
        """A select-all question with a column for each option. Beside a filled cell, an empty one is no tick."""
        ticked_by_code = all(set(c.counts) <= {code} for c, code in zip(columns, codes_of(self.item), strict=True))
        left_out, parts = list[LeftOut](), []
        for place, column in enumerate(columns):
            declared = self.missing(column)
            usable = [value for value in column.counts if value not in declared]
            meant = {value: self._tick(column.labels.get(value), value, place, ticked_by_code) for value in usable}
            ticks = {value: float(tick) for value, tick in meant.items() if tick is not None}
            left_out += self._left_out(column, [value for value in column.counts if value not in ticks], declared)
            parts.append(
                np.array([ticks.get(value, np.nan) if value else -1 for value in column.values])[column.places]
            )
        matrix = np.column_stack(parts)
        unanswered = np.isnan(matrix).any(axis=1) | (matrix < 0).all(axis=1)
        return Coded(np.where(unanswered[:, None], np.nan, matrix.clip(0)), left_out)

    def _tick(self, label: str | None, value: str, place: int, ticked_by_code: bool) -> bool | None:
        for text in filter(None, (label, value)):
            if ticked_by_code or folded(text) in _TICKED or _key(text) == _key(self.item.options[place]):
                return True
            if folded(text) in _UNTICKED or (text is label and folded(text).startswith("not ")):
                return False
        return None


def _is_alike(value: str, option: str) -> bool:
    """As "Neither" is to "Neither agree nor disagree", or a slip of the pen."""
    value, option = _key(value), _key(option)
    return (len(value) > 2 and value in option) or bool(get_close_matches(value, [option], cutoff=0.8))
