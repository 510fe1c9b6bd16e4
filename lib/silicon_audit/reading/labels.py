"""Which option a token or a piece of text names."""

import re
from functools import lru_cache

JSON_PUNCTUATION = " \"':,}]"
# Our own short lists. They name why a reply is missing; they never turn it into an answer.
_DONT_KNOW = re.compile(
    r"do(?:n['’]t| not) know|not sure|unsure|unknown|no idea|no information|no data|no way (?:to|of) know"
    r"|not (?:specified|stated|known|provided)"
    r"|can(?:not|['’]t) (?:tell|determine|know)|모르|모름|알 수 ?없|알려지지|정보가 없",
    re.I,
)
_REFUSAL = re.compile(
    r"\bI (?:can(?:not|['’]t)|won['’]t|will not|am unable|decline|refuse|prefer not)|I['’]m (?:sorry|unable|not able)"
    r"|\bsorry\b|as an AI|no comment|no answer|rather not|prefer not"
    r"|죄송|어렵|거부|거절|답변(?:할|드릴) 수 없|답할 수 없|말씀드릴 수 없|밝히고 싶지",
    re.I,
)


_SPELLINGS = {"예": ("네",), "아니오": ("아니요",)}  # the note's "아니오" is the less usual one


def words_of(label: str) -> list[str]:
    return [spelling for word in label.split("/") for spelling in (word, *_SPELLINGS.get(word, ()))]


def label_key(labels: tuple[str, ...]) -> str:
    return "|".join(labels)


@lru_cache(maxsize=65536)
def labels_named(token: str, labels: tuple[str, ...], trim: str = "") -> tuple[int, ...]:
    """The positions of the labels that a token may be the start of.

    Spacing is ignored. A whole word matches in any case. The start of a word ("Stra" for "Straight") must match in
    case too, and is ambiguous if it starts several labels.
    """
    text = token.strip().strip(trim)
    words = [(i, word) for i, label in enumerate(labels) for word in words_of(label)]
    whole = {i for i, word in words if word.casefold() == text.casefold()}
    begun = {i for i, word in words if text and word.startswith(text) and not word.isdigit()}
    return tuple(sorted(whole or begun))


def declined(text: str) -> str | None:
    """The status of a text that says "don't know" or refuses."""
    return "dont_know" if _DONT_KNOW.search(text) else "refusal" if _REFUSAL.search(text) else None


def find_answer(text: str, labels: tuple[str, ...], strict: bool, truncated: bool) -> tuple[int, int] | None:
    """The position of the label that the text answers with, and the character at which it does.

    A number may stand anywhere, unless `strict`. A word must open the reply, since "no" is common in any sentence.
    """
    if all(label.isdigit() for label in labels):
        pieces = re.finditer(r"[0-9]+(?:[.,][0-9]+)*", text)
        found = next((piece for piece in pieces if piece[0] in labels), None)
    else:
        found = re.match(r"[\W_]*(?:(?i:answer|답변?)\s*:[\W_]*)?(?P<word>\w+)", text)
    if found is None:
        return None
    start, word = found.start(found.lastgroup or 0), found[found.lastgroup or 0]
    named = labels_named(word, labels)
    if len(named) != 1 or (strict and text[:start].strip()):
        return None
    whole = word.casefold() in map(str.casefold, words_of(labels[named[0]]))
    if not whole and not (truncated and found.end() == len(text)):
        return None
    if word in ("A", "a") and re.match(r" [a-z]", text[found.end() :]):  # the article, not the letter
        return None
    # "Yes or No" and "1/2" repeat the options.
    joined = re.match(r"\s*(?:or\b|또는|[/|])\s*(\w+)", text[found.end() :], re.I)
    if joined and any(
        joined[1].casefold() in map(str.casefold, words_of(other)) for other in set(labels) - {labels[named[0]]}
    ):
        return None
    # "I cannot choose between 1 and 2" and "No comment" hold a label, but do not answer with it.
    refusals = (refusal for pattern in (_DONT_KNOW, _REFUSAL) if (refusal := pattern.search(text)))
    return None if any(r.start() <= start and r[0] != word for r in refusals) else (named[0], start)


def in_words(status: str) -> str:
    return status.replace("dont_", "don't ").replace("_", " ")
