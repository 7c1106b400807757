"""`review` with a person, or an agent in a chat, as the reviewer."""

import json

import pytest

from tests.runner.reviewing import PRD, answer, reviewer_command, reviews, shed
from tests.runner.scripted import ONE, TWO, posix_only

ALL_MET = {"FR_001": True, "FR_002": True, "NFR_001": True, "background": None}


@pytest.fixture
def built(empty):
    project = shed(empty)
    for name, text in ((ONE, "seven days\n"), (TWO, "by mail\n")):
        project.write(f"{name}.txt", text)
        project.json("mark", name, "done")
        project.commit()
    return project


def give(project, text, *subject, code=0):
    return project.json("review", *subject, "--answer", project.write("../answer.json", text), code=code)


def open_bugs(project):
    return [bug["id"] for bug in project.json("status")["open_bugs"]]


def test_the_product_is_judged_on_finished_work_rules_and_unplanned_text(empty):
    project = shed(empty)
    project.json("mark", ONE, "done")
    before = project.files()
    result = project.json("review")
    assert result["keys"] == ["background", "FR-001", "NFR-001"] and project.files() == before
    assert "Selling" not in result["prompt"] and "still to be built" in result["prompt"]


def test_work_that_a_person_dropped_is_not_asked_for_again(built):
    built.json("mark", TWO, "obsolete")
    assert "FR-002" not in built.json("review")["keys"]


def test_a_subtask_is_judged_on_its_own_commits(built):
    result = built.json("review", ONE)
    assert result["keys"] == ["FR-001", "NFR-001"] and "+seven days" in result["prompt"]
    assert "by mail" not in result["prompt"]
    assert (
        f"{TWO}.txt" in give(built, answer(FR_001=(True, f"{TWO}.txt"), NFR_001=None), ONE, code=1)["error"]["message"]
    )
    give(built, answer(FR_001=(True, f"{ONE}.txt:1"), NFR_001=None), ONE, "--as", "ada")
    proof = built.json("show", ONE)["proof"]
    assert (proof["state"], proof["evidence"], proof["review"]["by"]) == ("unchecked", ["review"], "ada")


def test_open_siblings_are_listed_and_open_work_gets_the_reason_instead_of_a_bug(empty):
    project = shed(empty)
    project.json("add", "Show the due date", "--to", "P1.M1.T1", "--link", "FR-001")
    project.json("mark", ONE, "implementing")
    project.write("loans.py", "DAYS = 0\n")
    prompt = project.json("review", ONE)["prompt"]
    assert "- P1.M1.T1.S3 Show the due date" in prompt and "+DAYS = 0" in prompt
    assert give(project, answer(FR_001=False, NFR_001=None), ONE, code=1)["bugs"] == []
    assert "FR-001 not met: about FR-001" in project.json("brief", ONE)["text"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Looks good to me.", "no whole JSON"),
        (answer(FR_001=True), "FR-002: it has no verdict"),
        (answer(**ALL_MET | {"FR_001": (True,)}), "needs evidence"),
        (answer(**ALL_MET | {"FR_001": (True, "nowhere.py")}), "nowhere.py"),
        (answer(**ALL_MET | {"FR_001": (False, "seed.txt:9")}), "seed.txt"),
        (answer(**ALL_MET | {"FR_001": (True, "PRD.md")}), "PRD.md"),
        (answer(**ALL_MET | {"FR_001": "yes"}), "true, false or null"),
        (answer(**ALL_MET, fr_1=False), "disagree"),
    ],
)
def test_a_bad_answer_changes_nothing(built, text, cause):
    assert cause in built.error("review", "--answer", built.write("../answer.json", text))["message"]


@pytest.mark.parametrize(
    "form", ["Here it is:\n```json\n{}\n```\nThanks.", "\ufeff{}\r\n", '{{"verdicts": []}} No: {}']
)
def test_an_answer_may_stand_among_words_and_other_keys_are_ignored(built, form):
    result = give(built, form.format(answer(**ALL_MET, FR_099=(True, "nowhere.py"))))
    assert [verdict["met"] for verdict in result["verdicts"]] == [None, True, True, True] and not result["unclear"]


def test_an_unmet_key_has_one_open_bug_and_a_new_one_after_that_is_finished(built):
    text = answer(**ALL_MET | {"FR_002": False}).replace("about FR-002", "No mail goes out.\\n## Issue 2: nor this")
    (bug,) = give(built, text, code=1)["bugs"]
    assert give(built, text, code=1)["bugs"] == open_bugs(built) == [bug]
    brief = built.json("brief", bug)["text"]
    assert "No mail goes out" in brief and "Remind the borrower" in brief
    assert built.json("review", bug)["keys"] == ["FR-002", "NFR-001"]
    assert "not met" in built.run("show", TWO).out and "review" not in built.json("show", TWO)["proof"]["evidence"]
    built.json("mark", bug, "done")
    assert give(built, text, code=1)["bugs"] not in ([], [bug]) and built.codes() == []


def test_a_verdict_is_out_of_date_once_its_requirement_is_edited(built):
    give(built, answer(**ALL_MET))
    built.revise("7 days", "14 days")
    stale = {key: built.json("trace", key)["verdicts"][0]["out_of_date"] for key in ("FR-001", "FR-002", "NFR-001")}
    assert stale == {"FR-001": True, "FR-002": False, "NFR-001": False}
    assert all("out of date" in built.run(*words).out for words in (["trace"], ["trace", "FR-001"], ["show", ONE]))
    built.json("report")
    assert "out of date" in built.read("planner-report.html")


def test_a_builder_gives_no_verdicts(built):
    given = built.write("../answer.json", answer(**ALL_MET))
    assert built.error("review", "--answer", given, "--role", "builder")["code"] == "role-refused"


def test_a_long_prd_goes_in_parts(empty):
    features = "".join(f"- **FR-{number}**: Print form w{number}x of y{number}z.\n" for number in range(1, 71))
    project = shed(empty, prd=f"# Shed\n\n## Features\n\n{features}")
    project.json("mark", "P1", "done")
    judged = []
    for left in (2, 1, 0):
        asked = project.json("review")
        judged += asked["keys"]
        assert asked["parts_left"] == give(project, answer(**dict.fromkeys(asked["keys"], True)))["parts_left"] == left
    assert judged == [f"FR-{number}" for number in range(1, 71)]


def test_with_all_work_open_there_is_nothing_to_judge(empty):
    project = shed(empty, prd="# Shed\n\n## Features\n\n- Lend a tool for 7 days.\n")
    assert project.json("review", code=3)["keys"] == []
    project.json("mark", ONE, "done")
    assert project.json("review")["keys"] == [ONE]


def test_it_works_outside_git(empty):
    empty.write("PRD.md", "# Shed\n\n## Features\n\n- **FR-001**: Lend a tool for 7 days.\n")
    empty.write("seed.txt", "one\n")
    empty.json("start")
    empty.json("mark", ONE, "done")
    assert give(empty, answer(FR_001=True), ONE)["ok"] and give(empty, answer(FR_001=True))["ok"]


@posix_only
def test_an_agent_judges_a_copy_and_gets_a_bad_answer_back_twice(built):
    built.write("draft.txt", "mine")
    script = (
        'test -f draft.txt && test "$PLANNER_ROLE" = validator && rm draft.txt; touch new.txt; PROOF=new.txt answer'
    )
    error = built.error("review", "--command", reviewer_command(built, script))
    assert reviews(built) == ["all"] * 3 and "new.txt" in error["message"] and "refused" in built.read("../prompt.all")
    assert built.git("status", "--porcelain").stdout == "?? draft.txt\n"
    result = built.json("review", "--command", reviewer_command(built, "PROOF=draft.txt answer NFR-001=false"), code=1)
    assert (result["unmet"], result["verdicts"][0]["by"]) == (["NFR-001"], "reviewer-agent")


@posix_only
def test_print_starts_no_named_reviewer(empty):
    project = shed(empty, "answer")
    assert project.json("review", "--print")["prompt"] and reviews(project) == []
    assert project.json("review")["verdicts"] and reviews(project) == ["all"]


def test_existing_work_needs_tracked_code_and_proves_nothing(empty):
    project = shed(empty)
    project.write("untracked.py", "")
    for path in ("untracked.py", "nowhere.py", "PRD.md", "plan"):
        assert project.error("mark", ONE, "done", "--existing", path)["code"] == "no-such-code"
    assert project.error("mark", ONE, "planned", "--existing", "seed.txt", code=2)
    project.json("verify", ONE)
    project.json("mark", ONE, "done", "--existing", "./seed.txt")
    proof = project.json("show", ONE)["proof"]
    assert (proof["state"], proof["existing"]) == ("unchecked", ["seed.txt"])


def test_the_mcp_tool_gives_the_prompt_and_takes_the_answer(built):
    from planner.agents.tools import Tools

    built.write("PRD.md", PRD.replace("7 days", "14 days"))
    asked = Tools("builder").review(project=str(built.root))
    assert "FR-002" in asked["keys"] and "PRD.md has changed" in asked["warnings"][0]
    assert Tools("validator").review(answer=json.loads(answer(**ALL_MET)), project=str(built.root))["ok"]


def test_a_report_that_opens_with_an_id_cites_that_requirement(built):
    (bug,) = built.json("bugfix", built.write("../bug.md", "FR-001 is broken: it lends for 8 days.\n"))["bugs"]
    assert built.json("review", bug["id"])["keys"] == ["FR-001", "NFR-001"]


def test_keys_that_differ_only_in_hyphens_get_a_verdict_each(empty):
    sections = "## Background\n\nNeighbours share tools.\n\n### Set up\n\nIt was a barn.\n\n### Setup\n\nIt is red.\n"
    project = shed(empty, prd=f"# Shed\n\n{sections}\n## Features\n\n- **FR-001**: Lend a tool for 7 days.\n")
    _, first, second = project.json("review")["keys"]
    result = give(project, answer(**{"background": None, first: False, second: None}), code=1)
    assert result["unmet"] == ["set-up"]


def test_text_that_shares_its_subtask_goes_by_its_heading(empty):
    sections = "## Background\n\nNeighbours share tools.\n\n## Glossary\n\nA loan is a tool that is out.\n"
    project = shed(empty, prd=f"# Shed\n\n{sections}\n## Features\n\n- Lend a tool for 7 days.\n")
    project.json("add", "Write the guide", "--to", "P1.M1.T1", "--link", "h2.0", "--link", "h2.1")
    project.json("mark", "P1", "done")
    assert project.json("review")["keys"] == ["background", "glossary", ONE]


def test_a_table_that_repeats_the_ids_does_not_have_them_judged_twice(empty):
    rows = "| Requirement | Status |\n|---|---|\n| FR-001 | Pending |\n| FR-002 | Pending |"
    project = shed(empty, prd=f"{PRD}\n## Traceability\n\n{rows}\n")
    project.json("mark", "P1", "done")
    assert project.json("review")["keys"] == ["background", "FR-001", "FR-002", "NFR-001", "traceability"]


def test_trace_says_when_a_verdict_covers_only_one_subtask(built):
    built.json("add", "Show the due date", "--to", "P1.M1.T1", "--link", "FR-001")
    give(built, answer(FR_001=True, NFR_001=None), ONE)
    assert f"; met for {ONE}" in built.run("trace").out


def test_it_warns_that_an_edit_to_the_prd_is_not_yet_judged(built):
    assert built.json("review")["warnings"] == []
    built.write("PRD.md", PRD.replace("7 days", "14 days"))
    assert "PRD.md has changed" in give(built, answer(**ALL_MET))["warnings"][0]
    assert "planner start" in built.run("review").out


@posix_only
def test_what_a_reviewer_spent_is_shown_and_recorded(built, monkeypatch):
    reply = {"type": "result", "result": answer(**ALL_MET), "usage": {"input_tokens": 120}, "total_cost_usd": 0.5}
    built.write("../bin/reply", json.dumps(reply))
    folder = built.root.parent / "bin"
    built.write("../bin/claude", f"#!/bin/sh\ncat > /dev/null; cat {folder}/reply\n")
    (folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    assert "120 tokens, $0.50" in built.run("review", "--with", "claude").out
    assert built.json("log")["entries"][0]["tokens"] == 120


def test_work_that_was_imported_as_finished_gets_the_verdict_on_the_product(empty):
    project = shed(empty)
    project.json("import", project.write("../tasks.md", "- [x] FR-001: Lend a tool for 7 days\n"), "--replace")
    keys = project.json("review", "--print")["keys"]
    give(project, answer(**dict.fromkeys(keys, True)))
    assert project.json("show", "FR-001")["proof"]["evidence"] == ["review"]
