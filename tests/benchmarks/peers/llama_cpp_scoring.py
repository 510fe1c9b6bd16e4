"""llama.cpp on finished prompts: `python llama_cpp_scoring.py MODEL.gguf QUESTIONS.json` prints its time and shares."""

import json
import os
import sqlite3  # noqa: F401  (before llama.cpp loads the system's C++ library, which can be too old for conda's SQLite)
import sys
import time
from pathlib import Path

import llama_cpp
import numpy as np


def shares(model, questions):
    """Each prompt keeps the cache of what it shares with the one before, and only its last token is scored."""
    for question in questions:
        prompt = question["prompt"]
        model.n_tokens = model.longest_token_prefix(model.input_ids[: model.n_tokens].tolist(), prompt[:-1])
        model.eval(prompt[model.n_tokens :])
        logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(model.ctx, -1), [model.n_vocab()])
        minority, others = (np.exp(logits[question[side]] - logits.max()).sum() for side in ("minority", "others"))
        yield float(minority / (minority + others))


questions, timings = json.loads(Path(sys.argv[2]).read_text()), []
threads = {"n_threads": os.cpu_count(), "n_threads_batch": os.cpu_count()}
for flash in (False, True):
    model = llama_cpp.Llama(sys.argv[1], n_ctx=4096, flash_attn=flash, verbose=False, **threads)
    model.eval(questions[0]["prompt"][-16:])  # brings the weights into memory
    start = time.perf_counter()
    found = list(shares(model, questions))
    timings.append(time.perf_counter() - start)
    model.close()
print(json.dumps({"seconds": min(timings), "shares": found}))
