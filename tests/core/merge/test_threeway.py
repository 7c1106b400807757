import pytest

from planner.core.backlog.tree import Backlog
from planner.core.merge.threeway import Merge

TASK = "P1.M1.T1"


def subtask(short, **fields):
    """`2b` is S2, titled b."""
    node = {"id": f"{TASK}.S{short[0]}", "title": short[1:], "status": "Planned", "context_scope": f"Do {short[1:]}."}
    return {key: value for key, value in (node | fields).items() if value is not None}


def parent(item_id, title, **fields):
    return {"id": item_id, "title": title, "status": "Planned", **fields}


def plan(*subtasks, task="task", text="", **top):
    tasks = [parent(TASK, task, description=text, subtasks=list(subtasks))]
    return Backlog({"backlog": [parent("P1", "phase", milestones=[parent("P1.M1", "milestone", tasks=tasks)])], **top})


def listed(shorts):
    """A ! marks finished work."""
    return plan(
        *(subtask(short.rstrip("!"), status="Complete" if "!" in short else "Planned") for short in shorts.split())
    )


def merged(base, ours, theirs, **options):
    """A clean merge, which must be the same from both sides."""
    merge = Merge(base, ours, theirs, **options)
    document = merge.document()
    assert merge.conflicts == []
    assert Merge(base, theirs, ours, **options).document() == document
    return Backlog(document)


def titles(backlog):
    return [item.title for item in backlog.subtasks()]


@pytest.mark.parametrize(
    ("key", "base", "ours", "theirs", "result"),
    [
        ("story_points", 1, 2, 1, 2),
        ("story_points", 2, 1, 2, 1),
        ("story_points", 1, 2, 2, 2),
        ("unknown", None, ["new"], None, ["new"]),
        ("unknown", ["old"], None, ["old"], None),
        ("unknown", ["old"], ["new"], ["new"], ["new"]),
        ("status", "Planned", "Obsolete", "Complete", "Complete"),
        ("status", "Planned", "Obsolete", "Implementing", "Obsolete"),
        ("status", "Complete", "Planned", "Complete", "Planned"),
        ("dependencies", ["a"], ["a", "c"], ["a", "b"], ["a", "b", "c"]),
        ("dependencies", ["z", "a"], ["z"], ["z", "a", "b"], ["z", "b"]),
        ("dependencies", ["a"], None, ["a", "b"], ["b"]),
        ("prd_selectors", None, ["b", "c"], ["a", "c"], ["a", "b", "c"]),
    ],
)
def test_a_field(key, base, ours, theirs, result):
    sides = [plan(subtask("1a", **{key: value})) for value in (base, ours, theirs)]
    assert merged(*sides).subtasks()[0].node == subtask("1a", **{key: result})


@pytest.mark.parametrize(
    ("key", "base", "ours", "theirs"),
    [("story_points", 1, 2, 3), ("context_scope", "old", "ours", "theirs"), ("unknown", "old", None, "theirs")],
)
def test_two_edits_of_one_field_conflict(key, base, ours, theirs):
    merge = Merge(*(plan(subtask("1a", **{key: value})) for value in (base, ours, theirs)))
    assert Backlog(merge.document()).subtasks()[0].node.get(key) == ours
    assert Backlog(merge.document(prefer_ours=False)).subtasks()[0].node.get(key) == theirs
    assert merge.conflicts == [f"{TASK}.S1 “a”: both sides changed its {key}"]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        pytest.param("1a 2b", "1a! 2b", "1a 2b!", "1a! 2b!", id="each finishes one"),
        pytest.param("1a", "1a 2c", "1a 2b", "1a 2b 3c", id="both add"),
        pytest.param("1a", "1a 2c 3d", "1a 2b", "1a 2b 3d 4c", id="only the clash is renumbered"),
        pytest.param("1a", "1a 2b!", "1a 3b", "1a 2b!", id="both add the same"),
        pytest.param("1a 2b", "1a", "1a 2b", "1a", id="one removes"),
        pytest.param("1a 2b", "1a", "1a", "1a", id="both remove"),
        pytest.param("1a 2b", "1a", "1a 2b!", "1a 2b!", id="work outlives removal"),
        pytest.param("1a 2b", "1a 2c", "1a 2b!", "1a 2c!", id="one retitles"),
        pytest.param("1a 2b", "1b 2a", "1a! 2b", "1b 2a!", id="status follows a renumbered item"),
        pytest.param("1a", "3a", "2a", "2a", id="both renumber"),
        pytest.param("1b", "2b", "1b 2a", "2b 3a", id="an old item keeps a number before a new one"),
        pytest.param("2b 1a", "2b! 1a", "2b 1a", "2b! 1a", id="order stays"),
        pytest.param("1a 2a", "2a", "1a 2a!", "2a!", id="namesakes"),
        pytest.param("1a 2a", "3a 4a", "1a! 2a", "3a! 4a", id="namesakes pair in order"),
        pytest.param(None, "1a! 2b", "1a 2c 3b!", "1a! 2b! 3c", id="both made the session"),
    ],
)
def test_which_subtasks_there_are(base, ours, theirs, result):
    backlog = merged(listed(base) if base else None, listed(ours), listed(theirs))
    assert [item.node for item in backlog.subtasks()] == [item.node for item in listed(result).subtasks()]


def test_dependencies_follow_a_renumbered_item():
    ours = plan(subtask("1a"), subtask("2c"), subtask("3d", dependencies=[f"{TASK}.S2", "gone"]))
    theirs = plan(subtask("1a", dependencies=[f"{TASK}.S2"]), subtask("2b"))
    backlog = merged(listed("1a"), ours, theirs)
    needs = {item.title: item.dependencies for item in backlog.subtasks()}
    assert needs == {"a": [f"{TASK}.S2"], "b": [], "d": [f"{TASK}.S4", "gone"], "c": []}


def test_children_follow_a_renumbered_parent():
    ours, theirs = (Backlog({"backlog": [parent("P1", name, milestones=[parent("P1.M1", name)])]}) for name in "ab")
    assert list(merged(Backlog(), ours, theirs).items) == ["P1", "P1.M1", "P2", "P2.M1"]


def test_parents_are_rolled_up_and_unknown_keys_stay():
    ours = plan(subtask("1a", status="Complete"), subtask("2b"), owner="Ann")
    backlog = merged(listed("1a 2b"), ours, listed("1a 2b!"))
    assert {item.node["status"] for item in backlog.walk()} == {"Complete"}
    assert list(backlog.document) == ["backlog", "owner"]


@pytest.mark.parametrize("base", [None, plan()], ids=["no base", "added"])
def test_an_item_that_both_sides_made_never_conflicts(base):
    backlog = merged(base, plan(subtask("1a", story_points=2)), plan(subtask("1a", story_points=3)))
    assert [item.points for item in backlog.subtasks()] == [3]


@pytest.mark.parametrize(("base", "result"), [(None, ["a"]), (plan(), ["a", "a"])], ids=["no base", "added"])
def test_one_title_with_two_texts(base, result):
    assert titles(merged(base, plan(subtask("1a")), plan(subtask("1a", context_scope="Other.")))) == result


@pytest.mark.parametrize(
    ("ours", "finished"),
    [
        pytest.param(plan(subtask("1a"), task="new"), {"a": True}, id="same text"),
        pytest.param(plan(subtask("1a"), task="new", text="New."), {"a": True}, id="same children"),
        pytest.param(plan(subtask("1b", context_scope="Do a."), task="new"), {"b": True}, id="same scope"),
        pytest.param(plan(subtask("1b"), task="new"), {"a": True, "b": False}, id="subtask replaced"),
        pytest.param(plan(subtask("1b"), task="new", text="New."), {"a": True, "b": False}, id="task replaced"),
    ],
)
def test_a_status_passes_to_an_edited_item_but_never_to_its_replacement(ours, finished):
    backlog = merged(listed("1a"), ours, listed("1a!"))
    assert {item.title: item.status == "Complete" for item in backlog.subtasks()} == finished


@pytest.mark.parametrize(
    ("children", "tasks"), [([], ["new"]), ([subtask("1a")], ["new", "task"])], ids=["empty", "other children"]
)
def test_a_rewritten_task_is_another_only_if_it_lost_all_its_children(children, tasks):
    ours = plan(subtask("1b"), task="new", text="New.")
    backlog = merged(plan(*children), ours, plan(*children, subtask("2c")))
    assert [item.title for item in backlog.items["P1.M1"].children] == tasks


@pytest.mark.parametrize(
    ("carried", "our_links", "their_links", "result"),
    [
        ([f"{TASK}.S1"], ["h2.1"], ["h2.1"], ["b"]),
        ([f"{TASK}.S1"], ["h2.1"], ["h2.2"], ["a", "b"]),
        ([f"{TASK}.S1"], [], [], ["a", "b"]),
        ([], ["h2.1"], ["h2.1"], ["a", "b"]),
    ],
)
def test_carried_work_that_one_side_redrafted_is_one_item(carried, our_links, their_links, result):
    ours = plan(subtask("1a", prd_selectors=our_links))
    theirs = plan(subtask("1b", prd_selectors=their_links))
    assert titles(merged(None, ours, theirs, carried=frozenset(carried))) == result


def test_two_new_titles_conflict_under_the_one_that_sorts_first():
    ours, theirs = plan(subtask("1b", context_scope="Z.")), plan(subtask("1c", context_scope="Do a."))
    for sides in ((ours, theirs), (theirs, ours)):
        merge = Merge(listed("1a"), *sides)
        merge.document()
        assert merge.conflicts == [f"{TASK}.S1 “b”: both sides changed its title"]


def test_namesakes_that_were_given_one_number_take_it_in_the_order_of_their_texts():
    first, second = subtask("1a", context_scope="Z."), subtask("2a", context_scope="N.")
    ours = plan(subtask("3a", context_scope="A."), second)
    theirs = plan(first, subtask("3a", context_scope="N."))
    assert [item.text for item in merged(plan(first, second), ours, theirs).subtasks()] == ["A.", "N."]


@pytest.mark.parametrize("theirs", ["S01", "S1"])
def test_an_unusual_id_stays(theirs):
    sides = [plan(subtask("1a", id=f"{TASK}.{own}")) for own in ("S01", "S01", theirs)]
    assert merged(*sides).subtasks()[0].id == f"{TASK}.S01"


def test_a_task_that_one_side_removed_and_the_other_worked_in_stays_whole():
    removed = listed("")
    removed.remove(removed.items[TASK])
    assert titles(merged(listed("1a 2b"), removed, listed("1a! 2b"))) == ["a", "b"]


def test_a_rewritten_task_that_kept_one_of_its_children_is_the_same_task():
    ours = plan(subtask("1a"), subtask("2b"), task="new", text="New.")
    backlog = merged(listed("1a"), ours, listed("1a!"))
    assert [(item.title, item.status) for item in backlog.subtasks()] == [("a", "Complete"), ("b", "Planned")]


def test_a_namesake_that_was_added_takes_nothing_from_the_item_that_was_there():
    ours = plan(subtask("1a", context_scope="Other."), subtask("2a"), task="new")
    backlog = merged(listed("1a"), ours, listed("1a!"))
    assert [item.status for item in backlog.subtasks()] == ["Complete", "Planned"]


def test_of_two_items_with_one_number_only_the_first_can_be_the_edited_one():
    retitled, moved_in = subtask("1b", context_scope="Do a."), subtask("1c", id="P1.M1.T2.S1")
    backlog = merged(listed("1a"), plan(retitled, moved_in, task="new"), listed("1a!"))
    assert [(item.title, item.status) for item in backlog.subtasks()] == [("b", "Complete"), ("c", "Planned")]


def test_keys_keep_the_order_that_they_had():
    base = subtask("1a")
    backlog = merged(plan(base), plan(dict(reversed(base.items()))), plan(subtask("1a", owner="Ann")))
    assert list(backlog.subtasks()[0].node) == [*base, "owner"]


def test_values_of_different_kinds_in_an_item_that_both_sides_made_never_conflict():
    backlog = merged(None, plan(subtask("1a", owner="Ann")), plan(subtask("1a", owner=["Ann", "Bo"])))
    assert backlog.subtasks()[0].node["owner"] == ["Ann", "Bo"]


def test_only_subtasks_are_redrafted():
    ours, theirs = (Backlog({"backlog": [parent("P1", name, prd_selectors=["h2.1"])]}) for name in "ab")
    assert len(merged(None, ours, theirs, carried=frozenset(["P1"])).phases) == 2
