"""The tests behind one question's decision: is a gap beyond the tolerance shown, or ruled out?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce, wraps
from itertools import accumulate, combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from silicon_audit.auditing.error_rates import DECIDING, ERROR_RATE, Split, claim, critical_z, split
from silicon_audit.auditing.sides import Group, Sides
from silicon_audit.auditing.stacking import picked, stacked
from silicon_audit.inputs.params import Tolerance
from silicon_audit.stats.intervals import Z_95, Array
from silicon_audit.stats.shares import Limits, Mean, Parts, gap_limits

NO_RATIO = 0.2  # where a ratio has no meaning, this part of the tolerance in points stands in for it
FEWEST_IN_A_GROUP = 10
MUST_BE_KEPT = 2  # tolerances: a difference between groups this large must be shown to be there, for a clearance
MOST_CONTRASTED = 60  # groups of one grouping, since pairs grow with their square
_Z_CLOSE, _Z_POWER = float(special.ndtri(1 - ERROR_RATE)), float(special.ndtri(0.8))
_OFF, _CLOSE, _PLAIN = range(3)  # the levels at which limits are taken

Mask = NDArray[np.bool_]


class Contrasts(NamedTuple):
    """One group's share less another's. Each array is [pairs of groups, outcomes]."""

    people: Array
    synthetic: Array
    limits: Limits  # the gap's interval, laid around the synthetic contrast
    leading: Mask  # where a grouping's groups differ most
    off: Mask
    suspect: Mask  # the gap is real, and seems to be beyond the tolerance
    maybe_lost: Mask  # people's groups plainly differ, and the synthetic ones may not


class Needed(NamedTuple):
    """How many more would probably settle a question, if its gaps are what they now seem."""

    personas: float = np.nan
    people: float = np.nan


class Case(NamedTuple):
    """`unlisted` is the probability in each group that a top-k list left unassigned, and that any option might hold."""

    sides: Sides
    error_rate: float = ERROR_RATE
    unlisted: Array | None = None


@dataclass(frozen=True, eq=False)
class _Pairs:
    first: NDArray[np.intp]
    second: NDArray[np.intp]
    by_grouping: list[slice]


@lru_cache(64)
def _pairs_within(groupings: tuple[tuple[int, ...], ...]) -> _Pairs:
    pairs = [list(combinations(places, 2)) for places in groupings]
    first, second = np.array([pair for found in pairs for pair in found], np.intp).reshape(-1, 2).T
    return _Pairs(first, second, [slice(*ends) for ends in pairwise(accumulate(map(len, pairs), initial=0))])


def _range(values: list[Array]) -> Limits:
    return Limits(reduce(np.fmin, values), reduce(np.fmax, values))


def places_by_grouping(groups: list[Group], tested: Mask) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for place in (np.flatnonzero(tested[1:].any(axis=1)) + 1).tolist():
        found.setdefault(groups[place].grouping, []).append(place)
    return found


def _large(sides: Sides) -> Mask:
    large = (sides.synthetic.respondents >= FEWEST_IN_A_GROUP) & ~(sides.people.respondents < FEWEST_IN_A_GROUP)
    large[0] = True
    return large


def run_tests(cases: Sequence[Case], tolerance: Tolerance) -> list[Tests]:
    """Of cases with the same outcomes and groups. Those that take the same tests take them together."""
    alike: dict[object, list[int]] = {}
    for number, (sides, _, unlisted) in enumerate(cases):
        known = ~np.isnan(sides.synthetic.mean.value - sides.people.mean.value)
        alone = number if len(sides.groups) > MOST_CONTRASTED else None  # since its own largest groups are contrasted
        key = known.tobytes(), _large(sides).tobytes(), sides.paired, unlisted is None, alone
        alike.setdefault(key, []).append(number)
    found: dict[int, Tests] = {}
    for numbers in alike.values():
        sides, error_rate, unlisted = stacked([cases[number] for number in numbers])
        batch = Batch(sides, error_rate, unlisted, tolerance)
        found |= {number: Tests(batch, place) for place, number in enumerate(numbers)}
    return [found[number] for number in range(len(cases))]


class Batch:
    """Arrays are [groups, tested outcomes, samples]. Limits and the tolerated `band` are of the synthetic share.

    Where surveys disagree, `people` is the main one, `surveyed` is their range, and the band reaches around them all.
    """

    @np.errstate(all="ignore")
    def __init__(self, sides: Sides, error_rate: Array, unlisted: Array | None, tolerance: Tolerance) -> None:
        self.sides, self.tolerance, self.outcomes, self.groups = sides, tolerance, sides.outcomes, sides.groups
        self.samples, self.paired, self.derived = len(error_rate), sides.paired, dict[object, Any]()
        self.respondents, tested = sides.synthetic.respondents, slice(sides.outcomes.tested)
        self.synthetic, self.people = sides.synthetic.mean.value[:, tested], sides.people.mean.value[:, tested]
        self._surveys = [self.people, *(shares[:, tested] for shares in sides.people.other_surveys)]
        self.surveyed = _range(self._surveys)
        self.gap, self.gap_variance = self.synthetic - self.people, sides.gap_variance[:, tested]
        self.unlisted = np.zeros_like(self.gap[:, :1]) if unlisted is None else np.nan_to_num(unlisted)[:, None]
        self.tested = ~np.isnan(self.gap) & _large(sides)[:, None]
        self.groupings = places_by_grouping(sides.groups, self.tested[..., 0])
        self.pairs = _pairs_within(tuple(self._largest(places) for places in self.groupings.values() if places[1:]))
        self._distinct = slice(1 if self.outcomes.is_binary else None)  # Yes and No are one test

        by_ratio, bands = zip(*map(self._tolerated, self._surveys), strict=True)
        self.by_ratio, self.band = by_ratio[0], _range([end for band in bands for end in band])
        parts = Parts(*(np.ascontiguousarray(field[..., tested, :]) for field in sides.parts))
        self.error = np.sqrt(self.gap_variance + parts.size[0] ** -2.0 + parts.size[1] ** -2.0)
        self._error_rate, self._contrast_error = error_rate, np.sqrt(self._between(self.error**2, 1))
        self._leading, self._split = self._shared_out()
        self.z = critical_z(self._error_rates(), (self.band.upper - self.band.lower) / self.error)
        self._found = gap_limits(parts, np.stack([self.z, 0 * self.z + _Z_CLOSE, 0 * self.z + Z_95]))
        self._limits = self._on_the_share()
        self.limits, self.close_limits = self._at(self._limits, _OFF), self._at(self._limits, _CLOSE)
        self.plain_gap, self.plain_ratio = (self._at(limits, _PLAIN) for limits in self._found)

        self.short = self.tested & (self.limits.upper < self.band.lower)
        self.off = self.short | self.tested & (self.limits.lower > self.band.upper)
        inside = (self.close_limits.lower >= self.band.lower) & (self.close_limits.upper <= self.band.upper)
        unseen = np.maximum(-self._found.difference.lower[_CLOSE], self._found.difference.upper[_CLOSE])
        self.identical = sides.paired & (parts.value[0] + parts.value[1] < 1e-12)
        self.too_rare_for_a_ratio = ~inside & self.identical & (unseen <= NO_RATIO * tolerance.points)
        self.within = self.tested & (inside | self.too_rare_for_a_ratio)

    @staticmethod
    def _at(limits: Limits, level: int) -> Limits:
        return Limits(limits.lower[level], limits.upper[level])

    def _largest(self, places: list[int]) -> tuple[int, ...]:
        if len(places) > MOST_CONTRASTED:
            places = sorted(sorted(places, key=lambda place: -self.respondents[place, 0])[:MOST_CONTRASTED])
        return tuple(places)

    def _between(self, values: Array, sign: int = -1) -> Array:
        values = values[:, self._distinct]
        return values[self.pairs.first] + sign * values[self.pairs.second]

    def _greatest_in_each_grouping(self, values: Array) -> Mask:
        found, known = np.zeros(values.shape, bool), np.where(np.isnan(values), -np.inf, values)
        for rows in self.pairs.by_grouping:
            greatest = known[rows].reshape(-1, self.samples).argmax(axis=0)
            found[rows][*np.divmod(greatest, values.shape[1]), np.arange(self.samples)] = True
        return found

    def _tolerated(self, people: Array) -> tuple[Mask, Limits]:
        points, ratio = self.tolerance.points, self.tolerance.ratio
        rare = (people < self.tolerance.rare) & self.outcomes.is_share[:, None]
        by_ratio = rare & (people > 0) & (people - people / ratio < points)
        margin = np.where(rare & (people == 0), NO_RATIO * points, points)
        lower = np.where(by_ratio, people / ratio, people - margin)
        return by_ratio, Limits(lower, np.where(by_ratio, np.minimum(people * ratio, people + margin), people + margin))

    def _shared_out(self) -> tuple[Mask, Split]:
        """Each grouping's leading contrast, and the split that best finds a share halved or a difference flattened.

        The blend lies about midway between people and such a sample, so it holds 3/4 of the share or 1/2 of the
        difference. An option too rare to be found halved keeps its claim, since it can be found erased.
        """
        synthetic, people = (
            side.mean.variance[:, : self.outcomes.tested] for side in (self.sides.synthetic, self.sides.people)
        )
        blend = self.people + self.gap * (self.gap_variance + people - synthetic) / (2 * self.gap_variance + 1e-20)
        share, points = blend[0] * 4 / 3, self.tolerance.points
        halved = (share / 2 - np.minimum(points, share - share / self.tolerance.ratio)) / self.error[0]
        options = (claim(np.maximum(halved, DECIDING)) * (share > 0))[self.tested[0, :, 0]]
        flattened = (2 * np.abs(self._between(blend)) - points) / self._contrast_error
        leading = self._greatest_in_each_grouping(flattened)
        options = options.max(axis=0, keepdims=True) if self.outcomes.is_binary and len(options) else options
        claims, has_groups = claim(flattened), bool(self.groupings)
        splits = [split(options[..., i], claims[..., i][leading[..., i]], has_groups) for i in range(self.samples)]
        return leading, stacked(splits)

    def _error_rates(self) -> Array:
        """The groups' part goes equally to the groupings, and then to their tests."""
        rates = np.full(self.gap.shape, ERROR_RATE / 2)
        rates[0, self.tested[0, :, 0]] = self._error_rate * self._split.options
        tests = self.tested[:, self._distinct, 0].sum(axis=1)
        for places in self.groupings.values():
            rates[places] = (
                self._error_rate * self._split.groups / len(self.groupings) / max(int(tests[places].sum()), 1)
            )
        return rates

    def _on_the_share(self) -> Limits:
        lower, upper = (
            np.where(self.by_ratio, self.people * ratio, self.people + difference)
            for difference, ratio in zip(*self._found, strict=True)
        )
        return Limits(lower - self.unlisted * self.synthetic, upper + self.unlisted * (1 - self.synthetic))

    @cached_property
    @np.errstate(all="ignore")
    def contrasts(self) -> Contrasts:
        first, second, by_grouping = self.pairs.first, self.pairs.second, self.pairs.by_grouping
        between, points = self._between, self.tolerance.points
        gap, synthetic, people, slack = (
            *map(between, (self.gap, self.synthetic, self.people)),
            between(self.unlisted, 1),
        )
        known, tests = ~np.isnan(gap), np.empty((len(gap), 1, 1))
        for rows in by_grouping:
            tests[rows] = max(known[rows, :, 0].sum(), 1)
        rates = self._split.contrasts / max(len(by_grouping), 1) / tests + np.zeros(gap.shape)
        for rows, part in zip(by_grouping, self._split.leading, strict=True):
            rates[rows] += self._leading[rows] * part
        z = critical_z(self._error_rate * rates, 2 * points / self._contrast_error)
        lower, upper = self._at(self._found.difference, _OFF)
        down, up = ((self.gap - lower) / self.z)[:, self._distinct], ((upper - self.gap) / self.z)[:, self._distinct]
        down, up = np.hypot(down[first], up[second]), np.hypot(up[first], down[second])
        limits = Limits(synthetic - z * down - slack, synthetic + z * up + slack)
        lowest, highest = _range([between(shares) for shares in self._surveys])
        off = (limits.upper < lowest - points) | (limits.lower > highest + points)
        seems_beyond = (synthetic < lowest - points) | (synthetic > highest + points)
        suspect = seems_beyond & ((limits.upper < lowest) | (limits.lower > highest))

        plainness = np.abs(people) / np.sqrt(
            between(self.sides.people.mean.variance[:, : self.outcomes.tested], 1) + 1e-12
        )
        plainness[~known | (np.abs(people) < MUST_BE_KEPT * points)] = 0
        plain = self._greatest_in_each_grouping(plainness) & (plainness > -special.ndtri(ERROR_RATE / tests))
        kept = np.where(people > 0, synthetic > _Z_CLOSE * down, synthetic < -_Z_CLOSE * up)
        maybe_lost = plain & ~kept & (between(self.gap_variance, 1) + np.abs(gap) > 1e-12)  # equal answers lose nothing
        return Contrasts(people, synthetic, limits, self._leading & known, off, suspect, maybe_lost)

    @cached_property
    def share_limits(self) -> Limits:
        """The synthetic shares' own 95% limits, exact for everyone and for the minority's answer in each group."""
        mean = Mean(*np.broadcast_arrays(*self.sides.synthetic.mean))
        wanted = np.zeros(mean.value.shape[:2], bool)
        wanted[0, : self.outcomes.tested] = True
        if self.outcomes.minority is not None:
            wanted[:, self.outcomes.minority] = True
        limits = np.full((2, *mean.value.shape), np.nan)
        limits[:, wanted] = Mean(*(values[wanted] for values in mean)).limits(exact=True)
        return Limits(*limits)

    @cached_property
    def suspect(self) -> Mask:
        """Where a group's gap is shown to be real, and seems to be beyond the tolerance."""
        real = (self.limits.upper < self.surveyed.lower) | (self.limits.lower > self.surveyed.upper)
        seems_beyond = (self.synthetic < self.band.lower) | (self.synthetic > self.band.upper)
        return self.tested & real & seems_beyond & (np.arange(len(real)) > 0)[:, None, None]

    @cached_property
    def is_off(self) -> Mask:
        return self.off.any(axis=(0, 1)) | self.contrasts.off.any(axis=(0, 1))

    @cached_property
    def is_close(self) -> Mask:
        doubts = (mask.any(axis=(0, 1)) for mask in (self.suspect, self.contrasts.suspect, self.contrasts.maybe_lost))
        return self.within[0].all(axis=0) & ~reduce(np.logical_or, doubts, self.is_off)


def for_one_sample(function: Callable[[Batch], Any]) -> Callable[[Tests], Any]:
    """Makes a function of a batch give one sample's part. It runs once for the batch."""

    @wraps(function)
    def part(tests: Tests) -> Any:
        derived = tests.batch.derived
        if function not in derived:
            with np.errstate(all="ignore"):
                derived[function] = function(tests.batch)
        return picked(derived[function], tests.place)

    return part


class Tests:
    """One sample's part of a batch. It has each of the batch's attributes, without the axis of samples."""

    def __init__(self, batch: Batch, place: int) -> None:
        self.batch, self.place = batch, place

    def __getattr__(self, name: str) -> Any:
        if name == "batch":  # as while it is being copied
            raise AttributeError(name)
        vars(self)[name] = picked(getattr(self.batch, name), self.place)
        return vars(self)[name]

    @np.errstate(all="ignore")
    def needed(self) -> Needed:
        """To show the clearest gap that seems beyond the tolerance, or else that every option is within it."""
        open_ = self.tested[0] & ~self.within[0]
        if not open_.any():
            return Needed()
        share, (low, high) = self.synthetic[0], (limit[0] for limit in self.band)
        beyond = np.maximum(low - share, share - high)
        outside = beyond > 0
        room = np.maximum(np.abs(beyond), self.identical[0] * NO_RATIO * self.tolerance.points)
        z = np.where(outside, self.z[0], _Z_CLOSE)
        sides = self.sides.synthetic, self.sides.people
        # An interval reaches z errors, which shrink with the root of n, and about z² / 2 respondents, with n.
        variances = [self.gap_variance[0]] if self.sides.paired else [s.mean.variance[0, : len(z)] for s in sides]
        normal = [(z + _Z_POWER) * np.sqrt(variance) for variance in variances]
        unseen = [(1 + z**2 / 1.35) / side.mean.size[0, 0] for side in sides]

        def growth(side: int, reach: Array) -> Array:
            root = (normal[side] + np.sqrt(normal[side] ** 2 + 4 * unseen[side] * reach)) / (2 * reach)
            return np.maximum(root**2, 1)

        if self.sides.paired:
            factors = np.array([growth(0, room)] * 2)
        else:  # each side may use half of the room, and whatever the other leaves
            used = [np.minimum((normal[side] + unseen[side]) ** 2, room**2 / 2) for side in (0, 1)]
            factors = np.array([growth(side, np.sqrt(room**2 - used[1 - side])) for side in (0, 1)])
        counts = np.nan_to_num([[side.respondents[0]] for side in sides])
        more = np.where(counts > 0, (np.nan_to_num(factors, nan=np.inf, posinf=np.inf) - 1) * counts, 0)
        if (open_ & outside).any():
            candidates = more[:, open_ & outside]
            return Needed(*np.ceil(candidates[:, candidates.sum(axis=0).argmin()]))
        return Needed(*np.ceil(more[:, open_].max(axis=1)))
