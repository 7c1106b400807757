import tempfile

from hypothesis import given, settings, strategies as st

from tests.core.delta.test_changes import SECTIONS, written
from tests.sandbox import Sandbox, assert_strict
from tests.system.depth import EXHAUSTIVE


@settings(max_examples=25 if EXHAUSTIVE else 8)
@given(
    SECTIONS,
    st.lists(st.tuples(st.sets(st.integers(0, 5)), st.integers(0, 5), st.booleans()), min_size=2, max_size=5),
    st.randoms(),
)
def test_no_sequence_of_edits_loses_a_status(sections, revisions, random):
    with tempfile.TemporaryDirectory() as folder:
        project, before = Sandbox(folder), {}
        for dropped, edited, backwards in revisions:
            text = written(sections[::-1] if backwards else sections, {(edited, 0)}).split("\n\n## ")
            project.write("PRD.md", "\n\n## ".join(part for at, part in enumerate(text) if at - 1 not in dropped))
            changes = project.json("diff")["changes"] if before else []
            assert all(change["work"] or change["new_work"] or change["reason"] for change in changes)
            project.json("start")
            assert_strict(project.backlog())
            after = project.statuses()
            affected = {name for change in changes for name in change["affects"]}
            for name, status in before.items():
                assert after[name] == status or (
                    name in affected and status != "Complete" and "Obsolete" in (status, after[name])
                )
            for name in [name for name, status in after.items() if status == "Planned"][:2]:
                project.json("mark", name, random.choice(["done", "implementing"]), "--force")
            before = project.statuses()
        assert project.codes() == []
