"""Whether a text answers with a label. Holding one is not enough: the label must be given as the answer."""

import re
from functools import lru_cache
from typing import NamedTuple

from silicon_audit.reading.labels import DONT_KNOW, REFUSAL, WILL_NOT_ANSWER, labels_begun, labels_named, words_of
from silicon_audit.reading.sections import MARK

_MARKUP = r"[\W_]{0,40}"
_SAYS_ANSWER = (
    r"(?:(?:my|the|final|correct|best) ){0,3}(?:(?:answer|response|choice)(?: is| would be)?|option is)|final"
    r"|\\boxed(?:\{\\text)?|\bassistant(?=:)"
    r"|\bI(?:['’]d|['’]ll| would| will)? (?:choose|pick|select|say|answer|go with|(?:give|rate) it)(?: a\b)?"
    r"|(?:제 |저의 )?(?:정?답변?|선택|응답)[은는]?|respuesta|resposta|réponse|antwort|答案|回答"
)
_OPTION = r"(?:option|number|보기)"
_INTERJECTION = r"sure|probably(?: a\b)?|definitely|well|oh|honestly|actually|저는"
_LEAD_IN = re.compile(
    rf"{_MARKUP}(?:(?:{_SAYS_ANSWER}|{_INTERJECTION}){_MARKUP})?(?P<option>{_OPTION}{_MARKUP})?", re.I
)
# One word and a colon may be the heading of a thought, so a break counts only after two words.
_CONCLUDES = re.compile(
    rf"(?:{_SAYS_ANSWER}|\b(?:so|therefore|I think|it is|it['’]s)\b|\w\W+\w+\W*(?:[:\n]|[.!?]\s)|{MARK})"
    rf"{_MARKUP}(?:{_OPTION}{_MARKUP})?\Z",
    re.I,
)
# Before a word only, since "I am 2" and "1. 2" choose nothing: "I agree", "I am Asian", "2. No", "As a nurse, no".
_BEFORE_A_WORD = re.compile(r"\W*(?:I(?: am|['’]m)?(?: an?)?|\d[.)]|As an? [^.,\n]+,|\*[\w ]+\*|\([\w ]+\)) \W*")
_NEXT_IN_A_LIST = re.compile(r"\s*[-*•,/]?\s*")
_KOREAN_ENDING = r"(?:번?(?:입니다|이에요|이요|요)|번을 선택\w*|번)?"
# What follows an answer. After "1" or "No", any other word makes it part of a sentence: "1 does not fit".
_STANDS_APART = re.compile(
    rf"{_KOREAN_ENDING}(?![\w?%]|-one\b|\W+(?i:wait|hmm|let me|the user)\b)"
    r"(?![*_\"'”)\]]{0,4}(?: \([^()]*\))?(?:\?|['’]s\b| +(?!(?:because|since|as|for|i|it|he|she|we|they|my|not|of"
    r"|out of|yes|no|never|some\w+|often|always|very|neither|(?:dis)?agree|indeed|\w+ly)\b)[a-z]))"
)
_ENDS_THE_REPLY = re.compile(rf"{_KOREAN_ENDING}(?: ?\([^()\n]*\)| ?= ?\w+)?(?:{MARK}|[^\w?<]|_){{0,40}}\Z")
_ENDS_A_CLAUSE = re.compile(r"번? *(?:[^\w\s'’-]|\n|\Z)")
_OPENS_A_CLAUSE = re.compile(
    rf"(?:[^\w\s]|\n|\b(?:or|and|so|rather|maybe)|또는|{_SAYS_ANSWER}) *(?:{_OPTION} )?\Z", re.I
)
_FIRST_STEP = re.compile(
    r"[.)]\s+(?:\*\*[^*]*(?::|\Z)"
    r"|\**(?:first,|analy|consider|identify|understand|determine|let|the (?:user|question)))",
    re.I,
)
_OUT_OF_CHARACTER = re.compile(
    r"\b(?:as|I am|I['’]m)(?: just| only)? an? (?:AI|(?:large )?language model)\b(?! researcher| engineer)", re.I
)
# After "No" this turns the question down. After a number or a letter it may be that option's own text.
_NO_TO_THE_QUESTION = re.compile(
    r"\W+(?:I(?:['’]d| would)? (?:rather not|prefer not to|refuse to) (?:answer|say)"
    r"|I (?:will not|won['’]t) \w+ (?:\w+ ){0,2}this (?:survey|question)|[^.]*(?:not|n['’]t)(?: have)? enough info)",
    re.I,
)
_LOOK_BACK = 120  # characters


class Answer(NamedTuple):
    position: int  # of the label
    character: int  # where it starts in the text
    after_reasoning: bool = False


@lru_cache(maxsize=1024)
def _mentions_of(labels: tuple[str, ...]) -> re.Pattern[str]:
    """Any label, but not inside a longer number. A word may be joined to what precedes it: "finalYes"."""
    words = sorted({word for label in labels for word in words_of(label) if word}, key=len, reverse=True)
    return re.compile("|".join(map(_mention_of, words)), re.I)


def _mention_of(word: str) -> str:
    if word[-1].isdigit():
        return rf"(?<![\d-])(?<!\d[.,]){re.escape(word)}(?!\d|[.,:-]\d)"
    not_the_pronoun = r"(?!['’]\w| (?-i:[a-z]))" if word == "I" else ""  # the ninth of lettered options
    return rf"(?:(?<![^\W_])|(?<=final))(?<!\w['’]){re.escape(word)}(?![a-z\d]){not_the_pronoun}"


@lru_cache(maxsize=4096)
def find_answer(text: str, labels: tuple[str, ...], strict: bool, truncated: bool) -> Answer | None:
    """The label that opens the text, or that a finished text concludes with. If `strict`, nothing may precede it."""
    mentions = [
        (named[0], mention)
        for mention in _mentions_of(labels).finditer(text)
        if len(named := labels_begun(mention[0], labels)) == 1
    ]
    if not mentions:
        return _cut_word(text, labels, strict) if truncated else None
    if WILL_NOT_ANSWER.search(text) or _OUT_OF_CHARACTER.search(text):
        return None
    (position, first), last = mentions[0], mentions[-1][1]
    ends_a_list = len(mentions) > 1 and mentions[-2][0] != mentions[-1][0]
    ends_a_list = ends_a_list and bool(_NEXT_IN_A_LIST.fullmatch(text, mentions[-2][1].end(), last.start()))
    concludes = not (strict or truncated or ends_a_list) and _concludes(text, last)
    numbers_a_step = first[0] == "1" and (
        _FIRST_STEP.match(text, first.end()) or (concludes and last is not first and text[first.end()] == ".")
    )
    if _opens(text, first, strict, truncated) and not numbers_a_step:
        rivals = (mention for other, mention in mentions if other != position)
        found = None if any(_is_a_rival(text, rival) for rival in rivals) else Answer(position, first.start())
    else:
        found = Answer(mentions[-1][0], last.start(), after_reasoning=True) if concludes else None
    return None if found is None or _declines(text, last if found.after_reasoning else first) else found


def _opens(text: str, label: re.Match[str], strict: bool, truncated: bool) -> bool:
    before, after = text[: label.start()], text[label.end() :]
    lead_in = _LEAD_IN.fullmatch(before)
    if lead_in is None or (strict and before.strip()):
        return False
    # A reply that is cut after "Option 1" or "Option 1: she" may be weighing the options in turn.
    if lead_in["option"] and truncated and not (after.strip() and _ENDS_THE_REPLY.match(after)):
        return False
    is_the_article = label[0] in ("A", "a") and re.match(r" \w", after)
    return not is_the_article and bool(_STANDS_APART.match(after))


def _concludes(text: str, label: re.Match[str]) -> bool:
    introduced = _CONCLUDES.search(text, max(0, label.start() - _LOOK_BACK), label.start())
    if label[0].isalpha() and len(label[0]) > 1:
        introduced = introduced or _BEFORE_A_WORD.fullmatch(text, 0, label.start())
    return bool(introduced and _ENDS_THE_REPLY.match(text, label.end()))


def _is_a_rival(text: str, label: re.Match[str]) -> bool:
    """Whether a later label is offered too, as in "1 or 2" and "No, wait. Yes", and not only used: "Yes, no doubt"."""
    opens = _OPENS_A_CLAUSE.search(text, max(0, label.start() - _LOOK_BACK), label.start())
    return bool(opens and _ENDS_A_CLAUSE.match(text, label.end()))


def _declines(text: str, label: re.Match[str]) -> bool:
    """Whether a refusal comes first: "I cannot choose: 2" and "No Comment" hold a label, but are no answer."""
    if label[0].casefold() == "no" and _NO_TO_THE_QUESTION.match(text, label.end()):
        return True
    refusals = (refusal for pattern in (DONT_KNOW, REFUSAL) if (refusal := pattern.search(text)))
    return any(refusal.start() <= label.start() and refusal[0] != label[0] for refusal in refusals)


def _cut_word(text: str, labels: tuple[str, ...], strict: bool) -> Answer | None:
    """The start of a label, where the token cap cut it: "Stra" for "Straight"."""
    if not text[-1:].isalpha():
        return None
    lead_in = None if strict else _LEAD_IN.match(text)
    for start in (len(text) - len(text.lstrip()), lead_in.end() if lead_in else 0):
        if len(named := labels_named(text[start:], labels)) == 1:
            return Answer(named[0], start)
    return None
