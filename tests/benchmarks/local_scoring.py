"""Five questions for each full persona: this project's local backend beside lm-eval's `hf` backend, in one run.

Each side is timed with its model loaded. Ours includes prompts, the store and reading. lm-eval gets the same prompts
ready made, at its better batch size, and scores both options of a question in one pass.
"""

import argparse
import itertools
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

# Lazy, since the local backend sets variables that torch reads as it loads.
lazy import torch
lazy from lm_eval.api.instance import Instance
lazy from lm_eval.models.huggingface import HFLM

from silicon_audit import Study
from silicon_audit.inputs.instruments import FIVE_ITEMS
from silicon_audit.providers.local import LocalBackend
lazy from silicon_audit.providers.kernels import PackedLinear

sys.path.insert(0, str(Path(__file__).parents[1]))

from plain_pass import plain_pass

DTYPES = {"fp32": "float32", "bf16": "bfloat16"}


def matrix_rate(dtype):
    """Operations a second: the best of several large products, with the weight laid out beforehand or not."""
    layer, best = torch.nn.Linear(2048, 8192, bias=False, dtype=getattr(torch, dtype)), 0
    with torch.inference_mode():
        for product, rows in itertools.product((layer, PackedLinear(layer)), (512, 2048)):
            inputs = torch.randn(rows, 2048, dtype=layer.weight.dtype)
            seconds = min(timeit.repeat(partial(product, inputs), number=3, repeat=4)) / 3
            best = max(best, 2 * rows * layer.weight.numel() / seconds)
    return best


def operations(config, computed, context):
    """Those of the matrix products for these tokens; the last feed-forward block, which most skip, is left out."""
    width, layers = config.hidden_size, config.num_hidden_layers
    attention = 2 * width * width * (1 + config.num_key_value_heads / config.num_attention_heads) + 2 * width * context
    return 2 * computed * (layers * attention + (layers - 1) * 3 * width * config.intermediate_size)


def compare(model, precision, personas, n, seed):
    with tempfile.TemporaryDirectory() as runs:
        # top_p changes nothing at temperature 0 except the job ids, so the book's records cannot stand in.
        route = {"model": f"hf:{model}", "precision": precision, "device": "cpu", "top_p": 1}
        design = {
            "personas": personas,
            "n": n,
            "seed": seed,
            "tasks": "E2",
            "answer_form": "numbers",
            "order": "original",
        }
        study = Study("result-1", route, design, runs_dir=runs)
        jobs = [job for asker, _ in study.design.interviews() for job in asker.tokens("token", FIVE_ITEMS)]
        tokens = sum(len(LocalBackend(job.route).encode(job)) for job in jobs) / len(jobs)
        engine = LocalBackend(jobs[0].route).engine
        start, before = time.perf_counter(), engine.tokens_computed
        assert len(study.readings) == len(jobs)
        ours = time.perf_counter() - start
    rate = operations(engine.model.config, engine.tokens_computed - before, tokens / 2) / ours

    peer = HFLM(model, dtype=DTYPES[precision], device="cpu")
    requests = [
        Instance("loglikelihood", {}, (peer.apply_chat_template(job.messages()), label), 0)
        for job in jobs
        for label in job.choices[0].labels
    ]
    peer.loglikelihood(requests[:1], disable_tqdm=True)  # warms it up
    theirs = []
    for peer.batch_size_per_gpu in (1, 5):
        start = time.perf_counter()
        peer.loglikelihood(requests, disable_tqdm=True)
        theirs.append(time.perf_counter() - start)
    shares = study.readings.set_index("job_id")["p_minority"].dropna()
    gaps = [abs(shares[job.id] - plain_pass(peer.model, peer.tokenizer, job)) for job in jobs[:5] if job.id in shares]
    print(
        f"{model} {precision}, {n} personas, {tokens:,.0f} tokens a prompt: ours {ours:.1f} s, lm-eval "
        f"{theirs[0]:.1f} s (batch 1) and {theirs[1]:.1f} s (batch 5), ratio {min(theirs) / ours:.1f}; "
        f"largest gap from a plain {precision} pass {max(gaps):.1e} over {len(gaps)} prompts; "
        f"{rate / matrix_rate(DTYPES[precision]):.0%} of the matrix rate"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--precision", choices=DTYPES, default="fp32")
    parser.add_argument("--personas", default="usa")
    parser.add_argument("-n", type=int, default=3)
    parser.add_argument("--seed", type=int, default=77)
    arguments = parser.parse_args()
    compare(arguments.model, arguments.precision, arguments.personas, arguments.n, arguments.seed)
