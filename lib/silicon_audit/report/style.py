"""One theme for every figure, in colours that stay apart for colour-blind readers (Okabe and Ito)."""

import logging
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import font_manager, ticker
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from silicon_audit.publishing.fonts import font_folder
from silicon_audit.stats.intervals import Estimate

BLUE, ORANGE, GREEN, PINK, SKY, GOLD, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#555555"
_COLOURS, _MARKERS = (BLUE, ORANGE, GREEN, PINK, GOLD, SKY), "osD^PX"
WIDTH = 7.2

for _font in ("NanumGothic.ttf", "NanumGothicBold.ttf"):  # users name things in Korean too
    font_manager.fontManager.addfont(font_folder() / _font)
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it warns that Nanum's bold is only semibold
sns.set_theme(
    style="whitegrid",
    palette=list(_COLOURS),
    rc={
        "font.size": 9, "axes.labelsize": 9, "axes.titlesize": 9.5, "xtick.labelsize": 8.5, "ytick.labelsize": 8.5,
        "legend.fontsize": 8.5, "legend.frameon": False, "axes.titlelocation": "left", "axes.titleweight": "bold",
        "axes.spines.top": False, "axes.spines.right": False, "grid.color": "#E8E8E8", "figure.dpi": 150,
        "font.family": ["DejaVu Sans", "NanumGothic"],
        "text.parse_math": False,  # a model's name is text, whatever signs it holds
    },
)  # fmt: skip


def series(index: int, **more: Any) -> dict[str, Any]:
    """A colour and a marker, so that no series is told by colour alone."""
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]} | more


def panels(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, Any]:
    """A figure and a two-dimensional array of axes; `height` is in inches for each row."""
    shape = max(rows, 1), max(columns, 1)
    return plt.subplots(
        *shape, figsize=(WIDTH, height * shape[0] + 0.9), squeeze=False, layout="constrained", **sharing
    )


def finish(figure: Figure, *sources: tuple[str, str], legend_columns: int = 3) -> Figure:
    """Add one legend, and the evidence labels, which then travel with the image."""
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    for axes in figure.axes:
        if legend := axes.get_legend():
            legend.remove()
    if entries:
        figure.legend(list(entries.values()), list(entries), loc="outside upper left", ncols=legend_columns)
    lines = [textwrap.fill(f"{label.upper()}: {detail}", 125) for label, detail in sources]
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=7.5, color=GREY)
    plt.close(figure)  # the cell shows the returned figure, once
    return figure


def whisker(
    axes: Axes, place: float, estimate: Estimate, scale: float = 1, upright: bool = False, **style: Any
) -> None:
    """A point and its interval, drawn across or upright."""
    ends, point = ([scale * estimate.lower, scale * estimate.upper], [place, place]), (scale * estimate.value, place)
    step = -1 if upright else 1
    axes.plot(*ends[::step], color=style.get("color"), linewidth=1.2)
    axes.plot(*point[::step], linestyle="none", markersize=5.5, **style)


def dodge(index: int, count: int, span: float = 0.6) -> float:
    return (index - (count - 1) / 2) * span / count


def label_rows(axes: Axes, labels: Sequence[str], width: int = 26) -> None:
    axes.set_yticks(range(len(labels)), [textwrap.fill(label, width) for label in labels])
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)


def log_axis(axes: Axes, which: str) -> None:
    """A log scale with plain numbers. A panel with nothing above zero keeps its linear one."""
    values = [np.asarray(getattr(line, f"get_{which}data")(), float) for line in axes.lines]
    positive = np.concatenate([[], *(v[v > 0] for v in values)])
    if len(positive):
        getattr(axes, f"set_{which}scale")("log")
        axis = getattr(axes, f"{which}axis")
        wide = positive.max() / positive.min() > 300
        axis.set_major_locator(ticker.LogLocator(subs=(1,) if wide else (1, 2, 5), numticks=9))
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(ticker.NullFormatter())


def nothing_to_draw(axes: Axes, reason: str) -> None:
    axes.text(0.5, 0.5, textwrap.fill(reason, 36), transform=axes.transAxes, ha="center", va="center", color=GREY)
    axes.grid(visible=False)
