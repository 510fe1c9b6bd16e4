"""A user's own audit from Python: tidy tables, figures and the report."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from silicon_audit.protocols.audit import audited_items
from silicon_audit.protocols.benchmarks import benchmarks
from silicon_audit.publishing.export import write_table
from silicon_audit.stats import gaps
from silicon_audit.stats.audit import Controls, ItemAudit
from silicon_audit.stats.intervals import Estimate, bounded_mean
from silicon_audit.stats.units import select, valid
from silicon_audit.study import AUDIT, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = ("verdicts", "gaps", "options", "observations", "biases", "spreads", "costs", "readings")


def _columns(**estimates: Estimate) -> dict[str, float]:
    ends = ("", "_lower", "_upper")
    return {name + end: value for name, own in estimates.items() for end, value in zip(ends, own, strict=False)}


class Audit:
    """Each table is a DataFrame. Shares are fractions, and an estimate's 95% interval is in `_lower` and `_upper`."""

    def __init__(self, study: Study) -> None:
        self.study, self.readings = study, study.readings
        design, seed = study.design, study.params.seed
        ids, items = [p.id for p in design.sample.personas], [design.instrument.items[i] for i in audited_items(design)]
        people = {item.id: benchmarks(design, item) for item in items}
        self.controls: dict[str, Controls] = {}
        self.items: list[tuple[str, ItemAudit]] = []
        for route in study.params.routes:
            rows = select(self.readings, model=route.name)
            controls = self.controls[route.name] = Controls.of(
                select(rows, task="controls"), not route.top_logprobs, seed
            )
            by_item = dict(iter(rows.groupby("item")))
            for item in items:
                sampled = not route.top_logprobs or item.sampled
                own = ItemAudit(item, by_item.get(item.id, rows[:0]), ids, people[item.id], controls, sampled, seed)
                self.items.append((route.name, own))

    def _each(self) -> Iterator[tuple[dict[str, Any], ItemAudit]]:
        return (({"model": model, "item": own.item.id}, own) for model, own in self.items)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return pd.DataFrame(
            keys
            | own.findings[0]._asdict()
            | {"also": "; ".join(finding.verdict for finding in own.findings[1:]), "n": int(own.valid.sum())}
            | _columns(share=own.share, spr=own.gaps[0].spr if own.gaps else Estimate())
            | {"people": own.benchmarks[0].minority if own.benchmarks else np.nan}
            for keys, own in self._each()
        )

    @cached_property
    def gaps(self) -> pd.DataFrame:
        with np.errstate(divide="ignore"):
            return pd.DataFrame(
                keys
                | {"grouping": gap.people.grouping, "group": gap.people.group, "n": gap.share.n}
                | {"people": gap.people.minority, "people_n": gap.people.n}
                | _columns(share=gap.share, spr=gap.spr, log_ratio=Estimate(*np.log(gap.spr[:3])))
                | _columns(total_variation=gap.total_variation, wasserstein=gap.wasserstein)
                | {name: value for name, value in gap._asdict().items() if name.startswith("naive")}
                for keys, own in self._each()
                for gap in own.gaps
            )

    @cached_property
    def options(self) -> pd.DataFrame:
        rows = []
        for keys, own in self._each():
            people = own.benchmarks[0] if own.benchmarks else None
            for place, text in enumerate(own.item.options):
                values = own.answers[own.valid & (people.members if people else True), place]
                share, n = (people.shares[place], people.n) if people else (np.nan, np.nan)
                estimates = _columns(share=bounded_mean(values), spr=gaps.prevalence_ratio(values, share, n))
                rows.append(keys | {"option": text, "minority": own.is_minority[place], "people": share} | estimates)
        return pd.DataFrame(rows)

    @cached_property
    def observations(self) -> pd.DataFrame:
        """The minority share on each of the four paths. Repeats of one population statement give no interval."""
        rows = []
        for keys, own in self._each():
            stated = valid(select(own.rows, task="population"))
            found = {
                "population": Estimate(stated.mean(), n=len(stated)),
                "stated": bounded_mean(valid(select(own.rows, task="stated"))),
                "token": own.share,
                "reasoned": bounded_mean(valid(select(own.rows, task="reasoned"), "minority")),
            }
            rows += [keys | {"task": task, "n": share.n} | _columns(share=share) for task, share in found.items()]
        return pd.DataFrame(rows)

    @cached_property
    def biases(self) -> pd.DataFrame:
        return pd.DataFrame(keys | _columns(order=own.order_bias, labels=own.label_bias) for keys, own in self._each())

    @cached_property
    def spreads(self) -> pd.DataFrame:
        return pd.DataFrame(
            keys | {"grouping": name} | _columns(spread=personas, people=people)
            for keys, own in self._each()
            for name, (personas, people) in own.spreads.items()
        )

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Of the replies that the audit rests on. A count that the server does not report is missing, not zero."""
        calls = self.readings.drop_duplicates("job_id").groupby("model", sort=False)
        totals = calls[["input_tokens", "cached_tokens", "output_tokens", "cost"]].sum(min_count=1)
        return pd.concat([calls.size().rename("calls"), totals], axis=1).reset_index()

    def figure(self) -> "Figure":
        from silicon_audit.report import audit_figures

        return audit_figures.options(self)

    def group_figure(self) -> "Figure":
        from silicon_audit.report import audit_figures

        return audit_figures.groups(self)

    def save(self, folder: str | Path = "out") -> list[Path]:
        """Write each table as CSV, then the report as a page, a PDF and a notebook. The report needs Quarto."""
        from silicon_audit.publishing.render import find_quarto, render_chapter

        tables = [Path(folder, f"{name}.csv") for name in TABLES]
        for path in tables:
            write_table(getattr(self, path.stem), path)
        return [*render_chapter(self.study, find_quarto(), Path(folder)), *tables]


def audit(*layers: Mapping[str, Any], **values: Any) -> Audit:
    """Make the missing calls and audit them. It takes the parameters of `silicon-audit audit`."""
    return Audit(Study(AUDIT, *layers, **values))
