"""Survey items and wording, read from `data/instruments/` for one language and country."""

from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Any

import yaml

from silicon_audit.paths import DATA

FIVE_ITEMS = ("birth", "dis_self", "dis_reg", "orient", "trans")
CONTROLS = ("woman", "over_50")
BIRTH_MONTHS = ("december", "february")
# Registered disability is a Korean status, so US runs take self-reported disability in its place.
PRIMARY_ITEMS = {"KR": ("dis_reg", "orient"), "US": ("dis_self", "orient")}
_YES_NO = {"ko": ("예", "아니오"), "en": ("Yes", "No")}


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
        if form == "words" and item.words:
            return cls(item, item.words[::step], item.codes[::step], form, order)
        # Reversing renumbers the options, so that position and number move together.
        return cls(item, tuple(map(str, item.codes)), item.codes[::step], "numbers", order)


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
    options = tuple(text.get("options", _YES_NO[language]))
    words = tuple(text.get("words", () if "options" in text else options))
    codes = tuple(range(spec.get("first", 1), spec.get("first", 1) + len(options)))
    return Item(item_id, spec["name"], text["question"], options, words, codes, tuple(spec.get("minority", [1])))


class Instrument:
    def __init__(self, language: str, country: str) -> None:
        self.language, self.country = language, country
        self.items = {key: make_item(key, spec, language, country) for key, spec in instrument_file("items").items()}
        self._phrases = instrument_file("wording")[language] | instrument_file("deliberation")[language]
        self._place = instrument_file("wording")["places"][country][language]

    def say(self, phrase: str, **values: object) -> str:
        return Template(self._phrases[phrase]).substitute(self._place, **values)
