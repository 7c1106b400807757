"""A stored record with a key of the wrong kind is a finding, and stops no read."""

import json

import pytest

from tests.sandbox import BORROW, LIST
from tests.system.depth import sample

READS = [["status"], ["show", LIST], ["log"], ["note", "--list"], ["brief"], ["report"]]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("tokens", "12"),
        ("note", "text"),
        ("time", "yesterday"),
        ("items", [3]),
        ("changes", [{"item": "P1", "title": ""}]),
    ],
)
@pytest.mark.parametrize("is_committed", sample([False, True], every=2))
def test_a_malformed_record_is_one_message_and_restore_mends_it(shed, key, value, is_committed):
    shed.commit()
    shed.json("mark", LIST, "done", "--tokens", 12, "--note", "Made")
    shed.json("mark", BORROW, "done")
    journal = shed.session() / "history.jsonl"
    lines = journal.read_text().splitlines()
    lines[1] = json.dumps(json.loads(lines[1]) | {key: value})
    journal.write_text("\n".join(lines) + "\n")
    if is_committed:
        shed.commit()
    (finding,) = shed.json("audit", code=1)["findings"]
    assert finding["code"] == "invalid-history" and "line 2" in finding["message"] and key in finding["message"]
    for command in READS:
        assert json.dumps(shed.json(*command)).count(json.dumps(finding["message"])[1:-1]) == 1, command
    assert shed.error("undo")["message"] == finding["message"]
    shed.json("restore")
    assert shed.codes() == [] and shed.json("show", LIST)["tokens"] == 12


def test_a_malformed_claim_costs_no_other_agent_its_own(shed):
    for agent in ("ada", "bob"):
        shed.json("next", "--claim", "--as", agent)
    stored = json.loads(shed.read(".planner/claims.json"))
    stored["claims"][0]["since"] = 5
    stored["claims"][1]["colour"] = "red"
    shed.write(".planner/claims.json", json.dumps(stored))
    assert [claim["agent"] for claim in shed.json("claims")["claims"]] == ["bob"]
    assert shed.codes() == ["invalid-local-state"]
    shed.json("restore")
    assert shed.codes() == [] and json.loads(shed.read(".planner/claims.json"))["claims"][0]["colour"] == "red"


@pytest.mark.parametrize("text", ['{"keys": [7], "files": 3}', '{"keys": ["notes"]}', "[", "[]"])
def test_a_malformed_checkpoint_is_a_finding_whose_hint_works(shed, text):
    shed.json("checkpoint", "create", "saved")
    for path in shed.root.glob(".planner/**/checkpoint.json"):
        path.write_text(text)
    findings = shed.json("audit")["findings"]
    assert [finding["code"] for finding in findings] == ["invalid-local-state"]
    for finding in findings:
        shed.json(*finding["hint"].split("`")[1].split()[1:])
    shed.json("mark", LIST, "done")
    assert shed.codes() == []


def test_a_links_unknown_keys_survive_a_delta(shed):
    journal = shed.session() / "history.jsonl"
    record = json.loads(journal.read_text())
    next(entry for entry in record["baseline"] if entry["item"] == LIST)["link"]["colour"] = "red"
    journal.write_text(json.dumps(record) + "\n")
    shed.revise("7 days", "8 days")
    assert '"colour":"red"' in (shed.session() / "history.jsonl").read_text()


@pytest.mark.parametrize("points", [1e308, 10**300, 1e-320])
def test_extreme_points_break_no_sum(shed, points):
    shed.edit_tasks(lambda backlog: [backlog.set(item, "story_points", points) for item in backlog.subtasks()])
    shed.json("mark", LIST, "done", "--tokens", 5)
    assert "Infinity" not in shed.run("status", "--json").out and shed.run("status").code == 0
    assert ("too-many-points" in shed.codes()) == (points > 1)
