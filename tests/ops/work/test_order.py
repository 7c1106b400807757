import planner
from tests.sandbox import BORROW, LIST, RATE, REMINDERS, SIGN_IN


def upcoming(project, *arguments):
    return project.json("next", *arguments)["item"]["id"]


def test_a_priority_overrides_the_order_and_a_dependency_inherits_it(shed):
    shed.json("edit", REMINDERS, "--priority", "high")
    assert upcoming(shed) == REMINDERS
    shed.json("edit", REMINDERS, "--depends-on", RATE)
    assert upcoming(shed) == RATE
    shed.json("edit", REMINDERS, "--priority", "normal")
    shed.json("edit", LIST, "--priority", "low")
    assert upcoming(shed) == BORROW


def test_manual_work_goes_only_to_a_person(shed):
    shed.json("edit", LIST, "--manual")
    assert upcoming(shed) == LIST
    assert upcoming(shed, "--as", "ada") == upcoming(shed, "--claim", "--as", "ada") == BORROW
    assert planner.next(shed.root, automated=True).item.id == RATE
    shed.json("edit", LIST, "--no-manual")
    assert upcoming(shed, "--as", "bo") == LIST


def test_held_work_is_passed_over_until_any_other_status_frees_it(shed):
    assert shed.json("mark", LIST, "blocked", "--note", "No camera")["on_hold"] == [LIST]
    assert shed.backlog().items[LIST].status == "Planned" and upcoming(shed) == BORROW
    shed.revise("7 days", "8 days")
    shed.json("mark", BORROW, RATE, SIGN_IN, REMINDERS, "done")
    left = planner.next(shed.root)
    assert left.state == "blocked" and [entry.reason for entry in left.blocked] == ["is blocked: No camera"]
    assert shed.json("mark", LIST, "planned")["freed"] == [LIST] and upcoming(shed) == LIST
    shed.json("undo")
    assert shed.json("show", LIST)["hold"] == "blocked"


def test_a_builder_may_propose_work_but_not_add_it(shed):
    builder = ("--as", "ada", "--role", "builder")
    assert shed.error("add", "Cache photos", *builder)["code"] == "role-refused"
    added = shed.json("add", "Cache photos", "--proposed", *builder)["item"]["id"]
    assert added not in [item["id"] for item in shed.json("next", "--all")["items"]]
    shed.json("mark", added, "planned")
    assert upcoming(shed, "--scope", added) == added


def test_status_opens_with_what_needs_attention_and_folds_what_is_finished(shed):
    shed.json("mark", "P1.M1", "done")
    shed.json("mark", SIGN_IN, "failed", "--error", "No mail server")
    shed.json("mark", REMINDERS, "deferred", "--note", "After the summer")
    above_tree, _, tree = shed.run("status").out.partition(" P1 ")
    assert "No mail server" in above_tree and "deferred: After the summer" in above_tree
    assert LIST not in tree and LIST in shed.run("status", "--all").out


def test_a_requirements_id_stands_for_its_subtask(shed):
    shed.json("mark", "fr-2", "done")
    assert shed.json("show", "FR-002")["item"]["id"] == BORROW and shed.backlog().items[BORROW].status == "Complete"
    added = shed.json("add", "Photos", "--link", "FR-001")["item"]["id"]
    error = shed.error("mark", "FR-001", "done")
    assert error["code"] == "ambiguous-id" and LIST in error["message"] and added in error["message"]
