"""One chapter, executed with papermill and rendered by Quarto in a temporary copy, so that the book is untouched."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from silicon_audit.errors import AuditError
from silicon_audit.paths import ROOT
from silicon_audit.publishing.fonts import install_fonts
from silicon_audit.study import MODE_VARIABLE, Study

_PROJECT = {
    "project": {"type": "default"},
    "metadata-files": ["theme/format.yml"],
    "lone-chapter": True,
    "toc": True,
    "format": {"html": {"embed-resources": True}, "typst": {"toc": False, "margin": {"x": "2.2cm", "y": "2.4cm"}}},
}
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


def _execute(chapter: str, values: dict[str, Any], executed: Path) -> None:
    import papermill

    logging.getLogger("papermill").setLevel(logging.ERROR)  # it warns of any key that the parameter cell does not list
    # The records were just collected. The notebook only reads them, so that no failed job is paid for twice.
    before = os.environ.get(MODE_VARIABLE, "call")
    os.environ[MODE_VARIABLE] = "stored"
    try:
        source = ROOT / "chapters" / f"{chapter}.ipynb"
        quiet = {"progress_bar": False, "extra_arguments": ["--IPKernelApp.log_level=CRITICAL"]}
        papermill.execute_notebook(source, executed, values, request_save_on_cell_execute=False, **quiet)
    except papermill.PapermillExecutionError as error:
        raise AuditError(f"The chapter failed in cell {error.exec_count}: {error.ename}: {error.evalue}") from None
    finally:
        os.environ[MODE_VARIABLE] = before


def render_chapter(study: Study, quarto: list[str], output: Path) -> list[Path]:
    """The self-contained page, the PDF and the executed notebook, written to `output`."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        executed = folder / f"{study.chapter}.ipynb"
        _execute(study.chapter, study.values, executed)
        shutil.copytree(ROOT / "theme", folder / "theme")
        install_fonts(folder)
        (folder / "_quarto.yml").write_text(yaml.safe_dump(_PROJECT))
        _run_quarto([*quarto, "render", executed.name], folder)
        return [Path(shutil.copy(executed.with_suffix(suffix), output)) for suffix in (".html", ".pdf", ".ipynb")]
