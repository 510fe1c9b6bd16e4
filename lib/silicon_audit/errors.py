"""The errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class AuditError(Exception):
    """Bad input or a missing resource; the message names the cause."""


class RunStopped(AuditError):
    """A run ended early. What was answered is stored, and the same command resumes it."""


class Refused(RunStopped):
    """A service turned a request down, so that it certainly had no effect."""


class Gone(RunStopped):
    """A batch, or its results, cannot be had from the service."""


class MissingRecord(AuditError):
    """A job has no stored record, and calling a model is not allowed here."""


def unknown(kind: str, name: object, known: Iterable[str]) -> AuditError:
    """An error for a name that does not exist, suggesting the nearest one that does."""
    names = {k.casefold(): k for k in known}
    near = get_close_matches(str(name).casefold(), names, n=1)
    hint = f"Did you mean '{names[near[0]]}'?" if near else f"Choose from: {', '.join(names.values())}."
    return AuditError(f"Unknown {kind} '{name}'. {hint}")
