"""Reading the local log, after the backups that planner 0.1 kept for each branch."""

import json
from contextlib import suppress
from pathlib import Path

from planner.core.fields import Fields, MalformedError, as_text, as_texts
from planner.core.journal.lines import lines_by_id
from planner.core.lineage import is_session_like
from planner.core.protection import BUGFIX, HISTORY, PLAN, TASKS, rule_for
from planner.core.recovery.sources import Logged, LoggedSession, Period
from planner.store.disk import read_quietly, replace_file
from planner.store.local.log_entries import FOUND, LET_GO, SAW, WROTE, entry, keep_copy, period_entry, read_copy
from planner.store.local.log_position import LOG
from planner.store.local.state import read_state
from planner.store.project import Project

OLD_BACKUPS = ("branches", "blobs")


def read_log(project: Project) -> Logged:
    """Read all of the log. An entry that is damaged is passed over."""
    logged = Logged()
    for branch in sorted(project.worktree_state.glob("branches/*"), key=lambda folder: folder.stat().st_mtime_ns):
        with suppress(ValueError):
            _read_old_backup(project, branch, logged)
    for line in (read_quietly(project.worktree_state / LOG) or b"").split(b"\n"):
        with suppress(ValueError):
            kind, key, content = line.split(b"\t", 2)
            _read_entry(logged, kind, key.decode(errors="surrogateescape"), content)
    return logged


def _read_entry(logged: Logged, kind: bytes, key: str, content: bytes) -> None:
    if kind == LET_GO:
        logged.let_go.update(as_texts(json.loads(content)))
        return
    session = _session(logged, key)
    if kind == FOUND:
        fields = Fields(json.loads(content))
        session.last_found = session.last_found.difference(fields.texts("lost")).union(fields.texts("gained"))
        session.periods.append(Period(fields.table("files", as_text), session.last_found, []))
        return
    lines = lines_by_id([content])
    session.lines.update(lines)
    if kind == WROTE and session.periods:
        session.periods[-1].written.extend(lines)


def _session(logged: Logged, key: str) -> LoggedSession:
    if key not in logged.sessions:
        if not all(map(is_session_like, key.split(f"/{BUGFIX}/"))):
            raise MalformedError(f"'{key}' is not the name of a session")
        logged.sessions[key] = LoggedSession()
    return logged.sessions[key]


def _read_old_backup(project: Project, branch: Path, logged: Logged) -> None:
    manifest = Fields(read_state(branch / "manifest.json"))
    blobs = {path: f"blobs/{names[0]}" for path, names in manifest.table("files", as_texts).items() if names}
    for key in manifest.texts("keys"):
        session, folder = _session(logged, key), f"{PLAN}/{key}"
        files = {
            path: name
            for path, name in blobs.items()
            if path.rpartition("/")[0] == folder or not rule_for(Path(path).parts)
        }
        for name in (TASKS, HISTORY):
            if (branch / "live" / key / name).exists():
                files[f"{folder}/{name}"] = f"branches/{branch.name}/live/{key}/{name}"
        lines = lines_by_id((read_copy(project, files.pop(f"{folder}/{HISTORY}", "none")) or b"").split(b"\n"))
        session.lines.update(lines)
        session.periods.append(Period(files, frozenset(lines), []))


def rewrite_log(project: Project, logged: Logged) -> None:
    """Write the log anew, for `gc`. The copies that old backups hold move into the log's own folder."""
    entries = [entry(LET_GO, "", json.dumps(sorted(logged.let_go)).encode())]
    for key, session in logged.sessions.items():
        written = {name for period in session.periods for name in period.written}
        entries += [entry(SAW, key, line) for name, line in session.lines.items() if name not in written]
        before: frozenset[str] = frozenset()
        for period in session.periods:
            copies = {path: read_copy(project, name) for path, name in period.files.items()}
            files = {path: keep_copy(project, data) for path, data in copies.items() if data}
            entries.append(period_entry(key, files, period.found, before))
            entries += [entry(WROTE, key, session.lines[name]) for name in period.written]
            before = period.found
    replace_file(project.worktree_state / LOG, b"".join(entries))
