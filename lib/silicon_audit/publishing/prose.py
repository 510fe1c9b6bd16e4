"""Quarto's Markdown as the plain Markdown that Jupyter shows: references in words, and links that open."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from silicon_audit.publishing.citations import works
from silicon_audit.publishing.pages import HEADING, Page

# From a page to its address, as a notebook must write it. None where the reader does not have that page.
Addresses = Callable[[Path], str | None]
REFERENCES = "## References"

_CODE = re.compile(r"(^```.*?^```$|`[^`\n]+`)", re.S | re.M)
_NAMED_FILE = re.compile(r'^```\{\.(\w+) filename="(.*)"\}$', re.M)
_CONDITIONAL = re.compile(
    r'^:::+ \{\.content-(visible|hidden) (when|unless)-format="(\w+)"\}\n(.*?)^:::+$', re.S | re.M
)
_FOLDED = re.compile(r'^:::+ \{\.callout(?=.*collapse="true").*title="(.*?)".*\}\n((?s:.*?))^:::+$', re.M)
# Jupyter draws each cell alone, so a fold around a code cell would hold nothing.
_FOLD_AROUND_CODE = re.compile(r"\A</details>|<details><summary>(.*)</summary>\Z")
_FENCE = re.compile(r'^:::(?:.*title="(.*?)")?.*$', re.M)
_CAPTIONED_TABLE = re.compile(r"^((?:\|.*\n)+)\n: (.*?)(?: \{(?:#([\w-]+))?[^}\n]*\})?$", re.M)
_LABEL = re.compile(r"\[([\w-]+)\]\{\.evidence \.([\w-]+)\}")
_SPAN = re.compile(r"\[([^\[\]]*)\]\{[.#][^}]*\}")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?=[^)])([\w./-]+\.qmd)?(?:#([\w.-]+))?\)")
_REFERENCE = re.compile(r"(\[)?(?<!\w)@((?:fig|tbl|sec)-[\w-]*\w)(?(1)\])")
_CITATIONS = re.compile(r"\[([^\[\]]*(?<!\w)@\w[^\[\]]*)\](?!\()")
_CITATION = re.compile(r"(?<!\w)(-?)@([\w-]*\w)")


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """`change` applied to the text, with each piece of code held aside meanwhile."""
    pieces = iter(_CODE.findall(text))
    return re.sub("\0", lambda _: next(pieces), change(_CODE.sub("\0", text)))


class Prose:
    """Rewrites one page's text, piece by piece, and notes the works that it cites."""

    def __init__(self, page: Page, book: Mapping[Path, Page], addresses: Addresses) -> None:
        self.page, self.book, self.addresses = page, book, addresses
        self.cited = set[str]()

    def plain(self, text: str) -> str:
        if "{#refs}" in text:  # the book's list of references
            self.cited |= set(works())
            return ""
        text = _FOLD_AROUND_CODE.sub(_title_in_bold, _CONDITIONAL.sub(_if_visible, text))
        text = _FOLDED.sub(r'<details style="margin-bottom: 1.5em"><summary>\1</summary>\n\n\2\n</details>', text)
        text = _NAMED_FILE.sub(r"`\2`:\n\n```\1", text)
        return outside_code(text, self._plain).strip()

    def caption(self, label: str | None, words: str) -> str:
        return f"**{self.page.floats[label]}.** {words}" if label in self.page.floats else words

    def references(self) -> str:
        entries = sorted(f"- {works()[key].entry}" for key in self.cited)
        return "\n".join([REFERENCES, "", *entries]) if entries else ""

    def standing_alone(self, text: str) -> str:
        """Still Quarto's Markdown, but with what it says of other pages put into words."""

        def reference(found: re.Match[str]) -> str:
            return found[0] if self._holder(found[2]) is self.page else self._reference(found)

        def link(found: re.Match[str]) -> str:
            return self._link(found) if found[2] else found[0]

        return outside_code(text, lambda words: _REFERENCE.sub(reference, _LINK.sub(link, words)))

    def _plain(self, text: str) -> str:
        text = _FENCE.sub(_title_in_bold, text)
        text = HEADING.sub(r"\g<marks> \g<title>", text)
        text = _CAPTIONED_TABLE.sub(lambda found: f"{self.caption(found[3], found[2])}\n\n{found[1].rstrip()}", text)
        text = _REFERENCE.sub(self._reference, _LINK.sub(self._link, text))
        text = _CITATIONS.sub(lambda found: f"({self._citations(found[1], bracketed=True)})", text)
        text = _LABEL.sub(r'<span class="evidence \2">**[\1]**</span>', self._citations(text, bracketed=False))
        return _SPAN.sub(r"\1", text)

    def _link(self, found: re.Match[str]) -> str:
        words, name, heading = found.groups()
        target = self.book.get((self.page.path.parent / name).resolve()) if name else self.page
        return self._linked(words, target, heading) if target else words

    def _linked(self, words: str, target: Page, heading: str | None) -> str:
        address = "" if target is self.page else self.addresses(target.path)
        if address is None:
            return words
        if heading in target.headings and not address.endswith(".qmd"):
            # Jupyter's id for a heading, which it compares without decoding.
            address += "#" + quote(target.headings[heading].replace(" ", "-"), safe=",:;?!'/")
        return f"[{words}]({address})" if address else words

    def _holder(self, label: str) -> Page | None:
        pages = (self.page, *self.book.values())
        return next((page for page in pages if label in page.headings or label in page.floats), None)

    def _reference(self, found: re.Match[str]) -> str:
        label = found[2]
        if not (target := self._holder(label)):
            return found[0]
        if label in target.headings:
            return self._linked(f"“{target.headings[label]}”", target, label)
        elsewhere = "" if target is self.page else f" of {self._linked(f'“{target.title}”', target, None)}"
        return target.floats[label] + elsewhere

    def _citations(self, text: str, bracketed: bool) -> str:
        def words(found: re.Match[str]) -> str:
            year_only, key = found.groups()
            if not (work := works().get(key)):
                return found[0]
            self.cited.add(key)
            if bracketed:
                return work.year if year_only else f"{work.authors} {work.year}"
            return f"{work.authors} ({work.year})"

        return _CITATION.sub(words, text)


def _title_in_bold(edge: re.Match[str]) -> str:
    """The line that opens a box leaves its title, and the one that closes it leaves nothing."""
    return f"**{edge[1]}**\n" if edge[1] else ""


def _if_visible(block: re.Match[str]) -> str:
    """A notebook shows what the site does."""
    action, condition, format_name, content = block.groups()
    applies = (format_name in ("html", "ipynb")) == (condition == "when")
    return content if applies == (action == "visible") else ""
