import os

import pytest

from planner.services.proof.judged_code import JudgedCode
from planner.store import git
from planner.store.project import find_project
from tests.sandbox import PRD, Sandbox


def judged(sandbox, *, committed):
    project = find_project(sandbox.root)
    return JudgedCode(project, project.commit if committed else None)


@pytest.fixture(params=["a commit", "working files", "no git"])
def code(empty, request):
    empty.write("PRD.md", f"{PRD}\n@parts/more.md\n")
    empty.write("parts/more.md", "## More\n\n- Sharpen a saw.\n")
    empty.write("src/shed/loans.py", "one\ntwo\nthree")
    empty.write("src/plan/route.py", "one\n")
    empty.write("my notes é.txt", "one\n")
    empty.write("../outside.py", "one\n")
    empty.json("start")
    if request.param != "no git":
        empty.commit()
    return judged(empty, committed=request.param == "a commit")


def test_the_usual_ways_to_cite_a_file_are_evidence(code, empty):
    places = ["", ":3", ":1-3", "#L2", "#L1-L3", ":2:80", "::test_it", "::Case::test_it[a:9]"]
    paths = ["./src/shed/loans.py", "src\\shed\\loans.py:2", " `src/shed/loans.py:2` ", "`src/shed/loans.py`:2"]
    others = ["src", "src/shed/", "src/plan/route.py", "my notes é.txt:1", f"{empty.root}/src/shed/loans.py:1"]
    cited = [*(f"src/shed/loans.py{place}" for place in places), *paths, *others]
    assert {reference: code.fault_in(reference) for reference in cited} == dict.fromkeys(cited)


def test_each_fault_is_said_in_words(code, empty):
    faults = {
        "src/made_up.py:3": "src/made_up.py is not in the code",
        "src/sh": "not in the code",
        "src/*": "not in the code",
        "a\0b": "not in the code",
        "src/shed/loans.py:4": "ends at line 3",
        "src/shed/loans.py:2-4": "ends at line 3",
        "src/shed/loans.py:4:1": "ends at line 3",
        "src/shed/loans.py:0": "count from 1",
        "src/shed/loans.py:3-2": "ends before it begins",
        "src:1": "is a folder",
        "src/../../outside.py": "outside the code",
        str(empty.root.parent / "outside.py"): "outside the code",
        "PRD.md:1": "plan or the PRD",
        "parts/more.md": "plan or the PRD",
        "parts": "not in the code",
        "plan": "plan or the PRD",
        f"plan/{empty.session().name}/tasks.json": "plan or the PRD",
        ".git/HEAD": "not in the code",
        ".planner": "not in the code",
        ".": "Name a file",
        "``": "names no file",
    }
    assert [cited for cited, words in faults.items() if words not in (code.fault_in(cited) or "")] == []


def test_a_commit_is_judged_as_it_was_and_working_files_as_git_would_commit_them(shed):
    shed.write("old.py", "one\n")
    shed.write("grown.py", "one\n")
    shed.write(".gitignore", "ignored.py\n")
    shed.commit()
    (shed.root / "old.py").unlink()
    for name in ("grown.py", "new.py", "ignored.py"):
        shed.write(name, "one\ntwo\n")
    cited = ["old.py", "grown.py:2", "new.py", "ignored.py"]
    for committed, found in ((True, ["old.py"]), (False, ["grown.py:2", "new.py"])):
        code = judged(shed, committed=committed)
        assert [reference for reference in cited if not code.fault_in(reference)] == found


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
@pytest.mark.parametrize("committed", [True, False])
def test_a_name_may_hold_a_colon_and_a_link_has_no_lines_of_its_target(shed, committed):
    shed.write("at:12", "one\ntwo\n")
    (shed.root / "link").symlink_to(shed.write("../outside.py", "one\ntwo\n"))
    shed.commit()
    code = judged(shed, committed=committed)
    assert (code.fault_in("at:12"), code.fault_in("at:12:2")) == (None, None)
    assert "ends at line 2" in code.fault_in("at:12:3") and "ends at line 1" in code.fault_in("link:2")


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("settings", "found"), [("inherit = true", ["top.py:1", "billing/fees.py:1"]), ("", ["fees.py:1"])]
)
def test_paths_are_from_the_root_of_the_code(empty, committed, settings, found):
    for name in ("top.py", "billing/fees.py", "billing/PRD.md"):
        empty.write(name, PRD)
    empty.write("billing/planner.toml", settings)
    empty.commit()
    billing = Sandbox(empty.root / "billing")
    billing.json("start")
    empty.commit()
    code = judged(billing, committed=committed)
    cited = ["top.py:1", "../top.py", "billing/fees.py:1", "fees.py:1", "billing/PRD.md", "PRD.md", "billing/plan"]
    assert [reference for reference in cited if not code.fault_in(reference)] == found


def test_git_is_asked_once_for_the_list_and_once_for_a_file_whose_lines_are_cited(shed, monkeypatch):
    for number in range(20):
        shed.write(f"src/{number}.py", "line\n" * 20)
    shed.commit()
    code, asked, run_git = judged(shed, committed=True), [], git.run_git
    monkeypatch.setattr(git, "run_git", lambda *words, **rest: asked.append(words[1]) or run_git(*words, **rest))
    faults = [code.fault_in(cited) for number in range(20) for cited in (f"src/{number}.py", f"src/0.py:{number + 1}")]
    assert not any(faults) and asked == ["ls-tree", "cat-file"]
