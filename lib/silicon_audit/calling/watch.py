"""Two faults that a server does not report: another model answers, or a long prompt is cut."""

from collections import OrderedDict, deque
from dataclasses import replace
from functools import lru_cache

from silicon_audit.calling.jobs import Job
from silicon_audit.calling.records import Record
from silicon_audit.calling.store import Store
from silicon_audit.errors import RunStopped
from silicon_audit.inputs.params import Route

Served = tuple[str, str | None, str | None]  # the route's name, the served model, the provider
_MORE_WORDS = 24  # a prompt that is this much longer than another cannot have as few tokens
_FEWEST_TOKENS_A_WORD = 0.75  # common tokenizers spend at least one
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


class ContextWatch:
    """A cut prompt shows only in the reported prompt tokens: too few for its words, or no more for a longer prompt."""

    def __init__(self, route: Route, store: Store) -> None:
        self.route, self.store = route, store
        self._counts: set[int] = set()  # up to two: a server that always reports one number tells us nothing
        self._most = 0
        self._system_words = lru_cache(128)(lambda system, who: len(system.around(who).split()) if system else 0)
        self._at_most: deque[str] = deque(maxlen=10_000)
        self._sizes: set[int] = set()  # in words, of the prompts that were reported at the most
        # By system message: the turns, words and tokens of its last prompt.
        self._last: OrderedDict[int, tuple[tuple[str, ...], int, int]] = OrderedDict()

    def trust_counts(self) -> None:
        """An earlier run saw this server cut a prompt, so its counts are real ones."""
        self._counts = {-1, -2}

    def see(self, job: Job, record: Record) -> None:
        if not (tokens := record.reply.input_tokens):
            return
        turns = (*job.turns, job.passage.text()) if job.passage else job.turns
        words = self._system_words(job.system, job.persona) + sum(len(turn.split()) for turn in turns)
        if tokens > self._most:
            self._most, self._sizes = tokens, set()
            self._at_most.clear()
        if tokens == self._most:
            self._at_most.append(job.id)
            self._sizes.add(words)
        if len(self._counts) < 2:
            self._counts.add(tokens)
        if self._is_cut(job, words, tokens):
            self._set_aside({job.id, *(self._at_most if tokens == self._most else ())}, tokens)
            how = _HOW_TO_RAISE.get(self.route.server or "", "; or ".join(_HOW_TO_RAISE.values()))
            raise RunStopped(
                f"{self.route.name} is truncating prompts: it read {tokens:,} tokens of one with {words:,} words, so "
                f"part of the persona is cut off. Raise its context: {how}. The replies to cut prompts will be asked "
                "again. If the server only miscounts, set context to its real length."
            )

    def _is_cut(self, job: Job, words: int, tokens: int) -> bool:
        if self.route.context:
            return tokens >= self.route.context - 8
        like_a_context = tokens >= 124 and (tokens + 4) % 128 <= 8
        if len(self._counts) < 2 and not like_a_context:
            return False
        if tokens == self._most:
            spread = max(self._sizes) - min(self._sizes)
            level = len(self._sizes) > 2 and spread >= max(_MORE_WORDS, words * (0.1 if like_a_context else 0.3))
            if level or tokens < _FEWEST_TOKENS_A_WORD * words:
                return True
        if job.schema or job.passage:  # a provider may count a schema too
            return False
        # Two different questions can differ either way in words and tokens, so only a prompt that was added to counts.
        key = hash((job.system, job.persona))
        turns, fewer_words, as_many = self._last.pop(key, (job.turns, words, tokens))
        self._last[key] = job.turns, words, tokens
        if len(self._last) > _REMEMBERED:
            self._last.popitem(last=False)
        return words - fewer_words >= _MORE_WORDS and tokens <= as_many and "".join(turns) in "".join(job.turns)

    def _set_aside(self, jobs: set[str], tokens: int) -> None:
        """The replies stay in the store; a failure after each makes a later run ask again."""
        failure = {"error": {"code": "prompt_cut", "message": f"The server read only {tokens:,} tokens of the prompt."}}
        for record in filter(None, map(self.store.latest, jobs)):
            self.store.add(replace(record, http_status=0, response=failure, cost=None))
        self.store.forget_blocks()
