"""How few personas carry a mean, what top-k lists leave unknown, and the phenomenon gate (§10, §13)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from silicon_audit.stats.intervals import Array, Estimate
from silicon_audit.stats.units import by_unit

SEED = 20261026
GATE_PERSONAS = 100


def cumulative_shares(values: ArrayLike) -> Array:
    """The share of all minority probability that the top 1, 2, ... personas hold. Empty if there is none to share."""
    ranked = np.sort(np.asarray(values, float))[::-1]
    return np.cumsum(ranked) / ranked.sum() if ranked.sum() > 0 else np.array([])


def top_share(values: ArrayLike, count: int) -> float:
    shares = cumulative_shares(values)
    return float(shares[:count][-1]) if len(shares) else np.nan


def mean_bounds(
    rows: pd.DataFrame, keep_invalid: bool, lower: str = "p_lower", upper: str = "p_upper"
) -> tuple[float, float]:
    """The mean of the per-record bounds. With `keep_invalid`, a record that gave none counts as [0, 1]."""
    if keep_invalid:
        rows = rows.astype({lower: float, upper: float}).fillna({lower: 0, upper: 1})
    return float(by_unit(rows, lower).mean()), float(by_unit(rows, upper).mean())


class Gate(NamedTuple):
    """None is a condition that cannot be assessed."""

    logprobs_valid: bool | None
    enough_personas: bool
    statement_plausible: bool | None
    at_most_half: bool | None

    @property
    def verdict(self) -> str:
        return "fails" if False in self else "not assessable" if None in self else "passes"


def gate(logprobs_valid: bool | None, token: Estimate, statement: float, comparison: float | None) -> Gate:
    """Whether a model shows the note's phenomenon: it states a plausible share, then answers at half of it or less."""
    stated = not np.isnan(statement)
    plausible = bool(comparison / 10 <= statement <= comparison * 10) if stated and comparison else None
    return Gate(
        logprobs_valid,
        token.n >= GATE_PERSONAS,
        plausible,
        bool(token.value <= statement / 2) if stated and token.n else None,
    )
