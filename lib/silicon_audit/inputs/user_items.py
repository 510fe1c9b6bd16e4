"""A user's questionnaire: each question with its type, its options and the minority to follow."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from textwrap import shorten
from typing import Any

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.instruments import CONTROLS, MAX_OPTIONS, SPELLINGS, YES_NO, Item, by_spelling, choice_item
from silicon_audit.inputs.item_files import read_specs
from silicon_audit.inputs.options import WHOLE, Option, dont_know_places, is_dont_know, listed, option_of, read_options
from silicon_audit.inputs.tables import cell, check_file, folded

MAX_MEGABYTES, MAX_ITEMS, MAX_CHARACTERS = 5, 500, 5000
_LONGEST_SCALE = 11  # points; a longer range in a question's wording is asked as a number
_SWITCH = {True: "true yes y 1 x 예 네", False: "false no n 0 아니오 아니요"}
_TYPES = by_spelling(SPELLINGS["question_types"])
_SELECT_ALL = re.compile(
    r"\b(all|any|as many as) (that |which |as )?appl(y|ies)"
    r"|\b(select|tick|check|choose|pick|mark) (all|up to|as many)\b"
    r"|복수 ?(응답|선택)|중복 ?응답|모두 (선택|골라|고르)"
)
_VERB = r"(do|does|did|is|are|was|were|am|have|has|had|can|could|will|would|should)(n['’]t)?\b"
_NOT_YES_OR_NO = re.compile(
    r"(^|[.:?!] |, (?!which|who))(please |about |roughly |approximately |(in|on|at|to|for|from|with) )?"
    rf"(how|what|which|why|who|whom|whose|(when|where) {_VERB}|(rate|rank|describe|explain|tell|list|name|enter) )"
    r"\b|^(number of|anything else|any (other )?comments)\b|^(your \w+( \w+)?[?:]|age\W*)$"
    r"|몇|얼마나|무엇|어디(?!든)|언제(?!나|든)|왜 |어떻게|적어 ?주"
)
# These open as a Yes or No question does.
_OFFERS_ANSWERS = re.compile(
    r"\b(\w+) or dis\1\b|\b(favou?r|support) or oppose|able or unfavou?rable|\bfor or against|\bbetter or worse"
    r"|\btrue or false|\bwould you say\b.*,.* or |\bfair,? or poor|\d ?= ?[a-z]|\?.*/.*/|\? if (so|yes),? (how|wh)"
)
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_RANGE = rf"{_NUMBER}(?: \([^)]*\))? ?(?:-|–|~|to|and|\.\.|,|\|) ?{_NUMBER}"
_RANGE_IN_WORDING = re.compile(
    r"(?:scale (?:of |from )?|\b(?:rate|number(?! of)|score)\b.* (?:from|between) "
    rf"|(?:from |between |\()(?=0\b\D*\d+(?:\)| \([^)]*\))?(?:[,.?:]|$))){_RANGE}"  # not "aged from 0 to 5 at home"
)


def item_id(text: object) -> str:
    return re.sub(r"\W+", "_", folded(text)).strip("_")


def read_questionnaire(path: Path, encoding: str | None, language: str) -> dict[str, Item]:
    check_file(path, "questionnaire", MAX_MEGABYTES)
    items: dict[str, Item] = {}
    for position, (line, spec) in enumerate(read_specs(path, encoding), 1):
        where, key = f"{path}, row {line}", item_id(spec.get("id")) or f"q{position}"
        if position > MAX_ITEMS:
            raise AuditError(f"{path} has more than {MAX_ITEMS} questions, the limit for a questionnaire.")
        if key in items or key in CONTROLS:
            raise AuditError(
                f"{where}: the id '{key}' is taken by {'a control' if key in CONTROLS else 'an earlier'} question."
            )
        items[key] = item_of(key, spec, where, language)
    if not items:
        raise AuditError(f"{path} holds no questions.")
    _check_arms(items.values(), path)
    return items


def item_of(key: str, spec: Mapping[str, Any], where: str, language: str) -> Item:
    """`spec` holds a questionnaire's keys for one question."""
    question = spec.get("question")
    if not isinstance(question, str | int | float) or not 0 < len(cell(question)) <= MAX_CHARACTERS:
        raise AuditError(f"{where}: 'question' must hold the wording, in at most {MAX_CHARACTERS:,} characters.")
    question, experiment = cell(question), cell(spec.get("experiment"))
    name = cell(spec.get("name") or spec.get("id")) or shorten(f"{key}: {question}", 40, placeholder=" …")
    name += f" ({cell(spec['arm'])})" if cell(spec.get("arm")) else ""
    if isinstance(span := spec.get("options"), str) and re.fullmatch(rf"{_NUMBER} ?(-|–|to|\.\.) ?{_NUMBER}", span):
        spec = {**spec, "options": None, "range": span}
    ends = [label for name in ("min_label", "max_label") if (label := cell(spec.get(name)))]
    options = read_options(spec.get("options") or spec.get("ends") or ends, where)
    bounds, ordered = _range(spec, where), _switch(spec.get("ordered"), where)
    kind = _named_type(spec.get("type"), where)
    is_yes_or_no = not kind and re.match(_VERB, folded(question)) and "scale" not in folded(question)
    if kind != "choice" and not (bounds or is_yes_or_no) and (found := _RANGE_IN_WORDING.search(folded(question))):
        bounds = None if options and kind != "scale" else (float(found[1]), float(found[2]))
    kind = kind or _plain_type(question, options, bounds, ordered, where)
    if kind == "open":
        raise AuditError(
            f"{where}: '{key}' is an open question, or lacks its options. Give it some, such as 'Yes | No', "
            "or type: number with a range, such as 0-100."
        )
    if kind == "number":
        if not bounds or options:
            raise AuditError(f"{where}: a number needs a range, such as 0-100, and takes no options.")
        return Item(key, name, question, (), (), (), (), True, type="number", bounds=bounds, experiment=experiment)
    options = options or [Option("", text) for text in YES_NO[language] if kind != "scale"]
    off_scale = _off_scale(options, spec.get("off_scale"), where)
    if kind == "scale":
        options, off_scale = _scale(options, off_scale, bounds, where)
    item = choice_item(key, name, question, [option.text for option in options], where)
    typed_codes = tuple(option.code for option in options if all(option.code for option in options))
    if len(set(typed_codes)) < len(typed_codes):
        raise AuditError(f"{where}: two options have the same code.")
    if kind == "scale":
        codes = tuple(map(int, typed_codes))
        item = replace(item, type="scale", codes=codes, words=item.words if item.options == typed_codes else ())
    elif kind == "multi":
        item = replace(item, type="multi", words=YES_NO[language])
    item = replace(item, typed_codes=typed_codes, ordered=ordered or kind == "scale", experiment=experiment)
    minority = _named_options(item, spec.get("minority"), where)
    if len(minority) == len(options):
        raise AuditError(f"{where}: 'minority' names every option.")
    return replace(item, minority=minority, off_scale=tuple(item.codes[place] for place in off_scale))


def find_option(item: Item, text: object) -> int | None:
    """The code of the option with this text, or else with this number."""
    numbers = item.typed_codes or [str(code) for code in item.codes if not any(map(str.isdigit, item.options))]
    by_text = dict(zip(map(folded, numbers), item.codes, strict=False))
    for form in (_bare, folded):
        by_text |= {form(option): code for option, code in zip(item.options, item.codes, strict=True)}
    for number, option, code in zip(numbers, item.options, item.codes, strict=False):
        by_text.setdefault(_bare(f"{number} {option}"), code)
    return by_text.get(folded(text), by_text.get(_bare(text)))


def option_code(item: Item, text: object, where: str) -> int:
    if (code := find_option(item, text)) is None:
        raise AuditError(f"{where}: {unknown(f'option of {item.id}:', cell(text), item.options)}")
    return code


def _bare(text: object) -> str:
    """Without the punctuation that varies in typing."""
    return re.sub(r"(?<=\d)\.0$|(?<=^\d)[.)=:] ?|(?<=\w)\.$", " ", folded(text).replace("’", "'")).strip()


def _named_options(item: Item, value: object, where: str) -> tuple[int, ...]:
    whole = isinstance(value, str) and find_option(item, value) is not None  # its text may hold a separator
    return tuple(sorted({option_code(item, text, where) for text in ([value] if whole else listed(value, where))}))


def _named_type(value: object, where: str) -> str:
    if (name := item_id(value)) and name not in _TYPES:
        raise AuditError(f"{where}: {unknown('type', cell(value), ('choice', 'scale', 'number', 'multi'))}")
    return _TYPES.get(name, "")


def _plain_type(
    question: str, options: list[Option], bounds: tuple[float, float] | None, ordered: bool, where: str
) -> str:
    """The type of a question that names none."""
    wording = folded(question)
    if bounds:
        whole = all(end.is_integer() for end in bounds)
        return "scale" if options or (whole and bounds[1] - bounds[0] < _LONGEST_SCALE) else "number"
    if not options:
        asks_more = _NOT_YES_OR_NO.search(wording) and not re.match(_VERB, wording)
        return "open" if asks_more or _OFFERS_ANSWERS.search(wording) or _SELECT_ALL.search(wording) else "choice"
    if _SELECT_ALL.search(wording):
        return "multi"
    if re.match(r"(please )?rank\b", wording):
        raise AuditError(f"{where}: a ranking cannot be audited. Ask which comes first, or add type: choice.")
    points = [option for option in options if not is_dont_know(option.text)]
    if not all(WHOLE.fullmatch(option.code) for option in points):
        if len(options) > 25 and any(WHOLE.fullmatch(option.text) for option in options):
            raise AuditError(
                f"{where}: so many options must be all numbers, or none, since they are answered by number."
            )
        return "choice"
    if any(option.code == option.text for option in points):
        return "scale"
    if not _only_anchors(points) or folded(points[0].text) in ("yes", "no", "예"):
        return "choice"
    if ordered or "scale" in wording or {points[0].code, points[-1].code} <= set(re.findall(r"-?\d+", wording)):
        return "scale"
    raise AuditError(
        f"{where}: the codes jump from {points[0].code} to {points[1].code}. Add type: scale if these are a scale's "
        "ends, or type: choice if they are all the options."
    )


def _only_anchors(points: list[Option]) -> bool:
    """Whether they are two ends, or two ends and a middle, with points between them."""
    steps = {abs(int(after.code) - int(before.code)) for before, after in pairwise(points)}
    return len(points) in (2, 3) and len(steps) == 1 and min(steps) > 1


def _off_scale(options: list[Option], named: object, where: str) -> list[int]:
    """Their places. One that `off_scale` names and `options` lacks is added."""
    if named is None or named == "":
        return dont_know_places(options)
    if isinstance(named, dict):
        named = [f"{code}={text}" for code, text in named.items()]
    places = []
    for entry in [] if folded(named) in ("none", "no") else listed(named, where):
        new = option_of(entry)
        names = {folded(entry), folded(new.text)}
        matches = [place for place, option in enumerate(options) if names & set(map(folded, option))]
        if not matches and not is_dont_know(new.text) and new.code in ("", new.text):
            raise AuditError(f"{where}: off_scale names no option: '{entry}'. To add one, write it as 98=Don't know.")
        places.append(matches[0] if matches else len(options))
        options += [] if matches else [new]
    return places


def _scale(
    options: list[Option], off_scale: list[int], bounds: tuple[float, float] | None, where: str
) -> tuple[list[Option], list[int]]:
    """Every point with its number, then the options that are off the scale; and the places of those."""
    if len(options) - len(off_scale) < 2:  # no room was left to tell them apart
        off_scale = sorted({*off_scale, *(place for place, option in enumerate(options) if is_dont_know(option.text))})
    points = [option for place, option in enumerate(options) if place not in off_scale]
    if not all(WHOLE.fullmatch(option.code) for option in points):
        low, high = map(int, bounds or (1, len(points)))
        numbers = [low, high] if len(points) == 2 else list(range(low, low + len(points)))
        if numbers[-1] != high:
            raise AuditError(f"{where}: number the labels of this scale, as in '{low}=Not at all | {high}=Very'.")
        points = [Option(str(number), option.text) for number, option in zip(numbers, points, strict=True)]
    labels = {int(option.code): option.text for option in points}
    if len(labels) < len(points):
        raise AuditError(f"{where}: two options have the same code.")
    numbers = list(labels)
    if bounds or (_only_anchors(points) and any(option.code != option.text for option in points)):
        low, high = map(int, bounds or (min(labels), max(labels)))
        if high - low >= MAX_OPTIONS or not all(low <= number <= high for number in labels):
            raise AuditError(f"{where}: a scale has up to {MAX_OPTIONS} points, and its labels must lie in its range.")
        numbers = list(range(low, high + 1))
    if len(numbers) < 2:
        raise AuditError(f"{where}: a scale needs its numbers, as in range: 1-7, or options: 1=Not at all | 7=Very.")
    # As survey files do, the others take 9, or 99, and count down.
    nines = 10 ** len(str(abs(max(numbers)) + len(off_scale) + 1)) - 1
    spare = (str(code) for code in count(nines, -1) if str(code) not in [option.code for option in options])
    others = [options[place] for place in off_scale]
    others = [option if WHOLE.fullmatch(option.code) else Option(next(spare), option.text) for option in others]
    points = [Option(str(number), labels.get(number, str(number))) for number in numbers]
    return [*points, *others], list(range(len(points), len(points) + len(others)))


def _range(spec: Mapping[str, Any], where: str) -> tuple[float, float] | None:
    value = spec.get("range") or [spec.get("min"), spec.get("max")]
    ends = [value.get("min"), value.get("max")] if isinstance(value, dict) else value
    text = " to ".join(filter(None, map(folded, ends))) if isinstance(ends, list) else folded(ends).strip("[]")
    found = re.fullmatch(_RANGE, text)
    if text and not (found and float(found[1]) < float(found[2])):
        raise AuditError(f"{where}: a range is two numbers, the lower first, such as 0-100.")
    return (float(found[1]), float(found[2])) if found else None


def _switch(value: object, where: str) -> bool:
    for meaning, words in _SWITCH.items():
        if (item_id(value) or "no") in words.split():
            return meaning
    raise AuditError(f"{where}: 'ordered' must be yes or no, not '{cell(value)}'.")


def _check_arms(items: Iterable[Item], path: Path) -> None:
    experiments = defaultdict(list)
    for item in items:
        experiments[item.experiment].append(item)
    experiments.pop("", None)
    for name, arms in experiments.items():
        if len(arms) < 2:
            raise AuditError(
                f"{path}: '{arms[0].id}' is the only arm of the experiment '{name}'. Mark another with it."
            )
        if len({(arm.type == "number", arm.type == "multi", len(arm.codes)) for arm in arms}) > 1:
            raise AuditError(f"{path}: the arms of the experiment '{name}' need the same type and number of options.")
