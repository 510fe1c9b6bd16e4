"""A user's own audit from Python: tidy tables, figures and the report."""

import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from silicon_audit.auditing import estimates, synthetic
from silicon_audit.auditing.comparison import Comparison
from silicon_audit.auditing.model_answers import ModelAnswers
from silicon_audit.auditing.protocol import AUDIT
from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.auditing.sources import Sources
from silicon_audit.errors import AuditError
from silicon_audit.inputs import twin2k
from silicon_audit.inputs.params import validate
from silicon_audit.inputs.respondent_files import LEFT_OUT_COLUMNS
from silicon_audit.publishing.export import write_labelled, write_table
from silicon_audit.references import Reference, covering, sex_and_age
from silicon_audit.stats.intervals import Estimate, bounded_mean
from silicon_audit.stats.units import select, valid
from silicon_audit.study import Study
lazy from silicon_audit import show
lazy from silicon_audit.auditing import figures
lazy from silicon_audit.publishing.render import find_quarto, render_chapter
lazy from silicon_audit.show import Evidence

COMPARED = (
    "verdicts",
    "scorecard",
    "measures",
    "options",
    "gaps",
    "tests",
    "contrasts",
    "spreads",
    "biases",
    "experiments",
)
TABLES = (*COMPARED, "estimates", "synthetic", "left_out", "observations", "costs", "readings")
_OBSERVATION_COLUMNS = ["model", "item", "task", "n", "share", "share_lower", "share_upper"]


def _compared(name: str) -> Any:
    return property(lambda audit: getattr(audit.comparison, name))


def table_paths(study: Study, folder: str | Path) -> list[Path]:
    """Where the tables go. None may be an input: a vendor's file may well be called synthetic.csv."""
    params = study.params
    paths = [Path(folder, f"{name}.csv") for name in TABLES]
    paths += [Path(folder, f"synthetic.{params.synthetic_format}")] * (params.synthetic_format != "csv")
    inputs = [
        *(params.humans or ()),
        *(params.answers or {}).values(),
        params.personas,
        params.reference,
        params.questionnaire,
    ]
    if taken := {Path(name).resolve() for name in inputs if name} & {path.resolve() for path in paths}:
        raise AuditError(f"{taken.pop()} is an input of this audit, and would be overwritten. Save to another folder.")
    return paths


def _sources(study: Study, readings: pd.DataFrame) -> Sources:
    """Personas that were filtered out of the readings leave the sample, and do not count as failures."""
    if readings is study.readings:
        return study.sources
    design, dropped = study.design, set(study.readings["persona_id"].dropna()) - set(readings["persona_id"])
    kept = {place: persona for place, persona in enumerate(design.sample.personas) if persona.id not in dropped}
    if not (dropped and kept):
        return study.sources
    moved = {old: new for new, old in enumerate(kept)}
    rates = {
        item: [replace(group, members={moved[place] for place in group.members & moved.keys()}) for group in groups]
        for item, groups in design.user_rates.items()
    }
    sample = replace(design.sample, personas=list(kept.values()))
    return Sources(study.params, replace(design, sample=sample, user_rates=rates))


class Audit:
    """Each table is a DataFrame. Shares are fractions, and an estimate's 95% interval is in `_lower` and `_upper`."""

    verdicts, scorecard, measures, options, gaps, tests, contrasts, spreads, biases, experiments = map(
        _compared, COMPARED
    )

    def __init__(self, study: Study, readings: pd.DataFrame | None = None, tolerance: Any = None) -> None:
        """`readings` may be a part of the study's, and `tolerance` another than its own, in any of that key's forms."""
        self.study, self.readings = study, study.readings if readings is None else readings
        inputs = self.inputs = _sources(study, self.readings)
        params = study.params
        if tolerance is not None:
            params = validate(study.values | {"tolerance": tolerance}, type(params))
        ids = [persona.id for persona in inputs.design.sample.personas]
        self._models = [ModelAnswers(route, self.readings, ids) for route in params.routes]
        rows = inputs.personas.rows if inputs.personas else None
        samples = [model.sample(inputs.items, rows, params.seed) for model in self._models if rows]
        samples += [SyntheticSample(name, given.generated, given.probabilities) for name, given in inputs.given.items()]
        if inputs.people:
            people, groups = inputs.people.respondents, [grouping.name for grouping in inputs.people.groupings]
            self.comparison = Comparison(inputs.items, samples, people, groups, params.tolerance, params.seed)
        else:
            rates = [*([inputs.rates(None)] * len(self._models) if rows else ()), *map(inputs.rates, inputs.given)]
            self.comparison = Comparison(inputs.items, samples, rates, (), params.tolerance, params.seed)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        people = self.inputs.people.respondents if self.inputs.people else None
        return estimates.estimates(self.inputs.items, self.comparison.samples, people)

    def estimates_summary(self) -> list[str]:
        return estimates.in_words(self.estimates)

    @cached_property
    def synthetic(self) -> pd.DataFrame:
        return synthetic.data_set(self.inputs, self.comparison.samples).table

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """The values of `humans` and `answers` that were not counted as answers, and why."""
        found = self.inputs.files.left_out() if self.inputs.files else []
        return pd.DataFrame([(table, key, *left) for table, key, left in found], columns=LEFT_OUT_COLUMNS)

    @property
    def notes(self) -> list[str]:
        return self.inputs.notes()

    def evidence(self, models: Sequence[str] | None = None) -> Evidence:
        """The evidence label of each of these synthetic samples, or of all, and then of the people."""
        params, labels = self.study.params, []
        for name in models or [sample.name for sample in self.comparison.samples]:
            if given := self.inputs.given.get(name):
                count = len(given.placed.rows.weights)
                labels += show.reanalysed(f"{name}: {count:,} personas, from a file of answers.")
            elif len(tokens := select(self.readings, model=name, task="token")):
                labels += show.measured(self.study, tokens)
        if people := self.inputs.people:
            is_public = any(source.startswith(f"{twin2k.NAME}:") for source in params.humans or ())
            origin = "Twin-2K-500 (Toubia and others, 2025)" if is_public else people.file.table.name
            return labels + show.reanalysed(f"People: {people.respondents.answered_any.sum():,}, from {origin}.")
        if params.reference or not self.surveys:
            return labels + show.reported(f"People: {'your reference file' if params.reference else 'no reference'}.")
        for label, counted_here in ((show.reanalysed, True), (show.reported, False)):
            names = {found.survey for found in self.surveys if found.cells["n"].notna().any() == counted_here}
            labels += label(f"People: {show.listing(sorted(names))}.") if names else []
        return labels

    @property
    def surveys(self) -> list[Reference]:
        """The book's surveys of its own questions, which stand for people where the user gives none."""
        sample, items = self.inputs.design.sample, [] if self.study.params.questionnaire else self.inputs.items
        people = sex_and_age(sample.personas)
        return [survey for item in items for survey in covering(sample.country, item.id, people)]

    @cached_property
    def observations(self) -> pd.DataFrame:
        """The minority share on each of the four paths. Repeats of one population statement give no interval."""
        rows, verdicts = [], self.verdicts.set_index(["model", "item"])
        compared = {tuple(judged.evidence.keys.values()): judged.compared for judged in self.comparison.judgments}
        for model in self._models:
            for item in self.inputs.items:
                stated, token = valid(model.readings(item, "population")), verdicts.loc[model.route.name, item.id]
                found = {
                    "population": Estimate(stated.mean() if len(stated) else np.nan, n=len(stated)),
                    "stated": bounded_mean(valid(model.readings(item, "stated"))),
                    "token": Estimate(*token[_OBSERVATION_COLUMNS[-3:]])._replace(
                        n=compared[model.route.name, item.id]
                    ),
                    "reasoned": bounded_mean(valid(model.readings(item, "reasoned"), "minority")),
                }
                rows += [(model.route.name, item.id, task, share.n, *share[:3]) for task, share in found.items()]
        return pd.DataFrame(rows, columns=_OBSERVATION_COLUMNS)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """Of the replies that the audit rests on. A count that the server does not report is missing, not zero."""
        calls = self.readings.drop_duplicates("job_id").groupby("model", sort=False)
        totals = calls[["input_tokens", "cached_tokens", "output_tokens", "cost"]].sum(min_count=1)
        return pd.concat([calls.size().rename("calls"), totals], axis=1).reset_index()

    def summary(self) -> list[str]:
        """The decision, in the few lines that the command prints."""
        return [*self.comparison.summary(), *self.estimates_summary()]

    def figure(self) -> Figure:
        return figures.options(self)

    def group_figure(self) -> Figure:
        return figures.groups(self)

    def save_tables(self, folder: str | Path = "out") -> list[Path]:
        """Write each table as CSV, and the synthetic data set also in `synthetic_format`."""
        paths = table_paths(self.study, folder)
        as_csv = [path for path in paths if path.suffix == ".csv"]
        as_csv.sort(key=lambda path: path.stem != "synthetic")  # the largest first
        with ThreadPoolExecutor(1) as writer:  # one table is written while the next is worked out
            list(writer.map(write_table, (getattr(self, path.stem) for path in as_csv), as_csv))
        if self.study.params.synthetic_format != "csv":
            write_labelled(*synthetic.data_set(self.inputs, self.comparison.samples, as_codes=True), paths[-1])
        return paths

    def save(self, folder: str | Path = "out") -> list[Path]:
        """Write the tables, then the report as a page, a PDF and a notebook. The report needs Quarto."""
        if self.readings is not self.study.readings or self.comparison.tolerance != self.study.params.tolerance:
            raise AuditError(
                "The report would show the study's own readings and tolerance, not these. Use save_tables."
            )
        tables = self.save_tables(folder)
        try:
            quarto = find_quarto()
        except AuditError as error:
            warnings.warn(f"The tables are in {folder}, but there is no report. {error}", stacklevel=2)
            return tables
        return [*render_chapter(self.study, quarto, Path(folder)), *tables]


def audit(*layers: Mapping[str, Any], **values: Any) -> Audit:
    """Compare a synthetic sample with people, after making any missing calls. It takes the command's parameters."""
    return Audit(Study(AUDIT, *layers, **values))
