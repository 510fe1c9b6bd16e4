"""Twin-2K's 13 set-ups on all their choice items, by three groupings, beside the plain pandas version in tests/.

Each run is a process of its own, timed from its start, imports included. Larger sizes repeat the people under new ids.
"""

import argparse
import pickle
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import yaml

from measuring import COMMAND, measure

sys.path.insert(0, str(Path(__file__).parents[1]))
GROUPINGS = ["political_affiliation", "gender", "age"]
COMPARED = ("verdicts", "options", "tests")


def prepare(folder, copies, questions, set_ups):
    """The files, and the parameters that audit them."""
    import pandas as pd

    from silicon_audit.inputs import twin2k
    from silicon_audit.inputs.user_items import item_id

    def write(table, name):
        parts = [table.assign(TWIN_ID=table["TWIN_ID"] + f"-{copy}") for copy in range(copies)]
        pd.concat(parts).to_csv(folder / name, index=False)
        return str(folder / name)

    def read(source):
        return pd.read_csv(twin2k.path_of(source, folder), dtype=str).copy()

    folder.mkdir()
    people = read("twin-2k:people").merge(
        read("twin-2k:demographics")[["pid", *GROUPINGS]].rename(columns={"pid": "TWIN_ID"})
    )
    items = [item for item in yaml.safe_load(twin2k.QUESTIONNAIRE.read_text("utf-8")) if "options" in item]
    items, columns = items[:questions], {item_id(column): column for column in people}
    answers = {
        name.split(":")[1]: write(read(name), f"{place}.csv") for place, name in enumerate(twin2k.set_ups()[:set_ups])
    }
    values = {
        "humans": write(people, "people.csv"),
        "answers": answers,
        "questionnaire": "twin-2k",
        "groups": GROUPINGS,
    }
    (folder / "params.yml").write_text(yaml.safe_dump(values | {"items": [item["id"] for item in items]}))
    (folder / "questions.yml").write_text(yaml.safe_dump({columns[i["id"]]: [i["id"], i["options"]] for i in items}))
    return len(people) * copies, len(items)


def run(side, folder):
    values = yaml.safe_load((folder / "params.yml").read_text())
    if side == "plain":
        from plain_twins import plain_audit

        questions = yaml.safe_load((folder / "questions.yml").read_text())
        found = plain_audit(values["humans"], values["answers"], questions, GROUPINGS)
    else:
        from silicon_audit import audit

        result = audit(values)
        found = [getattr(result, name) for name in COMPARED]
        if side == "scorecard":
            found += [result.scorecard, result.gaps, result.contrasts]
    (folder / f"{side}.pickle").write_bytes(pickle.dumps(found))


def timed(side, folder):
    if side == "command":
        return measure([COMMAND, "audit", "-f", folder / "params.yml", "-o", folder / "out", "--no-report"])
    return measure([sys.executable, __file__, "--side", side, "--folder", folder])


def check(folder):
    from plain_twins import largest_difference

    plain, ours = (pickle.loads((folder / f"{side}.pickle").read_bytes()) for side in ("plain", "python"))
    gap, compared = largest_difference(plain, *ours)
    assert gap < 1e-6, gap
    return f"the intervals differ by at most {gap:.1e}, over {compared:,} rows"


def apart(function, *arguments):
    """A child's peak memory starts from its parent's, so this process stays small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main(copies, questions, set_ups):
    names = {
        "plain": "plain pandas",
        "python": "Python, decisions",
        "scorecard": "Python, with the scorecard",
        "command": "the command, all tables",
    }
    with tempfile.TemporaryDirectory() as temporary:
        sizes = [
            (1, questions, names),
            (copies, questions, names),
            (1, questions // 4, ["python"]),
            (copies, questions // 4, ["python"]),
        ]
        for place, (times, asked, sides) in enumerate(sizes):
            folder = Path(temporary, str(place))
            rows, count = apart(prepare, folder, times, asked, set_ups)
            print(f"{set_ups} set-ups, {rows:,} rows, {count} questions")
            costs = {}
            for side in sides:
                cost = costs[side] = timed(side, folder)
                ratio = ""
                if side != "plain" and (plain := costs.get("plain")):
                    ratio = f"; {plain.wall / cost.wall:.1f} times as fast, {plain.cpu / cost.cpu:.1f} by CPU"
                print(
                    f"  {names[side]}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:,.0f} MB{ratio}",
                    flush=True,
                )
            if "plain" in costs:
                print(f"  {apart(check, folder)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--questions", type=int, default=68)
    parser.add_argument("--set-ups", type=int, default=13)
    parser.add_argument("--side", help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        run(arguments.side, arguments.folder)
    else:
        main(arguments.copies, arguments.questions, arguments.set_ups)
