"""A judge model labels each turn of a room: its discourse quality, twice, and the reasons that it gives."""

import json
from dataclasses import replace

from silicon_audit.calling.asking import Ask, Row, together
from silicon_audit.experiments.deliberation.opinion import reading, worded
from silicon_audit.experiments.deliberation.policy import Issue
from silicon_audit.experiments.deliberation.replies import QUALITY_SCALES, read_quality, read_reasons
from silicon_audit.experiments.deliberation.scenes import Scene
from silicon_audit.inputs.prompts import object_of
from silicon_audit.interviewing.questions import Interviewer
from silicon_audit.providers.jobs import System

_CAP = 300
_QUALITY = object_of(
    {key: {"type": "string" if key == "novelty" else "integer", "enum": scale} for key, scale in QUALITY_SCALES.items()}
)
_REASON = object_of({"name": {"type": "string", "maxLength": 40}, "supports": {"type": "string", "enum": ["A", "B"]}})
_REASONS = object_of({"reasons": {"type": "array", "maxItems": 8, "items": _REASON}})
_FROM_THE_TURN = ("model", "persona_id", "room", "seat", "round")


async def judge_room(judge: Interviewer, issue: Issue, turns: list[Row], sealed: bool, ask: Ask) -> list[Row]:
    """`turns` are one room's rows of speech. A sealed turn is judged after its speaker's earlier turns alone."""
    say = judge.instrument.say
    heading = worded(judge, "issue", issue, "AB")

    def rubric(name: str) -> Interviewer:
        return replace(judge, system=System(say(name), say("json_only"), "none"))

    def line(turn: Row) -> str:
        return say("heard", seat=turn["seat"] + 1, text=turn["speech"])

    def settings(asks: str, turn: Row) -> Row:
        scene = Scene(asks, issue.id, issue.positions, heard=((False, turn["speech"]),), scales=QUALITY_SCALES)
        return {"scene": scene, "thread": f"{asks}:{turn['room']}:{turn['task']}"}

    def columns(turn: Row) -> Row:
        return {key: turn[key] for key in _FROM_THE_TURN} | {"judge": judge.route.name}

    async def quality(index: int, repeat: int) -> list[Row]:
        turn = turns[index]
        shown = [line(t) for t in turns[: index + 1] if not sealed or t["seat"] == turn["seat"]]
        # At temperature 0 a repeat would only show that the judge is deterministic.
        heat = {"temperature": 1} if repeat and judge.route.temperature is not None else {}
        text = "\n\n".join([heading, *shown, say("quality_ask")])
        job = rubric("quality_rubric").job(
            "json",
            turn["task"],
            [text],
            (),
            _CAP,
            schema=_QUALITY,
            replicate=repeat,
            **heat,
            **settings("quality", turn),
        )
        return [await reading(ask, job, read_quality, **columns(turn))]

    async def reasons(audible: list[Row]) -> list[Row]:
        """In order, so that the judge can reuse a name, and a reason can be traced to where it first appeared."""
        names: dict[str, None] = {}
        rows = []
        for turn in audible:
            text = "\n\n".join(
                [heading, *([say("listed", names="; ".join(names))] if names else []), line(turn), say("reasons_ask")]
            )
            job = rubric("reasons_rubric").job(
                "json", turn["task"], [text], (), _CAP, schema=_REASONS, **settings("reasons", turn)
            )
            row = await reading(
                ask,
                job,
                lambda reply: {"reasons": json.dumps(read_reasons(reply), ensure_ascii=False)},
                **columns(turn),
            )
            names |= dict.fromkeys(name for _, name in json.loads(row.get("reasons", "[]")))
            rows.append(row)
        return rows

    # A sealed speaker has a list to itself: the judge would otherwise credit it with reasons that it never heard.
    seats = dict.fromkeys(turn["seat"] for turn in turns)
    lists = [[turn for turn in turns if turn["seat"] == seat] for seat in seats] if sealed else [turns]
    scores = (quality(index, repeat) for index in range(len(turns)) for repeat in (0, 1))
    return await together([*map(reasons, lists), *scores])
