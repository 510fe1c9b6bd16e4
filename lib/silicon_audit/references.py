"""What people report, and what the sources printed: `data/reference/` and `data/published/` as tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import yaml
from numpy.typing import NDArray

from silicon_audit.inputs.personas.persona import Persona
from silicon_audit.paths import DATA
from silicon_audit.stats.trust import Range

_ITEMS = yaml.load((DATA / "reference" / "items.yml").read_text("utf-8"), yaml.CSafeLoader)


def age_band(low: float, high: float) -> str:
    return f"{low:.0f}+" if np.isinf(high) else f"{low:.0f}–{high:.0f}"


def sex_and_age(personas: Iterable[Persona]) -> pd.DataFrame:
    """The personas, as a reference looks them up."""
    return pd.DataFrame([(p.sex, p.age) for p in personas], columns=["sex", "age"]).astype({"age": float})


@dataclass(frozen=True)
class Reference:
    """Prevalence by age, or by sex and age, for one item in one survey."""

    survey: str  # its short name, such as NHANES
    source: str
    caveat: str
    cells: pd.DataFrame  # sex, age_min, age_max, prevalence, and n and effective_n where they are known

    @property
    def age_bands(self) -> list[str]:
        bands = self.cells[["age_min", "age_max"]].drop_duplicates().sort_values("age_min").to_numpy()
        return [age_band(low, high) for low, high in bands]

    def cell_of(self, people: pd.DataFrame) -> NDArray[np.int_]:
        """Each person's row in `cells`, or -1 if their sex or age is needed and unknown."""
        found, ages = np.full(len(people), -1), people["age"].to_numpy(float, na_value=np.nan)
        of_sex = {sex: sex == "all" or (people["sex"] == sex).to_numpy(bool) for sex in set(self.cells["sex"])}
        for index, cell in enumerate(self.cells.itertuples()):
            of_age = (cell.age_min <= ages) & (ages <= cell.age_max) | (len(self.cells) == 1)
            found[of_age & of_sex[cell.sex]] = index
        return found

    def rates(self, people: pd.DataFrame) -> pd.Series:
        """Each person's reference rate; NaN where no cell fits."""
        return pd.Series(np.append(self.cells["prevalence"], np.nan)[self.cell_of(people)], people.index)

    def age_group(self, people: pd.DataFrame) -> NDArray[np.int_]:
        return np.searchsorted(np.unique(self.cells["age_min"]), people["age"], side="right") - 1


def _read(spec: dict[str, Any]) -> Reference:
    cells = pd.read_csv(DATA / "reference" / spec["file"], dtype={"year": str})
    for column, values in spec.get("where", {}).items():
        cells = cells[cells[column].isin(values)]
    cells = cells.reindex(columns=["sex", "age_min", "age_max", "prevalence", "n", "effective_n"])
    cells = cells.assign(sex=cells["sex"].astype(object).fillna("all"), age_max=cells["age_max"].fillna(np.inf))
    # Several indicators for one cell, such as gay, lesbian and bisexual, are added up.
    cells = cells.groupby(["sex", "age_min", "age_max"], as_index=False).sum(min_count=1)
    return Reference(spec["survey"], spec["source"], spec["caveat"], cells)


def entry_of(country: str, item: str) -> dict[str, Any]:
    """What `items.yml` says of the item; nothing, if it has no reference."""
    return _ITEMS.get(country, {}).get(item, {})


@cache
def surveys(country: str, item: str) -> tuple[Reference, ...]:
    """Every survey of this item, the main one first."""
    entry = entry_of(country, item)
    return tuple(map(_read, [entry, *entry.get("others", [])])) if "file" in entry else ()


def reference(country: str, item: str, survey: str | None = None) -> Reference | None:
    """The item's main survey, or the one named."""
    return next((source for source in surveys(country, item) if survey in (None, source.survey)), None)


def covering(country: str, item: str, people: pd.DataFrame) -> list[Reference]:
    """The surveys that have a rate for some of these people. One rate for all ages is only a last resort."""
    found = [source for source in surveys(country, item) if (source.cell_of(people) >= 0).any()]
    return [source for source in found if len(source.cells) > 1] or found


def reference_range(country: str, item: str, people: pd.DataFrame) -> Range | None:
    """The lowest and highest prevalence that the surveys allow for people of this sex and age mix.

    For ages that a survey did not ask, its lowest supposes no case, and its highest the rate of the others.
    """
    lows, highs = [], []
    for source in covering(country, item, people):
        rates = source.rates(people)
        lows.append(rates.mask(people["age"] > source.cells["age_max"].max(), 0).mean())
        highs.append(rates.mean())
    return Range(float(min(lows)), float(max(highs))) if lows else None


def published(name: str) -> pd.DataFrame:
    """Figures as a source printed them, each with its section."""
    return pd.read_csv(DATA / "published" / f"{name}.csv", dtype={"section": str})
