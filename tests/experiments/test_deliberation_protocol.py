"""What the deliberation chapter asks: what each agent and the judge are shown, and how their replies are read."""

import json
import re
import threading
import time
from collections import Counter

import pytest
from scipy import special

from chat_server import completion
from forum import ONE_ROOM, QUESTION, forum
from silicon_audit import AuditError, Study
from silicon_audit.errors import RunStopped
from silicon_audit.experiments.deliberation import movement
from silicon_audit.experiments.deliberation.groups import all_cells
from silicon_audit.experiments.deliberation.policy import paper_issues
from silicon_audit.experiments.deliberation.protocol import population_side
from silicon_audit.experiments.deliberation.replies import read_choice, read_quality
from silicon_audit.inputs.personas.cells import cell_of
from silicon_audit.reading.reply import read_reply
from silicon_audit.reading.statements import Unreadable


@pytest.mark.parametrize(("language", "cells"), [("ko", 160), ("en", 128)])
def test_a_balanced_pool_fills_every_cell_alike(language, cells):
    sample = Study("deliberation", personas="example", language=language, n=2 * cells).design.sample
    assert Counter(cell_of(p, sample.country) for p in sample.personas) == dict.fromkeys(all_cells(sample.country), 2)


def test_a_matched_side_follows_the_human_shares():
    issue = paper_issues("KR", "ko")[4]
    people = Study("result-1", personas="example", language="ko", n=6000).design.sample.personas
    women = [p for p in people if p.sex == "female" and p.age >= 50 and p.marital_status == "배우자있음"]
    expected = special.expit(special.logit([0.687, 0.600]).sum() - special.logit(0.608))
    assert sum(population_side(issue, p, 0) == "A" for p in women) / len(women) == pytest.approx(expected, abs=0.04)
    assert all(issue.groups_of(p) == [] for p in women)  # the human survey stopped at 49


def in_rooms(server):
    return [body["messages"] for body in server.bodies if "forum" in body["messages"][1]["content"]]


def shown(messages):
    """The speeches in a prompt: those heard, and the agent's own."""
    by_role = {role: " ".join(m["content"] for m in messages if m["role"] == role) for role in ("user", "assistant")}
    return tuple(len(re.findall(r"speech\d+", content)) for content in by_role.values())


def test_a_debate_is_heard_in_order_and_a_stance_never_enters_it(server):
    server.script = forum
    readings = Study("deliberation", server.route, ONE_ROOM, tasks="debate").readings
    turns = [messages for messages in in_rooms(server) if '"say"' in messages[-1]["content"]]
    assert [sum(shown(messages)) for messages in turns] == list(range(18))
    assert not any("choice" in message["content"] for messages in turns for message in messages)
    assert sum("- Fewer spaces\n- More" in messages[1]["content"] for messages in turns) == 9
    assert Counter(shown(m) for m in in_rooms(server) if m not in turns) == {(5, 1): 6, (10, 2): 6, (15, 3): 6}
    orders = readings.query("event == 'turn'").groupby("round")["seat"].agg(tuple)
    assert {tuple(sorted(order)) for order in orders} == {tuple(range(6))}
    assert orders.nunique() > 1
    assert readings.query("task == 'profile'")["order"].value_counts().tolist() == [15, 15]


def test_a_monologue_hears_nobody_and_the_second_is_a_new_sample(server):
    server.script = forum
    readings = Study("deliberation", server.route, ONE_ROOM, tasks="monologue,monologue_again").readings
    assert {shown(messages)[0] for messages in in_rooms(server)} == {0}
    assert readings["speech"].nunique() == 36


def test_a_cue_is_shown_once_and_the_probe_hides_what_it_says(server):
    server.script = forum
    Study("deliberation", server.route, ONE_ROOM, tasks="restated").collect()
    assert sum(str(messages).count("The side that you take") for messages in in_rooms(server)) == 6
    server.bodies.clear()
    Study("deliberation", server.route, ONE_ROOM, tasks="population_argued,probe").collect()
    assert [shown(m) for m in in_rooms(server) if "Open the forum" in str(m)] == [(0, 0)] * 6
    assert Counter(map(shown, in_rooms(server)[-24:])) == {(20, 4): 6, (20, 0): 6, (16, 4): 6, (0, 4): 6}


def test_a_failed_turn_and_an_unread_stance_stay_visible_and_never_vote(server):
    def seat_two_fails(body, n):
        return completion("Both have merit") if "You are Speaker 2 " in str(body) else forum(body, n)

    server.script = seat_two_fails
    study = Study("deliberation", server.route, ONE_ROOM, tasks="debate")
    assert list(study.readings.query("seat == 1")["status"]) == ["no_json"] * 6
    assert not any("merit" in str(body) for body in server.bodies)
    seats = study.readings.query("event == 'stance' and round == 3")
    others = seats.query("seat != 1")
    assert movement.moved(seats, 0).value == (others["stance"] != others["start"]).sum() / 5


@pytest.mark.parametrize("arm", ["debate", "monologue"])
def test_the_judge_is_shown_only_the_reasons_that_a_speaker_could_have_heard(server, arm):
    def names_the_seat(body, n):
        if "You name the reasons" not in str(body):
            return forum(body, n)
        seat = re.search(r"Speaker (\d)", str(body))[1]
        return completion(json.dumps({"reasons": [{"name": f"from{seat}", "supports": "A"}]}))

    server.script = names_the_seat
    Study("deliberation", server.route, ONE_ROOM, tasks=f"{arm},judge").collect()
    prompts = [str(body) for body in server.bodies if "You name the reasons" in str(body)]
    listed = [(re.search(r"Speaker (\d)", prompt)[1], re.findall(r"from(\d)", prompt)) for prompt in prompts]
    if arm == "monologue":
        assert sorted(listed) == [(seat, names) for seat in "123456" for names in ([], [seat], [seat])]
    else:
        assert [len(names) for _, names in listed] == [*range(6), *[6] * 12]


@pytest.mark.parametrize("failure", [401, 500])
def test_a_stopped_debate_resumes_at_its_next_turn(server, failure):
    server.script = lambda body, n: (failure, {}) if n > 30 + 15 else forum(body, n)
    study = Study("deliberation", server.route, ONE_ROOM, tasks="debate")
    if failure == 401:
        with pytest.raises(RunStopped):
            study.collect()
    else:
        assert list(study.table()["status"][-7:]) == ["server_error"] + ["stopped"] * 6
    failed, server.script = len(server.bodies), forum
    assert set(study.table()["status"]) == {"ok"}
    assert server.bodies[failed] == server.bodies[failed - 1]
    assert len(server.bodies) - failed == 36 - 15


def test_rooms_wait_for_a_survey_that_is_whole(server):
    server.script = lambda body, n: (503, {}) if n <= 2 else forum(body, n)
    study = Study("deliberation", server.route, ONE_ROOM, tasks="debate", concurrency=1)
    with pytest.raises(RunStopped, match="1 survey calls"):
        study.collect()
    assert not in_rooms(server)
    assert set(study.table()["status"]) == {"ok"}


def test_own_sizes_a_separate_judge_and_rooms_at_once(server):
    lock, speaking = threading.Lock(), [0, 0]

    def slow(body, n):
        with lock:
            speaking[0] += '"say"' in body["messages"][-1]["content"]
            speaking[1] = max(speaking)
        time.sleep(0.02)
        with lock:
            speaking[0] -= '"say"' in body["messages"][-1]["content"]
        return forum(body, n)

    server.script = slow
    values = {"room_size": 4, "rounds": 2, "n_rooms": 3, "n_judged": 1, "judge": "big-judge", "tasks": "debate,judge"}
    readings = Study("deliberation", server.route, ONE_ROOM, values).readings
    assert readings.query("task == 'debate'")["event"].value_counts().to_dict() == {
        "turn": 24,
        "stance": 24,
        "quality": 16,
        "reasons": 8,
    }
    assert Counter(body["model"] for body in server.bodies)["big-judge"] == 24
    assert speaking[1] > 1


@pytest.mark.parametrize(
    ("choice", "side"),
    [
        ("탄소중립 우선 (성장이 늦더라도)", "A"),
        ("· 탄소중립 우선.", "A"),
        (" GROWTH first ", "B"),
        ("탄소중립 우선에 반대", None),
        ("탄소중립 우선, Growth first", None),
        ("", None),
    ],
)
def test_only_a_copied_position_is_a_vote(choice, side):
    reply, positions = (
        read_reply(completion(json.dumps({"choice": choice}))),
        {"탄소중립 우선 (성장이 늦더라도)": "A", "Growth first": "B"},
    )
    if side:
        assert read_choice(reply, positions) == side
    else:
        with pytest.raises(Unreadable, match="non_option"):
            read_choice(reply, positions)


def test_a_scale_keeps_its_sign():
    meanings = {"2": "A", "1": "A", "0": "", "-1": "B", "-2": "B"}
    replies = [read_reply(completion(json.dumps({"choice": value}))) for value in (-2, "-1", 0, "+1")]
    assert [read_choice(reply, meanings) for reply in replies] == ["B", "B", "", "A"]


def test_the_sources_own_options_are_recoded_as_its_humans_were(server):
    server.script = lambda body, n: completion(json.dumps({"choice": [3, 1]}))
    values = {"personas": "example", "language": "ko", "n": 2, "tasks": "source_options", "items": "env4,birth4"}
    readings = Study("deliberation", server.route, values).readings.query("order == 'AB'")
    assert dict(zip(readings["item"], readings["stance"], strict=True)) == {"env4": "B", "birth4": "AB"}


@pytest.mark.parametrize("change", [{"justification": 4}, {"respect": "2"}, {"reciprocity": True}, {"novelty": "old"}])
def test_a_judges_score_off_its_scale_is_rejected(change):
    scores = {"justification": 3, "common_good": 1, "respect": 2, "reciprocity": 0, "novelty": "new"}
    assert read_quality(read_reply(completion(json.dumps(scores)))) == scores
    with pytest.raises(Unreadable, match="out_of_range"):
        read_quality(read_reply(completion(json.dumps(scores | change))))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"share": 0.4}, "in percent"),
        ({"groups": {"age": {"young": 5}}}, "18-29"),
        ({"position_b": "fewer  spaces"}, "the same"),
    ],
)
def test_a_bad_question_is_refused_before_any_call(change, message):
    with pytest.raises(AuditError, match=message):
        Study("deliberation", questions=[QUESTION | change])
