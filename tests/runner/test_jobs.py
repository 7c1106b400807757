"""Several agents at once."""

import json

from tests.runner.scripted import (
    BUILD,
    ONE,
    THREE,
    TWO,
    calls,
    hook,
    is_at_rest,
    kept_file,
    landed,
    posix_only,
    prepare,
    run,
    some_cases,
    wait_for,
)
from tests.system.depth import exhaustive_only
from tests.system.test_teams import clones

pytestmark = posix_only


def together(project, count=2):
    """Shell that waits until this many agents have begun."""
    return f"until [ $(wc -l < {project.root.parent}/calls) -ge {count} ]; do sleep 0.02; done"


def test_agents_work_at_once_from_commits_that_hold_their_dependencies(empty):
    project = prepare(empty, settings='setup = "touch ready"', S3=[ONE, TWO])
    script = f"{together(project)}; test -f ready && ls > $PLANNER_ITEM.txt"
    run(project, script, "--jobs", 3)
    assert {f"{ONE}.txt", f"{TWO}.txt"} <= set(project.read(f"{THREE}.txt").split())
    assert not (project.root / "ready").exists() and is_at_rest(project)


def test_setting_up_lands_first_and_a_phase_before_the_next(empty):
    features = "- **FR-1**: It lists tools.\n- **FR-2**: It lends tools.\n- **FR-3**: It rates loans.\n"
    roadmap = "- Phase 1: FR-1, FR-2\n- Phase 2: FR-3\n"
    setup = "## Project setup\n\nSet up the repository, with a test runner.\n"
    empty.write("PRD.md", f"# Shed\n\n{setup}\n## Features\n\n{features}\n## Roadmap\n\n{roadmap}")
    empty.json("start")
    empty.commit()
    run(empty, "n=$(ls *.txt | wc -l); echo $n > $PLANNER_ITEM.txt", "--jobs", 4)
    seen = [int(empty.read(f"{empty.titled(words).id}.txt")) for words in ("setup", "FR-1", "FR-3")]
    assert seen == [0, 1, 3]


def test_a_conflict_keeps_the_branch_and_tries_again_from_the_new_base(empty):
    project = prepare(empty, 2)
    result = run(project, f"{together(project)}; echo $PLANNER_ITEM >> shared.txt", "--jobs", 2, "--attempts", 1)
    assert project.read("shared.txt").split() == landed(project) and len(calls(project)) == 3
    assert kept_file(project, *result["kept"], "shared.txt") == landed(project)[1] and is_at_rest(project)


def test_work_is_checked_again_after_merging(empty):
    project = prepare(empty, 2, checks=["[ $(ls *.txt | wc -l) -le 1 ]"])
    result = run(project, f"{together(project)}; {BUILD}", "--jobs", 2, "--attempts", 1, code=1)
    assert len(result["completed"]) == len(result["failed"]) == len(landed(project)) == 1 and is_at_rest(project)


def test_a_persons_changes_stop_a_landing_and_nothing_is_lost(empty):
    project = prepare(empty, 1)
    result = run(project, f"{BUILD}; echo mine > {project.root}/{ONE}.txt", "--jobs", 2, code=1)
    assert (result["stopped"], project.read(f"{ONE}.txt"), project.statuses()) == (
        "blocked",
        "mine\n",
        {ONE: "Planned"},
    )
    assert kept_file(project, *result["kept"], f"{ONE}.txt") == "made"


def test_a_setup_that_fails_costs_no_attempt(empty):
    project = prepare(empty, settings='setup = "echo no network; false"')
    result = run(project, BUILD, "--jobs", 2, code=1)
    assert "no network" in result["reason"] and result["failed"] == [] and is_at_rest(project)


@exhaustive_only
def test_two_machines_share_a_plan_and_nothing_is_pushed(empty, tmp_path):
    team = clones(prepare(empty, 4, settings='remote = "origin"'), tmp_path, 2, driver=False)
    before = team[0].git("ls-remote", "--heads").stdout
    script = f"echo $PLANNER_ITEM >> ../calls; {together(team[0])}; {BUILD}"
    children = [project.spawn("run", "--command", script, "--json") for project in team]
    done = [json.loads(child.communicate()[0])["completed"] for child in children]
    assert all(done) and sorted(done[0] + done[1]) == list(empty.statuses())
    assert team[0].git("ls-remote", "--heads").stdout == before


def test_work_whose_agent_has_let_go_of_it_is_not_handed_out_again(empty):
    project = prepare(empty)
    outside = project.root.parent
    stuck = f"planner mark $PLANNER_ITEM blocked; touch {outside}/held; "
    stuck += f"until grep -q S3 {outside}/calls; do sleep .05; done"
    other = f"until [ -e {outside}/held ]; do sleep .05; done; {BUILD}"
    script = f"if [ $PLANNER_ITEM = {ONE} ]; then {stuck}; else {other}; fi"
    result = run(project, script, "--jobs", 2, "--timeout", "20s", code=1)
    assert (result["held"], sorted(calls(project))) == ([ONE], [ONE, TWO, THREE])


@exhaustive_only
def test_a_hold_that_a_person_lifts_during_the_run_stays_lifted(empty):
    project = prepare(empty, 2)
    project.json("mark", TWO, "blocked")
    outside = project.root.parent
    script = f"planner note Begun; touch {outside}/begun; until [ -e {outside}/lifted ]; do sleep .02; done; {BUILD}"
    script += f"; [ $PLANNER_ITEM = {TWO} ] || rm $PLANNER_ITEM.txt"  # so no landing commits the lifted hold
    child = project.spawn("run", "--command", script, "--jobs", 2, "--attempts", 1, "--json")
    wait_for((outside / "begun").exists)
    project.json("mark", TWO, "planned")
    (outside / "lifted").touch()
    result = json.loads(child.communicate()[0])
    assert (result["failed"], result["completed"], result["held"]) == ([ONE], [TWO], [])


@some_cases("begun", ["merge side", "cherry-pick side", "merge -s ours --no-commit side"])
def test_a_merge_that_a_person_begins_meanwhile_is_left_as_it_is(empty, begun):
    project = prepare(empty, 1)
    project.git("branch", "side")
    for branch in ("side", "main"):
        project.git("checkout", branch)
        project.write("both.md", branch)
        project.commit()
    head = project.git("rev-parse", "HEAD").stdout
    result = run(project, f"git -C {project.root} {begun}; {BUILD}", "--jobs", 2, code=1)
    assert result["stopped"] == "blocked" and kept_file(project, *result["kept"], f"{ONE}.txt") == "made"
    assert project.git("rev-parse", "HEAD").stdout == head
    project.git(begun.split()[0], "--abort")


def test_what_a_person_has_staged_stays_staged_when_the_plan_is_refused(empty):
    project = prepare(empty, 1)
    hook(project, "exit 1")
    run(project, f"cd {project.root}; echo mine > mine.md; git add mine.md", "--jobs", 2, "--attempts", 1, code=1)
    assert project.git("diff", "--cached", "--name-only").stdout == "mine.md\n"
