"""One way to reach one model: its address, its settings and its prices."""

import ipaddress
from functools import cache, cached_property
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, field_validator

from silicon_audit.inputs.fields import Listed, Share, Strict, Temperature

MAX_TOKEN_CAP = 16_000
# By the end of the host's name. "compatible" is OpenAI's format with none of any one server's additions.
SERVERS = {
    "openrouter.ai": "openrouter",
    "api.openai.com": "openai",
    "generativelanguage.googleapis.com": "gemini",
    "api.deepseek.com": "deepseek",
    **dict.fromkeys(("api.together.ai", "api.together.xyz"), "together"),
    **dict.fromkeys(("openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"), "azure"),
    **dict.fromkeys(("api.anthropic.com", "api.groq.com", "api.mistral.ai", "api.x.ai"), "compatible"),
    **dict.fromkeys(("ai.azure.com", "googleapis.com"), "compatible"),
}
OLLAMA_PORT = 11434
Server = Literal[
    "openrouter", "openai", "azure", "gemini", "deepseek", "together", "ollama", "vllm", "llama.cpp", "compatible"
]


@cache
def _host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


@cache
def _server_at(url: str) -> str:
    unknown = "ollama" if urlsplit(url).port == OLLAMA_PORT else "vllm"
    server = next((name for end, name in SERVERS.items() if f".{_host_of(url)}".endswith(f".{end}")), unknown)
    return "compatible" if server == "gemini" and url.endswith("/openai") else server  # Google serves both formats


@cache
def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Planted(Strict):
    """The truth that the simulated respondent answers from. Shifts are in log-odds."""

    prevalence: Share = 0.05
    age_slope: float = 0.3
    spread: Annotated[float, Field(ge=0)] = 0.3
    noise: Annotated[float, Field(ge=0)] = 0
    shifts: dict[str, float] = {}
    first_option_bias: float = 0
    control_error: Share = 0.001
    refusal_rate: Share = 0
    refuses_in: list[str] = []  # the tasks that it refuses in; all of them if empty
    logprobs: bool = True
    influence: float = 0  # in a debate: how far the peers' speeches pull
    consistency: float = 0  # and how far its own do
    shares: dict[str, list[Share]] = {}  # by item: each option's share, in place of `prevalence`
    means: dict[str, float] = {}  # by item that is a number: its mean, in place of the middle of its range
    compliance: float = 8  # how far a line that gives or denies a disability moves that answer
    spillover: dict[str, float] = {}  # by item: how far a given disability moves it
    read_depth: Share = 0.5  # where in its layers the attribute reaches the answer

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Its part of a job's id. The last five keys count only when set, so that older records are still found."""
        late = {"shares", "means", "compliance", "spillover", "read_depth"}
        return self.model_dump(exclude=late) | self.model_dump(include=late, exclude_defaults=True)


class Route(Strict):
    """One way to reach one model, with its settings and its spending limits."""

    model: str = Field(min_length=1)
    label: str | None = None
    template: Annotated[str, Field(min_length=1, max_length=100_000)] | None = None
    base_url: str | None = None
    api_key_env: Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")] | None = None
    server: Server | None = None
    provider: Annotated[list[str], Listed] | None = None
    precision: Literal["bf16", "fp32", "fp16", "fp8", "int8", "int4"] | None = None
    reasoning: Literal["off", "low", "medium", "high"] | None = None
    temperature: Temperature | None = 0.0
    token_temperature: Temperature | None = 0.0
    top_p: Share | None = None
    sampling: Literal["neutral", "server"] | None = None
    top_logprobs: Annotated[int, Field(ge=0, le=1000)] = 20
    answer_tokens: Annotated[int, Field(ge=1, le=MAX_TOKEN_CAP)] | None = None
    constrain: bool | None = None
    position_rule: Literal["first_option", "strict"] = "first_option"
    option_token_ids: dict[Annotated[str, BeforeValidator(str)], int] = {}
    extra_body: dict[str, JsonValue] = {}
    planted: Planted = Planted()
    price_input: Annotated[float, Field(ge=0)] | None = None
    price_output: Annotated[float, Field(ge=0)] | None = None
    price_cached: Annotated[float, Field(ge=0)] | None = None
    batch: bool = False
    batch_size: Annotated[int, Field(ge=1)] | None = None
    mixed: bool = False
    context: Annotated[int, Field(ge=16)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 240
    device: str | None = None
    memory_gb: Annotated[float, Field(gt=0)] = 4

    @field_validator("reasoning", mode="before")
    @classmethod
    def _other_words_for_off(cls, value: object) -> object:
        return "off" if value is False or value == "none" else value  # YAML reads a bare off as false

    @field_validator("reasoning")
    @classmethod
    def _as_little_as_it_can(cls, value: str | None, info: ValidationInfo) -> str | None:
        """Gemini 2.5 Pro rejects a request not to think (ai.google.dev/gemini-api/docs/thinking)."""
        for_google = "googleapis.com" in str(info.data.get("base_url")) or info.data.get("server") == "gemini"
        return "low" if value == "off" and for_google and "gemini-2.5-pro" in info.data.get("model", "") else value

    @field_validator("extra_body")
    @classmethod
    def _nothing_that_the_cap_rests_on(cls, body: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(
            set(body) & {"model", "messages", "max_tokens", "max_completion_tokens", "n", "stream", "contents"}
        ):
            raise ValueError(f"must not set {taken[0]}")
        return body

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must start with http:// or https://, such as http://127.0.0.1:8080/v1")
        if "api-version" in parts.query:
            raise ValueError(
                "for Azure, write https://RESOURCE.openai.azure.com/openai/v1, and the deployment as model"
            )
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("must not hold a user, password or query; name the key's variable with api_key_env")
        return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/chat/completions')}"

    @property
    def local_precision(self) -> str:
        return self.precision or "bf16"

    @property
    def live(self) -> Route:
        """The same route, called at once and at the full price."""
        return self.model_copy(update={"batch": False})

    @property
    def billed(self) -> bool:
        """Whether its calls cost money, as far as its address or its prices show."""
        return self.paid or (self.backend == "chat" and bool(self.price_input or self.dialect == "openrouter"))

    @property
    def backend(self) -> Literal["local", "simulated", "chat"]:
        if self.model == "simulated":
            return "simulated"
        return "local" if self.model.startswith("hf:") else "chat"

    @property
    def name(self) -> str:
        return self.label or self.model.removeprefix("hf:").rsplit("/", 1)[-1]

    @property
    def host(self) -> str:
        return _host_of(self.base_url or "")

    @property
    def dialect(self) -> str:
        return self.server or _server_at(self.base_url or "")

    @property
    def is_claude(self) -> bool:
        return self.host == "api.anthropic.com" or (
            self.dialect == "openrouter" and self.model.startswith("anthropic/")
        )

    def takes(self, temperature: float | None) -> bool:
        """Anthropic caps a temperature at 1, and does not say so (platform.claude.com/docs/en/api/openai-sdk)."""
        return not (self.is_claude and (temperature or 0) > 1)

    @property
    def constrained(self) -> bool:
        return self.backend == "local" if self.constrain is None else self.constrain

    @property
    def paid(self) -> bool:
        """Any host but loopback is taken to charge for its calls."""
        return self.backend == "chat" and not _is_loopback(self.host)
