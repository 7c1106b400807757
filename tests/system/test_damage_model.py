"""Commands, damage and restore in any order, against a dictionary of statuses."""

import shutil
import tempfile

from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.ops.safety.test_restore import DAMAGE, NAMES
from tests.sandbox import PRD, Sandbox
from tests.system.depth import EXHAUSTIVE

ANY = st.integers(0, 99)


class Planning(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.project = Sandbox(tempfile.mkdtemp())
        self.project.write("PRD.md", PRD)
        self.project.json("start")
        self.model, self.earlier, self.steps = self.project.statuses(), [], 0

    def teardown(self):
        shutil.rmtree(self.project.root)

    def pick(self, position):
        return list(self.model)[position % len(self.model)]

    def change(self, statuses):
        self.earlier.append(self.model)
        self.model = self.model | statuses
        self.steps += 1

    @rule(position=ANY, status=st.sampled_from(["Complete", "Implementing", "Failed"]))
    def mark(self, position, status):
        self.project.json("mark", self.pick(position), status, "--note", "Noted")
        self.change({self.pick(position): status})

    @rule(position=ANY)
    def reset(self, position):
        self.project.json("reset", self.pick(position))
        self.change({self.pick(position): "Planned"})

    @rule()
    def add(self):
        self.change({self.project.json("add", f"Extra {self.steps}")["item"]["id"]: "Planned"})

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.project.json("undo")
        self.model = self.earlier.pop()

    @rule()
    def revise(self):
        self.project.write("PRD.md", f"{self.project.read('PRD.md')}\n## Part {self.steps}x\n\nBuild {self.steps}.\n")
        self.change(dict.fromkeys(self.project.json("start")["new_work"], "Planned"))
        self.earlier = []

    @rule(
        harm=st.lists(st.tuples(ANY, st.sampled_from(NAMES), st.sampled_from(sorted(DAMAGE))), min_size=1, max_size=3)
    )
    def damage_and_restore(self, harm):
        sessions = sorted((self.project.root / "plan").iterdir())
        for position, name, damage in harm:
            if (path := sessions[position % len(sessions)] / name).exists():
                DAMAGE[damage](path)
        self.project.json("restore")

    @rule(everything=st.booleans())
    def delete_and_restore(self, everything):
        shutil.rmtree(self.project.root / "plan" if everything else self.project.session())
        self.project.json("restore")

    @rule(position=ANY, marks_first=st.booleans())
    def drop_and_restore(self, position, marks_first):
        self.project.edit_tasks(lambda backlog: backlog.remove(backlog.items[self.pick(position)]))
        if marks_first:
            self.mark(position + 1, "Complete")
            self.earlier = []
        self.project.json("restore")

    @invariant()
    def agrees_with_the_model(self):
        assert self.project.statuses() == self.model
        assert self.project.codes() == []


TestPlanning = Planning.TestCase
TestPlanning.settings = settings(max_examples=20 if EXHAUSTIVE else 6, stateful_step_count=15)
