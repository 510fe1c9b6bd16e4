"""Which of a table's columns are an id, a weight or other bookkeeping, by their names."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from silicon_audit.errors import AuditError
from silicon_audit.inputs.params import NONE

# Best first. They are matched against a name's letters and digits alone.
_IDS = (
    "uuid",
    "id",
    "(persona|respondent|response|resp|participant|person|subject|case|twin|panelist|user|record|unique|agent)id",
    "seqn|idno|respondent|respondent(no|number)|prolificp?id|workerid|qkey|아이디|응답자(id|번호)",
)
_WEIGHT = re.compile(
    r"weights?\d*(_|$)|^(survey|sampl\w*|final)?weight(?!ed|loss|gain)|(^|_)wt(?![pa](\d|_|$))|wgh?t|wt\d*$|가중치"
)
_BODY_WEIGHT = re.compile(r"(body|birth|over|under|lose|losing)_?(weight|wt)|(weight|wt)_?(in_)?(kg|lbs?|pounds|loss)")
_DESIGN = re.compile(r"(^|_)(strat(a|um)|psu|fpc)(\d|_|$)|^(sdmv|var|v)(psu|stra)|^unnamed_\d+$")
# What a labelled file calls these, where a name such as V160101 says nothing.
_WEIGHT_LABEL = re.compile(
    r"^weight$|\b(sampl|survey|final|design|person|raked|post|pre\b|stratif)[^?]*\bweights?\b[^?]*$"
)
_RECORD_LABEL = re.compile(r"\b(case|respondent|response) (id|number|sequence)|\b(stratum|psu)\b|^response type$")
_IDENTITIES = re.compile(r"party|gender|sex|ethnic|rac(e|ial)|relig|class|nation")  # party_id is no id
# What Qualtrics, SurveyMonkey, Google Forms, Prolific and MTurk add to each response.
_METADATA = re.compile(
    "(start|end|recorded)date|ipaddress|durationinseconds|recipient(lastname|firstname|email)|emailaddress|collectorid"
    "|external(data)?reference|location(latitude|longitude)|distributionchannel|userlanguage|progress|finished"
    "|timestamp|(started|completed|reviewed|archived)at|timetaken|completioncode|totalapprovals|(hit|assignment)id"
)


@lru_cache(4096)
def _words(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def _letters(name: str) -> str:
    return _words(name).replace("_", "")


def column_named(names: Iterable[str], wanted: str) -> str | None:
    """The column with this name, or else with the same words in any case."""
    names = list(names)
    return wanted if wanted in names else next((name for name in names if _words(name) == _words(wanted)), None)


def id_column(names: Iterable[str], named: str | None) -> str | None:
    """The column that `id_column` names, or else the one whose name most plainly says so."""
    names = list(names)
    if named and named != NONE and (found := column_named(names, named)):
        return found
    return next((name for pattern in _IDS for name in names if re.fullmatch(pattern, _letters(name))), None)


def may_be_id(name: str) -> bool:
    """Whether the name is an id's if no two rows share a value: `pid` is as often a party."""
    return bool(re.search(r"(^|_)p?id$", _words(name))) and not _IDENTITIES.search(_words(name))


def looks_like_weight(name: str) -> bool:
    """A longer name is a question's wording."""
    return len(name.split()) <= 3 and bool(_WEIGHT.search(_words(name))) and not _BODY_WEIGHT.search(_words(name))


def _is_labelled_weight(label: str) -> bool:
    return bool(_WEIGHT_LABEL.search(label.casefold())) and not re.search(
        r"\b(body|birth|kg|lbs?|pounds)\b", label.casefold()
    )


def is_labelled_bookkeeping(label: str) -> bool:
    return _is_labelled_weight(label) or bool(_RECORD_LABEL.search(label.casefold()))


def weight_column(
    names: Iterable[str], named: str | None, where: str, labels: Mapping[str, str] | None = None
) -> str | None:
    """The column that `weight` names, if this table has it. Ignoring weights must be a choice."""
    if named:
        return None if named == NONE else column_named(names, named)
    labels = labels or {}
    if likely := [name for name in names if looks_like_weight(name) or _is_labelled_weight(labels.get(name, ""))]:
        others = f" (so {'does' if len(likely) == 2 else 'do'} {', '.join(likely[1:4])})" if likely[1:] else ""
        raise AuditError(
            f"{where}: the column '{likely[0]}' looks like a survey weight{others}. "
            f"Set weight to {likely[0]} to use it, or set weight to none (in Python, 'none') to count every row alike."
        )
    return None


def is_bookkeeping(name: str) -> bool:
    """Whether a column says nothing about the person, so that no model is shown it."""
    is_id = id_column([name], None) is not None or (may_be_id(name) and _words(name) != "pid")
    return is_id or looks_like_weight(name) or bool(_DESIGN.search(_words(name)) or _METADATA.fullmatch(_letters(name)))
