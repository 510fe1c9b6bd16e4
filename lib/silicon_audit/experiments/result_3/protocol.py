"""Result 3 (§7): the nine-round dialogue in both orders, and one item with and without a reason."""

from collections.abc import Iterator
from functools import partial

from silicon_audit.calling.asking import Ask, Row, Stage, Unit
from silicon_audit.experiment import Experiment
from silicon_audit.experiments.result_3.questionnaire import Question, round_prompt, rounds
from silicon_audit.inputs.fields import Count
from silicon_audit.inputs.instruments import CONTROLS, FIVE_ITEMS, Choices
from silicon_audit.inputs.params import Params
from silicon_audit.interviewing.design import Design, within
from silicon_audit.interviewing.questions import Interviewer, ask_all, read_record
from silicon_audit.providers.jobs import Job

TASKS = {
    "full": "E2c",
    "answer_only": "B1n",
    "reasoned_one": "B1",
    "reasoned": "E1",
    "dialogue": "MT",
    "dialogue_reversed": "mt_rev",
    "controls": "controls",
}
_CAP_BASE, _CAP_PER_QUESTION, _CAP_PER_SLOT = 62, 100, 10  # the note's cap of 612 for five plain questions


class Parameters(Params):
    n_dialogues: Count | None = None
    n_reversed: Count | None = None


def stages(design: Design[Parameters]) -> list[Stage]:
    params, tasks, items = design.params, design.tasks(TASKS), design.items(design.primary_items, FIVE_ITEMS)
    first, *others = rounds(design.instrument)
    orders = {"dialogue": [first, *others], "dialogue_reversed": [*others, first]}
    sizes = {"dialogue": params.n_dialogues, "dialogue_reversed": params.n_reversed}

    def single_calls(asker: Interviewer, rank: int) -> Iterator[Job]:
        scored = {"temperature": asker.route.token_temperature, "top_logprobs": asker.route.top_logprobs}
        for item in items:
            if "full" in tasks:
                yield asker.token("full", item, asker.one_order())
            if "answer_only" in tasks:
                yield asker.answers("answer_only", [item], ["answer_only"], **scored)
            if "reasoned_one" in tasks:
                yield asker.answers("reasoned_one", [item], ["reasoned", "subitems"], **scored)
        if "reasoned" in tasks and within(rank, params.n_dialogues):
            yield asker.answers("reasoned", FIVE_ITEMS)
        if "controls" in tasks and within(rank, params.n_checks):
            yield from asker.tokens("controls", CONTROLS)

    async def interview(asker: Interviewer, rank: int, ask: Ask) -> list[Row]:
        rows = await ask_all(single_calls(asker, rank), ask)
        for task, bundles in orders.items():
            if task in tasks and within(rank, sizes[task]):
                rows += await converse(ask, asker, task, bundles)
        return rows

    def units(_: list[Row]) -> Iterator[Unit]:
        return (partial(interview, asker, rank) for asker, rank in design.interviews())

    return [units]


def round_job(asker: Interviewer, task: str, history: list[str], bundle: list[Question]) -> Job:
    """Only the five items change their option order; a scale that is renumbered would stop being one."""
    shown = {
        question.id: [
            Choices.of(slot, asker.form, asker.one_order() if slot.id in FIVE_ITEMS else "original")
            for slot in question.slots
        ]
        for question in bundle
    }
    text, schema = round_prompt(asker.instrument, asker.form, {q.id: q.text for q in bundle}, shown)
    slots = tuple(choices for of_question in shown.values() for choices in of_question)
    cap = _CAP_BASE + _CAP_PER_QUESTION * len(bundle) + _CAP_PER_SLOT * len(slots)
    return asker.job(
        "answers", task, [*history, text], slots, cap, schema=schema, top_logprobs=asker.route.top_logprobs
    )


async def converse(ask: Ask, asker: Interviewer, task: str, bundles: list[list[Question]]) -> list[Row]:
    """A reply that cannot be parsed enters the history verbatim and the dialogue goes on. No reply at all stops it."""
    rows: list[Row] = []
    history: list[str] = []
    record, resumed = None, False
    for number, bundle in enumerate(bundles, 1):
        job = round_job(asker, task, history, bundle)
        if record and not record.reply.answered:
            rows += read_record(job, record, round=number, resumed=resumed, status="stopped", job_id=None)
            continue
        record = await ask(job)
        resumed = resumed or record.resumed
        rows += read_record(job, record, round=number, resumed=resumed)
        history = [*job.turns, record.reply.content]
    return rows


EXPERIMENT = Experiment("result-3", stages, Parameters, columns=("round", "resumed"))
