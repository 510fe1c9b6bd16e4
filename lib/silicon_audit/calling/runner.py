"""Running a protocol: `ask` returns the stored record if there is one, so caching, resuming and rendering are one."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeVar

from tqdm import tqdm

from silicon_audit.calling.budget import Budget
from silicon_audit.calling.caller import Caller, Stop, next_cap
from silicon_audit.calling.jobs import Job
from silicon_audit.calling.records import Record
from silicon_audit.calling.store import Store
from silicon_audit.errors import MissingRecord, RunStopped
from silicon_audit.inputs.params import Params, Route

Row = dict[str, Any]
Ask = Callable[[Job], Awaitable[Record]]
Unit = Callable[[Ask], Awaitable[list[Row]]]  # such as all the questions to one persona
Stage = Callable[[list[Row]], Iterable[Unit]]  # the units that follow from the rows so far
# call: make missing calls. stored: read the book's records and the user's. book: read the book's alone.
Mode = Literal["call", "stored", "book"]
DEFAULT_CONCURRENCY = {"local": 128, "simulated": 8, "chat": 8}
T = TypeVar("T")


async def together(steps: Iterable[Awaitable[list[T]]]) -> list[T]:
    """Run steps at once and join their rows. If one fails the others still finish, so no paid answer is dropped."""
    results = await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [row for rows in results for row in rows]  # type: ignore[union-attr]


class Runner:
    def __init__(self, params: Params, mode: Mode) -> None:
        self.params, self.mode = params, mode
        self.callers: dict[str, Caller] = {}
        self._missing: dict[str, tuple[Job, int]] = {}  # by route: its first missing job, and how many there are
        self._in_progress: dict[str, asyncio.Future[Record]] = {}

    def run(self, stages: list[Stage]) -> list[Row]:
        """The rows of all units, in order. It runs in its own thread, so it also works inside Jupyter."""
        loop = asyncio.new_event_loop()
        self.stop = Stop()
        task = loop.create_task(self._run(stages))
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(loop.run_until_complete, task)
            patient = any(route.backend == "chat" for route in self.params.all_routes)
            while not result.done():
                try:
                    result.exception()
                except KeyboardInterrupt:
                    loop.call_soon_threadsafe(self.stop.because, RunStopped("Interrupted."))
                    if patient:
                        print("\nWaiting for the calls in flight. Interrupt again to abandon them.", file=sys.stderr)
                    else:
                        loop.call_soon_threadsafe(task.cancel)
                    patient = False
        loop.close()
        if isinstance(self.stop.error, RunStopped):
            raise RunStopped(
                f"{self.stop.error}\nAnswers so far are stored in {self.params.runs_dir}; run again to resume."
            )
        if self.stop.error:
            raise self.stop.error
        return result.result()

    async def _run(self, stages: list[Stage]) -> list[Row]:
        self.store = Store(None) if self.mode == "book" else Store.existing(self.params.runs_dir)
        self.budget = Budget(self.params, self.store)
        rows: list[Row] = []
        try:
            for stage in stages:
                if not self.stop.error:
                    rows += await self._run_stage(list(stage(rows)))
            return rows
        finally:
            for caller in self.callers.values():
                await caller.backend.close()
            self.store.close()

    async def _run_stage(self, units: list[Unit]) -> list[Row]:
        # The first pass makes no call. It finds what is missing, and what this study has cost so far.
        self._missing = {}
        results: list[list[Row] | None] = []
        for unit in units:
            try:
                results.append(await unit(self._ask_stored))
            except MissingRecord:
                results.append(None)
        if self._missing:
            self._prepare_to_call()
            await self._call_missing(units, results)
        return [row for rows in results for row in rows or ()]

    def _may_call(self, route: Route) -> bool:
        return self.mode == "call" or (self.mode == "book" and route.backend == "simulated")

    async def _ask_stored(self, job: Job) -> Record:
        record = self.store.latest(job.id)
        self.budget.count_earlier(job, record)
        if record and (not self._may_call(job.route) or next_cap(job, record) is None):
            return record
        first, count = self._missing.get(job.route.name, (job, 0))
        self._missing[job.route.name] = (first, count + 1)
        raise MissingRecord

    def _prepare_to_call(self) -> None:
        """Everything that can be refused is refused here, before the first call."""
        for job, count in self._missing.values():
            if not self._may_call(job.route):
                who = f"persona {job.persona.id}" if job.persona else "no persona"
                raise MissingRecord(
                    f"{count:,} records of {job.route.name} are missing, such as job {job.id} ({job.condition}, "
                    f"{job.scene.issue if job.scene else job.choices[0].item.id}, {who}). `silicon-audit "
                    "run` with the same parameters collects them."
                )
            self.budget.require_cap(job.route)
        if self.mode == "call" and not self.store.path:
            self.store.close()
            self.store = self.budget.store = Store(self.params.runs_dir)
        for name, (job, _) in self._missing.items():
            self.callers[name] = self.callers.get(name) or Caller(
                job.route, self._concurrency(job.route), self.store, self.budget, self.stop
            )

    def _concurrency(self, route: Route) -> int:
        return self.params.concurrency or DEFAULT_CONCURRENCY[route.backend]

    async def _call_missing(self, units: list[Unit], results: list[list[Row] | None]) -> None:
        todo = [index for index, rows in enumerate(results) if rows is None]
        queue, callers = iter(todo), self.callers.values()
        quiet = all(caller.route.backend == "simulated" for caller in callers)
        # Outside a terminal every refresh is a new line of log.
        pace = 0.2 if sys.stderr.isatty() else 10

        async def work() -> None:
            for index in queue:
                try:
                    self.stop.check()
                    results[index] = await units[index](self._ask)
                except Exception as error:
                    return self.stop.because(error)
                cost = sum(caller.cost for caller in callers)
                bar.set_postfix_str(
                    f"{sum(c.calls for c in callers):,} calls" + (f", cost {cost:.4g}" if cost else ""), False
                )
                bar.update()

        with tqdm(total=len(todo), unit="interview", disable=quiet, mininterval=pace, smoothing=0) as bar:
            await asyncio.gather(*(work() for _ in range(max(self._concurrency(c.route) for c in callers))))

    async def _ask(self, job: Job) -> Record:
        if job.id in self._in_progress:  # two conditions can word a question alike; it is asked once
            return await self._in_progress[job.id]
        record = self.store.latest(job.id)
        if record and next_cap(job, record) is None:
            return record
        self.stop.check()
        self.budget.count_earlier(job, record)
        call = self._in_progress[job.id] = asyncio.ensure_future(self.callers[job.route.name].finish(job, record))
        try:
            return await call
        finally:
            del self._in_progress[job.id]
