"""From a notebook's parameters cell to a study."""

import ast
import symtable
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from silicon_audit.errors import AuditError
from silicon_audit.experiment import every_key, find
from silicon_audit.study import Study, chapter_defaults

DEFAULTS_ARE = "# The defaults are in params/"  # how each chapter's parameters cell opens
_INJECTED = ("# Parameters", "# Injected Parameters")  # the first line of the cell that papermill or Quarto adds
_SAME_CELL = 0.75  # a cell that sets over this share of another's parameters is that cell, edited


class _Cell(NamedTuple):
    """A cell as it was run. A kernel keeps only its source, and not its tags."""

    source: str
    names: set[str]  # the variables that it sets
    chapter_keys: list[str]

    @property
    def injected(self) -> bool:
        return self.source.lstrip().partition("\n")[0].strip() in _INJECTED

    @property
    def all_chosen(self) -> bool:
        """Whether it is injected or a report's own, and so shows no value merely for being the default."""
        return self.injected or "stored_only" in self.names

    @property
    def parameters(self) -> set[str]:
        if self.injected:
            return {name for name in self.names if not name.startswith("PAPERMILL_")}
        return {name for name in self.names if name in self.chapter_keys or name in every_key()}

    def literals(self) -> dict[str, Any]:
        """The values that it writes out, which hold whatever becomes of its variables later."""
        values: dict[str, Any] = {}
        for statement in ast.parse(self.source).body:
            for name in (node.id for node in ast.walk(statement) if isinstance(node, ast.Name)):
                values.pop(name, None)  # it may be changed here, as by `items.append(…)`
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    with suppress(ValueError, TypeError):
                        values[name] = ast.literal_eval(value)
        return values


def _cells(history: Iterable[str], chapter_keys: list[str]) -> Iterator[_Cell]:
    for source in filter(str.strip, history):
        with suppress(SyntaxError, ValueError):  # such a cell never ran
            symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
            yield _Cell(source, {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}, chapter_keys)


def _setting_cells(cells: list[_Cell]) -> list[int]:
    """The places, in the order of running, of the parameters cell's last run and of any injected cell.

    The parameters cell is known by its opening comment. Where there is none, it is the first to set a parameter.
    """
    injected, latest = list[int](), None
    for place, cell in enumerate(cells):
        known = cells[latest].parameters if latest is not None else set[str]()
        first = latest is None and not injected and bool(cell.parameters)
        if cell.injected:
            injected.append(place)
        elif first or DEFAULTS_ARE in cell.source or len(cell.names & known) > _SAME_CELL * len(known):
            latest = place
    return sorted(injected if latest is None else [latest, *injected])


def open_study(chapter: str, namespace: dict[str, Any]) -> Study:
    """The study that a notebook's parameters cell describes, with what papermill or Quarto injected after it.

    No other cell's variables count. An injected name that is no parameter is an error.
    Where no cell has been run, as in a script, `namespace` itself holds the parameters.
    """
    if not (cells := list(_cells(namespace.get("In", ()), find(chapter).keys))):
        return Study(chapter, {name: namespace[name] for name in every_key() if name in namespace})
    set_in = {name: place for place in _setting_cells(cells) for name in sorted(cells[place].parameters)}
    values, defaults = {}, chapter_defaults(chapter)
    for name, place in set_in.items():
        if name in (literals := cells[place].literals()):
            # A default that the cell only shows is no choice: `answers` needs no model, and `humans` no personas.
            if cells[place].all_chosen or name not in defaults or literals[name] != defaults[name]:
                values[name] = literals[name]
        elif any(name in later.names for later in cells[place + 1 :]):
            raise AuditError(
                f"The parameters cell computes {name}, and another cell has changed it since. "
                "Run the parameters cell again, or give the other variable another name."
            )
        elif name in namespace:
            values[name] = namespace[name]
    return Study(chapter, values)
