"""Finding the project, its PRD and its local state."""

import json
import os
import re
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from planner.core.lineage import in_order, is_session_like
from planner.core.metadata import SessionMetadata
from planner.core.protection import METADATA, PLAN, SESSION_FILES
from planner.errors import PlannerError
from planner.store.disk import Disk, names_in_folder
from planner.store.repository import Repository, find_repository
from planner.store.settings import Settings, read_settings, settings_file

Location = str | os.PathLike[str]


class Project:
    """A folder that has a plan, or may get one, and the places that follow from it."""

    def __init__(self, root: Path, repository: Repository | None, start: Path | None = None) -> None:
        self.root, self.repository = root, repository
        self.start = start or root
        self.plan = root / PLAN
        self.disk = Disk(root)
        self.parse_memo: dict[Hashable, Any] = {}  # what follows from PRD text and the settings alone
        self.has_trimmed_cache = False  # once is enough for a command

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root, self.folders_above)

    @property
    def folders_above(self) -> list[Path]:
        """The folders that hold this one, nearest first, and not past the git root."""
        parents = list(self.root.parents)
        if self.repository:
            return parents[: self.prefix.count("/")]
        return parents

    @property
    def settings_folders(self) -> list[Path]:
        """The folders whose settings may apply to it, nearest first."""
        if self.settings.inherit:
            return [self.root, *self.folders_above]
        return [self.root]

    @cached_property
    def top(self) -> "Project":
        """The root of the repository, whether or not it has a plan. Outside git, the nearest project that owns code."""
        if self.repository:
            return Project(self.repository.root, self.repository) if self.prefix else self
        if self.settings.inherit:
            for folder in self.folders_above:
                above = Project(folder, None)
                if has_state(above):
                    return above.top
        return self

    @cached_property
    def code(self) -> "Project":
        """Where checks and agents run. A plan that was made with `start --new` is about the whole repository."""
        return self.top if self.settings.inherit else self

    def name_of(self, path: Path) -> str:
        """Like `display_path`, but a file beside a plan that inherits is named from here too, as in `../spec.md`."""
        if path.is_relative_to(self.root) or not path.is_relative_to(self.code.root):
            return self.disk.display_path(path)
        return Path(os.path.relpath(path, self.root)).as_posix()

    def path_of(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))

    @cached_property
    def prefix(self) -> str:
        """The project's path from the root of its repository, ending in `/` unless it is empty."""
        parts = self.root.relative_to(self.repository.root).parts if self.repository else ()
        return "".join(f"{part}/" for part in parts)

    @cached_property
    def local(self) -> Path:
        """State that is never committed. In git, all worktrees share it and it outlives `git clean`."""
        if not self.repository:
            return self.root / ".planner"
        return self.repository.common / "planner" / folder_name(self.prefix)

    @property
    def has_local_state(self) -> bool:
        """Whether there is a place for it yet. Outside git, a command that only reads leaves no folder behind."""
        return bool(self.repository) or self.local.is_dir()

    @cached_property
    def worktree_state(self) -> Path:
        """The part of the local state that is this worktree's alone."""
        return self.local / "worktrees" / folder_name(self.repository.worktree if self.repository else "")

    @property
    def commit(self) -> str | None:
        return self.repository.commit if self.repository else None

    def locate(self, typed: Location) -> Path:
        """A file that the user named: from the folder that planner was pointed at, else from the current one."""
        path = self.start / typed
        if not os.path.exists(path) and os.path.exists(typed):
            path = Path(typed)
        return Path(os.path.abspath(path))

    def session_names(self) -> list[str]:
        with self.disk.failing("read", self.plan):
            return numbered_folders(self.plan)

    def prd_path(self, typed: Location | None = None) -> Path:
        if typed:
            return self.locate(typed)
        if self.settings.prd:
            return self.locate(self.root / self.settings.prd)
        recorded, usual = self._recorded_prd(), _usual_prd(self.root)
        if recorded and recorded.exists():
            return recorded
        return usual or recorded or self.root / "PRD.md"

    def _recorded_prd(self) -> Path | None:
        metadata = self.newest_metadata()
        return self.locate(self.root / metadata.prd) if metadata else None

    def newest_metadata(self) -> SessionMetadata | None:
        """The newest session.json. None if it cannot be read: the PRD is to be found even in a damaged plan."""
        for name in self.session_names()[-1:]:
            with suppress(OSError, ValueError, RecursionError):
                return SessionMetadata.from_json(json.loads((self.plan / name / METADATA).read_bytes()))
        return None


def folder_name(text: str) -> str:
    """A name that is safe on every disk, and differs for each text."""
    if not text:
        return "root"
    import zlib

    readable = re.sub("[^0-9A-Za-z]", "-", text)[-40:]
    return f"{readable}-{zlib.crc32(os.fsencode(text)):08x}"


def numbered_folders(folder: Path) -> list[str]:
    """The sessions in a folder. Git leaves the empty shell of one behind when it switches to a branch without it."""
    try:
        names = filter(is_session_like, os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return in_order(name for name in names if any(os.path.lexists(f"{folder}/{name}/{file}") for file in SESSION_FILES))


def _usual_prd(folder: Path) -> Path | None:
    if (folder / "PRD.md").is_file():
        return folder / "PRD.md"
    for name in sorted(names_in_folder(folder)):
        if name.lower() == "prd.md":
            return folder / name
    spec = folder / "spec" / "SPEC.md"
    return spec if spec.is_file() else None


def has_state(project: Project) -> bool:
    """Whether planner has been used or set up in a folder."""
    if _has_a_plan_folder(project) or settings_file(project.root):
        return True
    return (project.worktree_state / "used").exists()


def _has_a_plan_folder(project: Project) -> bool:
    """A `plan` folder that holds something else entirely, such as source code, is not planner's."""
    if not project.plan.is_dir():
        return False
    names = os.listdir(project.plan)
    return not names or any(map(is_session_like, names))


def starting_folder(location: Location | None) -> Path:
    location = location or os.environ.get("PLANNER_PROJECT")
    start = Path(os.path.realpath(location or "."))
    if not os.path.isdir(start):
        raise PlannerError("no-such-folder", f"{location} is not a folder.", "Name a folder that exists.")
    return start


def find_project(location: Location | None = None) -> Project:
    """The nearest project upward, not past the git root. With none, the folder itself."""
    start = starting_folder(location)
    repository = find_repository(start)
    nearest: Project | None = None  # a folder with a PRD and nothing else, which a project above may own
    for folder in (start, *start.parents):
        project = Project(folder, repository, start)
        with suppress(PermissionError):
            if has_state(project):
                if nearest and project.prd_path() != _usual_prd(nearest.root):
                    return nearest
                return project
            if not nearest and _usual_prd(folder):
                nearest = project
        if repository and folder == repository.root:
            break
    return nearest or Project(start, repository)
