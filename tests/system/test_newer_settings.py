"""A teammate's newer planner has added a setting. What git and the hosts call goes on, and the rest refuses."""

import json

import pytest

from tests.sandbox import BORROW, LIST, PRD, GuardedSandbox, Sandbox
from tests.system.depth import sample

KNOWN = 'protect = ["LICENSE"]\n'
NEWER = {
    "a setting": "from_later = true",
    "a table": "[from_later]\nsize = 3",
    "a list of sections": '[sections]\nfrom_later = ["Appendix"]',
    "an agent": '[agents.from_later]\nwith = "claude"',
    "a key of an agent": '[agents.builder]\nfrom_later = "claude"',
}


@pytest.fixture(params=NEWER)
def newer(shed, request):
    shed.write("LICENSE", "Free.")
    shed.commit()
    shed.json("install", "git")
    shed.write("planner.toml", KNOWN + NEWER[request.param])
    return shed


def warns(text):
    return "from_later" in text and "upgrade" in text


def hook(project, **payload):
    return project.hook("claude", {"cwd": str(project.root), **payload})


def shell(project, command):
    return hook(project, tool_name="Bash", tool_input={"command": command})


def test_other_commands_refuse_and_speak_of_an_upgrade(newer):
    newer.json("guard", "--staged")  # its leniency ends with it
    for command in (["start"], ["guard", "LICENSE"], ["run", "--command", "exit 0", "--dry-run"]):
        error = newer.error(*command)
        assert error["code"] == "invalid-settings" and warns(error["message"] + error["hint"])


def test_the_hooks_still_guard_and_brief(newer):
    for command, code in (("rm LICENSE", 2), ("rm PRD.md", 2), ("rm -r plan", 2), ("rm other.txt", 0)):
        output = shell(newer, command)
        assert (output.code, output.out) == (code, "") and warns(output.err), command
    context = json.loads(hook(newer, hook_event_name="SessionStart").out)["hookSpecificOutput"]["additionalContext"]
    assert LIST in context and warns(context)


@pytest.mark.parametrize("newer", sample(NEWER, every=5), indirect=True)
def test_the_commit_guard_still_guards(newer):
    newer.git("add", "-A")
    assert newer.git("commit", "-m", "Upgrade").stderr.count("from_later") == 1
    (warning,) = newer.json("guard", "--since", "HEAD~1")["warnings"]
    assert warns(warning)
    newer.git("rm", "LICENSE")
    refused = newer.git("commit", "-m", "Oops", check=False)
    assert refused.returncode and "LICENSE is protected" in refused.stderr


def test_the_merge_driver_still_merges(shed):
    shed.commit()
    shed.json("install", "git")
    shed = GuardedSandbox(shed.root)
    shed.commit()
    for branch, name in (("one", LIST), ("other", BORROW)):
        shed.git("switch", "-c", branch, "main")
        shed.json("mark", name, "done")
        shed.commit()
    shed.write("planner.toml", NEWER["a setting"])
    shed.commit()
    assert warns(shed.git("merge", "--no-commit", "one").stderr)
    assert shed.statuses()[LIST] == shed.statuses()[BORROW] == "Complete"


def test_a_role_keeps_the_permissions_that_are_known(shed, monkeypatch):
    shed.write("planner.toml", '[roles.reader]\ncan = ["judge", "from_later"]')
    monkeypatch.setenv("PLANNER_ROLE", "reader")
    output = shell(shed, "echo x > app.py")
    assert output.code == 2 and "may not write code" in output.err and warns(output.err)
    assert "upgrade" in shed.error("mark", LIST, "done")["hint"]


def test_inherited_settings_may_be_newer_too(empty):
    empty.write("billing/PRD.md", PRD)
    empty.write("billing/planner.toml", "inherit = true")
    empty.commit()
    billing = Sandbox(empty.root / "billing")
    billing.json("start")
    empty.write("pyproject.toml", "[tool.planner]\nfrom-later = true")
    empty.commit()
    output = shell(billing, "rm PRD.md")
    assert output.code == 2 and warns(output.err) and "pyproject.toml" in output.err
    assert len(empty.json("guard", "--since", "HEAD~1")["warnings"]) == 1
    assert "upgrade" in billing.error("start")["hint"]


def test_a_known_setting_with_a_wrong_value_still_fails_the_commit_guard(shed):
    shed.write("planner.toml", 'protect = "LICENSE"')
    shed.commit()
    assert shed.error("guard", "--staged")["code"] == "invalid-settings"
