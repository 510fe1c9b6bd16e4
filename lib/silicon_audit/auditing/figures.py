"""An audit's figures. Each draws the intervals that its findings were decided on, against what is tolerated."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import blended_transform_factory

from silicon_audit import show
from silicon_audit.auditing.comparison import Comparison
from silicon_audit.auditing.findings import CANNOT_MEASURE, CLOSE, OFF, UNCLEAR, Judgment, Shown
from silicon_audit.inputs.instruments import Item

MOST_MODELS = 3  # in a figure, or in the detail of a question; the tables hold all
_MOST_QUESTIONS = 10  # in the overview
_LINE, _MOST_LINES = 0.155, 48  # inches for a line of type, and the lines that fit a printed page
_LABEL_WIDTH = 26  # characters
_MARKERS = "osD^"


class Audit(Protocol):
    """What a figure needs of an audit."""

    comparison: Comparison

    def evidence(self, models: Sequence[str] | None = None) -> show.Evidence: ...


class _Mark(NamedTuple):
    item: Item
    series: str
    shown: Shown


def shortened(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def leading_models(audit: Audit) -> list[str]:
    return list(audit.comparison.scorecard["model"][:MOST_MODELS])


def judgments(audit: Audit, models: Sequence[str]) -> list[Judgment]:
    return [judged for model in models for judged in audit.comparison.judgments if judged.evidence.sample.name == model]


def overview(audit: Audit) -> Figure:
    """The test that decides each question, for the best model. Of many questions, some of each decision."""
    models = leading_models(audit)[:1]
    found = judgments(audit, models)
    by_decision = [[judged for judged in found if judged.decision == d] for d in (CLOSE, OFF, UNCLEAR, CANNOT_MEASURE)]
    turns = {judged: turn for alike in by_decision for turn, judged in enumerate(alike)}
    chosen = set(sorted(turns, key=turns.__getitem__)[:_MOST_QUESTIONS])
    marks = [_Mark(j.evidence.outcomes.item, j.decision.capitalize(), j.shown) for j in turns if j in chosen]
    part = f"\n{len(marks)} of {len(found)} questions" if len(marks) < len(found) else ""
    by_colour = [decision.capitalize() for decision in (UNCLEAR, OFF, CLOSE, CANNOT_MEASURE)]
    return show.figure(_chart(marks, by_colour, f"Share or difference (%){part}"), audit.evidence(models), 3)


def options(audit: Audit) -> Figure:
    def every_option(judged: Judgment) -> Iterator[Shown]:
        return (Shown.of(judged.tests, 0, column) for column in range(judged.tests.outcomes.options))

    return _by_question(audit, every_option, "Share (%)")


def groups(audit: Audit) -> Figure:
    def every_group(judged: Judgment) -> Iterator[Shown]:
        tests = judged.tests
        column = tests.outcomes.tested - 1 if tests.outcomes.minority is None else tests.outcomes.minority
        for place, group in enumerate(tests.sides.groups):
            if place and tests.tested[place, column]:
                yield Shown.of(tests, place, column)._replace(label=f"{group.grouping}: {group.name}")

    return _by_question(audit, every_group, "The minority answer (%)")


def _by_question(audit: Audit, tests_of: Callable[[Judgment], Iterable[Shown]], measure: str) -> Figure:
    models, places = leading_models(audit), {item.id: place for place, item in enumerate(audit.comparison.items)}
    marks = [
        _Mark(judged.evidence.outcomes.item, judged.evidence.sample.name, shown)
        for judged in judgments(audit, models)
        for shown in tests_of(judged)
    ]
    marks.sort(key=lambda mark: places[mark.item.id])
    return show.figure(_chart(marks, models, measure), audit.evidence(models), legend_columns=1 + (len(models) == 1))


def _chart(marks: list[_Mark], series: list[str], measure: str) -> Axes:
    """A heading for each question, and under it a row for each label, as many as fit. Heights are in lines of type."""
    rows: dict[tuple[str, str], list[_Mark]] = {}
    for mark in marks:
        rows.setdefault((mark.item.id, mark.shown.label), []).append(mark)
    (axes,) = show.panels()
    from_the_margin = blended_transform_factory(axes.figure.transFigure, axes.transData)
    ticks, top, last_item = dict[float, str](), 0.0, None
    for (item, label), row in rows.items():
        lines = textwrap.wrap(label, _LABEL_WIDTH, max_lines=3, placeholder="…")
        height, heading = max(len(lines), 0.6 * len(row)) + 0.15, 1.25 * (item != last_item)
        if top + heading + height > _MOST_LINES:
            measure += f"\nThe first {len(ticks)} of {len(rows)} rows"
            break
        if heading:
            name = axes.text(0.01, top + 0.7, shortened(row[0].item.name, 48), transform=from_the_margin, va="center")
            name.set(weight="bold", bbox={"color": "white", "pad": 0.5}, in_layout=False)
        top, last_item = top + heading, item
        ticks[top + height / 2] = "\n".join(lines)
        thickness = min(height - 0.15, 1.8) / len(row)
        for place, mark in enumerate(row):
            middle = top + height / 2 + (place - (len(row) - 1) / 2) * thickness
            _draw(axes, mark, middle, thickness, series.index(mark.series))
        top += height
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(ylim=(max(top, 1), 0), xlabel=measure.replace("(%)", "(%), root scale"))
    axes.grid(axis="y", visible=False)
    axes.spines["left"].set_visible(False)
    axes.get_figure(root=True).set_figheight(_LINE * max(top, 3) + 1.6)  # type: ignore[union-attr]
    _square_root_scale(axes)
    return axes


def _draw(axes: Axes, mark: _Mark, middle: float, thickness: float, look: int) -> None:
    shown, colour = mark.shown, show.COLOURS[look]
    is_share = not np.isnan(shown.for_close[0])  # and not a difference between groups
    if not np.isnan(shown.people):
        edges = [middle - thickness / 2, middle + thickness / 2]
        low, high = 100 * np.clip(shown.tolerated, 0 if is_share else -1, 1)
        axes.fill_betweenx(edges, low, high, color="#D0D0D0", linewidth=0, label="Tolerated")
        axes.plot([100 * shown.people] * 2, edges, color="black", linewidth=1.2, label="People")
    limits = np.array([shown.synthetic.lower, shown.synthetic.upper])
    if is_share:
        limits = limits.clip(0, 1)
        axes.plot(100 * np.clip(shown.for_close, 0, 1), [middle] * 2, color=colour, linewidth=3, solid_capstyle="butt")
    axes.plot(100 * limits, [middle] * 2, color=colour, linewidth=1.2)
    (point,) = axes.plot(100 * shown.synthetic.value, middle, _MARKERS[look], label=shortened(mark.series, 36))
    point.set(color=colour, markersize=6.5, markeredgecolor="white", markeredgewidth=0.5, clip_on=False)


def _square_root_scale(axes: Axes) -> None:
    """It keeps a rare answer's tolerance in sight beside a common one's."""
    if not np.isfinite(axes.dataLim.intervalx).all():
        axes.text(0.5, 0.5, "There is no share to draw.", transform=axes.transAxes, ha="center", color=show.GREY)
        axes.set_xticks([])
        return
    low, high = min(axes.dataLim.x0 * 1.1, 0), min(max(axes.dataLim.x1 * 1.1, 1), 100)
    ticks = [-100, -50, -10, 0, 10, 50, 100] if low < -5 else [0, 1, 5, 10, 25, 50, 100]
    axes.set_xscale("function", functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: np.sign(x) * x**2))
    axes.set(xticks=ticks, xlim=(low - high / 2000, high))
