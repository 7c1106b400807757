"""`verify`, `review` and `mark done`, as someone's agent uses them in a chat."""

import pytest

from tests.runner.reviewing import answer
from tests.runner.scripted import ONE, TWO, posix_only
from tests.runner.test_tests import JUNIT, shed

pytestmark = posix_only


@pytest.fixture
def project(empty):
    empty.write("seed.txt", "one\n")
    shed(empty, JUNIT).write(".git/info/exclude", "report.xml\n")
    return empty


def build(project, name):
    project.write(f"{name}.sh", "true\n")
    project.write(f"test_{name}.sh", f"t {name} test -e {name}.sh\n")


def review(project, item=ONE, **verdicts):
    given = project.write("../answer.json", answer(**(verdicts or {"FR_001": True})))
    return project.json("review", item, "--answer", given, code=int(False in verdicts.values()))


def finish(project, item=ONE):
    project.json("mark", item, "done")
    return project.json("show", item)["proof"]


@pytest.mark.parametrize("steps", ["verify review", "review verify", "commit verify review", "review verify commit"])
def test_a_mark_keeps_the_checks_the_tests_and_the_review(project, steps):
    project.json("verify")
    project.json("mark", ONE, "implementing")
    build(project, "loans")
    actions = {
        "verify": lambda: project.json("verify", ONE),
        "review": lambda: review(project),
        "commit": project.commit,
    }
    for step in steps.split():
        actions[step]()
    proof = finish(project)
    assert (proof["evidence"], proof["tests"]) == (["checks", "review"], ["s::loans"])
    project.commit()
    assert project.json("show", ONE)["proof"]["evidence"] == ["checks", "review"] and project.codes() == []


def test_nothing_is_kept_once_the_code_has_changed(project):
    project.json("verify")
    build(project, "loans")
    project.json("verify", ONE)
    review(project)
    project.write("loans.sh", ": other\n")
    assert "was of other code" in project.json("mark", ONE, "done")["warnings"][0]
    proof = project.json("show", ONE)["proof"]
    assert (proof["evidence"], proof["tests"], proof["review"]) == ([], [], None)


def test_an_answer_is_about_the_code_that_its_prompt_showed(project):
    build(project, "loans")
    project.json("review", ONE)
    project.write("loans.sh", ": other\n")
    assert "changed since the prompt" in review(project)["warnings"][0]
    assert finish(project)["evidence"] == []


def test_caches_that_the_tests_leave_are_no_change(project):
    build(project, "loans")
    project.json("review", ONE)
    project.write(".mypy_cache/a", "1")
    review(project)
    project.write(".mypy_cache/a", "2")
    assert finish(project)["evidence"] == ["review"]


def test_the_last_verdict_counts(project):
    build(project, "loans")
    review(project)
    review(project, FR_001=False)
    assert finish(project)["evidence"] == []


def test_the_report_of_one_subtask_is_the_earlier_report_of_the_next(project):
    build(project, "loans")
    assert "No tests are recorded" in project.json("verify", ONE)["warnings"][0]
    project.json("verify", ONE)
    assert finish(project)["tests"] == []
    project.commit()
    project.json("mark", TWO, "implementing")
    build(project, "mail")
    project.write("test_old.sh", "")
    project.json("verify", TWO)
    proof = finish(project, TWO)
    assert (proof["tests"], proof["lost_tests"]) == (["s::mail"], ["s::old"])


def test_tests_that_were_committed_before_the_work_began_are_not_its_own(project):
    project.json("verify")
    build(project, "other")
    project.commit()
    project.json("mark", ONE, "implementing")
    build(project, "loans")
    project.json("verify", ONE)
    assert finish(project)["tests"] == []


def test_one_mark_keeps_the_review_of_each_subtask(project):
    build(project, "loans")
    review(project)
    review(project, TWO, FR_002=True)
    project.json("mark", "P1", "done")
    assert project.json("show", "P1")["proof"]["evidence"] == ["review"]
