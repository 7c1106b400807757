"""Every command and every MCP tool, really run, in scenes that fill each list and object of its reply."""

import asyncio
import json
import shutil
from typing import NamedTuple

from tests.promises.old_project import FIRST, SECOND, lay_out
from tests.sandbox import PLANNER, PRD, Sandbox

APPLY, RENT, COMPOST, WATERING = "P1.M2.T1.S1", "P1.M2.T1.S3", "P1.M3.T1.S3", "P1.M4.T1.S1"


class Run(NamedTuple):
    command: str
    scene: str
    code: int
    reply: dict | None = None


def _run(project, scene, command, *arguments):
    output = project.run(command, *arguments, "--json")
    return Run(command, scene, output.code, json.loads(output.out))


def command_line(folder):
    yield from _reading(old := lay_out(folder / "old", FIRST))
    yield from _writing(old)
    yield from _beginning(Sandbox(folder / "new"))
    yield from _merging(Sandbox(folder / "merged"))
    yield from _proving(lay_out(folder / "proved", SECOND))
    yield from _called_by_programs(old)


def _reading(old):
    for command in ("status", "lineage", "audit", "breakdown", "export", "report", "log", "brief", "claims", "guard"):
        yield _run(old, "plain", command)
    yield _run(old, "ready", "next", "--all")
    yield _run(old, "held by another", "next", "--scope", "P1.M4", "--as", "eve")
    yield _run(old, "all done", "next", "--scope", "P1.M5")
    yield _run(old, "parent", "show", "P1.M2")
    yield _run(old, "edited", "show", RENT)
    yield _run(old, "covered", "trace", "--check")
    yield _run(old, "story", "trace", "FR-002")
    yield _run(old, "in step", "diff", "--check")
    yield _run(old, "list", "note", "--list")
    yield _run(old, "show", "checkpoint", "show", "first-week")
    yield _run(old, "free path", "guard", "notes.txt")
    yield _run(old, "protected path", "guard", "PRD.md")
    yield _run(old, "harmful command", "guard", "--command", "rm -rf plan")
    yield _run(old, "unknown id", "show", "P9")
    yield _run(old, "no argument", "show")
    yield _run(old, "unknown flag", "status", "--no-such-flag")
    yield _run(old, "unknown choice", "export", "--format", "no-such-format")
    yield _run(old, "unknown status", "mark", RENT, "no-such-status")
    yield _run(old, "held by another", "mark", WATERING, "done", "--as", "eve")
    yield _run(old, "role refused", "add", "Extra", "--role", "builder")
    yield _run(old, "plain", "no-such-command")


def _writing(old):
    yield _run(old, "plain", "mark", RENT, "done")
    yield _run(old, "plain", "undo")
    yield _run(old, "plain", "add", "Paint the gate", "--to", "P1.M5.T1")
    yield _run(old, "plain", "edit", RENT, "--points", 3)
    yield _run(old, "plain", "reset", COMPOST)
    yield _run(old, "plain", "gc", "--days", 0)
    yield _run(old, "plain", "install", "git")
    yield _run(old, "plain", "uninstall", "git")
    old.write("bugs.md", "## Issue 1: The gate sticks\n\nIt does not open.\n")
    yield _run(old, "plain", "bugfix", "bugs.md")
    old.edit("apply for a plot", "apply for half a plot")
    yield _run(old, "edited", "diff")
    yield _run(old, "edited with check", "diff", "--check")
    yield _run(old, "delta", "start")
    (old.session() / "tasks.json").write_text("{")
    yield _run(old, "damaged file", "status")
    yield _run(old, "damaged file", "audit")
    yield _run(old, "damaged file", "restore")


def _beginning(new):
    yield _run(new, "no plan", "next")
    yield _run(new, "plain", "init")
    yield _run(new, "plain", "demo", new.root.parent / "demo")
    yield _run(new, "first", "start")
    new.write("tasks.md", "- [ ] Something else\n")
    yield _run(new, "plain", "import", "tasks.md")
    yield _run(new, "uncovered", "trace")
    yield _run(new, "uncovered with check", "trace", "--check")
    new.write("PRD.md", new.read("PRD.md") + "\n## Extra\n\nOne more thing.\n")
    yield _run(new, "unlinked work", "diff")

    # What another tool leaves: none of planner's own files, and no backup.
    for name in ("session.json", "history.jsonl"):
        (new.session() / name).unlink()
    (new.session() / "prd_snapshot.md").write_text(new.read("PRD.md"))
    shutil.rmtree(new.root / ".planner")
    yield _run(new, "plain", "migrate")
    (new.session() / "tasks.json").unlink()
    (new.session() / "history.jsonl").unlink()
    shutil.rmtree(new.root / ".planner")
    yield _run(new, "no copy", "restore")


def _merging(project):
    """One branch finishes work in a session that the other has left behind."""
    project.write("PRD.md", PRD)
    project.json("start")
    project.commit()
    project.git("switch", "-c", "other")
    project.json("mark", project.json("next")["item"]["id"], "done")
    project.commit()
    project.git("switch", "main")
    project.revise("7 days", "14 days")
    project.commit()
    project.git("merge", "--no-edit", "other")
    yield _run(project, "plain", "reconcile")

    # Finished work that was set back by hand is only a warning.
    tasks = project.session() / "tasks.json"
    tasks.write_bytes(tasks.read_bytes().replace(b'"Complete"', b'"Planned"').replace(b'"Implementing"', b'"Planned"'))
    yield _run(project, "warning", "audit")
    yield _run(project, "warning with strict", "audit", "--strict")


def _proving(old):
    yield _run(old, "passed", "verify", APPLY)
    yield _run(old, "proved", "show", APPLY)
    yield _run(old, "built", "trace", "FR-001")
    yield _run(old, "on hold", "status")
    yield _run(old, "failed", "verify", RENT, "--accept")
    yield _run(old, "dry run", "run", "--command", "exit 0", "--dry-run")
    yield _run(old, "failed", "run", "--command", "echo cash > rents.txt", "--scope", RENT, "--attempts", 1)
    old.json("reset", RENT)
    yield _run(old, "done", "run", "--command", "echo card > rents.txt", "--scope", RENT)
    yield _run(old, "every plan", "audit", "--everywhere")
    yield _run(old, "not installed", "install", "git", "--check")
    old.edit("apply for a plot", "apply for half a plot")
    yield _run(old, "built and edited", "diff")


def _called_by_programs(old):
    for scene, command in (("allowed", "ls"), ("refused", "rm PRD.md")):
        payload = {"cwd": str(old.root), "tool_name": "Bash", "tool_input": {"command": command}}
        yield Run("hook", scene, old.process("hook", "claude", stdin=json.dumps(payload)).code)
    yield Run("hook", "unknown host", old.process("hook", "no-such-host").code)

    path = (old.session(0) / "tasks.json").relative_to(old.root).as_posix()
    for scene, theirs in (("clean", '"Allotment"'), ("conflict", '"Theirs"')):
        for side, title in (("base", '"Allotment"'), ("ours", '"Ours"'), ("theirs", theirs)):
            old.write(side, old.read(path).replace('"Allotment"', title))
        yield Run("merge-driver", scene, old.process("merge-driver", "base", "ours", "theirs", path).code)


def server(folder):
    """The tools, and (tool, reply) pairs."""
    from mcp import Client, StdioServerParameters  # it takes every worker a second

    old, replies = lay_out(folder, FIRST), []

    async def converse():
        command = StdioServerParameters(command=PLANNER[0], args=[*PLANNER[1:], "mcp"], cwd=old.root)
        async with Client(command) as client:

            async def call(tool, **arguments):
                replies.append((tool, (await client.call_tool(tool, arguments)).structured_content))

            for tool in ("status", "brief", "note", "next"):
                await call(tool)
            await call("next", scope="P1.M4", agent="eve")
            await call("show", id=RENT)
            await call("show", id="P9")
            await call("mark", ids=[RENT], status="done")
            await call("shape", id=APPLY, points=3)
            await call("shape", title="Paint the gate", to="P1.M5.T1")
            old.edit("4 digits", "6 digits")
            await call("diff")
            await call("start")
            (old.session() / "tasks.json").write_text("{")
            await call("audit")
            await call("status")
            return (await client.list_tools()).tools

    return asyncio.run(converse()), replies
