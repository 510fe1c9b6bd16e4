"""How one question's error rate is split among its tests: a weighted Bonferroni bound.

The weights rest on the blend of both samples that is uncorrelated with their gap, so they bias no test
(Roeder and Wasserman, 2009).
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from silicon_audit.stats.intervals import Array

ERROR_RATE = 0.05
# The fixed split. Contrasts rest on four shares each, and so need more than groups do.
FOR_OPTIONS, FOR_CONTRASTS, FOR_GROUPS = 0.5, 0.4, 0.1
FIXED = 0.2  # the fixed split's own claim, and the least part that it keeps
DECIDING = 3.0  # standard errors beyond the tolerance: a fault much nearer is missed anyway, and one much further found


class Split(NamedTuple):
    """Parts of the error rate, which add up to 1."""

    options: Array  # for each
    leading: Array  # for each grouping's leading contrast, beside its part of `contrasts`
    contrasts: float
    groups: float


def claim(excess: Array) -> Array:
    """From 0 to 1, for a test whose fault would lie this many standard errors beyond the tolerance."""
    return np.where(np.isnan(excess), 0, np.exp(-((excess - DECIDING) ** 2) / 2))


def split(options: Array, leading: Array, has_groups: bool) -> Split:
    """From the claims of the options, and of each grouping's leading contrast. Each kind claims as its strongest."""
    kinds = np.array([FOR_OPTIONS, FOR_CONTRASTS * bool(len(leading)), FOR_GROUPS * has_groups])
    options, leading = (claims * claims.max(initial=0) / (claims.sum() or 1) for claims in (options, leading))
    claimed = options.sum() + leading.sum()
    fixed = max(FIXED / (FIXED + claimed), FIXED)
    for_options, for_contrasts, for_groups = (fixed * kinds / kinds.sum()).tolist()
    for_a_claim = (1 - fixed) / (claimed or 1)
    return Split(
        for_options / max(len(options), 1) + for_a_claim * options, for_a_claim * leading, for_contrasts, for_groups
    )


def critical_z(error_rate: Array, band: Array) -> Array:
    """For a test that can fail on either side of a band, which is `band` standard errors wide.

    A true gap at one edge of a wide band almost never shows beyond the other, so the rate need not be halved.
    """
    one_sided = -special.ndtri(error_rate)
    return -special.ndtri(error_rate / (1 + special.ndtr(-one_sided - band) / error_rate))
