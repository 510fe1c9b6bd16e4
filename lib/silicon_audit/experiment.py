"""What an experiment is, and how one of the book's is found by its name."""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from silicon_audit.calling.asking import Stage
from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.params import AUDIT_KEYS, Params
from silicon_audit.inputs.route import Route
from silicon_audit.interviewing.design import Design
from silicon_audit.interviewing.questions import Interviewer
from silicon_audit.providers.jobs import Job


@dataclass(frozen=True)
class Experiment:
    """What to ask. A `Study` adds the personas and the model, and with them resuming, caps and records."""

    name: str
    stages: Callable[[Design], list[Stage]]
    params: type[Params] = Params  # a subclass adds the experiment's own
    columns: tuple[str, ...] = ()  # that its readings always have, besides the usual ones
    audit_keys: tuple[str, ...] = ()  # those of AUDIT_KEYS that it reads
    sources: Callable[[Params, Design | None], Any] | None = None  # in an audit: reads the user's people and answers

    @classmethod
    def of(
        cls, name: str, questions: Callable[[Interviewer, Any], Iterable[Job]], params: type[Params] = Params
    ) -> Experiment:
        """An experiment that puts `questions(interviewer, params)` to each persona."""

        def stages(design: Design) -> list[Stage]:
            return [lambda _: design.units(lambda interviewer, _rank: questions(interviewer, design.params))]

        return cls(name, stages, params, audit_keys=("questionnaire",))

    @property
    def keys(self) -> list[str]:
        """The parameters that it takes."""
        unread = {"routes", *AUDIT_KEYS} - set(self.audit_keys)
        return [*Route.model_fields, *(key for key in self.params.model_fields if key not in unread)]

    @property
    def is_audit(self) -> bool:
        """Whether it compares with the user's own people."""
        return self.sources is not None

    def taken(self, values: dict[str, Any]) -> dict[str, Any]:
        """The values, if all are its parameters. Another experiment's may only be left empty."""
        keys = self.keys
        for key in values:
            if key in keys:
                continue
            owners = [name for name in chapters() if key in find(name).keys]
            if not owners:
                raise unknown("parameter", key, keys)
            if values[key] is None:
                continue
            if key in AUDIT_KEYS:
                raise AuditError(
                    f"{self.name} has its own questions and references, and takes no {key}. "
                    "Give yours to `silicon-audit audit`."
                )
            raise AuditError(f"{self.name} has no parameter '{key}'. It belongs to {', '.join(owners)}.")
        return {key: value for key, value in values.items() if key in keys}


@cache
def chapters() -> list[str]:
    """Each folder of `experiments/` serves the chapter of its name."""
    folders = pkgutil.iter_modules([str(Path(__file__).with_name("experiments"))])
    return [folder.name.replace("_", "-") for folder in folders if folder.ispkg]


def find(chapter: str) -> Experiment:
    if chapter not in chapters():
        raise unknown("chapter", chapter, chapters())
    return import_module(f"silicon_audit.experiments.{chapter.replace('-', '_')}.protocol").EXPERIMENT


@cache
def every_key() -> frozenset[str]:
    """The parameters of all the book's experiments. It imports each of them, so ask only about an unknown name."""
    return frozenset({*find(chapter).keys for chapter in chapters()})
