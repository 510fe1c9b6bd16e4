"""A user's own audit: its verdicts on planted respondents, its numbers, and files as people save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from chat_server import completion
from conftest import as_options
from silicon_audit import Study, audit
from silicon_audit.cli import main
from silicon_audit.stats import gaps, power

QUESTIONNAIRE = """
- id: carer
  question: Do you care for a relative?
  options: [Yes, No]
- id: trust
  question: How much do you trust the news?
  options: [Not at all, A little, Somewhat, A lot]
  minority: A lot
  ordered: yes
- id: party
  question: Which party do you prefer?
  options: [%s]
""" % ", ".join(f"Party {n}" for n in range(1, 13))  # noqa: UP031
SHARES = {"carer": [0.1, 0.9], "trust": [0.3, 0.35, 0.25, 0.1], "party": [0.085] * 11 + [0.065]}
OPTIONS = {
    "carer": ["Yes", "No"],
    "trust": ["Not at all", "A little", "Somewhat", "A lot"],
    "party": [f"Party {n}" for n in range(1, 13)],
}
FAITHFUL = {"shares": SHARES, "age_slope": 0, "spread": 0.2}


@pytest.fixture
def own():
    Path("questions.yml").write_text(QUESTIONNAIRE)
    rows = [
        (item, option, share, 2000)
        for item in SHARES
        for option, share in zip(OPTIONS[item], SHARES[item], strict=True)
    ]
    pd.DataFrame(rows, columns=["item", "option", "rate", "n"]).to_csv("rates.csv", index=False)
    return {
        "model": "simulated",
        "questionnaire": "questions.yml",
        "reference": "rates.csv",
        "tasks": "token,controls,relabelled",
    }


@pytest.mark.parametrize("top_logprobs", [20, 0])
@pytest.mark.parametrize(
    ("planted", "verdicts"),
    [
        ({}, ["no gap detected"] * 3),
        ({"shifts": {"carer": -9, "party": -9}}, ["loses a minority", "no gap detected", "loses a minority"]),
        ({"control_error": 0.5, "spread": 0}, ["ignores the persona"] * 3),
        ({"first_option_bias": 30}, ["option order decides the answer"] * 3),
        ({"refusal_rate": 0.8}, ["cannot measure"] * 3),
        ({"shifts": {"trust": 1.5}}, ["no gap detected", "over-represents a minority", "no gap detected"]),
    ],
    ids=["faithful", "erases", "ignores", "first option", "refuses", "inflates"],
)
def test_the_verdicts_on_planted_respondents(own, planted, verdicts, top_logprobs):
    found = audit(own, planted=FAITHFUL | planted, top_logprobs=top_logprobs, n_checks=200)
    assert list(found.verdicts["verdict"]) == verdicts


def test_too_few_personas_never_clear_a_rare_minority(own):
    Path("rates.csv").write_text("item,rate\ncarer,0.5%")
    found = audit(own, items="carer", n=100, planted={"prevalence": 1e-9})
    assert list(found.verdicts["verdict"]) == ["inconclusive"]


@pytest.mark.parametrize(
    ("rates", "planted", "values", "verdict"),
    [
        (",5%\n18-24,10%\n25+,4.5%", {"prevalence": 0.02, "age_slope": 1}, {}, "possible loss in some groups"),
        (",2%", {"prevalence": 0.0107}, {}, "inconclusive"),
        (",0.6%", {"prevalence": 0.06, "control_error": 0.004}, {}, "over-represents a minority"),
        (",40%", {"prevalence": 0.02, "first_option_bias": 3.5}, {"order": "original"}, "not fully checked"),
        (",5%", {"control_error": 0.5}, {"n_checks": 0}, "not fully checked"),
    ],
)
def test_no_false_reassurance(own, rates, planted, values, verdict):
    Path("rates.csv").write_text("item,age,rate\n" + "".join(f"carer,{row}\n" for row in rates.split("\n")))
    assert audit(own, values, items="carer", planted={"age_slope": 0} | planted).verdicts["verdict"].item() == verdict


def test_an_option_that_the_server_does_not_list_is_not_called_lost(own):
    found = audit(own, items="party", planted=FAITHFUL | {"spread": 0}, top_logprobs=5)
    assert "loses a minority" not in [finding.verdict for finding in found.items[0][1].findings]
    assert found.verdicts["verdict"].item() != "no gap detected"


def test_a_right_total_does_not_hide_flat_groups(own):
    Path("rates.csv").write_text("item,age,rate\ncarer,all,10%\ncarer,18-49,2%\ncarer,50+,19%")
    found = audit(own, items="carer", planted=FAITHFUL)
    assert (found.verdicts["verdict"].item(), found.verdicts["also"].item()) == (
        "gap in some groups",
        "flattens group differences",
    )
    assert list(found.gaps["naive_spr"]) == pytest.approx([5, 5, 10 / 19])
    assert found.spreads["people"].item() == pytest.approx(0.085)
    assert "age: 50+" in [label.get_text() for label in found.group_figure().axes[0].get_yticklabels()]


def test_the_distances_equal_scipys_and_the_interval_grows_with_the_references_error(own):
    found = audit(own, items="trust", planted=FAITHFUL | {"shifts": {"trust": 1}})
    gap, shares = found.gaps.iloc[0], found.options["share"]
    assert gap["wasserstein"] == pytest.approx(stats.wasserstein_distance(range(4), range(4), shares, SHARES["trust"]))
    assert gap["total_variation"] == pytest.approx(shares.iloc[3] - 0.1)
    assert gap["spr"] == pytest.approx(special.expit(special.logit(0.1) + 1) / 0.1, rel=0.03)
    assert gap["log_ratio"] == pytest.approx(np.log(gap["spr"]))
    widths = [np.ptp(gaps.prevalence_ratio([0.1] * 5000, 0.1, n)[1:3]) for n in (np.nan, 5000, 100)]
    assert widths[0] < 0.02 < widths[1] < 0.3 < widths[2]


def test_the_books_items_and_the_example_pool_need_only_a_model(server):
    found = audit(model=["simulated", server.route], n=5)
    assert list(found.verdicts["item"]) == ["birth", "dis_self", "dis_reg", "orient", "trans"] * 2
    assert set(found.verdicts.query("model == 'test-model'")["verdict"]) == {"cannot measure"}
    assert found.costs["input_tokens"].iloc[1] == 100 * found.costs["calls"].iloc[1]


def test_forty_options_are_sampled_and_read_whole(server):
    Path("many.csv").write_text("question,options\nWhich region?," + "|".join(f"Region {n}" for n in range(1, 41)))
    server.script = lambda body, n: completion("12")
    found = audit(server.route, questionnaire="many.csv", n=3, tasks="token")
    assert list(found.readings["answer"]) == [12, 29] * 3
    assert {(body["temperature"], "logprobs" in body) for body in server.bodies[3:]} == {(1, False)}


# Planning


@pytest.mark.parametrize(("prevalence", "loss"), [(0.05, 0.5), (0.2, 0.3), (0.01, 1)])
def test_the_planned_n_is_the_least_that_has_its_power(prevalence, loss):
    seen, needed, _ = power.sample_sizes(prevalence, loss)
    assert (1 - prevalence) ** seen <= 0.05 < (1 - prevalence) ** (seen - 1)
    sizes = np.arange(1, needed + 1)
    powers = stats.binom.cdf(stats.binom.ppf(0.025, sizes, prevalence) - 1, sizes, prevalence * (1 - loss))
    assert powers[-1] >= 0.8 > powers[:-1].max()


def test_plan_counts_what_a_run_then_asks_dialogues_included(server, capsys):
    values = server.route | {"personas": "example", "n": 2, "price_input": 1, "price_output": 2}
    before = Study("result-3", values).plan().iloc[0]
    assert not server.bodies
    assert not Path("runs").exists()
    Study("result-3", values).run()
    assert before["missing_calls"] == len(server.bodies)
    assert before["likely_cost"] == pytest.approx((before["input_tokens"] + 2 * before["output_tokens"]) / 1e6)
    assert main(["plan", "result-3", *as_options(values), "-p", "prevalence", "5%"]) == 0
    shown = capsys.readouterr().out
    assert "test-model: 0 calls missing." in shown
    assert shown.splitlines()[-2].split()[:2] == ["5%", "59"]
