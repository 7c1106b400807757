import pytest

from planner.core.backlog.changes import Mention
from planner.core.journal.identity import (
    identify_new_items,
    identity_from_record,
    identity_in_foreign_session,
    identity_in_session,
)
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import Alias, Record
from tests.core.backlog.outlines import OTHER_TASK, S1, S2, S3, S4, named, outline
from tests.core.journal.stories import Story

either_release = pytest.mark.parametrize("uids", [True, False], ids=["with uids", "as 0.1.0 wrote"])


def test_the_derivation_never_changes():
    """Journals and claims on users' disks hold these values."""
    item = Mention(S1, "Título")
    assert identity_in_session("001_a", item) == "331ce3ec0fafe2e5"
    assert identity_in_foreign_session("001_a", item) == "54d15da269de5d90"
    assert identity_from_record(Record("add", "r"), item) == "b3cfa1d25090d16c"


def test_a_new_session_gives_an_identity_only_to_items_without_one():
    backlog = outline("a a")
    backlog.items[S1].identity = "kept"
    identify_new_items(backlog, "002")
    assert [item.identity for item in backlog.subtasks()] == ["kept", identity_in_session("002", Mention(S2, "a"))]


STORIES = {
    "retitled": (lambda story: story.set("b", "title", "x"), "x"),
    "retitled and back": (lambda story: story.undo(story.set("b", "title", "x")), "b"),
    "renumbered": (lambda story: story.set("b", "id", S4), "b"),
    "both": (lambda story: [story.set("b", "id", S4), story.set("b", "title", "x")], "x"),
    "titles swapped": (lambda story: [story.set(old, "title", new) for old, new in ("ax", "ba", "xb")], "a"),
    "retitled by hand": (lambda story: story.by_hand("a x"), "x"),
    "renumbered by hand": (lambda story: story.by_hand("new a b"), "b"),
    "swapped by hand": (lambda story: story.by_hand("b a"), "b"),
    "moved by hand": (lambda story: story.by_hand("a new | b"), "b"),
    "given a freed id by hand": (lambda story: story.by_hand("b"), "b"),
    "removed and put back": (lambda story: story.undo(story.remove("b", "import")), "b"),
    "lost and put back by hand": (lambda story: [story.remove("b"), story.by_hand("a b")], "b"),
}


@either_release
@pytest.mark.parametrize("origin", ["start", "adopt", "add", "outside"])
@pytest.mark.parametrize("name", STORIES)
def test_an_item_keeps_its_identity_and_notes(name, origin, uids):
    happen, title = STORIES[name]
    story = Story("a b", uids=uids, op=origin) if origin in ("start", "adopt") else Story("a", uids=uids)
    if origin in ("add", "outside"):
        story.add("b", op=origin)
    identity = story.identity("b")
    story.note("b")
    happen(story)
    for step in (lambda: None, story.catch_up, lambda: story.begin("002")):
        step()
        assert story.identity(title) == identity and story.notes() == {"Noted": [named(story.backlog, title).id]}
        everyones = [found for own in story.ledger.identities(story.backlog) for found in own]
        assert len(everyones) == len(set(everyones))


@either_release
@pytest.mark.parametrize("op", ["add", "import"])
@pytest.mark.parametrize("title", ["b", "other"])
@pytest.mark.parametrize("removal", ["import", "outside"])
def test_an_item_that_takes_a_freed_id_is_another_item(removal, title, op, uids):
    story = Story("a", uids=uids)
    story.add("b", op=op)
    identity = story.identity("b")
    story.note("b")
    story.remove("b", removal)
    story.add(title, op=op)
    assert identity not in story.identities(title) and story.notes() == {"Noted": [f"{S2} (removed)"]}


@either_release
@pytest.mark.parametrize(("removal", "returns"), [("import", False), ("outside", True)])
def test_a_later_baseline_revives_only_an_item_that_was_lost(removal, returns, uids):
    story = Story(uids=uids)
    identity = story.identity("b")
    story.remove("b", removal)
    story.by_hand("a b")
    story.begin("002")
    assert (story.identity("b") == identity) == returns


def test_a_baseline_that_gives_another_identity_means_another_item():
    story = Story()
    story.note("b")
    named(story.backlog, "b").identity = "new"
    story.begin("002")
    assert story.identity("b") == "new"


@pytest.mark.parametrize("op", ["start", "adopt"])
def test_clones_agree_on_a_session_that_each_began(op):
    one, other = Story(op=op), Story(op=op)
    identity = one.identity("b")
    other.note("b")
    one.merge(other, "a b")
    assert one.identities("b") == [identity] == other.identities("b") and one.notes() == {"Noted": [S2]}


def test_an_item_has_its_identity_before_the_journal_sees_it():
    story, foreign = Story(), outline("a b")
    story.by_hand("a b c")
    unseen = story.identity("c")
    story.catch_up()
    assert story.identity("c") == unseen
    assert Ledger({"001": []}, foreign).of(foreign.items[S2]).identity == Story("a x", op="adopt").identity("x")


def test_a_session_read_without_its_parents_gives_the_same_identities():
    story = Story()
    story.add("c")
    story.backlog.set(named(story.backlog, "a"), "status", "Obsolete")
    story.backlog.set(named(story.backlog, "b"), "title", "x")
    story.begin("002")
    alone = Ledger({"002": story.records}, story.backlog)
    assert alone.identities(story.backlog) == story.ledger.identities(story.backlog)
    assert alone.replayed[0].changed[0] is None


@either_release
@pytest.mark.parametrize("merged", ["a b c d", "a b d c"])
def test_items_that_two_branches_added_under_one_id_stay_apart(merged, uids):
    one = Story(uids=uids)
    branches = {"c": one, "d": one.branch()}
    for title, story in branches.items():
        story.add(title)
    for title, story in branches.items():
        story.note(title, title)
    before = {title: [story.identity(title)] for title, story in branches.items()}
    one.merge(branches["d"], merged)
    for step in (lambda: None, one.catch_up):
        step()
        assert {title: one.identities(title) for title in branches} == before
        assert one.notes() == {title: [named(one.backlog, title).id] for title in branches}


@pytest.mark.parametrize("texts", ["xy", "yx"])
def test_namesakes_from_two_branches_are_told_apart_by_their_texts(texts):
    one = Story()
    other = one.branch()
    for text, story in zip("xy", (one, other), strict=True):
        story.add("c", text)
        story.note("c", text)
    one.merge(other, "a b c c")
    for item_id, text in zip((S3, S4), texts, strict=True):
        one.backlog.items[item_id].node["context_scope"] = text
    assert one.notes() == {texts[0]: [S3], texts[1]: [S4]}


@either_release
@pytest.mark.parametrize("merged", ["a b c", "a b c d"], ids=["under one id", "under two"])
def test_an_item_that_two_branches_added_answers_to_both_identities(merged, uids):
    one = Story(uids=uids)
    other = one.branch()
    one.add("c")
    if "d" in merged:
        other.add("d")
    other.add("c")
    other.note("c")
    both = [one.identity("c"), other.identity("c")]
    one.merge(other, merged)
    assert one.identity("c") == both[0] and one.identities("c") == both and one.notes() == {"Noted": [S3]}


@pytest.mark.parametrize(("drafted", "count"), [(["P1"], 2), (["P2"], 1)])
def test_work_that_two_deltas_drafted_alike_is_one_item(drafted, count):
    story = Story(uids=False)
    story.begin("002", drafted=drafted)
    assert len(story.identities("a")) == count


@either_release
def test_an_alias_makes_two_items_one(uids):
    story = Story("a b c", uids=uids)
    story.set("a", "status", "Failed", tokens=1, step="plan")
    story.set("c", "status", "Failed", tokens=2, step="save", error="No")
    story.note("c")
    alias = Alias(*(named(story.backlog, title).as_mention() for title in "ac"))
    both = {story.identity("a"), story.identity("c")}
    story.by_hand("a:Failed b")
    story.save("merge", aliases=[alias])
    history = story.history("a")
    assert (history.tokens, history.attempts, history.step, history.error) == (3, 2, "plan", "No")
    assert sum(other.tokens + other.attempts for other in story.ledger.histories) == 5
    assert set(story.identities("a")) == both


@either_release
def test_an_alias_follows_an_item_to_a_new_id_and_title(uids):
    story = Story(uids=uids)
    identity, was = story.identity("b"), named(story.backlog, "b").as_mention()
    story.by_hand("a | x")
    story.save("merge", aliases=[Alias(was._replace(id=f"{OTHER_TASK}.S1", title="x"), was)])
    assert story.identity("x") == identity


@pytest.mark.parametrize(
    ("mention", "found"),
    [
        (Mention(S1, "a"), S1),
        (Mention(S4, "a"), S1),
        (Mention(S2, "a"), S1),
        (Mention(S1, "x"), S1),
        (Mention(S1, "x", "another"), f"{S1} (removed)"),
        (Mention("P7", "a"), "P7 (removed)"),
    ],
)
def test_a_mention_from_another_branch_finds_its_item_by_title_and_then_by_id(mention, found):
    story = Story()
    story.note("b")
    story.records[-1] = story.records[-1]._replace(items=[mention])
    assert story.notes() == {"Noted": [found]}


def test_an_identity_outweighs_an_id_and_a_title():
    story = Story()
    assert story.ledger.find(Mention(S1, "a", story.identity("b"))).title == "b"
    assert story.ledger.find(Mention(S1, "x")) is None


@pytest.mark.parametrize("uid", [None, "theirs"])
def test_a_mention_of_an_unknown_item_keeps_or_derives_its_identity(uid):
    story, mention = Story(), Mention("P7", "x", uid)
    story.save("note", items=[mention])
    assert story.ledger.find(mention).identity == (uid or identity_in_session("001", mention))


@either_release
def test_a_branch_that_still_uses_the_old_title_does_not_take_the_new_one_back(uids):
    one = Story(uids=uids)
    other = one.branch()
    one.set("b", "title", "x")
    other.note("b")
    one.merge(other, "a x")
    assert one.history("x").title == "x" and one.notes() == {"Noted": [S2]}


def test_an_old_mention_follows_an_item_that_was_renumbered_off_the_record():
    story = Story(uids=False)
    story.by_hand("b")
    story.set("b", "status", "Complete")
    assert (story.history("b").id, story.history("b").attempts) == (S1, 1)
