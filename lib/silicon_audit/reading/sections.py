"""Where a reply's marked reasoning ends. Every model family has its own marks, so they are known by shape alone."""

import re

MARK = r"<[^<>\s\d][^<>\s]{0,40}>|◁/?\w{2,40}▷|\[/\w{3,40}\]|\[(?:[A-Z_]{5,40}|[a-z_]{5,40})\]"
_MARK = re.compile(MARK)
_OPENING_MARK = re.compile(rf"\s*({MARK})")
_CLOSES = re.compile(r"\W/|.*(?<![a-z])end|<\w+\|>", re.I)
_CLOSES_ALONE = re.compile(r"\W/[\w:]{3}|<\w+\|>")  # unlike </s> and <|im_end|>, which end a whole reply
_HEADER = re.compile(rf"\s*(?:{MARK})(?:\w{{0,20}}(?:{MARK})){{0,5}}")
_NAMES_THE_ANSWER = re.compile(r"answer|final|response|solution|output|result|box", re.I)
_MOST_SECTIONS = 8


def after_reasoning(content: str, truncated: bool) -> str:
    """The end of `content` that follows all marked reasoning: nothing, if that was never closed.

    A marked section counts as reasoning unless its mark says that it is the answer.
    """
    if not _MARK.search(content):
        return content
    text = content if _OPENING_MARK.match(content) else content[_end_of_unopened(content) :]
    for _ in range(_MOST_SECTIONS):
        if not (opening := _OPENING_MARK.match(text)):
            return text
        if _CLOSES.match(opening[1]):
            text = text[opening.end() :]
        elif start := _start_of_answer(text):
            return text[start:]
        elif end := _end_of_section(text, opening):
            text = text[end:]
        else:
            only_brackets = not truncated and not re.search(r"\w", text[opening.end() :])  # such as <Yes>
            return text if only_brackets else ""
    return ""


def holds_words(text: str) -> bool:
    return bool(re.search(r"\w", _MARK.sub("", text)))


def _name(mark: str) -> str:
    return re.sub(r"[\W_]", "", mark).casefold()


def _end_of_unopened(content: str) -> int:
    """Some chat templates open the reasoning in the prompt, so that only its closing mark comes back."""
    opened = set[str]()
    for mark in _MARK.finditer(content):
        if not _CLOSES_ALONE.match(mark[0]):
            opened.add(_name(mark[0]))
        elif _name(mark[0]) not in opened and not _NAMES_THE_ANSWER.search(mark[0]):
            inside_json = content.count("}", mark.end()) > content.count("{", mark.end())
            return 0 if inside_json else mark.end()
    return 0


def _start_of_answer(text: str) -> int:
    header = _HEADER.match(text)
    if header is None or any(map(_CLOSES.match, _MARK.findall(header[0]))):
        header = _OPENING_MARK.match(text)
    return header.end() if header and _NAMES_THE_ANSWER.search(header[0]) else 0


def _end_of_section(text: str, opening: re.Match[str]) -> int:
    """A tag is closed by its own name. A special token, such as <|channel|>, is closed by one of another name."""
    special = "|" in opening[1]
    for mark in _MARK.finditer(text, opening.end()):
        if _CLOSES.match(mark[0]) and (special or _name(opening[1]) in _name(mark[0])):
            return mark.end()
    return 0
