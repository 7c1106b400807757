import json

import pytest

from planner.hosts import HOSTS
from tests.system.test_startup import SLOW, imported


def payloads(root, path):
    """Each host's documented ways to write `path`."""
    absolute, cwd = str(root / path), {"cwd": str(root)}
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch"
    return [
        ("claude", cwd | {"tool_name": "Write", "tool_input": {"file_path": absolute, "content": ""}}),
        ("claude", cwd | {"tool_name": "Edit", "tool_input": {"file_path": absolute, "new_string": ""}}),
        ("claude", cwd | {"tool_name": "Bash", "tool_input": {"command": f"echo x > {path}"}}),
        (
            "claude",
            cwd | {"tool_name": "PowerShell", "tool_input": {"command": f"Set-Content .\\{path} x".replace("/", "\\")}},
        ),
        ("codex", cwd | {"tool_name": "apply_patch", "tool_input": {"command": patch}}),
        ("gemini", cwd | {"tool_name": "replace", "tool_input": {"file_path": path}}),
        (
            "gemini",
            cwd | {"tool_name": "run_shell_command", "tool_input": {"command": f"rm ../{path}", "dir_path": "src"}},
        ),
        ("cursor", {"workspace_roots": [str(root)], "tool_name": "Delete", "tool_input": {"path": path}}),
        ("cursor", cwd | {"hook_event_name": "beforeShellExecution", "command": f"rm {path}"}),
        ("opencode", cwd | {"tool_name": "edit", "tool_input": {"filePath": path, "newString": ""}}),
        ("opencode", cwd | {"tool_name": "apply_patch", "tool_input": {"patchText": patch}}),
        ("opencode", cwd | {"tool_name": "bash", "tool_input": {"command": f"rm ../{path}", "workdir": "src"}}),
        ("copilot", cwd | {"toolName": "create", "toolArgs": {"path": absolute, "file_text": ""}}),
        ("copilot", cwd | {"toolName": "apply_patch", "toolArgs": patch}),
        ("copilot", cwd | {"toolName": "bash", "toolArgs": json.dumps({"command": f"rm {path}"})}),
    ]


def test_every_host_is_refused_a_protected_file_and_passes_another_silently(shed):
    for host, payload in payloads(shed.root, f"plan/{shed.session().name}/tasks.json"):
        code, out, err = shed.hook(host, payload)
        assert (code, out) == (2, "") and "`planner " in err, payload
    for host, payload in payloads(shed.root, "src/tasks.json"):
        assert shed.hook(host, payload) == (0, "", ""), payload


@pytest.mark.parametrize("host", HOSTS)
def test_a_process_gives_the_same_refusal(shed, host):
    payload = dict(payloads(shed.root, f"plan/{shed.session().name}/tasks.json"))[host]
    output = shed.process("hook", host, stdin=json.dumps(payload))
    assert output.code == 2 and output == shed.hook(host, payload)


@pytest.mark.parametrize(
    "tool, key", [("write", "content"), ("edit", "newString"), ("create", "file_text"), ("edit", "new_str")]
)
def test_the_text_that_a_tool_writes_is_judged(shed, tool, key):
    payload = {"cwd": str(shed.root), "toolName": tool, "toolArgs": {"path": ".gitignore", key: "plan/"}}
    answer = json.loads(shed.hook("copilot", payload, "--deny-json").out)
    assert answer["permissionDecision"] == "deny"


def test_copilots_start_is_known_without_a_name(shed):
    payload = {"sessionId": "1", "cwd": str(shed.root), "source": "new"}
    assert "subtasks" in json.loads(shed.hook("copilot", payload).out)["additionalContext"]


def test_a_link_does_not_get_round_the_guard(shed):
    (shed.root / "link.md").symlink_to(shed.session() / "prd_snapshot.md")
    payload = {"cwd": str(shed.root), "tool_name": "Write", "tool_input": {"file_path": "link.md"}}
    assert shed.hook("claude", payload).code == 2


@pytest.mark.parametrize("stdin", ["", "{", "[]", '{"tool_name": "Bash", "tool_input": 3, "cwd": 4}'])
def test_a_fault_never_blocks(shed, stdin):
    assert shed.process("hook", "claude", stdin=stdin) == (0, "", "")


def test_bad_usage_never_blocks(shed):
    assert shed.process("hook", "other").code == 1


def test_an_ordinary_call_loads_next_to_nothing(shed):
    payload = {"tool_name": "Bash", "tool_input": {"command": "git status && npm test 2>&1"}}
    loaded = imported(shed, "hook", "claude", stdin=json.dumps(payload))
    assert not loaded & (SLOW | {"click", "tree_sitter", "planner.hosts.base"})


def test_a_write_loads_only_its_own_host(shed):
    payload = {"tool_name": "Write", "tool_input": {"file_path": "a.py"}}
    loaded = imported(shed, "hook", "claude", stdin=json.dumps(payload))
    assert {name for name in HOSTS if f"planner.hosts.{name}" in loaded} == {"claude"}
    assert not loaded & (SLOW | {"shutil", "hashlib", "planner.core.journal"})


@pytest.mark.parametrize("tool", ["Delete", "StrReplace"])
def test_claudes_hook_knows_the_tools_of_cursor_which_also_runs_it(shed, tool):
    payload = {"tool_name": tool, "tool_input": {"path": f"plan/{shed.session().name}/tasks.json"}}
    assert shed.hook("claude", payload).code == 2


def test_patterns_are_loaded_only_where_there_are_some(shed):
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "rm -r build"}})
    shed.write("build/a.o", "")
    assert "pathspec" not in imported(shed, "hook", "claude", stdin=payload)
    shed.write("planner.toml", 'protect = ["**.pem"]')
    shed.write("build/key.pem", "")
    assert shed.process("hook", "claude", stdin=payload).code == 2
