"""Whole runs of a small model with random weights: where it runs, what it draws, and when the GPU is full."""

import gc

import pytest
import torch
import transformers

from conftest import as_options
from devices import DEVICES, needs_cuda
from silicon_audit import Study
from silicon_audit.cli import main
from silicon_audit.providers import local
from silicon_audit.providers.engine import Engine

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("model"), transformers.AutoTokenizer.from_pretrained(TOKENIZER)
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), **shape)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return {"model": f"hf:{folder}", "personas": "example", "n": 3, "tasks": "token", "items": "dis_self,orient"}


@pytest.fixture
def fill_the_gpu():
    """Calling it leaves this process no GPU memory beyond what its tensors hold."""

    def fill():
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(0.0)

    yield fill
    torch.cuda.set_per_process_memory_fraction(1.0)


@needs_cuda
def test_the_gpu_is_the_default(run):
    assert local.LocalBackend(Study("result-1", run).params.routes[0]).engine.model.device.type == "cuda"


@pytest.mark.parametrize("device", DEVICES)
def test_each_job_has_its_own_draws_which_repeat(run, device):
    sampled = run | {"device": device, "token_temperature": 1, "top_p": 0.9, "answer_tokens": 4, "top_logprobs": 0}
    first, second = (list(Study("result-1", sampled, runs_dir=store).readings["text"]) for store in ("a", "b"))
    assert first == second
    assert len(set(first)) == len(first) == 12


@pytest.mark.parametrize("device", DEVICES)
def test_a_run_that_runs_out_of_memory_says_so_and_resumes(run, device, monkeypatch, capsys):
    command, step = ["run", "result-1", *as_options(run | {"device": device, "concurrency": 1})], Engine.step
    steps = iter(range(100))

    def step_until_full(engine):
        if next(steps) == 5:
            if device == "cpu":
                raise torch.OutOfMemoryError
            torch.empty(2**45, device=device)
        step(engine)

    monkeypatch.setattr(Engine, "step", step_until_full)
    assert main(command) == 1
    stopped = capsys.readouterr().err
    assert "5 calls made" in stopped
    assert "ran out of memory. Lower memory_gb" in stopped
    assert main(command) == 0
    assert "7 calls made" in capsys.readouterr().err


@needs_cuda
def test_weights_that_do_not_fit_are_named(run, fill_the_gpu, capsys):
    local._load.cache_clear()
    fill_the_gpu()
    assert main(["run", "result-1", *as_options(run)]) == 2
    assert "do not fit in the GPU's free memory" in capsys.readouterr().err
