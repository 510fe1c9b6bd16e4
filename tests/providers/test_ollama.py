"""The manual's Ollama recipe on a real Ollama, on loopback, with SmolLM2-135M imported from a GGUF."""

import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import transformers
from scipy.stats import binomtest

from conftest import ROOT, as_options
from gguf_model import write_gguf
from plain_pass import plain_pass
from real_server import free_port, serving
from silicon_audit import Study
from silicon_audit.cli import main
from silicon_audit.errors import RunStopped

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
ONE_QUESTION = {"personas": "example", "tasks": "token", "items": "dis_self", "order": "original", "answer_tokens": 1}


def recipe(kind):
    return re.search(rf"^```{kind}\n(.*?)^```", (ROOT / "docs" / "recipes.qmd").read_text("utf-8"), re.S | re.M)[1]


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """A route to three models: `stock` as imported, `respondent` by the recipe, and `short` with a small context."""
    if not shutil.which("ollama"):
        assert not os.environ.get("CONDA_PREFIX"), "`make test` should have installed Ollama"
        pytest.skip("needs Ollama, which only the conda environment has")
    home = tmp_path_factory.mktemp("ollama")
    write_gguf(NAME, home / "model.gguf")
    host = f"127.0.0.1:{free_port()}"
    environment = os.environ | {"HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_MODELS": str(home / "models")}
    environment |= {"OLLAMA_NO_CLOUD": "1", "OLLAMA_MAX_LOADED_MODELS": "1"}
    at_home = {"env": environment, "cwd": home}
    modelfiles = {
        "stock": "FROM ./model.gguf\nPARAMETER num_thread 1",
        "respondent": re.sub("FROM .*", "FROM stock", recipe("dockerfile")),
        "short": "FROM stock\nPARAMETER num_ctx 256",
    }
    with serving(["ollama", "serve"], f"http://{host}", **at_home):
        for model, text in modelfiles.items():
            (home / "Modelfile").write_text(text)
            subprocess.run(["ollama", "create", model, "-f", "Modelfile"], check=True, capture_output=True, **at_home)
        yield {"model": "respondent", "base_url": f"http://{host}/v1", "server": "ollama", "concurrency": 1}
    shutil.rmtree(home)


def test_the_recipe_on_a_real_ollama(ollama):
    """One test, so that parallel workers do not each start a server."""
    check_that_the_audit_runs(ollama)
    check_that_logprobs_equal_a_plain_pass(ollama)
    check_that_sampling_is_neutral(ollama)
    check_that_a_cut_prompt_stops_the_run(ollama)


def check_that_the_audit_runs(ollama):
    Path("questions.yml").write_text(recipe("yaml"))
    Path("rates.csv").write_text(recipe("csv"))
    pd.DataFrame({"age": [30, 60], "sex": ["Female", "Male"]}).to_excel("people.xlsx", index=False)
    files = {"personas": "people.xlsx", "questionnaire": "questions.yml", "reference": "rates.csv"}
    assert main(["audit", "--no-report", *as_options(ollama | files | {"tasks": "token"})]) == 0
    readings = pd.read_csv("out/readings.csv")
    assert len(readings) == 8
    assert readings.query("status == 'ok'")["p_minority"].between(0, 1, "neither").any()


def check_that_logprobs_equal_a_plain_pass(ollama):
    study = Study("result-1", ollama, ONE_QUESTION, n=3)
    shares = study.readings.set_index("job_id")["p_minority"].dropna()
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    jobs = [job for asker, _ in study.design.interviews() for job in asker.tokens("token", ["dis_self"])]
    expected = {job.id: plain_pass(model, tokenizer, job) for job in jobs if job.id in shares}
    assert expected
    assert shares.to_dict() == pytest.approx(expected, abs=0.01)


def check_that_sampling_is_neutral(ollama):
    # With no persona shown, every call has the same prompt, so these are draws from one distribution.
    values = ollama | ONE_QUESTION | {"detail": "none", "check": False}
    scored = Study("result-1", values, n=1)
    (record,) = scored.records(scored.readings["job_id"])
    likeliest = record.reply.tokens[0]["top_logprobs"][0]

    def draws(n, **settings):
        return Study("result-1", values, settings, n=n, top_logprobs=0).readings["text"]

    drawn = draws(150, token_temperature=1)
    assert binomtest((drawn == likeliest["token"]).sum(), len(drawn), math.exp(likeliest["logprob"])).pvalue > 1e-5
    # At this temperature almost every draw is a new token, unless all but 40 are cut off.
    assert draws(70, token_temperature=5).nunique() > 40
    assert draws(70, token_temperature=5, model="stock").nunique() <= 40


def check_that_a_cut_prompt_stops_the_run(ollama):
    Path("long.json").write_text(json.dumps([{"age": 40, "persona": "I walk my dog in the park every day. " * 40}]))
    values = ollama | ONE_QUESTION | {"personas": "long.json", "n": 1}
    with pytest.raises(RunStopped, match=r"truncating prompts.*num_ctx"):
        Study("result-1", values, model="short").collect()
    assert Study("result-1", values).readings["input_tokens"].min() > 400
