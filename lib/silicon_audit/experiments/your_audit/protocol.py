"""The chapter is the audit's own report."""

from typing import Any

from silicon_audit.auditing.protocol import AUDIT, stages
from silicon_audit.experiment import Experiment
from silicon_audit.inputs.params import AUDIT_KEYS, Params
from silicon_audit.interviewing import survey
from silicon_audit.interviewing.design import Design
lazy from silicon_audit.auditing.sources import Sources


def _sources(params: Params, design: Design | None) -> Any:
    return Sources(params, design)


EXPERIMENT = Experiment(AUDIT, stages, survey.ReasonedParams, audit_keys=AUDIT_KEYS, sources=_sources)
