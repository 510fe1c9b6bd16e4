"""The measures as tables: for each question, for each arm of an experiment, and pooled into a row for each model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from silicon_audit.auditing import distances, measures
from silicon_audit.auditing.equivalence import Batch, Tests, for_one_sample
from silicon_audit.auditing.findings import DECISIONS, Judgment
from silicon_audit.auditing.individuals import Agreement
from silicon_audit.auditing.measures import Measure, RareAnswers, Slope
from silicon_audit.stats.intervals import Array

EXPERIMENT_COLUMNS = ["model", "experiment", "arm", "against", "outcome"]
EXPERIMENT_COLUMNS += [name + end for name in ("effect", "people", "gap") for end in ("", "_lower", "_upper")]


class Scores(NamedTuple):
    """One question's part in each measure."""

    worth: distances.Worth
    agreement: Agreement | None
    rare: RareAnswers
    differences: Slope | None
    spread: Array
    spread_within: Array
    distance_by_group: dict[str, float]


@for_one_sample
def _scores(tests: Batch) -> tuple[Any, ...]:
    """The fields of `Scores`, from `rare` on."""
    apart = distances.total_variation(tests.outcomes, tests.synthetic, tests.people)
    by_group = {
        f"{grouping}: {tests.groups[place].name}": apart[place]
        for grouping, places in tests.groupings.items()
        for place in places
        if np.isfinite(apart[place, 0])
    }
    return RareAnswers.of(tests), measures.group_differences(tests), *measures.spreads(tests), by_group


def _pooled(scores: Sequence[Scores]) -> dict[str, Any]:
    worths = [score.worth for score in scores if score.worth.value > 0]
    middle = (worths[0] if len(worths) == 1 else np.median(worths, axis=0)) if worths else distances.Worth()
    worth = distances.Worth(*middle)
    agreements = [score.agreement for score in scores if score.agreement and np.isfinite(score.agreement.persona[0])]
    guessed = float(np.mean([found.regression[0] for found in agreements])) if agreements else np.nan
    gain = measures.mean_of([found.persona - found.regression for found in agreements], 1 - guessed, 0)
    by_group: dict[str, list[float]] = {}
    for score in scores:
        for group, distance in score.distance_by_group.items():
            by_group.setdefault(group, []).append(distance)
    return (
        Measure(worth.value, worth.lower, worth.upper, worth.people, worth.no_model).columns("worth")
        | {"worth_at_least": bool(worth.at_least)}
        | measures.rare_answers_kept([score.rare for score in scores]).columns("rare_kept")
        | measures.slope([score.differences for score in scores if score.differences]).columns("group_differences")
        | {"furthest_group": max(by_group, key=lambda group: sum(by_group[group]) / len(by_group[group]), default=None)}
        | measures.mean_of([score.spread for score in scores], 1, 0).columns("spread")
        | measures.mean_of([score.spread_within for score in scores], 1, 0).columns("spread_within")
        | measures.mean_of([found.persona for found in agreements], 1, guessed).columns("agreement")
        | gain.columns("agreement_gain")
    )


class Scoring:
    """A question that gave too few usable answers, or whose route fails, takes part in no measure."""

    def __init__(self, judgments: Sequence[Judgment], agreements: Mapping[tuple[str, str], Agreement]) -> None:
        self._by_model: dict[str, list[Judgment]] = {}
        self._scores: dict[Judgment, Scores] = {}
        for judged in judgments:
            keys = judged.evidence.keys
            self._by_model.setdefault(keys["model"], []).append(judged)
            if not judged.unmeasured:
                agreement = agreements.get((keys["model"], keys["item"]))
                self._scores[judged] = Scores(judged.evidence.worth, agreement, *_scores(judged.tests))

    def _measured(self, judgments: Sequence[Judgment]) -> list[Scores]:
        return [self._scores[judged] for judged in judgments if judged in self._scores]

    def by_item(self) -> pd.DataFrame:
        judgments = (judged for found in self._by_model.values() for judged in found)
        return pd.DataFrame(judged.evidence.keys | _pooled(self._measured([judged])) for judged in judgments)

    @cached_property
    def _effects(self) -> dict[str, list[measures.Effect]]:
        found = {}
        for model, judgments in self._by_model.items():
            experiments: dict[str, list[Tests]] = {}
            for judged in judgments:
                if (name := judged.evidence.outcomes.item.experiment) and judged in self._scores:
                    experiments.setdefault(name, []).append(judged.tests)
            found[model] = [effect for arms in experiments.values() for effect in measures.effects(arms)]
        return found

    def by_arm(self) -> pd.DataFrame:
        rows = [
            {"model": model}
            | effect.names
            | measures.jackknifed(effect.synthetic).columns("effect")
            | measures.jackknifed(effect.people).columns("people")
            | measures.jackknifed(effect.synthetic - effect.people).columns("gap")
            for model, effects in self._effects.items()
            for effect in effects
        ]
        return pd.DataFrame(rows, columns=EXPERIMENT_COLUMNS)

    def by_model(self, associations: Mapping[str, Measure]) -> pd.DataFrame:
        """Ranked by median worth. `rank_lower` to `rank_upper` are the ranks that the intervals leave open."""
        rows = []
        for model, judgments in self._by_model.items():
            decisions = [judged.decision for judged in judgments]
            slopes = [Slope.of(effect.synthetic[:, None], effect.people[:, None]) for effect in self._effects[model]]
            rows.append(
                {"model": model}
                | {decision.replace(" ", "_"): decisions.count(decision) for decision in DECISIONS}
                | _pooled(self._measured(judgments))
                | associations.get(model, Measure()).columns("associations")
                | measures.slope(slopes).columns("experiments")
            )
        table = pd.DataFrame(rows)
        worth, lower, upper = (table[name].fillna(0).to_numpy() for name in ("worth", "worth_lower", "worth_upper"))
        table.insert(1, "rank", 1 + (worth > worth[:, None]).sum(axis=1))
        table.insert(2, "rank_lower", 1 + (lower > upper[:, None]).sum(axis=1))
        table.insert(3, "rank_upper", (upper >= lower[:, None]).sum(axis=1))
        return table.sort_values("rank", kind="stable", ignore_index=True)
