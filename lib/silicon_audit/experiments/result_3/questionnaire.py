"""The reconstructed questionnaire of the nine-round dialogue, read from `data/instruments/dialogue.yml`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from silicon_audit.inputs.instruments import Choices, Instrument, Item, instrument_file, make_item
from silicon_audit.inputs.prompts import (
    Schema,
    answer_schema,
    answer_shape,
    json_request,
    object_of,
    option_list,
    shape_of,
)


class Event(NamedTuple):
    """When a scale's parts make one case: their `sum`, or `any` one of them, reaches the cut-off."""

    of: str
    cut_off: int


@dataclass(frozen=True)
class Question:
    """One of the 31 questions. It has one slot, or one for each of its parts."""

    id: str
    name: str
    text: str
    slots: tuple[Item, ...]
    excluded: tuple[int, ...] = ()
    needs_spouse: bool = False
    event: Event | None = None


def rounds(instrument: Instrument) -> list[list[Question]]:
    """The rounds in the primary order, with the minority bundle first."""
    source = instrument_file("dialogue")

    def question(key: str) -> Question:
        if key in instrument.items:
            item = instrument.items[key]
            return Question(key, item.name, item.question, (item,))
        spec = source["questions"][key]
        whole = make_item(key, spec, instrument.language, instrument.country)
        parts = spec[instrument.language].get("parts", ())
        names = spec.get("part_names", [whole.name] * len(parts))
        slots = [replace(whole, id=f"{key}.q{i + 1}", name=names[i], question=part) for i, part in enumerate(parts)]
        event = next((Event(*rule) for rule in spec.get("event", {}).items()), None)
        return Question(
            key,
            whole.name,
            whole.question,
            tuple(slots or [whole]),
            tuple(spec.get("excluded", ())),
            "spouse" in spec,
            event,
        )

    return [[question(key) for key in keys] for keys in source["rounds"]]


def round_prompt(
    instrument: Instrument, form: str, questions: Mapping[str, str], shown: Mapping[str, Sequence[Choices]]
) -> tuple[str, Schema]:
    """The request for one round. A question with parts gets one reason, and an answer for each part."""
    lines, shapes, schemas = [], {}, {}
    for key, text in questions.items():
        slots = {c.item.id.partition(".")[2] or "answer": c for c in shown[key]}
        lines.append(f"- {key}: {text} {option_list(shown[key][0])}")
        lines += [f"  - {part}: {c.item.question}" for part, c in slots.items() if part != "answer"]
        shapes[key], schemas[key] = answer_shape(slots), answer_schema(slots)
    return json_request(instrument, ["reasoned", "subitems"], form, lines, shape_of(shapes)), object_of(schemas)
