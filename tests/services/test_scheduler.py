import pytest

from planner.services import claims
from tests.sandbox import BORROW, LIST, Sandbox


@pytest.fixture
def other(shed, tmp_path):
    """A worktree in which ada holds the first subtask, and whose claims have expired as seen from `shed`."""
    shed.commit()
    shed.git("worktree", "add", tmp_path / "other")
    other = Sandbox(tmp_path / "other")
    other.json("next", "--claim", "--as", "ada")
    shed.write("planner.toml", "claim_minutes = 0.0000001")
    return other


def mark_and_die(project, status, monkeypatch):
    """The plan is written, and the claims are not."""
    with monkeypatch.context() as patch:
        patch.setattr(claims, "write_claims", lambda project, file: None)
        project.json("mark", LIST, status, "--as", "ada")


@pytest.mark.parametrize(("status", "offered"), [("done", BORROW), ("obsolete", BORROW), ("implementing", LIST)])
def test_a_dead_agents_work_is_handed_out_again_only_if_it_is_unfinished(shed, other, monkeypatch, status, offered):
    mark_and_die(other, status, monkeypatch)
    assert shed.json("next", "--claim", "--as", "bo")["item"]["id"] == offered


def test_work_that_was_finished_unseen_waits_for_its_merge_and_no_longer(shed, other, monkeypatch):
    mark_and_die(other, "done", monkeypatch)
    (blocked,) = shed.json("next", "--claim", "--scope", LIST, "--as", "bo", code=3)["blocked"]
    assert blocked["reason"] == "was finished by ada, and waits to be merged"
    other.commit()
    shed.git("worktree", "remove", other.root)
    shed.json("next", "--claim", "--scope", LIST, "--as", "bo", code=3)
    shed.git("merge", "other")
    shed.json("reset", LIST)
    assert shed.json("next", "--claim", "--as", "bo")["item"]["id"] == LIST


def test_work_in_a_worktree_that_is_gone_is_handed_out_again(shed, other, monkeypatch):
    mark_and_die(other, "done", monkeypatch)
    shed.git("worktree", "remove", "--force", other.root)
    assert shed.json("next", "--claim", "--as", "bo")["item"]["id"] == LIST
