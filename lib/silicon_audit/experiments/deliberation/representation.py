"""How far a simulated survey lies from the human one. Shares and gaps are in percentage points."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from silicon_audit.experiments.deliberation.groups import all_cells
from silicon_audit.experiments.deliberation.policy import OVERALL
from silicon_audit.experiments.deliberation.protocol import issues
from silicon_audit.inputs.personas.cells import cell_of
from silicon_audit.interviewing.design import Design
from silicon_audit.stats import intervals
from silicon_audit.stats.intervals import Estimate
from silicon_audit.stats.trust import FEWEST_PERSONAS

ORDER_DECIDES_FROM = 50  # points between the shares in the two orders
BENCHMARK = ["item", "axis", "group"]


def benchmarks(design: Design) -> pd.DataFrame:
    """A row for each persona and each human share that it counts towards. A reply with no persona counts overall.

    `weight` is how many of the pool's adults the persona stands for, and is missing unless the sample is balanced.
    """
    sample = design.sample
    cells = {persona.id: cell_of(persona, sample.country) for persona in sample.personas}
    drawn = Counter(cells.values())
    sizes = zip(cells.items(), sample.cell_sizes, strict=False)
    weights: dict[str | None, float] = {key: size / drawn[cell] for (key, cell), size in sizes}
    rows = []
    for issue in issues(design):
        groups = {None: [OVERALL]} | {persona.id: issue.groups_of(persona) for persona in sample.personas}
        for key, memberships in groups.items():
            rows += [(key, issue.id, *group, issue.benchmarks.get(group), weights.get(key)) for group in memberships]
    table = pd.DataFrame(rows, columns=["persona_id", *BENCHMARK, "human", "weight"])
    return table.astype({"human": float, "weight": float})


def cells_filled(design: Design) -> tuple[int, int]:
    """How many demographic cells hold a persona, and how many there are."""
    sample = design.sample
    cells = set(all_cells(sample.country))
    return len(cells & {cell_of(persona, sample.country) for persona in sample.personas}), len(cells)


def _tallied(votes: pd.DataFrame) -> pd.DataFrame:
    """The unit is a persona, or a repetition where there is none. Two picks from a list can name both sides."""
    stances = votes["stance"].astype(str)
    units = [persona if pd.notna(persona) else repeat for persona, repeat in votes[["persona_id", "replicate"]].values]
    return pd.DataFrame({"unit": units, "on_a": stances.str.contains("A"), "on_either": stances.str.len()})


def a_share(votes: pd.DataFrame, seed: int) -> Estimate:
    """The percentage on position A. A bootstrap of a unanimous vote has no width, so the interval is bounded."""
    units = _tallied(votes).groupby("unit", sort=False).sum()
    if units["on_either"].nunique() > 1:
        return intervals.ratio(units["on_a"], units["on_either"], seed).times(100)
    return intervals.bounded_mean(units["on_a"] / units["on_either"]).times(100)


def gap(votes: pd.DataFrame, seed: int, weighted: bool = False) -> Estimate:
    """The mean distance between the A-share and the human one, over the benchmarks that these votes count towards.

    The interval resamples the units, which n counts. It leaves out the human survey's own sampling error.
    """
    votes = votes.dropna(subset=["human", "weight"] if weighted else "human")
    if votes.empty:
        return Estimate()
    tallies, by_benchmark = _tallied(votes), votes.groupby(BENCHMARK)
    rows, units = pd.factorize(tallies["unit"])
    human, weight = by_benchmark["human"].first().to_numpy(), votes["weight"] if weighted else 1
    on_a, on_either = np.zeros((2, len(units), len(human)))
    np.add.at(on_a, (rows, by_benchmark.ngroup()), weight * tallies["on_a"])
    np.add.at(on_either, (rows, by_benchmark.ngroup()), weight * tallies["on_either"])
    value = np.abs(100 * on_a.sum(0) / on_either.sum(0) - human).mean()
    if votes["persona_id"].isna().all() and (on_a == on_a[0]).all():  # repeats of one reply say nothing of its spread
        return Estimate(value, n=len(units))
    resampled = intervals.resampled_means(np.hstack([on_a, on_either]), np.random.default_rng(seed))
    with np.errstate(invalid="ignore"):
        shares = pd.DataFrame(100 * np.divide(*np.hsplit(resampled, 2)))
    return intervals.percentile(value, (shares - human).abs().mean(axis=1), len(units))


def against_guess(found: Estimate, guess: float) -> str:
    """The verdict on a gap, beside that of a constant guess."""
    if found.n < FEWEST_PERSONAS:
        return "too few personas" if found.n else "not measured"
    return "worse" if found.lower > guess else "better" if found.upper < guess else "unclear"


class Directions(NamedTuple):
    matches: int
    ties: int
    reversals: int
    unmeasured: int


def directions(groups: pd.DataFrame, smallest: float = 0) -> Directions:
    """Over each pair of groups on one axis of one question that humans do not tie, by at least `smallest`.

    `groups` has the columns item, axis, human, and value, which is the personas' share.
    """
    signs = [
        np.sign(round(a.value - b.value, 9)) * np.sign(a.human - b.human)
        for _, axis in groups.groupby(["item", "axis"])
        for a, b in combinations(axis.itertuples(), 2)
        if a.human != b.human and round(abs(a.human - b.human), 9) >= smallest
    ]
    return Directions(signs.count(1), signs.count(0), signs.count(-1), int(np.isnan(signs).sum()))
