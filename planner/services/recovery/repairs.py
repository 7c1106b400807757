"""The files to write so that the plan on disk is the whole plan."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from planner.core.backlog.file import as_tasks
from planner.core.hashes import hash_text, seal
from planner.core.journal.lines import encode_records
from planner.core.journal.records import START, file_seals, has_beginning
from planner.core.journal.seals import Seals
from planner.core.protection import (
    BUG_REPORT,
    DELTA_FROM,
    DELTA_PRD,
    HISTORY,
    METADATA,
    OWN_SETTINGS,
    SNAPSHOT,
    TASKS,
    session_key_of,
)
from planner.core.recovery.whole_plan import WholeSession
from planner.core.text import decode_lines
from planner.errors import PlannerError, SessionFileError
from planner.services.load.versions import LOCAL
from planner.services.recovery.survey import Survey
from planner.store.journal import stamped
from planner.store.local.claims import ClaimsFile, claims_path, read_claims
from planner.store.local.log import LocalLog
from planner.store.local.set_aside import new_aside_folder
from planner.store.local.state import problem_in_state
from planner.store.local.ticks import latest_tick
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.publish import put_back
from planner.store.session import Session, parse_metadata
from planner.store.settings import says_inherit, settings_file


@dataclass
class FileRepair:
    path: str
    problem: str
    source: str | None = None
    data: bytes | None = None  # None if no sound copy was found
    is_reported: bool = True  # false for a sound journal that only gains the record of a repair


class Repairs:
    """In the order in which they are safe to make: a run that is cut short leaves what the next can finish."""

    def __init__(self, survey: Survey, actor: str | None = None) -> None:
        self._project, self._versions, self._actor = survey.project, survey.versions, actor
        self._seals = Seals()
        self.files: list[FileRepair] = []
        sessions = [Session.from_key(self._project, key) for key in survey.sessions]
        for session in sessions:
            whole = survey.sessions[session.key]
            self.files += self._metadata(session, whole)
            self._seals.learn(session.metadata, whole.records)
            for name in (SNAPSHOT, DELTA_FROM, DELTA_PRD, BUG_REPORT):
                self.files += self._fixed(session, name, whole)
            self.files += records_repairs(session, whole, actor)
        if newest := next((session for session in sessions if not session.owner), None):
            self.files += self._prd(newest)
            self.files += self._inheriting_settings()
        if problem := problem_in_state(claims_path(self._project), ClaimsFile.from_json):
            sound = json.dumps(read_claims(self._project).to_json()).encode()
            path = self._project.disk.display_path(claims_path(self._project))
            self.files.append(FileRepair(path, problem, "its own sound entries", sound))

    def _metadata(self, session: Session, whole: WholeSession) -> Iterator[FileRepair]:
        """Leaves the sound metadata on the session, for the steps that follow."""

        def is_sound(data: bytes) -> bool:
            try:
                session.metadata = parse_metadata(decode_lines(data, METADATA), session.display_path(METADATA))
            except SessionFileError as error:
                if error.code == "newer-format":
                    raise
                return False
            return session.metadata.hash == session.hash

        session.metadata = None
        if session.has(METADATA) or any(record.op in (START, "migrate") for record in whole.records):
            yield from self._check(session.display_path(METADATA), is_sound, required=True)

    def _fixed(self, session: Session, name: str, whole: WholeSession) -> Iterator[FileRepair]:
        seals = file_seals(whole.records, name) or set(self._seals.of(session.key, name))
        names_hash = name == SNAPSHOT and not session.owner

        def is_sound(data: bytes) -> bool:
            return seal(data) in seals if seals else bool(data.strip())

        if not seals and session.metadata and name != BUG_REPORT and not names_hash:
            return
        for repair in self._check(session.display_path(name), is_sound, required=bool(seals) or names_hash):
            with suppress(SessionFileError):
                if names_hash and not repair.source:
                    prd = decode_lines(self._project.disk.read(self._project.prd_path()), SNAPSHOT)
                    repair = (
                        FileRepair(repair.path, repair.problem, "the PRD", prd.encode())
                        if hash_text(prd) == session.hash
                        else repair
                    )
            yield repair

    def _check(self, display_path: str, is_sound: Callable[[bytes], bool], *, required: bool) -> Iterator[FileRepair]:
        data = self._project.disk.read_if_there(self._project.root / display_path)
        if data is not None and is_sound(data):
            return
        if data is None and not required and not self._existed(display_path):
            return
        if found := self._versions.first(display_path, is_sound):
            yield FileRepair(display_path, problem_with(data), *found)
        elif required:
            yield FileRepair(display_path, problem_with(data))

    def _existed(self, display_path: str) -> bool:
        key = session_key_of(display_path)
        is_gone = not (self._project.plan / key).exists()
        return is_gone or display_path in self._versions.at_head or any(self._versions.logged(key, display_path))

    def _prd(self, newest: Session) -> Iterator[FileRepair]:
        """Only a PRD or part that is gone or empty. Any other change to one is an edit."""
        entry = newest.metadata.prd if newest.metadata else None
        for display_path in prd_files(self._project, newest.metadata):
            data = self._project.disk.read_if_there(self._project.root / display_path)
            if data is None or (not data.strip() and entry in (None, display_path)):
                found = self._latest_text(newest, display_path) or ()
                yield FileRepair(display_path, problem_with(data), *found)

    def _inheriting_settings(self) -> Iterator[FileRepair]:
        if self._project.prefix and not settings_file(self._project.root):
            source, data = next(self._versions.in_git(OWN_SETTINGS), (None, None))
            if says_inherit(data):
                yield FileRepair(OWN_SETTINGS, problem_with(None), source, data)

    def _latest_text(self, newest: Session, display_path: str) -> tuple[str, bytes] | None:
        """Git's if it was committed after planner last saw the file, and otherwise the log's."""
        kept = next(self._versions.logged(newest.key, display_path), None)
        if kept and not any(seal(data) == seal(kept) for _, data in self._versions.in_git(display_path)):
            return LOCAL, kept
        if tracked := next(self._versions.in_git(display_path), None):
            return tracked
        with suppress(SessionFileError):
            if display_path == (newest.metadata.prd if newest.metadata else "PRD.md"):
                return "the newest snapshot", newest.snapshot.encode()
        return None


def records_repairs(session: Session, whole: WholeSession, actor: str | None) -> Iterator[FileRepair]:
    """tasks.json, then the journal: a change that is made again finds itself made, while its record is still missed."""
    project, records = session.project, whole.records
    tasks, journal = (project.disk.read_if_there(session.path / name) for name in (TASKS, HISTORY))
    problem = problem_with(tasks)
    if not (whole.tasks and whole.tasks.data == tasks) and as_tasks(tasks, TASKS):
        problem = "items dropped or work set back" if whole.dropped or whole.set_back else "behind its journal"
    if whole.tasks and whole.tasks.data != tasks:
        yield FileRepair(session.display_path(TASKS), problem, whole.source, whole.tasks.data)
    elif not whole.tasks and (tasks is not None or not session.owner or any(own.op == START for own in records)):
        yield FileRepair(session.display_path(TASKS), problem)
    if whole.repair:
        tick = max(records[-1].tick, latest_tick(project))
        records = [*records, stamped(whole.repair, project, actor, after_tick=tick)]
    is_broken = bool(session.journal.damaged_lines) or not has_beginning(session.journal.records)
    if not has_beginning(records):
        if journal is not None or session.has(METADATA):
            yield FileRepair(session.display_path(HISTORY), problem_with(journal))
    elif whole.missing or whole.repair or is_broken:
        source = "the local log or git" if whole.missing else "its own sound lines"
        problem = problem_with(journal) if is_broken else "cut short"
        yield FileRepair(
            session.display_path(HISTORY), problem, source, encode_records(records), bool(whole.missing or is_broken)
        )


def problem_with(data: bytes | None) -> str:
    if data is None:
        return "missing"
    if not data.strip():
        return "empty"
    return "conflicted" if b"\n<<<<<<< " in b"\n" + data else "damaged"


def make_repairs(project: Project, repairs: list[FileRepair]) -> str | None:
    """Returns where the damaged bytes are, if there were any."""
    aside, kept_in = new_aside_folder(project), None
    for repair in repairs:
        damaged = project.disk.read_if_there(project.root / repair.path)
        if repair.data is not None and damaged is not None and repair.is_reported:
            inside = Path(repair.path).name if Path(repair.path).is_absolute() else repair.path.replace("../", "")
            project.disk.write(aside / inside, damaged)
            kept_in = project.disk.display_path(aside)
    for repair in repairs:
        if repair.data is not None:
            put_back(project, repair.path, repair.data)
    with suppress(PlannerError):
        LocalLog(project).catch_up()
    return kept_in
