"""The two figures of a user's own audit."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from silicon_audit.auditing.result import Audit
from silicon_audit.report import common, style
from silicon_audit.report.your_audit import people_source
from silicon_audit.stats.intervals import Estimate

_MOST_ROWS = 48  # what fits on a page; the tables hold the rest
Rows = dict[tuple[str, str], tuple[float, dict[str, Estimate]]]  # by (item, label): people's share, and each model's


def _short(text: str) -> str:
    return text if len(text) <= 34 else text[:33] + "…"


def _draw(axes: Axes, rows: Rows, models: list[str]) -> None:
    labels, last = list[str](), None
    for (item, label), (people, shares) in rows.items():
        if item != last:
            labels.append("")
            axes.text(
                0.005,
                len(labels) - 0.85,
                textwrap.shorten(item, 80) or _short(item),
                transform=axes.get_yaxis_transform(),
                weight="bold",
                va="center",
                size=8.5,
                bbox={"color": "white", "pad": 1},
            )
        place, last = len(labels), item
        labels.append(_short(label))
        for model, share in shares.items():
            index = models.index(model)
            look = style.series(index, label=model, clip_on=False)
            style.whisker(axes, place + style.dodge(index, len(models)), share, 100, **look)
        if people == people:
            axes.plot([100 * people] * 2, [place - 0.4, place + 0.4], color="black", label="People", clip_on=False)
    style.label_rows(axes, labels, 40)
    axes.set(xlim=(0, None))


def _figure(audit: Audit, rows: Rows, measure: str, nothing: str) -> Figure:
    shown, models = dict(list(rows.items())[:_MOST_ROWS]), list(audit.controls)
    lines = len(shown) + len({item for item, _ in shown})
    picture, ((axes,),) = style.panels(1, 1, min(8.2, max(1, lines * (0.14 + 0.05 * len(models))) + 0.4))
    _draw(axes, shown, models)
    axes.set_xlabel(measure + (f"; the first {len(shown)} of {len(rows)} rows" if len(rows) > len(shown) else ""))
    if not shown:
        style.nothing_to_draw(axes, nothing)
    return style.finish(picture, *common.sources(audit.study), people_source(audit.study))


def options(audit: Audit) -> Figure:
    rows: Rows = {}
    for row in audit.options.itertuples():
        key = audit.study.design.instrument.items[row.item].name, row.option
        rows.setdefault(key, (row.people, {}))[1][row.model] = Estimate(row.share, row.share_lower, row.share_upper)
    return _figure(audit, rows, "Share of answers (%)", "No item was asked.")


def groups(audit: Audit) -> Figure:
    rows: Rows = {}
    for model, own in audit.items:
        for gap in (gap for gap in own.gaps[1:] if gap.share.n):
            key = f"{own.item.name}: {own.minority_name}", f"{gap.people.grouping}: {gap.people.group}"
            rows.setdefault(key, (gap.people.minority, {}))[1][model] = gap.share
    return _figure(audit, rows, "Share giving the minority answer (%)", "No group has both a reference and answers.")
