"""One chapter, executed by this interpreter and rendered by Quarto in a copy, so that the book is untouched."""

import copy
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
lazy import nbformat
lazy from jupyter_client.kernelspec import KernelSpecManager
lazy from jupyter_client.manager import AsyncKernelManager
lazy from nbclient import NotebookClient
lazy from nbclient.exceptions import CellExecutionError, DeadKernelError
lazy from nbformat import NotebookNode, v4

from silicon_audit.errors import AuditError
from silicon_audit.paths import ROOT
from silicon_audit.publishing.fonts import install_fonts
from silicon_audit.publishing.pages import Page, pages_of
from silicon_audit.publishing.prose import REFERENCES, Prose
from silicon_audit.publishing.saved_notebook import parameters_cell, values_from
from silicon_audit.study import MODE_VARIABLE, Study
lazy from silicon_audit.publishing.twins import notebook_of

_PROJECT = {
    "project": {"type": "default"},
    "metadata-files": ["theme/format.yml"],
    "toc": True,
    "format": {
        "html": {"embed-resources": True},
        "typst": {"display-name": "PDF", "toc": False, "margin": {"x": "2.2cm", "y": "2.4cm"}},
    },
}
_NO_CODE = {"execute": {"echo": False}}  # an audit's report is for someone in a hurry; its notebook has the code
# conda-forge's Quarto needs its environment's activation scripts, which have not run if the user calls us by path.
_ACTIVATED = 'export CONDA_PREFIX="$0"; for script in "$0"/etc/conda/activate.d/*.sh; do . "$script"; done; exec "$@"'


def find_quarto() -> list[str]:
    """The command that runs Quarto, tried once so that a broken one shows before any call is paid for."""
    found = shutil.which("quarto") or shutil.which("quarto", path=Path(sys.executable).parent)
    if not found:
        raise AuditError(
            "Quarto is not on PATH. Install it from quarto.org or conda-forge, or this package's 'quarto' extra."
        )
    prefix = Path(found).parents[1]
    inactive = (prefix / "etc/conda/activate.d/quarto.sh").exists() and "QUARTO_SHARE_PATH" not in os.environ
    command = ["bash", "-c", _ACTIVATED, str(prefix), found] if inactive else [found]
    _run_quarto([*command, "--version"], Path.cwd())
    return command


def _run_quarto(command: list[str], folder: Path) -> None:
    environment = os.environ | {"QUARTO_PYTHON": sys.executable}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise AuditError(f"Quarto failed:\n{result.stderr[-2000:]}")


def _execute(notebook: NotebookNode) -> None:
    # With no folder to look in, python3 is this interpreter, whatever kernel the user has installed under that name.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, record_timing=False, extra_arguments=["--IPKernelApp.log_level=CRITICAL"])
    try:
        # The records were just collected. The notebook only reads them, so that no failed job is paid for twice.
        client.execute(cleanup_kc=True, env=os.environ | {MODE_VARIABLE: "stored"})
    except CellExecutionError as error:
        raise AuditError(
            f"The chapter failed in cell {client.code_cells_executed}: {error.ename}: {error.evalue}"
        ) from None
    except DeadKernelError:
        raise AuditError("The chapter's kernel died, perhaps for lack of memory. The records are safe.") from None


def render_chapter(study: Study, quarto: list[str], output: Path) -> list[Path]:
    """The self-contained page, the PDF and the executed notebook, written to `output`."""
    page = Page(ROOT / "chapters" / f"{study.chapter}.qmd", alone=True)
    notebook = notebook_of(page, lambda _: None)
    (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    parameters.source = parameters_cell(study.chapter, study.values)
    _execute(notebook)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        executed = folder / f"{study.chapter}.ipynb"
        nbformat.write(_for_quarto(page, notebook), executed)
        shutil.copytree(ROOT / "theme", folder / "theme")
        shutil.copy(ROOT / "references.bib", folder)
        install_fonts(folder)
        (folder / "_quarto.yml").write_text(yaml.safe_dump(_PROJECT | (_NO_CODE if study.experiment.is_audit else {})))
        _run_quarto([*quarto, "render", executed.name], folder)
        pages = [Path(shutil.copy(executed.with_suffix(suffix), output)) for suffix in (".html", ".pdf")]
    parameters.source = parameters_cell(study.chapter, values_from(output, study))
    nbformat.write(notebook, output / executed.name)
    return [*pages, output / executed.name]


def _for_quarto(page: Page, executed: NotebookNode) -> NotebookNode:
    """The chapter's own cells with these outputs. No parameter is in them, so Quarto reads no text of a user."""
    prose = Prose(page, pages_of(ROOT), lambda _: None)
    outputs = (cell.outputs for cell in copy.deepcopy(executed.cells) if cell.cell_type == "code")
    cells = [
        v4.new_code_cell(cell.source, outputs=next(outputs))
        if cell.is_code
        else v4.new_markdown_cell(prose.standing_alone(cell.source))
        for cell in page.cells
    ]
    for output in (output for cell in cells for output in cell.get("outputs", ())):
        output.get("data", {}).pop("text/html", None)  # for a bare DataFrame's, Quarto would load scripts from outside
    if executed.cells[-1].source.startswith(REFERENCES):
        cells.append(v4.new_markdown_cell(REFERENCES))  # pandoc puts its list below
    return v4.new_notebook(cells=cells, metadata=executed.metadata)
