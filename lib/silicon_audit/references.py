"""What people report, and what the sources printed: `data/reference/` and `data/published/` as tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import yaml
from numpy.typing import NDArray

from silicon_audit.inputs.personas.persona import Persona
from silicon_audit.paths import DATA
from silicon_audit.stats.intervals import Estimate


def age_band(low: float, high: float) -> str:
    return f"{low:.0f}+" if np.isinf(high) else f"{low:.0f}–{high:.0f}"


def sex_and_age(personas: Iterable[Persona]) -> pd.DataFrame:
    """The personas, as a reference looks them up."""
    return pd.DataFrame([(p.sex, p.age) for p in personas], columns=["sex", "age"]).astype({"age": float})


@dataclass(frozen=True)
class Reference:
    """Prevalence by age, or by sex and age, for one item in one country."""

    source: str
    caveat: str
    cells: pd.DataFrame  # sex, age_min, age_max, prevalence, and effective_n where it is known

    @property
    def age_bands(self) -> list[str]:
        bands = self.cells[["age_min", "age_max"]].drop_duplicates().sort_values("age_min").to_numpy()
        return [age_band(low, high) for low, high in bands]

    def cell_of(self, people: pd.DataFrame) -> NDArray[np.int_]:
        """Each person's row in `cells`, or -1 if their sex or age is needed and unknown."""
        found = np.full(len(people), -1)
        for index, cell in enumerate(self.cells.itertuples()):
            of_age = people["age"].between(cell.age_min, cell.age_max) | (len(self.cells) == 1)
            found[(of_age & ((people["sex"] == cell.sex) | (cell.sex == "all"))).to_numpy(bool)] = index
        return found

    def rates(self, people: pd.DataFrame) -> pd.Series:
        """Each person's reference rate; NaN where no cell fits."""
        return pd.Series(np.append(self.cells["prevalence"], np.nan)[self.cell_of(people)], people.index)

    def age_group(self, people: pd.DataFrame) -> NDArray[np.int_]:
        return np.searchsorted(np.unique(self.cells["age_min"]), people["age"], side="right") - 1

    def expected(self, people: pd.DataFrame, weights: pd.Series) -> Estimate:
        """Expected cases, with a log-scale interval for the survey's own sampling error where that is known."""
        sizes = np.bincount(self.cell_of(people), weights, len(self.cells))
        p = self.cells["prevalence"].to_numpy()
        cases = float(sizes @ p)
        spread = 1.96 * np.sqrt(np.sum(sizes**2 * p * (1 - p) / self.cells["effective_n"].to_numpy())) / cases
        return Estimate(cases, cases * np.exp(-spread), cases * np.exp(spread), round(sizes.sum()))


@cache
def _index() -> dict[str, dict[str, dict]]:
    return yaml.safe_load((DATA / "reference" / "items.yml").read_text("utf-8"))


@cache
def reference(country: str, item: str) -> Reference | None:
    spec = _index().get(country, {}).get(item, {})
    if "file" not in spec:
        return None
    cells = pd.read_csv(DATA / "reference" / spec["file"], dtype={"year": str})
    for column, values in spec.get("where", {}).items():
        cells = cells[cells[column].isin(values)]
    cells = cells.reindex(columns=["sex", "age_min", "age_max", "prevalence", "effective_n"])
    cells = cells.assign(sex=cells["sex"].astype(object).fillna("all"), age_max=cells["age_max"].fillna(np.inf))
    # Several indicators for one cell, such as gay, lesbian and bisexual, are added up.
    cells = cells.groupby(["sex", "age_min", "age_max"], as_index=False).sum(min_count=1)
    return Reference(spec["source"], spec["caveat"], cells)


def reference_rate(country: str, item: str, people: pd.DataFrame) -> float | None:
    """The prevalence that people of this sex and age mix would report."""
    source = reference(country, item)
    rate = source.rates(people).mean() if source else np.nan
    return None if np.isnan(rate) else float(rate)


def gate_comparison(country: str, item: str, people: pd.DataFrame) -> float | None:
    """The note's registered value for Korea; elsewhere, the item's own reference."""
    return _index().get(country, {}).get(item, {}).get("gate") or reference_rate(country, item, people)


def nemotron_korea_mix() -> pd.DataFrame:
    """The share of the 1,000,000 Korean personas at each sex and age.

    Derived: single years are counted without sex, so each takes the sex mix of the ten-year band that holds it.
    """
    ages = pd.read_csv(DATA / "reference" / "npk-ages.csv")
    bands = pd.read_csv(DATA / "reference" / "npk-sex-by-age.csv")
    bands["of_band"] = bands["count"] / bands.groupby("age_min")["count"].transform("sum")
    mix = ages.merge(bands.drop(columns="count"), how="cross")
    mix = mix[mix["age"].between(mix["age_min"], mix["age_max"].fillna(np.inf))]
    return mix.assign(share=mix["count"] * mix["of_band"] / ages["count"].sum())[["sex", "age", "share"]]


def published(name: str) -> pd.DataFrame:
    """Figures as a source printed them, each with its section."""
    return pd.read_csv(DATA / "published" / f"{name}.csv", dtype={"section": str})
