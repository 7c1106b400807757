import pytest

from tests.sandbox import BORROW, LIST, RATE, SIGN_IN, Sandbox, flat_backlog


def claim(project, name, *flags, code=0):
    result = project.json("next", "--claim", "--as", name, *flags, code=code)
    return result["item"]["id"] if result["item"] else result


def test_each_agent_gets_its_own_work_and_gets_it_back(shed):
    before = shed.files()
    assert [claim(shed, name) for name in ("ada", "bo", "ada")] == [LIST, BORROW, LIST]
    assert [item["id"] for item in shed.json("next", "--all", "--scope", "P1.M1")["items"]] == [RATE]
    assert [(entry["id"], entry["agent"]) for entry in shed.json("claims")["claims"]] == [(LIST, "ada"), (BORROW, "bo")]
    assert shed.files() == before and "--as" in shed.error("next", "--claim", code=2)["hint"]


def test_anothers_item_needs_force_or_a_release(shed):
    claim(shed, "ada")
    assert shed.error("mark", "P1.M1", "done", "--as", "bo")["code"] == "claimed"
    shed.json("mark", LIST, "implementing", "--as", "bo", "--force")
    assert shed.json("claims", "--release", "ada")["released"] == [LIST]
    shed.json("claims", "--assign", SIGN_IN, "--to", "cy")
    assert (claim(shed, "bo"), claim(shed, "cy")) == (LIST, SIGN_IN)


def test_an_expired_claim_returns_to_the_queue_with_its_progress(shed):
    claim(shed, "ada")
    shed.json("mark", LIST, "implementing", "--step", "execute", "--as", "ada")
    shed.write("planner.toml", "claim_minutes = 0.0000001")
    assert claim(shed, "bo") == LIST and shed.json("show", LIST)["step"] == "execute"


def test_work_finished_in_one_worktree_waits_for_its_merge(empty, tmp_path):
    empty.start_with(flat_backlog(1))
    empty.commit()
    empty.git("worktree", "add", tmp_path / "other")
    other = Sandbox(tmp_path / "other")
    other.json("mark", claim(other, "ada"), "done", "--as", "ada")
    assert "waits to be merged" in claim(empty, "bo", code=3)["blocked"][0]["reason"]
    other.commit()
    empty.git("merge", "other")
    empty.json("reset")
    assert claim(empty, "bo") == LIST


@pytest.mark.parametrize("taken_in", [True, False])
def test_finishing_says_if_the_requirement_changed_after_the_claim(shed, taken_in):
    claim(shed, "ada")
    claim(shed, "bo")
    shed.edit("7 days", "14 days")
    if taken_in:
        shed.json("start")
    assert shed.json("mark", LIST, "done", "--as", "ada")["changed_since_claim"] == {}
    assert "[-7-]{+14+}" in shed.json("mark", BORROW, "done", "--as", "bo")["changed_since_claim"][BORROW]


def test_tokens_and_retries(shed):
    shed.json("mark", LIST, "--tokens", "400")
    shed.json("mark", LIST, "done", "--tokens", "600")
    shed.json("mark", RATE, "failed", "--error", "No stars", "--tokens", "300")
    shed.revise("works once", "works twice")
    status = shed.json("status")
    assert (status["tokens_used"], status["tokens_remaining"], shed.json("show", LIST)["tokens"]) == (1300, 3700, 1000)
    retried = shed.json("next", "--retry")
    assert (retried["item"]["id"], retried["last_error"]) == (RATE, "No stars")


@pytest.mark.parametrize(
    ("role", "allowed", "refused"),
    [
        ("architect", ["add", "X"], ["mark", LIST, "done"]),
        ("builder", ["mark", LIST, "implementing"], ["add", "X"]),
        ("builder", ["next", "--claim"], ["mark", SIGN_IN, "done", "--force"]),
        ("validator", ["mark", SIGN_IN, "failed", "--force"], ["mark", LIST, "implementing"]),
        ("coordinator", ["claims", "--release", SIGN_IN], ["next", "--claim"]),
        ("scribe", ["edit", LIST, "--points", "2"], ["undo"]),
    ],
)
def test_roles(shed, role, allowed, refused):
    shed.write("planner.toml", '[roles.scribe]\ncan = ["shape"]')
    claim(shed, "ada", "--scope", SIGN_IN)
    first = shed.run(*refused, "--role", role, "--as", "bo")
    assert first.code == 1 and f"Your role is {role}" in first.err and f"role {role} may not" in first.err
    assert shed.run(*allowed, "--role", role, "--as", "bo")[::2] == (0, "")
    assert [(agent["name"], agent["refusals"]) for agent in shed.json("claims")["agents"]] == [("ada", 0), ("bo", 1)]


def test_the_hook_applies_roles_and_briefs_before_the_first_write(shed, monkeypatch):
    def write(role, path):
        payload = {"cwd": str(shed.root), "tool_name": "Write", "tool_input": {"file_path": path}}
        with monkeypatch.context() as patch:
            patch.setenv("PLANNER_ROLE", role)
            return shed.hook("claude", payload)

    assert "# Brief" in write("builder", "app.py").err
    assert [write("builder", path).code for path in ("app.py", "PRD.md")] == [0, 2]
    shed.json("brief", "--role", "architect")
    assert [write("architect", path).code for path in ("app.py", "PRD.md")] == [2, 0]
