"""The packed tree of tokens against one plain forward pass for each prompt, on tiny models with random weights."""

import copy
import os
import platform
import random
import subprocess
import sys

import pytest
import torch
import transformers

from devices import DEVICES
from plain_pass import AVX2_ONLY
from silicon_audit.errors import AuditError
from silicon_audit.providers import kernels
from silicon_audit.providers.decoding import nucleus
from silicon_audit.providers.engine import Engine, Sequence

SHAPE = {
    "vocab_size": 97,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.3,
    "pad_token_id": 0,
}
FAMILIES = {
    "llama": {},
    "qwen3": {},
    "smollm3": {"no_rope_layers": [1, 0], "bos_token_id": 1, "eos_token_id": 2},
    "granite": {
        "attention_multiplier": 0.1,
        "embedding_multiplier": 3,
        "residual_multiplier": 0.4,
        "logits_scaling": 8,
    },
    "mistral": {"sliding_window": 40},
    "gemma3_text": {"sliding_window": 40, "layer_types": ["sliding_attention", "full_attention"]},
}


def tiny(family, **settings):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SHAPE | settings)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture(params=DEVICES)
def engine_of(request):
    """Makes an engine for a copy of a model, on each device."""
    return lambda model: Engine(copy.deepcopy(model).to(request.param), 1e9)


def continue_greedily(engine, prompts, steps):
    """The logits that the engine gave each (key, prompt) at each step."""
    seen = [[] for _ in prompts]
    for (key, prompt), logits_seen in zip(prompts, seen, strict=True):

        def advance(logits, logits_seen=logits_seen):
            logits_seen.append(logits.cpu())
            return [int(logits.argmax())] if len(logits_seen) < steps else []

        engine.waiting.append(Sequence(key, prompt, steps, advance))
    most = 0
    while engine.busy:
        engine.step()
        most = max(most, sum(len(tree.tokens) for tree in engine.trees.values()))
    return seen, most


def assert_same_as_plain(reference, prompts, seen):
    for (_, prompt), logits in zip(prompts, seen, strict=True):
        tokens = prompt + [int(step.argmax()) for step in logits[:-1]]
        with torch.no_grad():
            expected = reference(torch.tensor([tokens])).logits[0, len(prompt) - 1 :]
        torch.testing.assert_close(torch.stack(logits), expected, atol=2e-4, rtol=1e-3)


def branching_prompts(personas=3, length=300):
    draw = random.Random(1)
    words = lambda count: [draw.randrange(1, 97) for _ in range(count)]  # noqa: E731
    opening, prompts = words(9), []
    for persona in range(personas):
        story, stem = opening + words(length + 150 * (persona % 3)), words(6)
        prompts += [(persona, story + stem + words(size)) for size in (1, 7, 70)]
        prompts += [prompts[-1], (persona, story)]  # a repeat, and a prompt that is a prefix of the others
    return prompts


@pytest.mark.parametrize("family", FAMILIES)
def test_branches_and_generation_match_a_plain_pass(engine_of, family):
    reference, prompts = tiny(family, **FAMILIES[family]), branching_prompts()
    engine = engine_of(reference)
    assert_same_as_plain(reference, prompts, continue_greedily(engine, prompts, 4)[0])
    assert engine.tokens_computed < sum(len(prompt) for _, prompt in prompts) / 3


def test_bf16_stays_as_close_to_fp32_as_a_plain_bf16_pass(engine_of, monkeypatch):
    monkeypatch.setattr(kernels, "_TILE", 1)  # several tiles, as in a large model
    plain = tiny("qwen2", intermediate_size=300, initializer_range=0.1).bfloat16()
    for module in plain.modules():
        if getattr(module, "bias", None) is not None:
            torch.nn.init.normal_(module.bias)
    exact, engine, prompts = copy.deepcopy(plain).float(), engine_of(plain), branching_prompts(2, 50)
    # One prompt alone then generates with a single row, which takes a kernel of its own.
    seen = continue_greedily(engine, prompts, 3)[0] + continue_greedily(engine, prompts[:1], 3)[0]
    errors = {"engine": [], "plain": []}
    for (_, prompt), logits in zip([*prompts, prompts[0]], seen, strict=True):
        tokens = torch.tensor([prompt + [int(step.argmax()) for step in logits[:-1]]])
        with torch.no_grad():
            expected = exact(tokens).logits[0, -3:]
            errors["plain"].append(plain(tokens).logits[0, -3:] - expected)
        errors["engine"].append(torch.stack(logits) - expected)
    assert torch.cat(errors["engine"]).std() < 1.2 * torch.cat(errors["plain"]).std()
    weights = [weight for weight in engine.model.parameters() if weight.ndim == 2]
    assert {weight.dtype for weight in weights} == {torch.bfloat16}
    if AVX2_ONLY.items() <= os.environ.items() and engine.model.device.type == "cpu":
        assert type(engine.layers[0].mlp.up_proj) is kernels.WidenedLinear


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="only x86 has these instruction sets")
def test_so_it_does_on_a_processor_without_bf16_instructions():
    test = f"{__file__}::test_bf16_stays_as_close_to_fp32_as_a_plain_bf16_pass[cpu]"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=os.environ | AVX2_ONLY, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout


@pytest.mark.parametrize("family", ["smollm3", "granite"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_logits_are_not_rounded_to_the_weights_precision(engine_of, family, dtype):
    engine = engine_of(tiny(family, **FAMILIES[family]).to(dtype))
    ((logits,),), _ = continue_greedily(engine, [(0, [3, 4, 5, 6, 7])], 1)
    assert (logits.to(dtype).float() != logits).float().mean() > 0.9


def test_a_dialogue_computes_only_its_new_turn(engine_of):
    reference, first = tiny("llama"), branching_prompts(1, 700)
    engine = engine_of(reference)
    continue_greedily(engine, first, 3)
    # The second prompt leaves most of the tree behind, which is then shed.
    for prompt, new in ((first[2][1] + [5] * 20, 21), (first[2][1][:100] + [7] * 10, 11)):
        before = engine.tokens_computed
        assert_same_as_plain(reference, [(0, prompt)], continue_greedily(engine, [(0, prompt)], 2)[0])
        assert engine.tokens_computed - before <= new


def test_a_small_memory_budget_is_kept_and_changes_nothing(engine_of, monkeypatch):
    monkeypatch.setattr("silicon_audit.providers.engine._OWN_PAGES", 1)  # as for a large model
    reference, prompts = tiny("llama"), branching_prompts(6)
    engine = engine_of(reference)
    engine.capacity = 900
    seen, most = continue_greedily(engine, prompts, 3)
    assert most <= 900
    assert_same_as_plain(reference, prompts, seen)


def test_a_model_with_recurrent_layers_is_refused():
    with pytest.raises(AuditError, match="vLLM"):
        Engine(tiny("lfm2", layer_types=["conv", "full_attention"]), 1e9)


@pytest.mark.parametrize("top_p", [0.05, 0.6, 0.9])
def test_the_nucleus_is_that_of_transformers(top_p):
    logits = 3 * torch.randn(200, generator=torch.Generator().manual_seed(0))
    expected = transformers.TopPLogitsWarper(top_p)(None, logits[None])[0].isfinite()
    assert torch.equal(nucleus(logits.softmax(-1), top_p) > 0, expected)
