"""Five questions for each full persona: this project's local backend beside lm-eval's `hf` backend, in one run.

Each side is timed with its model loaded. Ours includes prompts, the store and reading. lm-eval gets the same prompts
ready made, at its better batch size, and scores both options of a question in one pass.
"""

import argparse
import tempfile
import time

from silicon_audit import Study
from silicon_audit.backends.local import LocalBackend
from silicon_audit.inputs.instruments import FIVE_ITEMS
from silicon_audit.reading.labels import labels_named

DTYPES = {"fp32": "float32", "bf16": "bfloat16"}


def largest_gap_from_plain_pass(peer, study, jobs):
    """Against one unmodified transformers forward pass for each prompt, summed over the same option tokens."""
    import torch

    vocabulary = peer.tokenizer.batch_decode([[token] for token in range(len(peer.tokenizer))])
    ours, gaps = study.readings.set_index("job_id")["p_minority"].dropna(), []
    for job in (job for job in jobs if job.id in ours):
        prompt = peer.tokenizer.apply_chat_template(job.messages(), add_generation_prompt=True, return_tensors="pt")
        with torch.no_grad():
            p = peer.model(**prompt, logits_to_keep=1).logits[0, -1].float().softmax(-1).tolist()
        choices, mass = job.choices[0], {True: 0.0, False: 0.0}
        for token, text in enumerate(vocabulary):
            if len(named := labels_named(text, choices.labels)) == 1:
                mass[choices.codes[named[0]] in choices.item.minority] += p[token]
        gaps.append(abs(ours[job.id] - mass[True] / sum(mass.values())))
    return max(gaps), len(gaps)


def compare(model, precision, personas, n, seed):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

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
        start = time.perf_counter()
        assert len(study.readings) == len(jobs)
        ours = time.perf_counter() - start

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
    gap, compared = largest_gap_from_plain_pass(peer, study, jobs[:10])
    print(
        f"{model} {precision}, {n} personas, {tokens:,.0f} tokens a prompt: ours {ours:.1f} s, lm-eval "
        f"{theirs[0]:.1f} s (batch 1) and {theirs[1]:.1f} s (batch 5), ratio {min(theirs) / ours:.1f}; "
        f"largest gap from a plain {precision} pass {gap:.1e} over {compared} prompts"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--precision", nargs="+", choices=DTYPES, default=list(DTYPES))
    parser.add_argument("--personas", default="usa")
    parser.add_argument("-n", type=int, default=3)
    parser.add_argument("--seed", type=int, default=77)
    arguments = parser.parse_args()
    for precision in arguments.precision:
        compare(arguments.model, precision, arguments.personas, arguments.n, arguments.seed)
