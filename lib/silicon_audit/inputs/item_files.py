"""A questionnaire's file, YAML or a sheet, as the keys of each question."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.instruments import SPELLINGS
from silicon_audit.inputs.options import WHOLE
from silicon_audit.inputs.params import read_yaml
from silicon_audit.inputs.tables import REMARKS, cell, encoding_of, folded, namer, open_table, reading, tidy_name

_SPELLINGS = SPELLINGS["questionnaire"]
_NAMES = namer(_SPELLINGS)
_OPTION_CODES = ("code", "value", "option_code")
_ONE_OPTION = re.compile(r"(?:option|answer|choice|보기|선택지)(?:_?\d+|_[a-z])")

Spec = dict[str, Any]


def read_specs(path: Path, encoding: str | None) -> Iterator[tuple[int, Spec]]:
    """Each question, with the row in which it starts."""
    return _from_yaml(path, encoding) if path.suffix.lower() in (".yml", ".yaml") else _from_sheet(path, encoding)


def _from_yaml(path: Path, encoding: str | None) -> Iterator[tuple[int, Spec]]:
    """Read as nodes: they know their line, and leave Yes, No and 010 as they were typed."""
    with reading(path, encoding):
        text = path.read_text(encoding_of(path, encoding))
    text = re.sub(r"^```\w*$", "", text, flags=re.M).replace(":\xa0", ": ")  # as pasted from a page
    read_yaml(text, str(path), aliases=True)  # refuses bad syntax and tags
    loader = yaml.BaseLoader(text)
    node: Any = loader.get_single_node()
    _check_nothing_is_lost(node, text.split("\n"), path)
    if isinstance(node, yaml.MappingNode):
        node = next((value for key, value in node.value if folded(key.value) in ("items", "questions")), node)
    if isinstance(node, yaml.MappingNode) and any(folded(key.value) == "question" for key, _ in node.value):
        node = yaml.SequenceNode(node.tag, [node])  # one question, with no dash before it
    entries = node.value if isinstance(node, yaml.CollectionNode) else []
    for key, entry in entries if isinstance(node, yaml.MappingNode) else ((None, entry) for entry in entries):
        line = (key or entry).start_mark.line + 1
        try:
            raw = loader.construct_object(entry, deep=True)
        except yaml.YAMLError as error:
            raise AuditError(f"{path}, row {line}: {error}") from None
        raw = raw if isinstance(raw, dict) else {"question": raw}
        names = ["range" if name == "scale" else name for name in _NAMES(raw)[0]]  # a sheet's may be anything
        if strange := [name for name in names if name not in _SPELLINGS]:
            raise AuditError(f"{path}, row {line}: {unknown('key', strange[0], _SPELLINGS)}")
        if twice := [name for name in names if names.count(name) > 1]:
            raise AuditError(f"{path}, row {line}: two keys both stand for '{twice[0]}'. Keep one.")
        yield line, ({"id": key.value} if key else {}) | dict(zip(names, raw.values(), strict=True))


def _check_nothing_is_lost(node: Any, lines: list[str], path: Path) -> None:
    """YAML drops a repeated key and what follows a #, and splits a list in brackets at every comma."""

    def refuse(at: yaml.Node, cause: str) -> None:
        raise AuditError(f"{path}, row {at.end_mark.line + 1}: {cause}")

    if isinstance(node, yaml.ScalarNode) and node.value and not node.style:
        rest = "".join(lines[node.end_mark.line : node.end_mark.line + 1])[node.end_mark.column :]
        if re.match(r" #(\d|[^\s#]|.*\?\s*$)" if " " in node.value else r" #(\d|.*\?\s*$)", rest) and not (
            node.value.endswith("?") and not rest[2].isdigit()
        ):
            refuse(node, f"the text would end at '#', as '{node.value}'. Put quotes around all of it.")
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if (name := str(key.value)) in seen:
                refuse(key, f"'{name}' is given twice. If a new question starts here, put a dash before it.")
            seen.add(name)
            _check_nothing_is_lost(value, lines, path)
    elif isinstance(node, yaml.SequenceNode):
        plain = [entry for entry in node.value if isinstance(entry, yaml.ScalarNode) and not entry.style]
        capitals = sum(entry.value[:1].isupper() for entry in plain)
        for before, after in pairwise(plain if node.flow_style else ()):
            touching = after.start_mark.index - before.end_mark.index == 1
            thousands = touching and before.value[-1:].isdigit() and re.match(r"\d{3}(?!\d)", after.value)
            if thousands or (capitals > 1 and re.match(r"[a-z]+( |$)", after.value)):
                refuse(after, f"the comma after '{before.value}' would split an option. Put quotes around each.")
        for entry in node.value:
            _check_nothing_is_lost(entry, lines, path)


def _sheet_names(header: Iterable[object]) -> tuple[list[str], int]:
    """`code` names the question only where no other column does."""
    typed = list(header)
    names, known = _NAMES(typed)
    is_code = [tidy_name(text) in _OPTION_CODES[names.count("id") < 2 :] for text in typed]
    return ["code" if code else name for name, code in zip(names, is_code, strict=True)], known


def _from_sheet(path: Path, encoding: str | None) -> Iterator[tuple[int, Spec]]:
    """Options may share a cell, take a column each, or take a row each."""
    questions: list[tuple[int, list[Spec]]] = []
    for line, row in open_table(path, encoding, _sheet_names)[1]:
        if "question" not in row:
            raise AuditError(f"{path} needs a column named question. Its columns are: {', '.join(row)}.")
        others = [name for name in row if name not in (*_SPELLINGS, *REMARKS, "code")]
        if others and not any(name == "options" or _ONE_OPTION.fullmatch(name) for name in row):
            raise AuditError(f"{path} has no column named options. If '{others[0]}' holds them, rename it.")
        if spread := [cell(value) for name, value in row.items() if _ONE_OPTION.fullmatch(name) and cell(value)]:
            row["options"] = spread
        first = questions[-1][1][0] if questions else {}
        same = all(cell(row.get(name)) in ("", cell(first.get(name))) for name in ("id", "question"))
        option = cell(row.get("options")) or cell(row.get("code"))
        if questions and same and option and not spread and "|" not in option:
            questions[-1][1].append(row)
        else:
            questions.append((line, [row]))
    return ((line, rows[0] if len(rows) == 1 else _joined(rows)) for line, rows in questions)


def _joined(rows: list[Spec]) -> Spec:
    """One question from a row for each option. A `label` that changes from row to row is the option's."""
    columns = {name: [cell(row.get(name)) for row in rows] for name in (*_SPELLINGS, "code")}
    spec: Spec = {name: next(filter(None, values), "") for name, values in columns.items()}
    codes, texts = columns["code"], columns["options"]
    if len(set(columns["name"]) - {""}) > 1:
        codes, texts, spec["name"] = codes if any(codes) else texts, columns["name"], ""
    texts = [text or code for code, text in zip(codes, texts, strict=True)]
    coded = all(codes) and len(set(codes)) == len(codes) and (codes != texts or all(map(WHOLE.fullmatch, codes)))
    spec["options"] = dict(zip(codes, texts, strict=True)) if coded else list(filter(None, texts))
    for name in ("minority", "off_scale"):  # a row may name an option, or be marked itself
        pairs = zip(columns[name], texts, strict=True)
        spec[name] = [text if _is_mark(value, texts) else value for value, text in pairs if value] or None
    return spec


def _is_mark(value: str, options: list[str]) -> bool:
    return folded(value) in ("x", "yes", "true") and folded(value) not in map(folded, options)
