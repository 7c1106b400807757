"""Proof follows the change."""

import json
import re
import shutil

import pytest

from tests.runner.scripted import BUILD, ONE, TWO, build_once, either_mode, hook, posix_only, prepare, run, some_cases
from tests.sandbox import BORROW, LIST, PRD
from tests.system.depth import exhaustive_only

pytestmark = [posix_only, exhaustive_only]
LINES = "".join(f"line {number}\n" for number in range(12))
EDIT = "echo $PLANNER_ITEM >> código.txt"
LISTING = "- **FR-001**: A member can list a tool with a photo.\n"


def state(project, item=ONE):
    return project.json("show", item)["proof"]["state"]


def lapses(project):
    return [warning for warning in project.json("status")["warnings"] if "no longer proved" in warning]


def revert(project, commit="HEAD"):
    """Takes the code back, and leaves the plan."""
    project.git("revert", "-n", commit, check=False)
    project.git("checkout", "HEAD", "--", "plan")
    project.commit("Take it out")


def amend(project, text, name="código.txt"):
    project.write(name, text)
    project.git("commit", "-a", "--amend", "--no-edit")


def head(project):
    return project.git("rev-parse", "HEAD").stdout.strip()


def rebase(project, name="notes.txt", text="x\n"):
    project.git("switch", "base")
    project.write(name, text)
    project.commit()
    project.git("switch", "main")
    project.git("rebase", "base")


def follow(project, warning, command):
    project.json(*re.search(f"`planner ({command} [^`]*)`", warning)[1].split())


def with_a_base_branch(project):
    project.write("código.txt", LINES)
    prepare(project, 2, ["true"], S2=[ONE])
    project.git("branch", "base")
    return project


@pytest.fixture
def project(empty):
    return build_once(empty, "with a base branch", lambda: with_a_base_branch(empty))


@pytest.fixture
def edited(empty):
    """That project, once a run has landed an edit for its first subtask."""
    return build_once(empty, "edited", lambda: run(with_a_base_branch(empty), EDIT, "--max", 1))


@pytest.fixture
def drafted(empty):
    empty.write("PRD.md", PRD)
    empty.write("planner.toml", 'checks = ["true"]\n')
    empty.commit()
    empty.json("start")
    empty.commit()
    return empty


@either_mode
def test_an_amend_lapses_until_verified_and_the_cure_outlasts_a_rebase_but_no_second_amend(project, jobs):
    run(project, f"{EDIT}; planner mark $PLANNER_ITEM done", "--max", 1, "--jobs", jobs)
    rebase(project, "código.txt", f"first\n{LINES}")
    assert (state(project), lapses(project)) == ("proved", [])
    amend(project, f"first\n{LINES}other\n")
    proof = project.json("show", ONE)["proof"]
    assert (proof["state"], proof["evidence"]) == ("unchecked", []) and "amended" in proof["lapsed"]
    assert proof["lapsed"] in " ".join(project.run("show", ONE).out.split())
    assert ONE in project.json("show", "P1")["proof"]["lapsed"]
    follow(project, *lapses(project), "verify")
    project.git("commit", "-a", "--amend", "--no-edit")
    rebase(project)
    assert project.json("show", ONE)["proof"]["evidence"] == ["checks"] and not lapses(project)
    amend(project, f"first\n{LINES}third\n")
    assert state(project) == "unchecked" and len(lapses(project)) == 1


def test_a_revert_lapses_each_time_and_not_while_the_change_is_back(project):
    run(project, f"{EDIT}; printf 'a\\0b' > logo.png", "--max", 1)
    revert(project)
    assert "reverted" in lapses(project)[0]
    project.json("verify", ONE)
    project.commit()
    rebase(project)
    assert state(project) == "proved"
    project.git("revert", "-n", "HEAD~")
    project.write("more.txt", "besides\n")
    project.commit()
    project.edit("line 0", "zero", "código.txt")
    project.commit()
    assert (state(project), lapses(project)) == ("proved", [])
    project.edit(f"{ONE}\n", "", "código.txt")
    project.git("rm", "logo.png")
    project.commit()
    follow(project, *lapses(project), "mark")
    run(project, BUILD, "--max", 1)
    assert (state(project), lapses(project)) == ("proved", [])


def test_a_revert_is_known_though_its_diff_is_not_the_mirror_image(project):
    run(project, "sed -i.old -e '1{h;d;}' -e '2G' código.txt; rm *.old; " + EDIT, "--max", 1)
    revert(project)
    assert state(project) == "unchecked"


def test_later_work_on_the_same_lines_and_edits_of_the_prd_keep_the_proof(edited):
    amend(edited, edited.read("PRD.md") + "\n", "PRD.md")
    edited.write("código.txt", f"{LINES}other\n")
    edited.commit()
    assert state(edited) == "proved"


def test_a_squash_keeps_the_proof_until_one_of_its_changes_is_reverted(project):
    run(project, BUILD, "--max", 1)
    first = head(project)
    run(project, BUILD)
    project.git("reset", "--soft", "base")
    project.git("commit", "-C", first)
    assert (state(project), state(project, TWO)) == ("proved", "proved")
    project.git("rm", f"{TWO}.txt")
    project.commit()
    assert (state(project), state(project, TWO)) == ("proved", "unchecked")


@pytest.mark.parametrize("way", ["merge --squash", "cherry-pick", "rename", "code first", "shallow"])
def test_other_ways_to_move_a_change_keep_the_proof(edited, way):
    if way == "shallow":
        edited.git("clone", "--depth", 1, edited.root.as_uri(), "../clone")
        edited = type(edited)(edited.root.parent / "clone")
    elif way == "code first":
        rebase(edited, "código.txt", edited.read("código.txt"))
    else:
        edited.git("switch", "base")
        edited.git("mv", "código.txt", "code.txt")
        edited.commit()
        if way == "rename":
            edited.git("rebase", "base", "main")
        elif way == "cherry-pick":
            edited.git("cherry-pick", "main")
        else:
            edited.git("merge", "--squash", "main")
            edited.write("more.txt", "besides\n")
            edited.git("add", "-A")
            edited.git("commit", "--no-edit")
    assert (state(edited), lapses(edited)) == ("proved", [])


def test_neither_gits_settings_nor_the_cache_change_an_answer(project):
    run(project, f"{EDIT}; mv given.json moved.json", "--max", 1)
    settings = {"algorithm": "patience", "noprefix": "true", "external": "false", "renames": "copies", "context": "9"}
    for name, value in settings.items():
        project.git("config", f"diff.{name}", value)
    project.git("config", "core.quotepath", "false")
    project.git("config", "color.ui", "always")
    project.write(".git/info/attributes", "*.txt -diff\n")
    assert state(project) == "proved"
    revert(project)
    cold, warm = lapses(project), lapses(project)
    shutil.rmtree(next(project.root.glob(".git/planner/**/cache")))
    assert len(cold) == 1 and cold == warm == lapses(project)


def test_a_second_status_starts_no_git(edited, monkeypatch):
    revert(edited)
    said = lapses(edited)
    monkeypatch.setenv("PATH", "")
    assert said and lapses(edited) == said


@some_cases(
    ("script", "after_an_amend"), [("echo tidy > código.txt", "unchecked"), ("echo stamp >> código.txt", "proved")]
)
def test_what_a_hook_does_to_a_commit_is_no_amend(project, script, after_an_amend):
    hook(project, f"{script}; git add código.txt")
    run(project, EDIT, "--max", 1)
    assert state(project) == "proved"
    hook(project, "true")
    amend(project, "other\n")
    assert state(project) == after_an_amend


def test_a_persons_work_lapses_once_each_of_its_commits_is_reverted_in_a_later_session(drafted):
    drafted.json("mark", LIST, "implementing")
    commits = []
    for name in ("a.txt", "b.txt"):
        drafted.write(name, "made\n")
        drafted.commit()
        commits.append(head(drafted))
    drafted.json("verify", LIST)
    drafted.json("mark", LIST, "done")
    drafted.commit()
    drafted.revise("7 days", "9 days")
    drafted.commit()
    revert(drafted, commits[1])
    assert state(drafted, LIST) == "proved"
    revert(drafted, commits[0])
    follow(drafted, *lapses(drafted), "verify")
    assert (state(drafted, LIST), lapses(drafted)) == ("proved", [])


@some_cases("cure", ["verify", "mark"])
def test_a_reverted_bugfix_lapses(drafted, cure):
    (bug,) = drafted.json("bugfix", drafted.write("../bugs.md", "- It crashes.\n"))["bugs"]
    drafted.commit()
    (done,) = run(drafted, "echo mended > fix.txt", "--max", 1)["completed"]
    revert(drafted)
    assert done.startswith(bug["id"]) and state(drafted, done) == "unchecked"
    follow(drafted, *lapses(drafted), cure)
    assert not lapses(drafted)


@some_cases(("new", "title"), [("", "Retire"), (LISTING.replace("a photo", "3 photos"), "Update")])
def test_its_own_retirement_or_follow_up_is_no_cause_for_a_warning(drafted, new, title):
    run(drafted, "echo made > list.txt", "--max", 1)
    drafted.revise(LISTING, new)
    drafted.commit()
    run(drafted, "rm list.txt", "--scope", drafted.titled(title).id)
    assert (state(drafted, LIST), lapses(drafted)) == ("unchecked", [])


def test_the_page_says_why(edited):
    revert(edited)
    edited.json("report")
    assert edited.read("planner-report.html").count("its change was reverted by") > 1


def test_a_retired_requirements_own_checks_rest_until_it_returns(drafted):
    def ran(item):
        return [check["command"] for check in drafted.json("verify", item)["checks"]]

    drafted.write("planner.toml", 'checks = ["true"]\nrequire_proof = true\n')
    drafted.json("edit", LIST, "--check", "echo list")
    drafted.json("edit", BORROW, "--check", "echo borrow")
    assert ran(LIST) == ["true", "echo list"]
    drafted.json("mark", LIST, "done")
    drafted.revise(LISTING, "")
    retirement = drafted.titled("Retire").id
    drafted.json("edit", retirement, "--check", "echo gone")
    drafted.write("new.txt", "other code\n")
    assert (ran(LIST), ran("P1"), ran(retirement)) == (["true"], ["true", "echo borrow"], ["true", "echo gone"])
    drafted.json("mark", LIST, "planned")
    drafted.json("mark", LIST, "done")
    drafted.revise("- **FR-002**", f"{LISTING}- **FR-002**")
    assert ran(LIST) == ["true", "echo list"]


def test_a_review_counts_only_for_the_change_that_it_saw(drafted):
    def review():
        verdict = {"requirement": "FR-001", "met": True, "evidence": ["list.txt"], "reason": "It lists."}
        drafted.json("review", LIST, "--answer", drafted.write("../answer", json.dumps({"verdicts": [verdict]})))

    def evidence():
        return drafted.json("show", LIST)["proof"]["evidence"]

    run(drafted, "echo made > list.txt", "--max", 1)
    review()
    assert evidence() == ["checks", "review"]
    amend(drafted, "other\n", "list.txt")
    assert evidence() == []
    drafted.json("verify", LIST)
    assert evidence() == ["checks"]
    review()
    assert evidence() == ["checks", "review"]
