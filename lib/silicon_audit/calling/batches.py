"""Batch runs: submit what is missing, leave, and collect on a later run. No job is in two open batches."""

import json
import secrets
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from silicon_audit.calling.budget import Budget
from silicon_audit.calling.claims import Claims
from silicon_audit.calling.prices import cost_of, most_input_tokens
from silicon_audit.calling.store import Store
from silicon_audit.errors import Gone, Refused, RunStopped
from silicon_audit.inputs.route import Route
from silicon_audit.providers.jobs import Job, digest
from silicon_audit.providers.records import Record, Response, now
lazy from silicon_audit.providers.batch import open_service, read_results

MAX_LINES, MAX_BYTES = 50_000, 190_000_000  # OpenAI allows 50,000 and 200 MB; Gemini allows more
_LEDGER = (
    "CREATE TABLE IF NOT EXISTS batches (name TEXT PRIMARY KEY, route TEXT NOT NULL, remote TEXT)",
    "CREATE TABLE IF NOT EXISTS batched (job TEXT PRIMARY KEY, batch TEXT NOT NULL, blank TEXT NOT NULL, charge INT)",
    "CREATE TABLE IF NOT EXISTS batches_gone (name TEXT PRIMARY KEY)",
)
_NO_RESULT = Response(0, {"error": {"code": "timeout", "message": "The batch ended without this request."}})


class _Line(NamedTuple):
    job: str
    blank: str  # the record, still without its response
    size: int
    most_input: int
    token_cap: int
    worst: float = 0


def line_id(job_id: str, cap: int) -> str:
    return f"{job_id}-{cap}"


def blank_record(job: Job, cap: int, earlier: Record | None) -> Record:
    return job.record(cap, Response(0, None), resumed=bool(earlier and not earlier.reply.answered))


def store_result(store: Store, route: Route, blank: Record, response: Response) -> Record:
    """A late failure never takes the place of an answer that came some other way."""
    record = replace(blank, time=now(), http_status=response.status, response=response.body)
    record.cost, earlier = cost_of(route, record.reply), store.latest(record.id)
    if record.reply.answered or not (earlier and earlier.reply.answered and not earlier.reply.truncated):
        store.add(record)
    return record


def waiting_jobs(store: Store) -> set[str]:
    known = store.read("SELECT 1 FROM sqlite_master WHERE name = 'batched'")
    return {job for (job,) in store.read("SELECT job FROM batched")} if known else set()


class Batches:
    def __init__(self, route: Route, store: Store, budget: Budget) -> None:
        self.route, self.store, self.budget = route, store, budget
        self.just_failed: set[str] = set()  # as in a live run, these are asked again only by a later one
        self.collected, self.cost, self.failures = 0, 0.0, Counter[str]()
        self.last_error = ""
        self.rejection: RunStopped | None = None  # why a whole batch was turned down, line by line
        self._key = digest([route.base_url, route.model])
        self._lines: dict[str, _Line] = {}
        self._requests = tempfile.TemporaryFile()  # noqa: SIM115
        assert store.path
        self._claims = Claims(store.path.parent)
        for statement in _LEDGER:
            store.write(statement)
        self.service = open_service(route)

    async def collect(self) -> None:
        await self._claims.take(self._key)  # held to the end, so that two processes never submit at once
        first_stop = None
        for name, remote in self.store.read("SELECT name, remote FROM batches WHERE route = ?", self._key):
            try:
                await self._collect(name, remote)
            except RunStopped as stop:  # one bad batch must not keep the others waiting until they are deleted
                first_stop = first_stop or stop
        if first_stop:
            raise first_stop

    async def _collect(self, name: str, remote: str | None) -> None:
        # With no remote id, the last run ended between writing the ledger and hearing back.
        if not (remote := remote or await self.service.find(name)):
            return self._forget(name, refund=True)
        self.store.write("UPDATE batches SET remote = ? WHERE name = ?", remote, name)
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder, "results.jsonl")
            try:
                if (failure := await self.service.download(remote, results)) is None:
                    self.store.write("DELETE FROM batches_gone WHERE name = ?", name)
                elif failure and not results.stat().st_size:
                    self._forget(name, refund=True)
                    raise RunStopped(
                        f"The batch {remote} failed: {failure}\nThe next run submits its jobs again. If it was over "
                        "your quota of queued tokens, set batch_size."
                    )
                else:
                    self._store_results(name, results)
            except Gone as gone:
                self._give_up(name, remote, results, gone)

    def _give_up(self, name: str, remote: str, results: Path, gone: Gone) -> None:
        """Only at the second try, since another project's key also makes a paid batch look gone."""
        if not self.store.read("SELECT 1 FROM batches_gone WHERE name = ?", name):
            self.store.write("INSERT INTO batches_gone VALUES (?)", name)
            raise RunStopped(
                f"The batch {remote} cannot be collected. {gone}\nIf another key submitted it, run again with that "
                "key. If it is still gone, the next run submits its jobs again, and both tries count against the cap."
            )
        results.touch()
        self._store_results(name, results, whole=False)

    def _store_results(self, name: str, results: Path, whole: bool = True) -> None:
        """Where the results are not whole, a job without one keeps its charge, and is missing again."""
        waiting = {}
        for blank, charge in self.store.read("SELECT blank, charge FROM batched WHERE batch = ?", name):
            record = Record(**json.loads(blank))
            waiting[line_id(record.id, record.settings["max_tokens"])] = record, charge

        answered, rejected = 0, list[Record]()

        def keep(blank: Record, charge: int | None, response: Response) -> None:
            nonlocal answered
            record = store_result(self.store, self.route, blank, response)
            reply = record.reply
            if charge and (record.cost is not None or not reply.answered):
                self.store.settle_charge(charge, record.cost)
            self.collected, self.cost = self.collected + 1, self.cost + (record.cost or 0)
            answered += reply.answered
            if not reply.answered:
                self.just_failed.add(record.id)
                self.failures[str(reply.failure)] += 1
                if reply.failure != "timeout":  # which only says that the batch expired
                    rejected.append(record)

        with self.store.transaction():
            for key, response in read_results(results, self.service.without_key, Gone if whole else None):
                if key in waiting:
                    keep(*waiting.pop(key), response)
            for blank, charge in waiting.values() if whole else ():
                keep(blank, charge, _NO_RESULT)
            self._forget(name, refund=False)
        if rejected:
            self.last_error = Counter(f"{r.reply.failure}: {r.reply.message}" for r in rejected).most_common(1)[0][0]
        if rejected and not answered:
            self.rejection = RunStopped(
                f"{self.route.host} answered none of a batch's {len(rejected):,} calls. {self.last_error}\n"
                "Mend that first, since the next run submits them again. `check` tries the route at once."
            )
            # Jobs that have failed before may be the few that always will, and must not block the rest for good.
            if not all(record.resumed for record in rejected):
                raise self.rejection

    def _forget(self, name: str, refund: bool) -> None:
        if refund:
            self.store.write("DELETE FROM charges WHERE rowid IN (SELECT charge FROM batched WHERE batch = ?)", name)
        self.store.write("DELETE FROM batched WHERE batch = ?", name)
        self.store.write("DELETE FROM batches WHERE name = ?", name)
        self.store.write("DELETE FROM batches_gone WHERE name = ?", name)

    def add(self, job: Job, cap: int, earlier: Record | None) -> None:
        if job.id in self._lines or self.store.read("SELECT 1 FROM batched WHERE job = ?", job.id):
            return
        blank = blank_record(job, cap, earlier)
        size = self._requests.write(json.dumps(self.service.line(line_id(job.id, cap), job, cap)).encode() + b"\n")
        self._lines[job.id] = _Line(job.id, json.dumps(blank.as_dict()), size, most_input_tokens(job), cap)

    async def submit(self) -> str:
        """Send as many of the added jobs as fit under the caps, and say what is waiting."""
        self._requests.seek(0)
        part, size, held_back = list[_Line](), 0, len(self._lines)
        query = "SELECT count(*), count(DISTINCT batch) FROM batched JOIN batches ON batch = name WHERE route = ?"
        waiting = self.store.read(query, self._key)[0][0]
        room = self.route.batch_size and max(0, self.route.batch_size - waiting)
        for ahead, line in enumerate(islice(self._lines.values(), room), waiting):
            if (worst := self.budget.admit(self.route, line.most_input, line.token_cap, ahead)) is None:
                break
            if len(part) == MAX_LINES or (part and size + line.size > MAX_BYTES):
                await self._send(part, size)
                part, size = [], 0
            part.append(line._replace(worst=worst))
            size, held_back = size + line.size, held_back - 1
        if part:
            await self._send(part, size)
        ((jobs, batches),) = self.store.read(query, self._key)
        if not jobs:
            raise self.budget.exhausted()
        over = (
            f" {held_back:,} more do not fit under the cap, or batch_size, until these are done." if held_back else ""
        )
        return (
            f"{jobs:,} calls to {self.route.name} wait in {batches} batch{'es' * (batches > 1)}, for up to a day.{over}"
        )

    async def _send(self, lines: list[_Line], size: int) -> None:
        name = f"silicon-audit-{secrets.token_hex(8)}"
        file = await self.service.upload(name, self._requests.read(size))
        with self.store.transaction():  # before the batch exists, so that a crash cannot hide one
            self.store.write("INSERT INTO batches VALUES (?, ?, NULL)", name, self._key)
            for line in lines:
                charge = self.budget.open_charge(line.job, self.route, line.worst)
                self.store.write("INSERT INTO batched VALUES (?, ?, ?, ?)", line.job, name, line.blank, charge)
        try:
            remote = await self.service.create(name, file)
        except Refused:
            self._forget(name, refund=True)
            raise
        self.store.write("UPDATE batches SET remote = ? WHERE name = ?", remote, name)

    async def close(self) -> None:
        await self.service.close()
        self._requests.close()
        self._claims.close()
