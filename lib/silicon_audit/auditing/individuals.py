"""The measures that need people's own rows: agreement with one's own person, and associations among answers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silicon_audit.auditing.measures import Measure, jackknifed
from silicon_audit.auditing.outcomes import Outcomes
from silicon_audit.auditing.tallies import FOLDS, without_each_fold
from silicon_audit.inputs.respondents import NO_ANSWER
from silicon_audit.stats.intervals import Array

MOST_LEVELS = 30  # a column of labels with more is left out of the regression
ITEMS_AT_ONCE = 100  # associations are taken within runs of this many questions, so that their cost stays linear
FEWEST_FOR_A_CORRELATION = 30

Choices = tuple[NDArray[Any], NDArray[np.bool_]]


def _predictors(traits: pd.DataFrame, rows: int) -> Array:
    columns = [np.ones((rows, 1))]
    for _, values in traits.items():
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2:
            scores = ((values - values.mean()) / values.std()).fillna(0).to_numpy(float)
            columns.append(np.column_stack([scores, scores**2]))
        elif values.nunique() <= MOST_LEVELS:
            columns.append(pd.get_dummies(values).to_numpy(float))
    return np.hstack(columns)


def _likeliest(outcomes: Outcomes, shares: Array) -> NDArray[Any]:
    return shares > 0.5 if outcomes.item.type == "multi" else shares.argmax(axis=1)


def choices(outcomes: Outcomes, answers: NDArray[Any]) -> Choices:
    """Each respondent's option, band or ticks, and whether they answered. Probabilities give their likeliest."""
    if answers.dtype.kind != "f":
        return answers, answers != NO_ANSWER
    values = outcomes.values(answers)
    return _likeliest(outcomes, values.table[:, : outcomes.options]), values.answered > 0


class Guesser:
    """Each person's answer, guessed from their traits by a ridge regression that never sees that person."""

    def __init__(self, traits: pd.DataFrame, rows: int) -> None:
        self._predictors = _predictors(traits, rows)
        self._fitted_on = np.zeros(0, bool)

    def hits(self, outcomes: Outcomes, answers: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether each person's answer, or each of their boxes, is guessed right."""
        true, answered = choices(outcomes, answers)
        if not np.array_equal(answered, self._fitted_on):
            self._fitted_on, self._rows = answered, self._predictors[answered]
            self._solved = self._rows @ np.linalg.inv(self._rows.T @ self._rows + np.eye(self._rows.shape[1]))
            self._leverage = np.einsum("ij,ij->i", self._solved, self._rows)
        values = outcomes.values(answers[answered])
        given = np.ascontiguousarray(values.by_respondent(values.table[:, : outcomes.options]).T)
        left_out = (given @ self._rows @ self._solved.T - self._leverage * given) / (1 - self._leverage)
        hits = np.zeros(true.shape, bool)
        hits[answered] = _likeliest(outcomes, left_out.T) == true[answered]
        return hits


class Agreement(NamedTuple):
    """Replicates of the share of people whose answer is matched: by their persona, and by the regression."""

    persona: Array
    regression: Array

    @classmethod
    @np.errstate(all="ignore")
    def of(
        cls,
        synthetic: Choices,
        people: Choices,
        guessed: NDArray[np.bool_],
        weights: Array,
        folds: NDArray[np.intp],
    ) -> Agreement:
        (given, gave), (true, answered) = synthetic, people
        # One count of five kinds: no pair, and then neither right, the persona, the regression, or both.
        kinds = (1 + (given == true).view(np.int8) + 2 * guessed.view(np.int8)).T * (gave & answered)
        sums = sum(np.bincount(5 * folds + box, weights, 5 * FOLDS) for box in np.atleast_2d(kinds))
        _, neither, persona, regression, both = without_each_fold(np.reshape(sums, (FOLDS, 5))).T
        total = neither + persona + regression + both
        return cls((persona + both) / total, (regression + both) / total)


class Correlations(NamedTuple):
    replicates: Array  # [1 + FOLDS, pairs of questions]
    respondents: Array  # of the respondents who answered both

    @classmethod
    @np.errstate(all="ignore")
    def of(
        cls, questions: list[Outcomes], answers: Mapping[str, NDArray[Any]], weights: Array, folds: NDArray[np.intp]
    ) -> Correlations:
        """Of places on a scale, or of giving the commonest option. Probabilities count as independent draws."""
        order = np.argsort(folds, kind="stable")
        ends = np.searchsorted(folds[order], np.arange(FOLDS + 1))
        root = np.sqrt(weights[order] / weights.max()).astype(np.float32)
        replicates, counts = [], []
        for start in range(0, len(questions), ITEMS_AT_ONCE):
            run = questions[start : start + ITEMS_AT_ONCE]
            scores = np.zeros((3, len(run), len(order)), np.float32)  # being on the scale, the place, and its square
            for place, outcomes in enumerate(run):
                if outcomes.item.id in answers:
                    values = outcomes.values(answers[outcomes.item.id].take(order, axis=0))
                    columns = values.table[:, -3:].T.astype(np.float32)
                    scores[:, place] = columns if values.rows is None else columns.take(values.rows, axis=1)
            if (root != 1).any():
                scores *= root
            sums = np.empty((FOLDS, 4, len(run), len(run)))
            for fold in range(FOLDS):
                part = scores[:, :, ends[fold] : ends[fold + 1]]
                sums[fold, :3], sums[fold, 3] = part @ part[0].T, part[1] @ part[1].T
            first, second = np.triu_indices(len(run), 1)
            weight, product = (without_each_fold(sums[:, part, first, second]) for part in (0, 3))
            both_ways = np.stack([sums[:, 1:3, first, second], sums[:, 1:3, second, first]])
            mean, square = np.moveaxis(without_each_fold(both_ways, axis=1), 2, 0) / weight
            variance = square - mean**2
            deviation = np.sqrt(np.where(variance > 1e-6, variance, np.inf))  # a constant goes with nothing
            replicates.append((product / weight - mean[0] * mean[1]) / (deviation[0] * deviation[1]))
            counts.append(weight[0] * (root**2).sum() / (root**4).sum())
        return cls(np.hstack(replicates), np.hstack(counts))


def associations(synthetic: Correlations, people: Correlations) -> Measure:
    """The root mean square error of the correlations between questions. With no model, answers are independent."""
    used = np.minimum(synthetic.respondents, people.respondents) >= FEWEST_FOR_A_CORRELATION
    if not used.any():
        return Measure()
    true, errors = people.replicates[0, used], (synthetic.replicates - people.replicates)[:, used]
    by_chance = np.sqrt(((1 - true**2) ** 2 * (1 / synthetic.respondents[used] + 1 / people.respondents[used])).mean())
    found = jackknifed(np.sqrt((errors**2).mean(axis=1)), float(by_chance), float(np.sqrt((true**2).mean())))
    return found._replace(lower=max(found.lower, 0))
