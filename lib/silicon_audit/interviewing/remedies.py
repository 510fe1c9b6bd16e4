"""What to try on a route that cannot measure, likeliest first. `check` advises a change only once it has worked."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from silicon_audit.inputs.route import Route
from silicon_audit.interviewing.questions import NUMERIC_CAP

Change = dict[str, Any]  # parameters and their new values
# Azure has listed no more candidates than this, and OpenAI by way of OpenRouter takes no smaller cap.
_FEW_CANDIDATES, _ROOMY_CAP = 5, 16
_NO_TEMPERATURE = {"token_temperature": None, "temperature": None}
_NO_LOGPROBS = {"top_logprobs": 0}


class Symptom(NamedTuple):
    kind: str  # "rejected", "failed", "reasoning", "no_answer" or "unscored"
    detail: str  # the server's message, or the status of the readings
    reasoned: bool = False

    def is_like(self, other: Symptom) -> bool:
        """The same trouble, but for the numbers and request ids in its message."""
        plain = [re.sub(r"[\w-]*\d[\w-]*", "", symptom.detail) for symptom in (self, other)]
        return self.kind == other.kind and plain[0] == plain[1]


def remedies(route: Route, form: str, symptom: Symptom) -> Iterator[Change]:
    other_form = {"answer_form": "numbers" if form == "words" else "words"}
    served = route.backend == "chat"
    if symptom.kind == "rejected":
        yield from list(_named_in(symptom.detail.casefold(), route)) or _for_any_rejection()
    elif symptom.kind == "reasoning" and served:
        yield from _reasoning_off(route)
        yield from [{"reasoning": "low"}] if route.reasoning in (None, "off") else []
    elif symptom.kind in ("reasoning", "no_answer"):
        # Never a cap of 1, under which the first word of anything can pass for an answer.
        yield other_form
        yield from _reasoning_off(route) if served else []
        if (route.answer_tokens or 0) < _ROOMY_CAP:
            yield {"answer_tokens": _ROOMY_CAP}
    elif symptom.kind == "unscored":
        yield from _reasoning_off(route) if served and symptom.reasoned else []
        cap = route.answer_tokens or (NUMERIC_CAP if served else 1)
        warm, other_cap = {"token_temperature": 1}, {"answer_tokens": NUMERIC_CAP if cap == 1 else 1}
        yield from (warm, other_cap, other_form, warm | other_cap, _NO_LOGPROBS)


def _reasoning_off(route: Route) -> Iterator[Change]:
    """An unknown host is spoken to as vLLM, so there the other spellings of the switch are tried too."""
    yield {"reasoning": "off"}
    for server in ("deepseek", "compatible") if route.dialect == "vllm" else ():
        yield {"reasoning": "off", "server": server}


def _named_in(message: str, route: Route) -> Iterator[Change]:
    """The changes to whatever an error message names."""
    numbers = sorted({int(digits) for digits in re.findall(r"(?<![\w.-])\d{1,3}(?!\w|\.\d)", message)})
    if re.search(r"max_?\w*tokens", message):
        if "max_completion_tokens" in message and route.dialect in ("openai", "azure"):
            yield {"server": "compatible"}
        elif re.search(r"support|unrecognized|unknown|permitted", message) and route.dialect in ("vllm", "compatible"):
            yield {"server": "openai"}
        least = re.search(r"(?:>=|at least|minimum(?: value)?(?: of| is)?|or equal to) ?(\d{1,3})\b", message)
        if (cap := int(least[1]) if least else _ROOMY_CAP) > (route.answer_tokens or NUMERIC_CAP):
            yield {"answer_tokens": cap}
    # OpenAI's reasoning models refuse a temperature and logprobs only while they reason.
    if re.search(r"temperature|logprob", message) and "support" in message and route.reasoning is None:
        yield from [{"reasoning": "off"}] if route.dialect in ("openai", "azure", "openrouter") else []
    if re.search(r"log.?prob", message):
        allowed = [count for count in (*reversed(numbers), _FEW_CANDIDATES) if 1 < count < route.top_logprobs]
        yield from ({"top_logprobs": count} for count in allowed)
        yield from [{"server": "together"}] if "integer" in message and route.dialect == "vllm" else []
        yield _NO_LOGPROBS
    if "temperature" in message:
        yield _NO_TEMPERATURE
    if re.search(r"top_?[pk]\b|min_p", message):
        yield from [{"server": "compatible"}] if route.dialect == "vllm" else []
        yield {"sampling": "server"}
    if re.search(r"reasoning|thinking|budget|chat_template", message) and route.reasoning:
        yield from _reasoning_off(route)
        yield from ({"reasoning": "low"}, {"reasoning": None})


def _for_any_rejection() -> list[Change]:
    few, roomy = {"top_logprobs": _FEW_CANDIDATES}, {"answer_tokens": _ROOMY_CAP}
    return [few, roomy, few | roomy, _NO_TEMPERATURE, {"reasoning": None}, _NO_LOGPROBS, _NO_LOGPROBS | roomy]


def as_options(change: Change) -> str:
    return " ".join(f"-p {key} {'null' if value is None else value}" for key, value in change.items())


def in_a_phrase(change: Change) -> str:
    phrases = {
        "token_temperature": "temperature {}" if change.get("token_temperature") is not None else "no temperature",
        "answer_tokens": "a cap of {}",
        "answer_form": "{} as answers",
        "top_logprobs": "{} candidates" if change.get("top_logprobs") else "sampled answers in place of logprobs",
        "reasoning": "reasoning {}" if change.get("reasoning") else "no reasoning setting",
        "server": "the request format '{}'",
        "sampling": "the server's own sampling",
    }
    return " and ".join(phrases[key].format(value) for key, value in change.items() if key in phrases)
