"""The manual's promises under crashes, interrupts, a full disk, a second process and a server that often fails."""

import json
import os
import random
import resource
import signal
import socket
import sqlite3
import struct
import subprocess
import threading
import time
import zlib
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pytest
from jupyter_client.manager import run_kernel

from chat_server import completion, entry, planted_answer, planted_share
from silicon_audit import Study
from silicon_audit.calling import blocks, runner, store
from silicon_audit.calling.spare_cores import on_spare_cores
from silicon_audit.cli import main
from silicon_audit.errors import RunStopped
from silicon_audit.providers import http
from test_runner import SMALL, assert_each_answer_is_its_own, command, cut, error, padding, stored, study

IN_FLIGHT = 4


def answered():
    """The jobs in the store, as another process finds it."""
    if not Path("runs/records.sqlite").exists():
        return []
    with closing(sqlite3.connect("runs/records.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [job for (job,) in database.execute("SELECT job FROM records")]


def wait_for_calls(server, count):
    deadline = time.monotonic() + 120
    while len(server.bodies) < count:
        assert time.monotonic() < deadline, "the calls never came"
        time.sleep(0.005)


def assert_as_if_unbroken(server, n, repeats):
    broken = study(server, n=n).readings
    assert len(answered()) == n  # so no stored answer was asked again
    assert len(server.bodies) <= n + repeats
    unbroken = study(server, n=n, runs_dir="unbroken").readings
    pd.testing.assert_frame_equal(broken.drop(columns="time"), unbroken.drop(columns="time"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_fifty_stops_at_random_moments(server, how):
    draw, n, kept, reached = random.Random(1), 1500, set(), threading.Event()

    def script(body, count):
        if count >= moment:
            reached.set()
        time.sleep(0.004)
        return planted_answer(body)

    server.script = script
    interruptible = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    for _ in range(50):
        moment = len(server.bodies) + draw.randrange(1, 10)
        reached.clear()
        run = subprocess.Popen(
            command(server, n=n, concurrency=IN_FLIGHT), stderr=subprocess.DEVNULL, preexec_fn=interruptible
        )
        assert reached.wait(60)
        time.sleep(draw.random() * 0.006)
        run.send_signal(how)
        assert run.wait(60) == (1 if how == signal.SIGINT else -how)
        assert kept <= (kept := set(answered()))
    assert_as_if_unbroken(server, n, 50 * IN_FLIGHT if how == signal.SIGKILL else 0)


def test_an_interrupt_in_jupyter(server):
    cell = f"from silicon_audit import Study; Study('result-1', {server.route}, {SMALL}, n=200).readings"
    server.script = lambda body, n: time.sleep(0.02) or planted_answer(body)
    with run_kernel(kernel_name="python3") as kernel:
        for calls in (10, 40):
            kernel.execute(cell, stop_on_error=False)  # or the kernel drops a cell that comes right after the error
            wait_for_calls(server, calls)
            kernel.parent.interrupt_kernel()
            assert "Interrupted" in kernel.get_shell_msg(timeout=60)["content"]["evalue"]
        kernel.execute(cell)
        assert kernel.get_shell_msg(timeout=60)["content"]["status"] == "ok"
    assert_as_if_unbroken(server, 200, 0)


def test_a_full_disk(server):
    """The system refuses to let any file of the run grow past a limit."""
    for limit in (100_000, 300_000, 700_000):
        full = lambda size=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))  # noqa: E731
        before = set(answered())
        run = subprocess.run(
            command(server, n=400, concurrency=IN_FLIGHT), capture_output=True, text=True, preexec_fn=full
        )
        assert (run.returncode, "Cannot write to the store" in run.stderr, "Traceback" in run.stderr) == (
            1,
            True,
            False,
        )
        assert before < set(answered())
    assert_as_if_unbroken(server, 400, 3 * IN_FLIGHT)


def test_two_processes_on_one_study_pay_once_while_a_third_reads(server):
    server.script = lambda body, n: time.sleep(0.02) or planted_answer(body)
    first = study(server, n=10).readings
    runs = [subprocess.Popen(command(server, n=300, concurrency=IN_FLIGHT), stderr=subprocess.DEVNULL) for _ in "ab"]
    reads = 0
    while any(run.poll() is None for run in runs):
        pd.testing.assert_frame_equal(study(server, n=10).table("stored"), first)
        reads += 10 < len(server.bodies) < 300
        time.sleep(0.1)
    assert ([run.returncode for run in runs], reads > 0) == ([0, 0], True)
    assert_as_if_unbroken(server, 300, 0)


def test_a_chapter_renders_while_a_run_writes(server):
    study(server, n=3).run()
    server.script = lambda body, n: time.sleep(0.05) or planted_answer(body)
    with subprocess.Popen(command(server, n=50_000, concurrency=1), stderr=subprocess.DEVNULL) as writer:
        wait_for_calls(server, 6)
        status, still_writing = main(["chapter", *command(server, n=3)[2:]]), writer.poll() is None
        writer.kill()
    assert (status, still_writing) == (0, True)
    assert "3 personas" in Path("out/result-1.html").read_text("utf-8")


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.connection.close()
    handler.close_connection = True


FAULTS = [
    (error(429, headers={"retry-after-ms": 5}), None),
    (error(503), "server_error"),
    ((200, {"error": {"code": 502, "message": "inside a 200"}}), "server_error"),
    (cut, "connection"),
    (reset, "connection"),
    (padding, "timeout"),
    ((200, b" " * 50_000), "too_large"),
]


def test_a_fifth_of_the_replies_fail(server, monkeypatch, capsys):
    monkeypatch.setattr(http, "MAX_RESPONSE_BYTES", 40_000)
    attempts, last, lock = Counter(), {}, threading.Lock()

    def script(body, n):
        prompt = json.dumps(body["messages"])
        with lock:
            attempts[prompt] += 1
        draw = random.Random(zlib.crc32(prompt.encode()) + attempts[prompt])
        reply, last[prompt] = draw.choice(FAULTS) if draw.random() < 0.2 else (planted_answer(body), "ok")
        return reply

    server.script = script
    assert main(command(server, n=500, concurrency=32, timeout=1.5)[1:]) == 0
    run = study(server, n=500)
    readings, messages = (
        run.table("stored"),
        [a.token("token", "trans", "original").messages() for a, _ in run.design.interviews()],
    )
    assert list(readings["status"]) == [last[json.dumps(prompt)] for prompt in messages]
    fine = readings["status"] == "ok"
    assert list(readings["p_minority"][fine]) == pytest.approx(
        [planted_share(m) for m, ok in zip(messages, fine, strict=True) if ok]
    )
    said, failures = capsys.readouterr().err, Counter(readings["status"][~fine])
    assert set(failures) == {"server_error", "connection", "timeout", "too_large"}
    assert all(f"{count} {reason}" in said for reason, count in failures.items())


def test_odd_text_survives_the_store_and_the_kept_blocks(server, monkeypatch):
    monkeypatch.setattr(blocks, "LARGE", 1)
    text, halves = "2\u2028\U0001f600\ud800한", ("한".encode()[:2], "한".encode()[2:])
    body = completion(
        text,
        [entry("2", {"2": -0.1, "1": -3}), entry(text[1:-1]), *(entry("\ufffd", bytes=list(half)) for half in halves)],
    )
    server.script = lambda *_: body
    for run in (study(server, n=1), study(server, n=1)):
        assert run.records(run.readings["job_id"])[0].response == body
        assert (run.readings["status"][0], run.readings["text"][0]) == ("ok", text.replace("\ud800", "?"))


# A large study keeps its finished blocks.


@pytest.fixture
def large(monkeypatch):
    """The number of records that have been looked up."""
    monkeypatch.setattr(blocks, "LARGE", 50)
    looked_up, latest = [], store.Store.latest
    monkeypatch.setattr(store.Store, "latest", lambda *a, **k: looked_up.append(1) or latest(*a, **k))
    return looked_up


def test_kept_blocks_give_the_records_own_readings_without_reading_them(server, large, monkeypatch):
    server.script = lambda body, n: error(400) if n == 70 else planted_answer(body)
    study(server, n=200).run(keep=False)
    large.clear()
    assert_each_answer_is_its_own(study(server, n=210))  # the failed call is made again
    assert len(large) < 150
    large.clear()
    kept = study(server, n=210).table("stored")
    assert not large
    monkeypatch.setattr(blocks, "LARGE", 10**9)
    pd.testing.assert_frame_equal(kept, study(server, n=210).table("stored"))


def test_other_cores_read_a_large_study_and_give_the_same_table(large, monkeypatch):
    values = {"model": "simulated", "personas": "example", "n": 1000, "tasks": "token", "items": "birth"}
    alone = Study("result-1", values).readings
    with closing(store.Store(Path("runs"))) as opened:
        opened.forget_blocks()

    @contextmanager
    def given_time_to_finish(read):
        with on_spare_cores(read), closing(store.Store(Path("runs"))) as opened:
            deadline = time.monotonic() + 120
            while opened.read("SELECT count(*) FROM blocks") != [(32,)] and time.monotonic() < deadline:
                time.sleep(0.05)
            yield

    monkeypatch.setattr(os, "process_cpu_count", lambda: 3)
    monkeypatch.setattr(runner, "_BLOCKS_TO_SHARE", 10)
    monkeypatch.setattr(runner, "on_spare_cores", given_time_to_finish)
    large.clear()
    pd.testing.assert_frame_equal(Study("result-1", values).readings, alone)
    assert len(large) < len(alone) / 4


def _never_ends(_share):
    time.sleep(600)


def test_other_processes_end_with_the_reading_and_their_failure_is_no_error(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    with on_spare_cores(int):  # which takes no slice
        assert started[0].wait() == 1
    with pytest.raises(KeyboardInterrupt), on_spare_cores(_never_ends):
        raise KeyboardInterrupt
    assert started[1].returncode == -signal.SIGKILL


def test_a_kept_block_does_not_outlive_the_rule_that_read_it(server, large):
    server.script = lambda body, n: completion("So 2", [entry("So"), entry(" 2", {" 2": -0.1, " 1": -3})])
    assert set(study(server, n=60).readings["status"]) == {"ok"}
    assert set(study(server, n=60, position_rule="strict").readings["status"]) == {"non_option"}


def test_kept_blocks_count_against_the_cap(server, large):
    for cap in (100, 100, 150):
        with pytest.raises(RunStopped, match="max_calls"):
            study(server, n=400, max_calls=cap).run()
        assert len(stored()) == cap
