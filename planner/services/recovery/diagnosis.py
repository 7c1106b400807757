"""Everything that `restore` would mend, worked out without writing."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress

from planner.core.backlog.file import as_tasks
from planner.core.hashing import hash_text, seal
from planner.core.journal.records import Record, file_seals
from planner.core.journal.seals import Seals
from planner.core.lineage import sequence_of
from planner.core.protection import BUG_REPORT, BUGFIX, DELTA_FROM, DELTA_PRD, METADATA, SNAPSHOT, TASKS
from planner.core.text import decode_lines
from planner.errors import SessionFileError
from planner.services.auditing.local_state import damaged_state
from planner.services.loading.versions import FileVersions
from planner.services.recovery.journal_mends import mend_journal, mend_tasks
from planner.services.recovery.mends import FileRepair, problem_with
from planner.store.prd import prd_files
from planner.store.project import Project
from planner.store.session import Session, parse_metadata


class Diagnosis:
    def __init__(self, project: Project) -> None:
        self._project, self._versions = project, FileVersions(project)
        self._seals = Seals()
        self._newest: Session | None = None
        self.mends: list[FileRepair] = []
        keys = {*project.session_names(), *self._versions.missing_sessions()}
        keys |= {inner.key for name in project.session_names() for inner in Session(project, name).bugfixes}
        # Children first: they say what their parents held, and which parents there were.
        while keys:
            key = max(keys, key=lambda key: (sequence_of(key), f"/{BUGFIX}/" not in key, key))
            keys.remove(key)
            session = Session.from_key(project, key)
            self.mends += self._examine(session)
            if session.metadata:
                keys.update(parent for parent in session.metadata.parents if sequence_of(parent) < sequence_of(key))
        self.mends += self._examine_prd()
        for path, problem, sound_part in damaged_state(project):
            display_path = project.disk.display_path(path)
            self.mends.append(
                FileRepair(display_path, problem, "its own sound entries", json.dumps(sound_part).encode())
            )

    def _examine(self, session: Session) -> Iterator[FileRepair]:
        yield from self._examine_metadata(session)
        self._newest = self._newest or (None if session.owner else session)
        records, journal = mend_journal(session, self._versions)
        yield from filter(None, [journal])
        self._seals.learn(session.metadata, records)
        for name in (SNAPSHOT, DELTA_FROM, DELTA_PRD, BUG_REPORT):
            yield from self._examine_fixed(session, name, records)
        yield from self._examine_tasks(session, records)

    def _examine_metadata(self, session: Session) -> Iterator[FileRepair]:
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
        yield from self._check(session.display_path(METADATA), is_sound, required=False)

    def _examine_fixed(self, session: Session, name: str, records: list[Record]) -> Iterator[FileRepair]:
        seals = file_seals(records, name)
        seals = seals or set(self._seals.of(session.key, name))
        names_hash = name == SNAPSHOT and not session.owner

        def is_sound(data: bytes) -> bool:
            return seal(data) in seals if seals else bool(data.strip())

        mends = list(self._check(session.display_path(name), is_sound, required=bool(seals) or names_hash))
        if mends and not mends[0].source and names_hash:
            with suppress(SessionFileError):
                prd = self._project.disk.read(self._project.prd_path())
                if hash_text(text := decode_lines(prd, SNAPSHOT)) == session.hash:
                    mends[0].source, mends[0].data = "the PRD", text.encode()
        yield from mends

    def _examine_tasks(self, session: Session, records: list[Record]) -> Iterator[FileRepair]:
        display_path, sealed = session.display_path(TASKS), self._seals.of(session.key, TASKS)
        if session.owner and not session.has(TASKS) and not self._existed(display_path):
            return
        # If its journal has grown since it was sealed, a merge changed it, and `reconcile` carries that forward.
        if len(sealed) == 1 and not self._seals.unseen(session.key, records):
            mends = list(self._check(display_path, lambda data: seal(data) in sealed, required=True))
            if (
                not mends
                or mends[0].source
                or as_tasks(self._project.disk.read_if_there(session.path / TASKS), display_path)
            ):
                yield from mends
                return
        yield from filter(None, [mend_tasks(session, self._versions, records)])

    def _existed(self, display_path: str) -> bool:
        return display_path in self._versions.committed or any(
            self._versions.backups.versions(display_path, anywhere=False)
        )

    def _check(self, display_path: str, is_sound: Callable[[bytes], bool], *, required: bool) -> Iterator[FileRepair]:
        data = self._project.disk.read_if_there(self._project.root / display_path)
        if data is not None and is_sound(data):
            return
        folder_is_gone = not (self._project.root / display_path).parent.exists()
        if data is None and not required and not folder_is_gone and not self._existed(display_path):
            return
        if found := self._versions.first(display_path, is_sound):
            yield FileRepair(display_path, problem_with(data), *found)
        elif required or (data is not None and display_path.endswith(METADATA)):
            yield FileRepair(display_path, problem_with(data))

    def _examine_prd(self) -> Iterator[FileRepair]:
        """Only a PRD or part that is gone or empty. Any other change to one is an edit."""
        if not self._newest:
            return
        metadata = self._newest.metadata
        for display_path in prd_files(self._project, metadata):
            data = self._project.disk.read_if_there(self._project.root / display_path)
            is_entry = not metadata or display_path == metadata.prd
            if data is None or (not data.strip() and is_entry):
                yield self._prd_mend(display_path, problem_with(data))

    def _prd_mend(self, display_path: str, problem: str) -> FileRepair:
        """The latest text is git's if it was committed after planner last saw the file, and otherwise the backup's."""
        versions = self._versions
        kept = next(versions.backups.versions(display_path, anywhere=False), None)
        tracked = next(versions.in_git(display_path), None)
        if kept and not (tracked and any(seal(data) == seal(kept) for _, data in versions.in_git(display_path))):
            return FileRepair(display_path, problem, "local backup", kept)
        if tracked:
            return FileRepair(display_path, problem, *tracked)
        with suppress(SessionFileError):
            if self._newest and display_path == (self._newest.metadata.prd if self._newest.metadata else "PRD.md"):
                return FileRepair(display_path, problem, "the newest snapshot", self._newest.snapshot.encode())
        return FileRepair(display_path, problem)
