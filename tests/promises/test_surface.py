"""Whatever a release offered is still offered. surface.py says how to add a release."""

import json
from pathlib import Path

import pytest

import planner
from tests.promises import surface
from tests.sandbox import PRD

RELEASES = {path.parent.name: json.loads(path.read_bytes()) for path in Path(__file__).parent.glob("v*/surface.json")}


def assert_kept(offered):
    problems = [
        f"{release}, {section}, {problem}"
        for release, promised in RELEASES.items()
        for section in offered
        for problem in surface.broken(promised[section], offered[section])
    ]
    assert RELEASES and not problems, "\n".join(problems)


def test_commands_flags_and_python_names():
    assert_kept(surface.declared())


def test_json_keys_and_exit_codes(tmp_path):
    assert_kept(surface.command_line(tmp_path))


def test_mcp_arguments_and_replies(tmp_path):
    assert_kept(surface.server(tmp_path))


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        (["id #1 kw required", "all kw =False"], True),
        (["id #1 kw =None", "all #2 kw =False", "new kw =0"], True),
        (["id #1 kw required"], False),
        (["id #1 kw required", "all kw =True"], False),
        (["id #2 kw required", "all #1 kw =False"], False),
        (["id #1 kw required", "all kw =False", "new kw required"], False),
    ],
)
def test_only_additions_pass(now, is_kept):
    assert (not surface.broken({"show": ["id #1 kw required", "all kw =False"]}, {"show": now, "new": []})) == is_kept


def test_a_backlog_speaks_in_plain_dicts(old):
    backlog = planner.read_tasks(old.session())
    item = backlog.find("1.5.1.1")
    mention = item.mention()
    assert isinstance(mention, dict) and mention == {"item": "P1.M5.T1.S1", "title": "Gate"}
    assert backlog.changes == []

    backlog.set(item, "status", "Planned")
    backlog.remove(item)
    backlog.add(item.parent, item.node)
    placed = mention | {"parent": "P1.M5.T1", "position": 0}
    expected = [
        mention | {"field": "status", "from": "Complete", "to": "Planned"},
        placed | {"removed": item.node},
        placed | {"added": item.node},
    ]
    assert isinstance(backlog.changes, list)
    for change, known in zip(backlog.changes, expected, strict=True):
        assert isinstance(change, dict) and change.items() >= known.items()
    assert planner.Tasks.model_validate(backlog.document).backlog[0].id == "P1"


def test_errors_keep_their_exit_codes_and_json():
    errors = (
        planner.PlannerError("usage", "Message", "Hint"),
        planner.UsageError("Message", "Hint"),
        planner.SessionFileError("usage", "Message", "Hint", path="PRD.md"),
    )
    assert [error.exit_code for error in errors] == [1, 2, 1]
    for error in errors:
        assert error.as_json().items() >= {"code": "usage", "message": "Message", "hint": "Hint"}.items()
    assert errors[2].as_json().items() >= {"path": "PRD.md", "operation": "read"}.items()


@pytest.mark.parametrize("name", ["planner.toml", "pyproject.toml"])
def test_each_setting_is_accepted_and_heeded(empty, release, name):
    settings = (release.folder / "settings.toml").read_text("utf-8")
    if name == "pyproject.toml":
        settings = "[tool.planner]\n" + settings.replace("_", "-")  # the other spelling
    empty.write(name, settings)
    empty.write("docs/Spec.md", PRD + "\n@part.md\n")
    empty.write("docs/part.md", "More.\n")
    empty.write("own-templates/brief.md.j2", "Our own brief")
    empty.commit()
    empty.git("init", "--bare", empty.root.parent / "upstream.git")
    empty.git("remote", "add", "upstream", empty.root.parent / "upstream.git")

    started = empty.json("start", "--role", "reviewer")
    assert (started["prd"], started["includes"]) == ("docs/Spec.md", [])
    assert empty.json("guard", "LICENSE", code=1)["violations"]
    brief = empty.json("brief")
    assert brief["text"] == "Our own brief" and brief["stale"]
    empty.json("next", "--claim", "--as", "ada")
    assert [(claim["state"], claim["remote"]) for claim in empty.json("claims")["claims"]] == [("expired", "upstream")]


def test_the_environment_names_the_agent_and_its_role(shed, monkeypatch):
    monkeypatch.setenv("PLANNER_AGENT", "ada")
    monkeypatch.setenv("PLANNER_ROLE", "builder")
    assert shed.json("next", "--claim")["claimed_by"] == "ada"
    assert shed.error("add", "Extra")["code"] == "role-refused"
