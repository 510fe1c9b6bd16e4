"""Markdown for chapters. Every string is escaped unless it is marked as our own markup."""

import math
import re
from collections.abc import Iterable, Mapping

from IPython.display import Markdown

from silicon_audit.stats.intervals import Estimate

MISSING = "–"
# Entities rather than backslashes: they also hide the text from Quarto's shortcodes and Jupyter's maths.
_SPECIAL = re.compile(r"""[\\`*_{}\[\]<>$#@~^|&!"':]|(?<=-)-|(?<=/)/""")
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_QUOTE_LENGTH = 600
_PAGE_WIDTH = 96  # characters of a table's type
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Markup(str):
    """Markdown that this library wrote, and that is not to be escaped again."""


def escape(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    return Markup(_SPECIAL.sub(lambda found: f"&#{ord(found[0])};", _INVISIBLE.sub(" ", str(value))))


def bold(value: object) -> Markup:
    return Markup(f"**{escape(value).strip()}**")


def quote(text: str) -> Markup:
    """A model's or a user's words, set apart as such."""
    shown = text if len(text) <= _QUOTE_LENGTH else text[:_QUOTE_LENGTH] + " …"
    # The class styles it on the site and in the PDF, and the tag in Jupyter.
    return Markup(f'<span class="verbatim"><samp>{escape(shown.strip() or "(nothing)")}</samp></span>')


def sentence(*parts: object) -> Markup:
    return Markup("".join(map(escape, parts)))


def paragraphs(*blocks: object) -> Markdown:
    return Markdown("\n\n".join(escape(block) for block in blocks if block))


def bullets(lines: Iterable[object]) -> Markup:
    return Markup("\n".join(f"- {escape(line)}" for line in lines))


def listing(words: Iterable[str]) -> str:
    *others, last = list(words) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def grid(rows: Iterable[Mapping[str, object]]) -> Markup:
    """A pipe table. Pandoc takes the columns' widths from the dashes, so those follow the content."""
    rows = list(rows)
    if not rows:
        return escape("There are no readings for this table under these parameters.")
    columns = list(dict.fromkeys(key for row in rows for key in row))
    floors, extras, rules = [], [], []
    for column in columns:
        cells = [re.sub(r"<[^>]*>|\*\*", "", re.sub(r"&#\d+;", "x", str(row.get(column, "")))) for row in rows]
        floors.append(min(max(len(word) for text in (column, *cells) for word in text.split(" ")), 24) + 3)
        extras.append(max(0, round(min(max(map(len, cells)), 70) ** 0.92) + 2 - floors[-1]))
        numeric = all(re.fullmatch(r"([−+≤<]? ?\d.*|–|)", cell) and not re.search("[a-z]{3}", cell) for cell in cells)
        rules.append("{}:" if numeric else ":{}")
    # On a full page it is the columns that can wrap that give way.
    room = min(1, max(0, _PAGE_WIDTH - sum(floors)) / max(1, sum(extras)))
    rules = [rule.format("-" * round(low + room * more)) for rule, low, more in zip(rules, floors, extras, strict=True)]
    lines = [map(escape, columns), rules, *([escape(row.get(column, "")) for column in columns] for row in rows)]
    return Markup("\n".join(f"| {' | '.join(line)} |" for line in lines))


def number(value: float | None, digits: int = 3) -> str:
    """To significant digits. A missing value is a dash, never a zero."""
    if value is None or not math.isfinite(value):
        return MISSING
    rounded = float(f"{abs(value):.{digits}g}")
    if rounded == 0:
        return "0"
    power = math.floor(math.log10(rounded))
    if power < -4:
        text = f"{rounded / 10**power:.2g}×10{str(power).translate(_SUPERSCRIPTS)}"
    else:
        text = f"{abs(value):,.{max(0, digits - 1 - power)}f}"
    return f"−{text}" if value < 0 else text


def fixed(value: float | None, places: int = 2) -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−")


def per_1000(share: float | None) -> str:
    return number(None if share is None else 1000 * share)


def percent(share: float | None, places: int = 1) -> str:
    return MISSING if share is None or not math.isfinite(share) else f"{fixed(100 * share, places)}%"


def interval(estimate: Estimate, scale: float = 1, places: int | None = None) -> str:
    """The value with its 95% interval, to three significant digits or to `places` decimals."""
    value, lower, upper = (number(scale * v) if places is None else fixed(scale * v, places) for v in estimate[:3])
    return value if MISSING in (value, lower, upper) else f"{value} ({lower}\u00a0to\u00a0{upper})"


def span(ends: tuple[float, float] | None, scale: float = 1, places: int = 0) -> str:
    """A lowest and a highest figure, or the one figure where they print alike."""
    return MISSING if ends is None else "\u00a0to\u00a0".join(dict.fromkeys(fixed(scale * end, places) for end in ends))


def out_of(part: float, whole: float) -> str:
    return f"{part:,.0f}\u00a0of\u00a0{whole:,.0f}"
