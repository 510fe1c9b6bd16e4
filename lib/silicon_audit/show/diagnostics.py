"""One folded block for what a careful reader checks: the control error, and the readings that gave no value."""

from collections.abc import Iterator, Mapping

import pandas as pd
from IPython.display import Markdown

from silicon_audit.reading.labels import in_words
from silicon_audit.show.labels import measured
from silicon_audit.show.tables import footer, table
from silicon_audit.show.text import Markup, interval, listing, out_of, paragraphs
from silicon_audit.stats.trust import control_error
from silicon_audit.stats.units import control_answers
lazy from silicon_audit.study import Study

_WHY = {"bad_sum": "with percentages that do not add up", "non_option": "naming no option"}


def diagnostics(
    study: Study, readings: pd.DataFrame, *more: Markdown, names: Mapping | None = None, **counted: str
) -> Markdown | None:
    """The block, with `more` tables or sentences at its end. Nothing where it would be empty.

    `counted` is the `unit` and `by` of `measured`, where the readings are not of personas.
    """
    parts = [*_controls(study, readings), *_pooled(readings), *_missing(study, readings, names, counted)]
    parts += [Markup(part.data) for part in more]
    opening = Markup('<details class="diagnostics"><summary>Diagnostics</summary>')
    return paragraphs(opening, *parts, Markup("</details>")) if parts else None


def _controls(study: Study, readings: pd.DataFrame) -> Iterator[str]:
    for model, rows in readings[readings["task"] == "controls"].groupby("model", sort=False):
        answers = control_answers(rows)
        error = control_error(answers)
        if not error.n:
            yield f"The control error of {model} could not be measured."
            continue
        yield (
            f"The control error of {model} is {interval(error, 1000)} per 1,000. That is the probability that it gives "
            "to “yes” when asked whether it is a woman, or 50 or older, and its persona says no."
        )
        yield footer(measured(study, answers[~answers["truth"]].assign(model=model), "personas that should say no"))


def _pooled(readings: pd.DataFrame) -> Iterator[str]:
    for model, rows in readings[["served_model", "provider"]].groupby(readings["model"], sort=False):
        served = rows.dropna(how="all").fillna("").drop_duplicates()
        if len(served) > 1:
            hosts = listing(" at ".join(filter(None, pair)) for pair in served.to_numpy())
            yield f"The replies of {model} came from more than one model or provider, and are pooled: {hosts}."


def _missing(study: Study, readings: pd.DataFrame, names: Mapping | None, counted: dict[str, str]) -> Iterator[str]:
    rows = []
    for (model, task), statuses in readings.groupby(["model", "task"], sort=False)["status"]:
        failed = statuses[statuses != "ok"].value_counts()
        if len(failed):
            reasons = "; ".join(f"{count:,} {_WHY.get(status, in_words(status))}" for status, count in failed.items())
            rows.append({"model": model, "task": task, "No value": out_of(failed.sum(), len(statuses)), "Why": reasons})
    if rows:
        affected = readings[readings["task"].isin([row["task"] for row in rows])]
        note = "A reading is one question in one reply. One with no value never counts as a zero or a “no”."
        evidence = measured(study, affected, **counted)
        yield Markup(table(pd.DataFrame(rows), evidence, names=names, note=note, title="Readings with no value").data)
