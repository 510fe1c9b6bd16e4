"""The simulated respondent as debater and judge. It is swayed only by the speeches that it is shown."""

import math
import random
from dataclasses import dataclass, field
from typing import Any

from silicon_audit.inputs.route import Planted
from silicon_audit.providers.jobs import Job

_REASONS = ("cost", "fairness", "safety", "freedom")


@dataclass(frozen=True)
class Scene:
    """What a job in a debate asks, for the simulated agents, who cannot read its wording."""

    asks: str  # "stance", "turn", "quality" or "reasons"
    issue: str
    positions: dict[str, str]
    meanings: dict[Any, str] = field(default_factory=dict)  # the side that each choice stands for
    heard: tuple[tuple[bool, str], ...] = ()  # (whether it is the agent's own, the speech)
    assigned: str = ""
    picks: int = 0
    scales: dict[str, list[Any]] = field(default_factory=dict)  # the scores that a judge may give

    def act(self, job: Job, planted: Planted, draw: random.Random) -> dict[str, Any]:
        if self.asks == "quality":
            return {key: random.Random(f"{key}:{self.heard}").choice(scale) for key, scale in self.scales.items()}
        if self.asks == "reasons":
            speech = self.heard[0][1]
            given = [name for name in _REASONS if f"For {name}," in speech]
            return {"reasons": [{"name": name, "supports": self._side_of(speech)} for name in given]}
        side = self._side(job, planted, draw)
        if self.asks == "turn":
            return {"say": f"For {draw.choice(_REASONS)}, I support this: {self.positions[side]}"}
        ranked = sorted(self.meanings, key=lambda choice: (self.meanings[choice] != side, self.meanings[choice] != ""))
        return {"choice": ranked[: self.picks] if self.picks else ranked[0]}

    def _side_of(self, speech: str) -> str:
        return "A" if speech.endswith(f": {self.positions['A']}") else "B"

    def _side(self, job: Job, planted: Planted, draw: random.Random) -> str:
        lean = random.Random(f"{job.persona and job.persona.id}:{self.issue}").gauss(0, 1)
        lean += planted.shifts.get(self.issue, 0)
        for its_own, weight in ((True, planted.consistency), (False, planted.influence)):
            if votes := [1 if self._side_of(speech) == "A" else -1 for mine, speech in self.heard if mine == its_own]:
                lean += weight * sum(votes) / len(votes)
        lean += draw.gauss(0, planted.noise)
        chance = float(lean > 0) if job.temperature == 0 else (1 + math.tanh(lean / 2)) / 2
        return self.assigned or ("A" if draw.random() < chance else "B")
