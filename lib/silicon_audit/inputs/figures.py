"""The figures of a published table: rates with their units, bounds such as <1, sizes and margins of error."""

import re
from typing import NamedTuple

from silicon_audit.errors import AuditError
from silicon_audit.inputs.tables import cell, folded

_NUMBER = r"\d*[.,]?\d+(?:e[-+]?\d+)?"
_PLUS_MINUS = r"(?:±|\+/?[-−])"
PER = re.compile(r"‰|\bper ?(?:(?P<size>10*(?:[,. ]000)*)(?P<k>k)?|mille|thousand)\b")
_PERCENT = re.compile(r"%|per ?cent(age)?|pct|퍼센트")
_STAR = 0.005  # toplines print * for a share that rounds to 0%
_NOT_GIVEN = ("", "n/a", "na", "nan", ".", "..", "x", "s", "†", "‡")


class Figure(NamedTuple):
    number: float
    base: float | None  # 100 for a percentage, 1000 for "per 1,000", and None for a bare number
    decimals: int = 0
    is_bound: bool = False  # the share is under it
    is_sign: bool = False  # * or a dash: a tiny share, or one that is withheld
    margin: str = ""
    interval: str = ""
    unit_is_the_columns: bool = False


def base_of(unit: str) -> float | None:
    """What a rate in this unit is out of, or None if it is no unit."""
    unit = folded(unit).strip(" ()[]")
    if found := PER.match(unit):
        return float(re.sub(r"\D", "", found["size"] or "1000")) * (1000 if found["k"] else 1)
    return 100 if _PERCENT.match(unit) else 1 if unit in ("proportion", "fraction", "0-1") else None


def is_given(value: object) -> bool:
    return folded(value) not in _NOT_GIVEN


def read_figure(value: object, where: str) -> Figure:
    text = folded(value)
    if re.fullmatch(r"\*+%?|[-–—]+", text):
        return Figure(_STAR if "*" in text else 0, 1, is_bound="*" in text, is_sign=True)
    found = re.fullmatch(
        rf"(?P<under>(?:<|less than|under) ?)?(?P<number>{_NUMBER}) ?(?P<unit>[^\d(±+*†‡][^(±+*†‡]*)?[*†‡]*"
        rf"(?: ?\(?{_PLUS_MINUS}(?P<margin>[^)]+)\)?| ?(?P<interval>\([^)]+\)))?",
        text,
    )
    base = base_of(found["unit"] or "") if found else None
    if not found or (found["unit"] and not base):
        raise AuditError(f"{where}: the rate '{cell(value)}' is not a number such as 5.6% or 0.056.")
    digits = found["number"].replace(",", ".")
    decimals = len(digits.partition(".")[2])
    margin, interval = found["margin"] or "", found["interval"] or ""
    return Figure(float(digits), base, decimals, bool(found["under"]), margin=margin, interval=interval)


def interval_ends(value: object, where: str) -> list[str]:
    ends = re.split(r" ?(?:[-–;]|to|, ) ?", folded(value).strip("()[]"))
    if len(ends) != 2:
        raise AuditError(f"{where}: '{cell(value)}' is not an interval such as 4.1-7.0.")
    return ends


def read_size(value: object, where: str) -> float | None:
    text = folded(value).strip("()").removeprefix("n").strip(" =")
    if isinstance(value, str) and "e" not in text:
        text = re.sub(r"(?<=\d)[, .'’](?=\d{3}(?!\d))", "", text)  # thousands, however they are marked
    if not is_given(value):
        return None
    if not (re.fullmatch(_NUMBER, text) and float(text.replace(",", ".")) >= 1):
        raise AuditError(f"{where}: n must be the number of respondents, not '{cell(value)}'.")
    return float(text.replace(",", "."))


def read_margin(value: object, base: float, where: str) -> float:
    """As a share. A bare number is in the rate's own unit, except that 3.1 beside a fraction can only be points."""
    found = re.fullmatch(rf"{_PLUS_MINUS}? ?({_NUMBER}) ?(%p?|pp|pts?\.?|(?:percentage )?points?)?", folded(value))
    if not found:
        raise AuditError(f"{where}: the margin of error '{cell(value)}' is not a number such as ±3.1.")
    number = float(found[1].replace(",", "."))
    if not found[2] and base == 100 and number < 0.1:
        raise AuditError(f"{where}: the margin {number:g} could be {100 * number:g} points. Write % after it.")
    return number / (100 if found[2] or (base == 1 and number >= 0.5) else base)
