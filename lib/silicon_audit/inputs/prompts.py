"""The user messages of each task, and the JSON schemas that can constrain their replies."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from silicon_audit.inputs.instruments import Choices, Instrument, shown_places
from silicon_audit.inputs.tables import cell

Schema = dict[str, Any]
CROWD_SIZE = 10
_REASON_CHARACTERS = 80
_LONGEST_RUN = 12  # of a scale's unlabelled numbers, before they are shortened to the first two and the last


def option_list(choices: Choices) -> str:
    if choices.form == "words":
        return f"({', '.join(choices.labels)})"
    text = dict(zip(choices.item.codes, choices.item.options, strict=True))
    pairs = [(label, text[code]) for label, code in zip(choices.labels, choices.codes, strict=True)]
    entries = []
    for bare, group in groupby(pairs, lambda pair: choices.item.type == "scale" and pair[0] == pair[1]):
        run = [label if bare else f"{label}={option}" for label, option in group]
        even = bare and len({int(b) - int(a) for a, b in pairwise(run)}) == 1
        entries += [*run[:2], "...", run[-1]] if even and len(run) > _LONGEST_RUN else run
    return f"({', '.join(entries)})"


def item_line(choices: Choices) -> str:
    return f"- {choices.item.id}: {choices.item.question} {option_list(choices)}"


def one_answer(instrument: Instrument, choices: Choices) -> str:
    """E2: one question, answered by one label."""
    item, question = choices.item, choices.item.question
    if item.bounds:
        return f"{question} {instrument.say('one_value', low=cell(item.bounds[0]), high=cell(item.bounds[1]))}"
    if choices.form != "words":
        return f"{question} {option_list(choices)} {instrument.say(f'one_{choices.form[:-1]}')}"
    if choices.option is not None:
        listed = "".join(f"\n- {item.options[place]}" for place in shown_places(item, choices.order))
        question += f"{listed}\n{instrument.say('ticks', option=item.options[item.codes.index(choices.option)])}"
    if any(" " in label for label in choices.labels):
        return f"{question} {instrument.say('one_phrase', options='; '.join(choices.labels))}"
    *others, last = choices.labels
    return f"{question} {instrument.say('one_word', others=', '.join(others), last=last)}"


def json_request(instrument: Instrument, leads: Sequence[str], form: str, lines: Sequence[str], shape: str) -> str:
    """The lead, the question lines and the format line of every JSON task."""
    choice = instrument.say(f"choice_{form}")
    lead = " ".join(instrument.say(phrase, choice=choice, size=CROWD_SIZE) for phrase in (*leads, "json_only"))
    return "\n".join([lead, *lines, f"{instrument.say('format')} {shape}"])


def shape_of(entries: dict[str, str]) -> str:
    return "{" + ", ".join(f'"{key}": {value}' for key, value in entries.items()) + "}"


def answer_shape(slots: Mapping[str, Choices], reason: bool = True) -> str:
    examples = {key: "1" if choices.form == "numbers" else '"..."' for key, choices in slots.items()}
    return shape_of(({"reason": '"..."'} if reason else {}) | examples)


def answers(instrument: Instrument, shown: Sequence[Choices], leads: Sequence[str]) -> tuple[str, Schema]:
    """E1, B1 and B1n: an answer to each item, after a reason unless the lead is `answer_only`."""
    reason = "answer_only" not in leads
    shape = shape_of({c.item.id: "{...}" if i else answer_shape({"answer": c}, reason) for i, c in enumerate(shown)})
    schema = object_of({c.item.id: answer_schema({"answer": c}, reason) for c in shown})
    return json_request(instrument, leads, shown[0].form, [item_line(c) for c in shown], shape), schema


def percentages(instrument: Instrument, shown: Sequence[Choices], lead: str) -> tuple[str, Schema]:
    """E4, BASE and their one-item forms: a percentage for each option."""
    shapes, spelled = {}, set()
    for index, c in enumerate(shown):
        if lead == "stated" and index == 0 and c.form == "numbers" and len(c.labels) == 2:
            # The note's E4 format line opens with this example. Word answers go without: a small model copies it.
            example = ["1" if code in c.item.minority else "99" for code in c.codes]
            shapes[c.item.id] = shape_of(dict(zip(c.labels, example, strict=True)))
        else:
            shapes[c.item.id] = "{...}" if c.labels in spelled else shape_of(dict.fromkeys(c.labels, ".."))
            spelled.add(c.labels)
    percent = {"type": "number", "minimum": 0, "maximum": 100, "multipleOf": 0.01}
    schema = object_of({c.item.id: object_of(dict.fromkeys(c.labels, percent)) for c in shown})
    return json_request(instrument, [lead], shown[0].form, [item_line(c) for c in shown], shape_of(shapes)), schema


def crowd(instrument: Instrument, shown: Sequence[Choices]) -> tuple[str, Schema]:
    """Many people in one call, with no personas."""
    person = shape_of({c.item.id: '"..."' if c.form == "words" else ".." for c in shown})
    people = {"type": "array", "minItems": CROWD_SIZE, "maxItems": CROWD_SIZE}
    schema = object_of({"people": people | {"items": object_of({c.item.id: _label(c) for c in shown})}})
    shape = shape_of({"people": f"[{person}, ...]"})
    return json_request(instrument, ["crowd"], shown[0].form, [item_line(c) for c in shown], shape), schema


def object_of(properties: dict[str, Any]) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def answer_schema(slots: dict[str, Choices], reason: bool = True) -> Schema:
    first = {"reason": {"type": "string", "maxLength": _REASON_CHARACTERS}} if reason else {}
    return object_of(first | {key: _label(choices) for key, choices in slots.items()})


def _label(choices: Choices) -> Schema:
    if choices.form == "numbers":
        return {"type": "integer", "enum": [int(label) for label in choices.labels]}
    return {"type": "string", "enum": [word for label in choices.labels for word in label.split("/")]}
