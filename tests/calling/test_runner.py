"""Resuming, retrying, spending and keys, against a real HTTP server on loopback."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
import zlib
from pathlib import Path

import pytest

from chat_server import ChatServer, completion, planted_answer, planted_share
from conftest import as_options
from silicon_audit import AuditError, Study
from silicon_audit.calling import caller
from silicon_audit.calling.store import Store
from silicon_audit.errors import MissingRecord, RunStopped
from silicon_audit.inputs.params import merge
from silicon_audit.inputs.route import Route
from silicon_audit.providers import chat, http
from silicon_audit.providers.keys import key_for
from silicon_audit.providers.records import Record

SMALL = {"personas": "example", "n": 6, "tasks": "E2", "items": "trans", "answer_form": "numbers", "order": "original"}
SECRET = "sk-test/0123456789abcdef"


def study(server, /, **values):
    return Study("result-1", server.route, SMALL, values)


def statuses(server, /, **values):
    return [row["status"] for row in study(server, **values).collect()]


def error(status, code=None, headers=()):
    return status, {"error": {"message": "planted", "code": code or status}}, headers


def stored():
    with sqlite3.connect("runs/records.sqlite") as database:
        return [json.loads(zlib.decompress(blob)) for (blob,) in database.execute("SELECT record FROM records")]


def command(server, **values):
    pairs = as_options(server.route | SMALL | values)
    return [str(Path(sys.executable).with_name("silicon-audit")), "run", "result-1", *pairs]


def assert_each_answer_is_its_own(run):
    jobs = [asker.token("token", "trans", "original") for asker, _ in run.design.interviews()]
    assert list(run.readings["p_minority"]) == pytest.approx([planted_share(job.messages()) for job in jobs])


def test_a_larger_sample_asks_only_the_new_personas(server):
    assert statuses(server) == ["ok"] * 6
    assert statuses(server, n=4) == ["ok"] * 4
    assert_each_answer_is_its_own(study(server, n=40))
    assert len(server.bodies) == 40


def test_reading_names_what_is_missing_and_leaves_no_trace(server):
    with pytest.raises(MissingRecord, match=r"6 records of test-model are missing, such as job \w+ \(token, trans"):
        study(server).collect("stored")
    assert not server.bodies
    assert not Path("runs").exists()


def test_the_book_never_reads_the_users_store(server):
    study(server).collect()
    with pytest.raises(MissingRecord):
        study(server).collect("book")


def test_a_transient_error_gets_one_retry_and_a_later_run_asks_again(server):
    server.script = lambda body, n: error(503)
    assert statuses(server, n=1) == ["server_error"]
    assert len(server.bodies) == 2
    assert [row["status"] for row in study(server, n=1).collect("stored")] == ["server_error"]
    server.script = lambda body, n: planted_answer(body)
    assert statuses(server, n=1) == statuses(server, n=1) == ["ok"]
    assert len(server.bodies) == len(stored()) == 3


def test_a_rate_limit_waits_and_does_not_use_up_the_retry(server):
    replies = [
        error(429, headers={"Retry-After": 0.2}),
        error(500),
        error(429),
        error(402, headers={"retry-after-ms": 5}),
    ]
    server.script = lambda body, n: replies[n - 1] if n <= len(replies) else planted_answer(body)
    start = time.monotonic()
    assert statuses(server, n=1, max_calls=2) == ["ok"]
    assert time.monotonic() - start >= 0.2


def test_a_rate_limit_slows_the_run(server):
    busy, refused = threading.Semaphore(2), []

    def two_at_a_time(body, n):
        if not busy.acquire(blocking=False):
            refused.append(n)
            return error(429, headers={"retry-after-ms": 20})
        time.sleep(0.005)
        busy.release()
        return planted_answer(body)

    server.script = two_at_a_time
    assert statuses(server, n=60, concurrency=32) == ["ok"] * 60
    assert len(refused) < 150  # at full pace each pair of answers would cost thirty refusals


def test_an_endless_rate_limit_stops_the_run(server):
    server.script = lambda body, n: error(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})
    with pytest.raises(RunStopped, match="rate limiting"):
        statuses(server)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401), "refused the key"),
        (error(429, "insufficient_quota"), "quota"),
        (error(402), "quota"),
        (error(404), "no such model"),
    ],
)
def test_a_bad_key_or_spent_quota_stops_at_once_and_resumes(server, reply, cause):
    server.script = lambda body, n: reply if n > 2 else planted_answer(body)
    with pytest.raises(RunStopped, match=cause):
        statuses(server, concurrency=1)
    assert len(server.bodies) == 3
    server.script = lambda body, n: planted_answer(body)
    assert statuses(server) == ["ok"] * 6
    assert len(server.bodies) == 3 + 4


def test_calls_in_flight_are_stored_when_the_run_stops(server):
    server.script = lambda body, n: error(401) if n == 4 else time.sleep(0.2) or planted_answer(body)
    with pytest.raises(RunStopped):
        statuses(server, n=20, concurrency=4)
    assert sorted(record["http_status"] for record in stored()) == [200, 200, 200, 401]


def test_a_route_that_rejects_everything_stops_with_its_own_words(server):
    server.script = lambda body, n: (400, {"error": {"message": "logprobs is not supported"}})
    with pytest.raises(RunStopped, match="logprobs is not supported"):
        statuses(server, n=200, concurrency=1)
    assert len(server.bodies) == caller.FAILURES_IN_A_ROW


@pytest.mark.parametrize(
    ("values", "reply", "caps", "status"),
    [
        ({"tasks": "E4"}, completion('{"birth":', finish="length"), [500, 1000], "truncated"),
        ({"tasks": "E4"}, completion("No JSON here"), [500], "no_json"),
        ({}, completion("Well, I", finish="length"), [6], "non_option"),
        ({}, completion("2", finish="length"), [6], "no_logprobs"),
        ({"answer_tokens": 9000}, completion("", finish="length"), [9000, 16000], "truncated"),
    ],
)
def test_the_cap_doubles_once_and_a_parse_failure_is_never_resampled(server, values, reply, caps, status):
    server.script = lambda body, n: reply
    assert statuses(server, n=1, **values) == statuses(server, n=1, **values) == [status]
    assert [body["max_tokens"] for body in server.bodies] == caps


def padding(handler):
    handler.send_response(200)
    handler.end_headers()
    for _ in range(100):
        handler.wfile.write(b"\n")
        time.sleep(0.02)


def cut(handler):
    handler.close_connection = True
    handler.reply(200, b'{"choices', {"Content-Length": 500})


@pytest.mark.parametrize(
    ("reply", "status"),
    [(padding, "timeout"), (cut, "connection"), ((200, b"<html>"), "bad_body"), ((200, b" " * 5000), "too_large")],
)
def test_broken_responses_end_with_a_reason(server, monkeypatch, reply, status):
    monkeypatch.setattr(http, "MAX_RESPONSE_BYTES", 4000)
    server.script = lambda body, n: reply
    assert statuses(server, n=1, timeout=0.3) == [status]


def test_two_processes_share_a_new_store(server):
    runs = [subprocess.Popen(command(server, n=40, seed=seed), stderr=subprocess.DEVNULL) for seed in (1, 2)]
    assert [run.wait(60) for run in runs] == [0, 0]
    assert len(stored()) == 80


def test_a_newer_store_is_refused(server):
    study(server).collect()
    with sqlite3.connect("runs/records.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(AuditError, match="format 99"):
        study(server).collect()


def test_a_format_1_store_opens(tmp_path):
    """The layout that docs/records.qmd promises, written without the library."""
    fields = {"id": "a" * 24, "time": "2027-01-02T00:00:00+00:00", "persona_id": None, "replicate": 0, "settings": {}}
    fields |= {"http_status": 200, "response": completion("2"), "cost": None}
    with sqlite3.connect(tmp_path / "records.sqlite") as database:
        database.executescript(
            "CREATE TABLE records (job, record); CREATE TABLE charges (job, cost); PRAGMA user_version = 1"
        )
        database.execute(
            "INSERT INTO records VALUES (?, ?)", [fields["id"], zlib.compress(json.dumps(fields).encode())]
        )
    assert Store(tmp_path).latest("a" * 24) == Record(**fields)


# Money


@pytest.fixture
def paid(server, monkeypatch):
    """The loopback server, treated as another machine."""
    monkeypatch.setattr(Route, "paid", True)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return server


@pytest.mark.parametrize(
    ("host", "is_paid"),
    [
        ("127.0.0.1", False),
        ("localhost", False),
        ("[::1]", False),
        ("localhost.example", True),
        ("127.0.0.1.example", True),
        ("192.0.2.1", True),
    ],
)
def test_only_loopback_is_free(host, is_paid):
    assert Route(model="m", base_url=f"http://{host}:8000/v1").paid is is_paid


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "count as paid"),
        ({"max_cost": 1}, "no price is known"),
        ({"max_cost": "inf"}, "finite"),
        ({"max_cost": "nan"}, "finite"),
    ],
)
def test_a_paid_run_needs_a_cap_that_can_be_enforced(paid, values, message):
    with pytest.raises(AuditError, match=message):
        statuses(paid, **values)
    assert not paid.bodies


def test_the_call_cap_counts_calls_in_flight_and_before_a_resume(paid):
    for cap, made in ((5, 5), (5, 5), (12, 12)):
        with pytest.raises(RunStopped, match="max_calls"):
            statuses(paid, n=30, concurrency=16, max_calls=cap)
        assert len(paid.bodies) == made
    assert statuses(paid, n=30, max_calls=30) == ["ok"] * 30


def test_a_rerun_remembers_the_price_and_counts_the_providers_own_bill(paid):
    usage = {"prompt_tokens": 100, "cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.03}}
    paid.script = lambda body, n: planted_answer(body) | {"usage": usage}
    for _ in range(5):
        with pytest.raises(RunStopped, match="max_cost"):
            statuses(paid, server="openrouter", max_cost=0.1)
    assert len(paid.bodies) == 1


def test_an_error_of_our_own_leaves_no_call_waiting_on_the_cap(paid, monkeypatch):
    async def fail(*_):
        await asyncio.sleep(0.05)
        raise ZeroDivisionError

    monkeypatch.setattr(chat.ChatBackend, "complete", fail)
    with pytest.raises(ZeroDivisionError):
        statuses(paid, server="openrouter", max_cost=1)


def test_a_server_that_is_down_is_noticed_early_and_costs_nothing():
    with ChatServer() as gone:
        route = gone.route
    with pytest.raises(RunStopped, match=r"calls in a row.*unreachable"):
        Study("result-1", route, personas="example", n=10, max_calls=10).collect()
    assert len(stored()) <= caller.FAILURES_IN_A_ROW + 8


def test_one_rejected_persona_does_not_block_the_rest(server):
    server.script = lambda body, n: (
        error(403) if body["messages"][0] == server.bodies[0]["messages"][0] else planted_answer(body)
    )
    found = statuses(server, n=3, tasks="checks", items="birth,dis_self,dis_reg,orient,trans")
    # The personas' first calls go out together, so any of them may be the one.
    assert sorted(found[start : start + 28].count("forbidden") for start in (0, 28, 56)) == [0, 0, 28]


def test_extra_routing_keeps_the_pin(server):
    statuses(server, n=1, provider="host", extra_body={"provider": {"quantizations": ["fp8"]}})
    assert server.bodies[0]["provider"] == {
        "quantizations": ["fp8"],
        "only": ["host"],
        "allow_fallbacks": False,
        "require_parameters": True,
    }


@pytest.mark.parametrize("pricing", [{"price_input": 100, "price_output": 0}, {"server": "openrouter"}])
def test_the_cost_cap_is_never_passed(paid, pricing):
    usage = {"prompt_tokens": 100, "completion_tokens": 1} | ({"cost": 0.01} if "server" in pricing else {})
    paid.script = lambda body, n: time.sleep(0.01) or planted_answer(body) | {"usage": usage}
    for _ in range(2):
        with pytest.raises(RunStopped, match="max_cost"):
            statuses(paid, n=60, concurrency=32, max_cost=0.3, **pricing)
        assert 20 <= len(paid.bodies) <= 30  # each costs 0.01, and the last few would not fit at their worst
    assert sum(record["cost"] for record in stored()) == pytest.approx(0.01 * len(paid.bodies))


def test_a_route_that_hides_its_cost_stops_after_one_call(paid):
    with pytest.raises(RunStopped, match="reports no cost"):
        statuses(paid, server="openrouter", max_cost=1)
    assert len(paid.bodies) == 1


def test_calls_lost_in_a_crash_still_count(server):
    server.script = lambda body, n: (n == 4 and process.kill()) or time.sleep(0.5) or planted_answer(body)
    process = subprocess.Popen(command(server, concurrency=4, max_calls=6), stderr=subprocess.DEVNULL)
    process.wait(60)
    with pytest.raises(RunStopped, match="max_calls"):
        statuses(server, max_calls=6)
    assert len(server.bodies) == 6


# Keys


def test_a_key_reaches_its_server_and_nothing_else(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", SECRET)
    echo = json.dumps({"error": {"message": f"Bad key {SECRET}"}}).replace("/", "\\/").encode()
    server.script = lambda body, n: completion(f"2 {SECRET}") if n == 1 else (401, echo)
    with pytest.raises(RunStopped, match=r"Bad key \[key\]") as stop:
        statuses(server, api_key_env="MY_KEY", concurrency=1)
    assert server.headers[0]["Authorization"] == f"Bearer {SECRET}"
    assert "0123456789" not in json.dumps(stored()) + str(stop.value)


def test_moving_base_url_leaves_the_key_behind(server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", SECRET)
    monkeypatch.setenv("MY_KEY", SECRET)
    for first in (
        {"base_url": "https://openrouter.ai/api/v1"},
        {"base_url": "http://127.0.0.1:1", "api_key_env": "MY_KEY"},
    ):
        Study("result-1", first, server.route, SMALL, runs_dir=str(len(first))).collect()
    assert len(server.headers) == 12
    assert not any("Authorization" in headers for headers in server.headers)
    assert merge({"api_key_env": "MY_KEY"}, server.route)["api_key_env"] == "MY_KEY"


@pytest.mark.parametrize(
    ("base_url", "name", "home", "refusal"),
    [
        ("https://openrouter.ai/api/v1", None, None, None),
        ("https://lab.example/v1", "MY_KEY", "lab.example", None),
        ("https://lab.example/v1", "MY_KEY", None, "MY_KEY_HOST"),
        ("https://other.example/v1", "MY_KEY", "lab.example", "belongs to lab.example"),
        ("http://127.0.0.1:1/v1", "OPENROUTER_API_KEY", None, "belongs to openrouter.ai"),
        ("https://openrouter.ai.example/v1", "OPENROUTER_API_KEY", None, "belongs to openrouter.ai"),
        ("http://openrouter.ai/api/v1", None, None, "https only"),
        ("https://api.openai.com/v1", None, None, "OPENAI_API_KEY is not set"),
    ],
)
def test_where_a_key_may_go(monkeypatch, base_url, name, home, refusal):
    for variable, value in {"OPENROUTER_API_KEY": SECRET, "MY_KEY": SECRET, "MY_KEY_HOST": home or ""}.items():
        monkeypatch.setenv(variable, value)
    route = Route(model="m", base_url=base_url, api_key_env=name)
    if refusal:
        with pytest.raises(AuditError, match=refusal):
            key_for(route)
    else:
        assert key_for(route) == SECRET


def test_a_redirect_is_not_followed(server):
    with ChatServer() as elsewhere:
        server.script = lambda body, n: (307, b"", {"Location": f"{elsewhere.address}/v1/chat/completions"})
        with pytest.raises(RunStopped):
            statuses(server)
        assert not elsewhere.bodies
