import re

import pytest
from hypothesis import given, strategies as st

from planner.core.delta.changes import Comparison
from planner.core.delta.matches import Matching
from planner.core.delta.worddiff import marked, word_diff
from planner.core.prd.parse import parse

TEXT = """\
# Atlas

## 1. Maps

Atlas draws each map from tiles that are cached on the disk.

A map can be turned, zoomed and tilted with two fingers.

Labels never overlap, whatever the zoom.

## 2. Routes

Atlas plans a route within 5 seconds, as §3 and [search](#3-search) allow.

```
atlas route --from A
```

### Errors

Say which road is closed.

## 3. Search

Atlas finds places by name.

| Key | Does |
|---|---|
| Enter | search |

### Errors

Offer the nearest spelling.

## 4. Features

- FR-001: Share a place by link.
- FR-002: Keep favourites in folders.
- FR-003: Print the visible area, as FR-002 lists it.

## 5. Works offline

## 6. Up to 10 stops

Stops are visited in the order given.
"""


def changes(old, new):
    return Comparison(Matching(parse(old), parse(new))).changes


def read(*edits, text=TEXT):
    new = text
    for old, replacement in edits:
        assert old in new
        new = new.replace(old, replacement)
    described = []
    for change in changes(text, new):
        target = change.new or change.old
        described.append(
            f"{change.kind} "
            f"{change.term.new if change.term else target.unit.label if target.unit else target.section.name}"
        )
    return described


@pytest.mark.parametrize(
    "edit",
    [
        ("from tiles", "from\n  tiles"),
        ("- FR", "* FR"),
        ("- FR", "1. FR"),
        ("\n\n", "\n\n\n"),
        ("| Enter | search |", "|Enter     |search|"),
        ("disk.\n\nA map", "disk. A map"),
        ("by name", "by **name**"),
        ("# Atlas", "Atlas\n====="),
    ],
)
def test_layout_is_no_change(edit):
    assert read(edit) == []


def test_wrapping_japanese_is_no_change():
    assert read(("検索する", "検索\nする"), text="# A\n## B\n地名で検索する。\n") == []


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("5 seconds", "6 seconds")], ["modified Routes"]),
        ([("route --from", "route  --from")], ["modified Routes"]),
        ([("| search |", "| search | extra |")], ["modified Search"]),
        ([("nearest spelling", "closest spelling")], ["modified Errors"]),
        ([("in folders", "in lists")], ["modified FR-002"]),
        ([("- FR-001: Share a place by link.\n", "")], ["removed FR-001"]),
        ([("- FR-002", "- FR-009: Dark theme.\n- FR-002")], ["added FR-009"]),
        ([("1. Maps", "1. Drawing")], ["renamed Drawing"]),
        ([("1. Maps", "1. Drawing"), ("two fingers", "one finger")], ["modified Drawing"]),
        ([("Works offline", "Works online")], ["modified Works online"]),
        ([("10 stops", "20 stops")], ["modified Up to 20 stops"]),
        ([("Up to 10 stops", "At most 10 stops")], ["renamed At most 10 stops"]),
        ([("## 6. Up", "### 6. Up")], ["moved Up to 10 stops"]),
        ([("A map can", "## Gestures\n\nA map can")], ["moved Gestures"]),
        ([("A map can", "## Gestures\n\nA map can"), ("two fingers", "three fingers")], ["modified Gestures"]),
        ([("### Errors\n\nSay", "Say")], ["moved Routes"]),
        ([("3. Search", "7. Search"), ("§3", "§7"), ("#3-", "#7-")], ["renamed Search"]),
        ([("3. Search", "7. Search"), ("§3", "§4")], ["modified Routes", "renamed Search"]),
        ([("5. Works", "6. Works"), ("5 seconds", "6 seconds")], ["modified Routes", "renamed Works offline"]),
        ([("FR-003", "FR-004"), ("FR-002", "FR-003")], ["renamed FR-003", "renamed FR-004"]),
        ([("Atlas", "Globe"), ("atlas", "globe")], ["modified Globe"]),
        ([("Atlas", "Globe"), ("atlas", "globe"), ("by name", "by postcode")], ["modified Globe", "modified Search"]),
    ],
)
def test_an_edit_is_read_as_what_it_is(edits, expected):
    assert read(*edits) == expected


def test_of_two_sections_with_one_heading_and_one_text_only_the_edited_one_is_reported():
    twice = "# T\n## A\nSame words.\n## A\nSame words.\n"
    (change,) = changes(twice, twice.replace("Same", "Other", 1))
    assert (change.kind, change.old.selector, change.new.selector) == ("modified", "h2.0", "h2.0")


def test_a_repeated_heading_keeps_its_place_when_most_of_its_text_is_split_off():
    text = "# T\n## A\n### Use\nFirst.\n\nA far longer paragraph that goes elsewhere.\n## B\n### Use\nOther.\n"
    assert read(("A far", "### Rest\nA far"), text=text) == ["moved Rest"]


def test_steps_in_another_order_are_a_change():
    assert read(("1. Ask\n2. Pay", "1. Pay\n2. Ask"), text="# T\n## A\n1. Ask\n2. Pay\n## B\n") == ["modified A"]


def test_a_figure_changed_everywhere_is_never_one_term():
    text = "# T\n" + "".join(f"## {name}\n{name} waits 30 s.\n" for name in ("Up", "Down", "Left"))
    assert read(("30", "60"), text=text) == ["modified Up", "modified Down", "modified Left"]


def test_a_long_diff_keeps_the_words_beside_the_change():
    old = " ".join(f"w{number}" for number in range(200))
    diff = marked(word_diff(old, old.replace("w100", "new")))
    assert "w99 [-w100-]{+new+} w101" in diff and len(diff) < 150


SENTENCES = st.lists(
    st.sampled_from(["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"]), min_size=1, max_size=7
).map(" ".join)
BLOCKS = st.tuples(st.sampled_from(["{}", "- {}", "- [ ] {}", "```\n{}\n```", "> {}", "| {} |\n|-|"]), SENTENCES)
SECTIONS = st.lists(
    st.tuples(
        st.sampled_from(["## Features", "## Notes", "### Notes", "## Glossary", "## Sync"]),
        st.lists(BLOCKS, min_size=1, max_size=4),
    ),
    min_size=1,
    max_size=6,
)


def written(sections, marks=()):
    """The PRD, with a word of its own put into each block that is marked."""
    parts = ["# T"]
    for at, (heading, blocks) in enumerate(sections):
        parts += [
            heading,
            *(
                form.format(f"{text} new{at}x{block}" if (at, block) in marks else text)
                for block, (form, text) in enumerate(blocks)
            ),
        ]
    return "\n\n".join(parts) + "\n"


@given(SECTIONS, st.sets(st.tuples(st.integers(0, 5), st.integers(0, 3))))
def test_every_changed_word_is_reported(sections, marks):
    new = written(sections, marks)
    reported = " ".join(
        change.after for change in changes(written(sections), new) if change.kind in ("added", "modified")
    )
    assert set(re.findall(r"new\w+", reported)) == set(re.findall(r"new\w+", new))


@given(SECTIONS, SECTIONS)
def test_every_word_that_came_or_went_between_any_two_prds_is_reported(one, other):
    old, new = written(one, {(0, 0)}).replace("new0", "old0"), written(other, {(0, 0)})
    found = [change for change in changes(old, new) if change.kind not in ("renamed", "moved")]
    assert any("old0x0" in change.before for change in found) and any("new0x0" in change.after for change in found)


@given(SECTIONS, st.integers(0, 5), st.integers(0, 3))
def test_an_untouched_section_is_never_reported(sections, at, block):
    at %= len(sections)
    old, new = written(sections), written(sections, {(at, block % len(sections[at][1]))})
    found = changes(old, new)
    assert {(change.new or change.old).section.selector for change in found} == {parse(old).sections[at + 2].selector}
