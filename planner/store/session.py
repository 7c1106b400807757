"""One session folder, or a bugfix folder inside one."""

from functools import cached_property

from planner.core.backlog.tree import Json
from planner.core.lineage import hash_of, is_session_like, label
from planner.core.protection import BUGFIX, DELTA_FROM, METADATA, SNAPSHOT
from planner.errors import SessionFileError
from planner.store.project import Project, numbered_folders
from planner.store.text import decode_lines, parse_json

FORMAT = 1
_METADATA_TYPES = {"format": int, "parents": list, "seals": dict, "prd": str}


class Session:
    def __init__(self, project: Project, name: str, owner: "Session | None" = None) -> None:
        self.project, self.name, self.owner = project, name, owner
        self.key: str = f"{owner.key}/{BUGFIX}/{name}" if owner else name
        self.path = project.plan / self.key

    @property
    def hash(self) -> str:
        return hash_of(self.name)

    def label(self, names: list[str]) -> str:
        """`003`, or `003/bugfix/001`. `names` are all the project's sessions."""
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
        text = self.text(SNAPSHOT)
        if text is None:
            raise self.missing(SNAPSHOT)
        return text

    @cached_property
    def metadata(self) -> Json:
        """Empty for a session that another tool made."""
        text = self.text(METADATA)
        return {} if text is None else parse_metadata(text, self.display_path(METADATA))

    @property
    def is_foreign(self) -> bool:
        """Made by another tool, even if since migrated. Its backlog then holds only its own work."""
        return not self.metadata or bool(self.metadata.get("migrated"))

    def declared_parents(self) -> list[str] | None:
        if self.metadata:
            return list(self.metadata["parents"])
        return self.parents_in_text()

    def parents_in_text(self) -> list[str] | None:
        return (self.text(DELTA_FROM) or self.text("parent_session.txt") or "").split() or None

    def bugfixes(self) -> list["Session"]:
        return [Session(self.project, name, self) for name in numbered_folders(self.path / BUGFIX)]


def parse_metadata(text: str, display_path: str) -> Json:
    metadata = parse_json(text, display_path)
    if isinstance(metadata, dict) and isinstance(metadata.get("format"), int) and metadata["format"] > FORMAT:
        message = f"{display_path} is in format {metadata['format']}, and this planner knows formats up to {FORMAT}."
        raise SessionFileError("newer-format", message, "Upgrade planner.", path=display_path)
    if not _is_metadata(metadata):
        message = f"{display_path} lacks a valid {', '.join(_METADATA_TYPES)}."
        raise SessionFileError("invalid-metadata", message, "Run `planner restore`.", path=display_path)
    return dict(metadata)


def _is_metadata(value: object) -> bool:
    if not isinstance(value, dict) or not all(
        isinstance(value.get(key), kind) for key, kind in _METADATA_TYPES.items()
    ):
        return False
    return all(isinstance(name, str) and is_session_like(name) for name in value["parents"]) and all(
        isinstance(seal, dict) for seal in value["seals"].values()
    )
