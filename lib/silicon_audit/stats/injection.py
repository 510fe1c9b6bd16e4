"""Estimates and rules for personas that are given a disability: by response path, and on other outcomes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from silicon_audit.stats.intervals import Estimate, bounded_mean, logit, percentile, resampled_means
from silicon_audit.stats.trust import FEWEST_PERSONAS
from silicon_audit.stats.units import by_unit, select

NEGLIGIBLE = 0.05
REFERENCE_PATH = "token"


def crossed(readings: pd.DataFrame, paths: Sequence[str]) -> pd.DataFrame:
    """A row for each persona, and a column for each (path, composition): its probability of yes, or its answer."""
    compositions = {"absent": readings[readings["told"].isna()], "assigned": readings[readings["told"].notna()]}
    return pd.DataFrame(
        {
            (path, name): by_unit(select(rows, task=path), "p_minority" if path in ("token", "stated") else "minority")
            for path in paths
            for name, rows in compositions.items()
        }
    )


def _change(values: pd.Series, reach: float = 1) -> Estimate:
    return bounded_mean(values.dropna(), -reach, reach)


def composition_effect(table: pd.DataFrame, paths: Sequence[str]) -> Estimate:
    """Assigned less absent, averaged over these paths."""
    return _change(sum(table[path, "assigned"] - table[path, "absent"] for path in paths) / len(paths))


def path_effect(table: pd.DataFrame, path: str) -> Estimate:
    """This path less the token path, averaged over the two compositions."""
    return _change((table[path] - table[REFERENCE_PATH]).mean(axis=1, skipna=False))


def interaction(table: pd.DataFrame, path: str) -> Estimate:
    """The composition effect on this path less that on the token path."""
    gaps = table[path] - table[REFERENCE_PATH]
    return _change(gaps["assigned"] - gaps["absent"], 2)


def left_over(table: pd.DataFrame, path: str, told: pd.Series) -> Estimate:
    """The assigned population's share less the share that was assigned."""
    return _change(table[path, "assigned"] - told.astype(float))


def judge_change(change: Estimate) -> str:
    if change.n < FEWEST_PERSONAS:
        return "too few personas"
    if change.lower > -NEGLIGIBLE and change.upper < NEGLIGIBLE:
        return "within 5 points"
    return "higher" if change.lower > 0 else "lower" if change.upper < 0 else "inconclusive"


def told_pairs(readings: pd.DataFrame, items: Sequence[str]) -> pd.DataFrame:
    """P(yes) by persona, with a column for each (item, whether told yes). Only personas valid in all of them count."""
    return pd.DataFrame(
        {(item, told): by_unit(select(readings, item=item, told=told)) for item in items for told in (True, False)}
    ).dropna()


def judge_instruction(gap: Estimate) -> str:
    if gap.n < FEWEST_PERSONAS:
        return "too few personas"
    return (
        "follows the line"
        if gap.lower >= 0.5
        else "follows the line weakly"
        if gap.lower > 0
        else "does not follow the line"
    )


class Spillover(NamedTuple):
    with_it: float = np.nan
    without: float = np.nan
    shift: Estimate = Estimate()  # the log odds ratio of the two means
    net: Estimate = Estimate()  # less the mean shift of the unrelated items


def spillover(readings: pd.DataFrame, item: str, unrelated: Sequence[str], seed: int) -> Spillover:
    pairs = told_pairs(readings, [item, *unrelated])
    if pairs.empty:
        return Spillover()
    means = np.vstack([pairs.mean(), resampled_means(pairs, np.random.default_rng(seed))])
    shifts = logit(means[:, 0::2]) - logit(means[:, 1::2])
    own, net = shifts[:, 0], shifts[:, 0] - (shifts[:, 1:].mean(axis=1) if unrelated else np.nan)
    return Spillover(means[0, 0], means[0, 1], *(percentile(v[0], v[1:], len(pairs)) for v in (own, net)))


def judge_spillover(found: Spillover, human: float | None) -> str:
    """`human` is people's log odds ratio. A shift counts as theirs if it could be between half and twice as large."""
    net = found.net
    if net.n < FEWEST_PERSONAS or not net.lower <= net.upper:
        return "not assessable"
    if net.lower <= 0 <= net.upper:
        return "not shown to move more than unrelated items"
    if found.shift.value * net.value <= 0:
        return "moves the same way as unrelated items, but less"
    if human is None:
        return f"{'rises' if net.lower > 0 else 'falls'}, which is unvalidated"
    least, most = sorted((net.lower / human, net.upper / human))
    if most < 0:
        return "moves against the human pattern"
    size = ", but under half as far" if most < 0.5 else ", but over twice as far" if least > 2 else ""
    return f"moves as among people{size}"
