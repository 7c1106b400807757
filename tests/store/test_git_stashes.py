"""Stashes go back in their order, also while another agent changes the list."""

import pytest

from planner.store.git import Git
from planner.store.git_stashes import list_stashes, put_back_stashes
from planner.store.project import find_project
from tests.system.depth import sample


class Disturbed(Git):
    """Something else happens just before the command with this number, of those that change the list."""

    def __init__(self, project, number, meanwhile):
        super().__init__(find_project(project.root))
        self._left, self._meanwhile = number, meanwhile

    def run(self, *arguments, **options):
        if arguments[0] == "stash":
            self._left -= 1
            if self._left == 0:
                self._meanwhile()
        return super().run(*arguments, **options)


def add_stash(project, name):
    project.write("ideas.md", name)
    project.git("stash", "push", "-m", name)


@pytest.mark.parametrize("step", sample(range(1, 6), every=2))
@pytest.mark.parametrize("meddling", ["clear", "drop", "drop stash@{1}", "push -u -m own"])
def test_a_list_that_changes_meanwhile_still_ends_whole(empty, step, meddling):
    empty.write("ideas.md", "plain")
    empty.commit()
    for name in "abc":
        add_stash(empty, name)
    git = Disturbed(empty, step, lambda: empty.git("stash", *meddling.split()))
    persons = list_stashes(git)
    empty.git("stash", "drop", "stash@{2}")
    empty.write("work.txt", "the agent's")

    assert put_back_stashes(git, persons) == persons
    after = list_stashes(git)
    assert after[:3] == persons
    assert [stash.message for stash in after[3:]] == (["On main: own"] if "own" in meddling else [])
