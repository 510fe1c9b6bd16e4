"""Calling one route under the note's rules (§13): when to retry, to double the token cap, to wait and to stop."""

import asyncio
import time
from collections import Counter, OrderedDict
from typing import Protocol

from silicon_audit.calling.budget import Budget, Charge
from silicon_audit.calling.claims import Claims
from silicon_audit.calling.prices import cost_of
from silicon_audit.calling.store import Store
from silicon_audit.calling.watch import ContextWatch
from silicon_audit.errors import RunStopped
from silicon_audit.inputs.route import MAX_TOKEN_CAP, Route
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record, Response
from silicon_audit.reading.reply import FATAL, REJECTED, TRANSIENT, read_reply
lazy from silicon_audit.providers.chat import ChatBackend
lazy from silicon_audit.providers.local import LocalBackend
lazy from silicon_audit.providers.simulated import SimulatedBackend

RETRY_PAUSE = 0.5  # seconds; a rate limit without Retry-After doubles it, up to a minute
RATE_LIMIT_PATIENCE = 900  # seconds of nothing but rate limits before the run stops
FAILURES_IN_A_ROW = 20  # calls; this many means that the route is broken, not unlucky
_PERSONAS_REJECTED, _LIMITS_IN_A_ROW = 3, 4
_CAUSES = {
    "bad_key": "refused the key",
    "no_quota": "says that the quota is spent",
    "no_route": "has no such model or route",
}


class Backend(Protocol):
    async def complete(self, job: Job, max_tokens: int) -> Response: ...
    async def close(self) -> None: ...


def open_backend(route: Route) -> Backend:
    if route.backend == "local":
        return LocalBackend(route)
    if route.backend == "simulated":
        return SimulatedBackend(route.planted)
    return ChatBackend(route)


def next_cap(job: Job, record: Record | None) -> int | None:
    """The token cap of the call that this job still needs, or None if its record is final."""
    if record is None:
        return job.max_tokens
    reply, cap = record.reply, record.settings["max_tokens"]
    if not reply.answered:
        return cap
    # parse_truncated: a one-answer reply that shows any text is read as it stands, option or not.
    usable = job.kind == "token" and reply.failure != "truncated"
    if reply.truncated and not usable and cap == job.max_tokens < MAX_TOKEN_CAP:
        return min(2 * cap, MAX_TOKEN_CAP)
    return None


class Caller:
    def __init__(self, route: Route, concurrency: int, store: Store, budget: Budget, stop: Stop) -> None:
        self.route, self.store, self.budget, self.stop = route, store, budget, stop
        self.backend = open_backend(route)
        self.calls, self.cost = 0, 0.0
        self.input_tokens = self.cached_tokens = 0
        self.failures: Counter[str] = Counter()
        self.last_error = ""
        self.concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._withheld = 0.0  # slots that rate limits have taken away
        self._slots_held = 0
        self._resume_at, self._pause = 0.0, RETRY_PAUSE
        self._limited_since: float | None = None
        self._failed_in_a_row: Counter[object] = Counter()  # by persona
        self._limited_in_a_row = 0
        served = route.backend == "chat"
        self._claims = Claims(store.path.parent) if served and store.path else None
        self._context = ContextWatch(route, store) if served else None
        self._prefixes: OrderedDict[int, asyncio.Event] = OrderedDict()

    async def finish(self, job: Job) -> Record:
        """The job's record, from this process's call or from that of another on the same store."""
        if self._claims is None:
            return await self._finish(job)
        first = await self._after_its_prefix(job)
        try:
            await self._claims.take(job.id)
            return await self._finish(job)
        finally:
            self._claims.free(job.id)
            if first:
                first.set()

    async def _after_its_prefix(self, job: Job) -> asyncio.Event | None:
        """A provider caches a persona only once a call with it is done, so that call goes ahead of the rest."""
        if job.system is None:
            return None
        key = hash((job.system, job.persona))
        if cached := self._prefixes.get(key):
            await cached.wait()
            return None
        first = self._prefixes[key] = asyncio.Event()
        if len(self._prefixes) > self.concurrency:
            self._prefixes.popitem(last=False)
        return first

    async def close(self) -> None:
        await self.backend.close()
        if self._claims:
            self._claims.close()

    async def _finish(self, job: Job) -> Record:
        """Call until the job's record is final, or it has failed after its one retry."""
        retried, record = False, self.store.latest(job.id)
        self.budget.count_earlier(job, record)
        if record and self._context and record.reply.failure == "prompt_cut":
            self._context.trust_counts()
        resumed = record is not None and (record.resumed or record.reply.failure in (*TRANSIENT, *REJECTED))
        while (cap := next_cap(job, record)) is not None:
            record = await self._call(job, cap, resumed)
            reply = record.reply
            if reply.failure in TRANSIENT and not retried:
                retried = True
                await self.stop.sleep(RETRY_PAUSE)
            elif not reply.answered:
                self.failures[str(reply.failure)] += 1
                break
        assert record is not None
        return record

    def _watch_for_a_broken_route(self, job: Job, record: Record) -> None:
        """One persona that is always rejected, or a job that is known to fail, must not block the rest for good."""
        reply = record.reply
        if reply.answered:
            self._failed_in_a_row.clear()
            return
        self.last_error = f"{reply.failure}: {reply.message}"
        self._failed_in_a_row[job.persona and job.persona.id] += not record.resumed
        widespread = reply.failure in TRANSIENT or len(+self._failed_in_a_row) >= _PERSONAS_REJECTED
        if widespread and (count := self._failed_in_a_row.total()) >= FAILURES_IN_A_ROW:
            raise RunStopped(f"{count} calls in a row to {self.route.name} failed. {self.last_error}")

    async def _call(self, job: Job, cap: int, resumed: bool) -> Record:
        """One stored attempt. Rate limits are waited out here, so they never use up the retry."""
        while True:
            await self._slots.acquire()
            charge = None
            try:
                while (wait := self._resume_at - time.monotonic()) > 0:
                    await self.stop.sleep(wait)
                self.stop.check()
                if self.route.backend == "chat":
                    self.store.require_room(self.concurrency)
                charge = await self.budget.reserve(job, cap)
                if self.stop.error:  # it stopped while this call waited for room under the cap
                    self.budget.refund(charge)
                    self.stop.check()
                response = await self.backend.complete(job, cap)
                if not (record := self._keep(job, cap, resumed, response, charge)):
                    await self.stop.sleep(self._slow_down(response))  # it keeps its slot, so fewer calls are sent
            except Exception as error:
                self.stop.because(error)  # before the slot is free, so that no further call starts
                raise
            finally:
                self.budget.release(charge)
                self._free_slot()
            if record:
                return record

    def _keep(self, job: Job, cap: int, resumed: bool, response: Response, charge: Charge | None) -> Record | None:
        record = job.record(cap, response, resumed=resumed)
        reply = record.reply
        cost = record.cost = cost_of(self.route, reply)
        # With Retry-After, a 503 or 529 is an overload, and OpenRouter's 402 is too much in flight.
        limited = reply.failure == "rate_limit" or (
            response.status in (402, 503, 529) and response.retry_after is not None
        )
        if limited:
            self.budget.refund(charge)
            return None
        self.store.add(record, response.raw)
        self.budget.settle(charge, record)
        self.calls += 1
        self.cost += cost or 0
        self.input_tokens += reply.input_tokens or 0
        self.cached_tokens += reply.cached_tokens or 0
        self._limited_since, self._pause, self._limited_in_a_row = None, RETRY_PAUSE, 0
        self._withheld = max(0, self._withheld - 1 / (self.concurrency - self._withheld))
        if reply.failure in FATAL:
            raise RunStopped(f"{self.route.host} {_CAUSES[reply.failure]} (HTTP {response.status}): {reply.message}")
        self._watch_for_a_broken_route(job, record)
        if self._context:
            self._context.see(job, record)
        return record

    def _slow_down(self, response: Response) -> float:
        """How long this call waits. Several limits in a row pause every call, and halve those in flight for a while."""
        now, retry_after = time.monotonic(), response.retry_after
        self._limited_in_a_row += 1
        self._limited_since = self._limited_since or now
        wait = self._pause if retry_after is None else max(retry_after, 0.01)
        if now + wait - self._limited_since > RATE_LIMIT_PATIENCE:
            raise RunStopped(
                f"{self.route.host} is rate limiting for more than {RATE_LIMIT_PATIENCE // 60} minutes: "
                f"{read_reply(response.body, response.status).message}"
            )
        if self._limited_in_a_row < _LIMITS_IN_A_ROW:
            return wait
        if now >= self._resume_at:
            self._withheld = min(self.concurrency - 1, (self.concurrency + self._withheld) / 2)
            self._pause = min(2 * self._pause, 60)
        self._resume_at = max(self._resume_at, now + wait)
        return wait

    def _free_slot(self) -> None:
        self._slots_held += 1
        while self._slots_held > (0 if self.stop.error else int(self._withheld)):
            self._slots_held -= 1
            self._slots.release()


class Stop:
    """The first reason to end a run. Calls already sent still finish and are stored; no new one starts."""

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self._set = asyncio.Event()

    def because(self, error: BaseException) -> None:
        self.error = self.error or error
        self._set.set()

    def check(self) -> None:
        if self.error:
            raise RunStopped("The run has stopped.")

    async def sleep(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self._set.wait(), seconds)
        except TimeoutError:
            return
        self.check()
