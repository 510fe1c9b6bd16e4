"""The tables and sentences of a user's own audit."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

import numpy as np
import pandas as pd
from IPython.display import Markdown

from silicon_audit.auditing.result import Audit
from silicon_audit.backends import sampling
from silicon_audit.references import reference
from silicon_audit.report import common
from silicon_audit.report.common import item_name, task_name
from silicon_audit.report.text import (
    MISSING,
    Markup,
    bold,
    fixed,
    interval,
    listing,
    number,
    out_of,
    paragraphs,
    percent,
    sentence,
)
from silicon_audit.stats import instrument
from silicon_audit.stats.audit import CANNOT_MEASURE, Gap, ItemAudit
from silicon_audit.stats.concentration import mean_bounds, top_share
from silicon_audit.stats.intervals import Estimate
from silicon_audit.stats.trust import NO_GAP
from silicon_audit.study import Study

audit_of = cache(Audit)


def people_source(study: Study) -> tuple[str, str]:
    unset = "no reference was given" if study.design.own_items else "the book's reference rates"
    return "Reported", f"People: {'your reference file' if study.params.reference else unset}."


def _each(study: Study) -> Iterator[tuple[dict[str, object], ItemAudit]]:
    return (({"Model": model, "Item": own.item.name}, own) for model, own in audit_of(study).items)


def _share(estimate: Estimate) -> str:
    return interval(estimate, 100, 1)


def _estimate(row: pd.Series, name: str) -> Estimate:
    return Estimate(row[name], row[f"{name}_lower"], row[f"{name}_upper"])


def headline(study: Study) -> Markdown:
    lines = []
    for model, own in audit_of(study).verdicts.groupby("model", sort=False):
        counts = own["verdict"].value_counts()
        if set(counts.index) == {NO_GAP}:
            lines.append(
                sentence(
                    bold(f"{model}: no gap detected on these items."), " That does not make it a substitute for people."
                )
            )
        else:
            found = "; ".join(f"{verdict} ({count})" for verdict, count in counts.items())
            lines.append(sentence(bold(f"{model}:"), f" of {len(own)} item{'s' * (len(own) > 1)}, {found}."))
    rows = []
    for names, audited in _each(study):
        gravest, *others = audited.findings
        also = f" Also: {listing(finding.verdict for finding in others)}." if others else ""
        rows.append(names | {"Verdict": bold(gravest.verdict.capitalize()), "Why": gravest.reason + also})
    return paragraphs(*lines, Markup(common.table(study, rows, also=[people_source(study)]).data))


def reasons(study: Study) -> Markdown:
    rows = [
        names | {"Finding": finding.verdict.capitalize(), "Why": finding.reason}
        for names, own in _each(study)
        for finding in own.findings
    ]
    return common.table(study, rows)


def route(study: Study) -> Markdown:
    rows = []
    for names, own in _each(study):
        checks = {key: own.checks.get(key) for key in list(instrument.NAMES)[:3]}
        rows.append(
            names
            | {"Usable personas": out_of(own.valid.sum(), len(own.valid))}
            | {key: out_of(check.passed, check.evaluable) if check else "sampled" for key, check in checks.items()}
            | {"Can measure": "no" if own.findings[0].verdict == CANNOT_MEASURE else "yes"}
        )
    return common.table(study, rows, " ".join(f"{name}." for name in list(instrument.NAMES.values())[:3]))


def controls(study: Study) -> Markdown:
    rows = [
        {"Model": model}
        | {item_name(item).removesuffix(" (control)"): interval(gap, places=2) for item, gap in own.separations.items()}
        | {"Control error (%)": _share(own.error), "The persona": own.verdict}
        for model, own in audit_of(study).controls.items()
    ]
    return common.table(study, rows)


def biases(study: Study) -> Markdown:
    rows = [
        names | {"Reversed order": _share(own.order_bias), "Other labels": _share(own.label_bias)}
        for names, own in _each(study)
    ]
    return common.table(
        study, rows, "Total variation between the same personas' mean answers. A dash: not asked both ways."
    )


def observations(study: Study) -> Markdown:
    table, rows = audit_of(study).observations.set_index(["model", "item"]).sort_index(), []
    for names, own in _each(study):
        paths = {
            task_name(row["task"]): f"{_share(_estimate(row, 'share'))}, n\u00a0=\u00a0{row['n']:,}"
            if row["n"]
            else MISSING
            for _, row in table.loc[[(names["Model"], own.item.id)]].iterrows()
        }
        people = fixed(100 * own.benchmarks[0].minority, 1) if own.benchmarks else MISSING
        rows.append(names | {"Item": f"{own.item.name}: {own.minority_name}", "People": people} | paths)
    return common.table(
        study, rows, "n counts valid personas, or calls for the population statement.", [people_source(study)]
    )


def _gaps(study: Study, overall: bool) -> Iterator[tuple[dict[str, object], Gap]]:
    for names, own in _each(study):
        for gap in own.gaps[:1] if overall else own.gaps[1:]:
            yield names | ({} if overall else {"Group": f"{gap.people.grouping}:\u00a0{gap.people.group}"}), gap


def _beside_people(study: Study, rows: list[dict[str, object]], remark: str = "") -> Markdown:
    if not rows:
        return paragraphs("The reference gives nothing for this table.")
    return common.table(study, rows, remark, [people_source(study)])


def ratios(study: Study, overall: bool) -> Markdown:
    with np.errstate(divide="ignore"):
        rows = [
            names
            | {
                "n": f"{gap.share.n:,}",
                "Personas (%)": _share(gap.share),
                "People (%)": fixed(100 * gap.people.minority, 1),
            }
            | {
                "SPR": interval(gap.spr, places=2),
                "Log ratio": fixed(np.log(gap.spr.value)),
                "Naive SPR": fixed(gap.naive_spr),
            }
            for names, gap in _gaps(study, overall)
        ]
    unknown = any(np.isnan(gap.people.n) for _, gap in _gaps(study, overall))
    return _beside_people(study, rows, "A reference with no sample size is taken as exact." if unknown else "")


def distances(study: Study) -> Markdown:
    found = [(names | {"Group": "all"}, gap) for names, gap in _gaps(study, True)] + list(_gaps(study, False))
    found = [(names, gap) for names, gap in found if gap.total_variation.n]
    ordered = any(gap.wasserstein.n for _, gap in found)
    rows = [
        names
        | {"Total variation (%)": _share(gap.total_variation), "Naive (%)": fixed(100 * gap.naive_total_variation, 1)}
        | (
            {"Wasserstein (steps)": interval(gap.wasserstein, places=2), "Naive (steps)": fixed(gap.naive_wasserstein)}
            if ordered
            else {}
        )
        for names, gap in found
    ]
    return _beside_people(study, rows)


def spreads(study: Study) -> Markdown:
    rows = [
        names | {"Grouping": name, "Personas": _share(personas), "People": _share(people), "Naive": "0"}
        for names, own in _each(study)
        for name, (personas, people) in own.spreads.items()
    ]
    return _beside_people(study, rows, "Groups of fewer than ten personas are left out.")


def concentration(study: Study) -> Markdown:
    rows = []
    for names, own in _each(study):
        p = own.minority[own.valid]
        tokens = (
            own.tokens.assign(p_lower=own.tokens["minority"], p_upper=own.tokens["minority"])
            if own.sampled
            else own.tokens
        )
        spans = {
            name: f"{fixed(100 * low, 1)} to {fixed(100 * high, 1)}" if low <= high else MISSING
            for name, keep in (("Bounds, valid (%)", False), ("Bounds, all (%)", True))
            for low, high in [mean_bounds(tokens, keep)]
        }
        even = percent(1 / len(p)) if len(p) else MISSING
        rows.append(
            names
            | {"Top 1": percent(top_share(p, 1)), "Top 3": percent(top_share(p, 3)), "One even share": even}
            | spans
        )
    return common.table(study, rows)


def costs(study: Study) -> Markdown:
    names = {
        "calls": "Replies",
        "input_tokens": "Input tokens",
        "cached_tokens": "Of those, cached",
        "output_tokens": "Output tokens",
    }
    free = {route.name for route in study.params.routes if not route.billed}
    rows = [
        {"Model": row["model"]}
        | {name: MISSING if pd.isna(row[column]) else f"{row[column]:,}" for column, name in names.items()}
        | {"Cost": "none" if row["model"] in free else number(row["cost"])}
        for _, row in audit_of(study).costs.iterrows()
    ]
    return common.table(
        study, rows, "A dash: the server does not report it. Retries and the route's check are not counted."
    )


def methods(study: Study) -> Markdown:
    design, audit, models = study.design, audit_of(study), []
    for own, (_, rows) in zip(study.params.routes, common.models(study), strict=True):
        served = listing(dict.fromkeys(rows["served_model"].dropna()))
        tokens = rows[rows["task"] == "token"]
        heats = listing(f"{heat:g}" for heat in tokens["temperature"].dropna().unique())
        read = "answer-token probabilities, renormalised over the options" if own.top_logprobs else "sampled answers"
        where = f" at {own.host}" if own.paid else ""
        models.append(f"{own.name} (served as {served}{where}; {read}; temperature {heats.replace('none', 'not set')})")
    items = list({own.item.id: own for _, own in audit.items}.values())
    books = {source.source for own in items if (source := reference(design.sample.country, own.item.id))}
    against = (
        "rates supplied by the authors"
        if study.params.reference
        else "no reference"
        if design.own_items
        else "; ".join(sorted(books))
    )
    days = common.days_of(study.readings)
    text = (
        f"We audited {listing(models)} with silicon-audit {version('silicon-audit')}, the library of Who Goes Missing?"
        f"{f', on {listing(dict.fromkeys([days[0], days[-1]]))}' if days else ''}. "
        f"A sample of {common.who(study)} (seed {study.params.seed}) answered {len(items)} "
        f"item{'s' * (len(items) > 1)}, one to a call, in "
        f"{'both option orders' if design.order == 'both' else 'one option order'}. "
        + "".join(f"{said} " for route in study.params.routes if (said := sampling.described(route)))
        + "The unit of analysis was the persona. Refused, unreadable and missing replies were excluded and counted, "
        "and never coded as an answer. "
        "Mean probabilities have 95% intervals for a bounded mean (after Learned-Miller and "
        f"Thomas, 2019). They were compared with {against}, including the reference's sampling error "
        "where its size was "
        "known. A gap was declared when the interval of the ratio of shares lay wholly outside 0.8 to 1.25, or that of "
        "the total variation wholly above 0.05. Finding no gap does not show that the personas can stand in for people."
    )
    return paragraphs(Markup("> " + sentence(text)), common.provenance(study))
