"""One response body, from a chat-completions server or from Gemini, in a common shape."""

import json
import math
import re
from contextlib import suppress
from typing import Any

import msgspec

from silicon_audit.reading.sections import after_reasoning, holds_words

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
_FINISHED = {"stop", "eos", "eos_token", "end", "end_turn", "stop_sequence", "complete", "completed", "tool_calls", ""}
_CUT_AT_THE_CAP = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_FILTERED = re.compile(
    r"content_?(?:filter|policy)|ResponsibleAIPolicy|data_inspection_failed|guardrail_intervened"
    r"|^(?:safety|recitation|prohibited_content|blocklist|spii|sensitive)$",
    re.I,
)
# Groq and OpenAI call it a rate limit when one request is more than a whole minute's allowance.
_NEVER_FITS = re.compile(r"request (?:is )?(?:too large|larger than)", re.I)


class Reply(msgspec.Struct, frozen=True):
    failure: str | None = None
    message: str = ""
    content: str = ""  # verbatim, as a dialogue carries it forward
    text: str = ""  # without inline reasoning
    tokens: list[dict[str, Any]] = msgspec.field(default_factory=list)
    truncated: bool = False
    reasoned: bool = False
    served_model: str | None = None
    provider: str | None = None
    fingerprint: str | None = None  # the server's name for its own configuration
    input_tokens: int | None = None
    output_tokens: int | None = None  # all that are billed, hidden reasoning included
    cached_tokens: int | None = None  # of the input, served from the provider's prompt cache
    cache_write_tokens: int | None = None
    cost: float | None = None
    thought: str = ""  # reasoning that the server returned apart from the reply

    @property
    def answered(self) -> bool:
        return self.failure not in UNANSWERED


def parse_json(text: str | bytes) -> Any:
    """What `json.loads` gives, sooner. Only that reads NaN and lone surrogates, which servers do send."""
    try:
        return msgspec.json.decode(text)
    except ValueError:
        return json.loads(text)


def read_reply(body: Any, status: int = 200) -> Reply:
    """Never raises: a body of any shape is a reply, or a failure with a name."""
    if isinstance(body, list) and len(body) == 1:  # Google's compatible endpoint wraps its errors in a list
        body = body[0]
    fields = _as_dict(body)
    if fields.get("error") or fields.get("object") == "error" or not 200 <= status < 300:
        return _error(body, fields.get("error") or body, status)
    if fields.get("candidates") is not None or fields.get("promptFeedback"):
        return _gemini(body)
    choice = _as_dict(get(fields.get("choices"), 0))
    if choice.get("error") or choice.get("finish_reason") == "error":
        return _error(body, choice.get("error"), status)
    message = choice.get("message")
    if not isinstance(message, dict):
        return Reply("bad_body", "The response holds no message.", cost=_cost(body))
    content, refused, other_parts = message.get("content"), message.get("refusal"), False
    if parts := as_list(content):
        said = [part for part in parts if get(part, "type") in (None, "text", "output_text")]
        content = "".join(_string(get(part, "text")) or "" for part in said)
        refused = refused or any(get(part, "type") == "refusal" for part in parts)
        other_parts = len(said) < len(parts)
    thought, usage = message.get("reasoning") or message.get("reasoning_content"), _as_dict(body.get("usage"))
    output_tokens, hidden_tokens = _output_tokens(usage) if usage else (None, 0)
    cache = _as_dict(usage.get("prompt_tokens_details"))
    return _reply(
        content=_string(content) or "",
        finish="refusal" if refused else choice.get("finish_reason"),
        tokens=_as_dict(choice.get("logprobs")).get("content") or _parallel_lists(choice),
        reasoned=bool(thought or hidden_tokens or (other_parts and not refused)),
        thought=_string(thought) or "",
        served_model=_string(body.get("model")),
        provider=_string(body.get("provider")),
        fingerprint=_string(body.get("system_fingerprint")),
        input_tokens=_count(usage.get("prompt_tokens")) or None,  # a proxy that does not count sends zeros
        output_tokens=output_tokens,
        cached_tokens=_count(cache.get("cached_tokens")),
        cache_write_tokens=_count(cache.get("cache_write_tokens")),
        cost=_cost(body) if usage else None,
    )


def _output_tokens(usage: dict[str, Any]) -> tuple[int | None, int]:
    """The output that is billed, and the reasoning in it. xAI and Google leave reasoning out of `completion_tokens`."""
    prompt, completion, total = map(_count, map(usage.get, ("prompt_tokens", "completion_tokens", "total_tokens")))
    reasoning = _count(get(usage, "completion_tokens_details", "reasoning_tokens") or usage.get("reasoning_tokens"))
    outside = max(0, total - prompt - (completion or 0)) if total and prompt else 0
    if not outside and reasoning and reasoning > (completion or 0):
        outside = reasoning
    if completion is None:
        return outside or None, reasoning or 0
    return completion + outside, reasoning or outside


def _parallel_lists(choice: dict[str, Any]) -> list[dict[str, Any]]:
    """Together's logprobs: lists of tokens, of their logprobs, and of mappings from candidate to logprob."""
    logprobs = choice.get("logprobs")
    tops = get(logprobs, "top_logprobs") or choice.get("top_logprobs")
    if isinstance(tops, dict):  # its client describes a single mapping, which must then show itself to be the first
        tops = [tops] if tops.get(str(get(logprobs, "tokens", 0))) == get(logprobs, "token_logprobs", 0) else []
    entries = []
    for index, token in enumerate(as_list(get(logprobs, "tokens"))):
        top = get(tops, index)
        listed = [{"token": text, "logprob": value} for text, value in top.items()] if isinstance(top, dict) else []
        listed.sort(key=lambda candidate: -(number(candidate["logprob"]) or 0))
        entries.append({"token": token, "logprob": get(logprobs, "token_logprobs", index), "top_logprobs": listed})
    return entries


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
        finish="safety" if blocked else get(candidate, "finishReason"),
        tokens=tokens,
        reasoned=thoughts > 0 or any(get(part, "thought") for part in parts),
        served_model=_string(body.get("modelVersion")),
        input_tokens=_count(get(usage, "promptTokenCount")),
        output_tokens=(_count(get(usage, "candidatesTokenCount")) or 0) + thoughts,
        cached_tokens=_count(get(usage, "cachedContentTokenCount")),
    )


def _reply(content: str, finish: Any, tokens: Any, reasoned: bool, **facts: Any) -> Reply:
    finish = str(finish or "").casefold()
    truncated = finish in _CUT_AT_THE_CAP
    text, failure, message = after_reasoning(content, truncated), None, ""
    if finish == "refusal":
        failure = "refusal"
    elif finish not in _FINISHED and _FILTERED.search(finish):
        failure = "content_filter"
    elif finish not in _FINISHED and not truncated:  # such as vLLM's "abort": what was said so far is no answer
        failure, message = "server_error", f"The server broke off the reply, giving the reason {finish[:80]!r}."
    elif not text.strip():
        failure = "truncated" if truncated else "non_option" if holds_words(content) else "empty"
    if unread := content[: len(content) - len(text)]:
        reasoned = reasoned or holds_words(unread) or (truncated and not text)
    if failure == "non_option":  # it is all one marked section: no answer, but all that there is to show
        text = content
    entries = [entry for entry in as_list(tokens) if isinstance(entry, dict)]
    return Reply(failure, message, content, text, entries, truncated, reasoned, **facts)


def _host_error(error: Any) -> Any:
    """OpenRouter says only "Provider returned error", and keeps the host's own body in `metadata.raw`."""
    raw = get(error, "metadata", "raw")
    with suppress(TypeError, ValueError, RecursionError):
        raw = json.loads(raw)
    return get(raw, "error") or raw


def _error(body: Any, error: Any, status: int) -> Reply:
    message, from_host = str(get(error, "message") or error or f"HTTP {status}")[:500], _host_error(error)
    if from_host:
        message += f": {str(get(from_host, 'message') or from_host)[:500]}"
    code = get(error, "code") or get(error, "http_status")
    if 200 <= status < 300:  # an error inside a 200 carries the status that it should have had
        status = int(str(code)) if re.fullmatch(r"[0-9]{3}", str(code)) else 0
        if not status and "invalid_request_error" in (code, get(error, "type")):
            status = 402 if "insufficient balance" in message.casefold() else 400
    details = str(get(error, "details"))
    codes = (code, get(error, "innererror", "code"), get(error, "metadata", "error_type"), get(from_host, "code"))
    if any(_FILTERED.search(str(named)) for named in codes):
        reason = "content_filter"
    elif status == 413 or _NEVER_FITS.search(message):
        reason = "bad_request"
    elif str(code) in _BY_CODE:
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
    usage = _as_dict(get(body, "usage"))
    # Perplexity's total adds a charge for each request, and `estimated_cost` is DeepInfra's name.
    fee = number(get(usage, "cost", "total_cost") or usage.get("estimated_cost") or usage.get("cost"))
    upstream = number(get(usage, "cost_details", "upstream_inference_cost")) if usage.get("is_byok") else None
    return fee if upstream is None else (fee or 0) + upstream


def get(value: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def _as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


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
