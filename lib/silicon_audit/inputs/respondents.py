"""A table of answers with a row for each respondent, real or synthetic: what the audit compares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NO_ANSWER = -1


@dataclass(frozen=True)
class Respondents:
    """`answers` holds an array for each item's id, with a row for each respondent, in one of these shapes.

    - One given option: small integers, its position in `Item.options` from 0, or `NO_ANSWER`.
    - A number: floats, or NaN.
    - Probabilities, or a select-all question's ticks: floats with a column for each option, or a row of NaN.
    """

    answers: dict[str, NDArray[Any]]
    traits: pd.DataFrame  # the columns that describe them, such as sex and age, with values as labels
    weights: NDArray[np.float64]
    ids: pd.Index | None = None  # as text; rows of two tables are paired where these match
