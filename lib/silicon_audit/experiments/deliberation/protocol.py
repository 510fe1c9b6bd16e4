"""The deliberation chapter in three stages: the survey, the rooms dealt from its answers, and their judging."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Annotated, ClassVar

from pydantic import Field

from silicon_audit.calling.asking import Ask, Row, Stage, Unit, together
from silicon_audit.errors import AuditError, RunStopped
from silicon_audit.experiment import Experiment
from silicon_audit.experiments.deliberation.judging import judge_room
from silicon_audit.experiments.deliberation.opinion import (
    FORMATS,
    RUNGS,
    ask_source_item,
    ask_stance,
    at_rung,
    sides_in_order,
)
from silicon_audit.experiments.deliberation.policy import OVERALL, Issue, UserQuestion, paper_issues, user_issues
from silicon_audit.experiments.deliberation.replies import QUALITY_SCALES
from silicon_audit.experiments.deliberation.rooms import Arm, Meeting, Room, Seat
from silicon_audit.inputs.fields import Count
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.personas.persona import Persona, sampling_rank
from silicon_audit.inputs.route import Route
from silicon_audit.interviewing.design import Design, within
from silicon_audit.interviewing.questions import Interviewer
from silicon_audit.reading.reply import TRANSIENT

# Each arm, and the rooms that it runs on: balanced by survey answer, unanimous, or balanced by population-matched side.
ARMS = {
    Arm("debate"): "survey",
    Arm("monologue", sealed=True): "survey",
    Arm("monologue_again", sealed=True): "survey",
    Arm("all_a"): "A",
    Arm("all_b"): "B",
    Arm("restated", cue="restated"): "survey",
    Arm("argued", cue="argued"): "survey",
    Arm("population"): "population",
    Arm("population_restated", cue="restated"): "population",
    Arm("population_argued", cue="argued"): "population",
}
MAIN_ARMS = ["debate", "monologue", "monologue_again"]
SEALED = {arm.name for arm in ARMS if arm.sealed}
ROOM_TASKS = (*(arm.name for arm in ARMS), "reask")
TASKS = {task: task for task in (*RUNGS, *FORMATS, *ROOM_TASKS, "probe", "judge")}
NAMES = {
    "profile": "Full profile",
    "lettered": "Full profile, lettered options",
    "scale": "Full profile, a scale",
    "source_options": "Full profile, the survey's options",
    "monologue_again": "Second monologue",
    "reask": "Asked again, no debate",
    "all_a": "Debate, all start on A",
    "all_b": "Debate, all start on B",
    "restated": "Survey side, restated",
    "argued": "Survey side, argued",
    "population": "Matched side, not shown",
    "population_restated": "Matched side, restated",
    "population_argued": "Matched side, argued",
    "all": "Everything",
    "own_hidden": "All but its own turns",
    "ally_hidden": "All but one ally's turns",
    "peers_hidden": "Its own turns alone",
    "AB": "A listed first",
    "BA": "B listed first",
}
COLUMNS = ("event", "room", "seat", "round", "view", "start", "stance", "speech", "reasons", *QUALITY_SCALES)
_LOCAL_ROOMS_AT_ONCE = 3  # every agent's context should stay in memory between its turns


class Parameters(Params):
    assistant_keys: ClassVar[tuple[str, ...]] = ("judge",)

    questions: Annotated[list[UserQuestion], Field(max_length=100)] | None = None
    room_size: Annotated[int, Field(ge=2, le=24)] = 6
    rounds: Annotated[int, Field(ge=1, le=20)] = 3
    sentences: Annotated[int, Field(ge=1, le=8)] = 4
    judge: Route | None = None
    n_formats: Count | None = None
    n_rooms: Count | None = None
    n_control_rooms: Count | None = None
    n_judged: Count | None = None
    rooms_at_once: Annotated[int, Field(ge=1)] | None = None


def issues(design: Design) -> list[Issue]:
    if design.sample.country not in ("KR", "US"):
        raise AuditError("deliberation groups personas by the regions of KR or US. Use personas who live in one.")
    given = design.params.questions
    offered = user_issues(given) if given else paper_issues(design.sample.country, design.instrument.language)
    ids = [issue.id for issue in offered]
    return [issue for issue in offered if issue.id in design.items(ids, ids)]


def stages(design: Design[Parameters]) -> list[Stage]:
    design.instrument.add_phrases("deliberation")
    params, asked, tasks = design.params, issues(design), design.tasks(TASKS)
    if set(tasks) & set(ROOM_TASKS):
        tasks.append("profile")  # rooms are dealt from its answers

    async def persona_free(asker: Interviewer, ask: Ask) -> list[Row]:
        return await _all(
            [
                ask_stance(ask, at_rung(asker, rung), rung, issue, sides, replicate=repeat, thread=rung)
                for rung in RUNGS[:2]
                if rung in tasks
                for issue in asked
                for sides in ("AB", "BA")
                for repeat in range(params.repetitions)
            ]
        )

    async def interview(asker: Interviewer, rank: int, ask: Ask) -> list[Row]:
        cell, profile = (at_rung(asker, rung, asker.persona) for rung in RUNGS[2:])
        formats = [form for form in FORMATS if form in tasks and within(rank, params.n_formats)]
        questions = []
        for issue in asked:
            sides = sides_in_order(issue, rank)
            if "demographics" in tasks:
                questions.append(ask_stance(ask, cell, "demographics", issue, sides, thread=str(cell.system)))
            if "profile" in tasks:
                questions.append(ask_stance(ask, profile, "profile", issue, sides))
            questions += [
                ask_stance(ask, profile, form, issue, sides, form) for form in formats if form != "source_options"
            ]
            if "source_options" in formats and issue.original:
                questions.append(ask_source_item(ask, profile, issue, sides))
        return await _all(questions)

    def survey(_: list[Row]) -> Iterator[Unit]:
        yield from (partial(persona_free, asker) for asker in design.interviewers())
        yield from (partial(interview, asker, rank) for asker, rank in design.interviews())

    def meetings(rows: list[Row]) -> Iterator[Unit]:
        lost = sum(row["task"] == "profile" and row["status"] in TRANSIENT for row in rows)
        if lost and set(tasks) & set(ROOM_TASKS):
            # A late answer would reshuffle the seats, and the rooms held meanwhile would have been paid for in vain.
            raise RunStopped(
                f"{lost:,} survey calls got no response, and rooms are dealt from them. Run again to ask them."
            )
        for asker in design.interviewers():
            dealt = deal(
                design, asked, [row for row in rows if row["model"] == asker.route.name and row["task"] == "profile"]
            )
            places = asyncio.Semaphore(
                params.rooms_at_once or (_LOCAL_ROOMS_AT_ONCE if asker.route.backend == "local" else 1024)
            )

            async def hold(
                meeting: partial[Meeting], probe: bool, ask: Ask, places: asyncio.Semaphore = places
            ) -> list[Row]:
                async with places:
                    return await meeting().hold(ask, params.rounds, probe)

            for arm, source in ARMS.items():
                for room in (
                    dealt[source][: params.n_rooms if arm.name in MAIN_ARMS else params.n_control_rooms]
                    if arm.name in tasks
                    else ()
                ):
                    meeting = partial(Meeting, asker, room, arm, params.seed, params.sentences)
                    yield partial(hold, meeting, arm.name == "population_argued" and "probe" in tasks)
            for room in dealt["survey"][: params.n_rooms] if "reask" in tasks else ():
                yield partial(_ask_again, asker, room, params.rounds)

    def judging(rows: list[Row]) -> Iterator[Unit]:
        for asker in design.interviewers():
            spoken: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
            for row in rows:
                if row["model"] == asker.route.name and row.get("speech") and row["task"] in MAIN_ARMS[:2]:
                    spoken[row["room"]][row["task"]].append(row)
            judge = replace(asker, route=params.judge or asker.route)
            for turns in (turns for arms in list(spoken.values())[: params.n_judged] for turns in arms.values()):
                issue = next(issue for issue in asked if issue.id == turns[0]["item"])
                yield partial(judge_room, judge, issue, turns, turns[0]["task"] in SEALED)

    return [survey, meetings, judging] if "judge" in tasks else [survey, meetings]


async def _all(questions: Iterable[Awaitable[Row]]) -> list[Row]:
    async def as_rows(question: Awaitable[Row]) -> list[Row]:
        return [await question]

    return await together(map(as_rows, questions))


async def _ask_again(asker: Interviewer, room: Room, rounds: int, ask: Ask) -> list[Row]:
    """The survey question once more, with no debate: the movement that asking twice gives by itself."""
    rows = await _all(
        [
            ask_stance(ask, at_rung(asker, "profile", s.persona), "reask", room.issue, s.order, replicate=1)
            for s in room.seats
        ]
    )
    return [
        row | {"room": room.name, "seat": i, "round": rounds, "start": room.seats[i].side, "view": "all"}
        for i, row in enumerate(rows)
    ]


def population_side(issue: Issue, persona: Persona, seed: int) -> str:
    """A side drawn from the human shares: the overall log-odds, plus each of its groups' difference from that."""

    def log_odds(group: tuple[str, str]) -> float:
        share = min(max(issue.benchmarks[group], 2), 98)
        return math.log(share / (100 - share))

    total = log_odds(OVERALL) + sum(log_odds(group) - log_odds(OVERALL) for group in issue.matching(persona))
    chance = min(max(1 / (1 + math.exp(-total)), 0.05), 0.95)
    return "A" if int.from_bytes(sampling_rank(f"{persona.id}:{issue.id}:side", seed)[:6]) / 2**48 < chance else "B"


def deal(design: Design, asked: list[Issue], survey: list[Row]) -> dict[str, list[Room]]:
    """Every room that the pool can fill, by source of sides, taking the questions in turn.

    Within a question and source nobody is used twice, and an unparsed survey answer gets no seat by survey.
    """
    size, seed = design.params.room_size, design.params.seed
    answers = {(row["item"], row["persona_id"]): row.get("stance") for row in survey}
    by_issue: dict[str, list[list[Room]]] = defaultdict(list)
    for issue in asked:
        order = {p.id: sides_in_order(issue, rank) for rank, p in enumerate(design.sample.personas)}
        shuffled = sorted(design.sample.personas, key=lambda p: sampling_rank(f"{p.id}:{issue.id}", seed))
        chosen = [Seat(p, answers.get((issue.id, p.id)) or "", order[p.id]) for p in shuffled]
        matched = [
            Seat(p, population_side(issue, p, seed), order[p.id]) for p in shuffled if OVERALL in issue.benchmarks
        ]
        plans = {
            "survey": (chosen, size // 2),
            "A": (chosen[::-1], size),
            "B": (chosen[::-1], 0),
            "population": (matched, size // 2),
        }
        for source, (seats, on_a) in plans.items():
            a, b = ([seat for seat in seats if seat.side == side] for side in "AB")
            on_b = size - on_a
            count = min(len(pool) // need for pool, need in ((a, on_a), (b, on_b)) if need)
            tables = [(*a[i * on_a : (i + 1) * on_a], *b[i * on_b : (i + 1) * on_b]) for i in range(count)]
            by_issue[source].append(
                [Room(f"{issue.id}-{source.lower()}-{i + 1}", issue, table) for i, table in enumerate(tables)]
            )
    return {
        source: [room for layer in zip_longest(*rooms) for room in layer if room] for source, rooms in by_issue.items()
    }


EXPERIMENT = Experiment("deliberation", stages, Parameters, COLUMNS)
