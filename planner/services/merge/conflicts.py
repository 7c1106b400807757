"""The plan's files that git left in conflict, where the merge driver did not run."""

from planner.core.merge.markers import sides_of
from planner.core.protection import HISTORY, METADATA, PLAN, TASKS
from planner.errors import SessionFileError
from planner.services.merge.files import merge_file
from planner.services.recovery.in_git import is_session_file
from planner.store.git import Git
from planner.store.local.set_aside import new_aside_folder
from planner.store.project import Project
from planner.store.publish import put_back


def merged_files(project: Project, prefer: str | None) -> dict[str, bytes]:
    """Merges each file that is in conflict, in memory. Returns the results by path."""
    git = Git(project)
    unmerged = {entry.partition("\t")[2] for entry in git.names("ls-files", "--unmerged", "-z", "--", PLAN)}
    may_have_markers = (path for name in (TASKS, HISTORY, METADATA) for path in project.plan.glob(f"**/{name}"))
    display_paths = unmerged.union(map(project.disk.display_path, may_have_markers))
    merged = {}
    for display_path in sorted(filter(is_session_file, display_paths)):
        on_disk = project.disk.read_if_there(project.root / display_path) or b""
        if display_path in unmerged:
            data = _from_the_index(project, display_path, on_disk, prefer)
        else:
            data = _from_committed_markers(project, display_path, on_disk, prefer)
        if data is not None:
            merged[display_path] = data
    return merged


def _from_the_index(project: Project, display_path: str, on_disk: bytes, prefer: str | None) -> bytes | None:
    git = Git(project)
    base, ours, theirs = (git.file(f":{stage}", display_path) or b"" for stage in (1, 2, 3))
    was_settled_by_hand = on_disk not in (b"", ours, theirs) and not sides_of(on_disk)
    if was_settled_by_hand:
        return on_disk
    return _merge(project, display_path, (base, ours, theirs), prefer)


def _from_committed_markers(project: Project, display_path: str, on_disk: bytes, prefer: str | None) -> bytes | None:
    if sides := sides_of(on_disk):
        return _merge(project, display_path, (b"", *sides), prefer)
    return None


def _merge(
    project: Project, display_path: str, versions: tuple[bytes, bytes, bytes], prefer: str | None
) -> bytes | None:
    """A file that only one side has is kept. Returns None if neither has it."""
    base, ours, theirs = versions
    if not ours:
        return theirs or None
    if not theirs:
        return ours
    result = merge_file(project.root / display_path, base, ours, theirs, prefer)
    if result.conflicts:
        message = f"{display_path}: {'; '.join(result.conflicts)}."
        hint = "Run `planner reconcile --prefer ours` or `--prefer theirs`. The other value stays in the history."
        raise SessionFileError("merge-conflict", message, hint, path=display_path, operation="merge")
    return result.data


def write_merged(project: Project, merged: dict[str, bytes]) -> None:
    """Writes and stages the merged files. What they held before is kept aside."""
    aside = new_aside_folder(project)
    for display_path, data in merged.items():
        project.disk.write(aside / display_path, project.disk.read_if_there(project.root / display_path) or b"")
        put_back(project, display_path, data)
    if merged and project.repository:
        Git(project).require("add", "--", *merged)
