"""Survey JSON and debate turns: the local backend beside transformers' `generate`, on the book's own prompts.

A step holds the jobs that can be asked at once. Each side starts with its model loaded, and its time includes reading
the prompts. `generate` has no schema, and is held to the length of our reply to each prompt.
"""

import argparse
import asyncio
import time
from collections import defaultdict

lazy import transformers

from local_scoring import DTYPES
from silicon_audit import Study
from silicon_audit.calling.asking import Ask
from silicon_audit.calling.store import recorded
from silicon_audit.providers.local import LocalBackend

RECORDED = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"


def asked_by(study):
    """The jobs of each unit of a recorded study, in order."""
    rows, units = [], []
    for stage in study.stages:
        for unit in list(stage(rows)):
            units.append([])
            rows = rows + asyncio.run(unit(Ask(lambda job: units[-1].append(job) or recorded(job.id), None)))
    return units


def workloads(personas, rooms):
    survey = [job for unit in asked_by(Study("result-1", model=RECORDED, tasks="E1", n=personas)) for job in unit]
    turns = [
        [job for job in unit if job.scene.asks == "turn"] for unit in asked_by(Study("deliberation", tasks="debate"))
    ]
    # The openings, then two rounds of turns, of several rooms side by side.
    return {
        "survey JSON": [survey],
        "debate turns": list(zip(*[unit for unit in turns if unit][:rooms], strict=True))[:12],
    }


def ours(steps, model, precision, memory_gb):
    settings = {"model": f"hf:{model}", "precision": precision, "memory_gb": memory_gb}
    backend = LocalBackend(steps[0][0].route.model_copy(update=settings))
    lengths, before = defaultdict(int), backend.engine.tokens_computed

    async def run():
        for jobs in steps:
            for job, reply in zip(
                jobs, await asyncio.gather(*(backend.complete(j, j.max_tokens) for j in jobs)), strict=True
            ):
                lengths[job.id] = reply.body["usage"]["completion_tokens"]
        await backend.close()

    start = time.perf_counter()
    asyncio.run(run())
    return time.perf_counter() - start, lengths, backend.engine.tokens_computed - before


def theirs(model, tokenizer, steps, lengths):
    start = time.perf_counter()
    for jobs in steps:
        prompts = tokenizer.apply_chat_template(
            [job.messages() for job in jobs], add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        longest = max(lengths[job.id] for job in jobs)
        model.generate(**prompts, min_new_tokens=longest, max_new_tokens=longest, do_sample=False)
    return sum(lengths[job.id] for jobs in steps for job in jobs) / (time.perf_counter() - start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=RECORDED.removeprefix("hf:"))
    parser.add_argument("--precision", choices=DTYPES, default="bf16")
    parser.add_argument("--personas", type=int, default=32)
    parser.add_argument("--rooms", type=int, default=4)
    parser.add_argument("--memory-gb", type=float, default=6)
    arguments = parser.parse_args()
    plain = transformers.AutoModelForCausalLM.from_pretrained(arguments.model, dtype=DTYPES[arguments.precision])
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model, padding_side="left")
    for name, steps in workloads(arguments.personas, arguments.rooms).items():
        seconds, lengths, computed = ours(steps, arguments.model, arguments.precision, arguments.memory_gb)
        rate, written = sum(lengths.values()) / seconds, sum(lengths.values())
        single, padded = (theirs(plain, tokenizer, batches, lengths) for batches in ([steps[-1][:1]], steps))
        print(
            f"{name}, {len(lengths)} replies of {written / len(lengths):.0f} tokens: ours {rate:.1f} tokens a second, "
            f"unbatched {single:.1f} (ratio {rate / single:.1f}), padded {padded:.1f} (ratio {rate / padded:.1f}); "
            f"we computed {computed / written:.1f} tokens for each one written, at {computed / seconds:.0f} a second",
            flush=True,
        )
