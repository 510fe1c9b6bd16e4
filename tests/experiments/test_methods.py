"""The intervals and the rules behave as the methods appendix says."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from conftest import ROOT
from notebook_runs import assert_stays_true, run_chapter
from silicon_audit.experiments.methods import detection, results, simulation
from silicon_audit.stats import calibration, contrasts, intervals, trust

POPULATIONS = simulation.planted_populations()


@cache
def book():
    return run_chapter("methods").variables


def test_a_thousand_trials_give_the_pinned_rates():
    surveys = simulation.surveys(POPULATIONS, (200, 1000), 1000, 0).query("n == 200")
    truth = surveys["population"].map({name: values.mean() for name, values in POPULATIONS.items()})
    held = truth.between(surveys["lower"], surveys["upper"]).groupby([surveys["method"], surveys["population"]]).mean()
    assert list(held["Bootstrap"][list(POPULATIONS)]) == pytest.approx([0.946, 0.957, 0.867, 0.831, 0.452])
    assert list(held["Bounded"][list(POPULATIONS)]) == pytest.approx([0.977, 0.992, 0.984, 0.995, 0.984])
    verdicts = simulation.paired_verdicts(book()["changes"], 200, 500, 0)
    same = (verdicts["note"] == contrasts.SAME).groupby(verdicts["truth"], sort=False).mean()
    assert list(same) == pytest.approx([1, 1, 0, 0.31, 0, 0, 0, 0.528])
    assert list(book()["generated"]["Doubled"]) == pytest.approx([0.044, 0.396, 0.402, 0.984, 0.994, 1])
    assert list(book()["detected"].loc["An option of 5% halved"]) == pytest.approx([1, 0.993, 1, 0.844])


def test_the_prose_is_true_of_the_books_run():
    found, prose = book(), (ROOT / "chapters" / "methods.qmd").read_text("utf-8")
    bootstrap, bounded = found["coverage"].loc[("Concentrated", 200), "holds"]
    assert (
        f"truth {bootstrap:.0%} of the time, and the bounded interval that we use in its place {bounded:.0%}" in prose
    )
    assert bootstrap < 0.5
    assert found["coverage"].xs("Bounded", level="method")["holds"].min() >= 0.95
    assert found["losses"]["Bounded: no loss"].max() < 0.025 < found["losses"]["Bootstrap: no loss"].max()
    assert found["switched"].mean() > 100 * found["flat"].mean()
    _, by_the_note, by_us = found["paired"].iloc[-1]
    assert by_the_note > 0.4
    assert by_us == 0
    faults = found["detected"].iloc[2:-1]
    assert faults[["Paired", "Unpaired"]].min(axis=None) >= 0.9
    assert set(faults.index[faults.min(axis=1) < 0.9]) == set(found["ceiling"].index)
    assert found["ceiling"].max(axis=None) < 0.9
    assert found["generated"]["No change"].max() <= 0.06
    assert found["rooms"]["No effect"].max() <= 0.06
    assert found["rooms"].loc[8, "Half end unanimous"] < 0.9 < found["rooms"].loc[8, "All do"]
    assert (
        found["held"].xs("given", level=1).min(axis=None) > 0.9 > found["held"].xs("left out", level=1).max(axis=None)
    )


@pytest.mark.parametrize(("people", "shown"), [(0.0225, False), (0.0235, True)])
def test_200_personas_show_a_total_loss_only_of_a_share_over_two_point_three_percent(people, shown):
    verdict = trust.against_reference(intervals.bounded_mean(np.zeros(200)), people, intervals.Estimate(0, 0, 0))
    assert (verdict == "below the reference") == shown


def test_a_readers_own_sizes_and_seed_reach_the_tables_and_figures():
    edit = {"populations, sizes=(200, 1000)": "populations, sizes=(30,)"}
    run = run_chapter("methods", {"trials": 20, "seed": 4}, edit, draw=True)
    assert_stays_true(run)
    assert list(run.variables["coverage"].index.unique("n")) == [30]
    assert "20 samples for each figure, seed 4" in run.text


def test_the_stored_counts_are_rewritten_in_their_own_shape(tmp_path, monkeypatch):
    monkeypatch.setattr(detection, "TRIALS", {250: 2})
    results.write(tmp_path)
    fresh, stored = pd.read_csv(tmp_path / "detection.csv"), pd.read_csv(detection.COUNTS).query("n == 250")
    assert list(fresh) == list(stored)
    assert fresh.iloc[:, :4].to_numpy().tolist() == stored.iloc[:, :4].to_numpy().tolist()
    assert list(fresh.query("case == 'Real people: five options'")["off"]) == [0] * 4


@pytest.mark.parametrize("cases", [0, 1, 7, 50])
def test_the_bounded_interval_of_answers_is_scipys_exact_one(cases):
    expected = stats.binomtest(cases, 50).proportion_ci()
    assert intervals.bounded_mean([1] * cases + [0] * (50 - cases))[1:3] == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("population", POPULATIONS)
def test_the_bounded_interval_is_close_to_its_definition(population):
    rng = np.random.default_rng(1)
    sample, weights = rng.choice(POPULATIONS[population], (100, 400))[:, 0], rng.dirichlet(np.ones(101), 40_000)
    limits = [np.quantile(weights @ np.append(sample, end), q) for end, q in ((0, 0.025), (1, 0.975))]
    assert intervals.bounded_mean(sample)[1:3] == pytest.approx(limits, abs=0.06 * (limits[1] - limits[0]))


def test_the_permutation_rule_finds_a_planted_age_pattern_and_seldom_an_absent_one():
    verdicts = simulation.age_verdicts({"Common": POPULATIONS["Common"]}, {"absent": 0, "planted": 1}, 200, 0)
    found = (verdicts["verdict"] == calibration.CLOSER).groupby(verdicts["truth"]).mean()
    assert found["absent"] < 0.05
    assert found["planted"] > 0.95


def test_same_needs_enough_personas_to_rule_out_a_carrier():
    verdicts = [contrasts.contrast(np.full((200, 2), p), 0).verdict for p in (0.2, 1e-4)]
    assert verdicts == [contrasts.SAME, contrasts.OPEN]
