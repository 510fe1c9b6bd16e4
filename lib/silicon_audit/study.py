"""A chapter's experiment with its parameters: the synchronous way into the library."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from silicon_audit.calling.records import Record
from silicon_audit.calling.runner import Mode, Row, Runner
from silicon_audit.calling.store import Store
from silicon_audit.errors import unknown
from silicon_audit.inputs import params as parameters
from silicon_audit.paths import ROOT
from silicon_audit.protocols import deliberation, dialogue, ladder, probes, survey, unknown_line
from silicon_audit.protocols.design import Design

if TYPE_CHECKING:
    import pandas as pd

MODE_VARIABLE = "SILICON_AUDIT_MODE"
PROTOCOLS = {
    "original-study": survey.stages,
    "result-1": survey.stages,
    "result-2": ladder.stages,
    "result-3": dialogue.stages,
    "result-4": unknown_line.stages,
    "result-5": survey.calibration_stages,
    "result-6": probes.stages,
    "deliberation": deliberation.stages,
}
COLUMNS = (
    "model", "persona_id", "item", "task", "status", "answer", "p_minority", "minority", "p_lower", "p_upper",
    "option_mass", "alignment", "form", "order", "replicate", "temperature", "sex", "age", "reasoned", "was_truncated",
    "served_model", "provider", "time", "job_id", "reason", "text",
)  # fmt: skip
_NUMBERS = ["p_minority", "p_lower", "p_upper", "option_mass", "minority", "age", "temperature"]


def chapter_defaults(chapter: str) -> dict[str, Any]:
    if chapter not in PROTOCOLS:
        raise unknown("chapter", chapter, PROTOCOLS)
    return parameters.read_file(ROOT / "params" / f"{chapter}.yml")


class Study:
    """`Study("result-1", model="simulated", personas="example", n=50).readings` is a table with a row per reading.

    Parameters start from `params/CHAPTER.yml`; each mapping in `layers`, then each keyword, overrides them.
    """

    def __init__(self, chapter: str, *layers: Mapping[str, Any], **values: Any) -> None:
        self.chapter = chapter
        self.values = parameters.merge(chapter_defaults(chapter), *layers, values)
        self.params = parameters.validate(self.values)
        self.design = Design.of(self.params)
        self.stages = PROTOCOLS[chapter](self.design)

    def collect(self, mode: Mode | None = None) -> list[Row]:
        """The readings as plain rows, making the missing calls unless the mode forbids it."""
        self.runner = Runner(self.params, mode or cast(Mode, os.environ.get(MODE_VARIABLE, "call")))
        return self.runner.run(self.stages)

    def records(self, job_ids: Iterable[str]) -> list[Record]:
        """The stored records behind some of this study's readings, with their raw responses."""
        with closing(Store.existing(self.params.runs_dir)) as store:
            return [record for job in job_ids if (record := store.latest(job))]

    def table(self, mode: Mode | None = None) -> "pd.DataFrame":
        """One row for each reading. The documented columns are always there, even if empty."""
        import pandas as pd

        table = pd.DataFrame(self.collect(mode))
        own = deliberation.COLUMNS if self.chapter == "deliberation" else ()
        table = table.reindex(columns=list(dict.fromkeys([*COLUMNS, *own, *table.columns])))
        return table.astype(dict.fromkeys(_NUMBERS, float) | {"answer": "Int64"})

    @cached_property
    def readings(self) -> "pd.DataFrame":
        return self.table()
