"""One theme for every figure, in colours that stay apart for colour-blind readers (Okabe and Ito)."""

import logging
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager, ticker
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from silicon_audit.publishing.fonts import font_files
from silicon_audit.show.labels import Evidence
from silicon_audit.show.names import name

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
GREY = "#555555"
WIDTH = 5  # inches, so that 10-point labels can be read on a phone
_MARKERS = "osD^PX"

for _font in font_files():  # users name things in Korean too
    font_manager.fontManager.addfont(_font)
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it warns that Nanum's bold is only semibold
sns.set_theme(
    style="whitegrid",
    palette=list(COLOURS),
    rc={
        "font.size": 10, "axes.labelsize": 10, "axes.titlesize": 10.5, "xtick.labelsize": 10, "ytick.labelsize": 10,
        "legend.fontsize": 10, "legend.frameon": False, "axes.titlelocation": "left", "axes.titleweight": "bold",
        "axes.spines.top": False, "axes.spines.right": False, "grid.color": "#E8E8E8", "figure.dpi": 110,
        "savefig.dpi": 200, "figure.constrained_layout.hspace": 0.07,
        "font.family": ["DejaVu Sans", "NanumGothic"],
        "text.parse_math": False,  # a model's name is text, whatever signs it holds
    },
)  # fmt: skip


def panels(count: int = 1, height: float = 2.4, columns: int = 1, **sharing: Any) -> list[Axes]:
    """The axes of a new figure, one under another unless `columns` says 2. `height` is in inches for each row."""
    count = max(count, 1)
    rows = -(-count // columns)
    size = (WIDTH, height * rows + 1)
    _, grid = plt.subplots(rows, columns, figsize=size, squeeze=False, layout="constrained", **sharing)
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def figure(axes: Axes | list[Axes], evidence: Evidence, legend_columns: int = 2) -> Figure:
    """The finished figure of these axes: one legend, and the evidence labels, which then travel with the image."""
    picture: Any = (axes[0] if isinstance(axes, list) else axes).figure
    entries: dict[str, Any] = {}
    for panel in picture.axes:
        entries |= {label: handle for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)}
        if legend := panel.get_legend():
            legend.remove()
    if entries:
        picture.legend(list(entries.values()), list(entries), loc="outside upper left", ncols=legend_columns)
    lines = [textwrap.fill(f"{label.kind.upper()}: {label.detail}", 68) for label in dict.fromkeys(evidence)]
    picture.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=9, color=GREY)
    plt.close(picture)  # the cell shows the returned figure, once
    return picture


def dots(
    axes: Axes, frame: pd.DataFrame, y: str, hue: str | None = None, scale: float = 1, names: Mapping | None = None
) -> None:
    """A point and its interval for each row of a frame with the columns value, lower and upper.

    Seaborn draws only the intervals that it computes itself. Each `hue` has a colour and a marker.
    """
    places = {key: place for place, key in enumerate(frame[y].unique())}
    series = list(frame.groupby(hue, sort=False)) if hue else [(None, frame)]
    for index, (key, rows) in enumerate(series):
        heights = [places[row] + 0.6 * (index - (len(series) - 1) / 2) / len(series) for row in rows[y]]
        colour, marker = COLOURS[index % len(COLOURS)], _MARKERS[index % len(_MARKERS)]
        label = None if key is None else str(key) if hue == "model" else name(key, names)
        axes.hlines(heights, scale * rows["lower"], scale * rows["upper"], color=colour, linewidth=1.3)
        axes.plot(scale * rows["value"], heights, marker, color=colour, markersize=5.5, label=label)
    words = [str(key) if y == "model" else name(key, names) for key in places]
    axes.set_yticks(range(len(places)), [textwrap.fill(text, 20) for text in words])
    axes.set_ylim(max(len(places), 1) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    if frame["value"].isna().all():
        axes.text(0.5, 0.5, "Nothing was measured.", transform=axes.transAxes, ha="center", color=GREY)


def log_axis(axes: Axes, which: str = "x") -> None:
    """A log scale with plain numbers. A panel with nothing above zero keeps its linear one."""
    limits = getattr(axes.dataLim, f"interval{which}")
    least = getattr(axes.dataLim, f"minpos{which}")
    if np.isfinite(least) and limits[1] > 0:
        getattr(axes, f"set_{which}scale")("log")
        axis = getattr(axes, f"{which}axis")
        axis.set_major_locator(ticker.LogLocator(subs=(1,) if limits[1] / least > 40 else (1, 2, 5), numticks=7))
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(ticker.NullFormatter())
