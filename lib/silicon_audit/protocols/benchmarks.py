"""People's answers to an audited item, overall and by group: from the user's reference file, or else the book's."""

from collections import defaultdict

import numpy as np

from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.own_rates import Rates
from silicon_audit.protocols.design import Design
from silicon_audit.references import age_band, reference, sex_and_age
from silicon_audit.stats.gaps import Benchmark

EVERYONE = "all"


def _benchmark(
    item: Item, grouping: str, group: str, members: object, given: dict[int, float], minority: float, n: float
) -> Benchmark:
    shares = np.array([given.get(code, np.nan) for code in item.codes])
    own = np.isin(item.codes, item.minority)
    if len(shares) == 2 and item.type != "multi":
        minority = 1 - shares[~own].sum() if np.isnan(minority) else minority
        shares = np.where(own, minority, 1 - minority)
    return Benchmark(grouping, group, np.asarray(members, bool), shares, float(minority), n)


def _of_users(item: Item, rates: Rates, personas: int) -> Benchmark:
    columns, labels = zip(*rates.group or [(EVERYONE, EVERYONE)], strict=True)
    members = np.zeros(personas, bool)
    members[list(rates.members)] = True
    return _benchmark(
        item,
        " × ".join(columns),
        ", ".join(labels),
        members,
        rates.shares,
        rates.minority_share(item),
        rates.n or np.nan,
    )


def _of_the_book(design: Design, item: Item) -> list[Benchmark]:
    if not (source := reference(design.sample.country, item.id)):
        return []
    places, found = source.cell_of(sex_and_age(design.sample.personas)), []
    for index, cell in enumerate(source.cells.itertuples()):
        ages = age_band(cell.age_min, cell.age_max)
        names = ("age", ages) if cell.sex == "all" else ("age × sex", f"{ages}, {cell.sex}")
        names = (EVERYONE, EVERYONE) if len(source.cells) == 1 else names
        found.append(_benchmark(item, *names, places == index, {}, cell.prevalence, cell.effective_n))
    return found


def _standardized(groups: list[Benchmark]) -> Benchmark | None:
    """What people of the sample's own mix would answer, by the grouping that covers most of it, and most finely."""
    groupings: dict[str, list[Benchmark]] = defaultdict(list)
    for group in groups:
        if group.members.any():
            groupings[group.grouping].append(group)
    if not groupings:
        return None
    cells = max(groupings.values(), key=lambda own: (sum(cell.members.sum() for cell in own), len(own)))
    weights = np.array([cell.members.sum() for cell in cells]) / sum(cell.members.sum() for cell in cells)
    rates, sizes = np.array([cell.minority for cell in cells]), np.array([cell.n for cell in cells])
    members, shares = np.any([cell.members for cell in cells], axis=0), weights @ [cell.shares for cell in cells]
    # Kish's effective size of a mean of independent groups.
    return Benchmark(
        EVERYONE, f"weighted by {cells[0].grouping}", members, shares, weights @ rates, 1 / (weights**2 / sizes).sum()
    )


def benchmarks(design: Design, item: Item) -> list[Benchmark]:
    """The one for everyone comes first. None at all, if no reference covers any persona."""
    if item.id in design.own_rates or design.own_items:
        found = [_of_users(item, rates, len(design.sample.personas)) for rates in design.own_rates.get(item.id, ())]
    else:
        found = _of_the_book(design, item)
    groups = [own for own in found if own.grouping != EVERYONE]
    overall = next((own for own in found if own.grouping == EVERYONE), None) or _standardized(groups)
    return [overall, *groups] if overall else []
