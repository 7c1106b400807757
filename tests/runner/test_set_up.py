"""A broken set-up blames no subtask, and an unusual one works."""

import os
import shutil

from tests.runner.scripted import (
    BUILD,
    ONE,
    TWO,
    calls,
    cases_in_both_modes,
    committed,
    either_mode,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
    said,
)
from tests.sandbox import Sandbox

pytestmark = posix_only


@either_mode
def test_a_new_projects_red_check_is_in_the_first_brief_only(empty, jobs):
    project = prepare(empty, 2, checks=[f"test -e {ONE}.txt"], S2=[ONE])
    result = run(project, f"cp {project.root}/../brief {project.root}/../$PLANNER_ITEM; {BUILD}", "--jobs", jobs)
    assert "normal in a new project" in said(result) and not result["unchecked"]
    assert ["failed before any work" in project.read(f"../{name}") for name in (ONE, TWO)] == [True, False]


@cases_in_both_modes(("check", "turns"), [("false", 2), ("pytset -q", 1)])
def test_a_check_that_stays_red_stops_the_run_and_keeps_the_work(empty, jobs, check, turns):
    project = prepare(empty, 3, checks=[check])
    result = run(project, BUILD, "--jobs", jobs, "--attempts", 2, code=1)
    assert result["stopped"] == "blocked" and check in result["reason"] and calls(project).count(ONE) <= turns
    assert set(project.statuses().values()) == {"Planned"} and project.json("show", ONE)["attempts"] == 0
    assert "made" in [kept_file(project, ref, f"{ONE}.txt") for ref in result["kept"] if ONE in ref]
    assert len(result["kept"]) == jobs and is_at_rest(project)


@either_mode
def test_the_first_agent_may_write_the_checks_program(empty, jobs):
    project = prepare(empty, 1, checks=["./check"])
    result = run(project, "echo true > check; chmod +x check", "--jobs", jobs)
    assert (result["completed"], result["unchecked"]) == ([ONE], [])


@either_mode
def test_a_subtask_that_mends_the_red_check_and_breaks_another_fails(empty, jobs):
    project = prepare(empty, 1, checks=["test -e a.txt", "test ! -e b.txt"])
    assert run(project, "touch a.txt b.txt", "--jobs", jobs, "--attempts", 1, code=1)["failed"] == [ONE]


def test_an_agent_that_deletes_the_checks_program_is_to_blame(empty):
    empty.write("check", "true\n").chmod(0o755)
    project = prepare(empty, 1, checks=["./check"])
    assert run(project, "rm check", "--attempts", 1, code=1)["failed"] == [ONE]


@cases_in_both_modes("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_loses_nothing_outside_it(empty, jobs, index):
    empty.write("app/a.md", "one\n")
    empty.write("far/b.md", "precious\n")
    project = prepare(empty, 2)
    project.git("sparse-checkout", "set", index, "app", "plan")
    script = "mkdir -p new; echo made | tee new/$PLANNER_ITEM > app/$PLANNER_ITEM"
    result = run(project, script, "--jobs", jobs, "--attempts", 1)
    assert sorted(result["completed"]) == [ONE, TWO] and not result["unchecked"] and is_at_rest(project)
    assert [kept_file(project, "HEAD", name) for name in ("far/b.md", f"new/{ONE}")] == ["precious", "made"]
    assert not (project.root / "far").exists()


@either_mode
def test_a_path_may_have_a_colon_and_a_space(tmp_path, jobs):
    project = prepare(Sandbox(tmp_path / "client: a b" / "project"), 1)
    project.json("run", "--command", "echo made > ':odd: name.txt'", "--jobs", jobs)
    assert project.json("show", ONE)["proof"]["state"] == "proved" and ":odd: name.txt" in committed(project)
    assert is_at_rest(project)


@either_mode
def test_a_shallow_clone_works(empty, jobs):
    prepare(empty, 1).commit("Later")
    empty.git("clone", "--depth", 1, empty.root.as_uri(), "../shallow")
    project = Sandbox(empty.root.parent / "shallow")
    run(project, BUILD, "--jobs", jobs)
    assert project.json("show", ONE)["proof"]["files"] == [f"{ONE}.txt"] and landed(project) == [ONE]


def test_an_old_git_is_refused_before_anything_happens(empty, monkeypatch):
    project = prepare(empty, 1)
    script = f'#!/bin/sh\ncase "$1" in *version) echo git version 2.30.9;; *) exec {shutil.which("git")} "$@";; esac\n'
    (wrapper := project.write("../old/git", script)).chmod(0o755)
    monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
    error = project.error("run", "--command", BUILD)
    assert error["code"] == "old-git" and "2.31" in error["message"] and "2.30" in error["message"]
