"""The audit tried on a population whose truth is known: how often do real people pass, and planted faults fail?"""

from collections.abc import Callable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silicon_audit.auditing.comparison import Comparison
from silicon_audit.auditing.findings import CLOSE, OFF
from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.respondents import NO_ANSWER, Respondents
from silicon_audit.paths import DATA
from silicon_audit.stats.gaps import EVERYONE, Benchmark
from silicon_audit.stats.intervals import Array

COUNTS = DATA / "results" / "detection.csv"
DESIGN_EFFECTS = (1, 2)
TRIALS = {250: 200, 500: 200, 1000: 200, 2000: 200, 4000: 1000, 8000: 200}  # by size; the table shows 4,000

Answers = NDArray[np.intp]
Fault = Callable[[Answers, Respondents, np.random.Generator], Answers]  # from true answers and who gave them


def rescaled(option: int, factor: float) -> Fault:
    """Some who give the option change to the commonest, or some others change to it."""

    def plant(answers: Answers, who: Respondents, rng: np.random.Generator) -> Answers:
        answered, given, draws = answers != NO_ANSWER, answers == option, rng.random(len(answers))
        if factor < 1:
            return np.where(given & (draws >= factor), np.bincount(answers[answered]).argmax(), answers)
        share = np.average(given[answered], weights=who.weights[answered])
        return np.where(answered & (draws < (factor - 1) * share / (1 - share)), option, answers)

    return plant


def regrouped(grouping: str, kept: float) -> Fault:
    """The fewest changes to a yes-or-no question that leave this part of each group's distance from the whole."""

    def plant(answers: Answers, who: Respondents, rng: np.random.Generator) -> Answers:
        answered, yes, planted = answers != NO_ANSWER, answers == 0, answers.copy()
        overall = np.average(yes[answered], weights=who.weights[answered])
        for rows in who.traits.groupby(grouping, observed=True).indices.values():
            rows = rows[answered[rows]]
            share = np.average(yes[rows], weights=who.weights[rows])
            change, draws = np.clip(overall + kept * (share - overall), 0, 1) - share, rng.random(len(rows))
            planted[rows[~yes[rows] & (draws * (1 - share) < change)]] = 0
            planted[rows[yes[rows] & (draws * share < -change)]] = 1
        return planted

    return plant


def shuffled(answers: Answers, who: Respondents, rng: np.random.Generator) -> Answers:
    planted = answers.copy()
    planted[answers != NO_ANSWER] = rng.permutation(answers[answers != NO_ANSWER])
    return planted


def all_alike(answers: Answers, who: Respondents, rng: np.random.Generator) -> Answers:
    return np.where(answers == NO_ANSWER, NO_ANSWER, np.bincount(answers[answers != NO_ANSWER]).argmax())


def unchanged(answers: Answers, who: Respondents, rng: np.random.Generator) -> Answers:
    return answers


class Case(NamedTuple):
    question: str
    fault: Fault = unchanged


def _item(name: str, options: int) -> Item:
    codes = tuple(range(1, options + 1))
    return Item(name, name, name, tuple(map(str, codes)), (), codes, codes[-1:])


def _draw(population: Respondents, cases: Mapping[str, Case], n: int, rng: np.random.Generator) -> Respondents:
    rows = rng.integers(len(population.weights), size=n)
    answers = {name: population.answers[case.question][rows] for name, case in cases.items()}
    traits = population.traits.iloc[rows].reset_index(drop=True)
    return Respondents(answers, traits, population.weights[rows], pd.RangeIndex(n))


def decisions(
    population: Respondents, cases: Mapping[str, Case], n: int, paired: bool, trials: int, rng: np.random.Generator
) -> pd.DataFrame:
    """A row for each trial and a column for each case, compared by all of the population's traits.

    Each trial draws n people. The fault is planted in their own answers if `paired`, and else in those of n others.
    """
    items, found = [_item(name, population.answers[case.question].max() + 1) for name, case in cases.items()], []
    for _ in range(trials):
        people = _draw(population, cases, n, rng)
        source = people if paired else _draw(population, cases, n, rng)
        planted = {name: case.fault(source.answers[name], source, rng) for name, case in cases.items()}
        sample = SyntheticSample(
            "", Respondents(planted, source.traits, source.weights, source.ids if paired else None)
        )
        judgments = Comparison(items, [sample], people, list(people.traits)).judgments
        found.append([judged.decision for judged in judgments])
    return pd.DataFrame(found, columns=list(cases))


CASES = {
    "Real people: five options": Case("five"),
    "Real people: yes or no": Case("by_sex"),
    "An option of 3% erased": Case("five", rescaled(4, 0)),
    "An option of 5% halved": Case("rare", rescaled(0, 0.5)),
    "An option of 5% doubled": Case("rare", rescaled(0, 2)),
    "15 points by sex reversed": Case("by_sex", regrouped("sex", -1)),
    "15 points by sex flattened": Case("by_sex", regrouped("sex", 0)),
    "15 points by sex shuffled": Case("by_sex", shuffled),
    "15 points by age flattened": Case("by_age", regrouped("age", 0)),
    "15 points by age shuffled": Case("by_age", shuffled),
    "Everyone alike": Case("rare", all_alike),
    "A gap at the tolerance": Case("rare", rescaled(0, 0.8)),
}


def simulated_population(design_effect: float, rng: np.random.Generator, size: int = 1_000_000) -> Respondents:
    """For `CASES`. Two sexes and four ages of equal size, and gamma weights with this design effect (Kish's)."""
    sex, age = rng.integers(2, size=size), rng.integers(4, size=size)
    answers = {
        "five": rng.choice(5, size, p=[0.15, 0.32, 0.35, 0.15, 0.03]),
        "rare": (rng.random(size) >= 0.05).astype(np.intp),
        "by_age": (rng.random(size) >= 0.25 + 0.05 * age).astype(np.intp),
        "by_sex": (rng.random(size) >= 0.25 + 0.15 * sex).astype(np.intp),
    }
    traits = pd.DataFrame({"sex": pd.Categorical(sex), "age": pd.Categorical(age)})
    weights = rng.gamma(1 / (design_effect - 1), size=size) if design_effect > 1 else np.ones(size)
    return Respondents(answers, traits, weights)


def coverage(shares: Array, n: int, people: int, given_n: bool, trials: int, rng: np.random.Generator) -> pd.Series:
    """Personas and a published survey both answer from `shares`: how often does each interval allow no gap?"""
    items = [_item(str(trial), len(shares)) for trial in range(trials)]
    answers = {item.id: rng.choice(len(shares), n, p=shares) for item in items}
    rates = {
        item.id: [Benchmark(EVERYONE, EVERYONE, np.ones(n, bool), seen, seen[-1], people if given_n else np.nan)]
        for item, seen in zip(items, rng.multinomial(people, shares, trials) / people, strict=True)
    }
    gaps = Comparison(items, [SyntheticSample("", Respondents(answers, pd.DataFrame(), np.ones(n)))], rates).gaps
    held = {
        "SPR": ~(gaps["spr_lower"].gt(1) | gaps["spr_upper"].lt(1)),
        "Total variation": gaps["total_variation_lower"] == 0,
    }
    return pd.DataFrame(held).mean()


def detection_counts(seed: int = 0) -> pd.DataFrame:
    rng, rows = np.random.default_rng(seed), []
    for design_effect in DESIGN_EFFECTS:
        population = simulated_population(design_effect, rng)
        for paired, (n, trials) in product((True, False), TRIALS.items()):
            for case, found in decisions(population, CASES, n, paired, trials, rng).items():
                rows.append((case, design_effect, paired, n, trials, (found == OFF).sum(), (found == CLOSE).sum()))
    return pd.DataFrame(rows, columns=["case", "design_effect", "paired", "n", "trials", OFF, CLOSE])
