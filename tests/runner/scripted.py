"""Projects for `run`, and agents that are a few lines of shell."""

import json
import os
import time
import zlib
from itertools import cycle

import psutil
import pytest

from tests.sandbox import Sandbox, flat_backlog
from tests.system.depth import EVERY_COMBINATION, EXHAUSTIVE

posix_only = pytest.mark.skipif(os.name == "nt", reason="the agents are POSIX shell")
each_mode = pytest.mark.parametrize("jobs", [1, 2])  # in the project's folder, and in worktrees
ONE, TWO, THREE, FOUR = (f"P1.M1.T1.S{number}" for number in range(1, 5))
BUILD = 'echo made > "$PLANNER_ITEM.txt"'
NO_BAD_FILE = "! grep -l bad *.txt"


_built = {}


def either_mode(test):
    """The test runs in one mode, which follows from its name, unless every combination is asked for."""
    if EVERY_COMBINATION:
        return each_mode(test)
    jobs = 1 + zlib.crc32(test.__name__.encode()) % 2
    return pytest.mark.parametrize("jobs", [jobs])(test)


def some_cases(names, cases):
    """As `parametrize` in the gate. Otherwise only every third case runs, for each takes a whole run."""
    cases = list(cases)
    return pytest.mark.parametrize(names, cases if EXHAUSTIVE else cases[::3])


def cases_in_both_modes(names, cases):
    """As `some_cases`, with `jobs` as well. The cases take the two modes in turn, unless each is to have both."""
    if isinstance(names, str):
        names, cases = [names], [(case,) for case in cases]
    if EVERY_COMBINATION:
        return some_cases((*names, "jobs"), [(*case, jobs) for case in cases for jobs in (1, 2)])
    return some_cases((*names, "jobs"), [(*case, jobs) for case, jobs in zip(cases, cycle((1, 2)))])


def build_once(project, key, build):
    """Calls `build` for the first empty project with this key, and gives each later one a copy of the result."""
    if any(project.root.iterdir()):
        build()
    elif key in _built:
        for name, content in _built[key].items():
            if content is None:
                (project.root / name).mkdir()
            else:
                (project.root / name).write_bytes(content)
    else:
        build()
        paths = sorted(project.root.rglob("*"))
        _built[key] = {path.relative_to(project.root): path.read_bytes() if path.is_file() else None for path in paths}
    return project


def begin_repository(project):
    project.git("init", "-b", "main", "--template=")  # git's samples would be most of the files
    for folder in ("hooks", "info"):
        (project.root / ".git" / folder).mkdir(exist_ok=True)


def prepare(project, count=3, checks=(NO_BAD_FILE,), settings="", **dependencies):
    toml = f"checks = {json.dumps(list(checks))}\n{settings}"

    def build():
        begin_repository(project)
        project.write("planner.toml", toml)
        project.start_with(flat_backlog(count, **dependencies))
        project.commit()

    return build_once(project, (count, toml, repr(dependencies)), build)


def run(project, script, *flags, code=0):
    """The agent's calls are counted in ../calls, and its last brief is in ../brief."""
    outside = project.root.parent
    return project.json(
        "run",
        "--command",
        f'echo "$PLANNER_ITEM" >> {outside}/calls; cat > {outside}/brief; {script}',
        *flags,
        code=code,
    )


def hook(project, script):
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n").chmod(0o755)


def calls(project):
    return project.read("../calls").split()


def landed(project):
    return project.git("log", "--reverse", "--format=%(trailers:key=Planner-Item,valueonly)").stdout.split()


def is_at_rest(project):
    """A clean tree, a sound plan, and no claim or worktree left."""
    held = [claim for claim in project.json("claims")["claims"] if claim["state"] == "held"]
    worktrees = project.git("worktree", "list").stdout.splitlines()
    return (project.git("status", "--porcelain").stdout, project.codes(), held, len(worktrees)) == ("", [], [], 1)


def kept_file(project, ref, name):
    return project.git("show", f"{ref}:{name}").stdout.strip()


def committed(project):
    """Every file that a commit on the branch has ever held."""
    return set(project.git("log", "--name-only", "--format=").stdout.splitlines())


def stashes(project):
    return project.git("stash", "list", "--format=%H %gs").stdout.splitlines()


def saved_texts(project, name):
    """What the local state keeps of a file."""
    return [path.read_text() for path in project.root.glob(f".git/**/output/*/{name}")]


def said(result):
    return "\n".join([result["reason"], *result["warnings"]])


def first_turn(project, script, then="true"):
    """An agent that does one thing on its first turn, and another on each later one."""
    turned = project.root.parent / "turned"
    return f"if test -e {turned}; then {then}; else touch {turned}; {script}; fi"


def as_person(project, script):
    """Part of an agent's script, for what a person does in the project's folder just then."""
    return f"(cd {project.root}; export GIT_COMMITTER_NAME=person; {script})"


def add_submodule(project, name="lib"):
    library = Sandbox(project.root.parent / "library")
    library.write("days", "7\n")
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, name)
    project.commit()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
