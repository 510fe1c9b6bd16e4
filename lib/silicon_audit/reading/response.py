"""How one response body is read, in full, for a person to check."""

from collections.abc import Sequence
from typing import Any

from silicon_audit.errors import AuditError
from silicon_audit.reading.reply import TRANSIENT, read_reply
from silicon_audit.reading.tokens import read_token


def read_response(body: Any, options: Sequence[object], position_rule: str = "first_option") -> dict[str, Any]:
    """The status, the answer, and each option's probability and bounds; None where the response gives none."""
    labels = tuple(str(option).strip() for option in options)
    if len(labels) < 2 or not all(labels) or len({label.casefold() for label in labels}) < len(labels):
        raise AuditError("Give two or more different options, such as 1,2 or Yes,No.")
    reply = read_reply(body)
    reading = read_token(reply, labels, position_rule)
    scored = reading.masses is not None
    return {
        "status": reading.status,
        "answer": None if reading.answer is None else labels[reading.answer],
        "probabilities": {label: reading.share([i]) for i, label in enumerate(labels)} if scored else None,
        "bounds": {label: list(reading.bounds([i]) or ()) for i, label in enumerate(labels)} if scored else None,
        "option_mass": reading.mass,
        "unobserved": [label for label, mass in zip(labels, reading.masses or (), strict=False) if not mass],
        "after_reasoning": reply.reasoned or reading.after_reasoning,
        "truncated": reply.truncated,
        "retry": reply.failure in (*TRANSIENT, "rate_limit"),
        "message": reply.message or None,
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "cost": reply.cost,
    }
