"""A chapter's experiment with its parameters: the synchronous way into the library."""

import json
import os
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

lazy import pandas as pd
lazy import pyarrow as pa

from silicon_audit.calling.asking import Ask, Row
from silicon_audit.calling.store import Store  # not lazy: conda's SQLite may fail to load once pyarrow has
from silicon_audit.errors import AuditError
from silicon_audit.experiment import Experiment, find
from silicon_audit.inputs import params as parameters
from silicon_audit.inputs.route import Route
from silicon_audit.interviewing.design import Design
from silicon_audit.paths import ROOT
from silicon_audit.providers.records import Record
lazy from silicon_audit.calling.account import Scope
lazy from silicon_audit.calling.blocks import Block, whole_columns
lazy from silicon_audit.calling.pending import estimate
lazy from silicon_audit.calling.runner import Mode, Runner
lazy from silicon_audit.inputs.frames import save_frame
lazy from silicon_audit.interviewing import overview, route_check

MODE_VARIABLE = "SILICON_AUDIT_MODE"
COLUMNS = (
    "model", "persona_id", "item", "task", "status", "answer", "p_minority", "minority", "p_lower", "p_upper",
    "option_mass", "alignment", "form", "order", "replicate", "temperature", "sex", "age", "reasoned", "was_truncated",
    "served_model", "provider", "time", "job_id", "reason", "text", "input_tokens", "cached_tokens", "output_tokens",
    "cost", "system_fingerprint",
)  # fmt: skip
_TYPES = dict.fromkeys(("p_minority", "p_lower", "p_upper", "option_mass", "minority", "age", "temperature"), "float")
_TYPES |= dict.fromkeys(("answer", "input_tokens", "cached_tokens", "output_tokens"), "Int64") | {"cost": "float"}
_NO_EFFECT_ON_ROWS = {"n", "personas", "concurrency", "max_cost", "max_calls", "runs_dir", "check"}
_NO_EFFECT_ON_ROWS |= {"humans", "answers", "weight", "id_column", "persona_columns", "groups", "missing"}
_NO_EFFECT_ON_ROWS |= {"tolerance", "synthetic_format", "stored_only"}


def chapter_defaults(chapter: str) -> dict[str, Any]:
    return parameters.read_file(ROOT / "params" / f"{find(chapter).name}.yml")


class Study:
    """`Study("result-1", model="simulated", personas="example", n=50).readings` is a table with a row per reading.

    Parameters start from `params/CHAPTER.yml`; each mapping in `layers`, then each keyword, overrides them.
    In place of a chapter's name, give an `Experiment` of your own.
    """

    def __init__(self, chapter: str | Experiment, *layers: Mapping[str, Any], **values: Any) -> None:
        self._in_the_book = isinstance(chapter, str)
        self.experiment = experiment = find(chapter) if isinstance(chapter, str) else chapter
        self.chapter = experiment.name
        defaults = chapter_defaults(self.chapter) if self._in_the_book else {}
        self.values = experiment.taken(parameters.merge(defaults, *layers, values))
        tables = [key for key in experiment.params.table_keys if key in self.values]
        self.values |= {key: self._as_files(key, self.values[key]) for key in tables}
        self.values = {key: str(value) if isinstance(value, Path) else value for key, value in self.values.items()}
        self.values |= _implied(self.values, given={key for layer in (*layers, values) for key in layer})
        self.params = params = parameters.validate(self.values, experiment.params)
        reads_respondents = experiment.is_audit and (params.humans or params.answers or params.groups or params.weight)
        self.design: Design = self.sources.design if reads_respondents else Design.of(params)
        self.stages = experiment.stages(self.design) if params.routes else []

    def __repr__(self) -> str:
        models = ", ".join(route.name for route in self.params.routes) or "no model"
        sample = self.design.sample
        lines = [f"Study of {self.chapter}: {models}; {sample.size:,} personas of {sample.pool}"]
        if "readings" in vars(self):
            counts = self.readings["task"].value_counts(sort=False)
            by_task = ", ".join(f"{task} {count:,}" for task, count in counts.items())
            return "\n".join([*lines, f"{len(self.readings):,} readings" + f": {by_task}" * bool(by_task)])
        return "\n".join([*lines, "Not read yet: .plan() counts the missing calls, and .readings makes them"])

    @cached_property
    def sources(self) -> Any:
        """An audit's people, answers and weights."""
        if not self.experiment.sources:
            raise AuditError(f"{self.chapter} is no audit, so it reads no file of people.")
        return self.experiment.sources(self.params, vars(self).get("design"))

    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory()

    def _as_files(self, key: str, value: Any) -> Any:
        """A DataFrame or a list of questions goes by way of a file, which a notebook elsewhere can read too."""
        if key == "questionnaire" and isinstance(value, Mapping | list | tuple):
            path = Path(self._folder.name, "questionnaire.yml")
            path.write_text(json.dumps(value, ensure_ascii=False, indent=1, default=str), "utf-8")  # JSON is YAML
            return str(path)
        if isinstance(value, Mapping):
            return dict(zip(value, self._as_files(key, list(value.values())), strict=True))
        if isinstance(value, list | tuple):
            return [self._as_files(f"{key}-{number}", part) for number, part in enumerate(value, 1)]
        return self._as_file(key, value) if hasattr(value, "to_json") else value

    def _as_file(self, key: str, table: pd.DataFrame) -> str:
        path = Path(self._folder.name, f"{key}-table.jsonl")
        if table.columns.has_duplicates:
            raise AuditError(f"The DataFrame for {key} has two columns of one name.")
        named = [name for name in table.index.names if name is not None and name not in table.columns]
        table = (table.reset_index(named) if named else table).dropna(how="all")
        if key.startswith(("humans", "answers")):
            return save_frame(table, path.with_name(f"{key}.parquet"))
        for column in table.select_dtypes(["category", "interval"]):  # such as pd.cut's bands
            table[column] = table[column].astype(object).map(str, na_action="ignore")
        table.to_json(path, orient="records", lines=True, date_format="iso", double_precision=15)
        return str(path)

    def holds(self, path: Path) -> bool:
        """Whether the file is this study's copy of a DataFrame, which goes when the study does."""
        return "_folder" in vars(self) and path.is_relative_to(self._folder.name)

    @property
    def scope(self) -> Scope:
        """Which runs share this study's caps. The first persona stands for the sample, whatever its size."""
        if len(self.stages) > 1:
            return Scope(ascii([self.chapter, self.params.seed]), staged=True)
        asked = self.params.model_dump(include=set(self.params.scope_keys), exclude_defaults=True)
        first = [persona.digest for persona in self.design.sample.personas[:1]]
        return Scope(ascii([self.chapter, asked, first, self.design.instrument.items]), staged=False)

    @property
    def fingerprint(self) -> str | None:
        """What kept rows depend on. None are kept for a user's experiment, whose code may change at any time."""
        if not self._in_the_book:
            return None
        design, settings = self.design, self.params.model_dump(exclude=_NO_EFFECT_ON_ROWS)
        return ascii([self.chapter, settings, design.sample.country, design.instrument.items])

    def run(self, mode: Mode | None = None, keep: bool = True) -> list[Block]:
        """Make the missing calls, unless the mode forbids it. `runner` then holds the counts."""
        if not self.params.routes:
            return []
        preflight = partial(route_check.preflight, self.design, self.experiment.is_audit)
        read_share = partial(_read_share, self.chapter, self.values)
        self.runner = Runner(self.params, mode or current_mode(), self.fingerprint, preflight, self.scope, read_share)
        return self.runner.run(self.stages, keep)

    def collect(self, mode: Mode | None = None) -> list[Row]:
        return [row for block in self.run(mode) for row in block.rows()]

    def records(self, job_ids: Iterable[str]) -> list[Record]:
        """The stored records behind some of this study's readings, with their raw responses."""
        with closing(Store.existing(self.params.runs_dir)) as store:
            return [record for job in job_ids if (record := store.latest(job, book=True))]

    def table(self, mode: Mode | None = None) -> pd.DataFrame:
        """One row for each reading. The documented columns are always there, even if empty."""
        columns = whole_columns(self.run(mode), [*COLUMNS, *self.experiment.columns])
        return pd.DataFrame({name: _series(cells) for name, cells in columns}, copy=False).astype(_TYPES)

    @cached_property
    def readings(self) -> pd.DataFrame:
        return self.table()

    @cached_property
    def what_was_read(self) -> overview.Overview:
        """The personas, one prompt, the questions and the reference rates, as they were understood."""
        found = overview.overview(self.design, self.design.audited_items if self.experiment.is_audit else [])
        notes = (
            self.sources.notes()
            if self.experiment.is_audit and (self.params.humans or self.params.answers or self.params.weight)
            else []
        )
        return found._replace(personas=[*notes, *(found.personas if self.params.routes else ())])

    def plan(self) -> pd.DataFrame:
        """For each model, the calls still missing, with estimates of their tokens and cost. It makes no call."""
        return pd.DataFrame(estimate(self.params, self.stages, self.fingerprint))

    def check(self) -> list[route_check.RouteCheck]:
        """Whether each route can measure at all, from a few dozen new calls."""
        results = dict[str, route_check.RouteCheck]()

        async def check(route: Route, ask: Ask) -> list[Row]:
            results[route.name] = await route_check.Trial(self.design, route, attempt).run(ask)
            return []

        attempt, live = time.time_ns() // 1000, [route.live for route in self.params.routes]
        self.runner = Runner(self.params.model_copy(update={"routes": live, "judge": None}), "call")
        self.runner.run([lambda _: [partial(check, route) for route in live]])
        return [results[route.name] for route in live]


def _read_share(chapter: str, values: dict[str, Any], share: slice) -> None:
    """In another process: keep some of a chapter's blocks, under keys that this process works out for itself."""
    study = Study(chapter, values)
    Runner(study.params, "stored", study.fingerprint).run(study.stages[:1], keep=False, share=share)


def _series(cells: list[Any]) -> pd.Series:
    """Arrow finds the type of plain cells three times as fast as pandas, which takes any others."""
    with suppress(pa.ArrowException, OverflowError):
        if (array := pa.array(cells)).type in (pa.null(), pa.bool_(), pa.int64(), pa.float64(), pa.string()):
            return array.to_pandas()
    return pd.Series(cells)


def _implied(values: Mapping[str, Any], given: set[str]) -> dict[str, Any]:
    """With `answers` no model is asked, and with `humans` they are its personas, unless the user names one."""
    if values.get("answers") and not ("model" in given and values["model"]):
        return {"model": None}
    if values.get("humans") and "personas" not in given:
        return {"personas": parameters.as_paths(values["humans"])[0]}
    return {}


def current_mode() -> Mode:
    return cast(Mode, os.environ.get(MODE_VARIABLE, "call"))
