"""Each block of a PRD has a fate, and what `start` and `trace --sections` say of it holds in the real briefs."""

import json
import random
import re
from collections import Counter
from functools import cache

import pytest

import planner
from planner.core.prd.parse import parse
from planner.services.brief.brief import compose_brief
from planner.services.caller import Caller
from planner.services.load.plan import Plan
from tests.sandbox import CORPUS, Sandbox, needs_corpus
from tests.system.depth import sample

UNLIMITED = 10**7
STUDIO = """\
# Studio

## Overview

Potters share one workshop.

## Features

### Firing

The studio shall:

- FR-1: Book a kiln.
- FR-2: Bill each firing.

| Charge | Sum |
|---|---|
| `bisque` | litres * 12 cents |

Note: a firing can outlast its booking.

### Shelves

- FR-3: Label a shelf.
- [x] FR-4: Number the racks.

## Constraints

### Database: SQLite

## Out of scope

- Selling pots.
"""


@pytest.fixture
def studio(tmp_path):
    box = Sandbox(tmp_path / "studio")
    box.write("PRD.md", STUDIO)
    box.write("planner.toml", "")
    return box


def bare(text):
    """Without the layout that a scope or a brief may change."""
    return re.sub(r"[\s>]", "", text)


def fates_in(box):
    blocks = [block for section in box.json("trace", "--sections")["sections"] for block in section["blocks"]]
    return {block["opening"]: (block["fate"], block["items"]) for block in blocks}


def check_every_block(box, text):
    box.write("PRD.md", text)
    box.write("planner.toml", "")
    counts = planner.start(box.root).blocks
    document = parse((box.session() / "prd_snapshot.md").read_bytes().decode())
    blocks = {
        block.line: block
        for section in planner.trace(None, box.root, sections=True).sections
        for block in section.blocks
    }
    assert +Counter(counts) == Counter(block.fate for block in blocks.values())
    assert counts["uncovered"] == 0

    units = [unit for section in document.sections for unit in section.units]
    in_units = {bare(line) for unit in units for line in unit.text.split("\n")}
    for section in document.sections:
        lines = section.text.split("\n")[1 if section.level else 0 :]
        assert [line for line in lines if re.search(r"\w", line) and bare(line) not in in_units] == []
    assert {unit.line for unit in units if unit.kind != "header"} <= blocks.keys()

    plan, subtasks = Plan.at(box.root), {item.id: item for item in box.backlog().subtasks()}

    @cache
    def brief_of(item):
        """With whatever it was cut by, so long as it says that it was cut and where the rest is."""
        brief = compose_brief(plan, Caller(), item)[0]
        if re.search(r"## Left out\n`(cat|planner show) ", brief.text):
            brief = compose_brief(plan, Caller(), item, budget=UNLIMITED)[0]
        return bare(brief.text)

    for line, block in blocks.items():
        part = document.at_line(line)
        words = bare(part.text if hasattr(part, "kind") else re.sub(r"^\W+| \(.*", "", part.name))
        if block.fate in ("subtask", "done"):
            assert block.items
            for item in block.items:
                assert words in bare(subtasks[item].text) or words in brief_of(item), block
                assert (subtasks[item].status == "Complete") == (block.fate == "done")
        elif block.fate == "brief" and block.items:
            assert words in brief_of(block.items[0]) and words in brief_of(block.items[-1]), block
        elif block.fate == "brief":
            assert any(words in brief_of(item) for item in subtasks or [None]), block


@needs_corpus
def test_no_block_of_a_real_prd_is_lost(tmp_path):
    folders = sorted(CORPUS.glob("prds/*/"))
    assert folders
    for folder in sample(folders, every=16):
        name = json.loads((folder / "labels.json").read_bytes())["draft"]["file"]
        check_every_block(Sandbox(tmp_path / folder.name), (folder / name).read_bytes().decode())


HEADINGS = (
    "Features", "User stories", "Functional requirements", "Roadmap", "Phase 1", "Phase 2", "Overview", "Constraints",
    "Data model", "Out of scope", "Open questions", "Acceptance criteria", "Examples", "Risks", "Scope", "Status",
    "Glazes {w}", "Kiln {w}", "FR-{n}: Mix {w}", "Wheels {w} (v2)", "Storage: {w}",
)  # fmt: skip
BODIES = (
    "The {w} is kept dry.",
    "A potter must sign the {w}.",
    "The studio shall:\n\n- FR-{n}: Weigh the {w}.\n- FR-{m}: Fire the {v}. Depends on FR-1.",
    "- [x] Sweep the {w}\n- [ ] Wash the {v}\n  - [ ] Dry the {u}",
    "- As a potter, I want {w} so that {v}.",
    "**Later:**\n\n- Sell {w}\n- Ship {v}",
    "- Phase 1: {w}\n  - Trim {v}\n- Phase 2: {u}",
    "- Beta {w}: FR-1 and FR-2",
    "| Feature | Description |\n|---|---|\n| {w} | Show the {v} |\n| {u} | Print it |",
    "It is worked out so:\n\n| Sum | Formula |\n|---|---|\n| `{w}` | {v} * {n} |",
    "| ID | Status |\n|---|---|\n| FR-1 | Deferred |\n| FR-2 | Done |",
    "```\n{w} = {v} / {n}\n```",
    "> Note: {w} may crack.",
    "- Is {w} needed? **Decided:** only for {v}.\n- Who owns {u}?",
    "NFR-{n}: The {w} opens in {m} seconds.",
    "**Status:** Draft {w}",
)


def generated(seed):
    rng, numbers = random.Random(seed), iter(range(1, 1000))

    def filled(pattern):
        names = {key: "".join(rng.choices("bdgklmpz", k=7)) for key in "wvu"}
        is_numbered = "{n}" in pattern
        return pattern.format(**names, n=next(numbers) if is_numbered else 0, m=next(numbers) if is_numbered else 0)

    pieces, level = ["# Studio"], 1
    for _ in range(rng.randint(1, 12)):
        level = rng.randint(2, min(level + 1, 4))
        pieces.append(f"{'#' * level} {filled(rng.choice(HEADINGS))}")
        pieces += [filled(body) for body in rng.sample(BODIES, rng.randint(0, 3))]
    return "\n\n".join(pieces) + "\n"


@pytest.mark.parametrize("seed", sample(range(40), every=4))
def test_no_block_of_a_generated_prd_is_lost(tmp_path, seed):
    check_every_block(Sandbox(tmp_path / "generated"), generated(seed))


def test_start_counts_the_blocks_and_trace_lists_them(studio):
    assert "10 blocks: 3 in subtasks, 4 in briefs, 1 context, 1 deferred, 1 done." in studio.run("start").out
    firing = [studio.titled("FR-1").id, studio.titled("FR-2").id]
    fates = fates_in(studio)
    assert fates["`bisque` | litres * 12 cents"] == fates["The studio shall:"] == ("brief", firing)
    assert fates["Database: SQLite"] == ("brief", [])
    assert fates["Selling pots."] == ("deferred", [])
    assert re.search(r"context +Potters share one workshop", studio.run("trace", "--sections").out)


def test_a_table_or_a_note_in_a_feature_is_in_that_features_briefs_alone(studio):
    studio.json("start")
    own, other = (studio.json("brief", label)["text"] for label in ("FR-2", "FR-3"))
    assert "| Charge | Sum |\n| `bisque` | litres * 12 cents |" in own and "outlast its booking" in own
    assert "bisque" not in other and "outlast" not in other


def test_a_brief_that_cuts_a_features_table_says_where_to_read_it(studio):
    studio.edit(
        "| `bisque`", "".join(f"| `cone{number}` | litres * {number} cents |\n" for number in range(900)) + "| `bisque`"
    )
    studio.json("start")
    text = studio.json("brief", "FR-2")["text"]
    assert "`cone0`" in text and "`bisque`" not in text
    (path,) = re.findall(r"`cat (\S+)`: .*the rest of What the PRD says around it", text)
    assert "`bisque`" in studio.read(path)


def test_an_edit_to_a_features_table_reaches_its_finished_work_and_the_table_stays_in_the_briefs(studio):
    studio.json("start")
    studio.json("mark", "FR-1", "done")
    (follow_up,) = studio.revise("12 cents", "15 cents")["new_work"]
    assert studio.json("show", follow_up)["follows"] == [studio.titled("FR-1").id]
    assert "litres * 15 cents" in studio.json("brief", "FR-2")["text"]


def test_an_edit_to_a_features_table_adds_nothing_while_its_work_is_open(studio):
    studio.json("start")
    result = studio.revise("12 cents", "15 cents")
    assert result["new_work"] == [] and len(result["affected"]) == 2


def test_a_requirement_whose_work_was_dropped_is_counted_as_without_work(studio):
    studio.json("start")
    studio.json("mark", "FR-3", "obsolete")
    assert studio.revise("one workshop", "a workshop")["blocks"]["uncovered"] == 1
    assert fates_in(studio)["FR-3 Label a shelf."] == ("uncovered", [])


def test_a_follow_ups_brief_gives_each_rule_that_did_not_change_once(studio):
    rules = "- Pages load in 2 seconds.\n- Dates are local.\n\n| Limit | Value |\n|---|---|\n| Upload | 5 MB |"
    studio.edit("### Database: SQLite", rules)
    studio.json("start")
    studio.json("mark", "P1", "done")
    (follow_up,) = studio.revise("2 seconds", "3 seconds")["new_work"]
    outside_the_diff = re.sub(r"(?m)^>.*", "", studio.json("brief", follow_up)["text"])
    assert [outside_the_diff.count(rule) for rule in ("Dates are local", "| Upload | 5 MB |")] == [1, 1]
