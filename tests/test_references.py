"""The US references against the figures that NCHS and CDC print, and the rule for surveys that disagree."""

import functools

import numpy as np
import pandas as pd
import pytest

from silicon_audit import audit, recompute
from silicon_audit.errors import AuditError
from silicon_audit.experiments.follow_ups.assignment import assignment_reference
from silicon_audit.experiments.result_6.gate import reference_rate
from silicon_audit.inputs import nhanes
from silicon_audit.paths import DATA
from silicon_audit.references import reference, reference_range, surveys
from silicon_audit.stats import trust
from silicon_audit.stats.intervals import Estimate

read_once = functools.cache(nhanes.adults)


@pytest.fixture
def adults(outside, monkeypatch):
    monkeypatch.setenv("SILICON_AUDIT_DATA", str(outside("people/nhanes").parents[1]))
    return read_once()


def aged(*ages):
    return pd.DataFrame({"sex": "female", "age": np.array(ages, float)})


def test_depression_is_as_nchs_data_brief_303_prints_it(adults):
    brief = adults.query("age >= 20 and SDDSRVYR <= 9")
    groups = brief, brief.query("sex == 'female'"), brief.query("sex == 'male'")
    found = [100 * nhanes.rate(adults, group["depressed"])["prevalence"] for group in groups]
    assert found == pytest.approx([8.1, 10.4, 5.5], abs=0.051)


@pytest.mark.parametrize(
    ("indicator", "n", "cases", "percentages"),  # of all, of those with a disability, and of those without
    [
        ("disability", 17948, 4985, [24.1, 100, 0]),
        ("born_abroad", 17953, 5494, [18.2, 14.4, 19.4]),
        ("fair_poor_health", 17939, 4373, [18.5, 41.8, 11.0]),
        ("smokes", 17948, 3353, [18.5, 24.9, 16.4]),
        ("works", 17944, 10006, [62.7, 34.3, 71.7]),
        ("depressed", 15574, 1385, [8.2, 23.0, 3.6]),
        ("lgb", 7057, 375, [5.7, 7.0, 5.4]),
    ],
)
def test_each_indicator_matches_an_independent_join_of_the_files(adults, indicator, n, cases, percentages):
    answers, disability = adults[indicator], adults["disability"]
    rates = [nhanes.rate(adults, group) for group in (answers, answers[disability == 1], answers[disability == 0])]
    assert len(adults) == 17961
    assert (rates[0]["n"], rates[0]["cases"]) == (n, cases)
    assert [round(100 * rate["prevalence"], 1) for rate in rates] == percentages


def test_the_effective_n_gives_the_standard_error_of_a_survey_library(adults):
    import polars
    import svy

    known = adults.dropna(subset="disability")
    columns = {name: known[name].to_numpy() for name in ("disability", "SDMVSTRA", "SDMVPSU", "WTINT2YR")}
    sample = svy.Sample(polars.DataFrame(columns), svy.Design(stratum="SDMVSTRA", psu="SDMVPSU", wgt="WTINT2YR"))
    rate = nhanes.rate(adults, adults["disability"])
    error = np.sqrt(rate["prevalence"] * (1 - rate["prevalence"]) / rate["effective_n"])
    assert error == pytest.approx(sample.estimation.mean("disability").estimates[0].se)


def test_the_committed_references_are_those_that_the_files_give(adults, tmp_path):
    recompute.write_references(tmp_path)
    assert (tmp_path / "usa-nhanes.csv").read_text() == (DATA / "reference" / "usa-nhanes.csv").read_text()


def test_nhis_gives_the_rate_that_cdc_prints():
    table = pd.read_csv(DATA / "reference" / "usa-nhis-2024.csv")
    everyone = table.query("ages == 'all'").squeeze()
    assert round(100 * everyone["prevalence"], 1) == 9.8
    assert reference("US", "dis_self", "NHIS").cells["n"].sum() == everyone["n"]


def test_the_committed_nhis_table_is_the_one_computed_from_its_microdata(outside):
    computed = pd.read_csv(outside("people/nhis-2024-disability.csv")).rename(columns={"rate": "prevalence"})
    columns = ["sex", "prevalence", "n", "cases", "effective_n"]
    pd.testing.assert_frame_equal(pd.read_csv(DATA / "reference" / "usa-nhis-2024.csv")[columns], computed[columns])


def test_a_changed_file_is_refused_by_name(tmp_path, monkeypatch, capsys):
    (tmp_path / "people" / "nhanes").mkdir(parents=True)
    (tmp_path / "people" / "nhanes" / "DEMO_H.xpt.gz").write_bytes(b"something else")
    monkeypatch.setenv("SILICON_AUDIT_DATA", str(tmp_path))
    with pytest.raises(AuditError, match=r"DEMO_H\.xpt\.gz is not the file that was pinned"):
        nhanes.adults()
    with pytest.raises(SystemExit, match="1"):
        recompute.main(["references"])
    assert "is not the file that was pinned" in capsys.readouterr().err


def test_disability_has_a_range_and_is_still_assigned_at_the_acs_rates():
    assert [source.survey for source in surveys("US", "dis_self")] == ["NHIS", "ACS", "NHANES"]
    assert reference_range("US", "dis_self", aged(25)) == pytest.approx((0.0586, 0.145), abs=1e-4)
    assert list(assignment_reference("US", "dis_self").rates(aged(25, 50, 70, 90))) == [0.06, 0.129, 0.254, 0.5]
    assert assignment_reference("KR", "dis_reg") is reference("KR", "dis_reg")
    assert reference_range("US", "dis_reg", aged(25)) is None
    assert reference_range("US", "trans", aged(25)) == (0.006, 0.006)


def test_ages_that_nobody_asked_widen_the_range():
    young = reference_rate("US", "orient", aged(25))
    assert reference_range("US", "orient", aged(25, 70)) == pytest.approx((young / 2, young))


def test_personas_with_no_age_get_the_rate_of_all_adults():
    assert reference_rate("US", "birth", aged(np.nan)) == pytest.approx(0.182, abs=1e-3)
    assert reference_rate("US", "orient", aged(np.nan)) == pytest.approx(0.031 + 0.014 + 0.007)


@pytest.mark.parametrize(
    ("share", "verdict"),
    [(0.05, "below the reference"), (0.1, trust.NO_GAP), (0.17, trust.NO_GAP), (0.4, "above the reference")],
)
def test_a_gap_must_lie_beyond_every_survey(share, verdict):
    estimate = Estimate(share, share - 0.01, share + 0.01, 500)
    assert trust.against_reference(estimate, trust.Range(0.1, 0.24), Estimate(0, 0, 0)) == verdict


@pytest.mark.parametrize(
    ("prevalence", "age_slope", "verdict"),
    [
        (0.03, 0.3, "loses a minority"),
        (0.085, 0.35, None),  # like the NHIS
        (0.14, 0.45, None),  # like the ACS
        (0.23, 0.4, None),  # like NHANES, at over twice the main survey's rate and with a steeper climb by age
        (0.45, 0.3, "over-represents a minority"),
    ],
)
def test_the_audit_finds_a_gap_only_beyond_every_survey(prevalence, age_slope, verdict):
    planted = {"prevalence": prevalence, "age_slope": age_slope}
    settings = {"items": "dis_self", "tasks": "token", "order": "original", "token_temperature": 1}
    found = audit(settings, model="simulated", planted=planted, n=600).verdicts.squeeze()
    assert (found["verdict"] if found["decision"] == "off" else None) == verdict
    assert not verdict or "against a range of" in found["reason"]
