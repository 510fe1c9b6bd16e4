"""How many personas it takes to see a minority, or to show that part of it is lost. Answers count as 0 or 1."""

import math

import numpy as np
from scipy import special

from silicon_audit.stats.trust import MARGIN

POWER, LEVEL = 0.8, 0.025  # one side of a 95% interval


def to_see_one(prevalence: float) -> int:
    """With a chance of 95%."""
    return math.ceil(math.log(0.05) / math.log1p(-prevalence)) if prevalence < 1 else 1


def to_show_below(limit: float, truth: float) -> int | None:
    """The fewest answers at which an exact interval falls below `limit` with 80% power, if the share is `truth`."""
    if truth >= limit:
        return None
    # For each count of cases, the fewest answers that put its upper limit below `limit`; power peaks at just those.
    for start in range(0, 1_000_000, 1000):
        cases = np.arange(start, start + 1000, dtype=float)
        sizes = np.ceil(special.bdtrin(cases, LEVEL, limit)) if limit < 1 else cases + 1
        if (enough := special.betainc(sizes - cases, cases + 1, 1 - truth) >= POWER).any():
            return int(sizes[enough.argmax()])
    return None


def sample_sizes(prevalence: float, loss: float) -> tuple[int, int | None, int | None]:
    """To see one case, to show any loss, and to show one beyond the audit's margin; None where no n is enough."""
    truth = prevalence * (1 - loss)
    return to_see_one(prevalence), to_show_below(prevalence, truth), to_show_below(prevalence / MARGIN, truth)
