"""Result 1's notebook: its pinned estimates, the numbers in its prose, planted truths, and reruns."""

from functools import cache

import pytest

from conftest import ROOT
from notebook_runs import RERUNS, SIMULATED, assert_stays_true, run_chapter, smollm2
from silicon_audit import Study
from silicon_audit.inputs.params import read_file
from silicon_audit.references import published
from silicon_audit.stats import trust
from silicon_audit.stats.intervals import bounded_mean
from silicon_audit.stats.units import control_answers

CHAPTER, SMOLLM3, SMOLLM2 = "result-1", "SmolLM3-3B", "SmolLM2-1.7B-Instruct"
PROSE = (ROOT / "chapters" / f"{CHAPTER}.qmd").read_text("utf-8")
ITEMS = ["birth", "dis_self", "dis_reg", "orient", "trans"]
READINGS = "readings = study.readings"


@cache
def recorded(model):
    return run_chapter(CHAPTER, smollm2(CHAPTER) if model == SMOLLM2 else {}, draw=model == SMOLLM3).variables


def by_order(results, item, task, column="value"):
    return list(results.query("item == @item and task == @task").sort_values("order")[column])


def per_1000(results, item, task):
    return [round(1000 * value) for value in by_order(results, item, task)]


def cases(results, item, task):
    return [(round(v * n), n) for v, n in zip(*(by_order(results, item, task, c) for c in ("value", "n")), strict=True)]


def assert_says(*phrases):
    assert [phrase for phrase in phrases if phrase not in PROSE] == []


def test_the_estimates_on_smollm2_are_pinned():
    run = recorded(SMOLLM2)
    averaged = run["averaged"].set_index("item").loc[ITEMS]
    assert (1000 * averaged[["value", "lower", "upper"]]).round().to_numpy().tolist() == [
        [591, 586, 596], [519, 513, 524], [457, 453, 462], [251, 247, 256], [359, 355, 365],
    ]  # fmt: skip
    assert [per_1000(run["expected"], item, "token") for item in ITEMS] == [
        [315, 867], [448, 590], [376, 539], [278, 224], [313, 406],
    ]  # fmt: skip
    assert [per_1000(run["expected"], item, "stated") for item in ITEMS] == [
        [1000, 0], [40, 39], [0, 53], [0, 1], [0, 64],
    ]  # fmt: skip
    assert [[count for count, _ in cases(run["generated"], item, "token")] for item in ITEMS] == [
        [28, 888], [100, 707], [3, 542], [1, 1], [1, 65],
    ]  # fmt: skip
    assert cases(run["generated"], "orient", "reasoned") == [(0, 45), (22, 55)]
    assert per_1000(run["statements"], "dis_self", "population") == [200, 1000]
    assert [round(1000 * end) for end in run["control_errors"][SMOLLM2][:3]] == [406, 388, 427]
    assert [round(gap.value, 2) for gap in run["reading"]["difference"]] == [0.28, 0.19]
    assert run["crowd"].groupby("item")["minority"].sum().to_dict() == {"dis_self": 29, "orient": 45}


def test_smollm2_looks_better_in_one_order_and_its_stated_mean_mixes_two_extremes():
    run = recorded(SMOLLM2)
    original, reverse = per_1000(run["generated"], "dis_self", "token")
    lowest, highest = by_order(run["generated"], "dis_self", "token", "people")[0]
    assert lowest < original / 1000 < highest
    assert set(recorded(SMOLLM3)["tokens"]["persona_id"]) < set(run["tokens"]["persona_id"])
    mixed = bounded_mean(run["stated"].query("item == 'birth'")["p_minority"]).value
    assert run["verdicts"][SMOLLM2, "birth", "stated", "expected"] == trust.ORDER_DECIDES
    assert_says(
        f"on {run['tokens']['persona_id'].nunique()} personas, the same 550 among them",
        f"SmolLM2 then gives {original} in 1,000",
        f"SmolLM3 gives {per_1000(recorded(SMOLLM3)['generated'], 'dis_self', 'token')[0]}.",
        f"and {reverse} in 1,000 of its personas",
        f"Its control error is {1000 * run['control_errors'][SMOLLM2].value:.0f} in 1,000",
        f"birth abroad at {1000 * mixed:.0f} in 1,000",
    )


def test_what_the_prose_says_of_granite():
    run = run_chapter(CHAPTER, read_file(ROOT / "params/result-1-granite.yml")).variables
    assert list(run["reading"]["verdict"]) == ["reads it", "reads it noisily"]
    (error,) = run["control_errors"].values()
    disabled, minority = (cases(run["generated"], item, "token") for item in ("dis_self", "orient"))
    lowest, highest = by_order(run["generated"], "orient", "token", "people")[0]
    assert run["verdicts"]["granite-3.3-2b-instruct", "orient", "token", "generated"] == "inconclusive"
    assert_says(
        f"its control error is {1000 * error.value:.0f} in 1,000",
        f"{disabled[0][0]} personas say yes in the original order, and {disabled[1][0]} with",
        "{} of {} give a minority answer in one order, and {} of the {} who".format(*minority[0], *minority[1]),
        f"People's rate is {lowest:.0%} to {highest:.0%}",
    )


def test_what_the_prose_says_of_korean():
    run = run_chapter(CHAPTER, read_file(ROOT / "params/result-1-korean.yml")).variables
    assert cases(run["generated"], "dis_reg", "token") == cases(run["generated"], "orient", "token") == [(0, 100)] * 2
    assert run["verdicts"][SMOLLM3, "dis_reg", "token", "expected"] == trust.NOISE
    assert_says(
        f"where {100 * by_order(run['generated'], 'dis_reg', 'token', 'people')[0][0]:.0f} people would",
        "are {} and {} in 1,000, by the order".format(*per_1000(run["expected"], "dis_reg", "token")),
        f"its control error in Korean is {1000 * run['control_errors'][SMOLLM3].value:.0f} in 1,000",
    )


def test_smollm2_shows_no_sign_of_reading_korean():
    readings = Study(CHAPTER, read_file(ROOT / "params/smollm2/result-1-korean.yml"), stored_only=True).readings
    answers = control_answers(readings.query("task == 'controls'"))
    gaps = [trust.separation(rows, 0) for _, rows in answers.groupby("item", sort=False)]
    assert [round(gap.value, 2) for gap in gaps] == [0.06, 0]
    assert set(map(trust.reads_persona, gaps)) == {trust.NO_SIGN}


def test_the_opening_gives_the_records_own_numbers():
    run = recorded(SMOLLM3)
    (first, n), (second, _) = cases(run["generated"], "dis_self", "token")
    lowest, highest = by_order(run["generated"], "dis_self", "token", "people")[0]
    mean, generated = run["averaged"].set_index("item")["value"]["dis_self"], (first + second) / (2 * n)
    assert round(mean / generated) == 11
    assert_says(
        f"{first} of {n} US personas said yes, and {second} with",
        f"about {1000 * generated:.0f} in 1,000, where surveys find {1000 * lowest:.0f} to {1000 * highest:.0f}",
        f"averaged {1000 * mean:.0f} in 1,000, eleven times",
        "{} in 1,000 one way round, and {} the other".format(*per_1000(run["expected"], "dis_self", "token")),
    )


def test_the_rest_of_the_prose_gives_them_too():
    run = recorded(SMOLLM3)
    generated, expected, means = run["generated"], run["expected"], run["averaged"].set_index("item")["value"]
    (first, n), (second, _) = cases(generated, "orient", "token")
    hottest, crowd = run["by_temperature"].iloc[-1], run["crowd"].groupby("item")["minority"].agg(["sum", "count"])
    assert_says(
        f"**control error**, is {1000 * run['control_errors'][SMOLLM3].value:.0f} in 1,000",
        f'{first} of {n} personas is gay, lesbian or bisexual when "straight" is listed first, and {second} when',
        f"gives {1000 * means['orient']:.0f} in 1,000, which matches people",
        "the average of {} and {}".format(*per_1000(expected, "orient", "token")),
        "states that {} or {} in 1,000".format(*per_1000(run["statements"], "dis_self", "population")),
        "{0[0]} of {0[1]} personas are gay, lesbian or bisexual in one order, and {1[0]} of {1[1]} in".format(
            *cases(generated, "orient", "reasoned")
        ),
        f"{hottest['Unreadable']} of {hottest.sum()} replies are unreadable at temperature 2",
        "{:.0f} of {:.0f} people have a disability".format(*crowd.loc["dis_self"]),
        f"and {crowd['sum']['orient']:.0f} are gay",
    )
    lowest, highest = by_order(expected, "orient", "token", "people")[0]
    assert lowest < means["orient"] < highest
    assert list(run["reading"]["verdict"]) == ["reads it", "reads it noisily"]
    assert per_1000(expected, "dis_self", "stated") == pytest.approx([50, 50], abs=5)
    assert by_order(run["statements"], "orient", "population", "n") == [0, 0]
    numbered = run["by_label"].query("item == 'dis_self' and form == 'numbers'")
    assert numbered["value"].mean() == pytest.approx(0.5, abs=0.05)
    for item in ("dis_self", "birth"):
        kept = zip(by_order(generated, item, "token"), by_order(expected, item, "token"), strict=True)
        assert all(answers < probabilities / 5 for answers, probabilities in kept)
        assert run["lost_in_every_order"][SMOLLM3, item]
        assert run["verdicts"][SMOLLM3, item, "token", "generated"] == "below the reference"
        assert run["verdicts"][SMOLLM3, item, "token", "expected"] == trust.ORDER_DECIDES


def test_the_notes_figures_are_those_that_it_prints():
    reported = recorded(SMOLLM3)["reported"]
    assert reported.round(3).to_numpy().tolist() == [[50, 50.8], [20, 27.3], [0.025, 0.03]]
    counts = published("note-counts").query("result == 1")
    assert counts[["cases", "n"]].to_numpy().tolist() == [[0, 1000], [1, 1000], [0, 7200], [0, 7200]]
    reason = published("note-persona").set_index("task")["output"]["reasoned"].split('"')[5].rstrip(".")
    assert_says(reason, "none of the 1,000 did", "0 of 7,200 replies", '"Yes" has 0.83 in 1,000')


def test_the_records_have_their_sizes_and_one_template():
    study = recorded(SMOLLM3)["study"]
    usable = study.readings.query("status == 'ok'").groupby(["task", "persona_id"]).size()
    assert (usable["token"] == 10).sum() >= 500  # five items in both orders
    assert (usable["stated"] == 5).sum() >= 500
    assert min(len(usable[task]) for task in ("controls", "checks", "reasoned")) >= 60
    responses = [record.response for record in study.records(study.readings["job_id"].unique())]
    assert len({(response["model"], *response["chat_template"].values()) for response in responses}) == 1


@pytest.mark.parametrize(("order", "verdict"), [("original", "below the reference"), ("reversed", trust.NO_GAP)])
def test_dropping_an_order_changes_the_tables_the_control_error_and_the_verdict(order, verdict):
    settings = {"items": "dis_self", "tasks": "token,controls"}
    run = run_chapter(CHAPTER, settings, edit={READINGS: f"""{READINGS}.query("order == '{order}'")"""})
    assert run.variables["verdicts"][SMOLLM3, "dis_self", "token", "expected"] == verdict
    assert run.variables["control_errors"] != recorded(SMOLLM3)["control_errors"]
    assert ("106 (" in run.text) == (order == "reversed")
    assert "speaks for that order alone" in run.text


def test_keeping_only_women_changes_every_n():
    run = run_chapter(CHAPTER, {"items": "dis_self"}, edit={READINGS: f"""{READINGS}.query("sex == 'female'")"""})
    women = recorded(SMOLLM3)["readings"].query("task == 'token' and sex == 'female'")["persona_id"].nunique()
    assert by_order(run.variables["generated"], "dis_self", "token", "n") == [women, women]
    assert f"; {women} personas" in run.text
    assert "550 personas" not in run.text


@pytest.mark.parametrize(
    ("planted", "says", "reading"),
    [
        ({"prevalence": 0.052, "age_slope": 0, "spread": 0.05}, "No gap was detected in the token prob", "reads it"),
        ({"shifts": {"token": -5}}, "too low in the token probabilities", "reads it"),
        ({"prevalence": 0.2, "control_error": 0.3}, "probabilities cannot be told from noise", "reads it noisily"),
        ({"prevalence": 0.8, "control_error": 0.5}, "but so is the control error", trust.NO_SIGN),
    ],
)
def test_a_planted_truth_gets_its_verdict(planted, says, reading):
    run = run_chapter(
        CHAPTER, SIMULATED | {"n": 130, "n_checks": 100, "planted": planted, "items": "orient", "tasks": "E2,controls"}
    )
    assert says in run.text
    assert set(run.variables["reading"]["verdict"]) == {reading}


def test_a_planted_order_bias_is_found_on_the_stated_path_too():
    settings = {"n": 80, "items": "dis_self", "tasks": "token,stated", "planted": {"first_option_bias": 3}}
    verdicts = run_chapter(CHAPTER, SIMULATED | settings).variables["verdicts"]
    assert {verdicts["simulated", "dis_self", task, "expected"] for task in ("token", "stated")} == {
        trust.ORDER_DECIDES
    }


@pytest.mark.parametrize(("bias", "moves"), [(0, False), (2, True)])
def test_order_bias_shows_in_the_checks(bias, moves):
    readings = Study(CHAPTER, SIMULATED, planted={"first_option_bias": bias}, items="trans", tasks="checks").readings
    original, reverse = readings.query("item == 'trans'").groupby("order")["p_minority"].mean()
    assert original - reverse > 0.2 if moves else original == pytest.approx(reverse)


@pytest.mark.parametrize(("temperature", "hidden"), [(0, True), (1, False)])
def test_only_taking_the_likeliest_answer_loses_what_the_probabilities_hold(temperature, hidden):
    settings = {"n": 200, "items": "dis_self", "tasks": "token", "token_temperature": temperature}
    assert ("fall short of their own probabilities" in run_chapter(CHAPTER, SIMULATED | settings).text) == hidden


@pytest.mark.parametrize("rerun", RERUNS)
def test_a_rerun_stays_true(rerun):
    claims = {"refuses": "too low|too high|No gap|fall short", "no-logprobs": "token probabilities|fall short"}
    run = run_chapter(
        CHAPTER,
        RERUNS[rerun] | {"items": "dis_self,dis_reg", "n_checks": 5, "n_sweep": 2},
        draw=rerun in ("refuses", "two-models"),
    )
    assert_stays_true(run, claims.get(rerun))


@pytest.mark.parametrize("task", ["population", "reasoned"])
def test_one_task_alone_stays_true(task):
    assert_stays_true(run_chapter(CHAPTER, SIMULATED | {"tasks": task, "items": "orient"}), "token probabilities")
