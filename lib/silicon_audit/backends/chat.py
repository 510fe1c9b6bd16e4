"""OpenAI-style chat completions: OpenRouter, OpenAI, vLLM, llama.cpp and Ollama."""

import asyncio
import json
import math
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from silicon_audit.backends.keys import key_for
from silicon_audit.calling.jobs import Job
from silicon_audit.calling.records import Response
from silicon_audit.errors import AuditError
from silicon_audit.inputs.params import Route

MAX_RESPONSE_BYTES = 64_000_000  # 16,000 tokens with 20 candidates each take about half of this
_SHORTEST_REAL_KEY = 8


def request_body(job: Job, max_tokens: int) -> dict[str, Any]:
    route = job.route
    body: dict[str, Any] = {
        "model": route.model,
        "temperature": job.temperature,
        "top_p": route.top_p,
        # OpenAI's reasoning models reject max_tokens, and Ollama ignores the newer name.
        "max_completion_tokens" if route.dialect == "openai" else "max_tokens": max_tokens,
        **_reasoning(route),
    }
    if job.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": job.top_logprobs}
    if job.logit_bias:
        body["logit_bias"] = {str(route.option_token_ids[label]): bias for label, bias in job.logit_bias.items()}
    if job.schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": job.schema},
        }
    # OpenRouter balances load over hosts, and a host ignores the parameters that it lacks.
    pin: dict[str, Any] = {"only": route.provider, "allow_fallbacks": False} if route.provider else {}
    if (pin or route.dialect == "openrouter") and (job.top_logprobs or job.schema):
        pin["require_parameters"] = True
    routing = route.extra_body.get("provider")
    pin = routing | pin if isinstance(routing, dict) else pin
    body |= {**route.extra_body, "provider": pin or None, "messages": job.messages()}
    return {key: value for key, value in body.items() if value is not None}


def _reasoning(route: Route) -> dict[str, Any]:
    if route.reasoning is None:
        return {}
    off = route.reasoning == "off"
    if route.dialect == "openrouter":
        return {"reasoning": {"enabled": False} if off else {"effort": route.reasoning}}
    if off and route.dialect in ("vllm", "llama.cpp"):
        return {"chat_template_kwargs": {"enable_thinking": False}}
    return {"reasoning_effort": "none" if off else route.reasoning}


def _retry_after(headers: httpx.Headers) -> float | None:
    """Seconds to wait, from `retry-after-ms`, or from `Retry-After` as seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return seconds
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return None


class ChatBackend:
    def __init__(self, route: Route) -> None:
        self.route, self._key = route, key_for(route)
        self._headers = {"Content-Type": "application/json"}
        if self._key:
            self._headers["Authorization"] = f"Bearer {self._key}"
        if route.dialect == "openrouter":  # its response cache would turn repetitions into copies
            self._headers["X-OpenRouter-Cache"] = "false"
        try:
            self._url = httpx.URL(f"{route.base_url}/chat/completions")
        except httpx.InvalidURL as error:
            raise AuditError(f"base_url is not a valid address: {error}") from None
        self._tls = httpx.create_ssl_context()
        # One client for each call in flight: httpx's own pool slows with the square of its size.
        self._idle: list[httpx.AsyncClient] = []

    async def complete(self, job: Job, max_tokens: int) -> Response:
        content = json.dumps(request_body(job, max_tokens)).encode()
        # A proxy from the environment is for other machines only.
        client = (
            self._idle.pop()
            if self._idle
            else httpx.AsyncClient(verify=self._tls, timeout=None, trust_env=self.route.paid)
        )
        try:
            # Keep-alive padding resets a per-read timeout, so only a total deadline bounds a call.
            async with asyncio.timeout(self.route.timeout):
                return await self._post(client, content)
        except TimeoutError:
            return self._failure("timeout", f"No complete response within {self.route.timeout:g} seconds.")
        except (httpx.HTTPError, OSError) as error:
            code = "unreachable" if isinstance(error, httpx.ConnectError) else "connection"  # the first costs nothing
            return self._failure(code, f"{self.route.base_url}: {type(error).__name__}: {error}")
        finally:
            self._idle.append(client)

    async def _post(self, client: httpx.AsyncClient, content: bytes) -> Response:
        async with client.stream("POST", self._url, content=content, headers=self._headers) as response:
            received = bytearray()
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > MAX_RESPONSE_BYTES:
                    return self._failure("too_large", f"The response passed {MAX_RESPONSE_BYTES:,} bytes.")
        text = self._without_key(received.decode("utf-8", "replace"), response.is_success)
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = text.strip()[:2000]
        return Response(response.status_code, body, _retry_after(response.headers))

    def _without_key(self, text: str, answered: bool) -> str:
        """Servers echo keys. A dummy key such as "1" is left in an answer, which removing it would corrupt."""
        if not self._key or (answered and len(self._key) < _SHORTEST_REAL_KEY):
            return text
        escaped = json.dumps(self._key)[1:-1]
        for spelling in {self._key, escaped, escaped.replace("/", "\\/")}:
            text = text.replace(spelling, "[key]")
        return text

    def _failure(self, code: str, message: str) -> Response:
        return Response(0, {"error": {"code": code, "message": self._without_key(message, False)}})

    async def close(self) -> None:
        for client in self._idle:
            await client.aclose()
