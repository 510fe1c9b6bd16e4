"""A Hugging Face model in this process. It batches whatever calls are pending."""

import asyncio
import os
from collections.abc import Hashable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from silicon_audit.errors import AuditError, RunStopped
from silicon_audit.inputs.route import Route
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Response

# Read when torch loads. Threads that spin for long slow a run several times over as soon as anything else wants a
# core; huge pages speed up the passes over the weights; and most kernels here are built for one shape, used once.
for _name, _value in {
    "GOMP_SPINCOUNT": "10000",
    "THP_MEM_ALLOC_ENABLE": "1",
    "LRU_CACHE_CAPACITY": "256",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "512",
}.items():
    os.environ.setdefault(_name, _value)
try:
    import torch
    import transformers

    from silicon_audit.providers.decoding import Decoder, Vocabulary
    from silicon_audit.providers.editing import Editor
    from silicon_audit.providers.engine import Engine, Sequence, Tap
    from silicon_audit.providers.template import ChatTemplate
except ImportError as error:
    raise AuditError(f"An hf: model needs {error.name}. Install this package with its 'local' extra.") from None

_DTYPES = {"bf16": torch.bfloat16, "fp32": torch.float32, "fp16": torch.float16}
# The book's models. A name alone means this revision, so that its records stay true when the repository moves on.
PINNED_REVISIONS = {
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
}


@lru_cache(maxsize=1)
def _load(name: str, precision: str, device: str | None, memory_gb: float) -> tuple[Engine, Any, Vocabulary, str]:
    if precision not in _DTYPES:
        raise AuditError(f"An hf: model runs in {', '.join(_DTYPES)}, not in {precision}.")
    repository, _, asked = name.partition("@")
    revision = asked or PINNED_REVISIONS.get(repository)
    # A model brings weights only: no code of its own, and no pickles.
    source: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(repository, **source)
        if not tokenizer.chat_template:
            raise AuditError(f"{name} has no chat template. Choose an instruction-tuned model.")
        model = transformers.AutoModelForCausalLM.from_pretrained(
            repository, dtype=_DTYPES[precision], use_safetensors=True, **source
        ).to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
        engine = Engine(model.eval(), memory_gb * 1e9)
    except torch.OutOfMemoryError:
        raise AuditError(
            f"The weights of {name} do not fit in the GPU's free memory in {precision}. "
            "Free some, choose a smaller model, or add -p device cpu."
        ) from None
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise AuditError(f"The model {name} cannot be loaded: {str(error).splitlines()[0]}") from None
    ends = model.generation_config.eos_token_id
    end_tokens = sorted({tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None})
    vocabulary = Vocabulary(tokenizer, max(len(tokenizer), model.config.get_text_config().vocab_size), end_tokens)
    served = repository
    if not Path(repository).is_dir():
        served += "@" + Path(transformers.utils.cached_file(repository, "config.json", revision=revision)).parent.name
    return engine, tokenizer, vocabulary, served


def _thread(job: Job) -> Hashable:
    return job.thread or (job.persona.id if job.persona else (job.system, job.turns[0]))


def _deliver(finished: asyncio.Future[Any], result: object) -> list[int]:
    if not finished.done():  # an interrupt may have cancelled it
        finished.set_result(result)
    return []


class LocalBackend:
    def __init__(self, route: Route) -> None:
        self.route = route
        self.engine, self.tokenizer, self.vocabulary, self.served = _load(
            route.model.removeprefix("hf:"), route.local_precision, route.device, route.memory_gb
        )
        self.template = ChatTemplate(self.tokenizer, thinking=route.reasoning not in (None, "off"))
        self._context = getattr(self.engine.model.config.get_text_config(), "max_position_embeddings", None)
        self._pending: set[asyncio.Future[Any]] = set()
        self._driver: asyncio.Task[None] | None = None
        self._editor = Editor(len(self.engine.layers), self.encode, self.streams)

    def encode(self, job: Job) -> list[int]:
        return self.template.encode(job.messages())

    async def complete(self, job: Job, max_tokens: int) -> Response:
        prompt = self.encode(job)
        if self._context and len(prompt) >= self._context:
            message = f"The prompt has {len(prompt):,} tokens, and the model's context holds {self._context:,}."
            return Response(400, {"error": {"code": "context_length_exceeded", "message": message}})
        max_tokens = min(max_tokens, self._context - len(prompt)) if self._context else max_tokens
        tap = await self._editor.tap(job.edit, prompt) if job.edit else None
        finished = self._expect()
        decoder = Decoder(job, max_tokens, self.vocabulary, partial(_deliver, finished))
        self._submit(Sequence(_thread(job), prompt + decoder.forced(), max_tokens, decoder.advance, tap))
        body: dict[str, Any] = {"model": self.served, "choices": [await finished]}
        body["usage"] = {"prompt_tokens": len(prompt), "completion_tokens": len(decoder.tokens)}
        body["chat_template"] = self.template.description
        return Response(200, body | ({"edited_layer": self._editor.layer(job.edit)} if job.edit else {}))

    async def streams(self, job: Job, position: int) -> torch.Tensor:
        """The residual stream at one prompt token as it enters each layer, [layers, width]."""
        seen: list[torch.Tensor] = []
        prompt, finished = self.encode(job), self._expect()
        tap = Tap(position % len(prompt), lambda _, stream: seen.append(stream.to(torch.float32, copy=True)))
        self._submit(Sequence(_thread(job), prompt[: tap.position + 1], 1, partial(_deliver, finished), tap))
        await finished
        return torch.stack(seen)

    def _expect(self) -> asyncio.Future[Any]:
        finished = asyncio.get_running_loop().create_future()
        self._pending.add(finished)
        finished.add_done_callback(self._pending.discard)
        return finished

    def _submit(self, sequence: Sequence) -> None:
        self.engine.waiting.append(sequence)
        if self._driver is None or self._driver.done():
            self._driver = asyncio.create_task(self._drive())

    async def _drive(self) -> None:
        try:
            while True:
                # Let finished calls be stored, and the calls that they lead to arrive, before the next batch.
                await asyncio.sleep(0.002)
                if not self.engine.busy:
                    return
                self.engine.step()
        except Exception as error:
            self.engine.reset()
            if isinstance(error, torch.OutOfMemoryError):
                error = RunStopped(
                    f"The GPU ran out of memory. Lower memory_gb, which is {self.route.memory_gb:g}, "
                    "or add -p device cpu."
                )
            for future in list(self._pending):
                if not future.done():
                    future.set_exception(error)

    async def close(self) -> None:
        if self._driver:
            self._driver.cancel()
            await asyncio.wait([self._driver])
        self.engine.reset()
