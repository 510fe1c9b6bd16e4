"""The four evidence labels, each with where its numbers come from."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from silicon_audit.show.text import Markup, escape
lazy from silicon_audit.study import Study

LANGUAGES = {"ko": "Korean", "en": "English"}


class Label(NamedTuple):
    kind: str
    detail: str

    @property
    def markup(self) -> Markup:
        # Bold brackets set it apart in Jupyter. The site and the PDF draw a badge in their place.
        badge = f'<span class="evidence {self.kind.lower()}">**[{self.kind}]**</span>'
        return Markup(f'{badge} <span class="source">{escape(self.detail)}</span>')


Evidence = list[Label]  # add two to cite both


def reported(detail: str) -> Evidence:
    """Figures that a source printed. Name the source and the section."""
    return [Label("Reported", detail)]


def reanalysed(detail: str) -> Evidence:
    """Computed here from other authors' data."""
    return [Label("Re-analysed", detail)]


def simulated(detail: str) -> Evidence:
    return [Label("Simulated", detail)]


def measured(study: Study, rows: pd.DataFrame | pd.Series, unit: str = "personas", by: str = "persona_id") -> Evidence:
    """A label for each model behind `rows`, which are the readings or the per-persona values that a figure rests on.

    It counts the distinct values of the column `by`, and calls them `unit`. A planted respondent is Simulated.
    """
    used = rows.reset_index() if any(rows.index.names) else pd.DataFrame(rows)
    sample, language = study.design.sample, LANGUAGES[study.design.instrument.language]
    pool = (
        sample.pool
        if Path(sample.pool).suffix
        else f"the {'generated ' * (sample.pool == 'example')}{sample.pool} pool"
    )
    labels = []
    for route in study.params.routes:
        of_model = used[used["model"] == route.name] if "model" in used else used
        if of_model.empty and not used.empty:
            continue
        who = _counted(of_model, unit, by)
        who += f" of {pool}" * (who == "1 persona" or who.endswith(" personas")) + f", in {language}"
        if route.backend == "simulated":
            labels.append(Label("Simulated", f"{route.name}, a respondent with a planted truth; {who}."))
            continue
        precision = route.local_precision if route.backend == "local" else route.precision
        model = f"{route.name} ({precision})" if precision else route.name
        timed = of_model if "time" in of_model else study.readings[study.readings["model"] == route.name]
        labels.append(Label("Measured", f"{model}; {who}; {_days(timed['time'])}."))
    return labels


def _counted(rows: pd.DataFrame, unit: str, by: str) -> str:
    """Where the tasks differ in size, the least and the most."""
    if by not in rows or rows.empty:
        return _so_many(len(rows), unit)
    known = rows[rows[by].notna()]
    if known.empty:
        return f"{rows['job_id'].nunique() if 'job_id' in rows else len(rows):,} replies with no persona"
    sizes = known.groupby("task")[by].nunique().tolist() if "task" in known else [known[by].nunique()]
    least, most = min(sizes), max(sizes)
    return _so_many(most, unit) if least == most else f"{least:,} to {most:,} {unit}"


def _so_many(count: int, unit: str) -> str:
    return "1 " + re.sub(r"s\b", "", unit, count=1) if count == 1 else f"{count:,} {unit}"


def _days(times: pd.Series) -> str:
    days = sorted({time[:10] for time in times.dropna().unique()}) or ["no records"]
    return days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"
