"""The explorer in a real browser, on a page that holds nothing but the cell's output."""

import json
import re
from pathlib import Path

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from chat_server import completion
from forum import QUESTION, forum
from silicon_audit import Study
from silicon_audit.experiments.deliberation import explorer
from silicon_audit.experiments.deliberation.protocol import issues

FLOURISH = r'</script><img src=x onerror="window.ran=1"> <b>반대합니다</b> {{< env HOME >}} `$x$` \\(y\\) @@0@@'
ROOMS = {"personas": "example", "n": 40, "questions": [QUESTION], "n_rooms": 2, "n_control_rooms": 1, "n_judged": 1}


def script(body, n):
    """Speaker 2 fails when it has heard nothing, and the judge puts one reason on both sides."""
    if "You name the reasons" in str(body):
        reasons = [
            ("비용 절감", "AB"[n % 2]),
            ("비용 절감", "A"),
            ("seat " + re.search(r"Speaker (\d)", str(body))[1], "B"),
        ]
        return completion(json.dumps({"reasons": [{"name": name, "supports": side} for name, side in reasons]}))
    fails = "You are Speaker 2 " in str(body) and len(body["messages"]) == 2 and "Speaker 1: " not in str(body)
    return completion("<i>no JSON</i>") if fails else forum(body, n, FLOURISH)


class Page:
    def __init__(self, browser, readings, cell):
        self.browser, self.readings, self.cell = browser, readings, cell

    def open(self, wrapper="<main>", query=""):
        Path("other.html").write_text("<p>Another page</p>")
        links = '<a id="away" href="other.html">Away</a> <a id="down" href="#end">Down</a>'
        Path("page.html").write_text(f"<!doctype html><meta charset=utf-8>{wrapper}{self.cell}{links}", "utf-8")
        self.browser.get(Path("page.html").resolve().as_uri() + query)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def each(self, selector, expression):
        code = f"return [...document.querySelectorAll('.explorer ' + arguments[0])].map((node) => {expression})"
        return self.browser.execute_script(code, selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def boxes(self, selector):
        return self.each(selector, "node.getBoundingClientRect().toJSON()")

    def choose(self, **values):
        for name, value in values.items():
            Select(self.browser.find_element("name", name)).select_by_value(value)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()
        return self.browser.switch_to.active_element

    def state(self):
        """What the controls say, and what is drawn."""
        return (
            self.each("select", "node.value"),
            self.texts(".comparison"),
            self.each("[aria-current=true]", "node.value"),
        )


def the_overview_shows_every_seat_in_its_place(page):
    assert page.texts(".question .meaning") == ["AFewer spaces", "BMore spaces"]
    assert page.texts(".cards strong") == ["Balanced 1", "Balanced 2", "All on A 1"]
    stances = page.readings.query("event == 'stance' and task in ['debate', 'monologue', 'all_a']")
    expected = [
        f"{seat + 1:.0f}{rows['start'].iloc[0]}{''.join(rows['stance'].fillna('?'))}"
        for room in ("parking-survey-1", "parking-survey-2", "parking-a-1")
        for (_, seat), rows in stances[stances["room"] == room].groupby(["task", "seat"])
    ]
    assert page.texts(".cards .seat") == expected
    assert any(sorted(sides) != sides for sides in ([row[-1] for row in expected[i : i + 6]] for i in (0, 6, 12)))
    page.choose(show="argued", right="argued")
    assert page.texts(".round")[0] == "Speaker 1, opening"
    assert page.texts(".cards strong") == ["Balanced 1"]


def reason_counts_agree_with_the_turns(page):
    for side in ("first", "last"):
        panel, in_turns = f".panel:{side}-child", []
        for agent in "123456":
            page.choose(agent=agent)
            in_turns += page.each(f"{panel} .reasons li", "node.lastChild.previousSibling.data.trim()")
        counted = page.each(
            f"{panel} .totals li", "[node.lastChild.previousSibling.data.trim(), node.lastChild.textContent]"
        )
        assert {name: int(re.search(r"\d+", turns)[0]) for name, turns in counted} == {
            n: in_turns.count(n) for n in in_turns
        }
        assert page.texts(f"[aria-current=true] .run:{side}-child .count") == [f"{len(set(in_turns))} reasons"]
    origins = set(page.texts(".panel:last-child .reasons small"))
    assert origins == {"(new)", "(first from Speaker 6, round 1)"}  # a monologue borrows from nobody


def an_unjudged_run_says_so(page):
    page.choose(room="parking-survey-2")
    assert page.texts("[aria-current=true] .count") == ["not judged"] * 2
    assert page.texts(".comparison")[0].count("This run was not judged") == 2


def all_works_by_keyboard(page):
    assert page.press(Keys.TAB).get_attribute("name") == "show"
    assert page.press(Keys.TAB, Keys.TAB, Keys.ENTER).get_attribute("name") == "agent"
    page.press(Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert page.state()[0] == ["", "parking-survey-2", "3", "debate", "monologue"]
    assert page.texts(".chosen .axis") == ["3", "3"]
    # The debater heard the other five in each round; the monologue heard nobody.
    assert len(page.texts(".panel:first-child .heard li")) == 15
    assert page.texts(".panel:last-child .heard") == []
    assert page.press(Keys.TAB).text == "Link to this room and agent"
    page.press(Keys.TAB, Keys.ARROW_DOWN)
    assert page.texts(".step")[:2] == ["Monologue", "Debate"]
    assert page.press(Keys.TAB, Keys.TAB, Keys.ENTER).find_element("xpath", "..").get_attribute("open")


def a_models_words_stay_text(page):
    page.choose(agent="3")
    assert len(page.texts(".panel:last-child q")) == 3
    assert all(said.endswith(FLOURISH) for said in page.texts("q"))
    page.choose(agent="2")
    assert "heard by nobody: <i>no JSON</i>" in page.texts(".panel:last-child .failed")[0]
    assert page.all("img, b, i") == []
    assert page.browser.execute_script("return window.ran") is None
    assert not re.search(r"[$`]|\{\{<|@@|\\\\", page.cell)  # which Quarto or Jupyter would act on


def back_leaves_controls_and_content_agreeing(page):
    page.choose(room="parking-a-1", agent="4")
    chosen = page.state()
    page.all("#away")[0].click()
    page.browser.back()
    assert page.state() == chosen
    page.browser.refresh()
    assert page.state() == chosen
    page.all("#down")[0].click()
    page.choose(room="parking-survey-2", agent="1")
    assert page.state() != chosen
    page.browser.back()
    WebDriverWait(page.browser, 5).until(lambda _: page.state() == chosen)


def a_link_within_the_page_keeps_the_room(page):
    link = page.all("#down")[0]
    page.browser.execute_script("arguments[0].href = arguments[0].href", link)  # as Quarto does to every link
    page.choose(room="parking-a-1", agent="4")
    chosen = page.state()
    link.click()
    assert page.browser.current_url.endswith("#end")
    assert page.state() == chosen


def a_room_and_an_agent_have_an_address(page):
    page.choose(room="parking-survey-1", agent="5", left="argued", right="debate")
    chosen, link = page.state(), page.all(".share")[0].get_attribute("href")
    assert link == page.browser.current_url
    page.browser.get("about:blank")
    page.browser.get(link)
    assert page.state() == chosen
    assert 0 <= page.boxes(".detail")[0]["top"] < 100
    page.open(query="?room=gone&agent=99&left=<b>")
    assert page.state()[0] == ["", "parking-survey-1", "1", "debate", "monologue"]
    assert "does not have the room" in page.texts(".notice")[0]


def a_debate_stands_beside_its_monologue_on_a_phone(page):
    page.open('<main style="width: 312px">')  # the text's width on a screen of 360 pixels
    lefts, rights = page.boxes(".panel:first-child"), page.boxes(".panel:last-child")
    assert len(lefts) == 4
    assert all(
        left["top"] == right["top"] and left["right"] < right["left"] for left, right in zip(lefts, rights, strict=True)
    )
    assert max(box["right"] for box in page.boxes("*")) <= page.all("main")[0].rect["x"] + 312
    assert len({box["top"] for box in page.boxes(".cards button")[:2]}) == 1


def in_jupyter_it_has_its_styles_and_keys_and_leaves_the_address_alone(page):
    page.open('<div class="jp-OutputArea">')
    page.browser.execute_script("addEventListener('keydown', (event) => event.preventDefault())")  # as its shortcuts do
    page.browser.find_element("name", "agent").send_keys(Keys.ARROW_DOWN)
    assert (page.texts(".chosen .axis"), page.all(".share")) == (["2", "2"], [])
    assert "?" not in page.browser.current_url
    assert page.all(".side-A")[0].value_of_css_property("background-color") == "rgb(0, 95, 149)"


CHECKS = [
    the_overview_shows_every_seat_in_its_place,
    reason_counts_agree_with_the_turns,
    an_unjudged_run_says_so,
    all_works_by_keyboard,
    a_models_words_stay_text,
    back_leaves_controls_and_content_agreeing,
    a_link_within_the_page_keeps_the_room,
    a_room_and_an_agent_have_an_address,
    a_debate_stands_beside_its_monologue_on_a_phone,
    in_jupyter_it_has_its_styles_and_keys_and_leaves_the_address_alone,
]


def test_the_explorer(server, browser, subtests):
    """One browser serves all the checks, since starting it costs more than they do."""
    server.script = script
    study = Study("deliberation", server.route, ROOMS, tasks="debate,monologue,argued,all_a,judge")
    rooms = explorer.rooms(study.readings, issues(study.design), study.params.rounds)
    page = Page(browser, study.readings, explorer.explorer(rooms, []).data)
    for check in CHECKS:
        with subtests.test(check.__name__):
            page.open()
            check(page)
