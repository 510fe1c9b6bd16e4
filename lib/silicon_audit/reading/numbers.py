"""A reply to a question that asks for a number."""

import re
from typing import NamedTuple

from silicon_audit.reading.answers import find_answer
from silicon_audit.reading.labels import declined
from silicon_audit.reading.reply import Reply

_NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_UNIT = r"%|(?!k\b|m\b|hundred|thousand|million|billion|[백천만억])[^\W\d_]+(?: (?:old|(?:a|per) [a-z]+))?"
_ALONE = re.compile(rf"[\s*_\"'$€£]*({_NUMBER}) ?(?:{_UNIT})?[\s*_\"'.]*", re.I)


class Number(NamedTuple):
    status: str
    value: float | None = None


def read_number(reply: Reply, lowest: float, highest: float) -> Number:
    """The number that is the whole reply, with any unit, or else one that the reply gives as its answer."""
    if reply.failure:
        return Number(reply.failure)
    if reply.truncated and re.search(r"\d[.,]?\Z", reply.text):
        return Number("truncated")
    written = tuple(dict.fromkeys(re.findall(rf"(?<![\d.,]){_NUMBER}", reply.text)))
    if not reply.truncated and (alone := _ALONE.fullmatch(reply.text)):
        text = alone[1]
    elif written and (found := find_answer(reply.text, written, False, reply.truncated)):
        text = written[found.position]
    else:
        return Number(declined(reply.text) or "non_option")
    value = float(text.replace(",", ""))
    return Number("ok", value) if lowest <= value <= highest else Number("out_of_range")
