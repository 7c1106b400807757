import shutil

import pytest

from tests.sandbox import LIST, PRD, RATE, Sandbox


@pytest.fixture
def three(shed):
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    shed.revise("8 days", "9 days")
    return shed


def test_a_clean_plan_passes_and_audit_writes_nothing(three):
    before = three.files(".")
    assert three.json("audit", "--strict")["findings"] == []
    assert three.files(".") == before


@pytest.mark.parametrize(
    ("position", "name", "content", "code"),
    [
        (0, "prd_snapshot.md", "other", "snapshot-mismatch"),
        (2, "delta_prd.md", "other", "file-altered"),
        (1, "delta_from.txt", None, "missing-file"),
        (2, "tasks.json", None, "missing-file"),
        (2, "session.json", None, "missing-file"),
        (2, "history.jsonl", None, "missing-file"),
        (2, "history.jsonl", "", "invalid-history"),
        (2, "session.json", '{"format": 99}', "newer-format"),
    ],
)
def test_each_damage_is_one_error(three, position, name, content, code):
    path = three.session(position) / name
    path.unlink() if content is None else path.write_text(content)
    (finding,) = three.json("audit", code=1)["findings"]
    assert (finding["code"], finding["severity"], finding["session"]) == (code, "error", three.session(position).name)
    assert finding["path"].endswith(name) and finding["hint"]


def test_a_changed_parent_breaks_its_seal(three):
    three.edit_tasks(lambda backlog: backlog.items[RATE].node.update(title="Other"), position=0)
    assert three.codes() == ["seal-mismatch"]


def test_one_bad_file_hides_nothing_else(three):
    three.write(three.session(2) / "tasks.json", "{")
    shutil.rmtree(three.session(1))
    assert {"broken-parent", "gap", "invalid-json"} <= set(three.codes())
    first, last = three.json("lineage")["sessions"]
    assert first["progress"]["complete"] == 1 and "not JSON" in last["problem"]


def test_dropped_items_are_listed(shed):
    shed.edit_tasks(lambda backlog: backlog.remove(backlog.items[RATE]))
    (finding,) = shed.json("audit", code=1)["findings"]
    assert finding["code"] == "items-lost" and RATE in finding["message"]


def test_only_strict_fails_on_a_warning(shed):
    shed.edit_tasks(lambda backlog: backlog.items["P1"].node.update(status="Complete"))
    assert shed.json("audit")["findings"][0]["code"] == "parent-status"
    assert not shed.json("audit", "--strict", code=1)["ok"]


def test_two_sessions_with_one_number_are_a_fork_that_nothing_picks_from(shed, tmp_path):
    other = Sandbox(shutil.copytree(shed.root, tmp_path / "other"))
    other.revise("7 days", "8 days")
    shed.revise("7 days", "9 days")
    shutil.copytree(other.session(), shed.root / "plan" / other.session().name)
    shed.write("PRD.md", PRD)
    assert shed.codes() == ["fork"]
    for command in (["start"], ["next"], ["mark", LIST, "done"]):
        assert "planner reconcile" in shed.error(*command)["hint"]
    assert shed.json("next", "--session", other.session().name)["item"]["id"] == f"{other.session().name}/{LIST}"
    assert "├─╮" in shed.run("lineage").out
