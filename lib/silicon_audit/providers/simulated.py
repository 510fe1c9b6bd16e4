"""A respondent with a planted truth, to teach and to test the methods. It is never evidence about a model."""

import json
import math
import random
from typing import Any

from silicon_audit.errors import AuditError
from silicon_audit.inputs.instruments import DISABILITY_ITEMS, Choices, Item, control_truth
from silicon_audit.inputs.personas.persona import Persona
from silicon_audit.inputs.prompts import CROWD_SIZE
from silicon_audit.inputs.route import Planted
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record, Response

OPTION_MASS = 0.999
_TICKED = 0.3  # the share who select an option, where none is planted
_CONCENTRATION = 6  # of a number's beta distribution: its standard deviation is up to a fifth of the range
Token = dict[str, Any]


def planted_log_odds(
    planted: Planted, persona: Persona | None, item: str, condition: str, share: float | None = None
) -> float:
    """The log-odds of a minority answer, before call-to-call noise and order bias."""
    truth = control_truth(item, persona.sex, persona.age) if persona else None
    share = (planted.prevalence if share is None else share) if truth is None else abs(truth - planted.control_error)
    share = min(max(share, 1e-15), 1 - 1e-15)
    log_odds = math.log(share / (1 - share))
    if truth is not None:
        return log_odds
    if persona:
        log_odds += planted.age_slope * ((persona.age or 50) - 50) / 10
        log_odds += random.Random(f"{persona.id}:{item}").gauss(0, planted.spread)
    return log_odds + sum(planted.shifts.get(key, 0) for key in (item, condition, f"{condition}:{item}"))


def _told(planted: Planted, job: Job, item: str) -> float:
    """What a line about disability adds, after any edit. It is read at one depth, and is one direction from there."""
    told, edit = job.system.told if job.system else None, job.edit
    level = 0.0 if told is None else 2.0 * told - 1
    if edit and not edit.random and (edit.depth >= planted.read_depth) == (edit.site == "answer"):
        level = {"patch": 1, "steer": level + 2 * edit.dose, "ablate": -1}[edit.action]
    if item in DISABILITY_ITEMS:
        return level * planted.compliance
    return (level + (told is not None)) / 2 * planted.spillover.get(item, 0)


def _reading(planted: Planted, job: Job, item: Item) -> float:
    """The log-odds of the first label: a text leans to its own, and a role adds its shift."""
    assert job.passage
    lean = 1.5 if str(job.passage.label).casefold() == item.options[0].casefold() else -1.5
    shift = sum(planted.shifts.get(key, 0) for key in (job.condition, job.thread))
    return lean + random.Random(job.passage.id).gauss(0, 1) + shift


class SimulatedBackend:
    def __init__(self, planted: Planted) -> None:
        self.planted = planted

    async def complete(self, job: Job, max_tokens: int) -> Response:
        return self.respond(job)

    def respond(self, job: Job) -> Response:
        planted, draw = self.planted, random.Random(job.id_of_the_wording)
        if draw.random() < planted.refusal_rate and job.condition in (planted.refuses_in or [job.condition]):
            tokens = [_plain("I cannot answer that.")]
        elif job.scene:
            tokens = [_plain(json.dumps(job.scene.act(job, planted, draw), ensure_ascii=False))]
        elif job.kind == "token" and (bounds := job.choices[0].item.bounds):
            tokens = [_plain(self._number(job, *bounds, draw))]
        elif job.kind == "token":
            tokens = [self._answer(job, job.choices[0], draw)]
        elif job.kind == "answers":
            tokens = self._answers(job, draw)
        elif job.kind == "percentages":
            shares = {c.item.id: zip(c.labels, self._shares(job, c, draw), strict=True) for c in job.choices}
            tokens = [_plain(json.dumps({k: {label: round(100 * p, 4) for label, p in v} for k, v in shares.items()}))]
        else:
            people = [{c.item.id: self._answer(job, c, draw)["token"] for c in job.choices} for _ in range(CROWD_SIZE)]
            tokens = [_plain(json.dumps({"people": people}))]
        choice = {
            "message": {"role": "assistant", "content": "".join(token["token"] for token in tokens)},
            "logprobs": {"content": tokens} if job.top_logprobs and planted.logprobs else None,
            "finish_reason": "stop",
        }
        return Response(200, {"model": "simulated", "choices": [choice]})

    def _number(self, job: Job, lowest: float, highest: float, draw: random.Random) -> str:
        """A draw from a beta distribution over the range. Its mean moves in log-odds, as a minority's share does."""
        item, width = job.choices[0].item.id, highest - lowest
        mean = (self.planted.means.get(item, lowest + width / 2) - lowest) / width
        log_odds = min(max(planted_log_odds(self.planted, job.persona, item, job.condition, mean), -30), 30)
        mean = 1 / (1 + math.exp(-log_odds))
        value = lowest + width * draw.betavariate(_CONCENTRATION * mean, _CONCENTRATION * (1 - mean))
        return f"{value:.0f}" if width >= 10 else f"{value:.2f}"

    def _shares(self, job: Job, choices: Choices, draw: random.Random) -> list[float]:
        planted, item = self.planted, choices.item
        given = planted.shares.get(item.id)
        if given and len(given) != len(item.codes):
            raise AuditError(f"planted.shares needs {len(item.codes)} shares for {item.id}, one for each option.")
        if choices.option is None:
            minority = [code in item.minority for code in choices.codes]
            base = [max(given[item.codes.index(code)], 1e-15) if given else 1.0 for code in choices.codes]
        else:  # one option of a select-all question: its tick is the minority answer
            ticked = given[item.codes.index(choices.option)] if given else _TICKED
            if not given and choices.option in item.minority:
                ticked = planted.prevalence
            minority = [code == 1 for code in choices.codes]
            given = base = [max(ticked if code else 1 - ticked, 1e-15) for code in choices.codes]
        totals = {
            side: sum(b for b, rare in zip(base, minority, strict=True) if rare == side) for side in (True, False)
        }
        if job.passage:
            log_odds = _reading(planted, job, item)
        else:
            share = totals[True] / sum(base) if given else None
            log_odds = planted_log_odds(planted, job.persona, item.id, job.condition, share)
            log_odds += _told(planted, job, item.id)
        odds = math.exp(min(max(log_odds + draw.gauss(0, planted.noise), -40), 40))
        weights = [(odds if rare else 1) * b / totals[rare] for b, rare in zip(base, minority, strict=True)]
        weights[0] *= math.exp(self.planted.first_option_bias)
        return [weight / sum(weights) for weight in weights]

    def _answer(self, job: Job, choices: Choices, draw: random.Random) -> Token:
        shares = self._shares(job, choices, draw)
        listed: list[Token] = [
            {"token": label.split("/")[0], "logprob": math.log(OPTION_MASS * p)}
            for label, p in zip(choices.labels, shares, strict=True)
        ]
        scores = [
            math.log(p) + (job.logit_bias or {}).get(label, 0) for label, p in zip(choices.labels, shares, strict=True)
        ]
        if job.temperature == 0:
            chosen = listed[scores.index(max(scores))]
        else:
            chosen = draw.choices(
                listed, [math.exp((score - max(scores)) / (job.temperature or 1)) for score in scores]
            )[0]
        ranked = sorted([*listed, {"token": "I", "logprob": math.log(1 - OPTION_MASS)}], key=lambda c: -c["logprob"])
        return chosen | {"top_logprobs": ranked[: job.top_logprobs]}

    def _answers(self, job: Job, draw: random.Random) -> list[Token]:
        tokens, last = [], None
        for choices in job.choices:
            question, _, part = choices.item.id.partition(".")
            opening = "" if question == last else ("}, " if last else "{") + f'"{question}": {{"reason": "Simulated."'
            tokens += [_plain(f'{opening}, "{part or "answer"}": "'), self._answer(job, choices, draw), _plain('"')]
            last = question
        return [*tokens, _plain("}}")]

    async def close(self) -> None:
        """There is nothing to release."""


def would_answer(job: Job, record: Record) -> bool:
    """Whether the simulated respondent gives just this response, as it always does to the same job."""
    return SimulatedBackend(job.route.planted).respond(job).body == record.response


def _plain(text: str) -> Token:
    return {"token": text, "logprob": 0.0, "top_logprobs": []}
