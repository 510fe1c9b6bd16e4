"""How tables write that a value is missing."""

import re
from collections.abc import Iterable

# "None" is left alone: it is as often an answer.
_MISSING = re.compile(
    r"|na|n/a|<na>|nan|nat|null|\.|-+|#(n/a|null!|div/0!|value!|ref!|name\?|num!)"
    r"|missing|refused|no answer|not asked|skipped|inapplicable|무응답|결측"
    r"|\.[a-z](: .*)?|consent_revoked|data_expired"  # Stata's, and Prolific's
)
_CODE = re.compile(r"-([1-9]|66|77|88|9[5-9]|99+[5-9]|777+|888+)(\.0+)?")
_NEGATIVE = re.compile(r"-\d*\.?\d+")


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.casefold()))


def negative_codes(values: Iterable[str]) -> set[str]:
    """Among a column's distinct values, the codes such as -9: none if it holds true negatives, as -3 to 3 does."""
    values = set(values)
    negatives = set(filter(_NEGATIVE.fullmatch, values))
    if not all(map(_CODE.fullmatch, negatives)):
        return set()
    whole = {int(float(text)) for text in values if re.fullmatch(r"-?\d{1,9}(\.0+)?", text)}
    lowest = 0
    while lowest - 1 in whole:
        lowest -= 1
    is_scale = lowest < -1 or (lowest == -1 and max(whole) <= 1)
    return {text for text in negatives if not is_scale or float(text) < lowest}
