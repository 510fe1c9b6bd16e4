"""A book of three small pages, rendered with the real theme and engine."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pypdf
import pytest
import yaml
from bs4 import BeautifulSoup

from conftest import ROOT
from silicon_audit.publishing.render import find_quarto

ADDRESS = "https://example.org/someone/book"
FIRST = """# First

```{python}
#| tags: [parameters]
size = 60
```

```{python}
from pathlib import Path
import pandas as pd
from silicon_audit import show

with open("executions.txt", "a") as log:
    log.write("x")
print("The record says", Path("record.txt").read_text(), "of", size)
```

```{python}
#| label: tbl-long
#| tbl-cap: "A long table."
show.table(pd.DataFrame({"Name": [f"Row {row}" for row in range(size)]}), show.simulated("Planted rows."))
```

```{python}
#| label: fig-line
#| fig-cap: "A line."
#| code-fold: true
(folded_axes,) = show.panels()
show.figure(folded_axes, show.simulated("A planted line."))
```

## Exercises
"""
SECOND = """# Second

```{python}
from silicon_audit.study import current_mode

print("Carried over:", "size" in globals(), "Mode:", current_mode())
```

## Exercises

Second's exercises.
GPT-3's turn.
The personas\\' count.
"""
INDEX = "# Home\n\nSee [the page](docs/second.qmd) and [its exercises](docs/second.qmd#exercises).\n"


def render(book, *options, **variables):
    environment = os.environ | {"QUARTO_PYTHON": sys.executable, "BOOK_REPOSITORY": ""} | variables
    return subprocess.run(
        [*find_quarto(), "render", *options], cwd=book, env=environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    shutil.copytree(ROOT / "theme", folder / "theme")
    for name in ("references.bib", "_environment"):
        shutil.copy(ROOT / name, folder)
    pages = {"index.qmd": INDEX, "chapters/first.qmd": FIRST, "docs/second.qmd": SECOND}
    for name, text in (pages | {"record.txt": "one"}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    project = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8"))
    project["book"] |= {"chapters": list(pages), "appendices": []}
    (folder / "_quarto.yml").write_text(yaml.safe_dump(project))
    result = render(folder, BOOK_REPOSITORY=ADDRESS)
    assert result.returncode == 0, result.stderr
    return folder


def page(book, name):
    return BeautifulSoup(Path(book, "_book", name).read_text("utf-8"), "html.parser")


def test_the_pdf_has_no_blank_page_and_no_prime_for_an_apostrophe(book):
    printed = [sheet.extract_text() for sheet in pypdf.PdfReader(book / "_book/who-goes-missing.pdf").pages]
    assert all(re.search("[a-z]", text) for text in printed)
    assert "GPT-3’s turn" in printed[-1]
    assert "personas’ count" in printed[-1]


def test_a_page_runs_once_for_both_formats_and_anew_in_each_render(book):
    assert (book / "executions.txt").read_text() == "x"
    first, pdf = page(book, "chapters/first.html"), pypdf.PdfReader(book / "_book/who-goes-missing.pdf")
    printed = [sheet.extract_text() for sheet in pdf.pages]
    assert "The record says one of 60" in first.text
    assert "The record says one of 60" in "".join(printed)
    assert "Carried over: False Mode: book" in page(book, "docs/second.html").text  # in which no model is called
    assert first.select_one(f"footer a[href='{ADDRESS}']")

    # The parameters cell shows in neither format, and folded code only on the site.
    assert "size = 60" not in first.text + "".join(printed)
    assert "folded_axes" in first.select_one("details.code-fold").text
    assert "folded_axes" not in "".join(printed)

    # Each page that the table reaches has its label.
    assert ["Planted rows." in re.sub(r'".*"', "", text) for text in printed if re.search(r"Row \d", text)] == [
        True
    ] * 2

    # A link finds its own page's heading, though an earlier page has one of the same name.
    (home,) = (sheet for sheet, text in zip(pdf.pages, printed, strict=True) if "its exercises" in text)
    places = [link.get_object()["/Dest"] for link in home["/Annots"]]
    places = [pdf.named_destinations[place].page if isinstance(place, str) else place[0] for place in places]
    assert ["Second’s exercises" in printed[pdf.get_page_number(place.get_object())] for place in places] == [True] * 2

    (book / "record.txt").write_text("two")
    assert render(book, "chapters/first.qmd", "--to", "html", "-P", "size:7").returncode == 0
    first = page(book, "chapters/first.html")
    assert "The record says two of 7" in first.text
    assert "this book’s repository." in first.select_one("footer").text
    assert not first.select("footer a")

    (book / "record.txt").unlink()
    failed = render(book, "--to", "html")
    assert failed.returncode
    assert re.search(r"first\.qmd: this cell failed.*FileNotFoundError", failed.stderr, re.S)
