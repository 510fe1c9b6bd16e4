"""Option probabilities from the logprobs at the answer's position (the note's §6 and §13)."""

import re
from bisect import bisect_right
from collections.abc import Collection
from itertools import accumulate
from math import exp
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from silicon_audit.reading.answers import find_answer
from silicon_audit.reading.labels import declined, label_key, labels_begun, labels_named
from silicon_audit.reading.reply import Reply, as_list, get, number

PLACEHOLDER = -9999.0  # and below: servers write it where they have no value
_MASS_TOLERANCE = 1e-3  # rounding can push the listed mass slightly above 1
_FLOAT32_RESOLUTION = 1e-7
_END_TOKEN = re.compile(r"\s*|<[^<>\s]+>|\[EOS\]")


class Reading(Struct, frozen=True):
    """What a reply says about one item. `answer` and `masses` go by the position of the label in the prompt."""

    status: str
    answer: int | None = None
    masses: tuple[float, ...] | None = None
    unidentified: float = 0.0  # R: mass that the reply neither gives to an option nor shows to be something else
    stated: bool = False
    reason: str | None = None
    alignment: str | None = None
    after_reasoning: bool = False  # the answer concludes reasoning that has no marks

    @property
    def mass(self) -> float | None:
        """O: the mass on all options together."""
        return None if self.masses is None else sum(self.masses)

    def share(self, positions: Collection[int]) -> float | None:
        """M / O for these options. Stated percentages are never renormalised."""
        if self.masses is None:
            return None
        return min(1.0, sum(map(self.masses.__getitem__, positions)) / (1 if self.stated else sum(self.masses)))

    def bounds(self, positions: Collection[int]) -> tuple[float, float] | None:
        """The share if all unidentified mass belongs to other options, and if it all belongs to these."""
        if self.masses is None or self.stated:
            return None
        listed, total = sum(map(self.masses.__getitem__, positions)), sum(self.masses) + self.unidentified
        return min(1.0, listed / total), min(1.0, (listed + self.unidentified) / total)


def read_token(reply: Reply, labels: tuple[str, ...], rule: str = "first_option", top: int | None = None) -> Reading:
    """A one-answer reply. `top` reads it as if the server had listed only that many candidates."""
    if reply.failure:
        return Reading(reply.failure)
    found = find_answer(reply.text, labels, rule == "strict", reply.truncated)
    if found is None:
        return Reading(declined(reply.text) or "non_option")
    entry, alignment = entry_at(reply, found.character)
    if alignment == "token_text" and rule != "strict" and not (reply.reasoned or found.after_reasoning):
        entry = next((e for e in reply.tokens if labels_named(token_text(e), labels)), None)
    if entry is None:
        return Reading(absent_position(reply), found.position, after_reasoning=found.after_reasoning)
    reading = distribution(entry, labels, found.position, strict=rule == "strict", top=top)
    return replace(reading, alignment=alignment, after_reasoning=found.after_reasoning)


def token_text(entry: Any) -> str:
    token = entry.get("token") if isinstance(entry, dict) else None
    return token if isinstance(token, str) else ""


def _token_bytes(entry: dict[str, Any]) -> bytes:
    raw = as_list(entry.get("bytes"))
    if raw and all(type(byte) is int and 0 <= byte < 256 for byte in raw):
        return bytes(raw)
    return _utf8(token_text(entry))


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def entry_at(reply: Reply, character: int) -> tuple[dict[str, Any] | None, str]:
    """The token that covers a character of the reply's text, by bytes, since tokens can split a Korean character.

    The alignment is `token_text` where the tokens do not spell the reply, and the caller must search their text.
    """
    entries = list(reply.tokens)
    if len(entries) == 1 and reply.content.isalnum() and _token_bytes(entries[0]) == reply.content.encode():
        return entries[0], "bytes"  # the usual reply: one word in one token
    while (
        entries
        and _END_TOKEN.fullmatch(token_text(entries[-1]))
        and _END_TOKEN.fullmatch(_token_bytes(entries[-1]).decode("utf-8", "replace"))
    ):
        entries.pop()
    pieces = [_token_bytes(entry) for entry in entries]
    spelled, text = b"".join(pieces).rstrip(), _utf8(reply.text).strip()
    ahead = spelled[: len(spelled) - len(text)]
    after_reasoning = reply.reasoned and spelled.strip() not in _utf8(reply.thought)
    content = _utf8(reply.content).strip()
    if content != text and (whole := b"".join(map(_token_bytes, reply.tokens))).lstrip().startswith(content):
        start = whole.index(content) + len(content) - len(text)  # the tokens spell inline reasoning and its marks
    elif spelled.endswith(text) and (after_reasoning or not ahead.strip() or ahead.rstrip().endswith(b">")):
        start = len(ahead)  # some servers score the reasoning too, ahead of the reply
    elif spelled.strip() and text.startswith(spelled.lstrip()):
        start = len(spelled) - len(spelled.lstrip())
    else:
        return None, "token_text"
    offset = start + len(_utf8(reply.text[:character]).lstrip())
    index = bisect_right(list(accumulate(map(len, pieces))), offset)
    return (entries[index] if index < len(entries) else None), "bytes"


def absent_position(reply: Reply) -> str:
    if not reply.tokens:
        return "no_logprobs"
    return "end_token_only" if all(_END_TOKEN.fullmatch(token_text(e)) for e in reply.tokens) else "misaligned"


def distribution(
    entry: dict[str, Any],
    labels: tuple[str, ...],
    answer: int,
    trim: str = "",
    strict: bool = False,
    top: int | None = None,
) -> Reading:
    """The option masses at one position, whose own token must name `answer`."""
    generated = token_text(entry)
    begun = labels_begun(generated, labels, trim)
    if answer not in begun:
        return Reading("misaligned", answer)
    if len(begun) > 1:
        return Reading("ambiguous_token", answer)
    exact = entry.get("option_logprobs")
    sums = as_list(exact.get(label_key(labels))) if isinstance(exact, dict) and top is None else []
    if len(sums) == len(labels):
        return _summed(entry, sums, labels, answer, trim)

    listed = [c for c in as_list(entry.get("top_logprobs")) if isinstance(c, dict)][:top]
    if not listed:
        return Reading("no_logprobs", answer)
    tokens, probabilities, of_the_token = [], [], []
    for candidate in listed:
        if (logprob := number(candidate.get("logprob"))) is not None and logprob > PLACEHOLDER:
            tokens.append(token := token_text(candidate))
            probabilities.append(exp(min(logprob, 1)))
            if token == generated:
                of_the_token.append(logprob)
    if len(tokens) < len(listed) and (strict or len(tokens) < 2):
        return Reading("placeholder_logprobs", answer)
    if not of_the_token:
        return Reading("chosen_not_listed", answer)
    if len(tokens) == 1 and of_the_token[0] >= 0:  # all that a server shows once temperature 0 has been applied
        return Reading("placeholder_logprobs", answer)
    inconsistent = strict and (
        (chosen := number(entry.get("logprob"))) is None
        or min(abs(chosen - logprob) for logprob in of_the_token) > _MASS_TOLERANCE
    )
    if inconsistent or sum(probabilities) > 1 + _MASS_TOLERANCE:
        return Reading("invalid_logprobs", answer)

    masses, identified = [0.0] * len(labels), 0.0
    for token, probability in zip(tokens, probabilities, strict=True):
        # The reply shows what the chosen token began, even if it is a word by itself: "In", then "dependent".
        named = begun if token == generated else labels_named(token, labels, trim)
        if len(named) == 1:
            masses[named[0]] += probability
        if len(named) == 1 or (not named and _is_no_option(token, tokens, labels, trim)):
            identified += probability
    if not sum(masses) > 0:
        return Reading("invalid_logprobs", answer)
    # Rounding can leave no mass over; an unlisted option is still not proven to be zero.
    floor = 0.0 if all(masses) else min(_FLOAT32_RESOLUTION, min(probabilities))
    return Reading("ok", answer, tuple(masses), max(1 - identified, floor))


def _is_no_option(token: str, listed: list[str], labels: tuple[str, ...], trim: str) -> bool:
    """Whether a token that names no label is something else. "I" is, once "Independent" has a longer token."""
    if not token or "\ufffd" in token:
        return False
    begun = labels_begun(token, labels, trim)
    return not begun or all(
        any(other.startswith(token) and labels_named(other, labels, trim) == (position,) for other in listed)
        for position in begun
    )


def _summed(entry: dict[str, Any], sums: list[Any], labels: tuple[str, ...], answer: int, trim: str) -> Reading:
    """The local backend's sums over the whole vocabulary.

    They leave out words such as "I", and `shared_starts` lists those that the tokenizer does begin an option with.
    A record without that key counted such words, so the listed ones are taken out again.
    """
    masses = [exp(min(value, 0)) if (value := number(raw)) is not None else 0.0 for raw in sums]
    unidentified = 0.0
    for candidate in as_list(entry.get("top_logprobs")):
        token = token_text(candidate)
        if len(begun := labels_begun(token, labels, trim)) != 1 or labels_named(token, labels, trim):
            continue
        logprob = number(get(candidate, "logprob"))
        mass = 0.0 if logprob is None else exp(min(logprob, 0))
        if "shared_starts" not in entry:
            masses[begun[0]] = max(0.0, masses[begun[0]] - mass)
        if token == token_text(entry):
            masses[answer] += mass
        elif token.strip().strip(trim) in as_list(entry.get("shared_starts")):
            unidentified += mass
    if not sum(masses) > 0:
        return Reading("invalid_logprobs", answer)
    return Reading("ok", answer, tuple(masses), unidentified)
