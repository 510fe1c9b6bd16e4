"""Each chapter's notebook, generated from its .qmd source. Run as a script, it rewrites them all."""

import re
from pathlib import Path

import nbformat
import yaml
from nbformat import v4

from silicon_audit.inputs.params import merge
from silicon_audit.paths import ROOT
from silicon_audit.publishing.saved_notebook import parameters_cell
from silicon_audit.study import chapter_defaults

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_CALLOUT = re.compile(r'^::: \{\.callout[^\n]*title="([^"]*)"\}\n(.*?)^:::$', re.S | re.M)
_LABEL = re.compile(r"\[([\w-]+)\]\{\.evidence \.([\w-]+)\}")
_DISPLAY_OPTION = re.compile(r"^#\| (echo|output|tags): (.*)\n", re.M)
_UNSET = (
    "model",
    "base_url",
    "api_key_env",
    "personas",
    "n",
    "language",
    "items",
    "tasks",
    "concurrency",
    "max_cost",
    "max_calls",
)
_COMMON = dict.fromkeys(_UNSET) | {"seed": 0, "runs_dir": "runs"}


def _markdown(text: str) -> nbformat.NotebookNode:
    """Without the Quarto syntax that Jupyter would show raw, and with a solution still folded."""
    text = _CALLOUT.sub(r"<details><summary>\1</summary>\n\n\2\n</details>", text.strip())
    text = _LABEL.sub(r'<span class="evidence \2">\1</span>', text)
    return v4.new_markdown_cell(re.sub(r"\A(# .*) \{#sec-[\w-]+\}", r"\1", text))


def _code(text: str, chapter: str) -> nbformat.NotebookNode:
    """Display options move to the cell's metadata, where Quarto and papermill read them and a student does not."""
    options = {key: yaml.safe_load(value) for key, value in _DISPLAY_OPTION.findall(text)}
    text = _DISPLAY_OPTION.sub("", text).strip()
    if "tags" in options:  # Jupyter and papermill show the defaults here; params/ stays their only source
        text = parameters_cell(chapter, merge(_COMMON, chapter_defaults(chapter)))
    return v4.new_code_cell(text, metadata=options)


def twin(source: Path) -> str:
    """The notebook's JSON, with stable cell ids and no outputs."""
    text = source.read_text("utf-8")
    if re.search(r"(?<!`)`\{python\}", text):
        raise ValueError(
            f"{source.name} has an inline expression, which Jupyter would show raw. Compute the sentence in a cell."
        )
    notebook = v4.new_notebook(metadata={"kernelspec": _KERNEL, "language_info": {"name": "python"}})
    for index, part in enumerate(re.split(r"^```\{python\}\n(.*?)^```$", text, flags=re.S | re.M)):
        if part.strip():
            cell = _code(part, source.stem) if index % 2 else _markdown(part)
            cell.id = f"cell-{index}"
            notebook.cells.append(cell)
    return nbformat.writes(notebook) + "\n"


if __name__ == "__main__":
    for chapter in (ROOT / "chapters").glob("*.qmd"):
        chapter.with_suffix(".ipynb").write_text(twin(chapter), "utf-8")
