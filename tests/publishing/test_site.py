"""The site that `make book` renders, as a reader meets it: on a phone, by keyboard and offline."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from conftest import ROOT

SITE = ROOT / "_book"
PAGES = sorted(SITE.rglob("*.html"))
pytestmark = pytest.mark.skipif(not PAGES, reason="needs the site that `make book` renders")
OPEN_ALL = "document.querySelectorAll('details').forEach(block => block.open = true);"
AFTER_LAYOUT = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


@pytest.fixture(scope="module")
def documents():
    return {page: BeautifulSoup(page.read_text("utf-8"), "html.parser") for page in PAGES}


@pytest.fixture(scope="module")
def visit(browser):
    """Opens a page at a width. It is served, since Quarto's own scripts do not run from a file."""

    def open_page(page, width):
        browser.get(f"http://127.0.0.1:{server.server_port}/{page.relative_to(SITE).as_posix()}")
        resize(browser, width)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield open_page
        server.shutdown()


def resize(browser, width):
    browser.browsing_context.set_viewport(browser.current_window_handle, {"width": width, "height": 800})
    browser.execute_async_script(AFTER_LAYOUT)


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()
    return browser.switch_to.active_element


def tab_to(browser, element):
    """Whether Tab comes back to the element from the stop before it, as it does only if it is a stop itself."""
    browser.execute_script("arguments[0].focus()", element)
    ActionChains(browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
    return press(browser, Keys.TAB) == element


def page_with(documents, selector):
    return next(page for page, document in documents.items() if document.select_one(selector))


def test_nothing_is_loaded_from_outside():
    outside = r"""(\bsrc=|<link[^>]*href=|url\(|@import\s*)["']?(https?:)?//"""
    assert [page.name for page in (*PAGES, *SITE.rglob("*.css")) if re.search(outside, page.read_text("utf-8"))] == []


def test_every_link_leads_somewhere_and_every_figure_has_alt_text(documents):
    broken = []
    for page, document in documents.items():
        broken += [(page.name, image["src"]) for image in document.select("main img") if len(image.get("alt", "")) < 40]
        for link in (urlsplit(anchor["href"]) for anchor in document.select("a[href]")):
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            if link.scheme:
                continue
            opens = target.exists() and target.suffix != ".qmd"
            if not opens or (link.fragment and not documents[target].find(id=link.fragment)):
                broken.append((page.name, link.geturl()))
    assert broken == []


def test_no_page_shows_what_is_only_for_a_notebook_or_has_its_own_references(documents):
    raw = r"The defaults are in params/|\[(Measured|Reported|Re-analysed|Simulated)\]|\?@\w+|<IPython\."
    assert [page.name for page, document in documents.items() if re.search(raw, document.main.text)] == []
    shown = "#refs:not([style*='none']) .csl-entry"
    assert [page.name for page, document in documents.items() if document.select(shown)] == ["references.html"]


def test_no_page_scrolls_sideways_and_only_a_phone_scrolls_a_table(browser, visit):
    wider = """return [...document.querySelectorAll(arguments[0])]
        .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText.slice(0, 60))"""
    found = {}
    for page in PAGES:
        visit(page, 360)
        browser.execute_async_script(OPEN_ALL + AFTER_LAYOUT)
        uncued = ".scroll-cue[hidden] + .scroll-box"
        found[page.name] = browser.execute_script(wider, f"html, body, main, section, .cell-output, pre, td, {uncued}")
        resize(browser, 1366)
        found[page.name] += browser.execute_script(wider, "html, body, section, .scroll-box:has(table)")
    assert {name: texts for name, texts in found.items() if texts} == {}


def test_a_wide_table_says_that_it_scrolls_and_keeps_its_row_names(browser, visit, documents):
    visit(page_with(documents, ".cell-output table"), 390)
    table = browser.find_element("css selector", ".cell-output table")
    box, name = table.find_element("xpath", ".."), table.find_element("css selector", "tbody tr > *")
    cue = box.find_element("xpath", "preceding-sibling::*[1]")
    last = table.find_element("css selector", "tbody tr > :last-child")
    browser.execute_script(OPEN_ALL + "arguments[0].append('wide'.repeat(20))", last)  # whatever the chapters hold
    browser.execute_async_script(AFTER_LAYOUT)
    assert cue.is_displayed()
    assert "gradient" in box.value_of_css_property("mask-image")
    assert tab_to(browser, box)
    left = name.rect["x"]
    assert browser.execute_script("arguments[0].scrollLeft = 200; return arguments[0].scrollLeft", box) == 200
    assert name.rect["x"] == pytest.approx(left, abs=1)
    browser.execute_script("arguments[0].blur(); arguments[0].scrollLeft = 9999", box)
    WebDriverWait(browser, 5).until(lambda _: box.value_of_css_property("mask-image") == "none")
    browser.execute_script("arguments[0].lastChild.remove()", last)
    resize(browser, 1366)
    assert not cue.is_displayed()


def test_every_figures_labels_can_be_read_on_a_phone():
    """A phone of 390 pixels gives a figure 360, so a 10-point label is then at least 9 pixels."""
    widths = {
        path.name: re.search(r'width="([\d.]+)pt"', path.read_text("utf-8")) for path in SITE.rglob("figure-html/*")
    }
    assert widths
    assert [name for name, points in widths.items() if 10 * 360 / float(points[1]) < 9] == []


def test_a_figure_fills_a_phone_and_enlarges_by_tap_and_by_keyboard(browser, visit, documents):
    visit(page_with(documents, "main img"), 1366)
    image, dialog = browser.find_element("css selector", "main img"), browser.find_element("tag name", "dialog")
    assert 480 <= image.rect["width"] <= 600
    resize(browser, 390)
    assert image.rect["width"] >= 0.92 * browser.execute_script("return document.documentElement.clientWidth")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", image)
    image.click()
    assert dialog.find_element("tag name", "img").rect["width"] > 1.8 * image.rect["width"]
    button = press(browser, Keys.ESCAPE)
    assert not dialog.is_displayed()
    assert tab_to(browser, button)
    assert press(browser, Keys.ENTER).text == "Close"
    assert press(browser, Keys.ENTER) == button


def test_the_list_of_pages_shows_a_late_page(browser, visit):
    visit(SITE / "docs" / "credits.html", 1366)
    browser.refresh()  # at this size
    entry = browser.find_element("css selector", ".sidebar-link.active")
    assert 0 < browser.execute_script("return arguments[0].getBoundingClientRect().bottom", entry) < 800


def test_the_list_of_pages_fits_a_phone(browser, visit):
    visit(SITE / "index.html", 360)
    browser.find_element("css selector", ".quarto-btn-toggle").click()
    WebDriverWait(browser, 5).until(lambda _: browser.find_elements("css selector", "#quarto-sidebar.show"))
    titles = browser.find_elements("css selector", "#quarto-sidebar .menu-text")
    assert 0 < max(title.rect["x"] + title.rect["width"] for title in titles) <= 360


def test_the_front_page_names_an_icon_and_no_author(browser, visit):
    visit(SITE / "index.html", 1366)
    assert browser.find_elements("css selector", "link[rel=icon]")
    assert not browser.find_element("css selector", ".quarto-title-meta").is_displayed()


@pytest.mark.parametrize(
    ("page", "printed"), [("chapters/walkthrough.html", ".cell-output-stdout pre"), ("docs/models.html", "pre.text")]
)
def test_printed_sentences_wrap(browser, visit, page, printed):
    visit(SITE / page, 390)
    assert browser.find_element("css selector", printed).rect["width"] < 390


def test_no_line_breaks_inside_a_flag(browser, visit):
    visit(SITE / "docs" / "commands.html", 390)
    command = browser.find_element("xpath", "//td/code[contains(., '--no-report')]")
    browser.execute_script("arguments[0].style = 'display: block; width: min-content'", command)
    lines = "return [...arguments[0].children].map(flag => [flag.textContent, flag.getClientRects().length])"
    assert browser.execute_script(lines, command) == [["[-o", 1], ["[--no-report]", 1]]
    assert browser.find_element("css selector", "code.bash .at").value_of_css_property("white-space") == "nowrap"


def test_a_long_address_does_not_widen_its_table(browser, visit):
    visit(SITE / "docs" / "models.html", 390)
    assert browser.find_element("xpath", "//td/code[contains(., 'https://')]").rect["width"] < 220


def test_a_logarithm_stands_apart_from_its_number(browser, visit):
    visit(SITE / "chapters" / "result-3.html", 1366)
    number = browser.find_element("css selector", "mrow:has(> mi[mathvariant=normal]) + mn")
    name = number.find_element("xpath", "preceding-sibling::*[1]/*[1]")
    assert number.rect["x"] - (name.rect["x"] + name.rect["width"]) > 2


def test_a_figures_preview_enlarges_and_closes_behind_the_keyboard(browser, visit, documents):
    reference = "main p a.quarto-xref[href*='#fig-']"
    visit(page_with(documents, reference), 1366)
    assert tab_to(browser, browser.find_element("css selector", reference))
    previews = partial(browser.find_elements, "css selector", ".tippy-box[data-state=visible] .enlarge")
    assert WebDriverWait(browser, 5).until(lambda _: previews()) == [press(browser, Keys.TAB)]
    assert press(browser, Keys.ENTER).text == "Close"
    press(browser, Keys.ENTER, Keys.TAB)
    WebDriverWait(browser, 5).until_not(lambda _: previews())


def test_the_first_tab_skips_the_navigation(browser, visit):
    visit(PAGES[0], 1366)
    link = press(browser, Keys.TAB)
    assert (link.text, link.rect["y"] >= 0) == ("Skip to the text", True)
    assert browser.execute_script("return !!arguments[0].closest('main')", press(browser, Keys.ENTER, Keys.TAB))


@pytest.mark.parametrize("kind", ["details:not([class])", "details.diagnostics", "details.code-fold"])
def test_solutions_and_folded_blocks_open_by_keyboard(browser, visit, documents, kind):
    assert [page.name for page, document in documents.items() if document.select(".callout-collapse")] == []
    visit(page_with(documents, f"main {kind}"), 1366)
    block = browser.find_element("css selector", f"main {kind}")
    closed = block.text
    assert tab_to(browser, block.find_element("tag name", "summary"))
    press(browser, Keys.ENTER)
    assert len(block.text) > len(closed)
