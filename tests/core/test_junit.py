import pytest

from planner.core.file_kinds import is_inert
from planner.core.junit import Outcome, Report

PASSED, SKIPPED, FAILED = Outcome.PASSED, Outcome.SKIPPED, Outcome.FAILED


def passing(*tests):
    return Report((test, PASSED) for test in tests)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("test_a::test_days[7]", "test_a::test_days[a::b[1]]"),
        ("test_a::test_days", "test_a::test_days[14]"),
        ("example.com/shed::TestDays/7_days", "example.com/shed::TestDays/two/weeks"),
        ("shed.LoanTest::days(int)[2]", "shed.LoanTest::days(int, String)[1]"),
        ("shed.LoanTest::[1] 7", "shed.LoanTest::[1] fortnight"),
        ("shed::tests::days::case_1", "shed::tests::days::case_1_long"),
        ("Shed.Loans::Shed.Loans.Days(n: 7)", "Shed.Loans::Shed.Loans.Days(n: 14)"),
        ("LoanTest::testDays with data set #0", 'LoanTest::testDays with data set "long"'),
        ("app/[id]/a.test.js::loans > lasts 7 days", "app/[id]/a.test.js::loans > lasts 14 days"),
    ],
)
def test_a_change_of_parameters_is_no_loss(old, new):
    assert passing(new).lost_since(passing(old), [old]) == []
    assert passing(new).gained_since(passing(old)) == [new]


@pytest.mark.parametrize(
    ("gone", "left"),
    [
        ("test_a::test_7", "test_a::test_14"),
        ("test_a::test_days[7]", "test_b::test_days[7]"),
        ("a.test.js::GET /loans", "a.test.js::GET /tools"),
        ("a.test.js::answers 404", "a.test.js::answers 500"),
        ("shed::tests::days", "shed::tests::weeks"),
    ],
)
def test_a_test_that_only_looks_alike_does_not_stand_in(gone, left):
    assert passing(left).lost_since(passing(gone, left), [gone]) == [gone]


def test_a_skipped_parameter_is_a_loss_and_a_mended_test_is_a_gain():
    before = Report([("a::t[1]", PASSED), ("a::t[2]", PASSED), ("a::u", FAILED)])
    after = Report([("a::t[1]", PASSED), ("a::t[2]", SKIPPED), ("a::u", PASSED)])
    assert (after.lost_since(before, before.passed), after.gained_since(before)) == (["a::t[2]"], ["a::u"])


def test_a_test_fails_if_its_file_cannot_be_loaded_or_if_it_fails_once():
    report = Report([("test_a", FAILED), ("b::t", FAILED), ("b::t", PASSED)])
    tests = ["test_a::t", "test_a.TestX::t", "test_ab::t", "b::t"]
    assert list(map(report.fails, tests)) == [True, True, False, True]


def test_only_known_kinds_of_file_are_inert():
    inert = ["README", "docs/a.md", ".github/workflows/ci.yml", "go.mod", ".gitignore", "web/logo.SVG"]
    code = ["setup.py", "CMakeLists.txt", "bin/shed", "a.cob", "Makefile", "docs/conf.py", "a.css"]
    assert list(filter(is_inert, inert + code)) == inert
