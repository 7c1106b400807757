import json

from benchmarks.links import outcomes
from planner.core.hashes import hash_text
from tests.sandbox import BORROW, CORPUS, LIST, PRD, PROJECTS, RATE, REMINDERS, SIGN_IN, flat_backlog, needs_corpus
from tests.system.depth import exhaustive_only


def test_a_draft_covers_everything_until_work_is_dropped(shed):
    links = shed.json("trace", "--check")["links"]
    assert [links[1][key] for key in ("item", "selectors", "guessed", "requirements")] == [
        BORROW,
        ["h2.1"],
        False,
        ["FR-002"],
    ]
    shed.json("edit", RATE, "--drop")
    assert [entry["title"][:6] for entry in shed.json("trace", "--check", code=1)["uncovered"]] == ["FR-003"]


def test_links_are_guessed_from_words_and_numbers(empty):
    document = flat_backlog(2)
    first, second = document["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"]
    first["title"], second["title"] = "Send the email link", "Implement §4"
    empty.start_with(document)
    assert [(link["selectors"][0], link["guessed"]) for link in empty.json("trace")["links"]] == [
        ("h2.2", True),
        ("h2.3", True),
    ]


@exhaustive_only
@needs_corpus
def test_most_first_guesses_fall_where_the_real_plans_point():
    hits = [hit for name in PROJECTS for hit in outcomes(CORPUS / "projects" / name)]
    assert len(hits) == 217 and sum(hits) / len(hits) >= 0.85


def test_the_story_of_a_requirement(shed):
    shed.json("mark", BORROW, "done")
    shed.revise("works once", "works twice")
    (follow_up,) = shed.revise("7 days", "14 days")["new_work"]
    shed.json("mark", follow_up, "done")
    story = shed.json("trace", "FR-002")["story"]
    assert [
        (chapter["session"][:3], chapter["event"], [work["id"] for work in chapter["work"]]) for chapter in story
    ] == [
        ("001", "came", [f"001/{BORROW}"]),
        ("003", "changed", [follow_up]),
    ]
    assert shed.json("trace", BORROW)["story"] == story
    assert "[-7-]{+14+}" in shed.run("trace", "fr-002").out
    shed.revise("- **FR-002**: A member can borrow a tool for up to 14 days.\n", "")
    assert shed.json("trace", "FR-002")["story"][-1]["event"] == "went"
    assert [chapter["event"] for chapter in shed.json("trace", "sign-in")["story"]][:2] == ["came", "changed"]
    assert shed.error("trace", "nothing like it")["code"] == "unknown-section"


def test_impact_reaches_ancestors_whose_deltas_hold_only_their_own_work(empty):
    second = PRD.replace("## 2.", "## Pricing\n\nIt is free.\n\n## 2.")
    for number, text, selector in ((1, PRD, "h2.2"), (2, second, "h2.1")):
        document = flat_backlog(1)
        document["backlog"][0]["milestones"][0]["tasks"][0]["subtasks"][0] |= {
            "status": "Complete",
            "prd_selectors": [selector],
        }
        empty.write(f"plan/00{number}_{hash_text(text)}/tasks.json", json.dumps(document))
        empty.write(f"plan/00{number}_{hash_text(text)}/prd_snapshot.md", text)
    empty.write("PRD.md", second)
    assert empty.revise("It is free", "It is cheap")["affected"] == [LIST]
    assert empty.revise("works once", "works twice")["affected"] == [f"001/{LIST}"]
    assert f"001/{LIST}" in empty.titled("Update: Sign-in").text
    assert empty.json("show", f"001/{LIST}")["prd"][0]["title"] == "3. Sign-in"


def test_a_replaced_term_is_one_follow_up_and_can_be_taken_back(empty):
    text = PRD.replace("Members sign", "Tool owners sign")
    empty.write("PRD.md", text)
    empty.json("start")
    empty.json("mark", LIST, BORROW, REMINDERS, SIGN_IN, "done")
    empty.write("PRD.md", text.replace(" tool", " gadget").replace("Tool ", "Gadget "))
    result = empty.json("start")
    assert (result["summary"], len(result["new_work"])) == ({"modified": 1}, 1)
    empty.write("PRD.md", text)
    assert empty.json("start")["new_work"] == []
    assert empty.titled("Replace").status == "Obsolete"
