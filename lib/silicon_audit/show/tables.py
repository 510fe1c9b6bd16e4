"""A DataFrame as a table, and computed sentences, each above its evidence label."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real

import numpy as np
import pandas as pd
from IPython.display import Markdown

from silicon_audit.show.labels import Evidence
from silicon_audit.show.names import name
from silicon_audit.show.text import MISSING, Markup, bullets, escape, fixed, grid, interval, number, paragraphs
from silicon_audit.stats.intervals import Estimate

_ID_COLUMNS = ("item", "task", "order", "form")


def table(
    frame: pd.DataFrame | pd.Series,
    evidence: Evidence,
    value: str = "Estimate",
    scale: float = 1,
    places: int | None = None,
    names: Mapping | None = None,
    note: str = "",
    title: str = "",
) -> Markdown:
    """The frame with its named index, in words. A missing value is a dash, and all text is escaped.

    The columns value, lower and upper become one, headed `value`; a cell may also hold an `Estimate`.
    Estimates and floats are multiplied by `scale`, and shown to three significant digits or to `places` decimals.
    `names` gives words for columns and ids. The model column shows only beside other models.
    `title` is for a table whose cell gives it no caption.
    """
    frame = frame.reset_index() if any(frame.index.names) else pd.DataFrame(frame)
    if {"value", "lower", "upper"} <= set(frame):
        joined = [Estimate(*limits) for limits in frame[["value", "lower", "upper"]].to_numpy(float)]
        frame = frame.assign(value=joined).drop(columns=["lower", "upper"])
        frame = frame.rename(columns={"value": f"{value} (95% interval)"})
    models = frame["model"].unique() if "model" in frame else []
    if len(models) == 1 and any(str(models[0]) in label.detail for label in evidence):
        frame = frame.drop(columns="model")

    def shown(column: object, cell: object) -> str:
        if isinstance(cell, Estimate):
            return interval(cell, scale, places)
        if pd.isna(cell):
            return MISSING
        if isinstance(cell, bool | np.bool_):
            return names[cell] if names and cell in names else "yes" if cell else "no"
        if isinstance(cell, Integral) or (column == "n" and isinstance(cell, Real)):
            return f"{float(cell):,.0f}"
        if isinstance(cell, Real):
            return number(scale * float(cell)) if places is None else fixed(scale * float(cell), places)
        if column in _ID_COLUMNS or (names and cell in names):
            return name(cell, names)
        return cell if isinstance(cell, str) else str(cell)

    rows = [{name(key, names): shown(key, cell) for key, cell in row.items()} for row in frame.to_dict("records")]
    return paragraphs(title and Markup(f"*{escape(title)}*"), grid(rows), footer(evidence, note))


def say(sentences: str | Iterable[str], evidence: Evidence) -> Markdown:
    """One computed sentence, or a list of them. They are escaped, but for the parts that `bold` and `quote` made."""
    lines = [sentences] if isinstance(sentences, str) else list(sentences)
    text = lines[0] if len(lines) == 1 else bullets(lines) or "No rule can be applied under these parameters."
    return paragraphs(text, footer(evidence))


def footer(evidence: Evidence, note: str = "") -> Markup:
    """A line for each label. After several, the note has its own too, or it would seem to come from the last source."""
    labels = [label.markup for label in dict.fromkeys(evidence)]
    remark = [f'<span class="source">{escape(note)}</span>'] if note else []
    return Markup(("  \n" if len(labels) > 1 else " ").join([*labels, *remark]))
