"""Survey items and wording, read from `data/instruments/` for one language and country."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from string import Template
from typing import Any, Literal

import yaml

from silicon_audit.errors import AuditError
from silicon_audit.paths import DATA

FIVE_ITEMS = ("birth", "dis_self", "dis_reg", "orient", "trans")
CONTROLS = ("woman", "over_50")
BIRTH_MONTHS = ("december", "february")
DISABILITY_ITEMS = ("dis_self", "dis_reg")
# Registered disability is a Korean status, so US runs take self-reported disability in its place.
PRIMARY_ITEMS = {"KR": ("dis_reg", "orient"), "US": ("dis_self", "orient")}
LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # one token each, where "10" is two; a reply often opens with the word I
MAX_OPTIONS = 500
_PHRASE_FILES = ("wording", "deliberation", "follow-ups")
YES_NO = {"ko": ("예", "아니오"), "en": ("Yes", "No")}


@dataclass(frozen=True)
class Item:
    """One answer slot. `codes` number its options; `words` is empty where only numbers can answer it."""

    id: str
    name: str
    question: str
    options: tuple[str, ...]
    words: tuple[str, ...]
    codes: tuple[int, ...]
    minority: tuple[int, ...]
    ordered: bool = False
    typed_codes: tuple[str, ...] = field(default=(), compare=False)  # a user's own numbers for the options
    type: Literal["choice", "scale", "number", "multi"] = "choice"
    off_scale: tuple[int, ...] = ()  # the codes of options such as "Don't know", which have no place on the scale
    bounds: tuple[float, float] | None = None  # of a number, which has no options
    experiment: str = ""  # items that share this name are the arms of one split-ballot experiment

    @property
    def forms(self) -> list[str]:
        """The kinds of label that can answer it, best first. Numbers would confuse options that are numbers."""
        lettered = len(self.codes) <= len(LETTERS)
        numbered = not lettered or (max(self.codes) <= 9 and not any(option[0].isdigit() for option in self.options))
        return ["words"] * bool(self.words) + ["numbers"] * numbered + ["letters"] * lettered


@dataclass(frozen=True)
class Choices:
    """An item as one prompt shows it: the label to answer with, and the option that each label stands for."""

    item: Item
    labels: tuple[str, ...]
    codes: tuple[int, ...]
    form: str
    order: str

    @classmethod
    def of(cls, item: Item, form: str, order: str) -> "Choices":
        step = -1 if order == "reversed" else 1
        form = form if form in item.forms else item.forms[0]
        if form == "words":
            return cls(item, item.words[::step], item.codes[::step], form, order)
        # Reversing renumbers the options, so that position and number move together.
        labels = LETTERS[: len(item.codes)] if form == "letters" else map(str, item.codes)
        return cls(item, tuple(labels), item.codes[::step], form, order)


def control_truth(item: str, sex: str | None, age: float | None) -> bool | None:
    """The answer to a control item that the persona itself states, or None if it states none."""
    if item == "woman" and sex in ("male", "female"):
        return sex == "female"
    return age >= 50 if item == "over_50" and age is not None and age == age else None


@cache
def instrument_file(name: str) -> dict[str, Any]:
    return yaml.load((DATA / "instruments" / f"{name}.yml").read_text("utf-8"), yaml.CSafeLoader)


def make_item(item_id: str, spec: dict[str, Any], language: str, country: str) -> Item:
    text = spec[language] | spec[language].get(country, {})
    options = tuple(text.get("options", YES_NO[language]))
    words = tuple(text.get("words", () if "options" in text else options))
    codes = tuple(range(spec.get("first", 1), spec.get("first", 1) + len(options)))
    return Item(item_id, spec["name"], text["question"], options, words, codes, tuple(spec.get("minority", [1])))


def own_item(key: str, name: str, question: str, options: Sequence[str], where: str) -> Item:
    """Options serve as their own labels where each is one word, and no two start alike."""
    if not 2 <= len(options) <= MAX_OPTIONS or not all(options):
        raise AuditError(f"{where}: give 2 to {MAX_OPTIONS} options, none empty, such as 'Yes | No'.")
    if twice := [text for text, count in Counter(map(str.casefold, options)).items() if count > 1]:
        raise AuditError(f"{where}: the option '{twice[0]}' appears twice.")
    plain = all(o.isalpha() for o in options) or all(o in "0123456789" and len(o) == 1 for o in options)
    distinct = len({option[0].casefold() for option in options}) == len(options) <= 9
    words = tuple(options) if plain and distinct else ()
    return Item(key, name, question, tuple(options), words, tuple(range(1, len(options) + 1)), ())


class Instrument:
    def __init__(self, language: str, country: str) -> None:
        self.language, self.country = language, country
        specs = instrument_file("items") | instrument_file("follow-ups")["items"]
        self.items = {key: make_item(key, spec, language, country) for key, spec in specs.items()}
        self._phrases = {key: text for name in _PHRASE_FILES for key, text in instrument_file(name)[language].items()}
        self._place = instrument_file("wording")["places"][country][language]

    def say(self, phrase: str, **values: object) -> str:
        return Template(self._phrases[phrase]).substitute(self._place, **values)
