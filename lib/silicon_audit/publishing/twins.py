"""Each chapter's notebook, generated from its .qmd source. Run as a script, it rewrites them all."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from silicon_audit.experiment import find
from silicon_audit.paths import ROOT
from silicon_audit.publishing.pages import Cell, Page, pages_of
from silicon_audit.publishing.prose import Addresses, Prose
from silicon_audit.publishing.saved_notebook import parameters_cell
from silicon_audit.study import chapter_defaults

_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}
_SECTION = re.compile(r"^(?=##+ )", re.M)
# Jupyter shows a collapsed cell's first line whole, so a long one would make the notebook scroll sideways.
_FOLDED = "# Folded code. Run it like the rest, or click to read it."
_OFTEN_SET = dict.fromkeys(("model", "base_url", "api_key_env", "personas", "n", "max_cost")) | {"seed": 0}


def _code(cell: Cell, chapter: str) -> NotebookNode:
    """Code that the site folds or leaves out is collapsed to a comment."""
    collapsed = {"jupyter": {"source_hidden": True}}
    if cell.holds_parameters:  # Jupyter and papermill show the defaults here; params/ stays their only source
        shown = {key: value for key, value in _OFTEN_SET.items() if key in find(chapter).keys}
        source = parameters_cell(chapter, shown | chapter_defaults(chapter))
        return v4.new_code_cell(source, metadata=collapsed | {"tags": ["parameters"]})
    if cell.options.get("code-fold") or cell.options.get("echo") is False:
        return v4.new_code_cell(f"{_FOLDED}\n{cell.code}", metadata=collapsed)
    return v4.new_code_cell(cell.code)


def _cells(prose: Prose) -> Iterator[NotebookNode]:
    def caption(cell: Cell, option: str) -> NotebookNode:
        return v4.new_markdown_cell(prose.plain(prose.caption(cell.options.get("label"), cell.options[option])))

    for cell in prose.page.cells:
        if "tbl-cap" in cell.options:
            yield caption(cell, "tbl-cap")
        if cell.is_code:
            yield _code(cell, prose.page.path.stem)
        else:  # Jupyter folds a section, and finds it, by the cell that its heading opens
            yield from (v4.new_markdown_cell(part.strip()) for part in _SECTION.split(prose.plain(cell.source)))
        if "fig-cap" in cell.options:
            yield caption(cell, "fig-cap")
    yield v4.new_markdown_cell(prose.references())


def notebook_of(page: Page, addresses: Addresses) -> NotebookNode:
    """The page as Jupyter shows it well, with stable cell ids and no outputs."""
    cells = [cell for cell in _cells(Prose(page, pages_of(ROOT), addresses)) if cell.source]
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    return v4.new_notebook(cells=cells, metadata=_METADATA)


def twin(source: Path) -> str:
    """The JSON of the notebook that lies beside a chapter. It links to other chapters' notebooks."""

    def address(page: Path) -> str:
        target = page.with_suffix(".ipynb") if page.parent.name == "chapters" else page
        return Path(os.path.relpath(target, source.resolve().parent)).as_posix()

    return nbformat.writes(notebook_of(Page(source), address)) + "\n"


if __name__ == "__main__":
    for chapter in (ROOT / "chapters").glob("*.qmd"):
        chapter.with_suffix(".ipynb").write_text(twin(chapter), "utf-8")
