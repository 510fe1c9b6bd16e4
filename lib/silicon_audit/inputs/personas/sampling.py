"""Seeded, nested samples of a pool's adults: at random, or balanced over demographic cells."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from silicon_audit.errors import AuditError
from silicon_audit.inputs.personas.cells import cell_of
from silicon_audit.inputs.personas.persona import Facts, adult_age, sampling_rank


class Drawn(NamedTuple):
    ids: list[str]
    cell_sizes: list[int]  # for a balanced sample: how many of the pool's adults share each one's cell


def choose(
    people: Iterable[Facts], *, country: str, ids: list[str] | None, n: int | None, seed: int, balanced: bool
) -> Drawn:
    """A balanced sample takes one persona from every cell before it takes a second from any."""
    adults = {person.id: person for person in people if person.age is None or person.age >= adult_age(country)}
    if ids is not None and (absent := set(ids) - set(adults)):
        raise AuditError(f"{len(absent)} of the listed ids are not adults of this pool, such as '{min(absent)}'.")
    if not adults:
        raise AuditError(f"No persona is aged {adult_age(country)} or over.")
    ranked = sorted(adults if ids is None else set(ids), key=lambda key: sampling_rank(key, seed))
    if not balanced:
        return Drawn(ranked[:n], [])
    cells = {key: cell_of(adults[key], country) for key in ranked}
    sizes: Counter[object] = Counter()
    place_in_cell = {}
    for key in ranked:
        sizes[cells[key]] += 1
        place_in_cell[key] = sizes[cells[key]]
    chosen = sorted(ranked, key=place_in_cell.__getitem__)[:n]
    return Drawn(chosen, [sizes[cells[key]] for key in chosen])
