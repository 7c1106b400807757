"""What makes every test cheaper, without changing what planner does in it."""

import os
import shutil
import tempfile
from pathlib import Path

import jinja2

MEMORY_DISK = Path("/dev/shm")
ROOM_NEEDED = 2**30

# Git would start a second process after each commit, fetch and push, and sync what it writes.
GIT_SETTINGS = """\
[maintenance]
auto = false
[receive]
autogc = false
[core]
fsync = none
"""


def keep_temporary_files_in_memory():
    """On a disk, syncing the scratch projects and deleting them again takes minutes. TMPDIR chooses another place."""
    if "TMPDIR" in os.environ:
        return
    if "HOSTS_FOLDER" in os.environ:
        return  # a real host's sandbox has a /dev of its own
    if _can_hold_projects(MEMORY_DISK):
        os.environ["TMPDIR"] = tempfile.tempdir = str(MEMORY_DISK)


def _can_hold_projects(folder):
    if not os.access(folder, os.W_OK):
        return False
    runs_hooks = not os.statvfs(folder).f_flag & os.ST_NOEXEC
    return runs_hooks and shutil.disk_usage(folder).free >= ROOM_NEEDED


def compile_each_template_once(monkeypatch):
    """planner keeps compiled templates in the project's repository, and each test has a new one or none."""
    compile_template = jinja2.Environment.compile
    compiled = {}

    def compile_once(environment, *arguments):
        key = (type(environment), environment.autoescape, environment.finalize is None, *arguments)
        if key not in compiled:
            compiled[key] = compile_template(environment, *arguments)
        return compiled[key]

    monkeypatch.setattr(jinja2.Environment, "compile", compile_once)
