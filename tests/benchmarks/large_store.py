"""A million stored readings of the simulated respondent: how soon a run resumes, and what Result 1's tables take."""

import argparse
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import COMMAND, measure, pairs

TABLES = """
import sys
from silicon_audit import Study
from silicon_audit.report import common, result_1 as report
study = Study("result-1", model="simulated", personas="example", n=int(sys.argv[1]))
assert len(study.readings) >= 10 * study.params.n
for table in (common.setting, report.one_persona, report.expected_counts, report.generated_counts, report.figure,
              report.controls, report.label_and_order, report.crowd, common.missingness, report.verdicts):
    table(study)
"""


def show(name, command, folder):
    cost = measure(command, cwd=folder)
    print(f"{name}: {cost.wall:.1f} s, {cost.megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=100_000, help="personas, with ten readings each")
    n = parser.parse_args().n
    with tempfile.TemporaryDirectory() as folder:
        run = [COMMAND, "run", "result-1", *pairs(model="simulated", personas="example")]
        show(f"Making {10 * n:,} readings", [*run, *pairs(n=n)], folder)
        show("Resuming, with ten more personas, to the end", [*run, *pairs(n=n + 10)], folder)
        show("Result 1's tables", [sys.executable, "-c", TABLES, n], folder)
        with closing(sqlite3.connect(Path(folder, "runs/records.sqlite"))) as store:
            store.execute("DROP TABLE IF EXISTS blocks")
        show("The same from the raw records, as after an upgrade", [sys.executable, "-c", TABLES, n], folder)
