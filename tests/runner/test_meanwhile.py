"""A person uses git and planner in the project's folder while an agent is at work."""

import json

from tests.runner.scripted import (
    BUILD,
    ONE,
    TWO,
    calls,
    cases_in_both_modes,
    each_mode,
    hook,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
    some_cases,
)
from tests.sandbox import flat_backlog
from tests.system.depth import exhaustive_only

pytestmark = [posix_only, exhaustive_only]


def by_a_person(project, commands):
    """The agent's script does it, so that it happens in the middle of an attempt."""
    return f"(cd {project.root}; unset GIT_COMMITTER_NAME PLANNER_AGENT PLANNER_ROLE PLANNER_PROJECT; {commands})"


def tip(project, branch):
    return project.git("rev-parse", branch).stdout


def with_a_side_branch(project, has_plan=True):
    project.git("switch", "-c", "side")
    project.write("side.md", "mine")
    if not has_plan:
        project.git("rm", "-r", "plan", "planner.toml")
    project.commit()
    project.git("switch", "main")
    return project


@cases_in_both_modes("switch", ["side", "-f side", "-c idea", "--detach"])
def test_a_switch_of_branch_stops_the_run_and_moves_no_branch(empty, jobs, switch):
    project = with_a_side_branch(prepare(empty, 1))
    before = tip(project, "main"), tip(project, "side")
    person = by_a_person(project, f"git switch -q {switch}; echo mine > notes.md")
    result = run(project, f"{person}; {BUILD}; planner mark $PLANNER_ITEM done", "--jobs", jobs, code=1)
    assert result["stopped"] == "blocked" and "no longer on main" in result["reason"]
    assert (tip(project, "main"), tip(project, "side")) == before and tip(project, "HEAD") in before
    assert project.git("branch", "--show-current").stdout != "main\n" and project.read("notes.md") == "mine\n"
    made = kept_file(project, *result["kept"], f"{ONE}.txt") if jobs > 1 else project.read(f"{ONE}.txt").strip()
    assert (made, project.statuses()) == ("made", {ONE: "Planned"})
    project.git("stash", "-u")
    project.git("switch", "main")
    project.json("restore")
    assert run(project, BUILD, "--jobs", jobs)["completed"] == landed(project) == [ONE] and is_at_rest(project)


@each_mode
def test_no_plan_is_restored_onto_a_branch_that_has_none(empty, jobs):
    project = with_a_side_branch(prepare(empty, 1), has_plan=False)
    person = by_a_person(project, "git stash -uq; git switch -q side")
    assert run(project, person, "--jobs", jobs, code=1)["stopped"] == "blocked"
    assert project.git("status", "--porcelain").stdout == ""
    project.git("switch", "main")
    project.json("restore")
    assert run(project, BUILD, "--jobs", jobs)["completed"] == [ONE] and is_at_rest(project)


@cases_in_both_modes("outcome", ["true", "false"])
def test_a_switch_during_the_checks_gets_no_verdict(empty, jobs, outcome):
    project = prepare(empty, 1, checks=[f"git -C {empty.root} switch -qC idea; {outcome}"])
    before = tip(project, "main")
    result = run(project, BUILD, "--jobs", jobs, "--attempts", 1, code=1)
    assert (result["stopped"], result["failed"], tip(project, "idea")) == ("blocked", [], before)


def test_an_agents_switch_to_someones_branch_brings_none_of_it_over(empty):
    project = with_a_side_branch(prepare(empty, 1))
    before = tip(project, "main")
    assert run(project, f"git switch -q side; {BUILD}", code=1)["stopped"] == "blocked"
    assert tip(project, "main") == before


@some_cases("own", ["git commit -q --amend -m mine", "git reset -q --soft HEAD~"])
def test_an_agent_cannot_rewrite_what_was_there(empty, own):
    project = prepare(empty, 2)
    run(project, BUILD, "--max", 1)
    run(project, f"{BUILD}; git add -A; {own}")
    assert landed(project) == [ONE, TWO] and is_at_rest(project)


def test_a_branch_that_a_person_sets_back_stays_so(empty):
    project = prepare(empty, 1)
    before = tip(project, "main")
    project.write("regret.md", "oops")
    project.commit()
    result = run(project, f"{by_a_person(project, 'git reset -q --hard HEAD~')}; {BUILD}", code=1)
    assert "set back" in result["reason"] and kept_file(project, *result["kept"], f"{ONE}.txt") == "made"
    assert tip(project, "main~") == before and not (project.root / "regret.md").exists() and is_at_rest(project)


@some_cases("has_agent_committed", [True, False])
def test_a_persons_commit_stays_and_an_agents_beside_it_is_named(empty, has_agent_committed):
    project = prepare(empty, 1)
    own = "git add *.txt; git commit -qm own" if has_agent_committed else "true"
    person = by_a_person(project, "echo mine > notes.md; git add notes.md; git commit -qm notes")
    result = run(project, f"{BUILD}; {own}; {person}", code=int(has_agent_committed))
    assert "notes" in project.git("log", "--format=%s").stdout.split() and calls(project) == [ONE]
    assert ("Unchecked commits" in result["reason"], not landed(project)) == (has_agent_committed,) * 2


@cases_in_both_modes("work", [BUILD, "echo bad > $PLANNER_ITEM.txt"])
def test_a_subtask_that_a_person_drops_stays_obsolete_and_the_run_goes_on(empty, jobs, work):
    project = prepare(empty, 2)
    person = by_a_person(project, f"planner mark {ONE} obsolete --force")
    result = run(project, f"if [ $PLANNER_ITEM = {ONE} ]; then {work}; {person}; else {BUILD}; fi", "--jobs", jobs)
    assert (result["stopped"], landed(project), project.statuses()[ONE]) == ("done", [TWO], "Obsolete")
    assert kept_file(project, *result["kept"], f"{ONE}.txt") and is_at_rest(project)


@each_mode
def test_an_agent_cannot_drop_its_own_subtask(empty, jobs):
    project = prepare(empty, 1)
    assert run(project, "planner mark $PLANNER_ITEM obsolete", "--jobs", jobs, code=1)["failed"] == [ONE]


@each_mode
def test_a_subtask_that_a_person_replaces_does_not_land(empty, jobs):
    project = prepare(empty, 1)
    other = project.write("../other.json", json.dumps(flat_backlog(1)).replace("Step 1", "Paint the shed"))
    person = by_a_person(project, f"planner import --replace {other}")
    result = run(project, f"{BUILD}; {person}", "--jobs", jobs, "--max", 1)
    assert (landed(project), project.statuses()) == ([], {ONE: "Planned"}) and is_at_rest(project)
    assert kept_file(project, *result["kept"], f"{ONE}.txt") == "made"


@each_mode
def test_a_subtask_that_a_person_puts_on_hold_does_not_land(empty, jobs):
    project = prepare(empty, 1)
    person = by_a_person(project, f"planner mark {ONE} blocked --note wait --force")
    result = run(project, f"{BUILD}; {person}", "--jobs", jobs, code=1)
    assert (result["held"], landed(project)) == ([ONE], []) and is_at_rest(project)


@some_cases("checked", [ONE, TWO])
def test_no_work_is_proved_without_a_check_that_a_person_adds(empty, checked):
    project = prepare(empty, 2, S2=[ONE])
    person = by_a_person(project, f"planner edit {checked} --check false")
    result = run(project, f"{BUILD}; {person}", "--jobs", 2, code=1)
    assert "Run again" in result["reason"] and checked not in landed(project) and calls(project) == [ONE]
    assert run(project, BUILD, "--jobs", 2, "--attempts", 1, code=1)["failed"] == [checked] and is_at_rest(project)


@each_mode
def test_work_on_the_old_prd_does_not_land_in_a_session_that_began_meanwhile(empty, jobs):
    project = prepare(empty, 1)
    person = by_a_person(project, "echo '- The tool must also count words.' >> PRD.md; planner start")
    result = run(project, f"{BUILD}; {person}", "--jobs", jobs, code=1)
    assert (result["stopped"], landed(project), project.statuses()[ONE]) == ("prd-changed", [], "Planned")
    assert kept_file(project, *result["kept"], f"{ONE}.txt") == "made" and not project.codes()


def test_a_persons_commit_during_the_checks_outlasts_a_hook_that_rewrites_the_work(empty):
    commit = "test -f notes.md || { echo mine > notes.md; git add notes.md; git commit -qnm notes; }"
    project = prepare(empty, 1, checks=[commit])
    hook(project, f"test -f {ONE}.txt || exit 0; echo tidy > {ONE}.txt; git add {ONE}.txt")
    run(project, BUILD)
    assert project.git("log", "-2", "--format=%s").stdout.splitlines() == ["Step 1", "notes"]
