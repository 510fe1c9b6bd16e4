"""A notebook reads as its page does: captions and references in words, and links that open."""

import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest

from conftest import ROOT
from silicon_audit import show
from silicon_audit.experiment import find
from silicon_audit.publishing.lab import write_lab
from silicon_audit.publishing.pages import Page, pages_of
from silicon_audit.publishing.prose import Prose
from silicon_audit.publishing.twins import notebook_of, twin

CHAPTERS = sorted((ROOT / "chapters").glob("*.qmd"))
FIRST = """# First {#sec-first}

## Why so? {.unnumbered}

```{python}
#| label: tbl-counts
#| tbl-cap: "Cases per 1,000 [@argyle2023]."
# Not a heading
counts
```

```{python}
#| label: fig-ages
#| fig-cap: "By age."
#| code-fold: true
plot()
```
"""
SECOND = "# Second {#sec-second}\n\n## The `n` rule (in full) {#rule}\n\n| a |\n|--|\n\n: Rates {#tbl-rates}\n"


@pytest.fixture
def prose(tmp_path):
    Path("first.qmd").write_text(FIRST)
    Path("second.qmd").write_text(SECOND)
    return Prose(Page(Path("first.qmd")), pages_of(tmp_path), lambda page: f"{page.stem}.ipynb")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("See @tbl-counts and [@fig-ages].", "See Table 1 and Figure 1."),
        ("In @tbl-rates.", "In Table 1 of [“Second”](second.ipynb)."),
        ("@sec-second", "[“Second”](second.ipynb#Second)"),
        ("[the `n` rule](second.qmd#rule)", "[the `n` rule](second.ipynb#The-n-rule-%28in-full%29)"),
        ("[why](#why-so)", "[why](#Why-so?)"),
        (
            "[see @argyle2023, p. 4; @learnedmiller2019]",
            "(see Argyle et al. 2023, p. 4; Learned-Miller and Thomas 2019)",
        ),
        ("@argyle2023 did; they [-@argyle2023] did", "Argyle et al. (2023) did; they (2023) did"),
        ("[Measured]{.evidence .measured}", '<span class="evidence measured">**[Measured]**</span>'),
        ("`@argyle2023`, a@b.org, [0, 1], [x](https://a.org/@b)", None),
        ("```sh\n# run {#a}\n: ${X}\n```", None),
        ('::: {.content-visible unless-format="html"}\nStill.\n:::', ""),
        ('::: {.content-visible when-format="html"}\nLive.\n:::', "Live."),
        ('::: {.callout-note title="Mind"}\nThis.\n:::', "**Mind**\n\nThis."),
        ('```{.yaml filename="a_b.yml"}\nn: 1\n```', "`a_b.yml`:\n\n```yaml\nn: 1\n```"),
        ("| `a` |\n|--|\n\n: Cases. {#tbl-counts}\n\nNext.", "**Table 1.** Cases.\n\n| `a` |\n|--|\n\nNext."),
        ("</details>\n\n<details><summary>A figure</summary>", "**A figure**"),
        ("<details><summary>More</summary>\n\nText.\n\n</details>", None),
        (
            '::: {.callout-tip collapse="true" title="Solution"}\nTwo.\n:::',
            '<details style="margin-bottom: 1.5em"><summary>Solution</summary>\n\nTwo.\n\n</details>',
        ),
    ],
)
def test_quartos_syntax_becomes_words(prose, written, shown):
    assert prose.plain(written) == (written if shown is None else shown)


def test_a_lone_page_keeps_its_own_references_and_words_the_others(prose):
    prose.addresses = lambda _: None
    written = "@tbl-counts, @sec-second, [a rule](second.qmd#rule), [why](#why-so) [@argyle2023]"
    assert prose.standing_alone(written) == "@tbl-counts, “Second”, a rule, [why](#why-so) [@argyle2023]"


def test_captions_are_text_and_cited_works_are_listed(prose):
    _, _, above, table, figure, below, references = notebook_of(prose.page, str).cells
    assert above.source == "**Table 1.** Cases per 1,000 (Argyle et al. 2023)."
    assert (table.source, table.metadata) == ("# Not a heading\ncounts", {})
    assert figure.metadata.jupyter.source_hidden
    assert below.source == "**Figure 1.** By age."
    assert "Out of One, Many" in references.source
    assert "https://doi.org/10.1017/pan.2023.2" in references.source


def test_quoted_words_are_set_apart_without_the_sites_styles():
    assert "<samp>Yes &#60;/samp&#62;</samp>" in show.quote("Yes </samp>")


def test_a_lone_chapter_lacks_what_is_only_for_the_book():
    Path("page.qmd").write_text('Both\n\n<div class="content-hidden" when-meta="lone-chapter">\n\nBook\n\n</div>\n')
    assert Page(Path("page.qmd")).text.split() == ["Both", "Book"]
    assert Page(Path("page.qmd"), alone=True).text.split() == ["Both"]


def words(notebook):
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return re.sub(r"^```.*?^```$", "", text, flags=re.S | re.M)


def links_that_do_not_open(path, notebook):
    for name, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", words(notebook)):
        target = path.parent / name if name else path
        if not target.exists():
            yield name
        elif heading:
            titles = re.findall(r"^#+ (.*)", words(nbformat.read(target, 4)), re.M)
            if unquote(heading) not in [re.sub("[`*]", "", title).replace(" ", "-") for title in titles]:
                yield f"{name}#{heading}"


@pytest.mark.parametrize("source", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapters_notebook_shows_nothing_raw_and_its_links_open(source):
    notebook = nbformat.reads(twin(source), 4)
    assert re.findall(r"(?<![\w/])@\w[\w-]*|^:::.*|\{[#.]\w.*", re.sub("`.*?`", "", words(notebook)), re.M) == []
    assert list(links_that_do_not_open(source.with_suffix(".ipynb"), notebook)) == []
    for cell in notebook.cells:
        assert cell.source.count("<details") == cell.source.count("</details>")
        if "jupyter" in cell.metadata:  # collapsed to its first line, which Jupyter does not wrap
            assert re.match(r"# .{,80}\n", cell.source)
        if "parameters" in cell.metadata.get("tags", ()):
            assert cell.metadata.jupyter.source_hidden
            assert set(re.findall(r"^(\w+) =", cell.source, re.M)) <= set(find(source.stem).keys)


def test_the_lab_holds_all_that_it_links_to_and_keeps_a_students_work():
    write_lab(Path("lab"))
    for path in Path("lab").iterdir():
        assert list(links_that_do_not_open(path, nbformat.read(path, 4))) == [], path
        assert not re.search(r"\]\(\.\./", path.read_text("utf-8"))  # Jupyter opens nothing above its folder
    Path("lab/walkthrough.ipynb").write_text("mine")
    write_lab(Path("lab"))
    assert Path("lab/walkthrough.ipynb").read_text() == "mine"
