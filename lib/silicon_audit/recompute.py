"""Rewrites the committed tables from the outside data: `python -m silicon_audit.recompute [NAME]`.

NAME is `references`, or a chapter whose folder of `experiments/` has a `results.py` with a function `write()`.
With no NAME, all are rewritten.
"""

import argparse
from importlib import import_module
from pathlib import Path

import pandas as pd

from silicon_audit.errors import AuditError
from silicon_audit.inputs import nhanes
from silicon_audit.paths import DATA

_AGE_BANDS = [(18, 34), (35, 49), (50, 64), (65, 74), (75, 80)]  # as in the NHIS table
_TOP_CODE = 80  # stands for every older age too


def nhanes_references(people: pd.DataFrame) -> pd.DataFrame:
    """Each indicator's rate among all who were asked, and in each band of age."""
    rows = []
    for indicator in nhanes.INDICATORS:
        asked = people.dropna(subset=indicator)
        for ages, bands in {"all": [(18, _TOP_CODE)], "band": _AGE_BANDS}.items():
            for youngest, oldest in bands:
                group = asked[asked["age"].between(youngest, oldest)]
                if len(group):
                    cell = {"indicator": indicator, "ages": ages, "age_min": youngest, "age_max": group["age"].max()}
                    rows.append(cell | nhanes.rate(people, group[indicator]))
    table = pd.DataFrame(rows).round({"prevalence": 6, "effective_n": 1})
    return table.assign(age_max=table["age_max"].astype("Int64").mask(table["age_max"] == _TOP_CODE))


def write_references(folder: Path = DATA / "reference") -> None:
    nhanes_references(nhanes.adults()).to_csv(folder / "usa-nhanes.csv", index=False, lineterminator="\n")


def _write(name: str) -> None:
    if name == "references":
        write_references()
    else:
        import_module(f"silicon_audit.experiments.{name.replace('-', '_')}.results").write()


def main(arguments: list[str] | None = None) -> None:
    results = Path(__file__).with_name("experiments").glob("*/results.py")
    known = ["references", *sorted(path.parent.name.replace("_", "-") for path in results)]
    parser = argparse.ArgumentParser("python -m silicon_audit.recompute", description="Rewrite the committed tables.")
    parser.add_argument("name", nargs="?", choices=known, help="all, if none is named")
    chosen = parser.parse_args(arguments).name
    for name in [chosen] if chosen else known:
        try:
            _write(name)
        except AuditError as error:
            parser.exit(1, f"{name}: {error}\n")
        print(f"Rewrote the tables of {name}.")


if __name__ == "__main__":
    main()
