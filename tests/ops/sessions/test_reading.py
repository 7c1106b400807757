import planner
from tests.core.draft.test_reading import FEATURES, RESTATED, studio
from tests.sandbox import BORROW, LIST, RATE, REMINDERS, SIGN_IN

RULED = studio(
    "## Goals\n\n- Waste no clay.\n",
    FEATURES,
    "## Conventions\n\n- Weights are whole grams.\n",
    "## Success metrics\n\n- 40 bookings a month\n",
    "## Later\n\n- A shop\n",
)


def begin(project, text):
    project.write("PRD.md", text)
    return project.json("start")


def open_titles(project):
    return [item.title for item in project.backlog().subtasks() if item.status != "Obsolete"]


def test_start_and_trace_show_the_reading(empty):
    draft = begin(empty, RULED)["draft"]
    assert (draft["subtasks"], draft["rules"], draft["excluded"]) == (2, ["Conventions"], ["Later"])
    sections = {entry["title"]: entry for entry in empty.json("trace", "--sections")["sections"]}
    assert sections["Success metrics"]["reading"] == "context" and all(entry["reason"] for entry in sections.values())


def test_a_changed_setting_redrafts_a_backlog_that_nobody_has_touched(empty):
    begin(empty, RULED)
    empty.write("planner.toml", '[sections]\nwork = ["Conventions"]\nignore = ["FR-1"]\n')
    assert empty.json("start", "--dry-run")["reread"] and len(open_titles(empty)) == 2
    assert empty.json("start")["reread"]["is_redrafted"]
    assert open_titles(empty) == ["FR-2: Weigh the clay", "Conventions"]
    assert empty.json("start")["reread"] is None and empty.codes() == []


def test_a_changed_setting_leaves_touched_work_alone(empty):
    begin(empty, RULED)
    empty.json("mark", "FR-1", "implementing")
    empty.write("planner.toml", '[sections]\nwork = ["Later"]\nignore = ["Features"]\n')
    started = begin(empty, RULED.replace("Waste no", "Waste little"))
    assert started["action"] == "delta" and len(started["reread"]["dropped"]) == 1
    assert open_titles(empty) == ["FR-1: Book a kiln", "A shop"] and empty.codes() == []


def test_an_index_is_read_whole_only_if_the_user_asks(empty):
    empty.write("kilns.md", "# Kilns\n\n- FR-1: Book a kiln.\n")
    empty.write("the clay.md", "# Clay\n\n- FR-2: Weigh the clay.\n")
    empty.write("PRD.md", "# Studio\n\n- [Kilns](./kilns.md)\n- [Clay](the%20clay.md#top)\n")
    (warning,) = empty.json("start", "--dry-run")["warnings"]
    assert "kilns.md" in warning and "follow_links" in warning
    empty.write("planner.toml", "follow_links = true\n")
    assert empty.json("start")["includes"] == ["kilns.md", "the clay.md"] and len(open_titles(empty)) == 2


def test_an_edit_to_a_restatement_reaches_the_work_that_owns_it(empty):
    begin(empty, RESTATED)
    owner = empty.json("show", "FR-1")["item"]["id"]
    assert begin(empty, RESTATED.replace("are ready", "are ready within 3 days"))["affected"] == [owner]


def test_a_brief_has_the_rules_and_goals_and_no_metrics(empty):
    begin(empty, RULED)
    text = empty.json("brief")["text"]
    assert "whole grams" in text and "Waste no clay" in text and "40 bookings" not in text


def test_a_brief_has_the_notes_of_indirect_dependencies(shed):
    shed.json("edit", RATE, "--depends-on", BORROW)
    shed.json("edit", BORROW, "--depends-on", LIST)
    shed.json("mark", LIST, "done", "--note", "Tools live in tools.db")
    assert "Tools live in tools.db" in shed.json("brief", RATE)["text"]


def test_a_validator_is_given_work_to_check_and_is_not_told_to_build(shed):
    shed.json("mark", SIGN_IN, "implementing")
    brief = shed.json("brief", "--role", "validator")
    assert brief["item"] == SIGN_IN and "Build this" not in brief["text"] and REMINDERS not in brief["text"]


def test_a_piped_bug_shows_the_requirement_that_it_cites(shed):
    (bug,) = planner.bugfix(b"- Loans last 70 days, against FR-002\n", shed.root).bugs
    assert any("7 days" in passage["text"] for passage in shed.json("show", bug.id)["prd"])


def test_a_setting_that_matches_nothing_is_named(empty):
    empty.write("planner.toml", '[sections]\nignore = ["Annex"]\n')
    assert "Annex" in begin(empty, RULED)["warnings"][0]


def test_taking_a_setting_out_takes_back_what_it_did(empty):
    begin(empty, RULED)
    empty.json("mark", "FR-1", "done")
    for settings in ('[sections]\nwork = ["Conventions"]\nignore = ["FR-2"]\n', ""):
        empty.write("planner.toml", settings)
        empty.json("start")
    assert [item.status for item in empty.backlog().subtasks()] == ["Complete", "Planned", "Obsolete"]
