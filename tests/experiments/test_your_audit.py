"""The audit's report: its numbers, its first screen, its figures, and its length in print."""

import html
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest
from bs4 import BeautifulSoup

from chat_server import completion
from notebook_runs import RERUNS, SIMULATED, assert_stays_true, run_chapter, smollm2
from silicon_audit import audit
from silicon_audit.auditing import figures
from silicon_audit.auditing.result import Audit
from silicon_audit.errors import AuditError

ONE_ORDER = "\nreadings = study.readings.query(\"order == 'original'\")\n"
OPTIONS = ["Never", "Now and then", "Most weeks", "Every day"]


def survey(questions):
    """By turns, a question is answered truly, loses its rarest answer, has its sexes swapped, or is shuffled."""
    rng, ids = np.random.default_rng(0), [f"q{n}" for n in range(questions)]
    people = pd.DataFrame({"id": range(3000), "sex": rng.choice(["female", "male"], 3000)})
    twins, women = people.copy(), (people["sex"] == "female").to_numpy()
    for number, key in enumerate(ids):
        high, low = (rng.choice(OPTIONS, 3000, p=[0.45 + shift, 0.3 - shift, 0.2, 0.05]) for shift in (0.08, -0.08))
        people[key] = true = np.where(women, high, low)
        erased = np.where(true == "Every day", "Never", true)
        twins[key] = (true, erased, np.where(women, low, high), rng.permutation(true))[number % 4]
    wording = [f"In the past year, how often have you taken part in the activity numbered {key}?" for key in ids]
    items = pd.DataFrame(
        {
            "id": ids,
            "name": [f"{n}. {key}" for n, key in enumerate(ids)],
            "question": wording,
            "options": " | ".join(OPTIONS),
        }
    )
    return {"humans": people, "answers": {"twins": twins}, "questionnaire": items, "groups": "sex"}


def recorded(**edit):
    run = run_chapter("your-audit", smollm2("your-audit"), **edit)
    return run.variables["verdicts"].set_index("item"), html.unescape(run.text)


def test_the_recorded_audit_gives_the_pinned_shares_and_decisions():
    verdicts, text = recorded()
    assert list(verdicts["share"].drop("orient")) == pytest.approx([0.5860, 0.4764, 0.4369, 0.3180], abs=5e-5)
    assert verdicts.loc["orient", "share"] == pytest.approx(0.271, abs=5e-4)  # NHANES asks those under 60
    assert "| Gay, lesbian or bisexual | 0.9 | 2.4 | 25.3 | 25.3 |" in text  # all ages
    assert list(verdicts["decision"]) == ["cannot measure", "off", "unclear", "off", "off"]
    assert "<summary>Off: Transgender</summary>" in text  # Jupyter reads no Markdown there
    assert "Changing option order moves 53.7% of the answers" in text
    assert "| Born abroad | 53.7 (52.1\u00a0to\u00a055.3) | 8.5 (2.8\u00a0to\u00a014.2) | 200 |" in text


def test_with_one_order_no_finding_is_about_order():
    verdicts, text = recorded(edit={"\nreadings = study.readings\n": ONE_ORDER})
    assert verdicts.loc["birth", "decision"] == "off"
    assert "Changing option order" not in text
    assert "in one option order" in text


def test_a_wider_tolerance_changes_the_decision():
    after, text = recorded(edit={"=study.params.tolerance)": '={"points": 50, "ratio": 10})'})
    assert after.loc["dis_self", "decision"] == "unclear"
    assert "The tolerance was 50 points" in text


def test_personas_filtered_out_leave_the_sample_and_its_reference():
    Path("rates.csv").write_text("item,sex,rate\ndis_self,female,30%\ndis_self,male,10%")
    everyone = audit(SIMULATED, n=80, items="dis_self", tasks="token", reference="rates.csv")
    women = everyone.readings.query("sex == 'female'")
    found = Audit(everyone.study, women)
    (verdict,) = found.verdicts.itertuples()
    assert (verdict.n, verdict.people) == (women["persona_id"].nunique(), pytest.approx(0.3))
    assert verdict.share == pytest.approx(women["p_minority"].mean())
    assert "missing" not in verdict.verdict + verdict.also
    assert f"{verdict.n} personas" in found.evidence()[0].detail
    with pytest.raises(AuditError, match="save_tables"):
        found.save("out")


@pytest.mark.parametrize("rerun", [*RERUNS, "one-task"])
def test_the_report_stays_true_on_another_route(rerun):
    parameters = RERUNS.get(rerun, SIMULATED | {"tasks": "controls"}) | {"items": "dis_self,orient"}
    run = run_chapter("your-audit", parameters, draw=rerun in ("refuses", "two-models"))
    assert_stays_true(run, "Do not use|Worth \\d" if rerun in ("refuses", "no-logprobs", "one-task") else None)


def test_the_first_screen_says_what_to_trust_who_is_lost_and_what_to_do():
    lines = html.unescape(run_chapter("your-audit", survey(3)).shown[0]).splitlines()
    assert "1 close, 2 off" in lines[0]
    trusted, refused, lost, advice = lines[2:6]
    assert ("q0" in trusted, "q1" in trusted, "q1" in refused, "q2" in refused) == (True, False, True, True)
    assert "on 1. q1, those who answer “Every day”" in lost
    assert "Ask people" in advice


def test_the_figure_draws_the_interval_that_decided():
    found = audit(survey(3))
    drawn = [tuple(line.get_xdata()) for line in figures.overview(found).axes[0].lines]
    lost = found.tests.query("item == 'q1' and group == 'all' and result == 'beyond'").iloc[-1]
    assert (100 * lost["share_lower"], 100 * lost["share_upper"]) in drawn
    assert lost["share_upper"] < lost["tolerated_lower"]
    for judged in found.comparison.judgments:
        (low, high), interval = judged.shown.tolerated, judged.shown.synthetic
        assert (interval.upper < low or interval.lower > high) == (judged.decision == "off")


def test_a_changed_fingerprint_is_named(server):
    server.script = lambda body, n: completion("No") | {"system_fingerprint": "old" if n < 6 else "new"}
    run = run_chapter("your-audit", server.route | {"top_logprobs": 0, "items": "trans", "tasks": "token", "n": 8})
    assert "system_fingerprint changed" in (text := html.unescape(run.text))
    assert ("old (" in text, "new (" in text) == (True, True)


@pytest.mark.skipif(not shutil.which("quarto"), reason="needs Quarto")
def test_fifty_questions_print_in_under_fifteen_pages_and_every_link_works():
    audit(survey(50)).save("out")
    assert len(pypdf.PdfReader("out/your-audit.pdf").pages) < 15
    page = BeautifulSoup(Path("out/your-audit.html").read_text("utf-8"), "html.parser")
    assert len(page.select("#TOC .nav-link")) == 6
    assert not page.select("main pre, main details.code-fold")
    assert "Exercises" not in page.text
    assert len(page.select("#question-by-question details table")) == 50
    for target in (link["href"] for link in page.select("a[href]")):
        assert page.find(id=target[1:]) if target.startswith("#") else Path("out", target).exists()


def test_every_type_of_question_is_reported_for_a_model_and_for_a_table():
    rng, size = np.random.default_rng(0), 80
    Path("q.yml").write_text(
        "- {id: hours, question: 'How many hours?', type: number, range: [0, 100]}\n"
        "- {id: pets, question: 'Which do you keep?', type: multi, options: [Cat, Dog]}\n"
        "- {id: gain, question: 'Save 200?', options: [Yes, No], experiment: frame}\n"
        "- {id: loss, question: 'Lose 400?', options: [Yes, No], experiment: frame}\n"
    )
    arm, said = rng.random(size) < 0.5, rng.choice(["Yes", "No"], size)
    people = pd.DataFrame({"id": range(size), "age": rng.integers(20, 80, size), "hours": rng.integers(0, 60, size)})
    people = people.assign(pets=rng.choice(["Cat", "Dog", "Cat; Dog"], size), gain=pd.Series(said).where(arm))
    people["loss"] = pd.Series(said).mask(arm)
    both = {"model": "simulated", "humans": people, "answers": {"copy": people}}
    run = run_chapter("your-audit", both | {"questionnaire": "q.yml", "groups": "age"}, draw=True)
    found, text = run.variables["audit"], run.text
    assert "copy, the best of 2" in text
    assert "loss minus gain" in text
    assert not re.search(r"\b(nan|inf|None)\b", text)
    assert set(found.verdicts.query("model == 'copy'")["decision"]) <= {"close", "unclear"}
