"""A reply's list of candidates, and how the reply would read if a server had cut that list short."""

from collections.abc import Iterable
from math import exp

lazy import pandas as pd

from silicon_audit.calling.asking import Row
from silicon_audit.interviewing.questions import minority_positions
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Record
from silicon_audit.reading.reply import as_list, get, number
from silicon_audit.reading.tokens import read_token, token_text

CUTS = (5, 20)
_SHARES = ("p_minority", "p_lower", "p_upper")
COLUMNS = ("exact", *(f"{share}_top{top}" for top in CUTS for share in _SHARES))


def cut_columns(job: Job, record: Record) -> Row:
    """The share and its bounds at each cut. `exact` marks a reply that also sums over the whole vocabulary."""
    if job.kind != "token":
        return {}
    choices = job.choices[0]
    minority = minority_positions(choices)
    columns: Row = {"exact": any("option_logprobs" in entry for entry in record.reply.tokens)}
    for top in CUTS:
        reading = read_token(record.reply, choices.labels, job.route.position_rule, top)
        values = (reading.share(minority), *(reading.bounds(minority) or (None, None)))
        columns |= {f"{share}_top{top}": value for share, value in zip(_SHARES, values, strict=True)}
    return columns


def cut(readings: pd.DataFrame, top: int) -> pd.DataFrame:
    """The readings as they would be from a server that lists only its `top` candidates, which is 5 or 20."""
    return readings.assign(**{share: readings[f"{share}_top{top}"].astype(float) for share in _SHARES})


def candidates(records: Iterable[Record]) -> pd.DataFrame:
    """The tokens listed for the start of each reply, with their probabilities."""
    listed = [
        (token_text(candidate), exp(min(logprob, 0)))
        for record in records
        for candidate in as_list(get(record.reply.tokens[0], "top_logprobs"))
        if (logprob := number(get(candidate, "logprob"))) is not None
    ]
    return pd.DataFrame(listed, columns=["candidate", "probability"])
