import json

import pytest

from tests.sandbox import BORROW, LIST, PRD, RATE, REMINDERS, SIGN_IN, assert_strict, flat_backlog


def test_create_then_resume_without_writing(shed):
    names = sorted(path.name for path in shed.session().iterdir())
    assert names == ["artifacts", "history.jsonl", "prd_snapshot.md", "prps", "session.json", "tasks.json"]
    before = shed.files()
    assert shed.json("start")["action"] == "resumed"
    assert shed.files() == before


def test_a_dry_run_writes_nothing_at_all(empty):
    empty.write("PRD.md", PRD)
    foretold = empty.json("start", "--dry-run")
    assert list(empty.files(".")) == ["PRD.md"]
    assert empty.json("start") == foretold | {"dry_run": False}


def test_init_gives_a_prd_that_starts_and_never_overwrites(empty):
    empty.json("init", "--name", "Clock")
    assert empty.json("start")["progress"]["total"] == 3
    assert empty.error("init")["code"] == "prd-exists"


def test_an_appended_section_is_the_only_new_work(shed):
    shed.json("mark", LIST, BORROW, "done", "--note", "Uses SQLite")
    first, before = shed.files(shed.session()), shed.statuses()
    shed.write("PRD.md", PRD + "\n## 5. Search\n\nFind a tool by name.\n")
    assert shed.json("start")["action"] == "delta"
    assert shed.statuses() == before | {"P2.M1.T1.S1": "Planned"}
    assert shed.files(shed.session(0)) == first
    assert [note["text"] for note in shed.json("show", LIST)["notes"]] == ["Uses SQLite"]
    assert shed.read(shed.session() / "delta_from.txt") == f"plan/{shed.session(0).name}\n"
    assert "Find a tool by name." in shed.read(shed.session() / "delta_prd.md")
    assert_strict(shed.backlog())
    assert shed.codes() == []


def test_an_edit_to_finished_work_gives_a_follow_up_with_the_diff(shed):
    shed.json("mark", "P1", "done")
    result = shed.revise("7 days", "14 days")
    assert (result["affected"], result["new_work"]) == ([BORROW], ["P2.M1.T1.S1"])
    assert shed.statuses()[BORROW] == "Complete"
    scope = shed.titled("Update").text
    assert "[-7-]{+14+}" in scope and BORROW in scope


def test_reopen_takes_the_place_of_a_follow_up(shed):
    shed.json("mark", "P1", "done")
    assert shed.revise("7 days", "14 days", "--reopen")["new_work"] == []
    assert [name for name, status in shed.statuses().items() if status == "Planned"] == [BORROW]


def test_unfinished_work_keeps_its_status_and_is_drafted_again_unless_edited(shed):
    shed.json("mark", BORROW, "implementing")
    shed.edit_tasks(lambda backlog: backlog.items[SIGN_IN].node.update(context_scope="Mine"))
    shed.edit("works once", "works twice")
    assert shed.revise("7 days", "14 days")["new_work"] == []
    borrow = shed.json("show", BORROW)
    assert borrow["item"]["status"] == "Implementing" and "14 days" in borrow["item"]["title"]
    assert "[-7-]{+14+}" in borrow["edits"][0]["diff"]
    assert shed.backlog().items[SIGN_IN].text == "Mine"


def test_a_removed_section_retires_finished_work_and_drops_the_rest(shed):
    shed.json("mark", SIGN_IN, "done")
    shed.write("PRD.md", PRD.partition("## 3.")[0])
    shed.json("start")
    assert (shed.statuses()[SIGN_IN], shed.statuses()[REMINDERS]) == ("Complete", "Obsolete")
    assert SIGN_IN in shed.titled("Retire: Sign-in").text


def test_a_section_that_returns_revives_its_work(shed):
    shed.json("mark", SIGN_IN, "done")
    shed.json("mark", REMINDERS, RATE, "implementing")
    before = shed.statuses()
    for text in (PRD.partition("- **FR-003")[0], PRD):
        shed.write("PRD.md", text)
        shed.json("start")
    assert shed.statuses() == before | {"P2.M1.T1.S1": "Obsolete", "P2.M2.T1.S1": "Obsolete"}
    assert shed.backlog().items[SIGN_IN].selectors == ["h2.2"]
    assert len(shed.json("lineage")["sessions"]) == 3


def test_a_section_that_returns_after_it_was_retired_is_new_work(shed):
    shed.json("mark", REMINDERS, "done")
    shed.write("PRD.md", PRD.partition("## 4.")[0])
    shed.json("mark", *shed.json("start")["new_work"], "done")
    shed.write("PRD.md", PRD)
    assert shed.json("start")["new_work"] == ["P3.M1.T1.S1"]


def test_one_open_follow_up_whose_diff_runs_from_what_was_built(shed):
    shed.json("mark", BORROW, "done")
    shed.revise("7 days", "14 days")
    assert shed.revise("14 days", "30 days")["new_work"] == []
    assert "[-7-]{+30+}" in shed.titled("Update").text
    assert shed.revise("30 days", "7 days")["new_work"] == []
    assert shed.titled("Update").status == "Obsolete"


def test_an_edit_taken_back_after_its_follow_up_finished_needs_another(shed):
    shed.json("mark", BORROW, "done")
    shed.json("mark", *shed.revise("7 days", "14 days")["new_work"], "done")
    (again,) = shed.revise("14 days", "7 days")["new_work"]
    assert "[-14-]{+7+}" in shed.backlog().items[again].text


def test_selectors_follow_their_sections(shed):
    shed.revise("## 2. Features", "## Glossary\n\nWords.\n\n## 2. Features")
    assert [item.selectors for item in shed.backlog().subtasks()][2:] == [["h2.2"], ["h2.3"], ["h2.4"]]
    assert "link works once" in shed.json("show", SIGN_IN)["prd"][0]["text"]


def test_ticking_a_box_completes_its_subtask(empty):
    empty.write("PRD.md", "# A\n## Work\n- [ ] One\n- [ ] Two\n")
    empty.json("start")
    assert empty.revise("[ ] Two", "[x] Two")["new_work"] == []
    assert list(empty.statuses().values()) == ["Planned", "Complete"]


def test_a_feature_moved_to_the_non_goals_is_removed(shed):
    line = "- **FR-003**: Borrowers rate each loan afterwards.\n"
    shed.write("PRD.md", PRD.replace(line, "") + f"\n## Non-goals\n\n{line}")
    shed.json("start")
    assert shed.statuses()[RATE] == "Obsolete"


def test_work_with_no_link_is_unknown_and_the_change_still_gets_an_item(empty):
    empty.start_with(flat_backlog(2))
    result = empty.revise("7 days", "14 days")
    assert (result["unknown"], result["new_work"]) == ([LIST, BORROW], ["P2.M1.T1.S1"])


def test_custom_keys_survive_a_mark_and_a_delta_in_order(empty):
    def decorated(value):
        if isinstance(value, list):
            return [*map(decorated, value)]
        return (
            {"z": {"status": 1}, **{key: decorated(part) for key, part in value.items()}, "a": 1}
            if isinstance(value, dict)
            else value
        )

    empty.start_with(json.dumps(decorated(flat_backlog(1)), indent=4))
    empty.json("mark", LIST, "done")
    empty.revise("7 days", "14 days")
    backlog = empty.backlog()
    for node in (backlog.document, *(item.node for item in backlog.phases[0].walk())):
        assert (next(iter(node)), list(node)[-1], node["z"]) == ("z", "a", {"status": 1})
    assert empty.read(empty.session() / "tasks.json").startswith('{\n    "z"')


def test_a_given_backlog_with_a_loop_is_refused(empty):
    empty.write("PRD.md", PRD)
    empty.write("given.json", json.dumps(flat_backlog(1, S1=["P1.M1.T1"])))
    assert "P1.M1.T1.S1 -> P1.M1.T1 -> P1.M1.T1.S1" in empty.error("start", "--tasks", "given.json")["message"]


@pytest.mark.parametrize("name", ["tasks.json", "prd_snapshot.md", "session.json", "history.jsonl"])
def test_a_damaged_newest_session_is_not_built_on(shed, name):
    shed.write(shed.session() / name, "damaged\n")
    shed.edit("7 days", "14 days")
    assert "planner restore" in shed.error("start")["hint"]


def test_a_project_may_override_a_template(shed):
    shed.write("plan/templates/delta_prd.md.j2", "{{ changes | length }} {{ ''.__class__.__mro__ }}")
    shed.edit("7 days", "{{ 14 }} days")
    assert shed.error("start")["code"] == "invalid-template"
    shed.write("plan/templates/delta_prd.md.j2", "{{ changes[0].diff }}")
    shed.json("start")
    assert "{{ 14 }}" in shed.read(shed.session() / "delta_prd.md")


def test_an_edit_to_the_overview_is_work_only_if_it_adds_a_demand(shed):
    assert shed.revise("Neighbours lend", "Friends lend")["new_work"] == []
    assert len(shed.revise("each other tools.", "each other tools. It must work offline.")["new_work"]) == 1


CONFLICT = "<<<<<<< HEAD\nOne way.\n=======\nAnother.\n>>>>>>> other\n"


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [
        (f"Code opens with ``` here.\n\n{CONFLICT}", True),
        (f"```\ncode\n```\n\n{CONFLICT}", True),
        (f"~~~\n{CONFLICT}~~~\n", False),
        (f"````\n```\n{CONFLICT}````\n", False),
    ],
)
def test_conflict_markers_count_only_outside_code(empty, text, is_refused):
    empty.write("PRD.md", f"{PRD}\n{text}")
    assert ("merge-conflict" in empty.run("start", "--json").out) == is_refused


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [("PRD.docx", b"PK\x03\x04\x00\x00", "Word"), ("prd.PDF", b"%PDF-1.7\n%\xe2\xe3", "PDF")],
)
def test_an_office_file_is_named_as_one(empty, name, content, kind):
    empty.write(name, content)
    error = empty.error("start", "--prd", name)
    assert kind in error["message"] and "Markdown" in error["hint"]


@pytest.mark.parametrize("name", [".taskmaster/docs/prd.txt", "docs/PRD.md", "specs/001-loans/spec.md"])
def test_a_prd_in_another_tools_place_is_named(empty, monkeypatch, name):
    empty.write(name, PRD)
    monkeypatch.chdir(empty.root)
    assert f"`planner start --prd {name}`" in empty.error("start")["hint"]
    assert empty.json("start", "--prd", name)["action"] == "created"
