"""What is worked out from a PRD's outline alone is what reading all of it gives."""

from itertools import pairwise

from hypothesis import given, settings, strategies as st

from planner.core.delta.matches import Matching
from planner.core.delta.unchanged_sections import UnchangedSections
from planner.core.prd.outline import read_on_demand
from planner.core.prd.parse import parse
from planner.core.prd.targets import Selectors, Target
from planner.core.prd.values import as_values
from tests.ops.sessions.test_no_text_lost import generated
from tests.sandbox import CORPUS, PRD, needs_corpus
from tests.system.depth import exhaustive_only

LINES = (
    "# A", "## B ##", "## C #x", "### *D*", "## ", "#", "#\tE", " ## F", "    # G", "####### H", "#\xa0I", "\\# J",
    "== K", "", "", " ", "text", "- item", "  - inner", "1. step", "> quote", "> # L", "- # M", "| a |", "|---|",
    "```", "```js", "````", "~~~", "  ```", "  code", "    ```", "- ```", "``` x ```", "```\n# N\n```",
    "  ```\n  # O\n  ```", "---", "===", "title: x", "<!-- a -->", "<!--", "-->", "<div>", "<pre>", "</pre>",
)  # fmt: skip


def on_demand(text):
    """The document, and a list that has an entry once it has been read."""
    reads = []

    def read():
        reads.append(text)
        return as_values(parse(text))

    return read_on_demand(text, read), reads


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=9), st.sampled_from(["", "# T\n", "---\na: 1\n---\n"]))
def test_the_outline_is_the_parsers(lines, opening):
    text = opening + "\n".join([*lines, "## Y", "last", "## Z"])
    assert as_values(on_demand(text)[0]) == as_values(parse(text))


@exhaustive_only
@needs_corpus
def test_the_outline_of_a_real_prd_is_the_parsers():
    paths = sorted(CORPUS.glob("prds/*/*.md"))[::4]
    assert paths
    for text in (path.read_text("utf-8-sig") for path in paths):
        assert as_values(on_demand(text)[0]) == as_values(parse(text))


def test_a_link_to_a_heading_reads_nothing_and_a_role_reads_once():
    document, reads = on_demand(PRD)
    (target,) = Selectors(document).resolve("h2.1")
    assert "FR-001" in target.text and reads == []
    assert target.section.role.value == "work" and target.section.units and len(reads) == 1


def test_pieces_of_other_revisions_change_no_parse():
    memo = {}
    for text in [*map(generated, range(30))] * 2:
        assert as_values(parse(text, memo=memo)) == as_values(parse(text))


def test_a_block_that_is_part_of_a_requirement_resolves_to_it():
    document = parse("# S\n\n## Loans\n\n**FR-1:** Lend a kiln.\n\n**Grace:** One day.\n\n## Other\n")
    assert [target.unit.label for target in Selectors(document).resolve("para.1")] == ["FR-1"]
    assert document.units == [unit for section in document.sections for unit in section.units]


def test_a_section_is_unchanged_until_text_leaves_it():
    moving = "The kiln cools for a whole day before it is opened."
    old = parse(f"# S\n\n## Kilns\n\nBook a kiln by the hour.\n\n{moving}\n\n## Safety\n\nWear gloves.\n")
    edited = parse(f"# S\n\n## Kilns\n\nBook a kiln by the day.\n\n{moving}\n\n## Safety\n\nWear gloves.\n")
    moved = parse(f"# S\n\n## Kilns\n\nBook a kiln by the hour.\n\n## Safety\n\nWear gloves.\n\n{moving}\n")
    link = Target(old.headings["h2.0"], whole=True)
    assert UnchangedSections(old, edited).follow(link) == Target(edited.headings["h2.0"], whole=True)
    assert UnchangedSections(old, moved).follow(link) is None


@needs_corpus
def test_an_unchanged_section_is_followed_as_a_comparison_would_follow_it():
    followed = 0
    for project in ("tmux-2html", "skilldozer"):
        snapshots = sorted(CORPUS.glob(f"projects/{project}/plan/*/prd_snapshot.md"))
        for old, new in pairwise(parse(path.read_text("utf-8")) for path in snapshots):
            unchanged, matching = UnchangedSections(old, new), Matching(old, new)
            for link in (Target(section, whole=True) for section in old.sections):
                if target := unchanged.follow(link):
                    assert [target] == matching.follow([link])
                    followed += 1
    assert followed > 200
