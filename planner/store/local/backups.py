"""Copies of everything protected, made after each write.

Each branch of each worktree has a manifest, which names files kept by content, and a live copy of each tasks.json and
journal that it wrote. A mark replaces one live copy and appends to the other, so backups grow only as history does.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from planner.core.backlog.tree import Json
from planner.core.hashing import fingerprint
from planner.core.protection import HISTORY, SESSION_FILES, TASKS
from planner.errors import PlannerError
from planner.store.disk import replace_file
from planner.store.project import Project, folder_name
from planner.store.session import Session

_VERSIONS = 3
_BRANCHES = 12
_COMPARED = 4096


def read_state(path: Path) -> Json:
    """A file of local state. One that is missing or damaged counts as empty."""
    with suppress(OSError, ValueError):
        if isinstance(state := json.loads(path.read_bytes()), dict):
            return state
    return {}


def read_quietly(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


class Backups:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.blobs = project.worktree_state / "blobs"
        self.branches = project.worktree_state / "branches"
        self.branch = self.branches / folder_name(project.repository.branch if project.repository else "")

    def keep(self, data: bytes) -> str:
        name = fingerprint(data)
        if self.blob(name) is None:
            replace_file(self.blobs / name, data, durable=False)
        return name

    def blob(self, name: str) -> bytes | None:
        data = read_quietly(self.blobs / name)
        return data if data is not None and fingerprint(data) == name else None

    def after_write(self, session: Session, tasks: bytes, appended: bytes = b"") -> None:
        """The change is made by now, so a backup that fails is not the command's failure."""
        with suppress(OSError, PlannerError):
            self._update_live(session, tasks, appended)
            manifest = read_state(self.branch / "manifest.json")
            state = {"sessions": self.project.session_names(), "commit": self.project.commit}
            if manifest.get("sessions") != state["sessions"] or session.key not in manifest.get("keys", ()):
                self.back_up_all()
            elif manifest.get("commit") != state["commit"]:
                self._save(manifest | state)

    def _update_live(self, session: Session, tasks: bytes, appended: bytes) -> None:
        live = self.branch / "live" / session.key
        if appended and _continues(session.path / HISTORY, live / HISTORY, len(appended)):
            with open(live / HISTORY, "ab") as copy:
                copy.write(appended)
        else:
            from planner.store.local.checkpoints import save_if_superseded

            journal = (session.path / HISTORY).read_bytes()
            save_if_superseded(session, live, journal)
            replace_file(live / HISTORY, journal, durable=False)
        replace_file(live / TASKS, tasks, durable=False)
        os.utime(self.branch)

    def refresh(self) -> None:
        with suppress(OSError, PlannerError):
            self.back_up_all()

    def back_up_all(self) -> None:
        from planner.store.prd import prd_files

        project, manifest = self.project, read_state(self.branch / "manifest.json")
        files: dict[str, list[str]] = manifest.get("files", {})
        copied: dict[str, str] = manifest.get("copied", {})
        names = project.session_names()
        sessions = [inner for name in names for inner in (Session(project, name), *Session(project, name).bugfixes())]
        wanted = {
            session.display_path(name): rule.never_changes
            for session in sessions
            for name, rule in SESSION_FILES.items()
        } | dict.fromkeys(prd_files(project), False)
        for display_path, never_changes in wanted.items():
            signature = "" if never_changes else _signature(project.root / display_path)
            if not (files.get(display_path) and copied.get(display_path) == signature) and (
                data := read_quietly(project.root / display_path)
            ):
                copied[display_path] = signature
                files[display_path] = list(dict.fromkeys([self.keep(data), *files.get(display_path, ())]))[:_VERSIONS]
        keys = list(dict.fromkeys([*manifest.get("keys", ()), *(session.key for session in sessions)]))
        self._save(
            manifest
            | {"sessions": names, "keys": keys, "commit": self.project.commit, "files": files, "copied": copied}
        )
        for old in self.by_age()[_BRANCHES:]:
            project.disk.delete(old)
        for blob in self.unused_blobs():
            project.disk.delete(blob)

    def forget(self, keys: list[str]) -> None:
        """These sessions were taken away on purpose, and are no longer missing."""
        for branch in self.by_age():
            manifest = read_state(branch / "manifest.json")
            kept = [
                key for key in manifest.get("keys", ()) if not any(f"{key}/".startswith(f"{gone}/") for gone in keys)
            ]
            replace_file(branch / "manifest.json", json.dumps(manifest | {"keys": kept}).encode(), durable=False)

    def let_go(self, keys: list[str]) -> None:
        """As `forget`, and also while HEAD still holds them."""
        self.forget(keys)
        self._save(
            read_state(self.branch / "manifest.json") | {"let_go": {"commit": self.project.commit, "keys": keys}}
        )

    def was_let_go(self, key: str) -> bool:
        decision = read_state(self.branch / "manifest.json").get("let_go", {})
        return key in decision.get("keys", ()) and decision["commit"] == self.project.commit

    def _save(self, manifest: Json) -> None:
        replace_file(self.branch / "manifest.json", json.dumps(manifest).encode(), durable=False)

    def by_age(self) -> list[Path]:
        """The branches' folders, last written first."""
        return sorted(self.branches.glob("*"), key=lambda folder: -folder.stat().st_mtime_ns)

    def ours(self) -> Path:
        """The backups of what is checked out: this branch's, or later ones made at this commit before a `git switch
        -c`.
        """
        same = (
            folder
            for folder in self.by_age()
            if folder == self.branch or read_state(folder / "manifest.json").get("commit") == self.project.commit
        )
        return next(same, self.branch)

    def known_sessions(self) -> list[str]:
        return list(read_state(self.ours() / "manifest.json").get("keys", ()))

    def versions(self, display_path: str, *, anywhere: bool = True) -> Iterator[bytes]:
        """Every copy of a file, the likeliest first."""
        for branch in dict.fromkeys([self.ours(), *(self.by_age() if anywhere else ())]):
            if live := read_quietly(branch / "live" / display_path.partition("/")[2]):
                yield live
            yield from filter(
                None, map(self.blob, read_state(branch / "manifest.json").get("files", {}).get(display_path, ()))
            )

    def unused_blobs(self, leaving: frozenset[Path] = frozenset()) -> list[Path]:
        manifests = (read_state(branch / "manifest.json") for branch in self.by_age() if branch not in leaving)
        used = {name for manifest in manifests for versions in manifest.get("files", {}).values() for name in versions}
        return [blob for blob in self.blobs.glob("*") if blob.name not in used]


def _continues(journal: Path, copy: Path, added: int) -> bool:
    """Whether the copy is the journal as it was before this write."""
    if not copy.exists() or (size := copy.stat().st_size) + added != journal.stat().st_size:
        return False
    with open(journal, "rb") as original, open(copy, "rb") as kept:
        start = kept.seek(original.seek(max(size - _COMPARED, 0)))
        return original.read(size - start) == kept.read()


def _signature(path: Path) -> str:
    with suppress(OSError):
        found = path.stat()
        return f"{found.st_size} {found.st_mtime_ns} {found.st_ino}"
    return "absent"
