"""An audit's figures. Each draws the intervals that its findings were decided on, against what is tolerated."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from silicon_audit.auditing.findings import DECISIONS, Judgment, Shown
from silicon_audit.auditing.result import Audit
from silicon_audit.report import style
from silicon_audit.report.your_audit import judgments, leading_models, shortened

_MOST_LINES, _MOST_ON_THE_FIRST_SCREEN = 54, 12  # the tables hold the rest
_TICKS = np.array([-100, -50, -25, -10, -2, 0, 1, 5, 10, 25, 50, 75, 100])
_LOOKS = dict(zip(DECISIONS, (style.series(2), style.series(1), style.series(0), style.series(3)), strict=True))


def _mark(axes: Axes, place: float, height: float, shown: Shown, **look: Any) -> None:
    if not np.isnan(shown.people):
        edges = [place - height / 2, place + height / 2]
        low, high = 100 * np.clip(shown.tolerated, -1 if np.isnan(shown.for_close[0]) else 0, 1)
        axes.fill_betweenx(edges, low, high, color="#D0D0D0", linewidth=0, label="Tolerated")
        axes.plot([100 * shown.people] * 2, edges, color="black", linewidth=1.2, label="People")
    share = shown.synthetic
    if not np.isnan(shown.for_close[0]):  # a share, and not a contrast
        share = share._replace(lower=max(share.lower, 0), upper=min(share.upper, 1))
        thick = 100 * np.clip(shown.for_close, 0, 1)
        axes.plot(thick, [place] * 2, color=look["color"], linewidth=3, solid_capstyle="butt")
    style.whisker(axes, place, share, 100, markeredgecolor="white", markeredgewidth=0.5, **look)


def _finish(audit: Audit, axes: Axes, labels: list[str], models: list[str], measure: str) -> Figure:
    """On a square-root scale, which keeps a rare answer's tolerance in sight beside a common one's."""
    style.label_rows(axes, labels, 48)
    if np.isfinite(axes.dataLim.intervalx).all():
        low, high = min(axes.dataLim.x0 * 1.1, 0), min(max(axes.dataLim.x1 * 1.1, 1), 100)
        axes.set_xscale("function", functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: np.sign(x) * x**2))
        axes.set(xticks=_TICKS, xlim=(low - high / 2000, high))
    else:
        style.nothing_to_draw(axes, "There is no share to draw.")
    axes.set_xlabel(measure)
    names = [sample.name for sample in audit.comparison.samples]
    sources = [audit.sources[names.index(model)] for model in models]
    return style.finish(axes.figure, *sources, audit.sources[-1], legend_columns=3 if len(models) > 1 else 6)  # type: ignore[arg-type]


def overview(audit: Audit) -> Figure:
    """The test that decides each question, for the best model. Of many questions, some of each decision."""
    models = leading_models(audit)[:1]
    found = judgments(audit, models)
    by_decision = [[judged for judged in found if judged.decision == decision] for decision in DECISIONS]
    turns = {judged: turn for alike in by_decision for turn, judged in enumerate(alike)}
    chosen = set(sorted(turns, key=turns.__getitem__)[:_MOST_ON_THE_FIRST_SCREEN])
    rows = [judged for judged in turns if judged in chosen]
    _, ((axes,),) = style.panels(1, 1, 0.33 * len(rows) + 0.4)
    for place, judged in enumerate(rows):
        _mark(axes, place, 0.7, judged.shown, label=judged.decision.capitalize(), **_LOOKS[judged.decision])
    part = f"; {len(rows)} of {len(found)} questions" if len(rows) < len(found) else ""
    picture = _finish(audit, axes, [""] * len(rows), models, f"Share or difference (%), square-root scale{part}")
    names = [shortened(judged.evidence.outcomes.item.name, 40) for judged in rows]
    answers = [shortened(judged.shown.label, 52) for judged in rows]
    axes.set_yticks(np.arange(len(rows)) - 0.2, names, fontsize=8, weight="bold")
    axes.set_yticks(np.arange(len(rows)) + 0.22, answers, minor=True, fontsize=7.5, color=style.GREY)
    axes.tick_params(axis="y", which="both", length=0, pad=4)
    return picture


def _by_question(audit: Audit, rows_of: Callable[[Judgment], Iterable[Shown]], measure: str) -> Figure:
    models = leading_models(audit)
    rows: dict[tuple[str, str], dict[str, Shown]] = {}
    for judged in judgments(audit, models):
        for shown in rows_of(judged):
            rows.setdefault((judged.evidence.outcomes.item.id, shown.label), {})[judged.evidence.sample.name] = shown
    names = {item.id: item.name for item in audit.comparison.items}
    drawn = sorted(rows, key=lambda key: list(names).index(key[0]))[:_MOST_LINES]
    while (lines := len(drawn) + len({item for item, _ in drawn})) > _MOST_LINES:
        drawn.pop()
    _, ((axes,),) = style.panels(1, 1, min(8.2, max(1, lines * (0.12 + 0.06 * len(models))) + 0.4))
    labels, headings, last = list[str](), [], None
    for item, label in drawn:
        if item != last:
            headings.append(len(labels))
            labels.append(shortened(names[last := item], 40))
        for model, shown in rows[item, label].items():
            index = models.index(model)
            place = len(labels) + style.dodge(index, len(models), 0.8)
            _mark(axes, place, 0.8 / len(models), shown, label=shortened(model, 36), **style.series(index))
        labels.append(shortened(label, 44))
    part = f"; the first {len(drawn)} of {len(rows)} rows" if len(rows) > len(drawn) else ""
    picture = _finish(audit, axes, labels, models, f"{measure} (%), square-root scale{part}")
    for place in headings:
        axes.get_yticklabels()[place].set_weight("bold")
    return picture


def options(audit: Audit) -> Figure:
    def rows_of(judged: Judgment) -> Iterable[Shown]:
        return (Shown.of(judged.tests, 0, column) for column in range(judged.tests.outcomes.options))

    return _by_question(audit, rows_of, "Share")


def groups(audit: Audit) -> Figure:
    def rows_of(judged: Judgment) -> Iterable[Shown]:
        tests = judged.tests
        column = tests.outcomes.tested - 1 if tests.outcomes.minority is None else tests.outcomes.minority
        for place, group in enumerate(tests.sides.groups):
            if place and tests.tested[place, column]:
                yield Shown.of(tests, place, column)._replace(label=f"{group.grouping}: {group.name}")

    return _by_question(audit, rows_of, "The minority answer")
