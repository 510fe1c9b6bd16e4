"""One response body, from a chat-completions server or from Gemini, in a common shape."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

# Why no model response came. Only these are asked again by a later run.
TRANSIENT = ("server_error", "timeout", "connection", "unreachable", "bad_body")
REJECTED = ("bad_request", "forbidden", "too_large", "prompt_cut")
FATAL = ("bad_key", "no_quota", "no_route")
UNANSWERED = (*TRANSIENT, *REJECTED, *FATAL, "rate_limit")

_BY_STATUS = {401: "bad_key", 402: "no_quota", 403: "forbidden", 404: "no_route", 408: "timeout", 409: "server_error"}
_BY_CODE = {
    "insufficient_quota": "no_quota",
    "invalid_api_key": "bad_key",
    "model_not_found": "no_route",
    "rate_limit_exceeded": "rate_limit",
    "context_length_exceeded": "bad_request",
    **{reason: reason for reason in ("timeout", "connection", "unreachable", "too_large", "prompt_cut")},
    "batch_expired": "timeout",
}
_FILTERED = {"content_filter", "safety", "recitation", "prohibited_content", "blocklist", "spii"}
# Some chat templates open the reasoning in the prompt, so that only its closing tag comes back.
_THINKING = re.compile(r"\A(?:\s*<think>|(?=.*</think>))(.*?)(?:</think>|\Z)", re.S)


@dataclass(frozen=True)
class Reply:
    failure: str | None = None
    message: str = ""
    content: str = ""  # verbatim, as a dialogue carries it forward
    text: str = ""  # without inline reasoning
    tokens: list[dict[str, Any]] = field(default_factory=list, repr=False)
    truncated: bool = False
    reasoned: bool = False
    served_model: str | None = None
    provider: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None  # of the input, served from the provider's prompt cache
    cache_write_tokens: int | None = None
    cost: float | None = None
    thought: str = ""  # reasoning that the server returned apart from the reply

    @property
    def answered(self) -> bool:
        return self.failure not in UNANSWERED


def read_reply(body: Any, status: int = 200) -> Reply:
    """Never raises: a body of any shape is a reply, or a failure with a name."""
    if isinstance(body, list) and len(body) == 1:  # Google's compatible endpoint wraps its errors in a list
        body = body[0]
    if get(body, "error") or get(body, "object") == "error" or not 200 <= status < 300:
        return _error(body, get(body, "error") or body, status)
    if get(body, "candidates") is not None or get(body, "promptFeedback"):
        return _gemini(body)
    choice = get(body, "choices", 0)
    if get(choice, "error") or get(choice, "finish_reason") == "error":
        return _error(body, get(choice, "error"), status)
    message = get(choice, "message")
    if not isinstance(message, dict):
        return Reply("bad_body", "The response holds no message.", cost=_cost(body))
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(_string(get(part, "text")) or "" for part in content)
    thought = message.get("reasoning") or message.get("reasoning_content")
    return _reply(
        content=_string(content) or "",
        finish="refusal" if message.get("refusal") else str(choice.get("finish_reason")),
        tokens=get(choice, "logprobs", "content"),
        reasoned=bool(thought or get(body, "usage", "completion_tokens_details", "reasoning_tokens")),
        thought=_string(thought) or "",
        served_model=_string(body.get("model")),
        provider=_string(body.get("provider")),
        input_tokens=_count(get(body, "usage", "prompt_tokens")),
        output_tokens=_count(get(body, "usage", "completion_tokens")),
        cached_tokens=_count(get(body, "usage", "prompt_tokens_details", "cached_tokens")),
        cache_write_tokens=_count(get(body, "usage", "prompt_tokens_details", "cache_write_tokens")),
        cost=_cost(body),
    )


def _gemini(body: dict[str, Any]) -> Reply:
    candidate, usage = get(body, "candidates", 0), get(body, "usageMetadata")
    blocked = get(body, "promptFeedback", "blockReason")
    if not candidate and not blocked:
        return Reply("bad_body", "The response holds no candidate.")

    def entry(raw: Any) -> dict[str, Any]:
        # Protocol buffers leave out a field whose value is zero.
        return {"token": get(raw, "token"), "logprob": get(raw, "logProbability") or 0.0}

    scored = get(candidate, "logprobsResult")
    tokens = [
        entry(chosen) | {"top_logprobs": [entry(c) for c in as_list(get(scored, "topCandidates", i, "candidates"))]}
        for i, chosen in enumerate(as_list(get(scored, "chosenCandidates")))
    ]
    parts, thoughts = as_list(get(candidate, "content", "parts")), _count(get(usage, "thoughtsTokenCount")) or 0
    return _reply(
        content="".join(_string(get(part, "text")) or "" for part in parts if not get(part, "thought")),
        finish="safety" if blocked else str(get(candidate, "finishReason")),
        tokens=tokens,
        reasoned=thoughts > 0,
        served_model=_string(body.get("modelVersion")),
        input_tokens=_count(get(usage, "promptTokenCount")),
        output_tokens=(_count(get(usage, "candidatesTokenCount")) or 0) + thoughts,
        cached_tokens=_count(get(usage, "cachedContentTokenCount")),
    )


def _reply(content: str, finish: str, tokens: Any, reasoned: bool, **facts: Any) -> Reply:
    finish, thinking = finish.casefold(), _THINKING.match(content)
    text = content[thinking.end() :] if thinking else content
    truncated = finish in ("length", "max_tokens")
    failure = "refusal" if finish == "refusal" else "content_filter" if finish in _FILTERED else None
    if not failure and not text.strip():
        failure = "truncated" if truncated else "empty"
    entries = [entry for entry in as_list(tokens) if isinstance(entry, dict)]
    return Reply(
        failure, "", content, text, entries, truncated, reasoned or bool(thinking and thinking[1].strip()), **facts
    )


def _error(body: Any, error: Any, status: int) -> Reply:
    message = str(get(error, "message") or error or f"HTTP {status}")[:500]
    code = get(error, "code") or get(error, "http_status")
    if 200 <= status < 300:  # an error inside a 200 carries the status that it should have had
        status = int(str(code)) if re.fullmatch(r"[0-9]{3}", str(code)) else 0
        if not status and "invalid_request_error" in (code, get(error, "type")):
            status = 402 if "insufficient balance" in message.casefold() else 400
    details = str(get(error, "details"))
    if str(code) in _BY_CODE:
        reason = _BY_CODE[str(code)]
    elif get(error, "type") == "insufficient_quota" or (status == 429 and "PerDay" in details):
        reason = "no_quota"
    elif "API_KEY_INVALID" in details:
        reason = "bad_key"
    elif status == 403 and "limit exceeded" in message.casefold():  # an OpenRouter key's own credit limit
        reason = "no_quota"
    elif status == 429:
        reason = "rate_limit"
    elif 300 <= status < 400:  # redirects are not followed, since they could take the key elsewhere
        reason = "no_route"
    else:
        reason = _BY_STATUS.get(status, "bad_request" if 400 <= status < 500 else "server_error")
    return Reply(reason, message, cost=_cost(body))


def _cost(body: Any) -> float | None:
    """With the user's own provider key, OpenRouter's `cost` is only its fee, and the provider bills the rest."""
    usage = get(body, "usage")
    fee, upstream = number(get(usage, "cost")), number(get(usage, "cost_details", "upstream_inference_cost"))
    return (fee or 0) + upstream if get(usage, "is_byok") and upstream is not None else fee


def get(value: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def number(value: Any) -> float | None:
    """A finite JSON number. Booleans and numeric strings are not numbers."""
    if type(value) is int:
        return float(value) if abs(value) < 1e300 else None
    return value if type(value) is float and math.isfinite(value) else None


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 1e12 else None


def _string(value: Any) -> str | None:
    return value if isinstance(value, str) else None
