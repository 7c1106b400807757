"""Other tools' lists of tasks, as their users really keep them."""

import json

import pytest

STORIES = [
    {"id": "US-002", "title": "Mail", "acceptanceCriteria": ["A day before"], "priority": 2, "dependsOn": ["US-003"]},
    {"id": "US-001", "title": "Lend", "description": "As a volunteer…", "priority": 1, "passes": True},
    {"id": "US-003", "title": "Store", "priority": 3, "passes": False, "notes": "Use the old table."},
]


def imported(project, text, *options):
    project.write("tasks.md", text)
    return project.json("import", "tasks.md", *options)


def titles(project):
    return [item.title for item in project.backlog().subtasks()]


def test_ralphs_stories_come_in_their_order_with_their_criteria_and_progress(shed):
    assert imported(shed, json.dumps({"project": "Shed", "userStories": STORIES}))["format"] == "ralph"
    lend, mail, store = shed.backlog().subtasks()
    assert titles(shed) == ["US-001: Lend", "US-002: Mail", "US-003: Store"]
    assert [item.status for item in (lend, mail, store)] == ["Complete", "Planned", "Planned"]
    assert "- A day before" in mail.text and mail.dependencies == [store.id] and "old table" in store.text


def test_a_story_without_a_title_is_named(shed):
    shed.write("prd.json", json.dumps({"userStories": [{"id": "US-1"}]}))
    assert "title" in shed.error("import", "prd.json")["message"]


@pytest.mark.parametrize("document", [{"userStories": STORIES}, {"master": {"tasks": [{"id": 1, "title": "Lend"}]}}])
def test_a_list_of_tasks_is_refused_as_a_prd_and_the_hint_works(empty, document):
    empty.write("prd.json", json.dumps(document, indent=2))
    assert "`planner import prd.json`" in empty.error("start", "--prd", "prd.json")["hint"]
    assert not (empty.root / "plan").exists()
    empty.json("init")
    empty.json("start")
    assert empty.json("import", "prd.json")["subtasks"]


@pytest.mark.parametrize(
    ("named", "needed"), [("1.2b", ["Fire"]), ("1.2", ["Glaze", "Fire"]), ("1.1-1.2a", ["Throw", "Glaze"])]
)
def test_a_number_with_a_letter_stays_in_its_group_and_can_be_depended_on(shed, named, needed):
    steps = "- [ ] 1. Pots\n  - [ ] 1.1 Throw\n  - [ ] 1.2a Glaze\n  - [ ] 1.2b Fire\n"
    imported(shed, f"{steps}- [ ] 2. Sell\n  - Depends on {named}\n- [ ] 3d preview\n")
    assert titles(shed) == ["Throw", "Glaze", "Fire", "Sell", "3d preview"]
    assert shed.titled("Fire").parent.title == "Pots"
    assert [shed.backlog().items[name].title for name in shed.titled("Sell").dependencies] == needed


def offered(project):
    return [item["title"] for item in project.json("next", "--all", "--as", "bot")["items"]]


@pytest.mark.parametrize(
    "step", ["Manual: stick them on", "**Manual test:** look", "[MANUAL] Look", "Look (manual)", "Manually verify it"]
)
def test_a_manual_step_is_given_to_no_agent(shed, step):
    said = imported(shed, f"## Labels\n\n- [ ] 1.1 Manual entry: add a form\n- [ ] 1.2 {step}\n")["mended"]
    assert len(titles(shed)) == 2 and offered(shed) == ["Manual entry: add a form"]
    assert said == ["For a person, so given to no agent: P1.M1.T1.S2."]


@pytest.mark.parametrize(
    "task", ["[ ]* 1. Polish", "[ ]\\* 1. Polish", "[ ] 1. Polish (optional)", "[ ]* 1. Extras\n  - [ ] 1.1 Polish"]
)
def test_an_optional_task_comes_after_required_work(shed, task):
    imported(shed, f"- {task}\n- [ ] 2. Mail\n")
    assert [title.split()[0] for title in offered(shed)] == ["Mail", "Polish"]


def test_a_second_merge_takes_in_only_what_is_new(shed):
    imported(shed, "## Pots\n\n- [ ] 1.1 Throw\n- [ ] 1.2 Glaze\n- [ ] 1.3 Fire\n", "--merge")
    shed.json("mark", shed.titled("Throw").id, "done")
    before = shed.statuses()
    assert shed.json("import", "tasks.md", "--merge")["subtasks"] == 0 and shed.statuses() == before
    imported(
        shed,
        "## Pots\n\n- [ ] 1.1 Throw\n- [x] 1.2 Glaze\n- [ ] 1.3 Sell\n  Depends on 1.4\n- [ ] 1.4 Fire\n",
        "--merge",
    )
    assert titles(shed) == ["Throw", "Glaze", "Fire", "Sell"]
    assert [item.status for item in shed.backlog().subtasks()] == ["Complete", "Complete", "Planned", "Planned"]
    assert shed.titled("Sell").dependencies == [shed.titled("Fire").id]
    assert shed.codes() == []
