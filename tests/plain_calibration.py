"""The algorithm of the note's §9 as a plain loop, one resample at a time: the yardstick for tests and a benchmark."""

import math

import numpy as np


def bisect_with_numpy(log_odds, target):
    return _bisect(lambda shift: np.mean(1 / (1 + np.exp(-log_odds - shift))) - target)


def bisect_with_floats(log_odds, target):
    """In pure Python, as the note prints it."""
    values = log_odds.tolist()
    return _bisect(lambda shift: sum(1 / (1 + math.exp(-value - shift)) for value in values) / len(values) - target)


def _bisect(excess):
    below, above = -60.0, 60.0
    for _ in range(200):
        middle = (below + above) / 2
        if abs(gap := excess(middle)) < 1e-10:
            break
        below, above = (middle, above) if gap < 0 else (below, middle)
    return middle


def _group_means(values, groups):
    sizes = np.bincount(groups)
    return np.bincount(groups, values)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0] / len(groups)


def _distance(q, groups, actual):
    means, shares = _group_means(q, groups)
    return shares @ np.log(np.maximum(means, 1e-12) / actual) ** 2


def calibrate_plainly(p, rates, groups, solve=bisect_with_numpy):
    """The shift, the distance, the permutation p, and each bootstrap resample's (shift, distance)."""
    clipped, n, rng = np.clip(p, 1e-6, 1 - 1e-6), len(p), np.random.default_rng(20261025)
    log_odds = np.log(clipped / (1 - clipped))

    def fit(rows):
        shift = solve(log_odds[rows], rates[rows].mean())
        q, actual = 1 / (1 + np.exp(-log_odds[rows] - shift)), _group_means(rates[rows], groups[rows])[0]
        return shift, _distance(q, groups[rows], actual), q, actual

    shift, observed, q, actual = fit(np.arange(n))
    as_close = sum(_distance(q[rng.permutation(n)], groups, actual) <= observed * (1 + 1e-9) for _ in range(5000))
    return shift, observed, (1 + as_close) / 5001, [fit(rng.integers(0, n, n))[:2] for _ in range(2000)]
