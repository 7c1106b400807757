def test_a_longer_requirement_is_drafted_with_more_points(empty):
    details = {"Short": 0, "Middling": 12, "Long": 80}
    sections = [
        f"## {title}\n\nA member must be able to lend a tool. {'The page shows who has it and until when. ' * count}\n"
        for title, count in details.items()
    ]
    empty.write("PRD.md", "\n".join(["# Shed\n", *sections]))
    empty.json("start")
    short, middling, long = (empty.titled(title).points for title in details)
    assert short < middling < long
