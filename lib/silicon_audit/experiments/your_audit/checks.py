"""The checks of each route that was called, as tables. Shares are fractions."""

from collections.abc import Iterator

import pandas as pd

from silicon_audit.auditing.figures import shortened
from silicon_audit.auditing.findings import Judgment
from silicon_audit.auditing.result import Audit
from silicon_audit.experiments.your_audit.tables import estimate
from silicon_audit.stats.concentration import mean_bounds, top_share
from silicon_audit.stats.intervals import Estimate
from silicon_audit.stats.units import select, valid


def _called(audit: Audit) -> Iterator[tuple[dict[str, object], Judgment]]:
    """Each model's each question, with the columns that name it."""
    for judged in audit.comparison.judgments:
        if judged.route:
            found = judged.evidence
            yield {"model": found.sample.name, "question": shortened(found.outcomes.item.name)}, judged


def controls(audit: Audit) -> pd.DataFrame:
    """By control question, P(yes) where the persona says so, less P(yes) where it does not."""
    found = {sample.name: sample.route.controls for sample in audit.comparison.samples if sample.route}
    return pd.DataFrame(
        {"model": model, "the_model": control.verdict, **control.separations} for model, control in found.items()
    )


def wording(audit: Audit) -> pd.DataFrame:
    """The share of answers that move when the options are reversed, or relabelled."""
    return pd.DataFrame(
        names
        | {"reversed": judged.evidence.order.moved, "relabelled": judged.evidence.labels.moved}
        | {"usable_personas": judged.evidence.usable}
        for names, judged in _called(audit)
    )


def scores(audit: Audit) -> pd.DataFrame:
    """Of the replies that chose an option, how many pass each check of their token's scores."""
    rows = []
    for names, judged in _called(audit):
        if judged.route and (found := judged.route.checks.get(judged.evidence.outcomes.item.id)):
            passed = dict(zip(("scored", "real", "on_options"), (c.passed for c in found.values()), strict=True))
            rows.append(names | {"replies": next(iter(found.values())).evaluable} | passed)
    return pd.DataFrame(rows)


def observations(audit: Audit) -> pd.DataFrame:
    """The minority answer's share among people, and on each path."""
    rows, by_question = [], dict(iter(audit.observations.groupby(["model", "item"])))
    for names, judged in _called(audit):
        key, column = tuple(judged.evidence.keys.values()), judged.tests.outcomes.minority
        if column is None:
            continue
        names["question"] = f"{names['question']}: “{judged.tests.outcomes.labels[column]}”"
        rows.append(names | {"task": "people", "share": Estimate(judged.tests.people[0, column])})
        for path in by_question[key].query("n > 0").to_dict("records"):
            rows.append(names | {"task": path["task"], "share": estimate(path, "share"), "n": path["n"]})
    return pd.DataFrame(rows)


def concentration(audit: Audit) -> pd.DataFrame:
    """The part of the minority's probability that the top personas hold, and bounds on its mean."""
    rows, tokens = [], dict(iter(select(audit.readings, task="token").groupby(["model", "item"])))
    for names, judged in _called(audit):
        replies = tokens.get(tuple(judged.evidence.keys.values()))
        if replies is None or not len(shares := valid(replies).to_numpy()):
            continue
        least, most = mean_bounds(replies, True)
        rows.append(
            names | {"top_1": top_share(shares, 1), "top_3": top_share(shares, 3), "least": least, "most": most}
        )
    return pd.DataFrame(rows)


def changed_servers(audit: Audit) -> pd.Series:
    """The calls under each system_fingerprint, for the models that had more than one."""
    calls = audit.readings.drop_duplicates("job_id").groupby(["model", "system_fingerprint"]).size()
    return calls[calls.groupby("model").transform("size") > 1]
