import csv
import io
import json
import re

import pytest

from tests.sandbox import BORROW, CORPUS, LIST, assert_strict, flat_backlog, needs_corpus
from tests.system.depth import sample


def import_text(project, text, *flags):
    project.write("incoming", text if isinstance(text, str) else json.dumps(text))
    result = project.json("import", "incoming", *flags)
    assert_strict(project.backlog())
    return result


def test_breakdown_through_an_agent_into_import(shed):
    prompt = shed.process("breakdown").out
    assert "[h2.2]\n```markdown\n## 3. Sign-in" in prompt and '"story_points"' in prompt
    answer = f"Here is the plan:\n\n\x1b[2m```json\n{json.dumps(flat_backlog(2, S2=[LIST]))}\n```\nGood luck!"
    assert shed.process("import", "-", stdin=answer).code == 0
    assert [(item.title, item.dependencies) for item in shed.backlog().subtasks()] == [
        ("Step 1", []),
        ("Step 2", [LIST]),
    ]
    assert shed.codes() == []


def test_in_a_delta_only_the_change_is_asked_about_and_only_the_new_phase_replaced(shed):
    shed.json("mark", BORROW, "done")
    before = shed.statuses()
    shed.revise("7 days", "14 days")
    prompt = shed.json("breakdown")["prompt"]
    assert "[-7-]{+14+}" in prompt and "first phase is P2" in prompt and "link works once" not in prompt
    assert import_text(shed, flat_backlog(2, S2=[LIST, "P1.M2.T1.S1"]))["replaced"] == ["P2"]
    assert shed.statuses() == before | {"P2.M1.T1.S1": "Planned", "P2.M1.T1.S2": "Planned"}
    assert shed.titled("Step 2").dependencies == ["P2.M1.T1.S1", "P1.M2.T1.S1"]


@pytest.mark.parametrize("touch", [["mark", LIST, "done"], ["edit", LIST, "--title", "Mine"], ["add", "Mine"]])
def test_touched_work_is_replaced_only_on_request(shed, touch):
    shed.json(*touch)
    shed.write("incoming", json.dumps(flat_backlog(1)))
    assert "--replace" in shed.error("import", "incoming")["hint"]
    before, count = shed.files(), len(shed.statuses())
    foretold = shed.json("import", "incoming", "--replace", "--dry-run")["changes"]
    assert {"removed", "changed"} <= {change["kind"] for change in foretold} and shed.files() == before
    shed.json("import", "incoming", "--append")
    assert len(shed.statuses()) == count + 1
    shed.json("import", "incoming", "--replace")
    assert shed.statuses() == {LIST: "Planned"} and shed.codes() == []


def test_every_problem_is_listed_with_its_place(shed):
    document = flat_backlog(5, S3=["P9"], S4=["P1.M1.T1.S5"], S5=["P1.M1.T1.S4"])
    subtasks = document["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"]
    subtasks[0] |= {"story_points": 40, "status": "soonish"}
    del subtasks[1]["title"]
    shed.write("incoming", json.dumps(document))
    message = shed.error("import", "incoming")["message"]
    for words in (
        "subtasks[0].story_points (P1.M1.T1.S1)",
        "soonish",
        "subtasks[1].title",
        "S3 depends on P9",
        "S4 -> P1.M1.T1.S5",
    ):
        assert words in message


@pytest.mark.parametrize(
    "text",
    ["", "Sorry, I cannot.", '{"backlog": [', '{"a": 1}', '{"backlog": []}', '{"backlog": [1]}', '{"tasks": [{}]}'],
)
def test_what_is_no_plan_changes_nothing(shed, text):
    shed.write("incoming", text)
    assert "incoming" in shed.error("import", "incoming")["message"]


def test_task_master(shed):
    tasks = [
        {"id": 1, "title": "Alone", "status": "done", "dependencies": [99], "testStrategy": "Run it"},
        {
            "id": "2",
            "title": "Parent",
            "status": "done",
            "dependencies": [1],
            "subtasks": [
                {"id": 1, "title": "A", "status": "review"},
                {"id": 2, "title": "B", "status": "deferred", "dependencies": [1, 3]},
                {"id": 2, "title": "C", "status": "cancelled", "dependencies": ["2.2"]},
            ],
        },
        {"id": 3, "title": "Last", "status": "pending"},
    ]
    mended = " ".join(import_text(shed, {"master": {"tasks": tasks}, "other": {"tasks": []}})["mended"])
    assert [(item.title, item.status, item.dependencies) for item in shed.backlog().subtasks()] == [
        ("Alone", "Complete", []),
        ("A", "Implementing", [LIST]),
        ("B", "Planned", ["P1.M1.T2.S1", "P1.M1.T3.S1", LIST]),
        ("C", "Obsolete", ["P1.M1.T2.S2", LIST]),
        ("Last", "Planned", []),
    ]
    assert all(words in mended for words in ("99", "2.2 is repeated", "Task 2 is done", "'other'"))
    assert [entry["title"] for entry in shed.json("status")["on_hold"]] == ["B"]


def test_spec_kit(empty):
    empty.write("PRD.md", "# S\n## Stories\n### User Story 1 - Pay\nPay by card.\n")
    empty.json("start")
    text = (
        "# Tasks\n## Phase 1: Setup\n- [X] T001 Scaffold\n## Phase 2: Pay\n### Tests\n- [ ] T002 [P] [US1] "
        "Form (depends on T001)\n"
    )
    assert import_text(empty, text)["format"] == "spec-kit"
    first, second = empty.backlog().subtasks()
    assert (first.status, second.id, second.title[:9], second.dependencies, second.selectors) == (
        "Complete",
        "P2.M1.T1.S1",
        "T002 Form",
        [LIST],
        ["h3.0"],
    )


def test_kiro_links_to_single_criteria(empty):
    empty.write(
        "PRD.md",
        "# R\n## Requirements\n### Requirement 1\nPay.\n#### Acceptance Criteria\n1. WHEN paid THEN "
        "thank\n2. WHEN refused THEN retry\n",
    )
    empty.json("start")
    text = (
        "# Plan\n- [ ] 1. Pay\n- [-] 1.1 Thanks\n  - _Requirements: 1.1_\n- [ ]* 1.2 Retry\n  - "
        "_Requirements: 1.2_\n- [x] 2. Ship\n"
    )
    assert import_text(empty, text)["format"] == "kiro"
    assert empty.statuses() == {LIST: "Implementing", BORROW: "Planned", "P1.M2.T1.S1": "Complete"}
    assert empty.revise("THEN retry", "THEN stop")["affected"] == [BORROW]


@needs_corpus
def test_every_real_task_list_imports_whole(empty):
    for path in sample(sorted(CORPUS.glob("specs/**/tasks.md")), every=3):
        text = path.read_text("utf-8")
        spec = next((other for other in path.parent.glob("*.md") if other != path), path)
        empty.write("PRD.md", spec.read_bytes())
        empty.json("start")
        result = import_text(empty, text, "--replace")
        titles = " ".join(item.title for item in empty.backlog().walk())
        boxes = re.findall(r"^\s*- \[(.)\]\*? (?:T\d+|[\d.]+) (?:\[\w+\] )*([\w ]{1,25})", text, re.M)
        assert boxes and all(words.strip() in titles for _, words in boxes)
        assert list(empty.statuses().values()).count("Complete") == sum(box in "xX" for box, _ in boxes)
        assert result["format"] == path.relative_to(CORPUS).parts[1]


def test_exports_keep_titles_as_text(shed):
    shed.json("edit", LIST, "--title", '=1+1, "x"] --> <b>[y](z)', "--depends-on", BORROW)
    rows = list(csv.DictReader(io.StringIO(shed.run("export", "--format", "csv").out)))
    assert rows[3]["title"] == '\'=1+1, "x"] --> <b>[y](z)' and len(rows) == len(shed.backlog().items)
    mermaid = shed.run("export", "--format", "mermaid").out
    assert re.search(r'^  n3\["[^"<>\[\]]*"\]$', mermaid, re.M) and "n4 -.-> n3" in mermaid
    assert r"\<b\>\[y\](z)" in shed.run("export").out
    assert json.loads(shed.run("export", "--format", "json").out) == shed.backlog().document


def test_an_export_never_overwrites_what_is_protected(shed):
    for name in ("PRD.md", shed.session() / "tasks.json"):
        assert shed.error("export", "--output", name)["code"] == "protected"
    assert shed.json("export", "-o", "out/plan.md")["text"] == shed.read("out/plan.md")


@pytest.mark.parametrize(
    ("report", "titles"),
    [
        (
            "# R\n## Overview\nHi.\n## Critical Issues\nNone.\n## Minor\n### Issue 1: Slow\n#### "
            "Steps\n1. Go\n### Issue 2: Ugly\n",
            ["Issue 1: Slow", "Issue 2: Ugly"],
        ),
        ("# Bugs\n- Crash on save\n- Typo\n", ["Crash on save", "Typo"]),
        (
            "# R\n## Crash\nIt dies.\n### Expected\nNot to.\n## Typo\nTeh.\n## Summary\nTwo.\n## Passed\n- Login\n",
            ["Crash", "Typo"],
        ),
        ("# Crash on save\n## Steps to reproduce\n1. Save\n## Expected\nA file.\n", ["Crash on save"]),
        ("It crashes.\n", ["It crashes"]),
    ],
)
def test_a_bugfix_has_a_task_for_each_bug_and_comes_first(shed, report, titles):
    shed.write("report.md", report)
    loaded = shed.json("bugfix", "report.md")
    assert [bug["title"] for bug in loaded["bugs"]] == titles
    assert shed.json("bugfix", "report.md")["action"] == "resumed"
    assert shed.json("next")["item"]["id"] == f"001/bugfix/001/{LIST}"
    assert shed.json("show", f"001/bugfix/001/{LIST}")["prd"]
    shed.json("mark", "001/bugfix/001/P1", "done")
    assert shed.json("next")["item"]["id"] == LIST and shed.codes() == []


def test_a_box_with_any_mark_is_imported(empty):
    empty.write("PRD.md", "# Studio\n\nA studio.\n")
    empty.json("start")
    empty.write("tasks.md", "## 1. Build\n\n- [/] 1.1 Kilns\n- [?] 1.2 Clay\n")
    empty.json("import", "tasks.md")
    assert [item.status for item in empty.backlog().subtasks()] == ["Implementing", "Planned"]
