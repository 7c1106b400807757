import json
import os
import subprocess
import tomllib

import pytest

from tests.runner.scripted import posix_only
from tests.sandbox import LIST, PRD, Sandbox, flat_backlog

pytestmark = posix_only


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Sandbox(tmp_path / "home")


def is_guarded(project):
    project.git("rm", "-r", "plan")
    refused = "protected" in project.git("commit", "-m", "Oops", check=False).stderr
    project.git("reset", "--hard", "HEAD" if refused else "HEAD~1")
    return refused


def installed_hook(project, name, event, command, after="", **environment):
    line = json.loads(project.read(name))["hooks"][event][0]["hooks"][0]["command"]
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
    options = {"cwd": project.root, "input": payload, "env": os.environ | environment}
    return subprocess.run(["/bin/sh", "-c", line + after], capture_output=True, text=True, **options)


def test_gemini_goes_on_without_planner_and_is_refused_with_it(shed):
    shed.json("install", "gemini")
    missing = installed_hook(shed, ".gemini/settings.json", "BeforeTool", "ls", PATH="/nowhere")
    assert (missing.returncode, missing.stdout) == (0, "")
    assert (
        json.loads(installed_hook(shed, ".gemini/settings.json", "BeforeTool", "rm -r plan").stdout)["decision"]
        == "deny"
    )


def test_codex_is_refused_through_a_shell_that_loses_exit_codes(shed):
    shed.json("install", "codex")
    shed.write(".codex/hooks.json", shed.read(".codex/hooks.json").replace(" --deny-json", ""))  # as 0.1 wrote it
    shed.json("install", "codex")
    done = installed_hook(shed, ".codex/hooks.json", "PreToolUse", "rm -r plan", after=" || exit 1")
    assert (done.returncode, json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"]) == (0, "deny")
    assert shed.read(".codex/hooks.json").count("planner hook") == 2


@pytest.mark.parametrize(
    "command", [r"Remove-Item -Recurse -Force .\plan", r"rm -r .\plan", r"del plan\001*\tasks.json"]
)
def test_windows_paths_are_read_under_any_tool(shed, command):
    assert (
        shed.process("hook", "codex", stdin=json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})).code
        == 2
    )


@pytest.mark.parametrize("how", ["global", "local", "link"])
def test_hooks_that_others_share_are_never_written(shed, home, monkeypatch, how):
    shed.commit()
    hook = home.write("hooks/pre-commit", "#!/bin/sh\n")
    hook.chmod(0o755)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home.root / "gitconfig"))
    if how == "link":
        (shed.root / ".git/hooks").rename(shed.root / ".git/old")
        (shed.root / ".git/hooks").symlink_to(hook.parent)
    else:
        shed.git("config", f"--{how}", "core.hooksPath", hook.parent)
    (advice,) = shed.json("install", "git")["warnings"]
    assert (
        home.files("hooks") == {"hooks/pre-commit": b"#!/bin/sh\n"}
        and not shed.json("install", "git", "--check", code=1)["ok"]
    )
    hook.write_text(f"#!/bin/sh\n{advice.rpartition('installed: ')[2]}\n")
    assert is_guarded(shed)
    shed.json("uninstall", "git")
    assert not is_guarded(shed)


def test_the_guard_outlives_huskys_generated_folder(shed):
    def generate():
        shed.write(".husky/_/.gitignore", "*")
        shed.write(".husky/_/pre-commit", '#!/bin/sh\nexec sh -e .husky/pre-commit "$@"\n').chmod(0o755)

    shed.commit()
    generate()
    shed.write(".husky/pre-commit", "touch ran\n")
    shed.git("config", "core.hooksPath", ".husky/_")
    shed.json("install", "git")
    shed.commit()
    generate()
    assert is_guarded(shed) and (shed.root / "ran").exists() and shed.json("install", "git", "--check")["ok"]
    shed.json("uninstall", "git")
    assert shed.read(".husky/pre-commit") == "touch ran\n"


def test_the_pre_commit_tool_may_take_over_the_hook(shed):
    shed.commit()
    mine = "#!/usr/bin/env python3\nopen('ran', 'w')\n"
    shed.write(".git/hooks/pre-commit", mine).chmod(0o755)
    shed.json("install", "git")
    (shed.root / ".git/hooks/pre-commit").rename(shed.root / ".git/hooks/pre-commit.legacy")
    shed.write(".git/hooks/pre-commit", '#!/bin/sh\nexec "$0.legacy"\n').chmod(0o755)
    assert shed.json("install", "git")["changed"] == [] and is_guarded(shed)
    shed.commit()
    shed.json("uninstall", "git")
    assert (shed.root / "ran").exists() and not is_guarded(shed) and shed.read(".git/hooks/pre-commit.legacy") == mine


def test_pre_commits_entry_guards_a_project_in_a_subfolder(empty):
    empty.commit()
    empty.write("app/PRD.md", PRD)
    Sandbox(empty.root / "app").json("start")
    empty.commit()
    empty.git("rm", "-r", "app/plan")
    assert empty.json("guard", "--staged", code=1)["violations"][0]["path"].startswith("app/plan/")
    empty.git("reset", "--hard")
    assert empty.process("guard", "--staged", "-C", "gone/").code == 0


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor"])
def test_check_says_what_is_missing_until_all_would_work(shed, home, host):
    def missing(code):
        return {
            check["name"]: " ".join(check["missing"])
            for check in shed.json("install", host, "--check", code=code)["checks"]
        }

    before = shed.files(".")
    assert all(f"planner install {host}" in said for said in missing(1).values()) and shed.files(".") == before
    assert "guard can be off" in shed.json("install", host)["warnings"][0]
    if host in ("codex", "gemini"):
        assert "does not trust" in missing(1)["guard"]
    home.write(".gemini/trustedFolders.json", json.dumps({str(shed.root.parent): "TRUST_FOLDER"}))
    reviews = [
        f'[hooks.state."{shed.root}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "x"'
        for event in ("pre_tool_use", "session_start")
    ]
    home.write(".codex/config.toml", "\n".join([f'[projects."{shed.root}"]\ntrust_level = "trusted"', *reviews]))
    assert missing(0) == {"guard": "", "start hook": "", "MCP": ""}


def test_check_notices_a_subfolder_a_switch_and_another_planner(shed, home, monkeypatch):
    shed.json("install", "claude")
    shed.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    home.write("bin/planner", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.root / 'bin'}:{os.environ['PATH']}")
    said = Sandbox(shed.root / "src").process("install", "claude", "--check").out
    assert "Start it in" in said and "disableAllHooks" in said and "did not answer" in said


def test_without_the_extra_install_warns_and_codex_still_starts(shed, monkeypatch):
    monkeypatch.setattr("planner.services.installing.hosts.find_spec", lambda name: None)
    assert "extra `mcp`" in shed.json("install", "codex")["warnings"][-1]
    assert "required = false" in shed.read(".codex/config.toml")


def test_with_no_user_variable_the_actor_is_gits(shed, monkeypatch):
    for name in ("USER", "USERNAME", "LOGNAME"):
        monkeypatch.delenv(name, raising=False)
    shed.commit()
    for name in ("Ada", "Grace H"):
        shed.git("config", "user.name", name)
        assert shed.json("note", "Hello")["notes"][0]["actor"] == name


@pytest.mark.parametrize("drop", [("mark", "{}", "obsolete"), ("edit", "{}", "--drop")])
@pytest.mark.parametrize("is_foreign", [True, False])
def test_obsolete_in_another_tools_plan_is_said_once(empty, drop, is_foreign):
    empty.start_with(flat_backlog(3))
    for name in ("session.json", "history.jsonl") if is_foreign else ():
        (empty.session() / name).unlink()
    first, second = (empty.json(*(word.format(item) for word in drop))["warnings"] for item in (LIST, "1.1.1.2"))
    assert ["`tsk`" in said for said in first] == [True] * is_foreign and not second


def test_a_delta_says_so_too(shed):
    for name in ("session.json", "history.jsonl"):
        (shed.session() / name).unlink()
    started = shed.revise("## 4. Reminders\n\nThe day before a tool is due, its borrower gets a message.\n", "")
    assert any("`tsk`" in said for said in started["warnings"])


def test_codex_gets_an_absolute_path_for_each_clone(shed):
    shed.commit()
    shed.json("install", "codex")
    shed.commit()
    shed.git("clone", ".", "../clone")
    clone = Sandbox(shed.root.parent / "clone")
    assert "writable_roots" in clone.run("install", "codex", "--check").out
    clone.json("install", "codex")
    roots = tomllib.loads(clone.read(".codex/config.toml"))["sandbox_workspace_write"]["writable_roots"]
    assert roots == [f"{shed.root}/.git/planner", f"{clone.root}/.git/planner"]
