"""Batch runs: submit what is missing, leave, and collect on a later run. No job is in two open batches."""

import json
import secrets
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from silicon_audit.calling.budget import Budget, cost_of
from silicon_audit.calling.claims import Claims
from silicon_audit.calling.jobs import Job, digest
from silicon_audit.calling.records import Record, Response, now
from silicon_audit.calling.store import Store
from silicon_audit.errors import Refused, RunStopped
from silicon_audit.inputs.params import Route

MAX_LINES, MAX_BYTES = 50_000, 190_000_000  # OpenAI allows 50,000 and 200 MB; Gemini allows more
_LEDGER = (
    "CREATE TABLE IF NOT EXISTS batches (name TEXT PRIMARY KEY, route TEXT NOT NULL, remote TEXT)",
    "CREATE TABLE IF NOT EXISTS batched (job TEXT PRIMARY KEY, batch TEXT NOT NULL, blank TEXT NOT NULL, charge INT)",
)
_NO_RESULT = Response(0, {"error": {"code": "timeout", "message": "The batch ended without this request."}})


class _Line(NamedTuple):
    job: str
    blank: str  # the record, still without its response
    size: int
    worst: float | None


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
        self._key = digest([route.base_url, route.model])
        self._lines: dict[str, _Line] = {}
        self._requests = tempfile.TemporaryFile()  # noqa: SIM115
        assert store.path
        self._claims = Claims(store.path.parent)
        for statement in _LEDGER:
            store.write(statement)
        from silicon_audit.backends.batch import open_service

        self.service = open_service(route)

    async def collect(self) -> None:
        await self._claims.take(self._key)  # held to the end, so that two processes never submit at once
        for name, remote in self.store.read("SELECT name, remote FROM batches WHERE route = ?", self._key):
            # With no remote id, the last run ended between writing the ledger and hearing back.
            if not (remote := remote or await self.service.find(name)):
                self._forget(name, refund=True)
                continue
            self.store.write("UPDATE batches SET remote = ? WHERE name = ?", remote, name)
            with tempfile.TemporaryDirectory() as folder:
                results = Path(folder, "results.jsonl")
                try:
                    if (failure := await self.service.download(remote, results)) is None:
                        continue
                except Refused:
                    if results.exists():  # the batch has ended, and its results have been deleted since
                        self._forget(name, refund=False)
                    raise
                if failure and not results.stat().st_size:
                    self._forget(name, refund=True)
                    raise RunStopped(
                        f"The batch {remote} failed: {failure}\nThe next run submits its jobs again. If it was over "
                        "your quota of queued tokens, set batch_size."
                    )
                self._store_results(name, results)

    def _store_results(self, name: str, results: Path) -> None:
        from silicon_audit.backends.batch import read_results

        waiting = {}
        for blank, charge in self.store.read("SELECT blank, charge FROM batched WHERE batch = ?", name):
            record = Record(**json.loads(blank))
            waiting[line_id(record.id, record.settings["max_tokens"])] = record, charge

        def keep(blank: Record, charge: int | None, response: Response) -> None:
            record = store_result(self.store, self.route, blank, response)
            if charge and (record.cost is not None or not record.reply.answered):
                self.store.settle_charge(charge, record.cost)
            self.collected, self.cost = self.collected + 1, self.cost + (record.cost or 0)
            if not record.reply.answered:
                self.just_failed.add(record.id)
                self.failures[str(record.reply.failure)] += 1

        with self.store.transaction():
            for key, response in read_results(results, self.service.without_key):
                if key in waiting:
                    keep(*waiting.pop(key), response)
            for blank, charge in waiting.values():
                keep(blank, charge, _NO_RESULT)
            self._forget(name, refund=False)

    def _forget(self, name: str, refund: bool) -> None:
        if refund:
            self.store.write("DELETE FROM charges WHERE rowid IN (SELECT charge FROM batched WHERE batch = ?)", name)
        self.store.write("DELETE FROM batched WHERE batch = ?", name)
        self.store.write("DELETE FROM batches WHERE name = ?", name)

    def add(self, job: Job, cap: int, earlier: Record | None) -> None:
        if job.id in self._lines or self.store.read("SELECT 1 FROM batched WHERE job = ?", job.id):
            return
        blank = blank_record(job, cap, earlier)
        size = self._requests.write(json.dumps(self.service.line(line_id(job.id, cap), job, cap)).encode() + b"\n")
        self._lines[job.id] = _Line(job.id, json.dumps(blank.as_dict()), size, self.budget.worst_case(job, cap))

    async def submit(self) -> str:
        """Send as many of the added jobs as fit under the caps, and say what is waiting."""
        self._requests.seek(0)
        part, size, held_back = list[_Line](), 0, len(self._lines)
        query = "SELECT count(*), count(DISTINCT batch) FROM batched JOIN batches ON batch = name WHERE route = ?"
        room = self.route.batch_size and max(0, self.route.batch_size - self.store.read(query, self._key)[0][0])
        for line in islice(self._lines.values(), room):
            if not self.budget.admit(self.route, line.worst):
                break
            if len(part) == MAX_LINES or (part and size + line.size > MAX_BYTES):
                await self._send(part, size)
                part, size = [], 0
            part.append(line)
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
                charge = self.store.open_charge(line.job, line.worst or 0) if self.budget.applies(self.route) else None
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
