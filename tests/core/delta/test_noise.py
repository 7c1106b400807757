import random

import pytest

from planner.core.delta.changes import Comparison
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.matches import Matching
from planner.core.delta.pairs import align
from planner.core.delta.plan import plan_delta
from planner.core.draft.outline import draft_backlog
from planner.core.journal.links import NO_LINK
from planner.core.prd.parse import parse


def work_for(old, new):
    """The titles of the work that an edit makes, once all of the old text is built."""
    before = parse(old)
    backlog, features = draft_backlog(before)
    for item in backlog.subtasks():
        item.node["status"] = "Complete"
    works = [LinkedSubtask(item.node, NO_LINK, features[item.id].targets, item) for item in backlog.subtasks()]
    delta = plan_delta(backlog, works, Comparison(Matching(before, parse(new))), "002")
    assert all(effect.reason for effect in delta.effects)
    return [work.title for work in delta.new_work]


def as_item(text):
    return f"# Studio\n\n## Features\n\n- {text}\n- Weigh the clay.\n\n## Shelves\n\nEach must have a label.\n"


def as_prose(text):
    return f"# Studio\n\n## Kilns\n\nA potter must book first.\n\n{text}\n\n## Shelves\n\nEach must have a label.\n"


@pytest.mark.parametrize("placed", [as_item, as_prose])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Book a kiln", "✅ Book a kiln - DONE"),
        ("Book a kiln (P2)", "Book a kiln (P0)"),
        ("book a kiln, online", "Book a kiln online."),
        ("Potters recieve a mail when it is ready", "Potters receive a mail when it is ready"),
        ("Book a kiln as [the guide](guide.md) says", "Book a kiln as [the guide](docs/guide.md#kilns) says"),
        ("Book a kiln.", "Book a kiln. See [the guide](guide.md)."),
        ("Book a kiln", "Book a kiln <!-- ask the owner -->"),
        ("Book a kiln", "Book a kiln (PR #12, 9 Jan)"),
        ("Book a kiln", "~~Book a kiln~~ ✅ done"),
        ("Show heat, time, fuel", "Show the heat, time and fuel"),
    ],
)
def test_an_editorial_edit_makes_no_work(placed, old, new):
    assert work_for(placed(old), placed(new)) == []


@pytest.mark.parametrize("placed", [as_item, as_prose])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Hold a slot for 1.5 hours", "Hold a slot for 15 hours"),
        ("Cool it to 5 degrees", "Cool it to -5 degrees"),
        ("Allow a load of < 20 kg", "Allow a load of > 20 kg"),
        ("Send 5 MB a second", "Send 5 Mb a second"),
        ("Guests can book", "Guests can't book"),
        ("A potter must confirm", "A potter should confirm"),
        ("Mail and text the potter", "Mail or text the potter"),
        ("Store it in `kiln_id`", "Store it in `kilnId`"),
        ("Call `recieve` when it is ready", "Call `receive` when it is ready"),
        ("Store it in kilnID", "Store it in kilnId"),
        ("Pay by card at the desk", "Pay by cart at the desk"),
        ("Draw it with Preact in the page", "Draw it with React in the page"),
        ("Write it in C", "Write it in C++"),
        ("Run on Python 3.11", "Run on Python 3.12"),
        ("Version: 2", "Version: 3"),
        ("Close bookings on 2027-01-01", "Close bookings on 2027-02-01"),
        ("Post to [the hook](https://a.example/x)", "Post to [the hook](https://b.example/x)"),
        ("Mail kiln@a.example", "Mail kiln@b.example"),
        ("Book a kiln for 2 days", "✅ Book a kiln for 3 days"),
        ("Mail the potter and the teacher", "Mail the potter and ~~the teacher~~"),
        ('Separate fields with ","', 'Separate fields with ";"'),
        ("Sort by date ↑", "Sort by date ↓"),
        ("Staff ✅ and guests ❌ may book", "Staff ✅ and guests ✅ may book"),
        ("Show [the terms](https://a.example/v1.pdf)", "Show [the terms](https://a.example/v2.pdf)"),
        ("Fire before you glaze", "Glaze before you fire"),
    ],
)
def test_an_edit_to_what_is_asked_makes_work(placed, old, new):
    assert len(work_for(placed(old), placed(new))) >= 1


TABLE = (
    "# S\n## Features\n| Id | Feature | Status |\n|-|-|-|\n| FR-1 | Book a kiln | Pending |\n"
    "| FR-2 | Weigh clay | Pending |\n"
)
STORIES = "# S\n## Stories\n" + "".join(
    f"### US-{number}: {title}\nAs a potter, I want it.\n"
    f"#### Acceptance criteria\n- It takes {number} taps\n- It works offline\n"
    for number, title in enumerate(["Book", "Weigh", "Glaze"], 1)
)
IDS = "# S\n## Requirements\n**R1.** It must book kilns.\n\n**R2.** It must weigh the clay.\n"
RULED = (
    as_item("FR-1: Book a kiln.") + "\n## Conventions\n\nWeights are grams.\n\n## Open questions\n\n- Who may book?\n"
)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (TABLE, TABLE.replace("Pending", "Done"), []),
        (TABLE, "# S\n## Features\n- FR-1: Book a kiln\n- FR-2: Weigh clay\n", []),
        (as_prose("Go.") + "\n---\nVersion: 1.0\n", as_prose("Go.") + "\n---\nVersion: 1.1\n", []),
        (
            "# S\n## 1. 予約\n窯を予約できる。\n## 2. 計量\n土を量る。\n",
            "# S\n## 予約\n窯を予約できる。\n## 計量\n土を量る。\n",
            [],
        ),
        (as_prose("Go.").replace("Kilns", "4.1bis Kilns"), as_prose("Go.").replace("Kilns", "5.1bis Kilns"), []),
        (IDS, IDS.replace("\n\n", "  \n"), []),
        (IDS, IDS + "**R3.** It must mix a glaze.\n", ["R3: It must mix a glaze"]),
        (as_item("Book a kiln."), as_item("~~Book a kiln.~~ (deferred)"), []),
        (as_item("Book a kiln."), as_item("Book a kiln.\n- Sell pots (later)"), []),
        (
            STORIES,
            STORIES.replace("- It works offline\n", ""),
            ["Update: US-1: Book and 2 more (drop “It works offline”)"],
        ),
        (STORIES, STORIES.replace("2 taps", "5 taps"), ["Update: US-2: Weigh (2 → 5)"]),
        (RULED, RULED.replace("grams", "ounces"), ["Update: Conventions (grams → ounces)"]),
        (RULED, RULED.replace("Weights are grams.", ""), []),
        (RULED, RULED.replace("book?", "book? Is FR-1 enough?"), []),
        (
            RULED,
            RULED.replace("book?", "book? FR-1 is for members."),
            ["Update: FR-1, after “Who may book? FR-1 is for members” (add “FR-1 is for members”)"],
        ),
        (
            as_item("Book a kiln online."),
            as_item("Potters reserve any free kiln by phone."),
            ["Update: Potters reserve any free kiln by phone (Book a kiln online → Potters reserve any free kiln by…)"],
        ),
        (as_item("Book a kiln."), as_item("Sell pots."), ["Sell pots", "Retire: Book a kiln"]),
    ],
)
def test_each_edit_gets_the_work_that_it_deserves(old, new, expected):
    assert work_for(old, new) == expected


@pytest.mark.parametrize(
    ("text", "old", "new", "count"),
    [
        ("## Access\nIt must be so.\n\n| Act | Guest |\n|-|-|\n| Fire | ❌ |\n", "❌", "✅", 1),
        ("## Alarms\nIt must be so.\n\n| Fault | Priority | Bell |\n|-|-|-|\n| Smoke | Low | A |\n", "Low", "High", 1),
        ("## Tech stack\n### Database: SQLite\nIt is small.\n", "SQLite", "Postgres", 1),
        ("## Glossary\n- Late: under 24 hours before\n", "24", "48", 1),
        ("## Glossary\n- Late: under 24 hours before\n", "before", "before\n- Cone 6: a heat", 0),
        (
            "## Tasks\n| Id | Task | Owner | Status |\n|-|-|-|-|\n| FR-9 | Sweep | TBD | Todo |\n",
            "TBD | Todo",
            "Raj | In QA",
            0,
        ),
        ("## Tasks\n| No | Task |\n|-|-|\n| 1 | Sweep |\n", "| 1 |", "| 2 |", 0),
        ("\nAlso a shelf.\n", "a shelf", "a wide shelf", 1),
        ("## Odds\n- [ ] Mix a glaze\n", "glaze", "glaze\n- Sweep the floor", 1),
        ("## In scope\n- Book a kiln\n", "scope\n", "scope\n- Gas kiln booking\n", 1),
        ("## Constraints\n- NFR-1: Load in 2 s.\n- NFR-2: Log out after 2 hours.\n", " 2 ", " 3 ", 2),
        ("## Story 1.2 Glazing\nIt must be dipped.\n", "1.2 Glazing", "1.2: Dipping", 0),
    ],
)
def test_edits_beside_the_features(text, old, new, count):
    features = "# S\n## Requirements\n- FR-1: Book a kiln.\n- FR-2: Weigh the clay.\n- FR-3: Print a bill.\n"
    assert len(work_for(features + text, features + text.replace(old, new))) == count


def test_text_that_is_still_in_the_prd_is_not_retired():
    old = as_item("Book a kiln for one day.")
    new = old.replace("- Book a kiln for one day.\n", "").replace("a label.", "a label. Book a kiln for one day.")
    assert not any(title.startswith("Retire") for title in work_for(old, new))


def test_edits_that_bring_in_the_same_new_name_are_one_change():
    new = RULED.replace("a kiln.", "a kiln, up to `MAX_LOAD`.").replace("grams.", "grams. MAX_LOAD=40 by default.")
    assert len(work_for(RULED, new)) == 1


def test_the_same_figure_for_two_things_is_two_changes():
    old = "# S\n## Features\n- Hold a slot for 7 days.\n- Keep 7 photos.\n"
    assert len(work_for(old, old.replace("7", "9"))) == 2


def test_the_words_around_a_replaced_term_share_its_follow_up():
    old = "# S\n## Stack\nPages use Lattice.\n## Booking\nThe form must use Lattice.\n## References\n- Lattice manual\n"
    new = old.replace("Lattice.", "Trellis Forms.", 1).replace("Lattice", "Trellis")
    assert len(work_for(old, new)) == 1


def test_long_texts_with_many_edits_are_aligned_piece_by_piece():
    chance = random.Random(1)
    old = [chance.randrange(5000) for _ in range(40_000)]
    new = [-1 if position % 10 == 9 else value for position, value in enumerate(old)]
    runs = list(align(old, new))
    assert [at for _, run, _ in runs for at in run] == [at for _, _, run in runs for at in run] == list(range(40_000))
    assert sum(len(run) for same, run, _ in runs if same) == 36_000
