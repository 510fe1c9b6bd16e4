"""The commands as a user runs them, from the checkout and from a built wheel."""

import csv
import html
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import openpyxl
import pandas as pd
import pypdf
import pytest

from chat_server import completion, entry
from conftest import ROOT, as_options
from silicon_audit import Study
from silicon_audit.calling.store import _shard_lines
from silicon_audit.cli import main
from silicon_audit.experiment import chapters, find
from silicon_audit.publishing.shards import add_shard

SIMULATED = "-p model simulated -p personas example -p n 3"
HOSTILE = '1. <script>alert(1)</script> #panic("x") {{< env PLANTED_SECRET >}} | $a$ @fig-x `b` // 한국어 \\ [c](d)'


def run(line):
    return main(shlex.split(line))


def served(server):
    return f"-p model m -p base_url {server.route['base_url']} -p personas example -p n 2"


def test_export_reads_the_books_records_with_no_call_and_no_persona_text(capfd):
    assert run("export result-1 -p n 50 -p tasks E2,e4 -p items dis_self") == 0
    rows = pd.read_csv(io.StringIO(capfd.readouterr().out))
    assert rows.groupby("task")["persona_id"].agg(["nunique", "size"]).to_numpy().tolist() == [[50, 50], [50, 100]]
    assert set(rows["model"]) == {"SmolLM3-3B"}
    assert rows["p_minority"].dropna().between(0, 1).all()
    assert not Path("runs").exists()


def test_export_makes_no_call(server, capfd):
    assert run(f"export result-1 {served(server)}") == 2
    assert "are missing" in capfd.readouterr().err
    assert not server.bodies


def test_an_export_keeps_a_models_formula_as_text(server):
    server.script = lambda body, n: completion('=HYPERLINK("x")\x00\ud800')
    arguments = f"result-1 {served(server)} -p tasks E2"
    assert [
        run(f"run {arguments}"),
        *(run(f"export {arguments} -o out.{kind}") for kind in ("csv", "xlsx", "parquet")),
    ] == [0] * 4
    assert next(csv.DictReader(Path("out.csv").read_text().splitlines()))["text"].startswith("'=HYPERLINK")
    assert {cell.data_type for row in openpyxl.load_workbook("out.xlsx").active for cell in row}.isdisjoint("f")
    assert pd.read_parquet("out.parquet")["text"][0].startswith("=HYPERLINK")


def test_read(capsys):
    assert run(f"read {ROOT}/tests/wire/vllm-option-unlisted.json --options 1,2") == 0
    shown = json.loads(capsys.readouterr().out)
    assert (shown["status"], shown["answer"], shown["probabilities"]) == ("ok", "2", {"1": 0, "2": 1})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run result-1 -p modle x", "Did you mean 'model'?"),
        ("run reslut-1", "Did you mean 'result-1'?"),
        ("run result-1 -p n many", "n: Input should be a valid integer"),
        ("run result-1 -p n 0", "n: Input should be greater"),
        ("run result-1 -p tasks E3", "Unknown task 'E3'"),
        ("run result-1 -p items transs", "Did you mean 'trans'?"),
        ("run result-1 -p personas usa-shrot", "Did you mean 'usa-short'?"),
        ("run result-1 -p personas none.csv", "does not exist"),
        ("run result-1 -p model gpt", "needs base_url"),
        ("run result-1 -p model m -p base_url http://me:hunter2@127.0.0.1/v1", "must not hold a user"),
        ("run result-1 -p api_key_env sk-hunter2", "api_key_env"),
        ("run result-1 -f code.yml", "not plain YAML"),
        ("run result-1 -f alias.yml", "alias"),
        ("run result-1 -f absent.yml", "Cannot read"),
        ("export result-1 -o out.pdf", "must end in"),
        ("read code.yml --options 1,2", "is not JSON"),
    ],
)
def test_bad_input_names_its_cause(capsys, arguments, message):
    Path("code.yml").write_text("n: !!python/object/apply:os.mkdir [ran]")
    Path("alias.yml").write_text("items: &a [trans]\ntasks: *a")
    assert run(arguments) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "hunter2" not in error
    assert not Path("ran").exists()


def test_quarto_is_looked_for_before_any_call(server, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    assert run(f"chapter result-1 {served(server)}") == 2
    assert "Quarto is not on PATH" in capsys.readouterr().err
    assert not server.bodies


def papermill(*arguments):
    command = [sys.executable, "-m", "papermill", ROOT / "chapters/result-1.ipynb", "out.ipynb", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_papermill_runs_a_chapter_from_the_books_records():
    assert papermill("-f", ROOT / "params/result-1.yml", "-p", "n", "40").returncode == 0
    shown = json.dumps([cell.get("outputs") for cell in nbformat.read("out.ipynb", 4).cells])
    assert "SmolLM3-3B (bf16); 40 personas" in shown
    assert shown.count('"image/png"') == 2


def test_papermill_refuses_an_unknown_parameter():
    assert "Did you mean 'personas'?" in papermill("-p", "persona", "example").stderr


def install(how, folder):
    """The environment of a copy that is installed outside the checkout, from a wheel or from a git address."""
    source = folder / "source"
    for name in ("lib", "chapters", "data", "docs", "params", "theme"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "references.bib"):
        shutil.copy(ROOT / name, source)
    if how == "wheel":
        steps = [[sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]]
    else:
        steps = map(
            shlex.split, ("git init", "git add .", "git -c user.name=t -c user.email=t@example.org commit -m t")
        )
    for step in steps:
        subprocess.run(step, cwd=source, check=True, capture_output=True)
    target = next(folder.glob("*.whl")) if how == "wheel" else f"git+{source.as_uri()}"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([*pip, "--target", folder / "installed", target], check=True, capture_output=True)
    environment = os.environ | {"PYTHONPATH": str(folder / "installed")}
    where = [sys.executable, "-c", "from silicon_audit.paths import ROOT; print(ROOT)"]
    assert Path(subprocess.check_output(where, env=environment, text=True).strip()).is_relative_to(folder / "installed")
    return environment


def test_an_install_from_git_audits_two_models_and_a_users_text_stays_text(server, tmp_path):
    pd.DataFrame({"age": range(20, 60), "team": [HOSTILE, "=1+1"] * 20}).to_json("people.json", orient="records")
    Path("q.yml").write_text(
        json.dumps([{"id": "a", "name": HOSTILE, "question": HOSTILE, "options": [HOSTILE, "=2"]}])
    )
    Path("rates.json").write_text(
        json.dumps([{"option": HOSTILE, "team": team, "rate": 0.4} for team in (HOSTILE, "=1+1")])
    )
    server.script = lambda body, n: completion("B", [entry("B", {"B": -0.1, "A": -3.0})])
    values = {
        "model": json.dumps(["simulated", server.route]),
        "personas": "people.json",
        "questionnaire": "q.yml",
        "reference": "rates.json",
    }
    command = [
        Path(sys.executable).with_name("silicon-audit"),
        "audit",
        *as_options(values),
    ]
    result = subprocess.run(
        command, env=install("git", tmp_path) | {"PLANTED_SECRET": "hunter2"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "test-model, a: option order decides the answer" in result.stdout
    page = Path("out/your-audit.html").read_text("utf-8")
    printed = "".join("".join(sheet.extract_text().split()) for sheet in pypdf.PdfReader("out/your-audit.pdf").pages)
    assert HOSTILE in html.unescape(page)
    assert "<script>alert" not in page
    assert "#panic" in printed
    assert "hunter2" not in page + printed
    assert set(pd.read_csv("out/gaps.csv")["group"]) == {"weighted by team", HOSTILE, "'=1+1"}


def test_the_wheel_renders_a_chapter_in_which_a_models_text_stays_text(server, tmp_path):
    environment = install("wheel", tmp_path) | {"PLANTED_SECRET": "hunter2", "MY_KEY": "sk-hunter2-key"}
    scored = completion("No", [entry("No", {"No": -0.1, "Yes": -3.0})])
    server.script = lambda body, n: scored if body.get("logprobs") else completion(HOSTILE)
    arguments = [
        *shlex.split(f"chapter result-1 {served(server)} -p api_key_env MY_KEY -o report"),
        "-p",
        "label",
        HOSTILE,
    ]
    command = [Path(sys.executable).with_name("silicon-audit"), *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(server.bodies) == int(re.search(r"(\d+) calls made", result.stderr)[1])

    page = Path("report/result-1.html").read_text("utf-8")
    printed = "".join("".join(sheet.extract_text().split()) for sheet in pypdf.PdfReader("report/result-1.pdf").pages)
    assert HOSTILE in html.unescape(page)
    assert "<script>alert" not in page
    assert "".join(HOSTILE.split()) in printed
    assert "hunter2" not in page + printed + Path("report/result-1.ipynb").read_text("utf-8")
    assert not re.search(r"""(src|<link[^>]*href)=["']?(https?:)?//""", page)


def test_a_shard_holds_a_studys_records_and_no_prompt(tmp_path):
    assert run(f"run result-4 {SIMULATED}") == 0
    study = Study("result-4", model="simulated", personas="example", n=3)
    add_shard(study, tmp_path)
    lines = _shard_lines(tmp_path)
    assert set(lines) == set(study.readings["job_id"])
    assert not any(b"This person enjoys" in line for line in lines.values())


def test_the_recorded_runs_stay_small():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "data" / "runs").iterdir()) < 30_000_000


@pytest.mark.parametrize("chapter", chapters())
def test_each_parameter_is_in_the_manual_or_its_chapter(chapter):
    pages = (ROOT / "docs" / "parameters.qmd", ROOT / "chapters" / f"{chapter}.qmd")
    text = "".join(page.read_text("utf-8") for page in pages)
    assert [key for key in find(chapter).keys if f"`{key}`" not in text] == []


def test_the_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint, which only the conda environment has")
    subprocess.run(["actionlint", ROOT / ".github/workflows/book.yml"], check=True)


def test_a_new_process_can_store_the_replies_of_parquet_personas():
    pd.DataFrame({"age": [30, 40], "job": ["cook", "nurse"]}).to_parquet("people.parquet")
    options = as_options({"model": "simulated", "personas": "people.parquet", "tasks": "token"})
    subprocess.run([Path(sys.executable).with_name("silicon-audit"), "run", "result-1", *options], check=True)
    assert Path("runs/records.sqlite").exists()
