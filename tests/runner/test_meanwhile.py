"""A person uses git and planner in the project's folder while an agent is at work."""

import pytest

from tests.runner.scripted import BUILD, ONE, TWO, calls, is_at_rest, kept_file, landed, posix_only, prepare, run

pytestmark = posix_only
each_mode = pytest.mark.parametrize("jobs", [1, 2])


def by_a_person(project, commands):
    """The agent's script does it, so that it happens in the middle of an attempt."""
    return f"(cd {project.root}; unset GIT_COMMITTER_NAME PLANNER_AGENT PLANNER_ROLE PLANNER_ITEM; {commands})"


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


@each_mode
@pytest.mark.parametrize("switch", ["side", "-f side", "-c idea", "--detach"])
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


@each_mode
@pytest.mark.parametrize("outcome", ["true", "false"])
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


@pytest.mark.parametrize("own", ["git commit -q --amend -m mine", "git reset -q --soft HEAD~"])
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


@pytest.mark.parametrize("has_agent_committed", [True, False])
def test_a_persons_commit_stays_and_an_agents_beside_it_is_named(empty, has_agent_committed):
    project = prepare(empty, 1)
    own = "git add *.txt; git commit -qm own" if has_agent_committed else "true"
    person = by_a_person(project, "echo mine > notes.md; git add notes.md; git commit -qm notes")
    result = run(project, f"{BUILD}; {own}; {person}", code=int(has_agent_committed))
    assert "notes" in project.git("log", "--format=%s").stdout.split() and calls(project) == [ONE]
    assert ("Unchecked commits" in result["reason"], not landed(project)) == (has_agent_committed,) * 2
