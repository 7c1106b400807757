from tests.sandbox import LIST, RATE, Sandbox


def test_a_clone_with_windows_line_ends(shed, tmp_path):
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    shed.commit()
    shed.git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Sandbox(tmp_path / "clone")
    assert "\r\n" in clone.read("PRD.md")
    assert clone.json("start")["action"] == "resumed"
    clone.json("mark", RATE, "done")
    changed = clone.git("diff", "-U0", "--", "*tasks.json").stdout.splitlines()
    assert {line[1:].split(":")[0].strip() for line in changed if line[:2] in ("+ ", "- ")} == {'"status"'}
    assert clone.codes() == []


def test_switching_branches_is_no_damage(shed):
    shed.commit()
    shed.git("switch", "-c", "work")
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    shed.commit()
    shed.git("switch", "main")
    assert shed.codes() == [] and shed.json("start")["action"] == "resumed"
    assert shed.revise("7 days", "8 days")["action"] == "delta" and shed.codes() == []
