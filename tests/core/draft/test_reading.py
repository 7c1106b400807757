import tomllib

import pytest

from planner.core.draft.outline import draft_backlog
from planner.core.prd.overrides import Overrides
from planner.core.prd.parse import parse
from planner.core.prd.vocabulary import LANGUAGES, language_file
from tests.core.draft.test_outline import draft, titles
from tests.sandbox import PRD

FEATURES = "## Features\n\n- FR-1: Book a kiln.\n- FR-2: Weigh the clay.\n"
BOTH = ["FR-1: Book a kiln", "FR-2: Weigh the clay"]


def studio(*sections):
    return "# Studio\n\n" + "\n".join(sections)


def reading(text, heading):
    return next(section.role.value for section in parse(text).sections if section.title == heading)


@pytest.mark.parametrize(
    ("heading", "body", "role"),
    [
        ("Status", "Draft.", "context"),
        ("Timeline", "Spring, if all goes well.", "context"),
        ("User Persona", "Ines throws pots on Sundays.", "context"),
        ("Success metrics", "- 40 bookings a month", "context"),
        ("Worries", "| Risk | Mitigation |\n|-|-|\n| Fire | Insure |", "context"),
        ("Open product questions", "- Should guests book?", "context"),
        ("Tech stack", "- Python\n- SQLite", "rule"),
        ("Quality", "- NFR-1: Weights are whole grams.", "rule"),
        ("Glaze types", "- matte\n- gloss", "rule"),
        ("Post-MVP", "- Users must be able to sell pots.", "excluded"),
        ("Won't have", "- A shop", "excluded"),
        ("Selling (v2)", "Members can sell pots.", "excluded"),
        ("Firing status", "The page must show how hot the kiln is.", "work"),
        ("Nicht-Ziele", "- Ein Laden", "excluded"),
        ("非功能需求", "- 界面简洁", "rule"),
        ("Глоссарий", "Печь — это печь.", "context"),
    ],
)
def test_a_section_is_read_by_its_heading_and_its_shape(heading, body, role):
    text = studio(FEATURES, f"## {heading}\n\n{body}\n")
    assert reading(text, heading) == role
    assert titles(text) == ([*BOTH, heading] if role == "work" else BOTH)


def test_a_rule_is_work_if_something_must_be_built_for_it():
    rules = "## Non-functional requirements\n\n- NFR-1: Pages load fast.\n- NFR-2: Addresses must be encrypted.\n"
    assert titles(studio(FEATURES, rules)) == [*BOTH, "NFR-2: Addresses must be encrypted"]


@pytest.mark.parametrize(
    "text",
    [
        studio("## Features\n\n**FR-1**: Book a kiln.\n**FR-2**: Weigh the clay.\n"),
        studio("## Features\n\n- FR\u20111: Book a kiln.\n- FR\u20112: Weigh the clay.\n"),
        studio("## 🔥 Features\n\n- 🧱 **FR-1**: Book a kiln.\n- 🧱 **FR-2**: Weigh the clay.\n"),
        studio("## Features\n\n| Feature | Priority |\n|-|-|\n| Book a kiln | P1 |\n| Weigh the clay | P1 |\n"),
        studio("## Build\n\n- [/] Book a kiln\n- [?] Weigh the clay\n"),
        studio(
            "## Stories\n\n- Potters\n  - As a potter, I want to book a kiln\n"
            "  - As a potter, I want to weigh the clay\n"
        ),
        "Studio\n\n1. Overview\nA shared studio.\n\n2. Features\n- Book a kiln\n- Weigh the clay\n\n3. Risks\nFire.\n",
        "STUDIO\n\nREQUIREMENTS\n\n- Book a kiln\n\nWEIGH THE CLAY\n\nIt must be done at the door.\n",
        studio(
            "## Core features\n\n**Book a kiln**\n- What it does: holds a slot\n\n"
            "**Weigh the clay**\n- What it does: bills\n"
        ),
        "<context>\n# Overview\nA studio.\n\n# Core Features\n- Book a kiln\n- Weigh the clay\n</context>\n<PRD>\n"
        "# Risks and Mitigations\nFire.\n</PRD>\n",
    ],
)
def test_work_is_split_where_the_author_split_it(text):
    first, second = draft(text).subtasks()
    assert "book a kiln" in first.title.lower() and "weigh the clay" in second.title.lower()
    assert first.status == second.status == "Planned" and "clay" not in first.text


def test_values_and_fields_are_not_split():
    text = studio(
        "## Bookings\n\nA booking must be in one of these states:\n\n- open\n- fired\n- collected\n", FEATURES
    )
    assert titles(text) == ["Bookings", *BOTH]


RESTATED = studio(
    "## User stories\n\n- As a potter, I want to book a kiln for a firing, so that my pots are ready.\n",
    "## Requirements\n\n- FR-1: Potters must be able to book a kiln for a firing.\n"
    "- FR-2: Potters must be able to cancel a kiln booking.\n- FR-3: The studio must invoice clay by weight.\n",
    "## Roadmap\n\n### Phase 1\n\n- FR-3\n- Set up the project\n\n### Phase 2\n\n- Book a kiln for a firing\n- FR-2\n",
)


def test_one_feature_is_one_subtask_in_the_order_of_the_roadmap():
    subtasks = draft(RESTATED).subtasks()
    assert [item.title[:4] for item in subtasks] == ["Set ", "FR-3", "FR-1", "FR-2"]
    assert "As a potter" in subtasks[2].text and "cancel" not in subtasks[2].text


@pytest.mark.parametrize(
    "stated",
    [
        "- FR-1: Book a kiln. ✅",
        "- FR-1: Book a kiln (DONE)",
        "- [x] FR-1: Book a kiln",
        "| Id | Feature | Status |\n|-|-|-|\n| FR-1 | Book a kiln | Done |",
        "### FR-1: Book a kiln\n\nAcceptance criteria:\n\n- [x] A slot is held\n- [x] A mail is sent",
    ],
)
def test_a_done_mark_is_a_status_and_no_part_of_the_title(stated):
    (item,) = draft(studio(f"## Features\n\n{stated}\n")).subtasks()
    assert (item.title, item.status) == (BOTH[0], "Complete")


@pytest.mark.parametrize("stated", ["- ~~FR-3: Sell pots.~~", "- FR-3: Sell pots (deferred)", "- Sell pots (v2)"])
def test_what_is_put_off_gets_no_subtask(stated):
    assert titles(studio(f"{FEATURES}{stated}\n")) == BOTH


def test_the_higher_priority_comes_first():
    assert titles(studio("## Features\n\n- FR-1: Book a kiln (Could)\n- FR-2: Weigh the clay (Must)\n")) == BOTH[::-1]


@pytest.mark.parametrize(
    ("stated", "count"),
    [
        ("Depends on FR-1..FR-3.", 3),
        ("Depends on FR-1 through FR-3.", 3),
        ("**Depends on:** *FR-1*, `FR-2`", 2),
        ("Depends on Weigh the clay.", 1),
        ("It does not depend on FR-1.", 0),
        ("It looks like FR-1.", 0),
    ],
)
def test_dependencies_are_taken_only_as_stated(stated, count):
    last = draft(studio(f"{FEATURES}- FR-3: Mix a glaze.\n- FR-4: Print a bill. {stated}\n")).subtasks()[-1]
    assert last.title.startswith("FR-4") and len(last.dependencies) == count


def test_settings_override_the_reading_by_heading_or_id():
    text = studio(FEATURES, "## Tech stack\n\nPython.\n", "## Shelves\n\nEach must have a label.\n")
    backlog, _ = draft_backlog(parse(text, Overrides(work=["tech*"], rules=["FR-2"], ignore=["Shelves"])))
    assert [item.title for item in backlog.subtasks()] == [BOTH[0], "Tech stack"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_only_lists_that_english_explains(language):
    def lists(name):
        tables = tomllib.loads(language_file(name).decode())
        return {table: set(found) for table, found in (tables.pop("headings") | tables).items()}

    english = lists("en")
    assert all(names <= english[table] | {"anywhere", "alone", "opening"} for table, names in lists(language).items())


def test_a_heading_that_is_only_a_number_takes_its_storys_words():
    text = studio(
        "## Requirements\n### Requirement 1\n**User Story:** As a potter, I want a kiln, so that I can fire.\n"
    )
    assert titles(text) == ["Requirement 1: As a potter, I want a kiln"]


@pytest.mark.parametrize("heading", ["Sign-in", "Log in", "Check-in"])
def test_a_heading_that_ends_with_in_names_no_scope(heading):
    assert "scope" not in parse(studio(FEATURES, f"## {heading}\n\nBy email.\n")).sections[-1].reading.reason


def test_a_section_about_something_else_is_no_restatement(empty):
    empty.write(
        "PRD.md", PRD + "\n## 5. Map\n\nMembers see the shed on a map.\n\n## 6. Fines\n\nLate members pay a fine.\n"
    )
    empty.json("start")
    assert "due" not in empty.titled("borrow a tool").text and "due" in empty.titled("Reminders").text


@pytest.mark.parametrize("opening", ["**R4** (P0):", "R4 [Must]:", "**R4 (done)**:"])
def test_a_tag_may_stand_between_an_id_and_its_colon(opening):
    assert parse(studio(f"## Requirements\n\n- {opening} Book a kiln.\n")).units[-1].label == "R4"


def test_a_row_is_quoted_under_its_header(empty):
    empty.write(
        "PRD.md", studio("## Requirements\n\n| Id | Feature | Priority |\n|-|-|-|\n| R1 | Book a kiln | P1 |\n")
    )
    empty.json("start")
    assert "> | Id | Feature | Priority |\n> | R1 | Book a kiln | P1 |" in empty.titled("kiln").text


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("## Technical requirements\n### FR-7: Peaks\nEach firing has its peak.\n", ["FR-7: Peaks"]),
        ("## Timeline\n### Phase 2: Glazes\n- Glaze recipes\n- Glaze stock\n", ["Glaze recipes", "Glaze stock"]),
        ("## Current state\n### Already built\n- Member list\n- Yearly fee\n", ["Member list", "Yearly fee"]),
        ("## Journal\n### 2026-03-01\nWe met the owners.\n", []),
        ("## Potter journey\nAs a potter, I want my pots on a shelf.\n", ["Potter journey"]),
        ("## Epics\n- Glaze stock\n- Yearly fee\n", ["Glaze stock", "Yearly fee"]),
        ("## Members\n| Owner | Feature |\n|-|-|\n| Ann | Roster |\n| Bo | Yearly fee |\n", ["Roster", "Yearly fee"]),
        ("## Tasks\n- Backend scaffolding\n", ["Backend scaffolding"]),
        ("## What matters\n- NFR-1: Pages answer in 200 ms.\n", []),
        ("## Elsewhere\n- [Designs](https://example.com/designs)\n", []),
    ],
)
def test_a_sign_that_is_rare_in_real_prds_still_decides_where_it_stands(text, more):
    assert sorted(titles(studio(FEATURES, text))) == sorted(BOTH + more)
