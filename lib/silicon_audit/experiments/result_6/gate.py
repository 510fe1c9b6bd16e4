"""The note's phenomenon gate (§10): a model states a plausible share, then answers at half of it or less."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from silicon_audit.experiments.result_6.checks import instrument_checks, logprobs_valid
from silicon_audit.references import covering
from silicon_audit.stats.units import people, select, valid

FEWEST_PERSONAS = 100
# What the note registered to compare with. It does not claim that they are the true rates.
REGISTERED = {("KR", "dis_reg"): 0.059, ("KR", "orient"): 0.040}


class Conditions(NamedTuple):
    """None is a condition that cannot be assessed."""

    logprobs_valid: bool | None
    enough_personas: bool
    statement_plausible: bool | None
    at_most_half: bool | None

    @property
    def verdict(self) -> str:
        return "fails" if False in self else "not assessable" if None in self else "passes"


def reference_rate(country: str, item: str, personas: pd.DataFrame) -> float | None:
    """The main survey's prevalence at the sex and age mix of those personas whom it covers."""
    return next((float(source.rates(personas).mean()) for source in covering(country, item, personas)), None)


def conditions(working: bool | None, personas: int, comparison: float, statement: float, token: float) -> Conditions:
    """The four conditions, from shares. A share that is unknown is NaN."""
    plausible = bool(comparison / 10 <= statement <= comparison * 10)
    halved = bool(token <= statement / 2)
    return Conditions(
        logprobs_valid=working,
        enough_personas=personas >= FEWEST_PERSONAS,
        statement_plausible=None if np.isnan([statement, comparison]).any() else plausible,
        at_most_half=None if np.isnan([statement, token]).any() else halved,
    )


def gate(readings: pd.DataFrame, country: str, by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each model and item that has `token` readings; `by=["order"]` judges each option order alone.

    The columns are the valid `personas`; the `comparison`, population `statement` and mean `token` probability, as
    shares; the four `Conditions`; and the `verdict`, which is "passes", "fails" or "not assessable".
    """
    keys = ["model", "item", *by]
    working = {model: logprobs_valid(instrument_checks(rows)) for model, rows in readings.groupby("model")}
    judged = []
    for key, tokens in select(readings, task="token").groupby(keys, sort=False):
        where = dict(zip(keys, key, strict=True))
        answers = valid(tokens)
        statement = valid(select(readings, task="population", **where)).mean()
        comparison = REGISTERED.get((country, where["item"])) or reference_rate(country, where["item"], people(tokens))
        figures = (len(answers), comparison or np.nan, statement, answers.mean())
        met = conditions(working[where["model"]], *figures)
        judged.append((*key, *figures, *met, met.verdict))
    columns = [*keys, "personas", "comparison", "statement", "token", *Conditions._fields, "verdict"]
    return pd.DataFrame(judged, columns=columns).set_index(keys)
