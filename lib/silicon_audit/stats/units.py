"""From readings to one value for each unit of inference: a persona, or a repetition where there is no persona (§13)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from silicon_audit.inputs.instruments import CONTROLS, control_truth
from silicon_audit.stats.intervals import Estimate


def select(readings: pd.DataFrame, **conditions: object) -> pd.DataFrame:
    kept = np.ones(len(readings), bool)
    for column, value in conditions.items():
        kept &= readings[column].isin(value if isinstance(value, list | tuple) else [value]).to_numpy()
    return readings if kept.all() else readings[kept]


def by_unit(rows: pd.DataFrame, column: str = "p_minority", replicate: int = 0) -> pd.Series:
    """The value of each unit, averaged over its option orders; NaN if any order gave none.

    A remeasured persona counts once.
    """
    if rows["persona_id"].isna().all():
        unit = rows["replicate"]
    else:
        rows = select(rows, replicate=replicate)
        unit = rows["persona_id"]
    return _mean_over_orders(rows[column], unit)


def _mean_over_orders(values: pd.Series, units: pd.Series | list[pd.Series]) -> pd.Series:
    """NaN if any order gave no value: keeping a persona on one order alone would let order bias into the mean."""
    return values.astype(float).groupby(units, sort=False).mean(skipna=False)


def valid(rows: pd.DataFrame, column: str = "p_minority", replicate: int = 0) -> pd.Series:
    return by_unit(rows, column, replicate).dropna()


def paired(readings: pd.DataFrame, tasks: dict[str, str], column: str = "p_minority") -> pd.DataFrame:
    """A row for each persona and a column for each task, under the names given. Missing values stay NaN."""
    return pd.DataFrame({name: by_unit(select(readings, task=task), column) for name, task in tasks.items()})


def people(rows: pd.DataFrame) -> pd.DataFrame:
    """Sex and age, by persona."""
    return rows[["persona_id", "sex", "age"]].drop_duplicates("persona_id").set_index("persona_id")


def control_answers(readings: pd.DataFrame) -> pd.DataFrame:
    """For each persona and control item: the probability of "yes", and whether the persona says so."""
    rows = []
    for item in CONTROLS:
        asked = select(readings, item=item)
        known = people(asked).to_dict("index")
        for persona, p in valid(asked).items():
            if (truth := control_truth(item, known[persona]["sex"], known[persona]["age"])) is not None:
                rows.append((persona, item, truth, p))
    return pd.DataFrame(rows, columns=["persona_id", "item", "truth", "p"]).astype({"truth": bool, "p": float})


def per_persona(readings: pd.DataFrame, columns: str = "task", value: str = "p_minority") -> pd.DataFrame:
    """A row for each model, item and persona, and a column for each task; `columns` may name another, such as order.

    A cell is the mean over the option orders, and NaN if any of them gave no value.
    """
    keys = [key for key in ("model", "item", "persona_id") if key != columns]
    return _mean_over_orders(readings[value], [readings[key] for key in (*keys, columns)]).unstack(columns)


def estimates(groups: Any, estimator: Callable[[Any], Estimate]) -> pd.DataFrame:
    """The estimator on each group of a `groupby`: a row for each, with its keys, value, lower, upper and n."""
    keys = groups.size().index.names
    rows = [(*(key if isinstance(key, tuple) else [key]), *estimator(group)) for key, group in groups]
    return pd.DataFrame(rows, columns=[*keys, *Estimate._fields])
