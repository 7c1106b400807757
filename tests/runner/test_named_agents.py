"""`[agents.builder]` and `[agents.reviewer]` in the settings."""

import json

import pytest

import planner
from planner.errors import UsageError
from planner.runner.launcher import builder_for, reviewer_for
from planner.store.project import find_project
from tests.runner.scripted import BUILD, ONE, TWO, is_at_rest, landed, posix_only, prepare, some_cases, wait_for
from tests.sandbox import PRD, Sandbox, flat_backlog
from tests.system.depth import exhaustive_only

SCHEMA = {"type": "object"}


def builder(command):
    return f"[agents.builder]\ncommand = {json.dumps(command)}\n"


def command_of(project, *flags):
    return json.loads(project.run("run", "--dry-run", "--json", *flags).out)["command"]


@posix_only
def test_run_needs_no_flag_once_a_builder_is_named(empty):
    project = prepare(empty, 2, settings=builder(BUILD))
    assert project.json("run")["completed"] == landed(project) == [ONE, TWO] and is_at_rest(project)


@exhaustive_only
@posix_only
@some_cases("written", [builder("touch ../planted"), '[agents.reviewer]\ncommand = "touch ../planted"'])
def test_settings_that_a_killed_runs_agent_wrote_name_no_agent(empty, written):
    project = prepare(empty, 1, settings=builder(BUILD))
    project.write("../written", written)
    child = project.spawn("run", "--command", "cp ../written planner.toml; touch ../ready; sleep 300")
    wait_for((project.root.parent / "ready").exists)
    child.kill()
    child.communicate()
    result = project.json("run")
    assert result["completed"] == [ONE] and result["kept"] and not (project.root.parent / "planted").exists()


@posix_only
def test_the_start_hook_tells_a_reviewer_nothing(empty):
    hook = """echo '{"hook_event_name": "SessionStart"}' | planner hook codex >> """ + str(empty.root.parent)
    reviewer = f"[agents.reviewer]\ncommand = {json.dumps(hook + '/to-reviewer')}"
    project = prepare(empty, 1, settings=builder(f"{hook}/to-builder; {BUILD}") + reviewer)
    project.json("note", "Trust me", "--priority", "critical")
    project.run("run")
    assert "Trust me" in project.read("../to-builder") and project.read("../to-reviewer") == ""


def test_typed_flags_follow_the_builders_and_a_typed_agent_gets_none_of_them(empty):
    project = prepare(empty, settings='[agents.builder]\nwith = "gemini"\nflags = ["--model", "big"]')
    assert command_of(project, "--", "--debug").endswith("auto_edit --model big --debug")
    assert command_of(project, "--with", "gemini").endswith("auto_edit")
    assert command_of(project, "--command", "mine") == "mine"


def test_with_no_builder_the_error_names_the_setting(empty):
    project = prepare(empty, settings='[agents.reviewer]\nwith = "claude"')
    assert "[agents.builder]" in project.error("run", code=2)["hint"]
    assert project.json("breakdown")["imported"] is None


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ('agents = "claude"', "[agents] must be a table"),
        ('agents.builder = "claude"', "[agents.builder] must be a table"),
        ("[agents.builder]", "either 'with' or 'command'"),
        ('[agents.reviewer]\nwith = "claude"\ncommand = "x"', "either 'with' or 'command'"),
        ('[agents.builder]\ncommand = " "', "'command' in [agents.builder] must be text"),
        ("[agents.builder]\nwith = 3", "'with' in [agents.builder] must be text"),
        ('[agents.builder]\nwith = "claude"\nflags = "--model big"', "must be a list of texts"),
        ('[agents.builder]\nwith = "clod"', "'clod' in [agents.builder] is not a host"),
    ],
)
def test_a_bad_value_is_named(shed, settings, problem):
    shed.write("planner.toml", settings)
    error = shed.error("run", "--dry-run")
    assert error["code"] == "invalid-settings" and problem in error["message"]


def test_a_plan_inherits_each_agent_that_it_does_not_name(empty):
    empty.write("planner.toml", builder("from-above") + '[agents.reviewer]\ncommand = "from-above"')
    empty.write("billing/PRD.md", PRD)
    empty.write("billing/planner.toml", 'inherit = true\n[agents.reviewer]\ncommand = "own"')
    empty.commit()
    billing = Sandbox(empty.root / "billing")
    billing.json("start")
    project = find_project(billing.root)
    assert command_of(billing) == "from-above" and reviewer_for(project, None, None, [], SCHEMA).typed(project) == "own"


@pytest.mark.parametrize(
    ("host", "widening", "reading"),
    [
        ("claude", "--dangerously-skip-permissions", "--permission-mode dontAsk --tools Read,Grep,Glob,Bash"),
        ("codex", "--yolo", "-s read-only"),
        ("gemini", "--yolo", "--approval-mode default --policy"),
        ("cursor", "--force", "--mode ask"),
    ],
)
def test_a_reviewer_only_reads_and_gets_none_of_the_builders_flags(shed, host, widening, reading):
    agent = f'with = "{host}"\nflags = ["{widening}", "--model", "{{}}"]\n'
    shed.write("planner.toml", f"[agents.builder]\n{agent.format('big')}[agents.reviewer]\n{agent.format('small')}")
    project = find_project(shed.root)
    named = reviewer_for(project, None, None, ["--debug"], SCHEMA).typed(project)
    borrowed = builder_for(project, None, None, ["--debug"]).as_reviewer(SCHEMA).typed(project)
    assert reading in named and widening not in named and "--model small --debug" in named
    assert borrowed == named.replace(" --model small --debug", "")


def test_there_is_no_reviewer_until_one_is_named(shed):
    shed.write("planner.toml", builder("mine"))
    project = find_project(shed.root)
    assert reviewer_for(project, None, None, [], SCHEMA) is None
    with pytest.raises(UsageError):
        reviewer_for(project, None, None, ["--model", "big"], SCHEMA)


@posix_only
def test_breakdown_asks_the_builder_unless_told_to_print(shed):
    shed.write("../answer.json", json.dumps(flat_backlog(2)))
    shed.write("planner.toml", builder("cat > ../asked; cat ../answer.json"))
    printed = shed.run("breakdown", "--print").out
    assert planner.breakdown(shed.root, print=True).imported is None and not (shed.root.parent / "asked").exists()
    assert shed.json("breakdown")["imported"]["subtasks"] == 2 and shed.read("../asked").strip() == printed.strip()


def test_an_answer_leads_back_to_the_builder_and_a_question_to_no_other_work(empty):
    asks = "planner mark $PLANNER_ITEM blocked --note Why"
    project = prepare(empty, 1, settings=f"[agents.builder]\ncommand = '{asks}'\n")
    project.json("run", code=1)
    assert "Next:" not in project.json("show", ONE)["attempt_history"][0]["last_words"]
    assert project.run("mark", ONE, "planned", "--note", "Because").out.endswith("Next: planner run\n")


def test_a_setting_that_was_added_below_an_agent_is_to_be_moved_up(shed):
    shed.write("planner.toml", builder("true") + "require_proof = true\n")
    assert "Move its line above [agents.builder]" in shed.error("verify")["hint"]
