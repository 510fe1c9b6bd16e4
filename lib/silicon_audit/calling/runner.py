"""Running a protocol: `ask` returns the stored record if there is one, so caching, resuming and rendering are one."""

import asyncio
import secrets
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Literal

import msgspec
from tqdm import tqdm

from silicon_audit.calling.account import Account, Scope
from silicon_audit.calling.asking import Ask, Row, Stage
from silicon_audit.calling.batches import Batches, waiting_jobs
from silicon_audit.calling.blocks import Block, Summary, in_blocks, library_digest
from silicon_audit.calling.budget import Budget
from silicon_audit.calling.caller import Caller, Stop, next_cap
from silicon_audit.calling.spare_cores import ReadShare, on_spare_cores
from silicon_audit.calling.store import Store
from silicon_audit.calling.watch import ServedWatch, served_by
from silicon_audit.errors import AuditError, MissingRecord, RunStopped
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.route import Route
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record
from silicon_audit.providers.simulated import would_answer
from silicon_audit.reading.reply import UNANSWERED

# call: make missing calls. stored: read the book's records and the user's. book: read the book's alone.
Mode = Literal["call", "stored", "book"]
# Tries a route before its budget is spent; it is told whether the run is a large one.
Preflight = Callable[[Route, Ask, bool], Awaitable[None]]
StandIn = Callable[[Job, int], Awaitable[Record]]  # answers a missing job, given its cap, in place of a call
DEFAULT_CONCURRENCY = {"local": 128, "simulated": 8, "chat": 8}
LARGE_RUN = 300  # missing calls
# Other cores join in once this many blocks had to be read from their records, if this many are still to come.
_BLOCKS_READ_ALONE, _BLOCKS_TO_SHARE = 4, 200


class Runner:
    """`fingerprint` says what the first stage's rows depend on, besides their units' keys and records.

    `scope` says which earlier runs share its caps. Without one, none does.
    `read_share` lets other processes read some of that stage.
    """

    def __init__(
        self,
        params: Params,
        mode: Mode,
        fingerprint: str | None = None,
        preflight: Preflight | None = None,
        scope: Scope | None = None,
        read_share: ReadShare | None = None,
    ) -> None:
        self.params, self.fingerprint, self.preflight, self.read_share = params, fingerprint, preflight, read_share
        self.mode = "stored" if params.stored_only and mode == "call" else mode
        self.scope = scope or Scope(secrets.token_hex(), staged=False, alone=True)
        self.callers: dict[str, Caller] = {}
        self.batches: dict[str, Batches] = {}
        self.statuses: Counter[str] = Counter()
        self._missing: dict[str, tuple[Job, int]] = {}  # by route: its first missing job, and how many there are
        self._in_progress: dict[str, asyncio.Future[Record]] = {}
        self._served, self._asked_for_labels = ServedWatch(), set[str]()

    def run(
        self, stages: list[Stage], keep: bool = True, stand_in: StandIn | None = None, share: slice = slice(None)
    ) -> list[Block]:
        """The blocks of all stages, in order. It runs in its own thread, so it also works inside Jupyter."""
        loop = asyncio.new_event_loop()
        self.stop, self._stand_in, self._cut_short = Stop(), stand_in, False
        task = loop.create_task(self._run(stages, keep, share))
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

    async def _run(self, stages: list[Stage], keep: bool, share: slice) -> list[Block]:
        self.store = Store(None) if self.mode == "book" else Store.existing(self.params.runs_dir)
        self.account = Account(self.scope, self.params.all_routes, self.store)
        caps = {} if self.mode == "call" else {"max_cost": None, "max_calls": None}  # reading spends nothing
        self.budget = Budget(self.params.model_copy(update=caps), self.account)
        done: list[Block] = []
        rows: list[Row] = []
        try:
            for route in self.params.all_routes if self.mode == "call" else ():
                if route.batch and not self.store.read_only:
                    self._open_store()
                    self.batches[route.name] = Batches(route, self.store, self.budget)
                    await self.batches[route.name].collect()
            if self.batches:  # before any job goes in one, since a live run in another process may be asking it
                await self.budget.open(self.stop.sleep)
            self._batched = waiting_jobs(self.store)
            for index, stage in enumerate(stages):
                if not (self.stop.error or self._cut_short):
                    last = index == len(stages) - 1
                    self._keep, self._last_stage = keep or not last, last
                    blocks = in_blocks(list(stage(rows)), None if index else self.fingerprint)[share]
                    await self._run_stage(blocks)
                    done += blocks if keep else ()
                    rows += () if last or self.stop.error else [row for block in blocks for row in block.rows()]
            return done
        finally:
            for caller in self.callers.values():
                await caller.close()
            for batches in self.batches.values():
                await batches.close()
            self.account.close()
            self.store.close()

    async def _run_stage(self, blocks: list[Block]) -> None:
        with ExitStack() as other_processes:
            todo = await self._read_stored(blocks, other_processes)
        if todo is None:
            return
        if todo and self._stand_in:  # it has left some calls open, which later stages would rest on
            self._cut_short = True
        elif todo:
            await self._prepare_to_call()
            await self._call_missing(todo)
        for batches in self.batches.values():
            if batches.rejection and set(self.statuses) <= {*UNANSWERED, "stopped"}:
                raise batches.rejection

    async def _read_stored(self, blocks: list[Block], other_processes: ExitStack) -> list[Block] | None:
        """The blocks that lack a record, or None if interrupted. It makes no call, and counts the study's costs."""
        self._missing, todo, read = {}, list[Block](), 0
        for place, block in enumerate(blocks):
            if self._seen_enough():
                return todo + blocks[place:]
            if not self._restore(block):
                if not await self._read_block(block):
                    todo.append(block)
                elif block.key and self.read_share and self.store.path and not self.store.read_only:
                    read += 1
                    if read == _BLOCKS_READ_ALONE and len(blocks) - place > _BLOCKS_TO_SHARE:
                        other_processes.enter_context(on_spare_cores(self.read_share))
            if place % 16 == 0:
                await asyncio.sleep(0)  # lets an interrupt in
                if self.stop.error:
                    return None
        return todo

    async def _read_block(self, block: Block) -> bool:
        """Whether all its records were there."""
        block.start()
        with self.store.snapshot():
            for index in range(len(block.units)):
                with suppress(MissingRecord):
                    await self._run_unit(block, index, self._note_missing)
        if block.left:
            block.results = []
        else:
            self._finish(block)
        return not block.left

    def _seen_enough(self) -> bool:
        """Whether reading on could change nothing that is settled before the first call."""
        if self.mode != "call" or self.batches or not self._missing or not self.budget.knows_all_charges:
            return False
        counts = {name: count for name, (_, count) in self._missing.items()}
        return all(counts.get(r.name, 0) >= (LARGE_RUN if r.backend == "chat" else 1) for r in self.params.routes)

    def _restore(self, block: Block) -> bool:
        if not (kept := block.key and self.store.block(block.key, library_digest(), self._keep)):
            return False
        summary, block.packed, block.units = msgspec.msgpack.decode(kept[0], type=Summary), kept[1], ()
        self.statuses.update(summary.statuses)
        if self.budget.capped:
            self.account.count_shared(summary.charged)
        for served in summary.served if self.mode == "call" else ():
            self._served.see(served)
        return True

    async def _run_unit(self, block: Block, index: int, missing: Callable[[Job], Awaitable[Record]]) -> None:
        async def noted(job: Job) -> Record:
            record = await missing(job)
            block.final = block.final and not self._stand_in
            return self._note(block, job, record)

        def stored(job: Job) -> Record | None:
            return (record := self._stored(job)) and self._note(block, job, record)

        block.results[index] = await block.units[index](Ask(stored, noted))
        block.left -= 1

    def _finish(self, block: Block) -> None:
        jobs, served, statuses = block.jobs, list(block.served), block.finish(self._keep)
        self.statuses.update(statuses)
        if block.key and block.packed and block.final:
            summary = msgspec.msgpack.encode(Summary(statuses, served, self.store.charges(jobs)))
            self.store.keep_block(block.key, library_digest(), summary, block.packed)
        block.packed = block.packed if self._keep else None

    def _note(self, block: Block, job: Job, record: Record) -> Record:
        if block.key:
            block.jobs.add(job.id)
            block.final = block.final and next_cap(job, record) is None
        if (served := served_by(job.route, record)) and served not in block.served:
            block.served.add(served)
            if self.mode == "call":
                self._served.see(served)
        return record

    def _may_call(self, route: Route) -> bool:
        return self.mode == "call" or (self.mode == "book" and route.backend == "simulated")

    def _stored(self, job: Job) -> Record | None:
        """The job's record, unless it still needs a call that could be made."""
        record = self.store.latest(job.id, book=job.route.backend == "local")
        if record is None and job.id != job.id_of_the_wording:  # older stores hold simulated replies under this id
            earlier = self.store.latest(job.id_of_the_wording)
            return earlier if earlier and would_answer(job, earlier) else None
        self.budget.count_earlier(job, record)
        if record is None or next_cap(job, record) is None or not (self._stand_in or self._may_call(job.route)):
            return record
        batches = self.batches.get(job.route.name)
        return record if batches and job.id in batches.just_failed else None

    def _refuse_to_pay_twice(self, job: Job) -> None:
        """Stop at a job that is stored with the server's own sampling, unless the user has chosen between the two."""
        if job.route.sampling or "sampling" not in job.settings:
            return
        earlier = job.with_server_sampling().id
        if earlier in self._batched or ((record := self.store.latest(earlier)) and record.reply.answered):
            raise AuditError(
                f"{self.params.runs_dir} holds answers that {job.route.name} sampled with the server's own top_p, "
                "min_p and top_k, which can cut off rare answers. To read those, and go on in the same way, set "
                "-p sampling server. To ask again, and pay again, with nothing cut off, set -p sampling neutral."
            )

    async def _note_missing(self, job: Job) -> Record:
        self._refuse_to_pay_twice(job)
        if self._stand_in or job.route.name in self.batches:
            record = self.store.latest(job.id, book=False)
            cap = next_cap(job, record) or job.max_tokens
            if self._stand_in:
                return await self._stand_in(job, cap)
            self.batches[job.route.name].add(job, cap, record)
        if job.kind == "token":
            self._asked_for_labels.add(job.route.name)
        first, count = self._missing.get(job.route.name, (job, 0))
        self._missing[job.route.name] = (first, count + 1)
        raise MissingRecord

    def _open_store(self) -> None:
        if self.mode == "call" and not self.store.path:
            self.store.close()
            self.store = self.account.store = Store(self.params.runs_dir)

    async def _prepare_to_call(self) -> None:
        """Everything that can be refused is refused here, before the first call."""
        for job, count in self._missing.values():
            if not self._may_call(job.route):
                who = f"persona {job.persona.id}" if job.persona else "no persona"
                raise MissingRecord(
                    f"{count:,} records of {job.route.name} are missing, such as job {job.id} ({job.condition}, "
                    f"{job.scene.issue if job.scene else job.choices[0].item.id}, {who}). `silicon-audit "
                    f"run` with the same parameters{', and without stored_only,' * self.params.stored_only} "
                    "collects them."
                )
            self.budget.require_cap(job.route)
        for route in () if self._last_stage or self.mode != "call" else self.params.all_routes:
            self.budget.require_cap(route)  # such as a judge, which is called only once the rest is paid for
        self._open_store()
        self.store.require_writable()
        await self.budget.open(self.stop.sleep)
        self._batched = waiting_jobs(self.store)  # another process may have added some meanwhile
        new = [(job.route, count) for name, (job, count) in self._missing.items() if name not in self.callers]
        for route, _ in new:
            self._caller(route)
        for route, count in new:
            if self.preflight and route.backend == "chat":
                large = count >= LARGE_RUN and route.name in self._asked_for_labels
                try:
                    await self.preflight(route, Ask(self._stored, self._call), large)
                except RunStopped as error:
                    return self.stop.because(error)

    def _caller(self, route: Route) -> Caller:
        if route.name not in self.callers:
            self.budget.require_cap(route)
            concurrency = self.params.concurrency or DEFAULT_CONCURRENCY[route.backend]
            self.callers[route.name] = Caller(route.live, concurrency, self.store, self.budget, self.stop)
        return self.callers[route.name]

    async def _call_missing(self, todo: list[Block]) -> None:
        callers = self.callers.values()
        waiting = [] if self.stop.error else [await b.submit() for n, b in self.batches.items() if n in self._missing]
        quiet = all(caller.route.backend == "simulated" or caller.route.name in self.batches for caller in callers)
        # Outside a terminal every refresh is a new line of log.
        pace = 0.2 if sys.stderr.isatty() else 10

        def steps() -> Iterator[tuple[Block, int]]:
            for block in todo:
                size = len(block.units)
                if self._restore(block):
                    bar.update(size)
                else:
                    block.start()
                    yield from ((block, index) for index in range(size))

        async def work() -> None:
            try:
                for block, index in queue:
                    self.stop.check()
                    with suppress(MissingRecord):  # it waits in a batch
                        await self._run_unit(block, index, self._live)
                        if not block.left:
                            self._finish(block)
                    cost = sum(caller.cost for caller in callers)
                    calls = f"{sum(caller.calls for caller in callers):,} calls"
                    bar.set_postfix_str(calls + (f", cost {cost:.4g}" if cost else ""), False)
                    bar.update()
            except Exception as error:
                self.stop.because(error)

        total, queue = sum(len(block.units) for block in todo), steps()
        with tqdm(total=total, unit="interview", disable=quiet, mininterval=pace, smoothing=0) as bar:
            await asyncio.gather(*(work() for _ in range(max(caller.concurrency for caller in callers))))
        if waiting:
            self.stop.because(RunStopped(" ".join(waiting)))

    async def _live(self, job: Job) -> Record:
        if job.route.name in self.batches:
            raise MissingRecord
        return await self._call(job)

    async def _call(self, job: Job) -> Record:
        if job.id in self._in_progress:  # two conditions can word a question alike; it is asked once
            return await self._in_progress[job.id]
        self.stop.check()
        self._refuse_to_pay_twice(job)
        if job.id in self._batched:
            raise RunStopped("Some of these calls wait in a batch that is paid for. Set batch true to collect it.")
        call = self._in_progress[job.id] = asyncio.ensure_future(self._caller(job.route).finish(job))
        try:
            return await call
        finally:
            del self._in_progress[job.id]
