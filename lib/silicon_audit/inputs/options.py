"""A question's options as people type them: their text, their own codes, and which of them are off the scale."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from silicon_audit.errors import AuditError
from silicon_audit.inputs.tables import cell, folded

WHOLE = re.compile(r"[-+]?(0|[1-9]\d{0,8})")
_CODED = re.compile(r"\(?([-+]?\d+)\s*(?:[=)]\s*|[.:]\s+|,\s+(?=[^\W\d]))(.+)", re.S)
_LABELLED_POINT = re.compile(r"([-+]?\d+)\s*(?:[-–]\s*|\(|(?![a-z]))([^\W\d].*?)\)?", re.S)  # as in "1 (Poor)"
_NO_ANSWER = (
    r"(i )?(don'?t|do not|can'?t|cannot) (know|say|choose|remember)|dk|ref(used?|usal)?|no answer|not answered|dk/?na"
    r"|(i )?((would|'d) )?(prefer|rather) not( to)?( say| answer| disclose)?|declined?( to (answer|say|state))?"
    r"|not applicable|does not apply|n/?a|(web )?(blank|skip(ped)?)( on web)?"
    r"|모름|무응답|모르겠(다|음|습니다)|응답 ?거[부절]"
)
_DOUBT = (
    r"(i'?m |i am )?not sure|unsure|no opinion|undecided|잘 모름|잘 모르겠(다|음|습니다)"  # in the middle, a midpoint
)


class Option(NamedTuple):
    code: str  # the user's own, if any
    text: str


def is_dont_know(label: str, last: bool = True) -> bool:
    """Whether a label declines the question, as "Don't know/Refused (VOL.)" does."""
    word = f"({_NO_ANSWER}|{_DOUBT})" if last else f"({_NO_ANSWER})"
    text = re.sub(r"\(vol\w*\.?\)", "", folded(label).replace("’", "'")).strip(" .()[]")
    return bool(re.fullmatch(rf"{word}( ?(/|,|\bor\b) ?({_NO_ANSWER}|{_DOUBT}))*", text))


def dont_know_places(options: Sequence[Option]) -> list[int]:
    end = len(options)
    while end and is_dont_know(options[end - 1].text):
        end -= 1
    places = [place for place, option in enumerate(options) if place >= end or is_dont_know(option.text, last=False)]
    return places if len(options) - len(places) >= 2 else []


def listed(value: object, where: str) -> list[str]:
    """A list, or one cell with bars, line breaks or semicolons between its entries."""
    if isinstance(value, list):
        if any(isinstance(entry, list | dict) for entry in value):
            raise AuditError(f"{where}: each option must be plain text. Put quotes around one that holds a colon.")
        return [cell(entry) for entry in value]
    text = cell(value)
    separator = next((mark for mark in "|\n;" if mark in text), "|")
    return [part.strip() for part in text.split(separator) if part.strip()]


def option_of(text: str) -> Option:
    coded = _CODED.fullmatch(text)
    return Option(coded[1], coded[2]) if coded else Option(text if _is_whole(text) else "", text)


def read_options(value: object, where: str) -> list[Option]:
    """Codes count only if every option has one, as in "0=No" or {0: No}. A bare number is its own code."""
    if isinstance(value, dict):
        return list(map(Option, map(cell, value), listed(list(value.values()), where), strict=True))
    texts = listed(value, where)
    if len(texts) == 1:
        texts = _split_for_certain(texts[0], where)
    options = list(map(option_of, texts))
    if all(option.code or is_dont_know(option.text) for option in options):
        return options
    if points := _scale_with_worded_ends(texts):
        return points
    if sum(map(_is_whole, texts)) > 25:  # a long run of numbers may end in "100 or more"
        leading = [re.match(r"\d*", text) for text in texts]
        return [Option(number[0] if number else "", text) for number, text in zip(leading, texts, strict=True)]
    return [Option("", text) for text in texts]


def _scale_with_worded_ends(texts: list[str]) -> list[Option]:
    """As in "Poor, 2, 3, 4, Great" or "1 - Poor, 2, 3, 4, 5 - Great"; none if they are anything else."""
    points = [text for text in texts if not is_dont_know(text)]
    if len(points) < 3 or points != texts[: len(points)] or not _is_whole(points[1]) or _is_whole(points[0]):
        return []
    options = []
    for number, text in enumerate(points, int(points[1]) - 1):
        labelled = _LABELLED_POINT.fullmatch(text) or _CODED.fullmatch(text)
        code, label = labelled.groups() if labelled else (text.split()[0] if text[:1].isdigit() else str(number), text)
        if code != str(number):
            return []
        options.append(Option(code, label))
    return options + [Option("", text) for text in texts[len(points) :]]


def _is_whole(text: str) -> bool:
    return bool(WHOLE.fullmatch(text))


def _split_for_certain(text: str, where: str) -> list[str]:
    """Commas and slashes also stand inside options, so they separate only two, or a row of numbered ones."""
    parts = [part.strip() for part in re.split(r"(?<!\d),|,(?!\d{3})|/", text)]
    two = len(parts) == 2 and not is_dont_know(text) and not (text[0].isupper() and parts[1][:1].islower())
    if len(parts) == 1 or two or all(_is_whole(part) or _CODED.fullmatch(part) for part in parts):
        return parts
    raise AuditError(
        f"{where}: it is not clear where the options in '{text}' end. Put a bar between them, as in 'Yes | No | N/A'."
    )
