"""Audit persona-prompted language models: who goes missing when they stand in for people?"""

# Lazy, so that the command line starts at once.
lazy from silicon_audit.auditing.result import audit
lazy from silicon_audit.errors import AuditError
lazy from silicon_audit.experiment import Experiment
lazy from silicon_audit.inputs.params import Params
lazy from silicon_audit.notebook import open_study
lazy from silicon_audit.reading.response import read_response
lazy from silicon_audit.study import Study

__all__ = ["AuditError", "Experiment", "Params", "Study", "audit", "open_study", "read_response"]
