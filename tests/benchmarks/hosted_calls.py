"""Calls with top-20 logprobs to a loopback server: `silicon-audit run` beside the peers, in one run.

Each client does the job in peers/_job.py at two sizes, with a fresh server and folder; the difference removes start-up.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from measuring import COMMAND, Cost, measure, pairs
from peers import _job

HERE = Path(__file__).resolve().parent
DRIVERS = {
    "qstn": "qstn_survey.py",
    "curator": "curator_llm.py",
    "edsl": "edsl_survey.py",
    "inspect": "inspect_eval.py",
}
IN_FLIGHT = 64


def ours(url, personas, folder):
    with (folder / "personas.jsonl").open("w", encoding="utf-8") as file:
        for index in range(personas):
            story = _job.persona(index).split("[persona]\n")[1].rpartition("\n\n")[0]
            file.write(json.dumps({"id": index, "age": 19 + index % 70, "persona": story}, ensure_ascii=False) + "\n")
    study = {"personas": "personas.jsonl", "n": personas, "tasks": "E2", "answer_tokens": 1}
    return [COMMAND, "run", "result-1", *pairs(model=_job.MODEL, base_url=url, concurrency=IN_FLIGHT, **study)]


def once(client, peers, personas, latency):
    serve = [sys.executable, HERE / "loopback_server.py", "--port=0", f"--latency-ms={latency}"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server, tempfile.TemporaryDirectory() as folder:
        try:
            url = server.stdout.readline().strip()
            if client == "ours":
                command = ours(url, personas, Path(folder))
            else:
                command = [peers / client / "bin/python", HERE / "peers" / DRIVERS[client], f"--base-url={url}"]
                command += ["--out=out", f"--personas={personas}", f"--concurrency={IN_FLIGHT}"]
            cost = measure(command, cwd=folder, env={"PATH": os.defpath, "HOME": folder, "LANG": "C.UTF-8"})
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            seen = json.load(opener.open(url.removesuffix("/v1") + "/stats"))
        finally:
            server.terminate()
    assert seen["requests"] == seen["with_logprobs"] == personas * len(_job.QUESTIONS), (client, seen)
    return cost


def per_1000(client, peers, sizes, latency, repeats):
    thousands = (sizes[1] - sizes[0]) * len(_job.QUESTIONS) / 1000
    runs = [[once(client, peers, size, latency) for size in sizes] for _ in range(repeats)]
    return Cost(*(statistics.median((large[i] - small[i]) / thousands for small, large in runs) for i in range(3)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="a folder with an environment for each peer")
    parser.add_argument("--clients", nargs="+", choices=["ours", *DRIVERS], default=["ours", *DRIVERS])
    parser.add_argument("--sizes", type=int, nargs=2, default=[70, 470], metavar="PERSONAS")
    parser.add_argument("--latency-ms", type=float, nargs="+", default=[0, 200])
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    for latency in arguments.latency_ms:
        ideal = 1000 / IN_FLIGHT * latency / 1000 or math.nan
        for client in arguments.clients:
            cost = per_1000(client, arguments.peers.resolve(), arguments.sizes, latency, arguments.repeats)
            print(
                f"{client}, {latency:g} ms, {arguments.sizes} personas, for each 1,000 calls: {cost.cpu:.2f} CPU s, "
                f"{cost.megabytes:.2f} MB"
                + (f", {cost.wall / ideal:.2f} times the ideal wall time" if latency else ""),
                flush=True,
            )
