import json

import pytest

from tests.sandbox import BORROW, LIST, copy_project, needs_corpus
from tests.system.depth import exhaustive_only


def test_a_brief_has_all_that_is_needed_to_go_on(shed):
    shed.json("edit", BORROW, "--depends-on", LIST)
    shed.json("mark", LIST, "done", "--note", "Tools live in tools.db")
    shed.json("next", "--claim", "--as", "ada")
    shed.json("mark", BORROW, "implementing", "--step", "prepare", "--as", "ada")
    shed.json("note", "Never email at night", "--priority", "critical")
    shed.edit("7 days", "14 days")
    shed.write("planner.toml", "stale_hours = 0.0000001")
    brief = shed.json("brief", "--as", "ada", "--save")
    wanted = [
        "Never email",
        "stale",
        "PRD.md has changed",
        "prepare",
        "Build this",
        "[-7-]{+14+}",
        "tools.db",
        "Neighbours lend",
        f"planner mark {BORROW} done",
    ]
    positions = [brief["text"].index(words) for words in wanted]
    assert positions == sorted(positions) and shed.read(brief["path"]) == brief["text"] and shed.codes() == []


@pytest.mark.parametrize("budget", [500, 1500, 8000])
def test_a_brief_keeps_its_budget_and_says_what_it_left_out(shed, budget):
    for number in range(12):
        shed.json("note", f"Remark {number}. " * 80)
    shed.json("note", "Vital", "--priority", "critical")
    text = shed.run("brief", "--budget", budget).out
    assert (
        len(text) <= budget
        and "Vital" in text
        and "planner note --list" in text
        and f"planner mark {LIST} done" in text
    )
    assert len(shed.json("note", "--list")["notes"]) == 13


def test_notes_outlive_deltas_until_retired_and_go_into_a_hand_over(shed):
    (kept,), (gone,) = (
        shed.json("note", text, "--kind", "decision", "--item", LIST)["notes"] for text in ("Kept", "Gone")
    )
    shed.revise("a photo", "two photos")
    shed.json("note", "--retire", gone["id"][:8])
    assert shed.json("note", "--list")["notes"] == [kept] and len(shed.json("note", "--all")["notes"]) == 2
    assert "- Kept (normal, decision" in shed.run("export", "--history").out
    assert len(json.loads(shed.run("export", "--history", "--format", "json").out)["history"]) == 5


@pytest.mark.parametrize(
    ("host", "event"), [("claude", "SessionStart"), ("gemini", "SessionStart"), ("cursor", "sessionStart")]
)
def test_the_start_hook_gives_the_brief(shed, host, event):
    reply = json.loads(shed.hook(host, {"hook_event_name": event, "source": "compact"}).out)
    assert LIST in (
        reply["additional_context"] if host == "cursor" else reply["hookSpecificOutput"]["additionalContext"]
    )


@exhaustive_only
@needs_corpus
def test_the_brief_for_the_largest_real_prd(tmp_path):
    project = copy_project("pi-mulligan", tmp_path)
    name = next(iter(project.statuses()))
    project.json("reset", name)
    text = project.json("brief")["text"]
    assert len(text) <= 8000 and all(
        words in text for words in (name, "## Contract", "## PRD text", "## Next commands")
    )
