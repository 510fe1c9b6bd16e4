"""Small tables of respondents, for tests of the comparison itself."""

from dataclasses import replace

import numpy as np
import pandas as pd

from silicon_audit.auditing.comparison import Comparison
from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.respondents import Respondents


def question(options, key="q", **more):
    texts = tuple("abcdefgh"[:options] if options <= 8 else map(str, range(options)))
    return Item(key, key, "Which?", texts, (), tuple(range(1, options + 1)), (1,) * bool(options), **more)


def people_of(rng, n, shares, weighted=False):
    traits = pd.DataFrame({"sex": rng.choice(["F", "M"], n)})
    weights = rng.gamma(1.5, size=n) if weighted else np.ones(n)
    return Respondents({"q": rng.choice(len(shares), n, p=shares)}, traits, weights, pd.RangeIndex(n).astype(str))


def compared(people, answers, item=None):
    """These answers as the people's own twins' to the question q, by sex."""
    twins = SyntheticSample("twins", replace(people, answers={"q": answers}))
    return Comparison([item or question(people.answers["q"].max() + 1)], [twins], people, ["sex"])
