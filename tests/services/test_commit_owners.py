"""Whose a commit is, when subtasks are worked on by hand."""

import pytest

from tests.sandbox import BORROW, LIST, RATE

SUBTASKS = {"A": LIST, "B": BORROW, "C": RATE}


def play(project, story):
    """`+A` begins a subtask, `-A` finishes it and `?A` puts it back. A small letter commits a file of that name."""
    project.commit()
    names = {}
    for step in story.split():
        if status := {"+": "implementing", "-": "done", "?": "planned"}.get(step[0]):
            project.json("mark", *(SUBTASKS[letter] for letter in step[1:]), status)
        else:
            project.write(f"{step}.py", step)
            project.commit(step)
            names[project.git("rev-parse", "HEAD").stdout.strip()] = step
    return names


def owned(project, names, item):
    """Its commits, with the unsure ones after a question mark."""
    proof = project.json("show", item)["proof"]
    sure, unsure = ("".join(names[commit] for commit in proof[key]) for key in ("commits", "unsure_commits"))
    assert proof["files"] == sorted(f"{name}.py" for name in sure)
    return f"{sure}?{unsure}".rstrip("?")


@pytest.mark.parametrize(
    ("story", "of_a", "of_b"),
    [
        ("+A +B a b -A -B", "?ab", "?ab"),
        ("+A a +B b -AB", "a?b", "?b"),
        ("a b -AB", "?ab", "?ab"),
        ("+A +B a b -A", "?ab", ""),
        ("+A +B a -A b c -B", "?ab", "c?ab"),
        ("+A +B -A a -B b", "a", "b"),
        ("+A a -A +B b -B", "a", "b"),
        ("+B b ?B +A a -A +B c -B", "a", "bc"),
    ],
)
def test_a_commit_is_its_own_or_unsure(shed, story, of_a, of_b):
    names = play(shed, story)
    assert (owned(shed, names, LIST), owned(shed, names, BORROW)) == (of_a, of_b)


def test_a_commit_in_doubt_between_its_subtasks_is_a_task_s_own(shed):
    names = play(shed, "+AB a b -AB")
    assert owned(shed, names, "P1.M1.T1") == "ab"


def test_show_names_the_unsure_commits_and_a_reviewer_sees_them(shed):
    names = play(shed, "+AB a b -AB")
    assert all(commit[:10] in shed.run("show", LIST).out for commit in names)
    prompt = shed.json("review", LIST)["prompt"]
    assert "a.py" in prompt and "b.py" in prompt


def test_work_on_another_branch_casts_no_doubt(shed):
    shed.commit()
    shed.git("switch", "-c", "other")
    names = play(shed, "+A a -A")
    shed.commit()
    shed.git("switch", "main")
    names |= play(shed, "+B b")
    shed.git("merge", "other", check=False)
    shed.json("reconcile")
    shed.commit()
    shed.json("mark", BORROW, "done")
    assert (owned(shed, names, LIST), owned(shed, names, BORROW)) == ("a", "b")
