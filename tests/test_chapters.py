"""Every chapter's cells, run in process under the conditions that a rerun can meet."""

import re

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure

from conftest import ROOT
from silicon_audit.publishing.twins import twin
from silicon_audit.study import PROTOCOLS

SIMULATED = {"model": "simulated", "personas": "example", "n": 10}
RARE = {"model": "simulated", "label": "rare $x$", "planted": {"prevalence": 1e-9}}
RERUNS = {
    "korean": SIMULATED | {"language": "ko", "n": 60, "seed": 3},
    "no-logprobs": SIMULATED | {"planted": {"logprobs": False}},
    "refuses": SIMULATED | {"planted": {"refusal_rate": 1}},
    "one-persona": SIMULATED | {"n": 1, "repetitions": 1},
    "one-task": SIMULATED | {"tasks": "controls"},
    "two-models": SIMULATED | {"model": ["simulated", RARE]},
}


def run_cells(chapter, parameters):
    """The text that the chapter's cells show."""
    shell, shown = InteractiveShell.instance(), []
    shell.reset()
    for cell in nbformat.read(ROOT / "chapters" / f"{chapter}.ipynb", 4).cells:
        if cell.cell_type == "code":
            outcome = shell.run_cell(cell.source)
            outcome.raise_error()
            if isinstance(outcome.result, Figure):
                outcome.result.draw_without_rendering()
            elif outcome.result is not None:
                shown.append(outcome.result.data)
            if "parameters" in cell.metadata.get("tags", ()):
                shell.push(parameters)
    return "\n".join(shown)


@pytest.mark.parametrize("chapter", PROTOCOLS)
def test_the_notebook_is_current(chapter):
    source = ROOT / "chapters" / f"{chapter}.qmd"
    assert source.with_suffix(".ipynb").read_text("utf-8") == twin(source), "run `make format`"


@pytest.mark.parametrize("rerun", RERUNS)
@pytest.mark.parametrize("chapter", PROTOCOLS)
def test_a_chapter_stays_true_on_another_route(chapter, rerun):
    own = {"tasks": "citizen"} if (chapter, rerun) == ("deliberation", "one-task") else {}
    text = re.sub(r"<script.*?</script>", "", run_cells(chapter, RERUNS[rerun] | own), flags=re.S)
    assert not re.search(r"\b(nan|inf|None|NaN|NA)\b(?! \|)|np\.float", text)
    assert "evidence simulated" in text
    assert "evidence measured" not in text
    if rerun in ("refuses", "no-logprobs"):
        verdicts = "\n".join(line for line in text.splitlines() if line.startswith("- ") and "tated" not in line)
        assert not re.search(
            "below the reference|above the reference|passes|is major|closer than|crease for|peers matter", verdicts
        )
    if rerun == "refuses" and chapter != "original-study":
        assert "refusal" in text
