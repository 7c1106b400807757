"""Copies of everything protected, made after each write.

Each branch of each worktree has a manifest, which names files kept by content, and a live copy of each tasks.json and
journal that it wrote. A mark replaces one live copy and appends to the other, so backups grow only as history does.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from planner.core.hashing import fingerprint
from planner.core.protection import HISTORY, SESSION_FILES, TASKS
from planner.errors import PlannerError
from planner.store.disk import file_signature, read_quietly, replace_file
from planner.store.local.manifest import read_manifest, write_manifest
from planner.store.project import Project, folder_name
from planner.store.session import Session

_VERSIONS = 3
_BRANCHES = 12
_COMPARED = 4096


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
            manifest = read_manifest(self.branch)
            if manifest.sessions != self.project.session_names() or session.key not in manifest.keys:
                self.back_up_all()
            elif manifest.commit != self.project.commit:
                write_manifest(self.branch, manifest._replace(commit=self.project.commit))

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

        project, manifest = self.project, read_manifest(self.branch)
        files, copied = dict(manifest.files), dict(manifest.copied)
        names = project.session_names()
        sessions = [inner for name in names for inner in (Session(project, name), *Session(project, name).bugfixes)]
        wanted = {
            session.display_path(name): rule.never_changes
            for session in sessions
            for name, rule in SESSION_FILES.items()
        } | dict.fromkeys(prd_files(project), False)
        for display_path, never_changes in wanted.items():
            signature = "" if never_changes else file_signature(project.root / display_path)
            if not (files.get(display_path) and copied.get(display_path) == signature) and (
                data := read_quietly(project.root / display_path)
            ):
                copied[display_path] = signature
                files[display_path] = list(dict.fromkeys([self.keep(data), *files.get(display_path, ())]))[:_VERSIONS]
        keys = list(dict.fromkeys([*manifest.keys, *(session.key for session in sessions)]))
        write_manifest(
            self.branch, manifest._replace(sessions=names, keys=keys, commit=project.commit, files=files, copied=copied)
        )
        for old in self.by_age()[_BRANCHES:]:
            project.disk.delete(old)
        for blob in self.unused_blobs():
            project.disk.delete(blob)

    def forget(self, keys: list[str]) -> None:
        """These sessions were taken away on purpose, and are no longer missing."""
        for branch in self.by_age():
            manifest = read_manifest(branch)
            kept = [key for key in manifest.keys if not any(f"{key}/".startswith(f"{gone}/") for gone in keys)]
            write_manifest(branch, manifest._replace(keys=kept))

    def let_go(self, keys: list[str]) -> None:
        """As `forget`, and also while HEAD still holds them."""
        self.forget(keys)
        write_manifest(self.branch, read_manifest(self.branch)._replace(let_go=keys, let_go_at=self.project.commit))

    def was_let_go(self, key: str) -> bool:
        manifest = read_manifest(self.branch)
        return key in manifest.let_go and manifest.let_go_at == self.project.commit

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
            if folder == self.branch or read_manifest(folder).commit == self.project.commit
        )
        return next(same, self.branch)

    def known_sessions(self) -> list[str]:
        return list(read_manifest(self.ours()).keys)

    def versions(self, display_path: str, *, anywhere: bool = True) -> Iterator[bytes]:
        """Every copy of a file, the likeliest first."""
        for branch in dict.fromkeys([self.ours(), *(self.by_age() if anywhere else ())]):
            if live := read_quietly(branch / "live" / display_path.partition("/")[2]):
                yield live
            yield from filter(None, map(self.blob, read_manifest(branch).files.get(display_path, ())))

    def unused_blobs(self, leaving: frozenset[Path] = frozenset()) -> list[Path]:
        manifests = (read_manifest(branch) for branch in self.by_age() if branch not in leaving)
        used = {name for manifest in manifests for versions in manifest.files.values() for name in versions}
        return [blob for blob in self.blobs.glob("*") if blob.name not in used]


def _continues(journal: Path, copy: Path, added: int) -> bool:
    """Whether the copy is the journal as it was before this write."""
    if not copy.exists() or (size := copy.stat().st_size) + added != journal.stat().st_size:
        return False
    with open(journal, "rb") as original, open(copy, "rb") as kept:
        start = kept.seek(original.seek(max(size - _COMPARED, 0)))
        return original.read(size - start) == kept.read()
