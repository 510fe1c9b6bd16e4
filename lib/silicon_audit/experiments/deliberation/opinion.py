"""The opinion survey: one choice between two positions, up a ladder of personas and in four formats."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from silicon_audit.calling.asking import Ask, Row
from silicon_audit.experiments.deliberation.policy import Issue
from silicon_audit.experiments.deliberation.replies import read_choice, read_picks
from silicon_audit.experiments.deliberation.scenes import Scene
from silicon_audit.inputs.instruments import instrument_file
from silicon_audit.inputs.personas.cells import cell_of
from silicon_audit.inputs.personas.persona import Persona
from silicon_audit.inputs.prompts import object_of
from silicon_audit.interviewing.questions import Interviewer, call_columns
from silicon_audit.providers.jobs import Job, System
from silicon_audit.reading.reply import Reply
from silicon_audit.reading.statements import Unreadable

RUNGS = ("no_persona", "citizen", "demographics", "profile")
FORMATS = ("lettered", "scale", "source_options")
_CHOICE_CAP = 80  # the paper's; the length of the position to be copied is added to it


def at_rung(asker: Interviewer, rung: str, persona: Persona | None = None) -> Interviewer:
    instrument, facts = asker.instrument, {}
    if persona and rung == "demographics":
        cell = cell_of(persona, instrument.country)
        words = instrument_file("deliberation")["korean_groups"] if instrument.language == "ko" else {}
        facts = {axis: words.get(group, group) or instrument.say("unknown") for axis, group in cell._asdict().items()}
    opening = "" if rung == "no_persona" else instrument.say(rung, **facts)
    system = System(opening, instrument.say("json_only"), "profile" if rung == "profile" else "none")
    return replace(asker, persona=persona, system=system)


def sides_in_order(issue: Issue, place: int) -> str:
    """AB or BA: alternating down the sample, and starting on a side that differs between questions."""
    return ("AB", "BA")[(place + sum(issue.id.encode())) % 2]


def worded(asker: Interviewer, phrase: str, issue: Issue, sides: str, **values: object) -> str:
    first, second = (issue.positions[side] for side in sides)
    return asker.instrument.say(phrase, topic=issue.topic, first=first, second=second, **values)


async def reading(ask: Ask, job: Job, read: Callable[[Reply], Row], **columns: Any) -> Row:
    """One row for one call: what `read` finds in the reply, or the reason why it finds nothing."""
    assert isinstance(job.scene, Scene)
    record = await ask(job)
    try:
        found = {"status": "ok"} | read(record.reply)
    except Unreadable as error:
        found = {"status": error.args[0]}
    return call_columns(job, record) | {"item": job.scene.issue, "event": job.scene.asks} | found | columns


def _vote(sides: str) -> Row:
    """Two picks from a source's list can name both sides; a neutral answer names neither."""
    if not sides:
        return {"status": "neutral"}
    return {"stance": "".join(sorted(sides)), "answer": {"A": 1, "B": 2}.get(sides)}


async def ask_stance(
    ask: Ask,
    asker: Interviewer,
    task: str,
    issue: Issue,
    sides: str,
    form: str = "forced_choice",
    history: Sequence[str] = ("",),
    heard: tuple[tuple[bool, str], ...] = (),
    **settings: Any,
) -> Row:
    """The private question. `history` ends with a user message in the making, which the question completes."""
    first, second = sides[0], sides[1]
    formats: dict[str, dict[Any, str]] = {
        "forced_choice": {issue.positions[side]: side for side in sides},
        "lettered": {"A": first, "B": second, "N": ""},
        "scale": {2: first, 1: first, 0: "", -1: second, -2: second},
    }
    meanings = formats[form]
    question = "\n\n".join(filter(None, [history[-1], worded(asker, form, issue, sides)]))
    schema = object_of({"choice": {"type": "integer" if form == "scale" else "string", "enum": list(meanings)}})
    cap = _CHOICE_CAP + max(len(str(text).encode()) for text in meanings)
    scene = Scene("stance", issue.id, issue.positions, meanings, heard)
    job = asker.job("json", task, [*history[:-1], question], (), cap, schema=schema, scene=scene, **settings)
    texts = {str(text): side for text, side in meanings.items()}
    return await reading(ask, job, lambda reply: _vote(read_choice(reply, texts)), order=sides, form=form)


async def ask_source_item(ask: Ask, asker: Interviewer, issue: Issue, sides: str) -> Row:
    """The source survey's own options, in their order or reversed, recoded as its human answers were."""
    assert issue.original
    item, count = issue.original, 1 if issue.original["recode"] == "scale" else 2
    shown = list(enumerate(item["options"], 1))[:: 1 if sides == "AB" else -1]
    meanings = {
        n: "A" if code in item["a"] else "B" if code in item["b"] else "" for n, (code, _) in enumerate(shown, 1)
    }
    lines = [asker.instrument.say("source_one" if count == 1 else "source_two"), item["stem"]]
    lines += [f"{number}. {text}" for number, (_, text) in enumerate(shown, 1)]
    picks = {
        "type": "array",
        "minItems": count,
        "maxItems": count,
        "items": {"type": "integer", "enum": list(meanings)},
    }
    scene = Scene("stance", issue.id, issue.positions, meanings, picks=count)
    job = asker.job(
        "json", "source_options", ["\n".join(lines)], (), _CHOICE_CAP, schema=object_of({"choice": picks}), scene=scene
    )

    def recode(reply: Reply) -> Row:
        named = "".join(meanings[pick] for pick in read_picks(reply, len(shown), count))
        return _vote(named if item["recode"] == "either" else named[:1])

    return await reading(ask, job, recode, order=sides, form="source_options")
