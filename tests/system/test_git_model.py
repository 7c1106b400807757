"""planner and git commands in any order, in clones and worktrees. After each, nothing acknowledged may be lost."""

import json
import os
import random
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from planner.store.clock import timestamp
from tests.sandbox import Sandbox
from tests.system.checkouts import Change, Checkout, History
from tests.system.depth import exhaustive_only

RANGES = [part.split("-") for part in os.environ.get("MODEL_SEEDS", "0").split(",")]
SEEDS = [seed for bounds in RANGES for seed in range(int(bounds[0]), int(bounds[-1]) + 1)]
STEPS = 36
PRD = "# App\n" + "".join(
    f"\n## Part {name}\n\n- It lists {name} things.\n- It sorts {name} things.\n\nEnd of {name}.\n" for name in "ABC"
)
WRITES = ["mark"] * 4 + ["add", "add", "note", "note", "start", "undo", "hand_edit"]
GIT = ["commit"] * 4 + ["switch", "switch", "stash", "pop", "reset", "drop_commit", "clean", "delete"]
GIT += ["revert", "rebase", "merge", "merge", "squash"]


class Team:
    def __init__(self, folder, seed, monkeypatch):
        self.dice, self.history, self.step = random.Random(seed), History(), 0
        self.checkouts = self._check_out(folder)
        self.here = self.checkouts[0]
        monkeypatch.setattr("planner.store.journal.timestamp", lambda: timestamp(datetime.now(UTC) + self.here.skew))
        monkeypatch.setattr(os, "fsync", os.fstat)

    def _check_out(self, folder):
        first = Sandbox(folder / "a")
        first.write("PRD.md", PRD)
        first.git("init", "-b", "main")
        first.json("start")
        first.json("install", "git")
        shutil.rmtree(first.root / ".git" / "hooks")  # the guard is asked directly, which is quicker
        first.commit()
        first.git("clone", ".", folder / "b")
        first.git("worktree", "add", "-b", "side", folder / "c")
        driver = first.git("config", "merge.planner.driver").stdout.strip()
        if self.dice.random() < 0.5:
            Sandbox(folder / "b").git("config", "merge.planner.driver", driver)
        if self.dice.random() < 0.5:
            first.git("config", "--remove-section", "merge.planner")
        shared = set()
        return [
            Checkout(folder / name, self.history, committed, timedelta(hours=self.dice.choice([-9, 0, 9])))
            for name, committed in (("a", shared), ("b", set()), ("c", shared))
        ]

    def play(self):
        for step in range(STEPS):
            self.step = step
            if self.dice.random() < 0.25:
                self.here = self.dice.choice(self.checkouts)
            action = self.dice.choice(self.dice.choice([WRITES, GIT]))
            print(self.step, self.here.root.name, action)
            getattr(self, action)()
            self.here.note_commits()
            self.check(mends=self.dice.random() < 0.6)
        for checkout in self.checkouts:
            self.here = checkout
            self.check(mends=True)

    def planner(self, *arguments):
        """The reply, having noted what it acknowledged. A damaged plan may refuse, but never with a bug."""
        before = self.here.records()
        reply = json.loads(self.here.run(*arguments, "--json").out)
        print("    planner", *arguments, str(reply.get("error") or reply.get("restored") or reply.get("mended") or ""))
        assert reply.get("error", {}).get("code") != "internal"
        after = self.here.records()
        if arguments[0] in ("mark", "add", "note", "start"):
            for record in (after[name] for name in after.keys() - before.keys()):
                self._acknowledge(record, after)
        return reply

    def _acknowledge(self, record, records):
        if record["op"] not in ("mark", "add", "note", "start"):
            return
        mention = (record.get("items") or record["changes"] or [{}])[0]
        subject = record["note"]["text"] if record["op"] == "note" else mention.get("title")
        builds_on = {name for name, other in records.items() if other["op"] == "start" and name != record["id"]}
        builds_on |= {
            name for name, other in self.history.changes.items() if (other.op, other.subject) == ("add", subject)
        }
        self.history.changes[record["id"]] = Change(record["id"], record["op"], record["in"], subject, builds_on)
        self.here.acknowledged.add(record["id"])

    def git(self, *arguments):
        done = self.here.git(*arguments, check=False)
        print("    git", *arguments, "FAILED" if done.returncode else "")
        return not done.returncode

    def subtasks(self):
        reply = json.loads(self.here.run("export", "--format", "json").out or "{}")
        tasks = (task for phase in reply.get("backlog", ()) for own in phase["milestones"] for task in own["tasks"])
        return [subtask for task in tasks for subtask in task["subtasks"]]

    def mark(self):
        if unfinished := [item for item in self.subtasks() if item["status"] == "Planned"]:
            self.planner("mark", self.dice.choice(unfinished)["id"], "done")

    def add(self):
        self.planner("add", f"Added {self.step}", "--to", self.dice.choice(["P1.M1.T1", "P1.M2.T1"]))

    def note(self):
        self.planner("note", f"Note {self.step}")

    def start(self):
        end = f"End of {self.here.root.name.upper()}."
        # With no words in common, no section is taken for a rewording of another, and titles tell items apart.
        title, *words = ("".join(random.Random(self.step * 9 + at).choices("bdfgklmnpr", k=7)) for at in range(7))
        self.here.edit(end, f"{end}\n\n## {title.capitalize()}\n\nIt must {' '.join(words)}.")
        self.planner("start")

    def undo(self):
        before = self.here.records()
        reply = self.planner("undo")
        after = self.here.records()
        self.history.let_go |= before.keys() - after.keys()
        self._unsettle(after[name].get("undoes") for name in after.keys() - before.keys())
        self.history.unsettled.update(change["title"] for change in reply.get("changes", ()))

    def _unsettle(self, ids):
        self.history.unsettled.update(
            self.history.changes[name].subject for name in ids if name in self.history.changes
        )

    def hand_edit(self):
        if not self.subtasks():
            return
        kind = self.dice.choice(["points", "drop", "renumber", "reopen"])
        print("   ", kind)

        def edit(backlog):
            item = self.dice.choice(backlog.subtasks())
            if kind == "points":
                item.node["story_points"] = 8
            elif kind == "reopen":
                backlog.set(item, "status", "Planned")
            elif len(item.parent.children) > 1:
                backlog.remove(item)
                for number, other in enumerate(item.parent.children if kind == "renumber" else (), 1):
                    other.node["id"] = f"{item.parent.id}.S{number}"
            backlog.roll_up([item])

        self.here.edit_tasks(edit)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", f"Step {self.step}")

    def switch(self):
        existing = self.here.lines("branch", "--format=%(refname:short)")
        self.git("switch", *self.dice.choice([["-c", f"b{self.step}"], *([name] for name in existing)]))

    def stash(self):
        self.git("stash", *self.dice.choice([[], ["-u"]]))

    def pop(self):
        if not self.git("stash", "pop") and self.here.lines("ls-files", "--unmerged"):
            self._settle_conflicts()

    def reset(self):
        self.git("reset", "--hard")

    def drop_commit(self):
        self.git("reset", "--hard", "HEAD~1")

    def clean(self):
        self.git("clean", "-fdx")

    def delete(self):
        shutil.rmtree(self.here.root / "plan", ignore_errors=True)

    def revert(self):
        if commits := self.here.lines("rev-list", "--min-parents=1", "--max-parents=1", "-n", "2", "HEAD"):
            commit = self.dice.choice(commits)
            self._unsettle(
                self.here.records_in([commit]) ^ self.here.records_in(self.here.lines("rev-parse", f"{commit}^"))
            )
            changed = "\n".join(self.here.lines("show", "-U2", commit, "--", "*tasks.json"))
            self.history.unsettled.update(re.findall('"title": "(.*)"', changed))
            self._finish(self.git("revert", "--no-edit", commit))

    def _fetch(self):
        self.commit()
        self.here.note_commits()
        other = self.dice.choice([checkout for checkout in self.checkouts if checkout is not self.here])
        self.git("fetch", other.root, f"+HEAD:refs/remotes/{other.root.name}/work")
        return f"{other.root.name}/work"

    def merge(self):
        self._finish(
            self.git("merge", "--no-edit", *self.dice.choice([[], [], ["-X", "ours"], ["-X", "theirs"]]), self._fetch())
        )

    def squash(self):
        if not self.git("merge", "--squash", self._fetch()):
            self._settle_conflicts()
        self.commit()

    def rebase(self):
        self._finish(self.git("rebase", self._fetch()))

    def _finish(self, is_done):
        while not is_done and (verb := self.here.is_under_way()):
            self._settle_conflicts()
            if self.dice.random() < 0.25:
                self.mark()
                is_done = self.git("reset", "--hard") and (verb != "rebase" or self.git("rebase", "--abort"))
            else:
                self.git("add", "-A")
                is_done = self.git(verb, "--continue") or (verb == "revert" and self.git(verb, "--skip"))
                self.here.note_commits()

    def _settle_conflicts(self):
        self.git("checkout", "--ours", "PRD.md")
        self.planner("reconcile", "--prefer", "ours")
        self.git("add", "-A")

    def findings(self):
        reply = json.loads(self.here.run("audit", "--strict", "--json").out)
        return reply["findings"] if "findings" in reply else [reply["error"]]

    def in_sight(self):
        """What a user sees of the changes, or None while the plan cannot be read."""
        notes = json.loads(self.here.run("note", "--json").out).get("notes")
        if notes is None:
            return None
        subtasks = self.subtasks()
        return {
            *(("note", note["text"]) for note in notes),
            *(("add", item["title"]) for item in subtasks),
            *(("mark", item["title"]) for item in subtasks if item["status"] == "Complete"),
        }

    def lost(self, owed):
        records, seen = self.here.records(), self.in_sight() or set()
        shown = [change for change in owed if change.op != "start" and change.subject not in self.history.unsettled]
        return [change for change in owed if change.id not in records] + [
            change for change in shown if (change.op, change.subject) not in seen
        ]

    def check(self, *, mends):
        owed, findings = self.here.owed(), self.findings()
        assert findings or not self.lost(owed), "something is lost, and audit says nothing"
        if not findings:
            assert self.planner("restore", "--dry-run")["restored"] == []
        if not findings or not mends:
            return
        before, held = self.in_sight(), self.here.records().keys()
        for _ in range(6):
            if not findings:
                break
            self._follow(findings)
            findings = self.findings()
        assert findings == [], "the hints lead in a circle"
        assert self.lost(self.here.owed()) == []
        assert {
            entry for entry in (before or set()) - self.in_sight() if entry[1] not in self.history.unsettled
        } == set()
        assert held <= self.here.records().keys()
        self._check_the_guard()

    def _follow(self, findings):
        print("    found", [(finding["code"], finding["message"]) for finding in findings])
        finding = findings[0]
        commands = re.findall("`planner ([^`]+)`", finding["hint"])
        command = "restore" if finding["code"] == "no-session" else commands[0]
        if "restore --accept" in commands and self.dice.random() < 0.15:
            command = "restore --accept"
            lost = self.lost(self.here.owed())
            self.history.let_go |= {change.id for change in lost}
            self.history.unsettled |= {change.subject for change in lost} | self._titles_ever() - self._finished()
        held, owed = self.here.records(), self.here.owed_records()
        assert "error" not in self.planner(*command.split())
        if finding["code"] == "changes-missing" and len(findings) == 1:
            assert (self.here.records().keys() - held.keys()) & self.history.changes.keys() <= owed, "it was not lost"

    def _titles_ever(self):
        return {change.subject for change in self.history.changes.values() if change.op != "note"}

    def _finished(self):
        return {title for op, title in self.in_sight() or () if op == "mark"}

    def _check_the_guard(self):
        """A plan that audit passes can be committed."""
        index = self.here.lines("write-tree")
        self.here.git("add", "-A")
        assert self.planner("guard", "--staged")["violations"] == []
        self.here.git("read-tree", *index)
        self.here.git("update-index", "--refresh", check=False)


@exhaustive_only
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_acknowledged_is_lost(tmp_path, monkeypatch, seed):
    Team(tmp_path, seed, monkeypatch).play()
