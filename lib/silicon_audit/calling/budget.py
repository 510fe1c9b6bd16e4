"""The cap on a run's spending. It counts calls in flight, and what the same jobs cost before a resume."""

import asyncio
import json

from silicon_audit.calling.jobs import Job, digest
from silicon_audit.calling.records import Record
from silicon_audit.calling.store import Store
from silicon_audit.errors import AuditError, RunStopped
from silicon_audit.inputs.params import Params, Route
from silicon_audit.reading.reply import Reply

_MESSAGE_OVERHEAD = 16  # tokens that a chat template adds around each message
_CACHE_WRITE_MARKUP = 0.25  # OpenAI and Anthropic charge this much more for input that they write to the cache
_OUTPUT_MARKUP = 10  # where only total costs are known, an output token is taken to cost this many input tokens


def _priced(route: Route) -> bool:
    return route.price_input is not None and route.price_output is not None


def _tokens_to_a_price(route: Route) -> float:
    """Prices are per million tokens, and a batch costs half."""
    return 2e6 if route.batch else 1e6


def price(route: Route, input_tokens: int | None, output_tokens: int | None) -> float | None:
    if route.price_input is None or route.price_output is None or input_tokens is None or output_tokens is None:
        return None
    return (input_tokens * route.price_input + output_tokens * route.price_output) / _tokens_to_a_price(route)


def cost_of(route: Route, reply: Reply) -> float | None:
    """As the provider reports it, or else from the route's prices."""
    if reply.cost is not None or (listed := price(route, reply.input_tokens, reply.output_tokens)) is None:
        return reply.cost
    saved = 0 if route.price_cached is None else max(0, (route.price_input or 0) - route.price_cached)
    cached = min(reply.cached_tokens or 0, reply.input_tokens or 0)
    written = _CACHE_WRITE_MARKUP * (route.price_input or 0) * (reply.cache_write_tokens or 0)
    return listed + (written - saved * cached) / _tokens_to_a_price(route)


def most_input_tokens(job: Job) -> int:
    """No tokenizer makes more than one token of a byte."""
    sizes = [len(m["content"].encode("utf-8", "replace")) + _MESSAGE_OVERHEAD for m in job.messages()]
    return sum(sizes) + (len(json.dumps(job.schema)) if job.schema else 0)


class Budget:
    def __init__(self, params: Params, store: Store, study: str | None) -> None:
        self.max_cost, self.max_calls, self.store = params.max_cost, params.max_calls, store
        self.cost, self.calls = 0.0, 0  # settled and in flight together
        self._counted: set[str] = set()
        ((self._uncounted,),) = store.read("SELECT count(*) FROM charges")
        self._in_flight: dict[int, float] = {}
        self._cost_per_token: dict[str, float] = {}
        self._silent_on_cost: set[str] = set()
        self._settled = asyncio.Event()
        # A rerun may not repeat the route's check, so what that cost is booked to the study and not to its jobs.
        self._check_account = study and digest(["check", study])
        self.count_block(*store.total_charges([self._check_account or ""]))

    def applies(self, route: Route) -> bool:
        return route.backend == "chat" and (self.max_cost is not None or self.max_calls is not None or route.paid)

    def require_cap(self, route: Route) -> None:
        """Refuse a paid route unless a cap can really be enforced on it."""
        if not route.paid or self.max_calls is not None:
            return
        if self.max_cost is None:
            raise AuditError(
                f"{route.host} is not this machine, so its calls count as paid. Set max_cost (with price_input and "
                "price_output, per million tokens, unless it is OpenRouter) or max_calls."
            )
        if not _priced(route) and route.dialect != "openrouter":
            raise AuditError(
                f"max_cost cannot be enforced, because no price is known for {route.name}. "
                "Set price_input and price_output (per million tokens), or max_calls."
            )

    def count_earlier(self, job: Job, record: Record | None) -> None:
        if self.applies(job.route) and job.id not in self._counted and (charges := self.store.charges(job.id)):
            self._counted.add(job.id)
            self.count_block(sum(charges), len(charges))
            if record:
                self._learn_price(job.route, record.reply, record.cost)

    def count_block(self, cost: float, calls: int) -> None:
        self.cost, self.calls = self.cost + cost, self.calls + calls
        self._uncounted -= calls

    @property
    def knows_all_charges(self) -> bool:
        """Whether no earlier call is left to count against the caps."""
        uncapped = self.max_cost is None and self.max_calls is None
        return uncapped or self._uncounted <= 0

    @property
    def _calls_left(self) -> bool:
        return self.max_calls is None or self.calls < self.max_calls

    def admit(self, route: Route, worst: float | None) -> bool:
        """Count a call that goes in a batch, if its worst case fits under the caps."""
        if self.applies(route):
            if not self._calls_left:
                return False
            if self.max_cost is not None and self.cost + (worst or 0) > self.max_cost:
                return False
            self.cost, self.calls = self.cost + (worst or 0), self.calls + 1
        return True

    def exhausted(self) -> RunStopped:
        cap = f"max_cost ({self.max_cost:g})" if self._calls_left else f"max_calls ({self.max_calls})"
        return RunStopped(
            f"The next call could pass {cap}: {self.calls:,} calls have cost {self.cost:.4g}. Raise the cap."
        )

    def _learn_price(self, route: Route, reply: Reply, cost: float | None) -> None:
        tokens = (reply.input_tokens or 0) + (reply.output_tokens or 0)
        if cost is not None and tokens:
            self._cost_per_token[route.name] = max(self._cost_per_token.get(route.name, 0), cost / tokens)

    async def reserve(self, job: Job, max_tokens: int) -> int | None:
        """Wait until the call's worst case fits under the cap, and return its charge; stop the run if it never will."""
        if not self.applies(job.route):
            return None
        name = job.route.name
        while True:
            if name in self._silent_on_cost and job.route.paid and self.max_calls is None:
                raise RunStopped(
                    f"{name} reports no cost, so max_cost cannot be enforced. Set its prices, or max_calls."
                )
            worst = self.worst_case(job, max_tokens)
            if self.max_cost is None:
                money_left = True
            elif worst is None:  # one call at a time, until a reply shows the price
                money_left = self.cost < self.max_cost and (not self._in_flight or name in self._silent_on_cost)
            else:
                money_left = self.cost + worst <= self.max_cost
            if self._calls_left and money_left:
                charge = self.store.open_charge(
                    (job.condition == "check" and self._check_account) or job.id, worst or 0
                )
                self._counted.add(job.id)
                self._in_flight[charge] = worst or 0
                self.cost += worst or 0
                self.calls += 1
                return charge
            if not self._in_flight:
                raise self.exhausted()
            self._settled.clear()
            await self._settled.wait()

    def settle(self, charge: int | None, route: Route, reply: Reply, cost: float | None) -> None:
        if charge is None:
            return
        reserved = self._in_flight.pop(charge)
        self._settled.set()
        self._learn_price(route, reply, cost)
        if reply.answered and not _priced(route) and route.name not in self._cost_per_token:
            self._silent_on_cost.add(route.name)
        if cost is None and (reply.answered or reply.failure in ("timeout", "connection", "bad_body", "too_large")):
            cost = reserved  # the model may have run, so assume the worst
        elif cost is None and reply.failure == "server_error":
            cost = 0
        self.cost += (cost or 0) - reserved
        self.calls -= cost is None
        self.store.settle_charge(charge, cost)

    def abandon(self, charge: int | None) -> None:
        """A call that ended in an error of our own keeps its worst case, and nobody waits on it any longer."""
        if charge in self._in_flight:
            del self._in_flight[charge]
            self._settled.set()

    def worst_case(self, job: Job, max_tokens: int) -> float | None:
        input_tokens = most_input_tokens(job)
        listed = price(job.route, input_tokens, max_tokens)
        if job.route.name not in self._cost_per_token:
            return listed
        seen = self._cost_per_token[job.route.name]
        return (
            max(listed, seen * max_tokens)
            if listed is not None
            else seen * (input_tokens + _OUTPUT_MARKUP * max_tokens)
        )
