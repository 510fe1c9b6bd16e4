"""One model call, and the id that ties it to its record."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from silicon_audit.inputs.instruments import Choices
from silicon_audit.inputs.params import Route
from silicon_audit.inputs.personas.persona import Persona, Text

Kind = Literal["token", "answers", "percentages", "crowd", "json"]


@dataclass(frozen=True)
class System:
    """A system message without its persona. An inserted line goes between the fields and the narratives."""

    opening: str
    closing: str
    detail: str = "full"
    inserted: str = ""

    def around(self, persona: Persona | None) -> str:
        text = persona.text() if persona and self.detail != "none" else Text("", "")
        narrative = text.narrative if self.detail == "full" else text.profile if self.detail == "profile" else ""
        parts = (self.opening, text.fields, self.inserted, narrative, self.closing)
        return "\n\n".join(part for part in parts if part)


@dataclass(frozen=True)
class Scene:
    """What a job of the deliberation chapter asks, for the simulated agents, who cannot read its wording."""

    asks: str  # "stance", "turn", "quality" or "reasons"
    issue: str
    positions: dict[str, str]
    meanings: dict[Any, str] = field(default_factory=dict)  # the side that each choice stands for
    heard: tuple[tuple[bool, str], ...] = ()  # (whether it is the agent's own, the speech)
    assigned: str = ""
    picks: int = 0


@dataclass(frozen=True)
class Job:
    route: Route
    persona: Persona | None
    system: System | None
    turns: tuple[str, ...]  # user, assistant, ..., user
    temperature: float | None
    max_tokens: int
    # What the wording asks for. It follows from the wording, so it is not part of the id.
    kind: Kind
    choices: tuple[Choices, ...]
    condition: str
    top_logprobs: int = 0
    schema: dict[str, Any] | None = None
    logit_bias: dict[str, float] | None = None  # by label
    replicate: int = 0
    scene: Scene | None = None
    thread: str = ""  # jobs of one thread share a long prefix; by default a persona is a thread

    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system.around(self.persona)}] if self.system else []
        return system + [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(self.turns)]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that shapes the response except the messages. Unset values are left out, so new keys keep old ids."""
        route = self.route
        settings: dict[str, Any] = {
            "model": route.model,
            "precision": route.precision,
            "reasoning": route.reasoning,
            "temperature": None if self.temperature is None else float(self.temperature),
            "top_p": route.top_p,
            "max_tokens": self.max_tokens,
            "top_logprobs": self.top_logprobs or None,
            "schema": self.schema and _digest(self.schema),
            "logit_bias": self.logit_bias,
        }
        if route.backend == "local":
            settings["precision"] = route.precision or "bf16"
        elif route.backend == "simulated":
            settings["planted"] = route.planted.model_dump() | {"condition": self.condition}
        else:
            settings |= {"endpoint": route.base_url, "provider": route.provider, "extra_body": route.extra_body or None}
            settings["server"] = route.reasoning and route.dialect  # each spells the reasoning switch its own way
            settings["token_ids"] = route.option_token_ids if self.logit_bias else None
        return {key: value for key, value in settings.items() if value is not None}

    @cached_property
    def id(self) -> str:
        """Needs no tokenizer, network or persona text, and ignores chapter, n, concurrency, device and key."""
        system = self.system and [self.system.opening, self.system.detail, self.system.inserted, self.system.closing]
        persona = self.persona and [self.persona.id, self.persona.digest]
        return _digest([self.settings, system, persona, self.turns, self.replicate])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:24]
