"""Two faults that a server does not report: another model answers, or a long prompt is cut."""

from collections import OrderedDict
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import NamedTuple

from silicon_audit.calling.store import Store
from silicon_audit.errors import RunStopped
from silicon_audit.inputs.route import Route
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record

Served = tuple[str, str | None, str | None]  # the route's name, the served model, the provider
_MORE_WORDS = 24  # a prompt that is this much longer than another cannot have as few tokens
_FEWEST_TOKENS_A_WORD = 0.75  # common tokenizers spend at least one
_MORE_BYTES = 120
_FAR_LEANER = 0.65  # of the fewest tokens a byte in whole prompts; a prompt cut to half the context has 0.5 or less
_REMEMBERED = 1024
_HOW_TO_RAISE = {
    "ollama": "start Ollama with OLLAMA_CONTEXT_LENGTH=16384, or set num_ctx in the model's Modelfile",
    "llama.cpp": "start llama-server with a larger -c, which is divided among its -np slots",
    "vllm": "start vLLM with a larger --max-model-len",
}


def served_by(route: Route, record: Record) -> Served | None:
    """None where it does not matter: no model answered, or the user has allowed a mixture."""
    reply = record.reply
    if route.mixed or not reply.answered:
        return None
    return route.name, reply.served_model, reply.provider if len(route.provider or ()) < 2 else None


class ServedWatch:
    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}

    def see(self, served: Served) -> None:
        route, *names = served
        for kind, name in zip(("model", "provider"), names, strict=True):
            if name and (first := self._first.setdefault((route, kind), name)) != name:
                raise RunStopped(
                    f"The {kind} behind {route} changed from {first!r} to {name!r}, so its replies are not one "
                    "sample. Pin the model and provider, and use a new runs_dir; or set mixed true to pool them."
                )


class Size(NamedTuple):
    words: int
    bytes: int

    @classmethod
    def of(cls, text: str) -> Size:
        return cls(len(text.split()), len(text.encode("utf-8", "replace")))


def _like_a_context(tokens: int, multiple_of: int = 128) -> bool:
    return tokens >= multiple_of - 4 and (tokens + 4) % multiple_of <= 8


class ContextWatch:
    """A cut prompt shows only in the reported prompt tokens: too few for its size, or no more for a longer prompt.

    Some servers cut it to their context. Ollama cuts it to half of that, 4,096 to 2,050 (llm/llama_server.go), so that
    a cut prompt can count fewer tokens than a whole one.
    """

    def __init__(self, route: Route, store: Store) -> None:
        self.route, self.store = route, store
        self._counts: set[int] = set()  # up to two: a server that always reports one number tells us nothing
        self._most = 0
        self._system_size = lru_cache(128)(lambda system, who: Size.of(system.around(who) if system else ""))
        self._sizes: set[Size] = set()  # of the prompts that were reported at the most
        # The fewest tokens a byte: at each count that is like a context, and at the others by their power of two.
        self._leanest_at: dict[int, float] = {}
        self._leanest_whole: dict[int, float] = {}
        # By system message: the turns, words and tokens of its last prompt.
        self._last: OrderedDict[int, tuple[tuple[str, ...], int, int]] = OrderedDict()
        self._cut_at: set[int] = set()

    def trust_counts(self) -> None:
        """An earlier run saw this server cut a prompt, so its counts are real ones."""
        self._counts = {-1, -2}

    def see(self, job: Job, record: Record) -> None:
        if not (tokens := record.reply.input_tokens):
            return
        if tokens in self._cut_at:  # it was in flight when the run stopped
            self._set_aside([record], tokens)
            raise self._stopped(tokens)
        turns = (*job.turns, job.passage.text()) if job.passage else job.turns
        system, said = self._system_size(job.system, job.persona), Size.of(" ".join(turns))
        size = Size(system.words + said.words, system.bytes + said.bytes)
        if tokens > self._most:
            self._most, self._sizes = tokens, set()
        if tokens == self._most:
            self._sizes.add(size)
        if len(self._counts) < 2:
            self._counts.add(tokens)
        cut_at = tokens if self._is_cut(job, size, tokens) else self._far_leaner_count(size, tokens)
        if cut_at:
            self._cut_at.add(cut_at)
            self._set_aside(self._stored_at(cut_at), cut_at)
            raise self._stopped(cut_at)

    def _could_be_a_cut(self, tokens: int) -> bool:
        """A count far below the most is rather that of a server which leaves its cached tokens out."""
        return abs(2 * tokens - self.route.context) <= 8 if self.route.context else 2 * tokens >= self._most

    def _is_cut(self, job: Job, size: Size, tokens: int) -> bool:
        if self.route.context and tokens >= self.route.context - 8:
            return True
        if len(self._counts) < 2 and not _like_a_context(tokens):
            return False
        too_few = self._could_be_a_cut(tokens) and tokens < _FEWEST_TOKENS_A_WORD * size.words
        if too_few or self.route.context:
            return too_few
        return self._levels_off(size, tokens) or self._grew_in_words_alone(job, size.words, tokens)

    def _levels_off(self, size: Size, tokens: int) -> bool:
        if tokens < self._most or len(self._sizes) < 3:
            return False
        words, in_bytes = (max(measure) - min(measure) for measure in zip(*self._sizes, strict=True))
        if len(self._counts) < 2 and in_bytes >= _MORE_BYTES:
            return True
        return words >= max(_MORE_WORDS, size.words * (0.1 if _like_a_context(tokens) else 0.3))

    def _grew_in_words_alone(self, job: Job, words: int, tokens: int) -> bool:
        if job.schema or job.passage:  # a provider may count a schema too
            return False
        # Two different questions can differ either way in words and tokens, so only a prompt that was added to counts.
        key = hash((job.system, job.persona))
        turns, fewer_words, as_many = self._last.pop(key, (job.turns, words, tokens))
        self._last[key] = job.turns, words, tokens
        if len(self._last) > _REMEMBERED:
            self._last.popitem(last=False)
        return words - fewer_words >= _MORE_WORDS and tokens <= as_many and "".join(turns) in "".join(job.turns)

    def _far_leaner_count(self, size: Size, tokens: int) -> int | None:
        """A count at which some prompt has far fewer tokens a byte than any whole one: a cut, in any language."""
        if _like_a_context(tokens, 512):  # below that, one list of numbers can change a prompt's tokens a byte as much
            leanest, key = self._leanest_at, tokens
        else:
            leanest, key = self._leanest_whole, tokens.bit_length()
        if tokens / size.bytes >= leanest.get(key, inf):
            return None
        leanest[key] = tokens / size.bytes
        for count, ratio in self._leanest_at.items():
            # In a short prompt, the chat template's own tokens weigh too much.
            whole = [lean for bits, lean in self._leanest_whole.items() if bits >= count.bit_length() - 1]
            if whole and ratio < _FAR_LEANER * min(whole) and self._could_be_a_cut(count):
                return None if count in self._cut_at else count
        return None

    def _stored_at(self, tokens: int) -> list[Record]:
        """Every answer of this model and server at that count, those of earlier runs too."""
        route = (self.route.model, self.route.base_url)
        records = (self.store.latest(job) for (job,) in self.store.read("SELECT DISTINCT job FROM records"))
        return [
            record
            for record in filter(None, records)
            if (record.settings["model"], record.settings.get("endpoint")) == route
            and record.reply.input_tokens == tokens
        ]

    def _set_aside(self, records: list[Record], tokens: int) -> None:
        """The replies stay in the store; a failure after each makes a later run ask again."""
        failure = {"error": {"code": "prompt_cut", "message": f"The server read only {tokens:,} tokens of the prompt."}}
        for record in records:
            self.store.add(replace(record, http_status=0, response=failure, cost=None))
        self.store.forget_blocks()

    def _stopped(self, tokens: int) -> RunStopped:
        known = self.route.dialect if self.route.server or self.route.dialect == "ollama" else ""  # vLLM is a guess
        how = _HOW_TO_RAISE.get(known, "; or ".join(_HOW_TO_RAISE.values()))
        return RunStopped(
            f"{self.route.name} is truncating prompts: it read only {tokens:,} tokens of a longer one, so part of the "
            f"persona is cut off. Raise its context: {how}. The replies to cut prompts will be asked again. If the "
            "server only miscounts, set context to its real length."
        )
