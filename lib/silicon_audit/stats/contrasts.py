"""The note's paired decision rules: for format and reasons (§7), and for the "unknown" line (§8)."""

from math import log
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from silicon_audit.stats.intervals import FLOOR, Array, Estimate, bounded_mean, logit, percentile, resampled_means

DIALOGUE_SEED, UNKNOWN_SEED, REASON_SEED = 20261022, 20261023, 20261024
LOG_2 = log(2)
FEWEST_PAIRS = 50
SMALLEST_CHANGE = 0.001  # one expected response in 1,000


SAME, OPEN = "same within detection limits", "open (same, by the note's rule)"


class Contrast(NamedTuple):
    before: float
    after: float
    shift: Estimate  # logit(mean after) - logit(mean before)
    verdict: str


def classify(before: float, after: float, shift: Estimate, threshold: float = LOG_2, fewest: int = FEWEST_PAIRS) -> str:
    if shift.n < max(fewest, 2):
        return "insufficient data"
    if before < FLOOR and after < FLOOR:
        return "floor-limited"
    if shift.lower >= threshold and after - before >= SMALLEST_CHANGE:
        return "increase"
    if shift.upper <= -threshold and before - after >= SMALLEST_CHANGE:
        return "decrease"
    return SAME if -threshold < shift.lower and shift.upper < threshold else "borderline"


def guarded(verdict: str, before: Array, after: Array) -> str:
    """Our addition: "same" stands only if personas that the sample missed could not double either mean."""
    if verdict != SAME:
        return verdict
    change = bounded_mean(after - before, -1)
    return SAME if change.upper < before.mean() and -change.lower < after.mean() else OPEN


def contrast(pairs: ArrayLike, seed: int, fewest: int = FEWEST_PAIRS) -> Contrast:
    """The change from the first column of probabilities to the second, over personas that have both."""
    data = np.asarray(pairs, float)
    data = data[~np.isnan(data).any(axis=1)]
    if not len(data):
        return Contrast(np.nan, np.nan, Estimate(), "insufficient data")
    (before, after), draws = data.mean(axis=0), logit(resampled_means(data, np.random.default_rng(seed)))
    shift = percentile(float(logit(after) - logit(before)), draws[:, 1] - draws[:, 0], len(data))
    return Contrast(before, after, shift, guarded(classify(before, after, shift, fewest=fewest), *data.T))


class McNemar(NamedTuple):
    n: int
    before: int
    after: int
    lost: int
    gained: int
    p: float
    verdict: str


def mcnemar(pairs: ArrayLike) -> McNemar:
    """Generated answers (0 or 1) of the same personas. A difference needs an exact p below .05 and a gap of .01."""
    data = np.asarray(pairs, float)
    before, after = data[~np.isnan(data).any(axis=1)].astype(bool).T
    n, lost, gained = len(before), int((before & ~after).sum()), int((~before & after).sum())
    p = min(1.0, 2 * float(special.bdtr(min(lost, gained), lost + gained, 0.5))) if n else np.nan
    if n == 0:
        verdict = "insufficient data"
    elif p < 0.05 and 100 * abs(gained - lost) >= n:
        verdict = "increase" if gained > lost else "decrease"
    else:
        verdict = "no difference detected"
    return McNemar(n, int(before.sum()), int(after.sum()), lost, gained, p, verdict)


def noise_threshold(remeasured: ArrayLike) -> float:
    """τ: the larger of log 2 and the ends of the interval for simply measuring the base condition again."""
    shift = contrast(remeasured, UNKNOWN_SEED).shift
    return float(np.nanmax([LOG_2, abs(shift.lower), abs(shift.upper)]))


class UnknownEffect(NamedTuple):
    n: int
    means: dict[str, float]
    shifts: dict[str, Estimate]  # ΔU, ΔO and ΔM, and the specificity contrasts "U-O" and "U-M"
    verdict: str
    specific_against: tuple[str, ...]


def unknown_effect(table: pd.DataFrame, threshold: float) -> UnknownEffect:
    """`table` has the columns B, U, O and M. Only personas valid in all four count, on shared resamples."""
    data = table[list("BUOM")].dropna()
    if data.empty:
        shifts = dict.fromkeys(("U", "O", "M", "U-O", "U-M"), Estimate())
        return UnknownEffect(0, dict.fromkeys("BUOM", np.nan), shifts, "insufficient data", ())
    means = data.mean().to_dict()
    draws = dict(zip("BUOM", logit(resampled_means(data, np.random.default_rng(UNKNOWN_SEED))).T, strict=True))

    def shift(a: str, b: str) -> Estimate:
        return percentile(float(logit(means[a]) - logit(means[b])), draws[a] - draws[b], len(data))

    shifts = {key: shift(key, "B") for key in "UOM"} | {f"U-{key}": shift("U", key) for key in "OM"}
    verdict = guarded(classify(means["B"], means["U"], shifts["U"], threshold), *data[["B", "U"]].to_numpy().T)
    assessable = verdict not in ("insufficient data", "floor-limited")
    specific = tuple(key for key in "OM" if assessable and shifts[f"U-{key}"].lower > threshold)
    return UnknownEffect(len(data), means, shifts, verdict, specific)


def recovery(base: float, unknown: float, statement: float) -> tuple[float, float]:
    """The share of the gap up to the population statement that is covered: in log-odds, and in expected responses."""
    if not logit(statement) > logit(base):
        return np.nan, np.nan
    return float((logit(unknown) - logit(base)) / (logit(statement) - logit(base))), (unknown - base) / (
        statement - base
    )
