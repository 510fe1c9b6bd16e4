"""Only the parameters cell sets parameters, and the notebook that a report saves runs from where it lies."""

import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell

from conftest import ROOT
from silicon_audit import AuditError, Study, audit, open_study
from silicon_audit.auditing.result import Audit
from silicon_audit.publishing.saved_notebook import parameters_cell, values_from
from stores.write_store import AUDIT, with_a_failure

OPEN = 'from silicon_audit import open_study\nstudy = open_study("walkthrough", globals())'
OPEN_AUDIT = OPEN.replace("walkthrough", "your-audit")
STUDENTS = [
    "n = 3\nmodel = object()",
    "for seed in range(9):\n    items = [seed]",
    "# Parameters of my fit\nalpha = 7",
    "n = (",
]


def code_cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


CELL = code_cells(ROOT / "chapters/walkthrough.ipynb")[0]


def after(*cells):
    """The variables of a kernel that has run these cells, with its history, as in Jupyter."""
    shell = InteractiveShell.instance()
    shell.reset()
    for cell in cells:
        outcome = shell.run_cell(cell, store_history=True)
        if cell not in STUDENTS:
            outcome.raise_error()
    return shell.user_ns


def params_after(*cells):
    return after(*cells, OPEN)["study"].params


@pytest.mark.parametrize("cell", [CELL, CELL.partition("\n")[0]], ids=["jupyter", "quarto"])
def test_a_students_variables_are_not_parameters(cell):
    assert params_after(*STUDENTS, cell, *STUDENTS) == params_after(cell) == Study("walkthrough").params


@pytest.mark.parametrize("edit", [str, lambda cell: cell.partition("\n")[2]], ids=["with its comment", "without"])
def test_an_edited_parameters_cell_counts_once_it_is_run_again(edit):
    first = edit(CELL) + "\nn = 7\nrepetitions = 2"
    assert params_after(CELL, OPEN, first, *STUDENTS).n == 7
    params = params_after(CELL, first, OPEN, *STUDENTS, edit(CELL) + "\nsize = 4\nn = 2 * size")
    assert (params.n, params.repetitions) == (8, 1)  # a deleted line is undone


@pytest.mark.parametrize("opening", ["# Parameters", "# Injected Parameters"])
def test_papermill_and_quarto_override_the_cell_and_are_not_overridden(opening):
    assert params_after(CELL, f"{opening}\nn = 7", *STUDENTS).n == 7
    with pytest.raises(AuditError, match="Did you mean 'personas'"):
        params_after(CELL, f"{opening}\npersona = 'example'")


def test_a_chapters_notebook_asks_about_other_chapters_only_for_an_unknown_name(monkeypatch):
    with pytest.raises(AuditError, match="It belongs to"):
        params_after(CELL + "\nn_sweep = 3")
    monkeypatch.delattr("silicon_audit.notebook.every_key")
    assert params_after(CELL + "\nn = 7", *STUDENTS).n == 7


def test_a_readers_own_notebook_and_script_still_set_parameters():
    assert params_after("import math", "n = 7\nseed = 2\nlanguage = 'en'", *STUDENTS).n == 7
    assert open_study("walkthrough", {"n": 7, "helper": 1}).params.n == 7


def test_a_computed_parameter_that_was_overwritten_is_refused():
    assert params_after(CELL + "\nn = 3 + 4", "def fit():\n    n = 1").n == 7
    assert params_after(CELL + "\nitems = ['birth']\nitems.append('orient')").items == ["birth", "orient"]
    with pytest.raises(AuditError, match="computes n, and another cell"):
        params_after(CELL + "\nn = 3 + 4", "n = 3")


def test_any_value_stays_a_value_in_the_cell():
    values = {"template": '"""\nimport os \\ \'한\' \U0001f600', "label": "it's", "planted": {"logprobs": False}}
    namespace = {}
    exec(parameters_cell("walkthrough", values | {"n": np.int64(3), "items": ("a",)}), {}, namespace)
    assert namespace == values | {"n": 3, "items": ["a"]}


@pytest.fixture
def files():
    for name in ("people.csv", "questions.yml", "rates.csv"):
        shutil.copy(ROOT / "tests/stores/dad7af2" / name, ".")


def test_each_kind_of_path_is_found_from_the_notebooks_folder(files, tmp_path):
    for name in ("a.yml", "b.yml"):
        Path(name).write_text(f"model: simulated\nlabel: {name[0]}")
    Path("ids.txt").write_text("p1 p2")
    Path("simulated").mkdir()
    values = AUDIT | {
        "model": "a.yml,b.yml,simulated",
        "persona_ids": "ids.txt",
        "n": 2,
        "reference": tmp_path / "rates.csv",
    }
    moved = values_from(Path("deep/out"), Study("your-audit", values))
    assert moved["model"] == ["../../a.yml", "../../b.yml", "simulated"]
    assert (moved["persona_ids"], moved["runs_dir"]) == ("../../ids.txt", "../../runs")
    assert moved["reference"] == str(tmp_path / "rates.csv")


def respondents(seed):
    draw = np.random.default_rng(seed)
    answers = {"carer": draw.choice(["Yes", "No"], 40), "travel": draw.choice(["Car", "Bus", "On foot"], 40)}
    return pd.DataFrame({"id": range(40), "age": range(20, 60), **answers})


def test_a_default_that_the_cell_shows_gives_way_to_people_and_answers(files):
    respondents(0).to_csv("humans.csv", index=False)
    cell, opening = code_cells(ROOT / "chapters/your-audit.ipynb")[0], OPEN_AUDIT
    given = "# Parameters\nhumans = 'humans.csv'\nquestionnaire = 'questions.yml'"
    assert after(cell, given, opening)["study"].params.personas == "humans.csv"
    assert after(cell, given + "\nanswers = 'humans.csv'", opening)["study"].params.routes == []


@pytest.mark.parametrize("source", ["mapping", "list", "table", "model", "other personas"])
def test_people_and_answers_are_found_again_from_the_notebooks_folder(files, monkeypatch, source):
    for folder in ("a", "b"):
        Path(folder).mkdir()
        respondents(ord(folder)).to_csv(f"{folder}/twins.csv", index=False)
    synthetic = {
        "mapping": {"answers": {"../one": respondents(1), "two": Path("a/twins.csv")}},
        "list": {"answers": "a/twins.csv,b/twins.csv"},
        "table": {"answers": respondents(1)},
        "model": {"model": "simulated", "tasks": "token"},
        "other personas": {"model": "simulated", "tasks": "token", "personas": "example", "n": 40},
    }[source]
    first = audit(synthetic, humans=respondents(0), questionnaire="questions.yml")
    Path("out").mkdir()
    cell, options = parameters_cell("your-audit", values_from(Path("out"), first.study)), first.options
    first.study._folder.cleanup()
    monkeypatch.chdir("out")
    again = after(cell, OPEN_AUDIT)["study"]
    pd.testing.assert_frame_equal(Audit(again).options, options)


def test_the_saved_notebook_runs_where_it_lies_with_no_call(server, files, tmp_path, monkeypatch):
    """It was made beside another python3 kernel, from files and a DataFrame, and some of its calls failed."""
    other = tmp_path / "jupyter/kernels/python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "Other", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    Path("project").mkdir()
    for name in ("questions.yml", "rates.csv"):
        shutil.move(name, "project")
    people = pd.read_csv("people.csv")
    monkeypatch.chdir("project")
    server.script = with_a_failure
    result = audit(server.route, AUDIT, model="scored", personas=people, max_calls=500)
    assert "server_error" in set(result.readings["status"])
    result.save("out")
    readings, calls = result.readings, len(server.bodies)
    del result

    monkeypatch.chdir(Path(shutil.move(tmp_path / "project", tmp_path / "moved"), "out"))
    pd.testing.assert_frame_equal(after(*code_cells("your-audit.ipynb"), OPEN_AUDIT)["study"].readings, readings)
    assert len(server.bodies) == calls
    assert not Path("runs").exists()
    assert str(tmp_path) not in Path("your-audit.ipynb").read_text("utf-8")
