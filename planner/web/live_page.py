"""The page of a live board, which is made again only when a file that it comes from has changed."""

import gc
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planner.core.hashes import fingerprint
from planner.core.lineage import is_session_like
from planner.core.prd.memo import Memo
from planner.core.protection import BUGFIX, OWN_SETTINGS
from planner.errors import PlannerError
from planner.services.load.plan import Plan
from planner.store.disk import file_signature
from planner.store.local.claims import claims_path, read_claims
from planner.store.local.run_file import Assignment
from planner.store.local.run_report import report_path, stop_request_path
from planner.store.prd import prd_files
from planner.store.project import Project, find_project
from planner.web.drawn_pages import DrawnPages
from planner.web.last_run import agents_at_work, run_state, with_activity
from planner.web.page import render_page

_SECONDS_TO_SEE_A_CLAIM_EXPIRE = 60


class Version(NamedTuple):
    tag: str
    html: str = ""
    problem: str | None = None  # why the plan cannot be read just now


class LivePage:
    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._drawn_version = Version("")
        self._version = Version("")  # that, with what the agents are doing now
        self._watched: list[Path] = []
        self._has_claims = False
        self._has_garbage = False
        self._drawn = DrawnPages()
        self._parse_memo: Memo = {}
        self._worked_out: Memo = {}
        self._past: list[object] = []

    def current(self) -> Version:
        with self._lock:
            # The tag is taken before the plan is read, so a write in between is seen next time.
            project = find_project(self._root)
            agents = agents_at_work(project)
            if self._tag(project, agents) != self._drawn_version.tag:
                self._drawn_version = self._make(project, agents)
                self._has_garbage = True
            elif self._has_garbage:
                gc.collect()  # now, or else it falls due while a reader waits for the next change
                self._has_garbage = False
            tag = fingerprint(repr([self._drawn_version.tag, *(task.doing for task in agents)]))
            if tag != self._version.tag:
                self._version = self._drawn_version._replace(
                    tag=tag, html=with_activity(self._drawn_version.html, agents)
                )
            return self._version

    def _tag(self, project: Project, agents: list[Assignment]) -> str:
        marks = [project.commit or "", run_state(project), *map(file_signature, self._watched), *_listing(project.plan)]
        marks += [f"{task.agent} {task.id} {task.step}" for task in agents]
        if self._has_claims:
            marks.append(str(time.time() // _SECONDS_TO_SEE_A_CLAIM_EXPIRE))
        return fingerprint(" ".join(marks))

    def _make(self, project: Project, agents: list[Assignment]) -> Version:
        self._watch(project)
        tag = self._tag(project, agents)
        try:
            plan = Plan(project, remember=False)
            self._share_memos(plan)
            return Version(tag, render_page(plan.open(), self._drawn)[0])
        except PlannerError as error:
            return Version(tag, problem=f"{error.message} {error.hint}")

    def _watch(self, project: Project) -> None:
        names = [OWN_SETTINGS, "pyproject.toml"]
        with suppress(PlannerError):
            names += prd_files(project)
        self._watched = [*map(project.path_of, names), claims_path(project)]
        self._watched += [report_path(project), stop_request_path(project)]
        self._has_claims = any(not claim.finished for claim in read_claims(project).claims)

    def _share_memos(self, plan: Plan) -> None:
        """Reading and comparing the earlier sessions is most of the work, and seldom needs doing again."""
        sections = plan.project.settings.sections
        past: list[object] = [
            sections,
            plan.names,
            *(list(_listing(plan.sessions[name].path)) for name in plan.names[:-1]),
        ]
        if self._past[:1] != [sections]:
            self._parse_memo = {}
        if self._past != past:
            self._past, self._worked_out = past, {}
        plan.project.parse_memo, plan.worked_out = self._parse_memo, self._worked_out


def _listing(folder: Path) -> Iterator[str]:
    """The files of every session and bugfix. What is kept deeper, such as prompts, is not on the page."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if is_session_like(name) or name == BUGFIX:
            yield name
            yield from _listing(folder / name)
        else:
            yield f"{name} {file_signature(folder / name)}"
