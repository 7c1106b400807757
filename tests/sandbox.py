"""A scratch project, and the ways in which tests drive planner in it."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from planner.agents.hook import run as run_hook
from planner.cli.app import run
from planner.core.backlog.nodes import contract, is_contract, numbered_document, parent_node, subtask_node
from planner.core.backlog.tree import Backlog

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("PLANNER_CORPUS", ROOT.parent / "shared" / "corpus"))
PROJECTS = ("skilldozer", "tmux-2html", "weave", "pi-mulligan", "pi-file-injector")
PLANNER = [sys.executable, "-m", "planner"]
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of real projects is not here")

PRD = """\
# Toolshed

## 1. Overview

Neighbours lend each other tools.

## 2. Features

- **FR-001**: A member can list a tool with a photo.
- **FR-002**: A member can borrow a tool for up to 7 days.
- **FR-003**: Borrowers rate each loan afterwards.

## 3. Sign-in

Members sign in with a link sent by email. The link works once.

## 4. Reminders

The day before a tool is due, its borrower gets a message.
"""
LIST, BORROW, RATE, SIGN_IN, REMINDERS = "P1.M1.T1.S1", "P1.M1.T1.S2", "P1.M1.T1.S3", "P1.M2.T1.S1", "P1.M3.T1.S1"


class Output(NamedTuple):
    code: int
    out: str
    err: str


class Sandbox:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, old, new, name="PRD.md"):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new, 1))

    def revise(self, old, new, *flags):
        self.edit(old, new)
        return self.json("start", *flags)

    def run(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = run(["-C", str(self.root), *map(str, arguments)])
        return Output(code, out.getvalue(), err.getvalue())

    def json(self, *arguments, code=0):
        output = self.run(*arguments, "--json")
        assert output.code == code, output
        return json.loads(output.out)

    def error(self, *arguments, code=1):
        """The error that a command gives, having left plan/ as it was."""
        before = self.files()
        error = self.json(*arguments, code=code)["error"]
        assert error["message"] and error["hint"] and error["code"] != "internal"
        assert self.files() == before
        return error

    def hook(self, host, payload, *flags):
        """What `planner hook` answers, without the cost of a process."""
        stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
        out = io.StringIO()
        err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
        with contextlib.chdir(self.root), mock.patch.multiple(sys, stdin=stdin, stdout=out, stderr=err):
            code = run_hook([host, *flags])
        return Output(code, out.getvalue(), err.buffer.getvalue().decode())

    def spawn(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*PLANNER, *map(str, arguments)], cwd=self.root, encoding="utf-8", **pipes | options)

    def process(self, *arguments, stdin="", **options):
        child = self.spawn(*arguments, **options)
        out, err = child.communicate(stdin, timeout=120)
        return Output(child.returncode, out, err)

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.root, capture_output=True, encoding="utf-8")
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def commit(self, message="Work"):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)

    def files(self, folder="plan"):
        paths = sorted((self.root / folder).rglob("*"))
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths if path.is_file()}

    def session(self, position=-1):
        return sorted({path.parent for path in self.root.glob("plan/[0-9]*/*.*")})[position]

    def backlog(self, position=-1):
        return Backlog(json.loads((self.session(position) / "tasks.json").read_bytes()))

    def statuses(self, position=-1):
        return {item.id: item.status for item in self.backlog(position).subtasks()}

    def titled(self, words):
        (found,) = [item for item in self.backlog().subtasks() if words in item.title]
        return found

    def edit_tasks(self, change, position=-1):
        backlog = self.backlog(position)
        change(backlog)
        (self.session(position) / "tasks.json").write_bytes(json.dumps(backlog.document, indent=2).encode())

    def start_with(self, document, prd=PRD):
        self.write("PRD.md", prd)
        self.write("given.json", document if isinstance(document, str) else json.dumps(document, indent=2))
        return self.json("start", "--tasks", "given.json")

    def codes(self):
        return sorted(finding["code"] for finding in json.loads(self.run("audit", "--json").out)["findings"])


class GuardedSandbox(Sandbox):
    """A project whose `commit` asks the guard in this process, where git's hook would start another."""

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.json("guard", "--staged")
        self.git("commit", "--no-verify", "--allow-empty", "-m", message)


def flat_backlog(count, **dependencies):
    """P1.M1.T1.S1 to S`count`. `S2=["P1.M1.T1.S1"]` gives a dependency."""
    subtasks = [subtask_node(f"Step {number}", contract("Do it.")) for number in range(1, count + 1)]
    for name, needed in dependencies.items():
        subtasks[int(name[1:]) - 1]["dependencies"] = needed
    task = parent_node(2, "Task", "", subtasks)
    return numbered_document([parent_node(0, "Phase", "", [parent_node(1, "Milestone", "", [task])])])


def copy_project(name, target):
    shutil.copytree(CORPUS / "projects" / name, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for folder in (target, *target.rglob("*/")):
        folder.chmod(0o755)
    return Sandbox(target)


def snapshots(name):
    return [path.read_bytes().decode() for path in sorted((CORPUS / "projects" / name).glob("plan/0*/prd_snapshot.md"))]


def assert_strict(backlog):
    """The rules by which the other tools of this format can go on with the file."""
    for item in backlog.walk():
        position = (item.parent.children if item.parent else backlog.phases).index(item) + 1
        assert item.id == f"{item.parent.id + '.' if item.parent else ''}{'PMTS'[item.level]}{position}"
        assert item.node["type"] == ("Phase", "Milestone", "Task", "Subtask")[item.level]
        assert 1 <= len(item.title) <= 200
        assert item.node["status"] == item.status
        if item.is_subtask:
            assert is_contract(item.text) and 0.5 <= item.points <= 21 and item.points * 2 % 1 == 0
            assert all(name in backlog.items for name in item.node["dependencies"])
        else:
            assert item.node["description"].strip() and ("milestones", "tasks", "subtasks")[item.level] in item.node
