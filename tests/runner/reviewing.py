"""A PRD with requirements, a rule and text that gets no subtask, and a reviewer that is a few lines of shell."""

import json
import sys

from tests.runner.scripted import begin_repository

PRD = """\
# Shed

## Background

Neighbours share their tools.

## Features

- **FR-001**: Lend a tool for 7 days.
- **FR-002**: Remind the borrower by mail.

## Constraints

- **NFR-001**: All dates are in UTC.

## Out of scope

- Selling tools.
"""
# It prints an answer to the prompt in $prompt. Each key is met by $PROOF, but for those given as KEY=false or KEY=null.
_ANSWER = """
import json, os, re, sys
keys = re.search("for each of these keys: (.*)", open(os.environ["prompt"]).read())[1].split(", ")
given = dict(argument.split("=") for argument in sys.argv[1:])
print(json.dumps({"needs_no_test": "waive" in given, "verdicts": [
    {"requirement": key, "met": json.loads(given.get(key, "true")), "reason": f"about {key}",
     "evidence": [os.environ.get("PROOF", "seed.txt")]} for key in keys]}))
"""


def shed(project, reviewer=None, settings='checks = ["test ! -e broken"]\n', prd=PRD):
    """The reviewer's calls are listed in ../reviews, and its last prompt for each is in ../prompt.ITEM."""
    begin_repository(project)
    project.write("PRD.md", prd)
    project.write("seed.txt", "one\ntwo\n")
    if reviewer:
        settings += f"[agents.reviewer]\ncommand = {json.dumps(reviewer_command(project, reviewer))}\n"
    project.write("planner.toml", settings)
    project.json("start")
    project.commit()
    return project


def reviewer_command(project, script):
    outside = project.root.parent
    project.write("../answer.py", _ANSWER)
    project.write("../reviews", "")
    opening = f'item=${{PLANNER_ITEM:-all}}; export prompt={outside}/prompt.$(basename $item); cat > "$prompt"'
    answer = f'answer() {{ {sys.executable} -IS {outside}/answer.py "$@"; }}'
    return f"sh {project.write('../reviewer', f'{opening}; echo $item >> {outside}/reviews; {answer}; {script}')}"


def reviews(project):
    return project.read("../reviews").split()


def answer(**verdicts):
    """`FR_001=True`, or `FR_001=(True, "a.txt:3")` for other evidence."""
    entries = []
    for name, given in verdicts.items():
        met, *evidence = given if isinstance(given, tuple) else (given, "seed.txt")
        key = name.replace("_", "-")
        entries.append({"requirement": key, "met": met, "evidence": evidence, "reason": f"about {key}"})
    return json.dumps({"verdicts": entries})
