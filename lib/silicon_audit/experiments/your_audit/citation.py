"""The audit's methods in a paragraph, for its user's own paper."""

from collections.abc import Iterator
from importlib.metadata import version

from silicon_audit.auditing.result import Audit
from silicon_audit.inputs.params import NONE
from silicon_audit.providers import sampling
from silicon_audit.show import listing
from silicon_audit.show.labels import LANGUAGES
from silicon_audit.stats.units import select


def methods(audit: Audit) -> str:
    comparison = audit.comparison
    tolerance, count = comparison.tolerance, len(comparison.items)
    sentences = [
        f"We audited {listing(sample.name for sample in comparison.samples)} on {count} question{'s' * (count > 1)} "
        f"with silicon-audit {version('silicon-audit')}, the library of Who Goes Missing?",
        *_calls_made(audit),
        "Refused, unreadable and missing answers were excluded and counted.",
        f"The shares were compared with {_yardstick(audit)}, allowing for sampling error on both sides.",
        f"The tolerance was {100 * tolerance.points:g} points and, for an answer that under {100 * tolerance.rare:g}% "
        f"of people give, a ratio of {tolerance.ratio:g} either way.",
        "A question was off if a gap beyond it was shown for an option, in a group, or in a contrast between groups, "
        "at an error rate of 5% shared by all of the question's tests.",
        "It was close if two one-sided tests at 5% showed every option within the tolerance, nothing was off, "
        "and no gap in a group was suspected.",
    ]
    return " ".join(filter(None, sentences))


def _calls_made(audit: Audit) -> Iterator[str]:
    params, design = audit.study.params, audit.inputs.design
    pool = "the generated example pool" if design.sample.pool == "example" else design.sample.pool
    who = f"{len(design.sample.personas):,} personas of {pool}, in {LANGUAGES[design.instrument.language]}"
    for route in params.routes:
        rows = select(audit.readings, model=route.name)
        tokens = select(rows, task="token")
        served = listing(rows["served_model"].dropna().unique()) + f" at {route.host}" * route.paid
        read = "answer-token probabilities, renormalised over the options" if route.top_logprobs else "sampled answers"
        temperatures = [f"{temperature:g}" for temperature in tokens["temperature"].dropna().unique()]
        orders = "both option orders" if tokens["order"].nunique() > 1 else "one option order"
        days = sorted({time[:10] for time in rows["time"].dropna().unique()})
        when = f", on {listing(dict.fromkeys([days[0], days[-1]]))}" if days else ""
        yield (
            f"{route.name} (served as {served}; {read}; temperature {listing(temperatures or ['not set'])}) "
            f"answered as {who} (seed {params.seed}), one question to a call, in {orders}{when}."
        )
        yield sampling.described(route) or ""


def _yardstick(audit: Audit) -> str:
    params = audit.study.params
    if params.humans:
        weighting = "unweighted" if params.weight in (None, NONE) else "weighted"
        return f"people's own answers, {weighting}" + ", and paired by respondent" * bool(
            audit.verdicts["paired"].all()
        )
    if params.reference:
        return "rates supplied by the authors, taken as exact where they have no sample size"
    sources = "; ".join(sorted({survey.source for survey in audit.surveys}))
    return f"{sources} (where surveys differ, a gap had to lie beyond them all)" if sources else "no reference"
