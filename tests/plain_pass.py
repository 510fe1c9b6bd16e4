"""An option's probability from one unmodified transformers pass, for the tests and the benchmark to compare with."""

from functools import cache

import torch

from silicon_audit.reading.labels import labels_named

# Holds torch's three libraries to the instructions of a processor without bf16.
AVX2_ONLY = {"ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}


@cache
def _naming(tokenizer, labels):
    named = (labels_named(text, labels) for text in tokenizer.batch_decode([[t] for t in range(len(tokenizer))]))
    return {token: positions[0] for token, positions in enumerate(named) if len(positions) == 1}


def plain_share(tokenizer, job, logits):
    choices, p, mass = job.choices[0], logits.float().softmax(-1).tolist(), {True: 0.0, False: 0.0}
    for token, position in _naming(tokenizer, choices.labels).items():
        mass[choices.codes[position] in choices.item.minority] += p[token]
    return mass[True] / sum(mass.values())


def plain_pass(model, tokenizer, job):
    prompt = tokenizer.apply_chat_template(job.messages(), add_generation_prompt=True, return_tensors="pt")
    with torch.no_grad():
        return plain_share(tokenizer, job, model(**prompt.to(model.device), logits_to_keep=1).logits[0, -1])
