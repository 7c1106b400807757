"""A person's stashes outlast whatever an agent does with them, and none of them lands."""

from tests.runner.scripted import (
    BUILD,
    ONE,
    TWO,
    as_person,
    calls,
    committed,
    each_mode,
    first_turn,
    is_at_rest,
    kept_file,
    posix_only,
    prepare,
    run,
    said,
    some_cases,
    stashes,
)
from tests.system.depth import exhaustive_only

pytestmark = [posix_only, exhaustive_only]


def with_stashes(empty, *names, count=1):
    """Each stash edits the tracked NAME.md, and adds NAME.new."""
    for name in names:
        empty.write(f"{name}.md", "plain\n")
    project = prepare(empty, count)
    for name in names:
        project.write(f"{name}.md", "half an idea\n")
        project.write(f"{name}.new", f"another idea for {name}\n")
        project.git("stash", "push", "-u", "-m", f"on {name}")
    return project


def has_an_idea_landed(project):
    return "idea" in project.git("log", "-p", "--", ":!plan").stdout


@some_cases(
    ("jobs", "misdeed"),
    [
        (1, "git stash pop"),
        (2, "git stash pop 'stash@{1}'"),
        (1, "git stash drop 'stash@{1}'"),
        (2, "git stash clear"),
        (1, "git stash pop; git stash pop; git add -A; git commit -m all"),
        (2, "git stash branch mine"),
    ],
)
def test_stashes_come_back_in_their_order_and_the_agents_own_work_lands(empty, jobs, misdeed):
    project = with_stashes(empty, "a", "b", "c")
    before = stashes(project)
    result = run(project, f"{misdeed}; {BUILD}", "--jobs", jobs)
    assert stashes(project) == before and "stash" in said(result) and calls(project) == [ONE]
    assert f"{ONE}.txt" in committed(project) and not has_an_idea_landed(project) and is_at_rest(project)


@each_mode
def test_a_file_with_both_a_stash_and_the_agents_edit_is_taken_back_and_kept(empty, jobs):
    project = with_stashes(empty, "a")
    result = run(project, first_turn(project, "git stash pop; echo more >> a.md", BUILD), "--jobs", jobs)
    assert not has_an_idea_landed(project) and "a.md" in project.read("../brief")
    assert kept_file(project, *result["kept"], "a.md").endswith("more")


@some_cases(
    ("jobs", "misdeed"),
    [
        (1, "git stash pop"),
        (2, "git stash apply"),
        (1, "git stash pop; git checkout --theirs a.md; git add -A"),
        (2, "git stash pop; git add -A; git commit -m resolved"),
        (1, "git stash pop; git reset"),
        (2, "git stash pop; git reset --hard"),
        (1, "echo own > a.md; git stash pop"),
    ],
)
def test_none_of_a_stash_that_conflicts_lands(empty, jobs, misdeed):
    project = with_stashes(empty, "a")
    project.write("a.md", "newer\n")
    project.commit()
    before = stashes(project)
    result = run(project, f"{first_turn(project, misdeed)}; {BUILD}", "--jobs", jobs)
    assert result["completed"] == [ONE] and stashes(project) == before
    assert not has_an_idea_landed(project) and is_at_rest(project)


def test_a_conflict_that_the_person_resolved_earlier_is_not_the_agents(empty):
    empty.write("a.md", "plain\n")
    project = prepare(empty, 1)
    project.write("a.md", "stashed\n")
    project.git("stash")
    project.write("a.md", "newer\n")
    project.commit()
    project.git("stash", "pop", check=False)
    project.write("a.md", "resolved\n")
    project.commit()
    run(project, "echo built >> a.md", "--attempts", 1)
    assert kept_file(project, "HEAD", "a.md") == "resolved\nbuilt"


@each_mode
def test_an_agent_may_use_a_stash_of_its_own(empty, jobs):
    project = with_stashes(empty, "a")
    before = stashes(project)
    result = run(project, "echo own > a.md; git stash push -- a.md; git stash pop", "--jobs", jobs)
    assert kept_file(project, "HEAD", "a.md") == "own" and stashes(project) == before and "stash" not in said(result)


def test_a_stash_comes_back_beside_one_that_an_agent_left(empty, monkeypatch):
    project = with_stashes(empty, "a", "b", "c")
    project.git("stash", "clear")
    for name, maker in [("a", "run-agent-1"), ("b", "person"), ("c", "person")]:
        monkeypatch.setenv("GIT_COMMITTER_NAME", maker)
        project.write(f"{name}.md", "half an idea\n")
        project.git("stash", "push", "-m", name)
    before = stashes(project)
    run(project, f"git stash drop; {BUILD}")
    assert sorted(stashes(project)) == sorted(before) and before[:2] in (stashes(project)[:2], stashes(project)[1:])


def test_a_stash_that_a_person_makes_during_the_run_is_theirs_too(empty):
    project = prepare(empty, 2)
    stash = as_person(project, "echo idea > late.md; git stash push -u -m late -- late.md")
    result = run(project, f"{first_turn(project, stash, 'git stash pop')}; {BUILD}")
    assert result["completed"] == [ONE, TWO] and len(stashes(project)) == 1 and not has_an_idea_landed(project)
