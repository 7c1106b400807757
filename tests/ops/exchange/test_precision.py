import json
import re

import pytest

from tests.sandbox import BORROW, LIST, PRD, RATE


def answer(project, subtasks, *options, **rest):
    nested = [{"title": "P", "milestones": [{"title": "M", "tasks": [{"title": "T", "subtasks": subtasks}]}]}]
    project.write("answer.json", json.dumps({"backlog": nested if subtasks else [], **rest}))
    return project.json("import", "answer.json", *options)


def without(label):
    return re.sub(rf"- \*\*{label}.*\n", "", PRD)


def test_every_requirement_has_a_handle_that_an_answer_can_link_to(empty):
    text = "# S\n\n## Features\n\n- Book a kiln.\n- FR-2: Weigh the clay.\n- Mix a glaze.\n"
    empty.write("PRD.md", text)
    empty.json("start")
    handles = re.findall(r"Handle `(.+?)`", empty.json("breakdown")["prompt"])
    assert handles == ["line.5", "FR-2", "line.7"]
    answer(empty, [{"title": f"Step {handle[-1]}", "prd_selectors": [handle]} for handle in handles])
    assert empty.revise("- Mix a glaze.\n", "")["affected"] == [RATE]


def test_a_section_link_is_narrowed_to_the_requirement_that_the_subtask_names(shed):
    answer(shed, [{"title": f"Build {label}", "prd_selectors": ["h2.1"]} for label in ("FR-001", "FR-002")])
    assert "FR-003" in [entry["title"][:6] for entry in shed.json("trace", "--check", code=1)["uncovered"]]
    shed.json("mark", LIST, "done")
    shed.write("PRD.md", without("FR-002"))
    assert shed.json("start")["new_work"] == [] and shed.statuses()[BORROW] == "Obsolete"


def test_in_a_delta_the_prompt_shows_finished_work_and_the_answer_may_need_none(shed):
    shed.json("mark", BORROW, "done", "--note", "The limit is a setting")
    shed.revise("7 days", "9 days")
    assert "The limit is a setting" in shed.json("breakdown")["prompt"]
    imported = answer(shed, [], no_work=[{"change": 1, "reason": "It is set already."}])
    assert imported["replaced"] == ["P2"] and "set already" in str(shed.json("note", "--list")["notes"])


def test_a_merge_keeps_progress_and_takes_in_what_the_code_has(shed):
    assert "evidence" in shed.json("breakdown", "--existing")["prompt"].partition("## JSON")[0]
    shed.json("mark", BORROW, "done", "--note", "In loans.py")
    shed.write("tools.py", "TOOLS = []\n")
    subtasks = [
        {"title": "List", "status": "Complete", "evidence": "tools.py", "prd_selectors": ["FR-001"]},
        {"title": "Borrow", "prd_selectors": ["FR-002"]},
        {"title": "Rate", "prd_selectors": ["FR-003"]},
    ]
    answer(shed, subtasks, "--merge")
    found = shed.backlog().subtasks()
    assert [(item.id[:2], item.status) for item in found] == [
        ("P1", "Complete"),
        *[("P2", "Complete")] * 2,
        ("P2", "Planned"),
    ]
    assert "tools.py" in found[1].text and shed.json("show", BORROW)["notes"] and shed.codes() == []
    shed.json("undo")
    assert len(shed.backlog().subtasks()) == 5


KIRO = (
    "# R\n## Requirements\n### Requirement 1\nAs a potter, I want kilns.\n"
    "#### Acceptance Criteria\n1. It SHALL book\n2. It SHALL fire\n3. It SHALL cool\n"
)


@pytest.mark.parametrize(
    ("stated", "count"),
    [
        ("**Validates: Requirements 1.1**", 1),
        ("_Requirements: 1.1, 1.3_", 2),
        ("(Req 1.1-1.3)", 3),
        ("**Requirements**: 1.2", 1),
    ],
)
def test_a_link_is_read_under_any_label(empty, stated, count):
    empty.write("PRD.md", KIRO)
    empty.json("start")
    empty.write("tasks.md", f"- [ ] 1.1 Kilns {stated}\n")
    empty.json("import", "tasks.md")
    assert len(empty.json("show", LIST)["prd"]) == count


@pytest.mark.parametrize(
    ("stated", "count"),
    [
        ("**Depends on:** 1, 2", 3),
        ("\n  - _Dependencies: Task 1_", 1),
        ("(blocked by 2.1–2.2)", 2),
        ("after task 1", 1),
        ("after 2 retries", 0),
        ('\n\n```json\n{"waves": [["1"], ["2.1", "2.2"], ["3"]]}\n```', 2),
        ('\n\n```json\n{"waves": [{"id": 0, "tasks": ["1"]}, {"id": 1, "tasks": ["3"]}]}\n```', 1),
    ],
)
def test_an_order_is_read_however_it_is_stated(shed, stated, count):
    shed.write(
        "tasks.md", f"- [ ] 1. Store\n- [ ] 2. Serve\n  - [ ] 2.1 Read\n  - [ ] 2.2 Write\n- [ ] 3. Check {stated}\n"
    )
    shed.json("import", "tasks.md")
    assert len(shed.backlog().subtasks()[-1].dependencies) == count


def test_what_is_not_understood_is_listed(shed):
    shed.write("tasks.md", "- [ ] 1. Store. Depends on the weather\n\n## Order\n\nDo the hard parts first.\n")
    mended = " ".join(shed.json("import", "tasks.md")["mended"])
    assert "the weather" in mended and "“Order”" in mended


def test_work_for_one_rule_is_linked_to_that_rule_alone(shed):
    shed.revise(PRD, f"{PRD}\n## Constraints\n\n- NFR-1: Pages are small.\n- NFR-2: Dates are UTC.\n")
    answer(shed, [{"title": f"Uphold {label}", "prd_selectors": ["h2.4"]} for label in ("NFR-1", "NFR-2")], "--replace")
    shed.json("mark", LIST, "done")
    assert shed.revise("- NFR-2: Dates are UTC.\n", "")["new_work"] == [] and shed.statuses()[BORROW] == "Obsolete"
