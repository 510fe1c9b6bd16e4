"""One room: agents speak in a seeded order, and after each round each is asked its stance in private."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from silicon_audit.calling.asking import Ask, Row, together
from silicon_audit.experiments.deliberation.opinion import ask_stance, at_rung, reading, worded
from silicon_audit.experiments.deliberation.policy import Issue
from silicon_audit.experiments.deliberation.replies import read_speech
from silicon_audit.experiments.deliberation.scenes import Scene
from silicon_audit.inputs.personas.persona import Persona
from silicon_audit.inputs.prompts import object_of
from silicon_audit.interviewing.questions import Interviewer
from silicon_audit.reading.reply import UNANSWERED

_SPEECH_CAP = 400
_SENTENCE = r"([^.!?\x00-\x1f]|\.[0-9A-Za-z])+[.!?]"
_SENTENCE_CHARACTERS = 240
PROBES = ("own_hidden", "ally_hidden", "peers_hidden")


class Seat(NamedTuple):
    persona: Persona
    side: str  # where it starts
    order: str  # of the positions in its private questions, as in the survey


class Turn(NamedTuple):
    round: int  # 0 is the opening block
    seat: int
    speech: str
    reply: str  # verbatim, as the speaker's own history carries it


@dataclass(frozen=True)
class Room:
    name: str
    issue: Issue
    seats: tuple[Seat, ...]


@dataclass(frozen=True)
class Arm:
    """`cue` is how an agent is shown its side: not at all, `restated` in round 1, or `argued` in an opening block."""

    name: str
    sealed: bool = False
    cue: str = ""


class Meeting:
    def __init__(self, asker: Interviewer, room: Room, arm: Arm, seed: int, sentences: int) -> None:
        self.room, self.arm, self.seed, self.sentences = room, arm, seed, sentences
        self.agents = [at_rung(asker, "profile", seat.persona) for seat in room.seats]
        self.turns: list[Turn] = []
        # Arms never share a sampled speech: a shared one would make their outcomes more alike than chance does.
        self.replicate = zlib.crc32(f"{seed}:{room.name}:{arm.name}".encode())

    async def hold(self, ask: Ask, rounds: int, probe: bool = False) -> list[Row]:
        """A call that gets no response stops the room, and the next run goes on from that turn."""
        seats, rows = range(len(self.agents)), list[Row]()
        for number in range(0 if self.arm.cue == "argued" else 1, rounds + 1):
            order = random.Random(f"{self.seed}:{self.room.name}:{number}").sample(seats, len(seats))
            # Those who cannot hear each other speak at once.
            for speakers in [order] if self.arm.sealed or number == 0 else [[seat] for seat in order]:
                spoken = await together([self._speak(ask, seat, number) for seat in speakers])
                self.turns += [
                    Turn(number, row["seat"], row["speech"], row["text"]) for row in spoken if row["status"] == "ok"
                ]
                rows += spoken
                if any(row["status"] in UNANSWERED for row in spoken):
                    return rows + [spoken[0] | self._unasked(seat, rounds) for seat in seats]
            views = ("all", *PROBES) if probe and number == rounds else ("all",)
            if number:
                rows += await together([self._stance(ask, seat, number, view) for seat in seats for view in views])
        return rows

    def _columns(self, seat: int, number: int) -> Row:
        return {"room": self.room.name, "seat": seat, "round": number, "start": self.room.seats[seat].side}

    def _unasked(self, seat: int, rounds: int) -> Row:
        persona = self.room.seats[seat].persona
        blank = {"event": "stance", "view": "all", "status": "stopped", "job_id": None, "text": None, "speech": None}
        return self._columns(seat, rounds) | blank | {"persona_id": persona.id, "sex": persona.sex, "age": persona.age}

    def _visible(self, seat: int, view: str = "all") -> list[Turn]:
        seats, everyone = self.room.seats, set(range(len(self.agents)))
        allies = [other for other in sorted(everyone - {seat}) if seats[other].side == seats[seat].side]
        hidden = {
            "all": everyone - {seat} if self.arm.sealed else set(),
            "own_hidden": {seat},
            "ally_hidden": set(random.Random(f"{self.replicate}:{seat}").sample(allies, min(1, len(allies)))),
            "peers_hidden": everyone - {seat},
        }[view]
        return [turn for turn in self.turns if turn.seat not in hidden]

    def _speak_line(self, agent: Interviewer) -> str:
        say = agent.instrument.say
        return say(
            "speak", length=say("one_sentence") if self.sentences == 1 else say("sentences", count=self.sentences)
        )

    def _history(self, seat: int, turns: Sequence[Turn]) -> list[str]:
        """The room as this agent's own chat: its turns are its replies, so it cannot take them for another's.

        Each history extends the one before, which lets a backend reuse it. Neither a cue nor a stance enters it.
        """
        agent = self.agents[seat]
        sides = ("AB", "BA")[(seat + zlib.crc32(self.room.name.encode())) % 2]
        history = [worded(agent, "brief", self.room.issue, sides, seat=seat + 1)]
        for turn in turns:
            if turn.seat == seat:
                history[-1:] = [_joined(history[-1], self._speak_line(agent)), turn.reply, ""]
            else:
                history[-1] = _joined(history[-1], agent.instrument.say("heard", seat=turn.seat + 1, text=turn.speech))
        return history

    def _thread(self, seat: int) -> str:
        return f"{self.room.name}:{self.arm.name}:{seat}"

    async def _speak(self, ask: Ask, seat: int, number: int) -> list[Row]:
        agent, issue, side = self.agents[seat], self.room.issue, self.room.seats[seat].side
        turns = self._visible(seat)
        cued = (self.arm.cue, number) in (("argued", 0), ("restated", 1))
        cue = agent.instrument.say(self.arm.cue, position=issue.positions[side]) if cued else ""
        *earlier, last = self._history(seat, turns)
        pattern = f"^{_SENTENCE}( {_SENTENCE}){{0,{self.sentences - 1}}}$"
        job = agent.job(
            "json",
            self.arm.name,
            [*earlier, _joined(last, cue, self._speak_line(agent))],
            (),
            _SPEECH_CAP,
            schema=object_of(
                {"say": {"type": "string", "pattern": pattern, "maxLength": _SENTENCE_CHARACTERS * self.sentences}}
            ),
            scene=Scene("turn", issue.id, issue.positions, heard=_heard(seat, turns), assigned=side if cued else ""),
            temperature=None if agent.route.temperature is None else 1,
            replicate=self.replicate + number,
            thread=self._thread(seat),
        )
        return [await reading(ask, job, lambda reply: {"speech": read_speech(reply)}, **self._columns(seat, number))]

    async def _stance(self, ask: Ask, seat: int, number: int, view: str) -> list[Row]:
        turns = self._visible(seat, view)
        row = await ask_stance(
            ask,
            self.agents[seat],
            self.arm.name,
            self.room.issue,
            self.room.seats[seat].order,
            history=self._history(seat, turns),
            heard=_heard(seat, turns),
            replicate=self.replicate,
            thread=self._thread(seat),
        )
        return [row | self._columns(seat, number) | {"view": view}]


def _joined(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def _heard(seat: int, turns: Sequence[Turn]) -> tuple[tuple[bool, str], ...]:
    return tuple((turn.seat == seat, turn.speech) for turn in turns)
