"""The project that each release wrote, put back on disk, and the questions that the release answered about it."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from tests.sandbox import Sandbox

FOLDER, HEAD = "<folder>", "<head>"


class Release(NamedTuple):
    folder: Path
    questions: tuple

    @property
    def answers(self):
        return json.loads((self.folder / "answers.json").read_bytes())

    @property
    def templates(self):
        return {path.name: path.read_text("utf-8") for path in sorted((self.folder / "templates").glob("*.j2"))}


def lay_out(root, release):
    """A repository with its commits, the work that was never committed, and the local state."""
    project = Sandbox(root)
    _commit(project, release.folder)
    _copy(release.folder / "uncommitted", project.root)
    local = project.root / ".git" / "planner"
    _copy(release.folder / "local", local)
    head = project.git("rev-parse", "HEAD").stdout.strip()
    for path in files_with_placeholders(local):
        text = path.read_text("utf-8").replace(FOLDER, str(project.root).replace("\\", "\\\\"))
        path.write_text(text.replace(HEAD, head), "utf-8")
    # Git keeps no times, and two things go by them: whether a claim is alive, and which branch was written last.
    now = time.time()
    for path in local.glob("*/agents/*/active"):
        os.utime(path, (now, now))
    for path in local.glob("*/worktrees/*/branches/*"):
        written = now - (60 if path.name.startswith("main-") else 120)
        os.utime(path, (written, written))
    return project


def _commit(project, stored):
    if (stored / "committed").exists():  # 0.1.0 read no history, so one commit stands for it
        _copy(stored / "committed", project.root)
        project.commit()
        return
    project.git("init", "-b", "main")
    history = (stored / "commits.txt").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=history, check=True)
    project.git("reset", "--hard")


def _copy(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)


def files_with_placeholders(local):
    return [path for name in ("claims.json", "manifest.json", "checkpoint.json") for path in local.rglob(name)]


def pick(entry, keys):
    """Only these keys, so that a later release may add others."""
    return {key: entry[key] for key in keys.split()}


def flat(tree):
    return [found for branch in tree for found in (branch, *flat(branch["children"]))]


def items(project, *flags):
    return {item["id"]: pick(item, "title status") for item in flat(project.json("status", *flags)["tree"])}


def notes(project):
    listed = project.json("note", "--list", "--all")["notes"]
    return {note["id"]: pick(note, "text kind priority items actor time retired") for note in listed}


def shown(project, name):
    reply = project.json("show", name)
    return (
        pick(reply["item"], "title status story_points dependencies prd_selectors")
        | pick(reply, "blocked_by follows attempts last_error step tokens claimed_by")
        | {"notes": [note["text"] for note in reply["notes"]], "prd": [passage["text"] for passage in reply["prd"]]}
    )


def subtasks(project):
    names = [name for name in items(project) if ".S" in name]
    bugs = [f"004/bugfix/001/P1.M1.T{number}.S1" for number in (1, 2)]
    return {name: shown(project, name) for name in names + bugs}


def status(project):
    reply = project.json("status")
    return pick(reply, "session current drift open_bugfixes warnings tokens_used") | {
        "progress": pick(reply["progress"], "complete total points_complete points_total"),
        "next": reply["next"]["item"]["id"],
    }


def claims(project):
    reply = project.json("claims")
    held = {claim["id"]: pick(claim, "title agent state since") for claim in reply["claims"]}
    return held | {agent["name"]: pick(agent, "role refusals") for agent in reply["agents"]}


def log(project):
    reply = project.json("log")
    return {"total": reply["total"]} | {entry["id"]: pick(entry, "op actor items undone") for entry in reply["entries"]}


def checkpoints(project):
    # Whether one is valid or stale depends on today's date.
    return {
        saved["name"]: pick(saved, "created session automatic") | {"corrupted": saved["state"] == "corrupted"}
        for saved in project.json("checkpoint", "list")["checkpoints"]
    }


def lineage(project):
    return {
        session["id"]: pick(session, "parents current created changes problem")
        | pick(session["progress"], "complete total")
        | {"bugfixes": [bugfix["id"] for bugfix in session["bugfixes"]]}
        for session in project.json("lineage")["sessions"]
    }


def trace(project):
    reply = project.json("trace")
    links = {link["item"]: pick(link, "selectors guessed requirements") for link in reply["links"]}
    uncovered = [requirement["title"] for requirement in reply["uncovered"]]
    return links | {"uncovered": uncovered, "--check": project.run("trace", "--check").code}


def story(project):
    chapters = project.json("trace", "FR-002")["story"]
    return {
        chapter["session"]: pick(chapter, "event text") | {"work": [work["id"] for work in chapter["work"]]}
        for chapter in chapters
    }


def proofs(project):
    keys = "state commits files changed_tests checks unaccepted"
    return {name: pick(project.json("show", name)["proof"], keys) for name in items(project) if ".S" in name}


def holds(project):
    return {item["id"]: pick(item, "title remark") for item in project.json("status")["on_hold"]}


QUESTIONS = (status, items, subtasks, notes, claims, log, checkpoints, lineage, trace, story)
FIRST = Release(Path(__file__).parent / "v0_1_0", QUESTIONS)
SECOND = Release(Path(__file__).parent / "v0_2_0", (*QUESTIONS, proofs, holds))
RELEASES = (FIRST, SECOND)


def answers(project, questions=QUESTIONS):
    return {question.__name__: question(project) for question in questions}
