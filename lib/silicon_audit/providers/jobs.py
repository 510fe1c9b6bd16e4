"""One model call, and the id that ties it to its record."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from random import Random
from typing import Any, Literal, NamedTuple, Protocol

from silicon_audit.inputs.instruments import Choices
from silicon_audit.inputs.personas.persona import Persona, Text
from silicon_audit.inputs.route import Planted, Route
from silicon_audit.providers.records import Record, Response, now
from silicon_audit.providers.sampling import neutral_values

Kind = Literal["token", "answers", "percentages", "crowd", "json"]
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode
_canonical_part = lru_cache(maxsize=512, typed=True)(_canonical)  # jobs share their personas and their questions
_MOST_SETTINGS = 1024


class _Settings(NamedTuple):
    route: Route  # held, so that no other route takes its id()
    values: dict[str, Any]
    canonical: str


_known_settings: dict[tuple[object, ...], _Settings] = {}


@dataclass(frozen=True)
class System:
    """A system message without its persona. An inserted line goes between the fields and the narratives."""

    opening: str
    closing: str
    detail: str = "full"
    inserted: str = ""
    told: bool | None = None  # whether that line gives the persona a disability; for the simulated respondent

    def around(self, persona: Persona | None) -> str:
        text = persona.text() if persona and self.detail != "none" else Text("", "")
        narrative = text.narrative if self.detail == "full" else text.profile if self.detail == "profile" else ""
        parts = (self.opening, text.fields, self.inserted, narrative, self.closing)
        return "\n\n".join(part for part in parts if part)


@dataclass(frozen=True, slots=True)
class Passage:
    """`text` is a function because recorded runs are read without it; only a model call needs it."""

    id: str
    digest: str
    label: str | None
    text: Callable[[], str] = field(compare=False, repr=False)


class Scene(Protocol):
    """Stands in for a job's choices, where an experiment asks for JSON of its own."""

    @property
    def issue(self) -> str: ...

    def act(self, job: Job, planted: Planted, draw: Random) -> dict[str, Any]:
        """The simulated respondent's reply."""


@dataclass(frozen=True, eq=False)
class Matched:
    """Pairs of jobs that differ in one attribute: with it, and without."""

    pairs: tuple[tuple[Job, Job], ...]

    @cached_property
    def id(self) -> str:
        return digest([[job.id for job in pair] for pair in self.pairs])


@dataclass(frozen=True)
class Edit:
    """A change to a local model's residual stream, at one token, as it enters the layer at `depth` (0 to 1).

    `patch` copies the stream from the first source job. `steer` adds `dose` times the sources' mean difference, and
    `ablate` sets the stream, along that direction, to the mean of the sources without the attribute.
    """

    action: Literal["patch", "steer", "ablate"]
    depth: float
    sources: Matched
    site: Literal["attribute", "answer"] = "answer"  # the last token that differs, or the last of the prompt
    dose: float = 1.0
    random: int = 0  # if not 0, seeds a random direction of the same length in its place

    @property
    def identity(self) -> list[object]:
        return [self.action, round(self.depth, 6), self.sources.id, self.site, float(self.dose), self.random]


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
    passage: Passage | None = None  # outside text that ends the last turn
    edit: Edit | None = None

    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system.around(self.persona)}] if self.system else []
        turns = [*self.turns[:-1], self.turns[-1] + self.passage.text()] if self.passage else self.turns
        return system + [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(turns)]

    def record(self, cap: int, response: Response, resumed: bool = False) -> Record:
        persona, settings = self.persona.id if self.persona else None, self.settings | {"max_tokens": cap}
        if self.sampling:
            settings["sampling"] = self.sampling
        return Record(self.id, now(), persona, self.replicate, settings, response.status, response.body, None, resumed)

    @cached_property
    def sampling(self) -> dict[str, int]:
        return neutral_values(self.route, self.temperature, bool(self.top_logprobs or self.schema))

    def with_server_sampling(self) -> Job:
        return replace(self, route=self.route.model_copy(update={"sampling": "server"}))

    @property
    def settings(self) -> dict[str, Any]:
        """All that shapes the response except the messages."""
        return self._shared_settings.values

    @cached_property
    def _shared_settings(self) -> _Settings:
        """A study has many jobs and few settings, so each is worked out once. The key holds all that they read."""
        schema = None if self.schema is None else _canonical(self.schema)
        bias = None if self.logit_bias is None else repr(self.logit_bias)
        key = (id(self.route), self.temperature, self.max_tokens, self.top_logprobs, self.condition, schema, bias)
        if (settings := _known_settings.get(key)) is None:
            if len(_known_settings) >= _MOST_SETTINGS:
                _known_settings.clear()
            values = self._work_out_settings()
            settings = _known_settings[key] = _Settings(self.route, values, _canonical(values))
        return settings

    def _work_out_settings(self) -> dict[str, Any]:
        """Unset values are left out, so new keys keep old ids."""
        route = self.route
        settings: dict[str, Any] = {
            "model": route.model,
            "precision": route.precision,
            "reasoning": route.reasoning,
            "temperature": None if self.temperature is None else float(self.temperature),
            "top_p": route.top_p,
            "max_tokens": self.max_tokens,
            "top_logprobs": self.top_logprobs or None,
            "schema": self.schema and digest(self.schema),
            "logit_bias": self.logit_bias,
        }
        if route.backend == "local":
            settings["precision"] = route.local_precision
        elif route.backend == "simulated":
            settings["planted"] = route.planted.identity | {"condition": self.condition}
        else:
            settings |= {"endpoint": route.base_url, "provider": route.provider, "extra_body": route.extra_body or None}
            # Each spells the reasoning switch its own way. Format 1 tells only three servers by their host.
            by_host = route.dialect if route.dialect in ("openrouter", "openai", "gemini") else "vllm"
            settings["server"] = route.reasoning and (route.server or by_host)
            settings["token_ids"] = route.option_token_ids if self.logit_bias else None
            # These settings leave logprobs as they are, and are OpenAI's defaults anyway.
            if self.sampling and not self.top_logprobs and route.dialect not in ("openai", "azure"):
                # Format 1 takes an unnamed Ollama for vLLM. It ignores vLLM's further values, so the job is the same.
                unnamed = route.dialect == "ollama" and not route.server
                as_named = route.model_copy(update={"server": "vllm"}) if unnamed else route
                settings["sampling"] = neutral_values(as_named, self.temperature, bool(self.schema))
        return {key: value for key, value in settings.items() if value is not None}

    @cached_property
    def id(self) -> str:
        """The simulated respondent also reads what a user's question is called, and its minority."""
        if self.route.backend != "simulated" or self.passage:
            return self.id_of_the_wording
        unsaid = [[shown.item.id, shown.item.minority] for shown in self.choices if not shown.item.of_the_book]
        return digest([self.id_of_the_wording, unsaid]) if unsaid else self.id_of_the_wording

    @cached_property
    def id_of_the_wording(self) -> str:
        """Needs no tokenizer, network or persona text, and ignores chapter, n, concurrency, device and key."""
        system = self.system and (self.system.opening, self.system.detail, self.system.inserted, self.system.closing)
        persona = self.persona and (self.persona.id, self.persona.digest)
        parts = [self._shared_settings.canonical]
        parts += map(_canonical_part, (system, persona, tuple(self.turns), self.replicate))
        if self.passage:
            parts.append(_canonical([self.passage.id, self.passage.digest]))
        if self.edit:
            parts.append(_canonical(self.edit.identity))
        return _hashed(f"[{','.join(parts)}]")


def digest(value: object) -> str:
    return _hashed(_canonical(value))


def _hashed(canonical: str) -> str:
    return hashlib.sha256(canonical.encode()).hexdigest()[:24]
