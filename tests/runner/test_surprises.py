"""What agents, hooks and people really do in the middle of a run."""

import os
import shutil

from tests.runner.scripted import (
    BUILD,
    ONE,
    calls,
    cases_in_both_modes,
    either_mode,
    hook,
    is_at_rest,
    landed,
    posix_only,
    prepare,
    run,
    some_cases,
)
from tests.system.depth import exhaustive_only

pytestmark = [posix_only, exhaustive_only]


def test_a_refused_commit_leaves_what_a_person_wrote_meanwhile(empty):
    project = prepare(empty, 1)
    hook(project, f"test -f {ONE}.txt || exit 0; echo mine > notes.md; echo mine >> given.json; exit 1")
    run(project, BUILD, "--jobs", 2, "--attempts", 1, code=1)
    assert project.read("notes.md") == "mine\n" and project.read("given.json").endswith("mine\n")
    assert not (project.root / f"{ONE}.txt").exists()


@cases_in_both_modes("then", ["true", "git add . && git commit -qm own"])
def test_the_files_of_a_nested_repository_land(empty, jobs, then):
    project = prepare(empty, 1, checks=["test -f app/m.py"])
    result = run(project, f"git init -q app; cd app; echo precious > m.py; {then}", "--jobs", jobs)
    assert project.git("show", "HEAD:app/m.py").stdout == "precious\n" and is_at_rest(project)
    assert any("made a repository" in said for said in result["warnings"])


def test_a_persons_edit_to_the_settings_stops_the_agents_and_stays(empty):
    project = prepare(empty, 1)
    result = run(project, f"echo 'claim_minutes = 5' >> {project.root}/planner.toml; {BUILD}", "--jobs", 2, code=1)
    assert result["stopped"] == "blocked" and result["kept"] and "claim_minutes" in project.read("planner.toml")


@some_cases("outcome", ["good", "bad"])
def test_ignored_files_are_neither_committed_nor_cleared_when_gitignore_is_rewritten(empty, outcome):
    empty.write(".gitignore", ".env\ncache/\n*.o\n")
    for name in (".env", "cache/a", "src/a.o"):
        empty.write(name, "mine")
    project = prepare(empty, 1)
    script = f"echo other > .gitignore; echo {outcome} > a.txt; touch src/a.c"
    result = run(project, script, "--attempts", 1, code=int(outcome == "bad"))
    files = set(project.git("log", "--all", "--name-only", "--format=").stdout.split())
    assert "src/a.c" in files and not files & {".env", "cache/a", "src/a.o"} and project.read(".env") == "mine"
    assert any(".env" in said for said in result["warnings"])


@cases_in_both_modes("stages", ["git add a.txt", ""])
@some_cases("text", ["tidy", "bad"])
def test_work_that_a_hook_rewrites_is_checked_again(empty, jobs, stages, text):
    project = prepare(empty, 1)
    hook(project, f"test -f a.txt || exit 0; echo {text} > a.txt; {stages}")
    result = run(project, "echo good > a.txt", "--jobs", jobs, "--attempts", 1, code=int(text == "bad"))
    assert result["completed"] == [ONE] * (text == "tidy") and is_at_rest(project)
    assert project.git("show", "HEAD:a.txt", check=False).stdout == "tidy\n" * (text == "tidy")


def test_files_that_checks_write_are_pointed_out(empty):
    project = prepare(empty, 1, checks=["touch test.log"])
    assert ".gitignore" in " ".join(run(project, BUILD)["warnings"]) and is_at_rest(project)


def test_a_report_is_no_part_of_the_code(empty):
    project = prepare(empty, 2, settings="require_proof = true\n")
    project.json("verify", ONE)
    project.json("report")
    project.json("mark", ONE, "done")
    assert run(project, BUILD)["stopped"] == "done"
    assert project.git("status", "--porcelain").stdout == "?? planner-report.html\n"


@either_mode
def test_a_lock_that_an_editor_holds_for_a_moment_costs_nothing(empty, monkeypatch, jobs):
    project = prepare(empty, 1)
    outside, lock = project.root.parent, project.root / ".git" / "index.lock"
    # Each git command in the project's folder finds the index locked, unless it is a second try.
    wrapper = f"""#!/bin/sh
        [ "$PWD" = {project.root} ] && [ "$*" != "$(cat {outside}/last)" ] || exec {shutil.which("git")} "$@"
        printf %s "$*" > {outside}/last; touch {lock}
        {shutil.which("git")} "$@"; code=$?
        rm {lock}; exit $code"""
    project.write("../last", "")
    project.write("../bin/git", wrapper)
    (outside / "bin" / "git").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(outside / "bin"), prepend=os.pathsep)
        result = run(project, BUILD, "--jobs", jobs)
    assert (result["completed"], calls(project), result["kept"]) == ([ONE], [ONE], [])
    assert project.read("../last") and is_at_rest(project)


def test_a_lock_that_git_left_behind_is_named_before_any_agent_starts(empty, monkeypatch):
    monkeypatch.setattr("planner.store.git_index._PATIENCE_SECONDS", 0.1)
    project = prepare(empty, 1)
    lock = project.write(".git/index.lock", "")
    assert str(lock) in project.error("run", "--command", BUILD)["hint"]
    assert lock.exists() and not (project.root / f"{ONE}.txt").exists()


def mend_and_refuse(project, pattern):
    """As the pre-commit tool's end-of-file-fixer does, it changes the staged files and then fails."""
    unmended = f"git diff --cached --name-only -- '{pattern}' | xargs grep -L mended /dev/null | grep -v /dev/null"
    hook(project, f'names=$({unmended}) || exit 0; for name in $names; do echo mended >> "$name"; done; exit 1')


@cases_in_both_modes("pattern", ["*.txt", "*/prps/*"])
def test_a_hook_that_mends_files_and_refuses_costs_no_attempt(empty, jobs, pattern):
    project = prepare(empty, 1)
    mend_and_refuse(project, pattern)
    assert (run(project, BUILD, "--jobs", jobs)["completed"], calls(project)) == ([ONE], [ONE])
    assert project.git("grep", "-l", "mended", "HEAD", "--", pattern).stdout and is_at_rest(project)


@either_mode
def test_what_a_refusing_hook_mended_is_checked_again(empty, jobs):
    project = prepare(empty, 1, checks=["! grep mended *.txt"])
    mend_and_refuse(project, "*.txt")
    assert run(project, BUILD, "--jobs", jobs, "--attempts", 1, code=1)["failed"] == [ONE]
    assert not landed(project) and is_at_rest(project)


def test_a_hook_that_mends_a_prompt_lets_a_failure_be_recorded(empty):
    project = prepare(empty, 1)
    mend_and_refuse(project, "*/prps/*")
    assert run(project, "true", "--attempts", 1, code=1)["failed"] == [ONE] and is_at_rest(project)


@either_mode
def test_a_post_commit_hook_that_hangs_leaves_the_work_landed_once(empty, jobs):
    project = prepare(empty, 1, settings="check_minutes = 0.03")
    project.write(".git/hooks/post-commit", "#!/bin/sh\nsleep 60\n").chmod(0o755)
    assert run(project, BUILD, "--jobs", jobs)["completed"] == landed(project) == [ONE] and is_at_rest(project)


@either_mode
def test_source_that_git_ignores_is_pointed_out_and_caches_are_not(empty, jobs):
    empty.write(".gitignore", "lib/\n__pycache__/\n.cache/\n*.o\n")
    project = prepare(empty, 1)
    script = "mkdir -p src/lib src/__pycache__ .cache c; touch src/lib/a.py src/__pycache__/a.pyc .cache/a c/a.o"
    result = run(project, f"{BUILD}; {script}", "--jobs", jobs, "--attempts", 1)
    assert (result["unchecked"], calls(project)) == ([ONE], [ONE, ONE])
    assert "No commit can hold src/lib/a.py (ignored by git). " in project.read("../brief")
