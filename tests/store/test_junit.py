import os

import pytest

from planner.core.junit import Outcome
from planner.store.junit import ReportFiles, UnreadableReport
from planner.store.project import find_project
from planner.store.working_tree import WorkingTree

SHAPES = """<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testcase classname="test" name="with no suite"/>
  <testsuite name="pytest">
    <testcase classname="" name="test_b"><error message="collection failure"/></testcase>
    <testcase classname="test_a.TestX" name="test_x"><skipped type="pytest.xfail"/></testcase>
  </testsuite>
  <testsuite name="a.test.js">
    <testcase classname="a.test.js" name="loans &gt; lasts"><system-out>hello</system-out></testcase>
    <testsuite name="inner"><testcase classname="loans end" name="loans end"><failure/></testcase></testsuite>
  </testsuite>
</testsuites>"""


def test_the_shapes_that_runners_write_are_read(empty):
    empty.write("a.xml", SHAPES)
    assert dict(ReportFiles(empty.root, []).read("a.xml")) == {
        "test::with no suite": Outcome.PASSED,
        "test_b": Outcome.FAILED,
        "test_a.TestX::test_x": Outcome.SKIPPED,
        "a.test.js::loans > lasts": Outcome.PASSED,
        "loans end": Outcome.FAILED,
    }


@pytest.mark.parametrize("text", ["", SHAPES[:200], "<project/>", '<?xml version="1.0" encoding="nope"?><testsuite/>'])
def test_a_broken_report_is_refused(empty, text):
    empty.write("a.xml", text)
    with pytest.raises(UnreadableReport, match="is not JUnit XML"):
        ReportFiles(empty.root, []).read("a.xml")


def test_an_oversized_report_is_refused(empty):
    os.truncate(empty.write("a.xml", SHAPES), 60 * 10**6)
    with pytest.raises(UnreadableReport, match="larger than 50 MB"):
        ReportFiles(empty.root, []).read("a.xml")


def test_a_file_gets_a_later_second_each_time_that_it_is_swapped(shed):
    path = shed.write("loans.py", "DAYS = 7\n")
    shed.commit()
    tree, seconds = WorkingTree(find_project(shed.root), []), [int(path.stat().st_mtime)]
    for _ in range(2):
        tree.write_files("HEAD", ["loans.py"])
        seconds.append(int(path.stat().st_mtime))
    assert seconds[0] < seconds[1] < seconds[2]
