"""A statement's id and release decide what is merged, and in which order the work comes."""

import pytest

from planner.core.draft.outline import draft_backlog
from planner.core.prd.parse import parse
from tests.core.draft.test_outline import draft, titles
from tests.core.draft.test_reading import studio


def in_order_of_work(text):
    backlog, features = draft_backlog(parse(text))
    return [item.title for item in sorted(backlog.subtasks(), key=lambda item: features[item.id].rank.key)]


@pytest.mark.parametrize(
    "second",
    [
        "- FR-6: Warn when the stock of a glaze in the cupboard is low, so I can order more.",
        "\n## Stories\n\n- FR-6: As a potter, I want to see the stock of each glaze in the cupboard.",
        "\n## Roadmap\n\n- FR-6: Show the stock of each glaze in the cupboard, as FR-5 does.",
    ],
)
def test_two_ids_of_one_series_are_never_merged(second):
    text = studio(
        f"## Requirements\n\n- FR-4: Book a kiln.\n- FR-5: Show the stock of each glaze in the cupboard.\n{second}\n"
    )
    assert sorted(title[:4] for title in titles(text)) == ["FR-4", "FR-5", "FR-6"]


@pytest.mark.parametrize(
    "line",
    [
        "[PHASE 2] Sell pots.",
        "**[Phase 2]** Sell pots.",
        "Sell pots (Phase 2)",
        "Sell pots (P0, Phase 2)",
        "Sell pots — Phase 2",
        "Phase 2: Sell pots.",
        "[v1.1] Sell pots.",
        "[阶段 2] Sell pots.",
    ],
)
def test_untagged_work_comes_before_a_later_release(line):
    text = studio(f"## Features\n\n- {line}\n- Book a kiln.\n- Weigh the clay.\n")
    assert in_order_of_work(text) == titles(text) == ["Book a kiln", "Weigh the clay", "Sell pots"]


def test_an_id_is_found_behind_a_tag():
    assert titles(studio("## Features\n\n- [Phase 2] FR-1: Sell pots.\n- [MVP] FR-2: Book a kiln.\n")) == [
        "FR-2: Book a kiln",
        "FR-1: Sell pots",
    ]


@pytest.mark.parametrize(
    "feature",
    [
        "### Feature 1: Kilns\n\n- A booking lasts a day.\n- {tag} Sell spare slots.\n",
        "### Feature 1: Kilns\n\nA booking lasts a day.\n{tag} Sell spare slots.\n",
        "- FR-1: A booking lasts a day.\n  - Slots start at nine.\n  - {tag} Sell spare slots.\n",
        "**FR-1:** A booking lasts a day.\n\n- Slots start at nine.\n- {tag} Sell spare slots.\n",
    ],
)
@pytest.mark.parametrize(("tag", "subtasks"), [("[PHASE 2]", 2), ("[Later]", 1)])
def test_a_features_subtask_does_not_ask_for_its_later_lines(feature, tag, subtasks):
    first, *later = draft(studio("## Features\n\n" + feature.format(tag=tag))).subtasks()
    assert "lasts a day" in first.text and "spare slots" not in first.text
    assert ["spare slots" in item.text for item in later] == [True] * (subtasks - 1)


@pytest.mark.parametrize(
    ("column", "kept", "left_out"),
    [("In v1?", "✅", "❌"), ("MVP", "Yes", "No"), ("In scope", "✔", "✗ (cash will do)"), ("Release", "MVP", "Later")],
)
def test_a_cell_can_put_its_row_off(column, kept, left_out):
    rows = f"| Feature | {column} |\n|-|-|\n| Book a kiln | {kept} |\n| Card payments | {left_out} |\n"
    (item,) = draft(studio("## Features\n\n" + rows)).subtasks()
    assert (item.title, item.status) == ("Book a kiln", "Planned")


@pytest.mark.parametrize("tag", ["[P1: first release]", "**[P2: not built yet]**", "[P0 - must have]", "(P1, MVP)"])
def test_a_tag_leaves_a_title_whole(tag):
    assert titles(studio(f"## Features\n\n- {tag} Book a kiln.\n")) == ["Book a kiln"]


@pytest.mark.parametrize(
    "line", ["Speak TLS (v1.3)", "Export as CSV (MVP) and PDF (v2)", "Ship the MVP", "Rejected: mail the potter"]
)
def test_what_only_looks_like_a_tag_is_kept_as_work(line):
    assert line in titles(studio(f"## Features\n\n- {line}\n- Book a kiln\n"))
