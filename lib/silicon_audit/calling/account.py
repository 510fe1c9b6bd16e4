"""Which of a store's charges a study's caps count, and the lock that lets one process at a time add to them."""

import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

lazy from filelock import FileLock, Timeout

from silicon_audit.calling.prices import cost_of
from silicon_audit.calling.store import Charged, Store
from silicon_audit.inputs.route import Route
from silicon_audit.providers.jobs import digest
from silicon_audit.providers.records import Record

_MODEL = {"base_url", "model"}
_SETTINGS = {"provider", "precision", "reasoning", "temperature", "token_temperature", "top_p", "top_logprobs"}
_SETTINGS |= {"extra_body", "template"}
_DEAREST = 64  # earlier charges, whose bills show a resumed run what a call can cost
_POLL = 0.1


class Scope(NamedTuple):
    """What makes two runs one study, whatever their sizes, prices and caps.

    A study in stages cannot tell which calls its later stages will share with an earlier run, and a larger sample
    deals other rooms. So all its runs on one model are one study, whatever their settings.
    """

    name: str
    staged: bool
    alone: bool = False  # no other run has this name


class Account:
    """A study's own charges, on each of its routes, and those of other studies for the jobs that it shares."""

    def __init__(self, scope: Scope, routes: list[Route], store: Store) -> None:
        self.store, self._staged, self._alone, self._routes = store, scope.staged, scope.alone, routes
        keys = _MODEL if scope.staged else _MODEL | _SETTINGS
        self.names = {
            route.name: digest([scope.name, route.model_dump(include=keys, exclude_defaults=True)]) for route in routes
        }
        self._distinct = sorted(set(self.names.values()))
        self._is_ours = f"study IN ({', '.join('?' * len(self._distinct))})"
        self.cost, self.calls = 0.0, 0
        self._shared_calls, self._shared_jobs, self._met_unnamed = 0, set[str](), False
        self._locks = ExitStack()

    @cached_property
    def _calls_of_others(self) -> int:
        query = f"SELECT count(*) FROM charges WHERE study IS NULL OR NOT {self._is_ours}"
        return self.store.read(query, *self._distinct)[0][0]

    @property
    def complete(self) -> bool:
        """Whether no charge of another study is left that this one could turn out to share."""
        return self._shared_calls >= self._calls_of_others

    def count_job(self, job_id: str, unpriced_cost: float = 0) -> None:
        """`unpriced_cost` is what its reply costs at today's prices, if it was stored without a cost."""
        if self.complete or job_id in self._shared_jobs or not (charged := self.store.charges([job_id])):
            return
        self._count_unnamed(charged)
        if job_id not in self._shared_jobs:
            self._shared_jobs.add(job_id)
            self.count_shared(part._replace(cost=part.cost or unpriced_cost) for part in charged)

    def count_shared(self, charged: Iterable[Charged]) -> None:
        for part in charged:
            self._count_unnamed([part])
            if part.study not in self._distinct and not (part.study is None and self._staged):
                self._add_shared(part.cost, part.calls)

    def _add_shared(self, cost: float, calls: int) -> None:
        self.cost, self.calls, self._shared_calls = self.cost + cost, self.calls + calls, self._shared_calls + calls

    def _count_unnamed(self, charged: list[Charged]) -> None:
        """A charge may name no study. A study that meets one takes all such that it could not find by their jobs.

        Those are the route's checks and calls lost in a crash, and for a study in stages, any.
        """
        if self._met_unnamed or all(part.study for part in charged):
            return
        self._met_unnamed = True
        unfindable = "" if self._staged else "AND NOT EXISTS (SELECT 1 FROM records WHERE records.job = charges.job)"
        for job, cost in self.store.read(f"SELECT job, cost FROM charges WHERE study IS NULL {unfindable}"):
            self._add_shared(cost, 1)
            if not self._staged:
                self._shared_jobs.add(job)

    async def open(self, sleep: Callable[[float], Awaitable[None]]) -> None:
        """Wait until no other process spends on this study, then count what it has spent."""
        if self._alone:
            return
        assert self.store.path
        waited = False
        for name in self._distinct:  # in one order, so that two processes never wait for each other
            lock = FileLock(self.store.path.parent / "locks" / name, timeout=0)
            while not lock.is_locked:
                try:
                    self._locks.enter_context(lock)
                except Timeout:
                    if not waited:
                        print("Waiting for another process, which is spending on this study.", file=sys.stderr)
                    waited = True
                    await sleep(_POLL)
        self._price_earlier_calls()
        query = f"SELECT total(cost), count(*) FROM charges WHERE {self._is_ours}"
        ((cost, calls),) = self.store.read(query, *self._distinct)
        self.cost, self.calls = self.cost + cost, self.calls + calls

    def _price_earlier_calls(self) -> None:
        """Calls that were made under max_calls alone cost money too, once the prices are given."""
        for route in self._routes:
            if route.price_input or route.price_output:
                last = "SELECT max(rowid) FROM charges AS other WHERE other.job = charges.job"
                query = f"SELECT rowid, job FROM charges WHERE cost = 0 AND study = ? AND rowid = ({last})"
                with self.store.transaction():
                    for charge, job in self.store.read(query, self.names[route.name]):
                        if (record := self.store.latest(job)) and (cost := cost_of(route, record.reply)):
                            self.store.settle_charge(charge, cost)

    def dearest_records(self, route: Route) -> Iterator[Record]:
        query = "SELECT job FROM charges WHERE study = ? ORDER BY cost DESC LIMIT ?"
        for (job,) in self.store.read(query, self.names[route.name], _DEAREST):
            yield from self.store.attempts(job)

    def close(self) -> None:
        self._locks.close()
