import pytest

from tests.sandbox import BORROW, LIST, RATE, SIGN_IN, assert_strict


def test_adding_at_every_level_keeps_the_file_strict(shed):
    shed.json("mark", "P1", "done")
    added = [
        shed.json("add", *arguments)["item"]["id"]
        for arguments in (
            ["Loose end"],
            ["Another"],
            ["Beside", "--to", "1.1.1", "--points", "2.5", "--depends-on", "p1m1t1s1"],
            ["Later", "--type", "phase"],
            ["Deep", "--to", "P3"],
        )
    ]
    assert added == ["P2.M1.T1.S1", "P2.M1.T1.S2", "P1.M1.T1.S4", "P3", "P3.M1.T1.S1"]
    assert_strict(shed.backlog())
    assert shed.backlog().items["P1"].node["status"] == "Implementing" and shed.codes() == []


def test_a_link_to_one_requirement_is_affected_by_that_one_alone(shed):
    added = shed.json("add", "Test loans", "--link", "FR-002", "--link", "Sign-in")["item"]
    assert added["prd_selectors"] == ["h2.1", "h2.2"]
    assert shed.revise("a photo", "two photos")["affected"] == [LIST]
    assert shed.revise("7 days", "8 days")["affected"] == [BORROW, added["id"]]
    shed.json("edit", added["id"], "--unlink", "FR-002")
    assert shed.revise("8 days", "9 days")["affected"] == [BORROW]
    assert shed.revise("works once", "works twice")["affected"] == [SIGN_IN, added["id"]]


def test_an_edited_title_is_not_drafted_again_and_keeps_its_notes(shed):
    shed.json("mark", BORROW, "ready", "--note", "Mind leap days")
    shed.json("edit", BORROW, "--title", "Loans", "--scope", "Keep it simple")
    shed.revise("7 days", "8 days")
    shown = shed.json("show", BORROW)
    assert (shown["item"]["title"], shown["notes"][0]["text"]) == ("Loans", "Mind leap days")
    assert_strict(shed.backlog())


def test_a_parent_can_depend_and_its_subtasks_wait(shed):
    shed.json("edit", "P1.M1", "--depends-on", SIGN_IN)
    assert shed.json("next")["item"]["id"] == SIGN_IN
    shed.json("edit", "P1.M1", "--not-depends-on", SIGN_IN)
    assert shed.json("next")["item"]["id"] == LIST


@pytest.mark.parametrize(
    ("arguments", "loop"),
    [
        (["edit", LIST, "--depends-on", RATE], f"{LIST} -> {RATE} -> {LIST}"),
        (["edit", BORROW, "--depends-on", "P1.M1.T1"], "P1.M1.T1"),
        (["edit", BORROW, "--depends-on", BORROW], f"{BORROW} -> {BORROW}"),
        (["add", "X", "--to", "P1.M2.T1", "--depends-on", "P1.M2"], "P1.M2.T1.S2"),
    ],
)
def test_loops_are_printed_and_refused(shed, arguments, loop):
    shed.json("edit", RATE, "--depends-on", LIST)
    error = shed.error(*arguments)
    assert error["code"] == "dependency-loop" and loop in error["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["add", " "],
        ["add", "x" * 201],
        ["add", "X", "--to", LIST],
        ["edit", LIST],
        ["edit", LIST, "--points", "0.7"],
        ["edit", LIST, "--points", "nan"],
        ["edit", "P1", "--points", "1"],
    ],
)
def test_bad_values_change_nothing(shed, arguments):
    assert shed.error(*arguments, code=2)["code"] == "usage"
