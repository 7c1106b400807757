from tests.sandbox import BORROW, PRD


def test_diff_foretells_the_delta_and_writes_nothing(shed):
    shed.json("mark", BORROW, "done")
    assert shed.json("diff", "--check")["changes"] == []
    shed.edit("7 days", "14 days")
    before = shed.files(".")
    (change,) = shed.json("diff", "--check", code=1)["changes"]
    assert shed.files(".") == before
    keys = ("kind", "title", "selector", "old_selector", "affects", "requirement_id")
    assert [change[key] for key in keys] == ["modified", "2. Features", "h2.1", "h2.1", [BORROW], "FR-002"]
    assert "[-7-]{+14+}" in shed.run("diff").out
    assert shed.json("start")["new_work"] == [work["id"] for work in change["new_work"]]
    assert shed.json("diff", "1", "002")["changes"][0]["affects"] == [f"001/{BORROW}"]


def test_check_fails_on_a_change_of_layout_since_start_would_not_resume(shed):
    shed.write("PRD.md", PRD + "\n")
    assert shed.json("diff", "--check", code=1)["changes"] == []


def test_two_files_need_no_project(empty):
    empty.write("a.md", PRD)
    empty.write("b.md", PRD.replace("once", "twice"))
    assert empty.json("diff", "a.md", "b.md")["summary"] == {"modified": 1}
    assert sorted(empty.files(".")) == ["a.md", "b.md"]
    assert "c.md" in empty.error("diff", "a.md", "c.md")["message"]
