import json
import re
import shlex
import sys

import pytest

from planner.hosts import steers_agents
from tests.sandbox import LIST

CLAUDE, SHARED = ".claude/skills/planner/SKILL.md", ".agents/skills/planner/SKILL.md"


def folders(project):
    return {path.name for path in project.root.iterdir() if path.is_dir()} - {"plan", ".planner"}


def typed(project, start):
    """The skill's command that begins so, as an agent would fill it in."""
    (command,) = [text for text in re.findall("`(planner [^`]*)`", project.read(CLAUDE)) if text.startswith(start)]
    return shlex.split(command.replace("ID", LIST).replace("NAME", "chat-1"))[1:]


def review(project, met):
    prompt = project.json(*typed(project, "planner review ID --print"))["prompt"]
    assert "+TOOLS" in prompt
    keys = re.search("these keys: (.*)", prompt)[1].split(", ")
    verdicts = [{"requirement": key, "met": met, "evidence": ["tools.py:1"], "reason": "Seen."} for key in keys]
    return project.process(*typed(project, "planner review ID --answer"), stdin=json.dumps({"verdicts": verdicts}))


@pytest.fixture
def chat(shed):
    check = f'"{sys.executable}" -B -c "import tools"'
    shed.write("planner.toml", f"checks = [{json.dumps(check)}]\n")
    shed.json("install", "claude")
    shed.commit()
    for step, code in (("next", 0), ("brief", 0), ("verify --as", 1), ("mark ID implementing", 0)):
        shed.json(*typed(shed, f"planner {step}"), code=code)
    return shed


def test_its_commands_take_a_subtask_through_a_refusal_to_done(chat):
    chat.json(*typed(chat, "planner verify ID"), code=1)
    for code, is_met in (("TOOLS = None\n", False), ("TOOLS = []\n", True)):
        chat.write("tools.py", code)
        chat.json(*typed(chat, "planner verify ID"))
        assert review(chat, is_met).code == int(not is_met)
    chat.json(*typed(chat, "planner mark ID done"))
    assert chat.statuses()[LIST] == "Complete" and "review" in chat.json("show", LIST)["proof"]["evidence"]


def test_the_guard_lets_its_commands_through(chat):
    for command in re.findall("`(planner [^`]*)`", chat.read(CLAUDE)):
        call = {"cwd": str(chat.root), "tool_name": "Bash", "tool_input": {"command": command.replace("ID", LIST)}}
        assert chat.hook("claude", call).code == 0, command


def test_its_commands_ask_a_question_and_give_up(chat):
    chat.json(*typed(chat, "planner mark ID blocked"))
    chat.json(*typed(chat, "planner next"), "--scope", LIST, code=3)
    chat.json(*typed(chat, "planner mark ID planned"))
    chat.json(*typed(chat, "planner next"), "--scope", LIST)
    assert "their answer" in chat.json(*typed(chat, "planner brief"))["text"]
    chat.json(*typed(chat, "planner mark ID failed"))
    assert chat.statuses()[LIST] == "Failed"


def test_its_front_matter_is_as_hosts_require(shed):
    shed.json("install", "codex")
    description = re.match("---\nname: planner\ndescription: (.*)\n---\n", shed.read(SHARED))[1]
    assert len(description) <= 1024 and ": " not in description  # which YAML would read as a key


def test_it_stays_until_the_last_host_that_reads_it_goes(shed):
    for host in ("claude", "codex", "gemini"):
        shed.json("install", host)
    assert CLAUDE in shed.json("uninstall", "claude")["changed"]
    assert SHARED not in shed.json("uninstall", "codex")["changed"]
    assert SHARED in shed.json("uninstall", "gemini")["changed"]
    assert folders(shed) == set()


def test_a_folder_that_was_there_stays(shed):
    (shed.root / ".agents/skills").mkdir(parents=True)
    shed.json("install", "codex")
    shed.json("uninstall", "codex")
    assert list((shed.root / ".agents/skills").iterdir()) == []


@pytest.mark.parametrize("is_edited", [True, False])
def test_the_users_words_stay(shed, is_edited):
    text = "My own planner.\n"
    if is_edited:
        shed.json("install", "claude")
        text = shed.read(CLAUDE).replace("three rounds", "two rounds")
    shed.write(CLAUDE, text)
    assert any(CLAUDE in warning for warning in shed.json("install", "claude")["warnings"])
    shed.json("uninstall", "claude")
    assert shed.read(CLAUDE) == text


def test_an_older_skill_is_replaced_and_a_teammate_can_take_it_out(shed):
    older = shed.write("plan/templates/skill.md", "Older words.\n")
    shed.json("install", "claude")
    older.unlink()
    assert shed.json("install", "claude")["changed"] == [CLAUDE]
    shed.write(CLAUDE, shed.read(CLAUDE).replace("\n", "\r\n"))
    assert shed.json("install", "claude")["changed"] == []
    next(shed.root.rglob("installed.json")).unlink()
    shed.json("uninstall", "claude")
    assert folders(shed) == set()


@pytest.mark.usefixtures("quick_server")
def test_an_install_without_it_is_told_so_and_gains_it(shed):
    import planner

    shed.json("install", "claude")
    with_it = planner.install("claude", shed.root, check=True)
    (shed.root / CLAUDE).unlink()
    without = planner.install("claude", shed.root, check=True)
    assert without.checks == with_it.checks and "no skill" in without.warnings[-1]
    assert shed.json("install", "claude")["changed"] == [CLAUDE]


@pytest.mark.parametrize("path", [CLAUDE, SHARED, "app/.agents/skills/other/run.sh"])
def test_a_builder_cannot_steer_its_reviewer_with_a_skill(path):
    assert steers_agents(path)
