"""A statement can overrule its heading, and what only opens a PRD or a list is no work."""

import pytest

from tests.core.draft.test_outline import draft, titles
from tests.core.draft.test_reading import studio
from tests.core.draft.test_tags import in_order_of_work

NAMES = ["Book a kiln", "Weigh the clay", "Label a shelf", "Mix a glaze", "Bill each firing"]
LISTED = "## Features\n\n" + "".join(f"- {name}.\n" for name in NAMES)


@pytest.mark.parametrize(
    ("heading", "statement"),
    [
        ("Technical requirements", "Build a nightly job that deletes old photos."),
        ("Constraints", "[ ] Move the photos to cold storage"),
        ("Security", "The app must notify the owner of a failed sign-in."),
        ("User experience", "The home screen shows a map of the racks."),
        ("History", "A potter can see the pots that they have made, newest first."),
        ("Feedback", "After a class, the app must ask each potter for a score."),
        ("Pricing strategies", "The app must calculate a discount for students."),
    ],
)
def test_a_thing_to_build_is_work_wherever_it_stands(heading, statement):
    *listed, last = draft(studio(LISTED, f"## {heading}\n\n- {statement}\n")).subtasks()
    assert [item.title for item in listed] == NAMES
    assert statement in last.text


@pytest.mark.parametrize(
    ("heading", "statement"),
    [
        ("Constraints", "Keep functions short."),
        ("Constraints", "The app must not store card numbers."),
        ("Performance", "Pages must load in 200 ms."),
        ("Goals", "Build a tool that potters love."),
        ("Primary users", "Teacher: creates a class each term."),
        ("History", "The studio opened in 1998."),
        ("Work log", "[2026-01-29] Made the table of kilns"),
        ("Beyond V1", "Open a second studio."),
        ("Out of scope", "Build a shop."),
    ],
)
def test_a_limit_a_goal_or_a_record_is_no_work(heading, statement):
    assert titles(studio(LISTED, f"## {heading}\n\n- {statement}\n")) == NAMES


def test_what_a_subtask_covers_is_not_planned_again():
    assert titles(studio(LISTED, "## User experience\n\n- The potter can book a kiln on one screen.\n")) == NAMES


def test_what_a_change_removes_is_not_built():
    added = "## ADDED Requirements\n\n### Requirement: Mail\nThe system SHALL mail the potter.\n\n"
    removed = "## REMOVED Requirements\n\n### Requirement: Paper slips\n**Reason**: Mail takes their place.\n"
    assert titles(added + removed) == ["Requirement: Mail"]


@pytest.mark.parametrize("subtitle", ["## Clay Corner\n", "## Clay Corner\n\n*Pots for all*\n", "# Clay Corner\n"])
def test_a_subtitle_is_no_work(subtitle):
    assert titles(f"# Product Requirements\n{subtitle}\n## Overview\n\nPotters share a room.\n\n{LISTED}") == NAMES


def test_a_sentence_that_introduces_a_checklist_is_no_work():
    lead_in = "The desk by the door is where potters meet a volunteer on Saturday mornings, and the list below is what "
    lead_in += "happens there in the course of an ordinary busy day."
    assert titles(studio(f"## Desk\n\n{lead_in}\n\n- [ ] Book a kiln\n", "## Racks\n\n- [ ] Label a shelf\n")) == [
        "Book a kiln",
        "Label a shelf",
    ]


def test_boxes_under_the_title_are_work():
    text = "# Requirements\n\n- [ ] Book a kiln\n\n## Racks\n\n- [ ] Label a shelf\n\n## Clay\n\n- [ ] Weigh it\n"
    assert in_order_of_work(text) == ["Book a kiln", "Label a shelf", "Weigh it"]


def test_an_introduction_under_the_authors_own_heading_is_not_the_first_job():
    opening = "## A room full of mud\n\nPotters wait for the kiln, and nobody knows whose turn it is.\n"
    assert in_order_of_work(studio(opening, LISTED))[:5] == NAMES


def test_a_nested_item_carries_its_parent():
    text = studio(
        "## Desk\n\n- [ ] Book a kiln\n  - [ ] ask for a name\n- [ ] Sell clay\n  - [ ] ask for a name\n", LISTED
    )
    assert {"Book a kiln: ask for a name", "Sell clay: ask for a name"} <= set(titles(text))
