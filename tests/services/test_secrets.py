"""A secret of the environment reaches neither plan/ nor the page."""

import pytest

from planner.web.live_page import LivePage
from tests.runner.scripted import posix_only
from tests.sandbox import BORROW, LIST, RATE

CORE = "7f3a9c51d2"
SECRET = f"made<up>&{CORE}"  # HTML would spell it in another way


@pytest.fixture
def secret(monkeypatch):
    monkeypatch.setenv("SHED_API_TOKEN", SECRET)


def files_that_hold_it(project):
    return [name for name, data in project.files().items() if CORE.encode() in data]


def test_notes_errors_and_hold_reasons_are_masked(shed, secret):
    shed.json("note", f"Use {SECRET}", "--item", LIST)
    shed.json("mark", LIST, "failed", "--error", f"Refused {SECRET}")
    shed.json("mark", BORROW, "blocked", "--note", f"Renew {SECRET}")
    shed.json("brief", LIST, "--save")
    shown = shed.json("show", LIST)
    assert (shown["last_error"], shown["notes"][0]["text"]) == ("Refused ***", "Use ***")
    assert shed.json("show", BORROW)["hold_reason"] == "Renew ***"
    assert files_that_hold_it(shed) == [] and shed.codes() == []


@posix_only
def test_a_checks_output_is_masked_and_the_next_attempt_still_hears_of_it(shed, secret):
    shed.write("planner.toml", """checks = ['test ! -e a.txt || { echo "turned away: $SHED_API_TOKEN"; false; }']""")
    shed.commit()
    shed.json("run", "--scope", LIST, "--attempts", 2, "--command", "cat > ../brief; echo x >> a.txt", code=1)
    assert "turned away: ***" in shed.read("../brief") and files_that_hold_it(shed) == []


def test_the_page_masks_what_was_recorded_elsewhere_and_what_git_says(shed, monkeypatch):
    shed.commit()
    shed.json("note", f"Use {SECRET}", "--item", LIST)
    shed.json("mark", LIST, "failed", "--error", f"Refused {SECRET} {'x' * 360}{SECRET * 3}")  # the page cuts this
    shed.json("mark", BORROW, "blocked", "--note", f"Renew {SECRET}")
    shed.write("rate.py", "")
    shed.json("mark", RATE, "done")
    shed.commit(f"Rate with {SECRET}")
    assert CORE in shed.read(shed.json("report")["path"])

    monkeypatch.setenv("SHED_API_TOKEN", SECRET)
    for page in (shed.read(shed.json("report")["path"]), LivePage(shed.root).current().html):
        assert CORE not in page and "made&lt;" not in page
        assert all(f"{words} ***" in page for words in ("Use", "Refused", "Renew", "Rate with"))
