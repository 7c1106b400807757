import json

import pytest

import planner
from planner.core.backlog.nodes import number, parent_node
from tests.sandbox import BORROW, LIST, RATE, SIGN_IN, flat_backlog


def test_a_mark_changes_only_status_lines_whatever_the_layout(empty):
    text = json.dumps(flat_backlog(2, S2=[LIST]), indent="\t").replace('[\n\t\t\t\t\t\t\t\t\t\t"P1', '[ "P1')
    empty.start_with(text.replace("\n", "\r\n"))
    before = empty.read(empty.session() / "tasks.json").split("\n")
    result = empty.json("mark", "1.1.1.1", "done")
    after = empty.read(empty.session() / "tasks.json").split("\n")
    assert [old.strip() for old, new in zip(before, after, strict=True) if old != new] == ['"status": "Planned",'] * 4
    assert (result["changed"][0]["id"], result["changed"][0]["status"], result["unblocked"]) == (
        LIST,
        "Complete",
        [BORROW],
    )


def test_going_ahead_of_a_dependency_needs_force(empty):
    empty.start_with(flat_backlog(3, S2=[LIST], S3=[BORROW]))
    assert LIST in empty.error("mark", BORROW, "implementing")["message"]
    empty.json("mark", BORROW, "implementing", "--force")
    empty.json("mark", BORROW, "obsolete")
    empty.json("mark", RATE, "done")


def test_marking_a_parent_marks_its_subtasks_but_not_dropped_ones(empty):
    empty.start_with(flat_backlog(3, S1=[RATE]))
    empty.json("mark", BORROW, "obsolete")
    empty.json("mark", "P1", "done")
    assert list(empty.statuses().values()) == ["Complete", "Obsolete", "Complete"]
    assert empty.json("next", code=3)["state"] == "done"


def test_a_mark_is_all_or_nothing(shed):
    assert shed.error("mark", LIST, "P9", "done")["code"] == "unknown-id"
    assert shed.error("mark", LIST, "finito", code=2)["code"] == "unknown-status"
    assert "Failed" in shed.error("mark", LIST, "done", "--error", "x", code=2)["message"]


def test_show_gives_the_error_the_times_and_the_prd_text(shed):
    shed.json("mark", BORROW, "implementing")
    shed.json("mark", BORROW, "failed", "--error", "No clock")
    shown = shed.json("show", "p1m1t1s2")
    assert (shown["last_error"], shown["attempts"], shown["finished"]) == ("No clock", 1, None) and shown["started"]
    assert [passage["text"] for passage in shown["prd"]] == [
        "- **FR-002**: A member can borrow a tool for up to 7 days."
    ]


def test_next_gives_work_in_progress_first(shed):
    assert shed.json("next")["item"]["id"] == LIST
    shed.json("mark", SIGN_IN, "researching")
    assert shed.json("next")["item"]["id"] == SIGN_IN


def test_next_says_what_blocks(empty):
    empty.start_with(flat_backlog(2, S2=[LIST]))
    empty.json("mark", LIST, "failed")
    result = empty.json("next", code=3)
    assert (result["state"], result["item"], result["blocked"][1]["by"]) == ("blocked", None, [LIST])


def test_an_empty_phase_is_unplanned_not_done(empty):
    document = flat_backlog(1)
    document["backlog"].append(number(parent_node(0, "Later", "", []), "P2"))
    empty.start_with(document)
    empty.json("mark", "P1", "done")
    assert empty.json("next", code=3)["unplanned"] == ["P2"]
    assert empty.error("mark", "P2", "done")["code"] == "empty-parent"


def test_a_self_dependency_is_a_warning_and_a_loop_an_error(empty):
    empty.start_with(flat_backlog(1, S1=[LIST]))
    assert (empty.json("next")["state"], empty.codes()) == ("ready", ["self-dependency"])
    empty.edit_tasks(lambda backlog: backlog.items[LIST].dependencies.append("P1.M1.T1"))
    assert f"{LIST} -> P1.M1.T1 -> {LIST}" in empty.error("next")["message"]


def test_statuses_as_people_type_them_in_the_file(empty):
    empty.start_with(flat_backlog(3))

    def retype(backlog):
        for item, status in zip(backlog.subtasks(), ("done", "COMPLETE", "waiting-on-legal"), strict=True):
            item.node["status"] = status

    empty.edit_tasks(retype)
    status = empty.json("status")
    assert (status["progress"]["complete"], status["next"]["state"]) == (2, "blocked")
    assert "waiting-on-legal" in status["warnings"][0] and "unknown-status" in empty.codes()
    empty.json("mark", LIST, "planned")
    assert empty.statuses()[RATE] == "waiting-on-legal"


@pytest.mark.parametrize("command", ["status", "next"])
def test_an_edited_prd_is_pointed_out(shed, command):
    assert not shed.json(command)["drift"]
    shed.edit("7 days", "8 days")
    assert shed.json(command)["drift"] and "PRD.md has changed" in shed.run(command).out


def test_earlier_sessions_are_read_only_and_their_ids_work(shed):
    shed.revise("7 days", "8 days")
    printed = shed.json("next", "--session", "1")["item"]["id"]
    assert printed == f"001/{LIST}" and shed.json("show", printed)["session"].startswith("001_")
    assert shed.error("mark", printed, "done")["code"] == "read-only-session"
    assert shed.json("mark", f"002/{LIST}", "done")["changed"][0]["id"] == LIST


def test_an_open_bugfix_comes_first_even_from_an_earlier_session(shed):
    shed.write(shed.session() / "bugfix/001_abc/tasks.json", json.dumps(flat_backlog(1)))
    shed.revise("7 days", "8 days")
    printed = shed.json("next")["item"]["id"]
    assert printed == f"001/bugfix/001/{LIST}"
    shed.json("mark", printed, "done")
    assert shed.json("next")["item"]["id"] == LIST


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        ('{\n<<<<<<< HEAD\n"a": 1\n=======\n>>>>>>> b\n}', "merge-conflict", "tasks.json, line 2"),
        ("", "empty-file", "tasks.json is empty"),
        ('{\n"backlog": "say "hi""}', "invalid-json", "line 2, column 18"),
        ('{"backlog": [], "backlog": []}', "invalid-json", "twice"),
        ('{"backlog": [{"id": "P1", "title": 1, "status": "x"}]}', "invalid-tasks", "backlog[0].title (P1)"),
        ("[]", "invalid-tasks", "top level"),
    ],
)
def test_a_broken_tasks_file_is_named_with_its_place(shed, content, code, words):
    shed.write(shed.session() / "tasks.json", content)
    for command in (["status"], ["next"], ["mark", LIST, "done"]):
        error = shed.error(*command)
        assert error["code"] == code and words in error["message"]


def test_next_offers_nothing_that_cannot_be_started(empty):
    empty.start_with(flat_backlog(2, S1=["P1.M1.T1.S2"]))
    empty.json("mark", "1.1.1.1", "researching")
    assert empty.json("next")["item"]["id"] == "P1.M1.T1.S2"


def test_the_hint_for_work_that_was_forced_ahead_works(empty):
    empty.start_with(flat_backlog(2, S1=["P1.M1.T1.S2"]))
    empty.json("mark", "1.1.1.1", "implementing", "--force")
    empty.json(*empty.run("next").out.rpartition("Next: planner ")[2].split())
    assert empty.statuses()["P1.M1.T1.S1"] == "Complete"


def test_status_is_for_the_agent_that_is_named(shed):
    shed.json("next", "--claim", "--scope", RATE, "--as", "ada")
    assert shed.json("--as", "ada", "status")["next"]["item"]["id"] == RATE
    assert shed.json("status", "--as", "bob")["next"]["item"]["id"] == LIST


def test_a_text_is_one_value_where_the_api_takes_several(shed):
    assert planner.guard("app.py", shed.root).ok and not planner.guard(shed.root / "PRD.md", shed.root).ok
    added = planner.add("Extra", shed.root, link="FR-001", depends_on=LIST).item
    assert (added.prd_selectors, added.dependencies) == (["h2.1"], [LIST])
    edited = planner.edit(added.id, shed.root, unlink="FR-001", not_depends_on=LIST).item
    assert (edited.prd_selectors, edited.dependencies) == ([], [])


def test_a_bugfix_item_is_always_named_in_full(shed):
    shed.write("bugs.md", "- It crashes.\n- It hangs.\n")
    first, second = (bug["id"] for bug in shed.json("bugfix", "bugs.md")["bugs"])
    shed.json("edit", second, "--depends-on", first)
    shed.json("note", "Seen twice", "--item", second)
    assert first.startswith("001/bugfix/001/")
    assert shed.error("mark", second, "done")["message"] == f"{second} waits for {first}."
    assert f"{first} -> {second}" in shed.error("edit", first, "--depends-on", second)["message"]
    assert shed.json("show", second)["notes"][0]["items"] == [second]
