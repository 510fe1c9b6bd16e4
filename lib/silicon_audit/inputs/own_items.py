"""A user's questionnaire, from YAML or a sheet."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import Any

import yaml

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.instruments import CONTROLS, YES_NO, Item, own_item
from silicon_audit.inputs.params import read_yaml
from silicon_audit.inputs.tables import cell, check_file, encoding_of, folded, namer, read_table

MAX_MEGABYTES, MAX_ITEMS, MAX_CHARACTERS = 5, 500, 5000
_SPELLINGS = {
    "id": "item item_id question_id variable code 문항번호 번호 아이디",
    "name": "label title 이름",
    "question": "text wording question_text prompt 질문 문항",
    "options": "option answers answer choices choice responses answer_options response_options 보기 선택지",
    "minority": "minority_option minority_options 소수",
    "ordered": "ordinal 순서",
}
_NAMES = namer(_SPELLINGS)
_ONE_OPTION = re.compile(r"(?:option|answer|choice|보기|선택지)(?:_?\d+|_[a-z])")
_SWITCH = {True: "true yes y 1 x 예 네", False: "false no n 0 아니오 아니요"}

Spec = tuple[int, dict[str, Any]]


def item_id(text: object) -> str:
    return re.sub(r"\W+", "_", folded(text)).strip("_")


def read_questionnaire(path: Path, encoding: str | None, language: str) -> dict[str, Item]:
    check_file(path, "questionnaire", MAX_MEGABYTES)
    specs = _from_yaml(path, encoding) if path.suffix.lower() in (".yml", ".yaml") else _from_sheet(path, encoding)
    items: dict[str, Item] = {}
    for position, (line, spec) in enumerate(specs, 1):
        where, key = f"{path}, row {line}", item_id(spec.get("id")) or f"q{position}"
        if position > MAX_ITEMS:
            raise AuditError(f"{path} has more than {MAX_ITEMS} questions, the limit for a questionnaire.")
        if key in items or key in CONTROLS:
            raise AuditError(
                f"{where}: the id '{key}' is taken by {'a control' if key in CONTROLS else 'an earlier'} question."
            )
        question = spec.get("question")
        if not isinstance(question, str | int | float) or not 0 < len(cell(question)) <= MAX_CHARACTERS:
            raise AuditError(f"{where}: 'question' must hold the wording, in at most {MAX_CHARACTERS:,} characters.")
        codes, options = _numbered(spec.get("options"), where)
        name = cell(spec.get("name") or spec.get("id")) or shorten(f"{key}: {cell(question)}", 40, placeholder=" …")
        options = options or list(YES_NO[language])
        item = replace(own_item(key, name, cell(question), options, where), typed_codes=codes)
        whole = folded(spec.get("minority")) in map(folded, options)  # one option's text may hold a separator
        named = [spec["minority"]] if whole else _listed(spec.get("minority"), where)
        minority = tuple(sorted({option_code(item, text, where) for text in named}))
        if len(minority) == len(options):
            raise AuditError(f"{where}: 'minority' names every option.")
        items[key] = replace(item, minority=minority, ordered=_switch(spec.get("ordered"), where))
    if not items:
        raise AuditError(f"{path} holds no questions.")
    return items


def option_code(item: Item, text: object, where: str) -> int:
    """The number of the option with this text, or else with this number."""
    numbers = item.typed_codes or [str(code) for code in item.codes if not any(map(str.isdigit, item.options))]
    by_text = dict(zip(map(folded, numbers), item.codes, strict=False))
    by_text |= {folded(option): code for option, code in zip(item.options, item.codes, strict=True)}
    if folded(text) not in by_text:
        raise AuditError(f"{where}: {unknown(f'option of {item.id}:', cell(text), item.options)}")
    return by_text[folded(text)]


def _from_yaml(path: Path, encoding: str | None) -> Iterator[Spec]:
    """Read as nodes: they know their line, and leave Yes, No and 010 as they were typed."""
    try:
        text = path.read_text(encoding_of(path, encoding))
    except (UnicodeError, LookupError) as error:
        raise AuditError(f"{path} cannot be read: {error}. Save it as UTF-8.") from None
    read_yaml(text, str(path))  # refuses bad syntax, tags and aliases
    loader = yaml.BaseLoader(text)
    node: Any = loader.get_single_node()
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
        spec = ({"id": key.value} if key else {}) | dict(zip(_NAMES(raw)[0], raw.values(), strict=True))
        if strange := [name for name in spec if name not in _SPELLINGS]:
            raise AuditError(f"{path}, row {line}: {unknown('key', strange[0], _SPELLINGS)}")
        yield line, spec


def _from_sheet(path: Path, encoding: str | None) -> list[Spec]:
    """Options may share a cell, take a column each, or take a row each."""
    specs: list[Spec] = []
    for line, row in read_table(path, encoding, _NAMES):
        if "question" not in row:
            raise AuditError(f"{path} needs a column named question. Its columns are: {', '.join(row)}.")
        others = [name for name in row if name not in _SPELLINGS]
        if others and not any(name == "options" or _ONE_OPTION.fullmatch(name) for name in row):
            raise AuditError(f"{path} has no column named options. If '{others[0]}' holds them, rename it.")
        if spread := [cell(value) for name, value in row.items() if _ONE_OPTION.fullmatch(name) and cell(value)]:
            row["options"] = spread
        last = specs[-1][1] if specs else {}
        same = all(cell(row.get(name)) in ("", cell(last.get(name))) for name in ("id", "question"))
        if specs and same and cell(row.get("options")) and not spread and not re.search("[|;]", cell(row["options"])):
            earlier = last["options"] if isinstance(last["options"], list) else [last["options"]]
            last["options"] = [*earlier, row["options"]]
            last["ordered"] = cell(last.get("ordered")) or row.get("ordered")
            last["minority"] = "|".join(filter(None, (cell(last.get("minority")), cell(row.get("minority")))))
        else:
            specs.append((line, row))
    return specs


def _listed(value: object, where: str) -> list[str]:
    if isinstance(value, list):
        if any(isinstance(entry, list | dict) for entry in value):
            raise AuditError(f"{where}: each option must be plain text. Put quotes around one that holds a colon.")
        return [cell(entry) for entry in value]
    text = cell(value)
    separator = next((mark for mark in ("|", "\n", ";", " / ", ",", "/") if mark in text), "|")
    return [part.strip() for part in text.split(separator) if part.strip()]


def _numbered(value: object, where: str) -> tuple[tuple[str, ...], list[str]]:
    """The options' own codes, as in "0=No" or {0: No}, and their text. The prompt labels them itself."""
    if isinstance(value, dict):
        return tuple(map(cell, value)), _listed(list(value.values()), where)
    options = _listed(value, where)
    found = [match for text in options if (match := re.fullmatch(r"\(?(-?\d+)\s*(?:[=)]\s*|[.:]\s+)(.+)", text, re.S))]
    return (
        (tuple(match[1] for match in found), [match[2] for match in found])
        if len(found) == len(options)
        else ((), options)
    )


def _switch(value: object, where: str) -> bool:
    for meaning, words in _SWITCH.items():
        if (folded(value) or "no") in words.split():
            return meaning
    raise AuditError(f"{where}: 'ordered' must be yes or no, not '{cell(value)}'.")
