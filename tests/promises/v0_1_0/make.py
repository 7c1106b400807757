"""How committed/, uncommitted/, local/ and answers.json were made: `python -m tests.promises.v0_1_0.make`.

It is a record. The files are worth something only because 0.1.0 (36d8bf6) wrote
them, so never run it with other code.
"""

import json
import os
import shutil
import tempfile

from tests.promises.old_project import FIRST, FOLDER, HEAD, answers, files_with_placeholders, items
from tests.sandbox import Sandbox

STORED = FIRST.folder
PRD = """\
# Allotment

## Status

Draft, to be agreed at the spring meeting.

## Overview

Gardeners share a field of plots.

## Personas

Mina has kept a plot for ten years. Joe is new, and only has a phone.

## Requirements

- **FR-001**: A gardener can apply for a plot.
- **FR-002**: An offer of a plot lapses after 7 days.
- **FR-003**: A gardener pays the rent by card. Depends on FR-001.

## Features

- A map of the field
- A board for swapping seeds
- A rota for the compost heap

## Watering

Each tap has a meter. The meters are read once a month.

Acceptance criteria:

- [ ] A reading below the last one is refused.

## Gate

The gate opens with a code of 4 digits.

## Non-goals

- Selling produce.
"""
BUGS = """\
# Test results

## Issue 1: The form loses the surname

Apply with two surnames, and only one is kept.

## Issue 2: The map is upside down

North is at the bottom.
"""


def live(project):
    def do(*arguments):
        return project.json(*arguments)

    def work(words):
        (found,) = [name for name, item in items(project).items() if ".S" in name and words in item["title"]]
        return found

    project.write("PRD.md", PRD)
    project.commit("Write the PRD")
    do("start")
    do("mark", work("FR-001"), "done", "--tokens", 900)
    do("mark", work("FR-002"), work("Gate"), "done")
    do("note", "Rents are kept in pence", "--kind", "decision", "--priority", "critical")
    do("note", "Use the council's survey", "--item", work("map"))
    do("edit", work("map"), "--title", "Draw the field")
    do("note", "Ask Mina for the date", "--item", work("Status"))  # 0.1.0 drafts this section, though it is no work
    do("note", "The card reader is on order", "--item", work("FR-003"))
    do("note", "--retire", do("note", "The meeting is in March")["notes"][0]["id"])
    do("checkpoint", "create", "first-week")
    project.commit("Plan")

    # A delta: finished work gets a follow-up, and open work a new title.
    project.edit("by card", "by card or transfer")
    project.revise("7 days", "14 days")
    do("mark", work("compost"), "failed", "--error", "Nobody volunteers")
    project.commit("Give more time")

    # Each branch makes a session 003 with a phase P3, so the join renumbers one of them.
    project.git("switch", "-c", "shed")
    project.revise("## Non-goals", "## Shed\n\nTools in the shed are signed out.\n\n## Non-goals")
    do("mark", work("Shed"), "done", "--note", "The book hangs by the door")
    project.commit("Add the shed")
    project.git("switch", "main")
    project.revise("## Watering", "## Bees\n\nA hive needs the neighbours' consent.\n\n## Watering")
    do("mark", work("Bees"), "researching", "--note", "Two hives at most")
    project.commit("Add bees")
    project.git("merge", "shed")
    assert do("reconcile")["renumbered"]

    do("next", "--claim", "--scope", work("Watering"), "--as", "ada", "--role", "builder")
    do("mark", work("Watering"), "implementing", "--step", "execute", "--as", "ada", "--role", "builder")
    project.write("TEST_RESULTS.md", BUGS)
    do("bugfix", "TEST_RESULTS.md")
    project.commit("Join the branches")

    # From here on, only the working tree and the backups know.
    do("mark", "004/bugfix/001/P1.M1.T1.S1", "done", "--note", "The field was too short")
    do("next", "--claim", "--as", "bob")
    do("checkpoint", "create", "before-harvest")
    do("mark", work("Draw the field"), "done", "--note", "Drawn to scale")
    do("mark", work("seeds"), "done")


def store(project):
    stored = Sandbox(STORED)
    for part in ("committed", "uncommitted", "local"):
        shutil.rmtree(STORED / part, ignore_errors=True)
    for name in project.git("ls-files").stdout.splitlines():
        stored.write(f"committed/{name}", project.git("show", f"HEAD:{name}").stdout)
    for name in project.git("ls-files", "--modified", "--others").stdout.splitlines():
        stored.write(f"uncommitted/{name}", project.read(name))
    shutil.copytree(project.root / ".git/planner", STORED / "local", ignore=shutil.ignore_patterns("cache", "*lock"))
    head = project.git("rev-parse", "HEAD").stdout.strip()
    for path in files_with_placeholders(STORED / "local"):
        path.write_text(path.read_text().replace(str(project.root), FOLDER).replace(head, HEAD))

    tables = [
        f'"{name}": {{\n' + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in table.items()) + "\n}"
        for name, table in answers(project).items()
    ]
    stored.write("answers.json", "{\n" + ",\n".join(tables) + "\n}\n")


if __name__ == "__main__":
    os.environ |= {f"GIT_{who}_{part}": "dev" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    os.environ |= {"USER": "dev", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_EDITOR": "true"}
    with tempfile.TemporaryDirectory() as folder:
        project = Sandbox(os.path.realpath(folder))
        live(project)
        store(project)
