"""Repairs that need no retraining, each estimating an age group or a question whose true rate it was not given.

`answers` has a row for each persona and question: people's `rate`, and the model's probabilities in `PROBABILITIES`.
`weights` has a column for each of those rows, and a row for each resample.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from silicon_audit.inputs.personas.persona import uniform_draw
from silicon_audit.references import Reference
from silicon_audit.stats.calibration import fit_shifts
from silicon_audit.stats.intervals import Array, logit

PROBABILITIES = ["token", "stated", "sampled", "told_yes", "told_no"]
# The columns that each method reads.
NEEDS = {
    "no_model": ["rate"],
    "unrepaired": ["token"],
    "sampled": ["sampled"],
    "token_shift": ["token"],
    "stated_shift": ["stated"],
    "by_group": ["token"],
    "injection": ["told_yes", "told_no"],
}
HeldOut = dict[str, dict[str, Array]]  # by what is held out, then by method or "people": an estimate for each resample
_SAMPLING_SEED = -3  # no sample's seed is negative


def sample_answers(stated: pd.Series) -> pd.Series:
    """1 or 0, drawn with each stated probability. The draw depends on the persona and the item alone."""
    keys = stated.index.to_frame()
    draws = [uniform_draw(key, _SAMPLING_SEED) for key in keys["persona_id"] + ":" + keys["item"]]
    return (stated > np.array(draws)).astype(float).where(stated.notna())


def with_rates(answers: pd.DataFrame, sources: Mapping[str, Reference], disability: str) -> pd.DataFrame:
    """With people's `rate` at each persona's sex and age, and its `disability_rate` and `age_group`; NaN if unknown."""
    rated = answers.assign(rate=np.nan, disability_rate=np.nan, age_group=None)
    for item, source in sources.items():
        rated["rate"] = rated["rate"].mask(rated.index.get_level_values("item") == item, source.rates(answers))
    if given := sources.get(disability):
        rated["disability_rate"] = given.rates(answers)
        rated["age_group"] = np.array(given.age_bands)[given.age_group(answers)]
    return rated


@dataclass(frozen=True)
class Part:
    """Some of the answers, with their weights."""

    answers: pd.DataFrame
    weights: Array

    def where(self, kept: pd.Series) -> Part:
        return Part(self.answers[kept], self.weights[:, kept.to_numpy()])

    def mean(self, values: pd.Series | Array) -> Array:
        """Missing values leave the denominator."""
        known = np.isfinite(data := np.asarray(values, float))
        with np.errstate(invalid="ignore", divide="ignore"):
            return (self.weights * np.where(known, data, 0)).sum(axis=1) / (self.weights * known).sum(axis=1)

    @property
    def rate(self) -> Array:
        return self.mean(self.answers["rate"])

    def shift(self, column: str) -> Array:
        """What must be added to every log-odds for these answers to average people's rate."""
        valid = self.where(self.answers[column].notna())
        shifts, totals = np.full(len(self.weights), np.nan), valid.weights.sum(axis=1)
        if (usable := totals > 0).any():
            log_odds, targets = logit(valid.answers[column]), valid.rate[usable]
            start = float(logit(targets.mean()) - log_odds.mean())
            shares = valid.weights[usable] / totals[usable, None]
            shifts[usable], _ = fit_shifts(np.exp(log_odds), shares, targets, start)
        return shifts

    def shifted(self, column: str, shifts: Array) -> Array:
        return self.mean(special.expit(shifts[:, None] + logit(self.answers[column])))

    def as_they_are(self) -> dict[str, Array]:
        answers = self.answers
        return {
            "people": self.rate,
            "unrepaired": self.mean(answers["token"]),
            "sampled": self.mean(answers["sampled"]),
        }


def by_age(answers: pd.DataFrame, weights: Array) -> HeldOut:
    """Each `age_group` of one question is held out in turn. Their names must sort from young to old."""
    everyone, groups = Part(answers, weights), sorted(answers["age_group"].unique())
    parts = [everyone.where(answers["age_group"] == group) for group in groups]
    shifts, found = [part.shift("token") for part in parts], {}
    for place, (group, held) in enumerate(zip(groups, parts, strict=True)):
        rest = everyone.where(answers["age_group"] != group)
        neighbours = [shift for other, shift in enumerate(shifts) if abs(other - place) == 1]
        told_yes, told_no = held.mean(held.answers["told_yes"]), held.mean(held.answers["told_no"])
        found[group] = held.as_they_are() | {
            "no_model": rest.rate,
            "token_shift": held.shifted("token", rest.shift("token")),
            "stated_shift": held.shifted("stated", rest.shift("stated")),
            "by_group": held.shifted("token", np.mean(neighbours, axis=0)),
            "injection": rest.rate * told_yes + (1 - rest.rate) * told_no,
        }
    return found


def by_question(answers: pd.DataFrame, weights: Array) -> HeldOut:
    """Each `item` is held out in turn, and takes the mean of the others' shifts.

    Injection gives each persona a disability with the chance `disability_rate`, and is told nothing of the item.
    """
    everyone = Part(answers, weights)
    parts = {item: everyone.where(answers["item"] == item) for item in answers["item"].unique()}
    known = {item: np.array([part.rate, part.shift("token"), part.shift("stated")]) for item, part in parts.items()}
    found = {}
    for item, held in parts.items():
        rate, token_shift, stated_shift = np.mean([known[other] for other in parts if other != item], axis=0)
        rows, chance = held.answers, held.answers["disability_rate"]
        found[item] = held.as_they_are() | {
            "no_model": rate,
            "token_shift": held.shifted("token", token_shift),
            "stated_shift": held.shifted("stated", stated_shift),
            "injection": held.mean(chance * rows["told_yes"] + (1 - chance) * rows["told_no"]),
        }
    return found
