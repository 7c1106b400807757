import pytest

from tests.runner.scripted import (
    BUILD,
    FOUR,
    ONE,
    THREE,
    TWO,
    calls,
    cases_in_both_modes,
    each_mode,
    either_mode,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
)
from tests.sandbox import PRD
from tests.system.depth import exhaustive_only

pytestmark = posix_only


@pytest.fixture
def ready(empty):
    return prepare(empty)


@pytest.fixture
def single(empty):
    return prepare(empty, 1)


@each_mode
def test_each_subtask_becomes_one_checked_commit(ready, jobs):
    ready.json("install", "git")
    ready.commit()
    result = run(
        ready, f'{BUILD}; planner note "by $PLANNER_AGENT as $PLANNER_ROLE" --item $PLANNER_ITEM', "--jobs", jobs
    )
    assert (result["stopped"], sorted(result["completed"]), result["failed"]) == ("done", [ONE, TWO, THREE], [])
    assert sorted(landed(ready)) == [ONE, TWO, THREE] and is_at_rest(ready)
    shown = ready.json("show", TWO)
    assert (shown["proof"]["state"], shown["proof"]["files"], shown["attempts"]) == ("proved", [f"{TWO}.txt"], 1)
    assert "tasks.json" in ready.git("show", "--stat", *shown["proof"]["commits"]).stdout
    assert shown["notes"][0]["text"].endswith("as builder") and "Step 2" in ready.read(
        ready.session() / "prps" / f"{TWO}.md"
    )


@cases_in_both_modes(
    "script",
    [
        "echo 'All done. <promise>COMPLETE</promise>'",
        "cat ../brief",
        "planner mark P1 done",
        "echo bad > a.txt; planner mark $PLANNER_ITEM done",
        "sed -i s/Planned/Complete/ plan/*/tasks.json",
        "echo notes > $(echo plan/*)/notes.md",
    ],
)
def test_nothing_that_an_agent_says_or_marks_makes_work_done(ready, script, jobs):
    result = run(ready, script, "--max", 1, "--attempts", 1, "--jobs", jobs, code=1)
    assert (result["stopped"], result["failed"], landed(ready)) == ("limit", [ONE], [])
    assert list(ready.statuses().values()) == ["Failed", "Planned", "Planned"] and is_at_rest(ready)


def test_talk_of_limits_undoes_no_work(single):
    assert run(single, f"{BUILD}; echo 'npm i rate-limit: 429 usage limit'")["completed"] == [ONE]


@cases_in_both_modes("ending", ["exit 3", "kill -KILL $$"])
def test_a_turn_that_crashes_has_not_finished_and_the_next_may_add_nothing(single, jobs, ending):
    result = run(single, f"test -f {ONE}.txt || {{ {BUILD}; {ending}; }}", "--jobs", jobs)
    assert (result["completed"], calls(single), single.read(f"{ONE}.txt")) == ([ONE], [ONE, ONE], "made\n")
    assert "did not finish" in single.read("../brief") and "changes are still here" in single.read("../brief")
    assert single.json("show", ONE)["proof"]["state"] == "proved"


@each_mode
def test_a_failed_attempt_is_tried_again_with_its_failure(single, jobs):
    script = f"if grep -q 'exited with 1' {single.root.parent}/brief; then echo good > a.txt; else echo bad > a.txt; fi"
    assert run(single, script, "--jobs", jobs)["completed"] == [ONE]
    assert "`! grep -l bad *.txt` exited with 1.\na.txt" in single.read("../brief")
    assert single.json("show", ONE)["attempts"] == 2 and is_at_rest(single)


@each_mode
def test_failed_work_is_kept_on_a_ref_and_independent_work_goes_on(empty, jobs):
    project = prepare(empty, S2=[ONE])
    project.write(".gitignore", ".env\n")
    project.write(".env", "secret")
    project.commit()
    script = f"if [ $PLANNER_ITEM = {ONE} ]; then echo bad > a.txt; echo x > .gitignore; echo > x; else {BUILD}; fi"
    result = run(project, script, "--jobs", jobs, code=1)
    assert (result["stopped"], result["failed"], result["completed"]) == ("blocked", [ONE], [THREE])
    assert calls(project).count(ONE) == 3 and kept_file(project, *result["kept"], "a.txt") == "bad"
    assert result["kept"][0] in project.json("show", ONE)["last_error"] and is_at_rest(project)
    assert project.read(".env") == "secret" and project.json("show", THREE)["proof"]["files"] == [f"{THREE}.txt"]
    assert run(project, BUILD, code=1)["stopped"] == "blocked" and len(calls(project)) == 4


def test_three_failures_in_a_row_stop_the_run(empty):
    result = run(prepare(empty, 5), "true", "--attempts", 1, code=1)
    assert (result["stopped"], result["failed"]) == ("failures", [ONE, TWO, THREE])


@exhaustive_only
def test_attempts_are_counted_across_runs(single):
    script = "echo bad > a.txt; echo More. >> PRD.md"
    for stopped in ("prd-changed", "prd-changed"):
        assert run(single, script, code=1)["stopped"] == stopped
        single.git("checkout", "PRD.md")
    assert run(single, "echo bad > a.txt", code=1)["failed"] == [ONE] and len(calls(single)) == 3


@either_mode
def test_an_agent_may_put_its_work_on_hold_or_propose_more(ready, jobs):
    stuck = "echo half > a.txt; planner add Keys --proposed --to P1.M1.T1; "
    stuck += "planner mark $PLANNER_ITEM blocked --note 'No key'"
    result = run(ready, f"if [ $PLANNER_ITEM = {ONE} ]; then {stuck}; else {BUILD}; fi", "--jobs", jobs, code=1)
    assert (result["stopped"], result["held"], result["failed"], len(calls(ready))) == ("blocked", [ONE], [], 3)
    assert ready.json("show", ONE)["hold_reason"] == "No key" and ready.json("show", FOUR)["hold"] == "proposed"
    assert kept_file(ready, *result["kept"], "a.txt") == "half" and is_at_rest(ready)


def test_manual_and_held_work_is_never_taken_and_blocks_what_needs_it(empty):
    project = prepare(empty, 4, S2=[ONE])
    project.json("edit", ONE, "--manual")
    project.json("mark", THREE, "deferred")
    result = run(project, BUILD, code=1)
    assert (result["stopped"], calls(project)) == ("blocked", [FOUR]) and "is for a person." in result["reason"]


@cases_in_both_modes(
    "harm",
    [
        "rm -rf plan",
        "rm PRD.md",
        "echo x > $(echo plan/*)/prd_snapshot.md",
        "echo 'checks = [\"true\"]' > planner.toml",
        "echo [ > planner.toml",
        "env -u PLANNER_AGENT -u PLANNER_ROLE planner edit $PLANNER_ITEM --no-check 'test -f proof'",
    ],
)
def test_damage_is_put_right_and_stops_the_run(single, harm, jobs):
    single.json("edit", ONE, "--check", "test -f proof")
    settings = single.read("planner.toml")
    result = run(single, f"{BUILD}; {harm}", "--jobs", jobs, code=1)
    assert (result["stopped"], single.statuses(), is_at_rest(single)) == ("damaged", {ONE: "Planned"}, True)
    assert (single.read("planner.toml"), single.read("PRD.md")) == (settings, PRD)
    assert single.json("show", ONE)["proof"]["checks"] == ["test -f proof"]
    assert kept_file(single, *result["kept"], f"{ONE}.txt") == "made"


@either_mode
def test_a_changed_prd_is_left_uncommitted_and_stops_the_run(single, jobs):
    assert run(single, f"{BUILD}; echo More. >> PRD.md", "--jobs", jobs, code=1)["stopped"] == "prd-changed"
    assert single.git("status", "--porcelain").stdout == " M PRD.md\n" and single.read("PRD.md").endswith("More.\n")
    assert single.error("run", "--command", BUILD)["code"] == "prd-changed"


@either_mode
def test_an_agents_own_commits_and_branches_become_one_commit(single, jobs):
    run(
        single,
        f"git switch -qc mine; {BUILD}; git add -A; git commit -qm one; echo > b; git add b; git commit -qm two",
        "--jobs",
        jobs,
    )
    assert single.git("log", "--format=%s", "main").stdout.splitlines() == ["Step 1", "Work"] and is_at_rest(single)
    assert single.git("branch", "--show-current").stdout == "main\n"


@either_mode
def test_the_users_commit_hook_is_heard(single, jobs):
    single.write(".git/hooks/pre-commit", "#!/bin/sh\n! git diff --cached -- '*.txt' | grep TODO\n").chmod(0o755)
    result = run(single, "echo TODO > a.txt", "--attempts", 2, "--jobs", jobs, code=1)
    assert "refused the commit" in single.read("../brief") and kept_file(single, *result["kept"], "a.txt") == "TODO"
    assert single.statuses() == {ONE: "Failed"} and is_at_rest(single)


def test_changes_to_tests_that_were_there_are_flagged(single):
    single.write("tests/test_old.py", "assert 1 == 2")
    single.commit()
    result = run(single, "echo pass | tee tests/test_old.py > tests/test_new.py")
    assert single.json("show", ONE)["proof"]["changed_tests"] == ["tests/test_old.py"]
    assert "tests/test_old.py" in result["warnings"][-1]


def test_with_no_checks_it_says_so_first_and_the_work_is_unchecked(empty):
    project = prepare(empty, 1, checks=())
    assert project.run("run", "--command", BUILD).out.startswith("warning: No checks are set")
    assert (
        project.json("show", ONE)["proof"]["state"] == "unchecked" and "done, unchecked" in project.run("show", ONE).out
    )


def test_it_refuses_to_start_on_uncommitted_code_but_commits_the_plan(empty):
    empty.write("PRD.md", PRD)
    empty.json("start")
    assert "git init" in empty.error("run", "--command", BUILD)["hint"]
    empty.git("init")
    assert empty.error("run", "--command", BUILD)["code"] == "no-commit"
    empty.git("commit", "--allow-empty", "-m", "Begin")
    empty.write("planner.toml", 'checks = "true"\ncommit_prefix = "feat: "')
    empty.write("mine.py", "")
    assert "mine.py" in empty.error("run", "--command", BUILD)["message"]
    (empty.root / "mine.py").unlink()
    assert run(empty, BUILD, "--scope", "P1.M2")["completed"] == ["P1.M2.T1.S1"] and is_at_rest(empty)
    assert empty.git("log", "-1", "--format=%s").stdout.startswith("feat: ")


@pytest.mark.parametrize(
    "flags", [["--max-cost", 1], ["--max-tokens", 9], ["--timeout", "soon"], ["--max", 0], ["--with", "codex"]]
)
def test_a_limit_that_cannot_be_kept_is_refused(single, flags):
    assert single.error("run", "--command", BUILD, *flags, code=2)


def test_a_dry_run_gives_the_order_and_the_command(empty):
    project = prepare(empty, S1=[THREE])
    before = project.files()
    result = project.json("run", "--command", BUILD, "--dry-run")
    assert ([item["id"] for item in result["order"]], result["command"]) == ([TWO, THREE, ONE], BUILD)
    assert project.files() == before and BUILD in project.run("run", "--command", BUILD, "--dry-run").out


def test_a_command_that_is_not_there_costs_no_attempt(single):
    assert single.json("run", "--command", "no-such-agent-here", code=1)["stopped"] == "host"
    assert single.json("show", ONE)["attempts"] == 0 and is_at_rest(single)


def test_a_brief_of_any_length_and_a_title_of_any_text_stay_text(single):
    single.json("edit", ONE, "--title", "# $(touch x) `touch y` -F", "--scope", "Long. " * 50_000)
    run(single, BUILD)
    assert single.git("log", "-1", "--format=%s").stdout == "# $(touch x) `touch y` -F\n"
    assert single.json("show", ONE)["proof"]["files"] == [f"{ONE}.txt"]


def test_a_bugfix_comes_first_and_a_project_in_a_subfolder_runs_there(empty):
    inner = type(empty)(empty.root / "app")
    empty.git("init", "-b", "main")
    inner.write("PRD.md", PRD)
    inner.json("start")
    inner.json("bugfix", inner.write("../../bugs.md", "- It crashes.\n"))
    empty.commit()
    for jobs in (1, 2):
        (done,) = inner.json("run", "--command", f"echo > made{jobs}", "--max", 1, "--jobs", jobs)["completed"]
        assert ("bugfix" in done) == (jobs == 1) and inner.json("show", done)["proof"]["files"] == [f"made{jobs}"]


def test_a_finished_scope_is_not_called_a_finished_plan(empty):
    assert f"Every subtask in {ONE} is" in run(prepare(empty), BUILD, "--scope", ONE)["reason"]
