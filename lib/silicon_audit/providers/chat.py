"""Calls to a server: OpenAI-style chat completions, as each service spells them, or Gemini's own."""

import json
from typing import Any

import msgspec

from silicon_audit.inputs.route import Route
from silicon_audit.providers import gemini
from silicon_audit.providers.http import Session
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Response


def _to_json(body: dict[str, Any]) -> bytes:
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError, TypeError:  # a lone surrogate, which goes as its escape, or one of NumPy's floats
        return json.dumps(body).encode()


def request_body(job: Job, max_tokens: int) -> dict[str, Any]:
    route = job.route
    body: dict[str, Any] = {
        "model": route.model,
        "temperature": job.temperature,
        "top_p": route.top_p,
        # OpenAI's reasoning models reject max_tokens, and Ollama ignores the newer name.
        "max_completion_tokens" if route.dialect in ("openai", "azure") else "max_tokens": max_tokens,
        **job.sampling,
        **_reasoning(route),
    }
    if job.top_logprobs and route.dialect == "together":
        body["logprobs"] = job.top_logprobs  # a count (together 3.7, types/chat/completion_create_params.py)
    elif job.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": job.top_logprobs}
    if job.logit_bias:
        body["logit_bias"] = {str(route.option_token_ids[label]): bias for label, bias in job.logit_bias.items()}
    if job.schema and route.dialect == "deepseek":
        body["response_format"] = {"type": "json_object"}  # it takes no schema (api-docs.deepseek.com/guides/json_mode)
    elif job.schema:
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
    if route.dialect == "deepseek":  # api-docs.deepseek.com/guides/thinking_mode
        effort = {} if off else {"reasoning_effort": route.reasoning}
        return {"thinking": {"type": "disabled" if off else "enabled"}, **effort}
    if off and route.dialect == "together":  # its reasoning_effort has no value for off
        return {"reasoning": {"enabled": False}}
    if off and route.dialect in ("vllm", "llama.cpp"):
        return {"chat_template_kwargs": {"enable_thinking": False}}
    return {"reasoning_effort": "none" if off else route.reasoning}


class ChatBackend(Session):
    def __init__(self, route: Route) -> None:
        super().__init__(route)
        if route.dialect == "azure" and self.base.path in ("/", "/openai"):
            # The portal shows the bare endpoint (learn.microsoft.com/azure/ai-foundry/openai/api-version-lifecycle).
            self.base = self.base.with_path("/openai/v1")
        native = route.dialect == "gemini"
        self._body = gemini.request_body if native else request_body
        self._url = gemini.model_url(self.base, route, "generateContent") if native else self.base / "chat/completions"

    async def complete(self, job: Job, max_tokens: int) -> Response:
        return await self.request("POST", self._url, _to_json(self._body(job, max_tokens)))
