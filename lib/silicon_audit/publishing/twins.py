"""Each chapter's notebook, generated from its .qmd source. Run as a script, it rewrites them all."""

import json
import re
from pathlib import Path

import nbformat
from nbformat import v4

from silicon_audit.inputs.params import merge
from silicon_audit.paths import ROOT
from silicon_audit.study import chapter_defaults

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_CALLOUT = re.compile(r'^::: \{\.callout[^\n]*title="([^"]*)"\}\n(.*?)^:::$', re.S | re.M)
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
            cell = (v4.new_code_cell if index % 2 else v4.new_markdown_cell)(part.strip(), id=f"cell-{index}")
            if not index % 2:  # Jupyter would show a callout's colons, and its solution
                cell.source = _CALLOUT.sub(r"<details><summary>\1</summary>\n\n\2\n</details>", cell.source)
            elif "tags: [parameters]" in part:
                # Jupyter and papermill show the defaults here; params/ stays their only source.
                defaults = merge(_COMMON, chapter_defaults(source.stem))
                cell.source += "".join(
                    f"\n{key} = {json.dumps(value) if isinstance(value, str | list | dict) else value}"
                    for key, value in defaults.items()
                )
                cell.metadata.tags = ["parameters"]
            notebook.cells.append(cell)
    return nbformat.writes(notebook) + "\n"


if __name__ == "__main__":
    for chapter in (ROOT / "chapters").glob("*.qmd"):
        chapter.with_suffix(".ipynb").write_text(twin(chapter), "utf-8")
