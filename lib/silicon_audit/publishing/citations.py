"""The book's bibliography in words, for notebooks. Quarto writes the site's and the PDF's."""

from functools import cache
from typing import NamedTuple

lazy from pybtex.database import parse_file
lazy from pybtex.richtext import Text

from silicon_audit.paths import ROOT

_WHERE = ("journal", "booktitle", "institution", "howpublished")


class Work(NamedTuple):
    authors: str  # as a citation names them
    year: str
    entry: str  # Markdown, for the list of references


@cache
def works() -> dict[str, Work]:
    def plain(latex: str) -> str:
        return str(Text.from_latex(latex))

    found = {}
    for key, entry in parse_file(ROOT / "references.bib").entries.items():
        fields = entry.fields
        names = [plain(" ".join(person.prelast_names + person.last_names)) for person in entry.persons["author"]]
        authors = f"{names[0]} et al." if len(names) > 2 or "others" in names else " and ".join(names)
        year = plain(fields.get("year", "n.d."))
        address = f"https://doi.org/{fields['doi']}" if "doi" in fields else fields.get("url")
        parts = [f"{authors} ({year}).", f"*{plain(fields['title'])}*."]
        parts += [f"{plain(fields[name])}." for name in _WHERE if name in fields]
        found[key] = Work(authors, year, " ".join([*parts, f"<{address}>"] if address else parts))
    return found
