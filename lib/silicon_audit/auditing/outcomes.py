"""A question of any type as columns of values between 0 and 1, whose means are what the audit compares."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from silicon_audit.inputs.instruments import Item
from silicon_audit.stats.intervals import Array

BANDS = 5  # of a number, and of a long scale
LONGEST_PLAIN_SCALE = 11
MEAN = "the mean"


class Values(NamedTuple):
    """`table` has a row for each distinct answer, and `rows` picks one for each respondent.

    Where answers do not repeat, as with probabilities, `rows` is None and the table has a row for each respondent.
    """

    table: Array  # zero where there is no answer
    answered: Array
    rows: NDArray[np.integer] | None

    def expanded(self) -> Values:
        return self if self.rows is None else Values(self.table[self.rows], self.answered[self.rows], None)

    def by_respondent(self, column: NDArray[Any]) -> NDArray[Any]:
        return column if self.rows is None else column.take(self.rows, axis=0)


@dataclass(frozen=True)
class Outcomes:
    """The columns, in order: the options, or a number's bands; further outcomes to test; then aids to the measures.

    The aids are the running shares along a scale, and last: being on the scale, the place on it, and its square.
    """

    item: Item
    labels: list[str]  # of the tested columns
    options: int
    nets: Array  # [options, columns]: how much each option adds to each column
    minority: int | None  # the column that the tables follow
    cuts: Array | None = None  # the tops of a number's bands
    range: tuple[float, float] = (0, 1)  # what a place of 0 and a place of 1 stand for

    @classmethod
    def of_options(cls, item: Item, people: Array) -> Outcomes:
        """`people` holds their share of each option, or NaN."""
        count, labels = len(item.options), list(item.options)
        columns: list[NDArray[Any]] = list(np.eye(count))
        followed = np.flatnonzero(np.isin(item.codes, item.minority))
        on_scale = ~np.isin(item.codes, item.off_scale)
        minority = int(followed[0] if len(followed) else np.argmin(np.where(on_scale & (people > 0), people, 2)))
        if len(followed) > 1 and item.type != "multi":
            minority = len(labels)
            labels.append(" or ".join(item.options[place] for place in followed))
            columns.append(np.isin(np.arange(count), followed))
        steps = np.flatnonzero(on_scale)
        if item.type == "multi":
            return cls(item, labels, count, np.column_stack([*columns, *np.zeros((3, count))]), minority)
        if not is_ordered(item):
            commonest = np.arange(count) == np.nan_to_num(people).argmax()
            return cls(item, labels, count, np.column_stack([*columns, np.ones(count), commonest, commonest]), minority)
        for band in np.array_split(steps, BANDS) if len(steps) > LONGEST_PLAIN_SCALE else ():
            labels.append(f"{item.options[band[0]]} to {item.options[band[-1]]}")
            columns.append(np.isin(np.arange(count), band))
        columns += [on_scale & (np.arange(count) <= step) for step in steps[:-1]]
        place = on_scale * (np.cumsum(on_scale) - 1) / max(len(steps) - 1, 1)
        nets = np.column_stack([*columns, on_scale, place, place**2])
        return cls(item, labels, count, nets, minority, range=(0, max(len(steps) - 1, 1)))

    @classmethod
    def of_number(cls, item: Item, answers: Array, weights: Array) -> Outcomes:
        """Bands that each hold about a fifth of these answers, and the mean as a share of the range."""
        known = ~np.isnan(answers) & (weights > 0)
        answers, weights = (answers[known], weights[known]) if known.any() else (np.zeros(1), np.ones(1))
        fifths = np.quantile(answers, np.arange(1, BANDS) / BANDS, weights=weights, method="inverted_cdf")
        cuts = np.unique(fifths[fifths < answers.max()] if fifths[0] < answers.max() else fifths)
        middle = [f"over {low:g}, up to {high:g}" for low, high in pairwise(cuts)]
        labels = [f"up to {cuts[0]:g}", *middle, f"over {cuts[-1]:g}", MEAN]
        low, high = item.bounds if item.bounds and np.isfinite(item.bounds).all() else (answers.min(), answers.max())
        bands = len(cuts) + 1
        return cls(item, labels, bands, np.eye(bands, bands + 4), None, cuts, (low, high if high > low else low + 1))

    @property
    def tested(self) -> int:
        return len(self.labels)

    @property
    def is_binary(self) -> bool:
        return self.tested == 2 and self.item.type != "multi"

    @cached_property
    def is_share(self) -> NDArray[np.bool_]:
        """For each tested column. Only a number's mean is not."""
        return np.arange(self.tested) < (self.tested if self.cuts is None else self.options)

    @cached_property
    def coded(self) -> Values:
        """The table for given options. Its first row is no answer."""
        table = np.vstack([np.zeros(self.nets.shape[1]), self.nets])
        return Values(table, np.minimum(np.arange(self.options + 1.0), 1), None)

    def values(self, answers: NDArray[Any]) -> Values:
        """`answers` is in any of the shapes of `Respondents`."""
        if self.cuts is not None:
            answered = ~np.isnan(answers)
            low, high = self.range
            place = np.clip((np.nan_to_num(answers) - low) / (high - low), 0, 1)
            table = self.nets[np.searchsorted(self.cuts, np.nan_to_num(answers))]
            table[:, -4:] = np.column_stack([place, answered, place, place**2])
        elif answers.ndim == 1:
            return self.coded._replace(rows=np.add(answers, 1, dtype=np.int32))
        else:
            answered = ~np.isnan(answers.sum(axis=1))
            table = np.clip(np.nan_to_num(answers) @ self.nets, 0, 1)
            if self.item.type == "multi":  # its place is the share of the options that are ticked
                place = table[:, : self.options].mean(axis=1)
                table[:, -3:] = np.column_stack([answered, place, place**2])
        return Values(table * answered[:, None], answered.astype(float), None)


def is_ordered(item: Item) -> bool:
    return item.type in ("scale", "number") or (item.ordered and item.type == "choice")
