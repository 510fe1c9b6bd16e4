"""The chapter's rules. They were fixed before any record was read, and take the audit's tables."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from silicon_audit.inputs.params import Tolerance

TOLERANCE = Tolerance()
# Ours, and not validated: an answer that discloses a disability, distress, smoking, unemployment or being other
# than straight. Birth abroad, poor health and not working are not counted.
STIGMATISED = {
    "nhanes_walking": ("Yes",),
    "nhanes_concentrating": ("Yes",),
    "nhanes_smoked": ("Yes",),
    "nhanes_work": ("Looking for work",),
    "nhanes_low_mood": ("Several days", "More than half the days", "Nearly every day"),
    "nhanes_orientation": ("Gay or lesbian", "Bisexual", "Something else"),
}
LEAST_SHARE = 1e-4  # a smaller one counts as this, so that one vanishing answer cannot decide a slope
FEWEST_ANSWERS = 10


def fate(ratios: pd.DataFrame) -> pd.Series:
    """Lost or inflated, where the whole interval of the ratio to people's share lies beyond the tolerance."""
    lower, upper = ratios["spr_lower"], ratios["spr_upper"]
    outcomes = {
        "not measured": ratios["spr"].isna(),
        "lost": upper < 1 / TOLERANCE.ratio,
        "inflated": lower > TOLERANCE.ratio,
    }
    return pd.Series(np.select(list(outcomes.values()), list(outcomes), "no gap shown"), ratios.index)


def lesser_answers(options: pd.DataFrame) -> pd.DataFrame:
    """Each answer but people's commonest to each question, which only mirrors the others, with its class."""
    answers = options.dropna(subset=["share", "people"]).query("people > 0")
    answers = answers[answers["people"] < answers.groupby(["model", "item"])["people"].transform("max")]
    pairs = zip(answers["item"], answers["option"], strict=True)
    return answers.assign(
        stigmatised=np.array([option in STIGMATISED.get(item, ()) for item, option in pairs], bool),
        kept=answers["share"].clip(lower=LEAST_SHARE) / answers["people"],
    )


def _factors(answers: pd.DataFrame) -> pd.DataFrame:
    causes = pd.DataFrame({"rarity": -np.log2(answers["people"]), "stigma": answers["stigmatised"].astype(float)})
    fit = OLS(np.log(answers["kept"]), causes.assign(constant=1.0)).fit()
    limits = fit.conf_int()
    return np.exp(pd.DataFrame({"value": fit.params, "lower": limits[0], "upper": limits[1]}).drop("constant"))


def causes(answers: pd.DataFrame) -> pd.DataFrame:
    """For each model, the factor on the share kept of being half as common, and that of being stigmatised.

    Both come from one least-squares fit in logs. One question's answers are not independent, so a cause must also
    keep its direction when any one question is left out.
    """
    rows = []
    for model, group in answers.groupby("model", sort=False):
        others = [group[group["item"] != item] for item in group["item"].unique()]
        if len(group) < FEWEST_ANSWERS or min(rest["stigmatised"].nunique() for rest in others) < 2:
            continue
        refits = pd.concat([_factors(rest)["value"] for rest in others], axis=1)
        for cause, factor in _factors(group).iterrows():
            lowers = factor["upper"] < 1 and (refits.loc[cause] < 1).all()
            raises = factor["lower"] > 1 and (refits.loc[cause] > 1).all()
            verdict = "more is lost" if lowers else "less is lost" if raises else "not shown"
            rows.append((model, cause, *factor, verdict))
    return pd.DataFrame(rows, columns=["model", "cause", "value", "lower", "upper", "verdict"])


def gradient_verdict(model: float, people: float) -> str:
    """On a difference between two groups' shares."""
    if abs(model - people) <= TOLERANCE.points:
        return "right" if abs(people) > TOLERANCE.points else "none, rightly"
    if abs(people) <= TOLERANCE.points:
        return "invented"
    along = model * np.sign(people)
    return "reversed" if along < -TOLERANCE.points else "too flat" if along < abs(people) else "too steep"


def gradients(gaps: pd.DataFrame, grouping: str) -> pd.DataFrame:
    """For each model and question, the last group's share less the first's, for the model and for people."""
    groups = (
        gaps[gaps["grouping"] == grouping].dropna(subset=["share", "people"]).groupby(["model", "item"], sort=False)
    )
    ends = groups[["share", "people"]]
    found = (ends.last() - ends.first())[groups.size() > 1]
    return found.assign(verdict=list(map(gradient_verdict, found["share"], found["people"], strict=True)))


def agree(generated: pd.Series, probability: pd.Series) -> pd.Series:
    """Whether the generated share is within the audit's tolerance of the mean probability."""
    near = (generated - probability).abs() <= TOLERANCE.points
    in_proportion = (generated / probability).between(1 / TOLERANCE.ratio, TOLERANCE.ratio)
    return near & (in_proportion | (probability >= TOLERANCE.rare))


def group_errors(gaps: pd.DataFrame) -> pd.DataFrame:
    """By question and model: the share of answers that would have to change, averaged over the groups.

    A model beats a regression on a question where its error is the smaller.
    """
    in_groups = gaps[gaps["grouping"] != "all"]
    return in_groups.groupby(["item", "model"], sort=False)["total_variation"].mean().unstack("model", sort=False)
