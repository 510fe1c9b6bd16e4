"""Writes a release's store, and what it exports from it, for later releases to be tested on.

Run it in that release's folder here, with the release's `lib` and today's `tests` on PYTHONPATH.
"""

import json
import math
import re
import zlib
from pathlib import Path

from chat_server import ChatServer, completion, entry
from conftest import as_options
from forum import forum
from silicon_audit.cli import main

FILES = {"personas": "people.csv", "questionnaire": "questions.yml", "reference": "rates.csv"}
AUDIT = FILES | {"n": 3, "n_checks": 1, "n_stated": 1, "n_reasoned": 1}
ROOM = {"personas": "example", "balanced": False, "n": 6, "room_size": 2, "rounds": 2, "n_rooms": 1}
ROOM |= {"questions": "[{id: parking, topic: Parking, position_a: More spaces, position_b: Fewer spaces}]"}
STUDIES = {
    "audit": ("your-audit", AUDIT | {"model": "scored", "price_input": 10, "price_output": 40, "max_cost": 1}),
    "sampled": ("your-audit", AUDIT | {"model": "sampled", "top_logprobs": 0, "tasks": "token", "max_calls": 50}),
    "room": ("deliberation", ROOM | {"model": "debater", "tasks": "debate,judge", "max_calls": 50}),
    "dialogue": ("result-3", {"model": "simulated", "personas": "example", "n": 1, "tasks": "dialogue"}),
}


def respondent(body, n):
    """Answers of every kind, each a function of its prompt."""
    if body["model"] == "debater":
        return forum(body, n)
    prompt, asked = str(body["messages"]), body["messages"][-1]["content"]
    draw = zlib.crc32(prompt.encode())
    usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": 1}
    labels = re.findall(r"(\w)=", asked) or ["Yes", "No"]
    if "JSON" in asked:
        shares = dict(zip(labels, (10, 90, 0), strict=False))
        reply = {"reason": "It is so.", "answer": labels[1]} if "reason" in asked else shares
        return completion(json.dumps({"travel" if "shops" in asked else "carer": reply}), usage=usage)
    labels = labels[:: 1 if draw & 1 else -1]
    share = (1 + draw % 400) / 1000
    scores = {labels[0]: math.log(1 - share), labels[1]: math.log(share)}
    return completion(labels[0], [entry(labels[0], scores)] if body.get("logprobs") else None, usage=usage)


def with_a_failure(body, n):
    """One question is always lost to the same persona."""
    asked = body["messages"][-1]["content"]
    lost = body["model"] == "scored" and "58" in body["messages"][0]["content"] and "relative" in asked
    return (500, {"error": {"message": "Lost."}}) if lost and "JSON" not in asked else respondent(body, n)


if __name__ == "__main__":
    written = {}
    with ChatServer() as server:
        server.script = with_a_failure
        for name, (chapter, values) in STUDIES.items():
            values = values | ({} if values["model"] == "simulated" else {"base_url": f"{server.address}/v1"})
            before = len(server.bodies)
            assert main(["run", chapter, *as_options(values), "-p", "runs_dir", "."]) == 0
            assert main(["export", chapter, *as_options(values), "-p", "runs_dir", ".", "-o", f"{name}.csv"]) == 0
            written[name] = {"chapter": chapter, "options": values, "calls": len(server.bodies) - before}
    Path("studies.json").write_text(json.dumps(written, indent=1) + "\n")
    Path("records.lock").unlink()
