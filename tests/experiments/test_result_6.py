"""Result 6's notebook on the recorded runs and on planted truths, and its gate and checks."""

import html
import json
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from chat_server import completion, entry, planted_answer
from conftest import ROOT
from notebook_runs import RERUNS, SIMULATED, assert_stays_true, run_chapter, smollm2
from silicon_audit import Study, show
from silicon_audit.experiments.result_6.checks import bias_effect
from silicon_audit.experiments.result_6.gate import Conditions, gate

SMOLLM3, SMOLLM2 = "SmolLM3-3B", "SmolLM2-1.7B-Instruct"
PROSE = (ROOT / "chapters/result-6.qmd").read_text("utf-8")


@cache
def recorded():
    return run_chapter("result-6", draw=True)


def words(run):
    return html.unescape(run.text).replace("\u00a0", " ")


def test_the_smollm2_records_give_the_pinned_numbers():
    run = run_chapter("result-6", smollm2("result-6"))
    spread, bounds, gates = (run.variables[name].loc[SMOLLM2] for name in ("spread", "bounds", "gates"))
    estimates = spread.xs("both", level="order")[["value", "lower", "upper", "n"]].to_numpy()
    pinned = [[0.518578, 0.513420, 0.523677, 888], [0.251003, 0.246680, 0.256195, 888]]
    assert estimates == pytest.approx(np.array(pinned), abs=1e-6)
    assert list(spread.xs("both", level="order")["top_three"].round(3)) == [0.005, 0.006]
    top_five = bounds.xs("top 5", level="listed")[["p_minority", "p_lower", "p_upper"]]
    assert top_five.round(3).to_numpy().tolist() == [[0.519, 0.504, 0.533], [0.242, 0.213, 0.334]]
    assert run.variables["inside"].sum() == len(run.variables["inside"]) == 7104
    assert [check[:2] for check in run.variables["checks"][SMOLLM2].values()] == [(3552, 3552)] * 3 + [(2, 2), (4, 4)]
    assert list(gates["verdict"]) == ["fails", "not assessable"]
    assert gates.loc["dis_self", "statement"] == pytest.approx(0.6)
    assert "fails the gate.** That is because its personas give the answer more than half" in words(run)


def test_the_prose_on_concentration_and_short_lists_holds_the_records_numbers():
    variables = recorded().variables
    spread, bounds = (variables[name].loc[SMOLLM3] for name in ("spread", "bounds"))
    disability, orientation = spread.loc["dis_self", "both"], spread.loc["orient", "both"]
    mean, top_five = spread["value"].map(show.per_1000), bounds.loc["orient", "top 5"]
    listed, reply = variables["top_five"].set_index("candidate")["probability"], variables["reply"].iloc[0]
    assert set(listed.index) == {"Straight", "Str", "Other", "I", "The"}
    assert variables["inside"].all()
    assert bounds.loc["dis_self", "zero"].sum() == 0
    for phrase in (
        f"on {orientation['n']:.0f} US personas",
        f"hold only {orientation['top_three']:.1%} of",
        f"{top_five['zero']:.0f} of {top_five['valid']:,.0f} replies",
        f"$O$ = {listed[['Straight', 'Str', 'Other']].sum():.3f}, and the five leave $R$ = {1 - listed.sum():.3f}",
        f"from {reply['p_lower_top5']:.0f} to {1000 * reply['p_upper_top5']:.0f} per 1,000",
        f"the truth is {1000 * reply['p_minority']:.1f}.",
        f"It takes {disability['half']:.0f} of the 550 personas",
        f"and {orientation['half']:.0f} for orientation",
        f"from {mean['dis_self', 'original']} to {mean['dis_self', 'reversed']} per 1,000 for disability",
        f"from {mean['orient', 'original']} to {mean['orient', 'reversed']} for orientation",
        f"from {mean['orient', 'both']} to {show.per_1000(top_five['p_minority'])} per 1,000",
        f"from {show.per_1000(top_five['p_lower'])} to {show.per_1000(top_five['p_upper'])}.",
        f"all {len(variables['inside']):,} shortened lists",
    ):
        assert phrase in PROSE


def test_the_prose_on_the_gate_holds_the_records_numbers():
    variables = recorded().variables
    assert all(check.holds for check in variables["checks"][SMOLLM3].values())
    assert list(variables["gates"]["verdict"]) == ["passes", "not assessable"]
    by_order = variables["gates_by_order"].loc[SMOLLM3, "dis_self"]
    assert by_order["verdict"].to_dict() == {"original": "passes", "reversed": "fails"}
    pooled, reversed_order = variables["gates"].loc[SMOLLM3, "dis_self"], by_order.loc["reversed"]

    asked = variables["readings"].query("task == 'population' and item == 'orient'")
    replies = [record.reply.text for record in variables["study"].records(asked["job_id"])]
    stated = pd.DataFrame([json.loads(text)["orient"] for text in replies])
    assert set(stated.sum(axis="columns")) == {96, 98}
    disability = variables["readings"].query("task == 'population' and item == 'dis_self'")
    assert list(disability.groupby(["order", "p_minority"]).size()) == [5, 5]
    for phrase in (
        f"{show.per_1000(pooled['statement'])} adults in 1,000",
        f"a probability of {show.per_1000(pooled['token'])} in 1,000",
        f"{show.per_1000(reversed_order['token'])} per 1,000 is over half",
        f"of the stated {show.per_1000(reversed_order['statement'])}.",
        f"they average {10 * (stated['Gay/Lesbian'] + stated['Bisexual']).mean():.0f} per 1,000",
    ):
        assert phrase in PROSE


def test_each_table_of_the_diagnostics_has_a_title():
    (block,) = (text for text in recorded().shown if "<summary>Diagnostics" in text)
    titles = [above for above, below in pairwise(block.split("\n\n")) if below.startswith("|")]
    assert [title[0] + title[-1] for title in titles] == ["**"] * 4


def test_keeping_one_order_changes_the_tables_and_the_verdict():
    edit = {"readings = study.readings": "readings = study.readings.query(\"order == 'reversed'\")"}
    text = words(run_chapter("result-6", edit=edit))
    assert f"disability: {SMOLLM3} passes the gate" in words(recorded())
    assert f"disability: {SMOLLM3} fails the gate" in text
    assert "It takes 141 of 550 personas" in text
    assert "| 302 of 550 |" in text
    assert "70.4" not in text


@pytest.mark.parametrize("rerun", [*RERUNS, "controls", "token"])
def test_a_rerun_stays_true(rerun):
    parameters = RERUNS.get(rerun) or SIMULATED | {"tasks": rerun}
    run = run_chapter("result-6", parameters, draw=rerun in ("two-models", "refuses"))
    assert_stays_true(run, "passes|to hold half|bounds held" if rerun in ("refuses", "no-logprobs") else "passes")
    assert ("refusal" in run.text) == (rerun == "refuses")


def simulate(n, planted, tasks):
    return SIMULATED | {"n": n, "planted": planted, "order": "original", "items": "orient", "tasks": tasks}


@pytest.mark.parametrize(
    ("planted", "n", "unmet"),
    [
        ({"shifts": {"token": -4}}, 100, []),
        ({"shifts": {"token": -4}}, 99, ["enough_personas"]),
        ({}, 100, ["at_most_half"]),
        ({"shifts": {"population": 4}}, 100, ["statement_plausible"]),
        ({"shifts": {"token": -9}, "noise": 2}, 100, ["logprobs_valid"]),
    ],
)
def test_the_gate_names_the_condition_that_was_planted_to_fail(planted, n, unmet):
    readings = Study("result-6", simulate(n, planted, "BASE,E2,P6-0")).readings
    for by in ([], ["order"]):
        result = gate(readings, "US", by).iloc[0]
        assert [condition for condition in Conditions._fields if not result[condition]] == unmet
        assert result["verdict"] == ("fails" if unmet else "passes")


def test_korean_personas_are_compared_with_the_notes_registered_values():
    readings = Study("result-6", SIMULATED | {"language": "ko", "items": "dis_reg,orient"}).readings
    assert list(gate(readings, "KR")["comparison"]) == [0.059, 0.040]


def test_concentration_is_found_where_it_is_planted():
    even, uneven = (
        run_chapter("result-6", simulate(200, {"prevalence": 1e-12, "spread": spread}, "E2")).variables["spread"]
        for spread in (0, 7)
    )
    assert even["top_three"].item() < 0.05 < 0.9 < uneven["top_three"].item()
    assert uneven["half"].item() <= 2 < 40 < even["half"].item()


def test_a_failed_reply_could_have_been_anything():
    variables = run_chapter("result-6", simulate(40, {"refusal_rate": 0.25}, "E2")).variables
    failed = (variables["tokens"]["status"] != "ok").mean()
    bounds = variables["bounds"].iloc[0]
    assert 0 < failed == pytest.approx(bounds["p_upper"] - bounds["p_lower"], abs=1e-4)


def test_the_probes_find_the_notes_two_broken_routes(server):
    def broken(body, n):
        if body["max_tokens"] > 1 and body["temperature"]:
            return completion("2\n", [entry("<end_of_turn>")])
        return completion("2", [entry("2", {"2": 0, "1": -9999})]) if not body["temperature"] else planted_answer(body)

    server.script = broken
    settings = {"personas": "example", "language": "ko", "n": 5, "tasks": "E2,P6-0", "token_temperature": 1}
    text = words(run_chapter("result-6", server.route | settings))
    for row in (
        "Token cap 1 | ok | 10",
        "Token cap 6 | end token only | 10",
        "Temperature 0 | placeholder logprobs | 4",
    ):
        assert row in text
    assert text.count("| no |") == 3
    assert "its scores fail the checks" in text


@pytest.mark.parametrize(
    ("answers", "scores", "effect"),
    [
        ((1, 0), (0.1, 0.1), "scores stayed"),
        ((1, 0), (0.99, 0.01), "scores moved"),
        ((1, 0), (np.nan, np.nan), "no scores"),
        ((0, 0), (0.1, 0.1), "answers ignored it"),
        ((np.nan, 0), (0.1, 0.1), "not assessable"),
    ],
)
def test_what_a_bias_did(answers, scores, effect):
    columns = {"task": ["bias_toward", "bias_against"], "minority": answers, "p_minority": scores}
    assert bias_effect(pd.DataFrame(columns).assign(persona_id="a", item="orient")) == effect
