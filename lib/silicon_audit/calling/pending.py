"""The calls that a study still needs, found without making one: to price them, or to send them elsewhere."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from silicon_audit.calling.asking import Stage
from silicon_audit.calling.batches import blank_record, line_id, store_result
from silicon_audit.calling.caller import next_cap
from silicon_audit.calling.prices import most_input_tokens, price
from silicon_audit.calling.runner import LARGE_RUN, Runner
from silicon_audit.calling.store import Store
from silicon_audit.errors import AuditError, MissingRecord
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.route import Planted, Route
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record
from silicon_audit.providers.simulated import SimulatedBackend
lazy from silicon_audit.providers.batch import openai_line, read_results

MOST_CHECK_CALLS = 36
_TEMPLATE_TOKENS = 6  # around each message


def _rough_tokens(text: str) -> float:
    """Four ASCII characters to a token, and one token for any other character."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 4 + len(text) - plain


def estimate(params: Params, stages: list[Stage], fingerprint: str | None) -> list[dict[str, Any]]:
    """For each route: the calls still missing, their likely tokens and cost, and the most that they can cost.

    The simulated respondent stands in for each missing reply, so that the later turns of a dialogue are counted too.
    """
    routes: dict[str, Route] = {route.name: route for route in params.routes}
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    seen, respondent = set[str](), SimulatedBackend(Planted())

    async def stand_in(job: Job, cap: int) -> Record:
        record = job.record(cap, await respondent.complete(job, cap))
        if job.id not in seen:
            seen.add(job.id)
            routes[job.route.name] = job.route
            totals[job.route.name].update(
                calls=1,
                input=round(sum(_rough_tokens(m["content"]) + _TEMPLATE_TOKENS for m in job.messages())),
                output=min(cap, 1 + round(_rough_tokens(record.reply.content))),
                most_input=most_input_tokens(job),
                most_output=cap,
            )
        return record

    Runner(params, "stored", fingerprint).run(stages, keep=False, stand_in=stand_in)

    def cost(route: Route, input_tokens: int, output_tokens: int) -> float | None:
        return price(route, input_tokens, output_tokens) if route.billed and input_tokens else 0.0

    return [
        {
            "model": name,
            "missing_calls": totals[name]["calls"],
            "check_calls": MOST_CHECK_CALLS * (params.check and route.billed and totals[name]["calls"] >= LARGE_RUN),
            "input_tokens": totals[name]["input"],
            "output_tokens": totals[name]["output"],
            "likely_cost": cost(route, totals[name]["input"], totals[name]["output"]),
            "most_cost": cost(route, totals[name]["most_input"], totals[name]["most_output"]),
        }
        for name, route in routes.items()
    ]


def _each_next_call(
    params: Params, stages: list[Stage], fingerprint: str | None, visit: Callable[[Job, int], object]
) -> None:
    """Visit each call that can be made now, once. A dialogue's later turns wait for the earlier ones."""
    if len(params.all_routes) > 1 or params.routes[0].backend != "chat" or params.routes[0].dialect == "gemini":
        raise AuditError("A batch file holds the calls to one OpenAI-style model. Try -f params/models/vllm.yml.")
    seen = set[str]()

    async def stand_in(job: Job, cap: int) -> Record:
        if job.id not in seen:
            seen.add(job.id)
            visit(job, cap)
        raise MissingRecord

    Runner(params, "stored", fingerprint).run(stages, keep=False, stand_in=stand_in)


def export_requests(params: Params, stages: list[Stage], fingerprint: str | None, path: Path) -> int:
    written: list[int] = []
    with path.open("w", encoding="utf-8") as file:

        def write(job: Job, cap: int) -> None:
            written.append(file.write(json.dumps(openai_line(line_id(job.id, cap), job, cap)) + "\n"))

        _each_next_call(params, stages, fingerprint, write)
    return len(written)


def import_results(params: Params, stages: list[Stage], fingerprint: str | None, path: Path) -> Counter[str]:
    """Store a results file's replies, and count its lines. A bad line refuses the whole file."""
    wanted: dict[str, tuple[Job, int]] = {}
    _each_next_call(params, stages, fingerprint, lambda job, cap: wanted.update({line_id(job.id, cap): (job, cap)}))
    counts = Counter[str]()
    with closing(Store(params.runs_dir)) as store, store.transaction():
        for key, response in read_results(path):
            earlier = store.latest(key.partition("-")[0])
            if key in wanted and next_cap(wanted[key][0], earlier) == wanted[key][1]:
                record = store_result(store, params.routes[0], blank_record(*wanted[key], earlier), response)
                counts["stored" if record.reply.answered else "failed"] += 1
            else:
                counts["already stored" if earlier else "of another study"] += 1
    if counts["of another study"] == counts.total():
        raise AuditError(f"No line of {path} belongs to this study. Give the parameters that batch-export was given.")
    return +counts
