"""A breakdown that says that some of the work is built."""

import json

import pytest

from tests.runner.scripted import posix_only


@pytest.fixture
def built(shed):
    for name in ("src/tools.py", "tests/test_tools.py", "Makefile", "my docs/read me.md"):
        shed.write(name, "one\ntwo\n")
    return shed


def write_answer(project, evidence, name="../answer.json", status="Complete"):
    task = {"title": "T", "subtasks": [{"title": "List", "status": status, "evidence": evidence}]}
    backlog = [{"title": "P", "milestones": [{"title": "M", "tasks": [task]}]}]
    return project.write(name, json.dumps({"backlog": backlog}))


@pytest.mark.parametrize(
    "evidence",
    [
        ["src/tools.py:1-2", "tests/test_tools.py::test_list"],
        ["my docs/read me.md:2"],
        "src/tools.py, tests/",
        "The Makefile builds it.",
        "See `my docs/read me.md` and/or `Tools.list()` (src/tools.py:2), e.g. GET /tools.json in Node.js v1.2.",
    ],
)
def test_evidence_is_a_list_or_a_text_and_reaches_the_brief(built, evidence):
    built.json("import", write_answer(built, evidence))
    (subtask,) = built.backlog().subtasks()
    listed = evidence if isinstance(evidence, list) else [evidence]
    assert subtask.status == "Complete" and all(text in subtask.text for text in listed) and built.codes() == []


@pytest.mark.parametrize(
    ("evidence", "problem"),
    [
        (["src/tools.py", "src/loans.py"], "src/loans.py is not in the code"),
        (["src/tools.py", "src/loans"], "src/loans is not in the code"),
        (["src/tools.py", "Dockerfile"], "Dockerfile is not in the code"),
        (["src/tools.py", "/etc/app.py"], "outside the code"),
        (["src/tools.py:3"], "ends at line 2"),
        ("It is in src/tools.py, and tested in (test_loans.py).", "test_loans.py is not in the code"),
        ("src/tools.py and `pytest tests/test_loans.py::test_it`", "tests/test_loans.py is not in the code"),
        ("PRD.md:3", "plan or the PRD"),
        ("I saw it, and the tests pass", "names no file"),
        ([7], "evidence[0]: Input should be a valid string"),
    ],
)
def test_import_refuses_invented_evidence_and_changes_nothing(built, evidence, problem):
    before = built.files()
    assert problem in built.error("import", write_answer(built, evidence))["message"] and built.files() == before


def test_import_asks_for_no_evidence(built):
    assert built.json("import", write_answer(built, "N/A", status="Planned"))["subtasks"] == 1
    assert built.json("import", write_answer(built, None), "--replace")["subtasks"] == 1


@posix_only
@pytest.mark.parametrize(("evidence", "problem"), [(None, "has no evidence"), (["gone.py"], "gone.py is not in")])
def test_bad_evidence_goes_back_to_the_agent(built, evidence, problem):
    write_answer(built, evidence, "../bad.json")
    write_answer(built, ["src/tools.py:2"], "../good.json")
    before = built.files()
    assert problem in built.error("breakdown", "--existing", "--command", "cat ../bad.json")["message"]
    assert built.files() == before
    agent = f"if grep -q '{problem}'; then cat ../good.json; else cat ../bad.json; fi"
    built.json("breakdown", "--existing", "--command", agent)
    assert "src/tools.py:2" in built.backlog().subtasks()[0].text
