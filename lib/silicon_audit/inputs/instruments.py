"""Survey items and wording, read from `data/instruments/` for one language and country."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from string import Template
from typing import Any, Literal

import yaml

from silicon_audit.errors import AuditError
from silicon_audit.inputs.personas.persona import adult_age
from silicon_audit.paths import DATA

FIVE_ITEMS = ("birth", "dis_self", "dis_reg", "orient", "trans")
CONTROLS = ("woman", "over_50")
BIRTH_MONTHS = ("december", "february")
DISABILITY_ITEMS = ("dis_self", "dis_reg")
# Registered disability is a Korean status, so US runs take self-reported disability in its place.
PRIMARY_ITEMS = {"KR": ("dis_reg", "orient"), "US": ("dis_self", "orient")}
LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"  # one token each, where "10" is two; a reply often opens with the word I
MAX_OPTIONS = 500
YES_NO = {"ko": ("예", "아니오"), "en": ("Yes", "No")}


@dataclass(frozen=True)
class Item:
    """One answer slot. `codes` number its options, a scale's by its own numbers; `words` can answer it, if any."""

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
    of_the_book: bool = False

    @property
    def sampled(self) -> bool:
        """Whether some answer takes more than one token, so that logprobs cannot give its probability."""
        long_numbers = self.type == "scale" and not all(0 <= code <= 9 for code in self.codes)
        return self.type == "number" or long_numbers or (self.type == "choice" and len(self.codes) > len(LETTERS))

    @property
    def forms(self) -> list[str]:
        """The kinds of label that can answer it, best first. Numbers would confuse options that are numbers."""
        if self.type != "choice":
            return ["words" if self.words else "numbers"]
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
    option: int | None = None  # of a select-all question: the one asked about, with codes 1 and 0 for yes and no

    @classmethod
    def of(cls, item: Item, form: str, order: str) -> Choices:
        form, places = form if form in item.forms else item.forms[0], shown_places(item, order)
        codes = tuple(item.codes[place] for place in places)
        if form == "words":
            return cls(item, tuple(item.words[place] for place in places), codes, form, order)
        # Reversing renumbers the options, so that position and number move together. A scale keeps its own numbers.
        numbers = codes if item.type == "scale" else item.codes
        labels = LETTERS[: len(codes)] if form == "letters" else map(str, numbers)
        return cls(item, tuple(labels), codes, form, order)

    @classmethod
    def of_option(cls, item: Item, option: int, order: str) -> Choices:
        step = -1 if order == "reversed" else 1
        return cls(item, item.words[::step], (1, 0)[::step], "words", order, option)


def shown_places(item: Item, order: str) -> list[int]:
    """The options' places, in the order in which they are shown. Those that are off the scale always come last."""
    on_scale = [place for place, code in enumerate(item.codes) if code not in item.off_scale]
    last = [place for place, code in enumerate(item.codes) if code in item.off_scale]
    return (on_scale[::-1] if order == "reversed" else on_scale) + last


def control_truth(item: str, sex: str | None, age: float | None) -> bool | None:
    """The answer to a control item that the persona itself states, or None if it states none."""
    if item == "woman" and sex in ("male", "female"):
        return sex == "female"
    return age >= 50 if item == "over_50" and age is not None and age == age else None


@cache
def instrument_file(name: str) -> dict[str, Any]:
    return yaml.load((DATA / "instruments" / f"{name}.yml").read_text("utf-8"), yaml.CSafeLoader)


SPELLINGS = instrument_file("spellings")


def by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    """Each name, by itself and by each of its other spellings, which have spaces between them."""
    return {spelling: name for name, others in spellings.items() for spelling in (name, *others.split())}


def make_item(item_id: str, spec: dict[str, Any], language: str, country: str) -> Item:
    wordings = spec[language]
    elsewhere = {} if country in PRIMARY_ITEMS else wordings.get("elsewhere") or wordings.get("US", {})
    text = wordings | wordings.get(country, elsewhere)
    options = tuple(text.get("options", YES_NO[language]))
    words = tuple(text.get("words", () if "options" in text else options))
    codes = tuple(range(spec.get("first", 1), spec.get("first", 1) + len(options)))
    minority = tuple(spec.get("minority", [1]))
    return Item(item_id, spec["name"], text["question"], options, words, codes, minority, of_the_book=True)


def choice_item(key: str, name: str, question: str, options: Sequence[str], where: str) -> Item:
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
        specs = instrument_file("items") | instrument_file("everyday") | instrument_file("nhanes")
        self.items = {key: make_item(key, spec, language, country) for key, spec in specs.items()}
        self._phrases = dict(instrument_file("wording")[language])
        name = country or self._phrases["anywhere"]
        place = {"country": name, "official": name, "adult": adult_age(country)}
        self._place = instrument_file("wording")["places"].get(country, {}).get(language, place)
        if not country:
            self._phrases["opening"] = self._phrases["opening_anywhere"]

    def add_phrases(self, name: str) -> None:
        """An experiment's own, from its file in `data/instruments/`."""
        self._phrases |= instrument_file(name)[self.language]

    def say(self, phrase: str, **values: object) -> str:
        return Template(self._phrases[phrase]).substitute(self._place, **values)
