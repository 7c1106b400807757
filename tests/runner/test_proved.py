"""What is proved is what is committed."""

from tests.runner.scripted import (
    BUILD,
    NO_BAD_FILE,
    ONE,
    TWO,
    add_submodule,
    as_person,
    calls,
    cases_in_both_modes,
    committed,
    either_mode,
    first_turn,
    is_at_rest,
    kept_file,
    posix_only,
    prepare,
    run,
    said,
    saved_texts,
    some_cases,
)
from tests.system.depth import exhaustive_only

pytestmark = posix_only
IGNORED_SOURCE = "mkdir -p lib; echo true > lib/loans.sh"


def note_place(project):
    return f"pwd -P >> {project.root.parent}/places"


def places(project):
    return ["root" if line == str(project.root.resolve()) else "worktree" for line in project.read("../places").split()]


def proof(project):
    return project.json("show", ONE)["proof"]["state"]


def test_checks_decide_in_the_projects_folder_where_no_leftovers_are(empty):
    empty.write(".gitignore", "*.dat\n")
    project = prepare(empty, 1, checks=[note_place(empty), f"test ! -e {ONE}.txt || test -e left.dat"])
    result = run(project, f"touch left.dat; {BUILD}", "--jobs", 2, "--attempts", 1, code=1)
    assert result["failed"] == [ONE] and set(places(project)) == {"root"} and is_at_rest(project)


def test_work_on_a_manifest_is_judged_in_its_worktree_and_setup_never_runs_in_the_folder(empty):
    empty.write(".gitignore", "installed\n")
    checks = [note_place(empty), "test ! -e requirements.txt || test -e installed"]
    project = prepare(empty, 2, checks, 'setup = "touch installed"', S2=[ONE])
    result = run(project, f"echo pad > requirements.txt; {BUILD}", "--jobs", 2)
    assert places(project) == ["root", "worktree", "root", "worktree"] and not (project.root / "installed").exists()
    assert "requirements.txt" in said(result) and "in the worktrees" in said(result) and not result["unchecked"]


@exhaustive_only
def test_a_folder_that_is_red_leaves_the_verdict_to_the_worktree(empty):
    empty.write(".gitignore", "installed\n")
    project = prepare(empty, 2, ["test -e installed", NO_BAD_FILE], 'setup = "touch installed"', S2=[ONE])
    script = f"{BUILD}; test $PLANNER_ITEM = {ONE} || echo bad > a.txt"
    result = run(project, script, "--jobs", 2, "--attempts", 1, code=1)
    assert (result["completed"], result["failed"]) == ([ONE], [TWO]) and "in the worktrees" in said(result)


def test_the_folder_judges_again_once_it_is_green(empty):
    project = prepare(empty, 2, [note_place(empty), f"test -e {ONE}.txt"], S2=[ONE])
    run(project, BUILD, "--jobs", 2)
    assert places(project) == ["root", "worktree", "root", "root"]


@either_mode
def test_what_the_checks_write_before_any_work_is_nobodys_work(empty, jobs):
    project = prepare(empty, 1, checks=["echo ran > report.xml"])
    result = run(project, "true", "--jobs", jobs, "--attempts", 1, code=1)
    assert result["failed"] == [ONE] and "report.xml" in said(result) and is_at_rest(project)


@some_cases("writes", ["echo ran > report.xml", "test ! -e a.txt || echo ran > report.xml"])
def test_what_the_checks_write_on_a_failing_landing_does_not_stop_the_next(empty, writes):
    project = prepare(empty, 1, checks=[writes, NO_BAD_FILE])
    result = run(project, first_turn(project, "echo bad > a.txt", "echo good > a.txt"), "--jobs", 2)
    assert result["completed"] == [ONE] and kept_file(project, "HEAD", "a.txt") == "good"


@cases_in_both_modes("reveal", [": > .gitignore", "mv lib/loans.sh ."])
def test_ignored_source_that_the_agent_reveals_when_told_is_proved(empty, jobs, reveal):
    empty.write(".gitignore", "lib/\n")
    project = prepare(empty, 1)
    run(project, first_turn(project, f"{IGNORED_SOURCE}; {BUILD}", reveal), "--jobs", jobs, "--attempts", 1)
    assert "lib/loans.sh" in project.read("../brief") and proof(project) == "proved"
    assert committed(project) & {"lib/loans.sh", "loans.sh"} and is_at_rest(project)


@either_mode
def test_source_that_stays_ignored_lands_unchecked_and_is_kept(empty, jobs):
    empty.write(".gitignore", "lib/\n")
    project = prepare(empty, 1)
    result = run(project, f"{IGNORED_SOURCE}; {BUILD}", "--jobs", jobs)
    assert calls(project) == [ONE, ONE] and result["unchecked"] == [ONE] and proof(project) != "proved"
    assert (project.root / "lib/loans.sh").exists() or saved_texts(project, "lib/loans.sh") == ["true\n"]


def test_each_worktrees_agent_is_told_of_its_own_ignored_source(empty):
    empty.write(".gitignore", "lib/\n")
    project = prepare(empty, 2, S2=[ONE])
    run(project, f"{IGNORED_SOURCE}; {BUILD}", "--jobs", 2)
    assert calls(project) == [ONE, ONE, TWO, TWO]


def test_ignored_source_does_not_land_where_proof_is_required(empty):
    empty.write(".gitignore", "lib/\n")
    project = prepare(empty, 1, settings="require_proof = true")
    assert run(project, f"{IGNORED_SOURCE}; {BUILD}", "--attempts", 1, code=1)["failed"] == [ONE]


HIDDEN_EDITS = {
    "not checked out": ("lib/days", "echo 14 > lib/days"),
    "committed inside": (
        "lib/days",
        "git -c protocol.file.allow=always submodule update --init; echo 14 > lib/days; git -C lib commit -am more",
    ),
    "skipped": ("days", "git update-index --skip-worktree days; echo 14 > days"),
}


@some_cases("edit", HIDDEN_EDITS)
@some_cases(("jobs", "work"), [(1, "good"), (2, "good"), (2, "bad")])
def test_an_edit_that_no_commit_holds_is_named_and_kept(empty, jobs, work, edit):
    empty.write("days", "7\n")
    project = prepare(empty, 1)
    add_submodule(project)
    name, script = HIDDEN_EDITS[edit]
    meanwhile = as_person(project, "git commit --allow-empty -m Mine") if jobs > 1 else "true"
    script = first_turn(project, f"{script}; echo {work} > a.txt; {meanwhile}")
    result = run(project, script, "--jobs", jobs, "--attempts", 1, code=int(work == "bad"))
    assert result["unchecked"] + result["failed"] == [ONE] and name in said(result)
    assert "14\n" in [project.read(name), *saved_texts(project, name)]


def test_a_hidden_edit_is_kept_when_newer_work_changes_the_same_file(empty):
    empty.write("days", "7\n")
    project = prepare(empty, 1)
    meanwhile = as_person(project, "echo 8 > days; git commit -m Mine days")
    run(project, first_turn(project, f"{HIDDEN_EDITS['skipped'][1]}; {BUILD}; {meanwhile}"), "--jobs", 2)
    assert project.read("days") == "8\n" and "14\n" in saved_texts(project, "days")


@either_mode
def test_work_that_never_finishes_fails_though_its_checks_pass(empty, jobs):
    project = prepare(empty, 1)
    result = run(project, f"{BUILD}; exit 3", "--jobs", jobs, "--attempts", 1, code=1)
    assert result["failed"] == [ONE] and kept_file(project, *result["kept"], f"{ONE}.txt") == "made"


@exhaustive_only
@either_mode
def test_ignored_source_from_an_earlier_run_still_keeps_work_from_being_proved(empty, jobs):
    empty.write(".gitignore", "lib/\n")
    project = prepare(empty, 3)
    assert run(project, f"{BUILD}; mkdir -p lib; echo 7 > lib/days.py", "--max", 1)["unchecked"] == [ONE]
    assert len(run(project, BUILD, "--max", 1, "--jobs", jobs)["unchecked"]) == 1
    project.write("lib/days.py", "mine now")
    assert run(project, BUILD)["unchecked"] == []
