"""What a protocol is made of. It awaits `ask(job)`, and never knows whether the record was stored or just made."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record

Row = dict[str, Any]


async def all_of[T](steps: Sequence[Awaitable[T]]) -> list[T]:
    """Run steps at once. If one fails the others still finish, so no paid answer is dropped."""
    results = [await steps[0]] if len(steps) == 1 else await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results  # type: ignore[return-value]


async def together[T](steps: Iterable[Awaitable[list[T]]]) -> list[T]:
    return [row for rows in await all_of(list(steps)) for row in rows]


@dataclass(frozen=True, slots=True)
class Ask:
    stored: Callable[[Job], Record | None]
    missing: Callable[[Job], Awaitable[Record]]

    async def __call__(self, job: Job) -> Record:
        return self.stored(job) or await self.missing(job)

    async def all(self, jobs: Sequence[Job]) -> list[Record]:
        records = list(map(self.stored, jobs))
        steps = [self.missing(job) for job, record in zip(jobs, records, strict=True) if record is None]
        new = iter(await all_of(steps) if steps else ())
        return [record or next(new) for record in records]


Unit = Callable[[Ask], Awaitable[list[Row]]]  # such as all the questions to one persona
Stage = Callable[[list[Row]], Iterable[Unit]]  # the units that follow from the rows so far


@dataclass(frozen=True, slots=True)
class Keyed:
    """A unit whose rows follow from its key, the study's parameters and its records alone, so that they can be kept."""

    key: str
    run: Unit

    def __call__(self, ask: Ask) -> Awaitable[list[Row]]:
        return self.run(ask)
