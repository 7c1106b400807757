"""What a run has under way, kept on disk so that the next one can clear up after a crash."""

import os
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from planner.store.local.state import read_state, write_state
from planner.store.project import Project

_RUN_ID = "mark"  # its key in the file


def run_file_path(project: Project) -> Path:
    return project.worktree_state / "run.json"


def is_agent_of_a_run(name: str) -> bool:
    return bool(re.fullmatch(r"run-[a-z]+-[0-9]+(?:@.*)?", name))


class Assignment(NamedTuple):
    """A subtask that an agent has been given."""

    agent: str
    id: str
    title: str
    identity: str
    bugfix: str | None  # the key of its session, unless that is the current one
    tick: int = 0  # what comes after this was written during the attempt
    base: str = ""  # the commit that it began from
    start: str = ""  # that, or a commit on it with what `setup` wrote
    folder: str | None = None  # its worktree
    pending: str | None = None  # a commit of its work, while a merge or a run of the checks has some of that taken out
    is_in_root: bool = False  # changes in the project's own folder are its
    step: str = ""  # for the board
    doing: str = ""  # the agent's latest activity in that step, in one short line


class RunFile:
    def __init__(self, project: Project, run_id: str, branch: str | None, tasks: Mapping[str, Assignment] = {}) -> None:
        self._project, self._lock = project, threading.Lock()
        self.run_id, self.branch, self.tasks = run_id, branch, dict(tasks)
        self._has_unsaved_activity = False

    @classmethod
    def left_behind(cls, project: Project) -> "RunFile | None":
        stored = read_state(run_file_path(project))
        try:
            tasks = {fields["agent"]: Assignment(**fields) for fields in stored["tasks"]}
            return cls(project, stored[_RUN_ID], stored["branch"], tasks)
        except (KeyError, TypeError):
            return None

    def put(self, task: Assignment) -> Assignment:
        with self._lock:
            self.tasks[task.agent] = task
            self.save()
        return task

    def put_later(self, task: Assignment) -> Assignment:
        """As `put`, for a change that comes too often to write each time. `flush` or the next `put` writes it."""
        with self._lock:
            self.tasks[task.agent] = task
            self._has_unsaved_activity = True
        return task

    def flush(self) -> None:
        with self._lock:
            if self._has_unsaved_activity:
                self.save()

    def drop(self, agent: str) -> None:
        with self._lock:
            self.tasks.pop(agent, None)
            self.save()

    def save(self) -> None:
        tasks = [task._asdict() for task in self.tasks.values()]
        stored = {_RUN_ID: self.run_id, "branch": self.branch, "tasks": tasks, "pid": os.getpid()}
        with self._project.disk.failing("write", run_file_path(self._project)):
            write_state(run_file_path(self._project), stored)
        self._has_unsaved_activity = False

    def close(self) -> None:
        if not self.tasks:
            self._project.disk.delete(run_file_path(self._project))


def at_work(project: Project) -> list[Assignment]:
    """What a run that is still alive has under way."""
    run_file, pid = RunFile.left_behind(project), read_state(run_file_path(project)).get("pid")
    if not run_file or not isinstance(pid, int):
        return []
    import psutil

    return list(run_file.tasks.values()) if psutil.pid_exists(pid) else []
