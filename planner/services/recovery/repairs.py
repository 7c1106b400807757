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
    BUGFIX,
    DELTA_FROM,
    DELTA_PRD,
    HISTORY,
    METADATA,
    OWN_SETTINGS,
    PLAN,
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
    """Finds the repairs. `files` has them in a safe order: a run that is cut short leaves what the next can finish."""

    def __init__(self, survey: Survey, actor: str | None = None) -> None:
        self._project, self._versions = survey.project, survey.versions
        self._seals = Seals()
        self.files: list[FileRepair] = []
        sessions = [Session.from_key(self._project, key) for key in survey.sessions]
        for session in sessions:
            whole = survey.sessions[session.key]
            self.files += self._metadata(session, whole)
            self._seals.learn(session.metadata, whole.records)
            for name in (SNAPSHOT, DELTA_FROM, DELTA_PRD, BUG_REPORT):
                self.files += self._unchanging_file(session, name, whole)
            self.files += tasks_and_journal_repairs(session, whole, actor)
            if not session.path.exists():
                self.files += self._other_tracked_files(session)
        if newest := next((session for session in sessions if not session.owner), None):
            self.files += self._prd(newest)
            self.files += self._inheriting_settings()
        self.files += self._claims()

    def without_copy(self) -> set[str]:
        """The paths of the damaged files that cannot be mended here."""
        return {repair.path for repair in self.files if repair.data is None}

    def _claims(self) -> Iterator[FileRepair]:
        path = claims_path(self._project)
        if problem := problem_in_state(path, ClaimsFile.from_json):
            sound = json.dumps(read_claims(self._project).to_json()).encode()
            yield FileRepair(self._project.disk.display_path(path), problem, "its own sound entries", sound)

    def _metadata(self, session: Session, whole: WholeSession) -> Iterator[FileRepair]:
        """Checks session.json, and leaves the sound metadata on the session for the steps that follow."""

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

    def _unchanging_file(self, session: Session, name: str, whole: WholeSession) -> Iterator[FileRepair]:
        seals = file_seals(whole.records, name) or set(self._seals.of(session.key, name))
        is_prd_snapshot = name == SNAPSHOT and not session.owner
        is_required = bool(seals) or is_prd_snapshot
        may_lack_a_seal = name == BUG_REPORT or not session.metadata
        if not is_required and not may_lack_a_seal:
            return  # planner would have sealed it, so the session never had it

        def is_sound(data: bytes) -> bool:
            if seals:
                return seal(data) in seals
            return bool(data.strip())

        for repair in self._check(session.display_path(name), is_sound, required=is_required):
            if is_prd_snapshot and not repair.source:
                self._take_snapshot_from_prd(session, repair)
            yield repair

    def _take_snapshot_from_prd(self, session: Session, repair: FileRepair) -> None:
        """The PRD is a sound copy for as long as it hashes to the session's name."""
        with suppress(SessionFileError):
            prd = decode_lines(self._project.disk.read(self._project.prd_path()), SNAPSHOT)
            if hash_text(prd) == session.hash:
                repair.source, repair.data = "the PRD", prd.encode()

    def _check(self, display_path: str, is_sound: Callable[[bytes], bool], *, required: bool) -> Iterator[FileRepair]:
        data = self._project.disk.read_if_there(self._project.root / display_path)
        if data is None:
            if not required and not self._existed(display_path):
                return
        elif is_sound(data):
            return
        if found := self._versions.first(display_path, is_sound):
            yield FileRepair(display_path, _problem_with(data), *found)
        elif required:
            yield FileRepair(display_path, _problem_with(data))

    def _other_tracked_files(self, session: Session) -> list[FileRepair]:
        """What else git holds of a session that is gone, such as its briefs. Its bugfixes are sessions too."""
        folder, planned = f"{PLAN}/{session.key}/", {repair.path for repair in self.files}
        repairs = []
        for path in sorted(self._versions.at_head - planned):
            if path.startswith(folder) and not path.startswith(f"{folder}{BUGFIX}/"):
                repairs.append(FileRepair(path, _problem_with(None), "git", self._versions.git.file("HEAD", path)))
        return repairs

    def _existed(self, display_path: str) -> bool:
        key = session_key_of(display_path)
        if not (self._project.plan / key).exists():
            return True  # its whole session is gone, so any copy of it is wanted
        return display_path in self._versions.at_head or any(self._versions.logged(key, display_path))

    def _prd(self, newest: Session) -> Iterator[FileRepair]:
        """Brings back a PRD that is gone or empty, and a part that is gone. Any other change to one is an edit."""
        main_file = newest.metadata.prd if newest.metadata else None
        for display_path in prd_files(self._project, newest.metadata):
            data = self._project.disk.read_if_there(self._project.root / display_path)
            is_main_file = main_file in (None, display_path)
            if data is None or (is_main_file and not data.strip()):
                found = self._latest_text(newest, display_path) or ()
                yield FileRepair(display_path, _problem_with(data), *found)

    def _inheriting_settings(self) -> Iterator[FileRepair]:
        if self._project.prefix and not settings_file(self._project.root):
            source, data = next(self._versions.in_git(OWN_SETTINGS), (None, None))
            if says_inherit(data):
                yield FileRepair(OWN_SETTINGS, _problem_with(None), source, data)

    def _latest_text(self, newest: Session, display_path: str) -> tuple[str, bytes] | None:
        """A source and its text: git's if it was committed after planner last saw the file, and else the log's."""
        kept = next(self._versions.logged(newest.key, display_path), None)
        if kept and not any(seal(data) == seal(kept) for _, data in self._versions.in_git(display_path)):
            return LOCAL, kept
        if tracked := next(self._versions.in_git(display_path), None):
            return tracked
        main_file = newest.metadata.prd if newest.metadata else "PRD.md"
        if display_path == main_file:
            with suppress(SessionFileError):
                return "the newest snapshot", newest.snapshot.encode()
        return None


def tasks_and_journal_repairs(session: Session, whole: WholeSession, actor: str | None) -> list[FileRepair]:
    """tasks.json comes first: a change that is made again finds itself made, while its record is still missed."""
    repairs = _tasks_repair(session, whole), _journal_repair(session, whole, actor)
    return [repair for repair in repairs if repair]


def _tasks_repair(session: Session, whole: WholeSession) -> FileRepair | None:
    display_path, on_disk = session.display_path(TASKS), session.project.disk.read_if_there(session.path / TASKS)
    if whole.tasks and whole.tasks.data == on_disk:
        return None
    if not as_tasks(on_disk, TASKS):
        problem = _problem_with(on_disk)
    elif whole.dropped or whole.set_back:
        problem = "items dropped or work set back"
    else:
        problem = "behind its journal"
    if whole.tasks:
        return FileRepair(display_path, problem, whole.source, whole.tasks.data)
    is_foreign_bugfix = session.owner and not any(record.op == START for record in whole.records)
    if on_disk is None and is_foreign_bugfix:
        return None  # other tools often leave it out
    return FileRepair(display_path, problem)


def _journal_repair(session: Session, whole: WholeSession, actor: str | None) -> FileRepair | None:
    project, records = session.project, whole.records
    display_path, on_disk = session.display_path(HISTORY), project.disk.read_if_there(session.path / HISTORY)
    if not has_beginning(records):
        if on_disk is None and not session.has(METADATA):
            return None  # another tool's session has no journal
        return FileRepair(display_path, _problem_with(on_disk))
    is_broken = bool(session.journal.damaged_lines) or not has_beginning(session.journal.records)
    is_reported = is_broken or bool(whole.missing)
    if not is_reported and not whole.repair:
        return None
    if whole.repair:
        tick = max(records[-1].tick, latest_tick(project))
        records = [*records, stamped(whole.repair, project, actor, after_tick=tick)]
    source = "the local log or git" if whole.missing else "its own sound lines"
    problem = _problem_with(on_disk) if is_broken else "cut short"
    return FileRepair(display_path, problem, source, encode_records(records), is_reported)


def _problem_with(data: bytes | None) -> str:
    if data is None:
        return "missing"
    if not data.strip():
        return "empty"
    if b"\n<<<<<<< " in b"\n" + data:
        return "conflicted"
    return "damaged"


def make_repairs(project: Project, repairs: list[FileRepair]) -> str | None:
    """Writes the files that have a sound copy. Returns where the damaged bytes are kept, if there were any."""
    aside, kept_in = new_aside_folder(project), None
    for repair in repairs:
        damaged = project.disk.read_if_there(project.root / repair.path)
        if repair.data is None or damaged is None:
            continue
        if repair.is_reported:
            project.disk.write(aside / _path_aside(repair.path), damaged)
            kept_in = project.disk.display_path(aside)
    for repair in repairs:
        if repair.data is not None:
            put_back(project, repair.path, repair.data)
    with suppress(PlannerError):
        LocalLog(project).catch_up()
    return kept_in


def _path_aside(display_path: str) -> str:
    """Where a file is kept inside the folder that is set aside, even if it lies outside the project."""
    if Path(display_path).is_absolute():
        return Path(display_path).name
    return display_path.replace("../", "")
