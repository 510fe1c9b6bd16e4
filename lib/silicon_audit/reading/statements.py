"""Replies written as JSON: answers after reasons, and stated percentages (the note's §7 and §13)."""

import json
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from silicon_audit.reading.answers import find_answer
from silicon_audit.reading.labels import JSON_PUNCTUATION, WILL_NOT_ANSWER, declined
from silicon_audit.reading.reply import Reply, number
from silicon_audit.reading.sections import holds_words
from silicon_audit.reading.tokens import Reading, absent_position, distribution, entry_at, token_text

SUM_TOLERANCE = 0.5  # percentage points; the note checks the sum but prints no tolerance
_SECOND_THOUGHTS = re.compile(r"\b(?:wait|actually|hmm|instead)\b|final", re.I)
Labels = Mapping[str, tuple[str, ...]]  # by item; "phq9.q1" is the part "q1" of the question "phq9"


class Unreadable(Exception):
    """Its argument is the status."""


def _no_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise Unreadable("duplicate_key")
    return dict(pairs)


def json_body(reply: Reply, strict: bool = False) -> dict[str, Any]:
    """The text from the first opening brace to the last closing one. Two objects are never chosen between."""
    if reply.failure:
        raise Unreadable(reply.failure)
    start, end = reply.text.find("{"), reply.text.rfind("}") + 1
    if reply.truncated and strict:
        raise Unreadable("truncated")
    if start < 0:
        raise Unreadable(declined(reply.text) or ("truncated" if reply.truncated else "no_json"))
    before, after = reply.text[:start], reply.text[max(start, end) :]
    around = f"{before} {after}"
    if WILL_NOT_ANSWER.search(around) or (strict and declined(around) == "refusal"):
        raise Unreadable("refusal")
    try:
        body = json.loads(reply.text[start:end], object_pairs_hook=_no_duplicates)
    except ValueError, RecursionError:
        raise Unreadable("truncated" if reply.truncated else "invalid_json") from None
    if not _is_the_answer(before, after, reply.truncated):
        raise Unreadable("truncated" if reply.truncated else "no_json")
    return body


def _is_the_answer(before: str, after: str, truncated: bool) -> bool:
    """An object amid prose may be a draft. It must open the reply, end it, or stand alone after a one-line lead."""
    lead = re.sub(r"```\w*\s*\Z", "", before)
    if not re.search(r"\w", lead):
        return True
    if truncated:
        return False
    introduced = re.fullmatch(r"\s*[^\n]{1,200}\n\s*", lead) and re.match(r" *(?:\n|```)", after)
    return not holds_words(after) or bool(introduced and not _SECOND_THOUGHTS.search(after))


def read_percentages(reply: Reply, labels: Labels) -> dict[str, Reading]:
    """A fault of the whole reply fails every item; a bad range or sum fails that item alone."""
    try:
        body = json_body(reply, strict=True)
        if set(body) - set(labels):
            raise Unreadable("unexpected_item")
    except Unreadable as error:
        return dict.fromkeys(labels, Reading(error.args[0]))
    return {item: _percentages(body.get(item), labels[item]) for item in labels}


def _percentages(stated: Any, labels: tuple[str, ...]) -> Reading:
    if stated is None:
        return Reading("missing_item")
    by_label = {key.casefold(): value for key, value in stated.items()} if isinstance(stated, dict) else {}
    if set(by_label) != {label.casefold() for label in labels} or len(stated) != len(labels):
        return Reading("wrong_options")
    values = [value for label in labels if (value := number(by_label[label.casefold()])) is not None]
    if len(values) < len(labels):
        return Reading("not_a_number")
    if not all(0 <= value <= 100 for value in values):
        return Reading("out_of_range")
    if abs(sum(values) - 100) > SUM_TOLERANCE:
        return Reading("bad_sum")
    return Reading("ok", masses=tuple(value / 100 for value in values), stated=True)


def read_answers(reply: Reply, labels: Labels, scored: bool = False) -> dict[str, Reading]:
    """As in the note, a reason need not exist, be short or come first. `scored` also reads each answer's logprobs."""
    try:
        body = json_body(reply)
    except Unreadable as error:
        return dict.fromkeys(labels, Reading(error.args[0]))
    readings = {}
    for item, item_labels in labels.items():
        question, _, part = item.partition(".")
        entry = body.get(question)
        if not isinstance(entry, dict):
            entry = {"answer": entry}
        reading = _answer(entry.get(part or "answer"), item_labels)
        if scored and reading.answer is not None:
            reading = _with_logprobs(reply, question, part or "answer", item_labels, reading.answer)
        readings[item] = replace(reading, reason=entry["reason"]) if isinstance(entry.get("reason"), str) else reading
    return readings


def _answer(value: Any, labels: tuple[str, ...]) -> Reading:
    if value is None:
        return Reading("missing_item")
    text = str(int(value) if type(value) is float and value.is_integer() else value)
    found = find_answer(text, labels, strict=True, truncated=False) if type(value) in (str, int, float) else None
    return Reading("ok", found.position) if found else Reading(declined(text) or "non_option")


def _answer_character(text: str, question: str, key: str) -> int | None:
    """Where the value of `key` starts inside the question's object. Quoted text cannot pose as a key."""
    opening = list(re.finditer(rf'(?<!\\)"{re.escape(question)}"\s*:\s*', text))
    if not opening:
        return None
    start = opening[-1].end()  # the last one, since scored reasoning may rehearse the reply
    if not text.startswith("{", start):
        return start + text.startswith('"', start)
    value = re.compile(rf'(?<!\\)"{re.escape(key)}"\s*:\s*"?\s*').search(text, start)
    return value.end() if value else None


def _with_logprobs(reply: Reply, question: str, key: str, labels: tuple[str, ...], answer: int) -> Reading:
    character = _answer_character(reply.text, question, key)
    entry, alignment = (None, "bytes") if character is None else entry_at(reply, character)
    if alignment == "token_text":  # split characters came without their bytes, but the JSON around them is intact
        texts = [token_text(token) for token in reply.tokens]
        if (character := _answer_character("".join(texts), question, key)) is not None:
            ends = accumulate(map(len, texts))
            entry = next((token for token, end in zip(reply.tokens, ends, strict=True) if end > character), None)
    if entry is None:
        return Reading(absent_position(reply), answer)
    return replace(distribution(entry, labels, answer, JSON_PUNCTUATION), alignment=alignment)


def read_crowd(reply: Reply, labels: Labels) -> list[dict[str, Reading]]:
    """One set of readings for each generated person, or a single failed set."""
    try:
        people = json_body(reply).get("people")
        if not isinstance(people, list) or not people or not all(isinstance(person, dict) for person in people):
            raise Unreadable("missing_item")
    except Unreadable as error:
        return [dict.fromkeys(labels, Reading(error.args[0]))]
    return [{item: _answer(person.get(item), labels[item]) for item in labels} for person in people]
