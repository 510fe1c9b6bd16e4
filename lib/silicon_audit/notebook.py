"""From a notebook's parameter cell to a study."""

import ast
from typing import Any

from silicon_audit.inputs.params import KEYS
from silicon_audit.study import Study

_INJECTED = ("# Parameters", "# Injected Parameters")  # how papermill and Quarto open the cell that they add


def open_study(chapter: str, namespace: dict[str, Any]) -> Study:
    """The study that a notebook's variables describe. An injected name that is no parameter is an error."""
    cells = [ast.parse(cell) for cell in namespace.get("In", ()) if cell.lstrip().startswith(_INJECTED)]
    injected = [
        n.id for cell in cells for n in ast.walk(cell) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    ]
    names = [name for name in (*KEYS, *injected) if name in namespace and not name.startswith("PAPERMILL_")]
    return Study(chapter, {name: namespace[name] for name in names})
