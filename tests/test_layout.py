"""Imports point one way, and the manual's map of the code is true."""

import ast
import re
from graphlib import TopologicalSorter

from conftest import ROOT

LIBRARY = ROOT / "lib" / "silicon_audit"
MODULES = {
    ".".join(path.relative_to(LIBRARY).with_suffix("").parts).removesuffix(".__init__"): path
    for path in LIBRARY.rglob("*.py")
}


def imports(path):
    """The library's modules that a file imports as it runs, inside functions too."""
    tree = ast.parse(path.read_text("utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("silicon_audit"):
            parent = node.module.removeprefix("silicon_audit").lstrip(".")
            for alias in node.names:
                child = f"{parent}.{alias.name}".lstrip(".")
                yield child if child in MODULES else parent


def part(module):
    return module.split(".")[0]


def test_imports_point_one_way():
    modules = {name: set(imports(path)) for name, path in MODULES.items()}
    parts = {}
    for name, imported in modules.items():
        parts.setdefault(part(name), set()).update(set(map(part, imported)) - {part(name)})
    for graph in (modules, parts):
        TopologicalSorter(graph).prepare()  # raises on a circle
    assert "calling" in parts["study"]
    assert [name for name, imported in parts.items() if "experiments" in imported] == []


def test_the_manuals_map_names_every_part_of_the_library_and_no_other():
    manual = (ROOT / "docs" / "commands.qmd").read_text("utf-8")
    rows = re.findall(r"^\| (`.*?) \|", manual.split("## The map of the code")[1], re.M)
    assert {name for row in rows for name in re.findall(r"`(\w+)", row)} == set(map(part, MODULES)) - {"__init__"}
