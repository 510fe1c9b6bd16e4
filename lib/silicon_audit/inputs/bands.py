"""Ranges as people write them: 19–29, 70+, under 30, 20대."""

import math
import re
from functools import lru_cache

from silicon_audit.inputs.tables import folded

_NUMBER = r"(\d+(?:\.\d+)?)"
_UNITS = re.compile(r"\b(?:aged?s?|years?(?: old)?|yrs?|y)\b|(?<=\d)y\b|[만세살$€£]|\s")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[,'’]\d{3})+(?!\d)")
POINTED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.])")  # 50.000 is fifty, or fifty thousand


def without_marks(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[0])


@lru_cache(4096)  # a few labels are asked about for every persona
def band(label: str) -> tuple[float, float] | None:
    """The lowest and highest value, both included; None if the label is no number or range."""
    text = _UNITS.sub("", _THOUSANDS.sub(without_marks, folded(label)))
    text = re.sub(r"^(\d{1,3})(?=(?:\W|to)\d+k$)", r"\1k", text)  # 30-50k
    text = re.sub(r"(?<![\d.])(\d+)k", r"\g<1>000", text)
    text = re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text)  # a decimal comma
    if found := re.fullmatch(rf"{_NUMBER}(?:(?:[-‐‑‒–—−~〜]|to|through){_NUMBER})?", text):
        return float(found[1]), float(found[2] or found[1])
    if found := re.fullmatch(
        rf"(?:>=|≥){_NUMBER}|{_NUMBER}(?:\+|plus|대?이상|(?:and|or|&)(?:over|older|above|up|more))", text
    ):
        return float(found[1] or found[2]), math.inf
    if found := re.fullmatch(rf"(?:<=|≤){_NUMBER}|{_NUMBER}(?:이하|(?:and|or|&)(?:under|younger|below|less))", text):
        return 0, float(found[1] or found[2])
    if found := re.fullmatch(rf"(?:<|under|below|lessthan){_NUMBER}|{_NUMBER}미", text):  # 미만, less its unit 만
        return 0, math.nextafter(float(found[1] or found[2]), 0)
    if found := re.fullmatch(rf"(?:>|over|above|morethan){_NUMBER}", text):
        return math.nextafter(float(found[1]), math.inf), math.inf
    if found := re.fullmatch(rf"([(\[]){_NUMBER},{_NUMBER}([)\]])", text):  # as pandas writes a bin
        low, high = float(found[2]), float(found[3])
        lowest = math.nextafter(low, high) if found[1] == "(" else low
        return lowest, math.nextafter(high, low) if found[4] == ")" else high
    found = re.fullmatch(r"([1-9]0)(?:대|'?s)", text)
    return (float(found[1]), float(found[1]) + 9) if found else None
