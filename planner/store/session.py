"""One session folder, or a bugfix folder inside one."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from planner.core.fields import MalformedError
from planner.core.lineage import hash_of, label
from planner.core.metadata import FORMAT, SessionMetadata
from planner.core.protection import BUGFIX, DELTA_FROM, METADATA, PRD_INDEX, SESSION_FILES, SNAPSHOT
from planner.core.text import decode_lines, parse_json
from planner.errors import SessionFileError
from planner.store.activity import note_activity
from planner.store.disk import file_signature
from planner.store.project import Project, numbered_folders

if TYPE_CHECKING:
    from planner.store.journal import JournalFile


class Session:
    def __init__(self, project: Project, name: str, owner: "Session | None" = None) -> None:
        self.project, self.name, self.owner = project, name, owner
        self.key: str = f"{owner.key}/{BUGFIX}/{name}" if owner else name
        self.path = project.plan / self.key

    @property
    def hash(self) -> str:
        return hash_of(self.name)

    @property
    def number(self) -> str:
        return self.name.partition("_")[0]

    def label(self, names: list[str]) -> str:
        """The short name: `003`, or `003/bugfix/001`. `names` are all the project's sessions."""
        if self.owner:
            return f"{self.owner.label(names)}/{BUGFIX}/{label(numbered_folders(self.path.parent), self.name)}"
        return label(names, self.name)

    def display_path(self, file: str = "") -> str:
        return self.project.disk.display_path(self.path / file)

    def has(self, file: str) -> bool:
        return (self.path / file).is_file()

    def missing(self, file: str) -> SessionFileError:
        return SessionFileError(
            "missing-file",
            f"{self.display_path(file)} is missing.",
            "Run `planner restore`.",
            path=self.display_path(file),
        )

    def text(self, file: str) -> str | None:
        data = self.project.disk.read_if_there(self.path / file)
        return None if data is None else decode_lines(data, self.display_path(file))

    @cached_property
    def snapshot(self) -> str:
        note_activity(f"reading session {self.key}")
        text = self.text(SNAPSHOT)
        if text is None:
            raise self.missing(SNAPSHOT)
        return text

    @cached_property
    def files_state(self) -> str:
        """A text that differs once any file that says what the session is has changed."""
        return " ".join(file_signature(self.path / name) for name in (*SESSION_FILES, PRD_INDEX))

    @cached_property
    def metadata(self) -> SessionMetadata | None:
        """Its session.json. None for a session that another tool made."""
        text = self.text(METADATA)
        return None if text is None else parse_metadata(text, self.display_path(METADATA))

    @cached_property
    def journal(self) -> "JournalFile":
        from planner.store.journal import JournalFile

        return JournalFile(self.project.disk, self.path)

    @property
    def is_foreign(self) -> bool:
        """Whether another tool made it, even if it was migrated since. Its backlog then holds only its own work."""
        return not self.metadata or self.metadata.migrated

    def declared_parents(self) -> list[str] | None:
        if self.metadata:
            return list(self.metadata.parents)
        return self.parents_in_text()

    def parents_in_text(self) -> list[str] | None:
        for file in (DELTA_FROM, "parent_session.txt"):
            if text := self.text(file):
                return text.split() or None
        return None

    @cached_property
    def bugfixes(self) -> list["Session"]:
        return [Session(self.project, name, self) for name in numbered_folders(self.path / BUGFIX)]

    @classmethod
    def from_key(cls, project: Project, key: str) -> "Session":
        owner, _, bugfix = key.partition(f"/{BUGFIX}/")
        return cls(project, bugfix, cls(project, owner)) if bugfix else cls(project, key)


def parse_metadata(text: str, display_path: str) -> SessionMetadata:
    stored = parse_json(text, display_path)
    version = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT:
        message = f"{display_path} is in format {version}, and this planner knows formats up to {FORMAT}."
        raise SessionFileError("newer-format", message, "Upgrade planner.", path=display_path)
    try:
        return SessionMetadata.from_json(stored)
    except MalformedError as error:
        message = f"{display_path}: {error}."
        raise SessionFileError("invalid-metadata", message, "Run `planner restore`.", path=display_path) from None


def all_sessions(project: Project) -> list[Session]:
    """Each session, followed by its bugfixes."""
    return [Session.from_key(project, key) for key in session_keys(project, project.session_names())]


def session_keys(project: Project, names: list[str]) -> list[str]:
    """The keys of these sessions and their bugfixes. A run asks often, and text is much quicker than paths."""
    keys, plan = [], str(project.plan)
    for name in names:
        keys.append(name)
        if os.access(f"{plan}/{name}/{BUGFIX}", os.F_OK):
            keys += [f"{name}/{BUGFIX}/{inner}" for inner in numbered_folders(project.plan / name / BUGFIX)]
    return keys


def plan_signatures(project: Project) -> list[str]:
    """Texts that change whenever a protected file of any session is written, added or deleted."""
    plan, keys = str(project.plan), session_keys(project, project.session_names())
    return [file_signature(f"{plan}/{key}/{name}") for key in keys for name in SESSION_FILES]
