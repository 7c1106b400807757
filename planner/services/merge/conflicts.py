"""The plan's files that git left in conflict, where the merge driver did not run."""

from planner.core.merge.markers import sides_of
from planner.core.protection import HISTORY, METADATA, PLAN, SESSION_FILES, TASKS, rule_for
from planner.errors import SessionFileError
from planner.services.merge.files import merge_file
from planner.store.git import Git
from planner.store.local.set_aside import new_aside_folder
from planner.store.project import Project
from planner.store.publish import put_back


def merged_files(project: Project, prefer: str | None) -> dict[str, bytes]:
    """From git's three versions; or, if the markers were committed, from the two sides in the file."""
    git, merged = Git(project), {}
    unmerged = {entry.partition("\t")[2] for entry in git.names("ls-files", "--unmerged", "-z", "--", PLAN)}
    structured = (path for name in (TASKS, HISTORY, METADATA) for path in project.plan.glob(f"**/{name}"))
    for display_path in sorted(unmerged.union(map(project.disk.display_path, structured))):
        if display_path.rpartition("/")[2] not in SESSION_FILES or not rule_for(tuple(display_path.split("/"))):
            continue
        on_disk = project.disk.read_if_there(project.root / display_path) or b""
        if display_path in unmerged:
            base, ours, theirs = (git.file(f":{stage}", display_path) or b"" for stage in (1, 2, 3))
        else:
            base = b""
            ours, theirs = sides_of(on_disk) or (b"", b"")
        if display_path in unmerged and on_disk not in (b"", ours, theirs) and not sides_of(on_disk):
            merged[display_path] = on_disk  # somebody has settled it by hand
        elif ours and theirs:
            result = merge_file(project.root / display_path, base, ours, theirs, prefer)
            if result.conflicts:
                hint = (
                    "Run `planner reconcile --prefer ours` or `--prefer theirs`. The other value stays in the history."
                )
                raise SessionFileError(
                    "merge-conflict",
                    f"{display_path}: {'; '.join(result.conflicts)}.",
                    hint,
                    path=display_path,
                    operation="merge",
                )
            merged[display_path] = result.data
        elif ours or theirs:
            merged[display_path] = ours or theirs
    return merged


def write_merged(project: Project, merged: dict[str, bytes]) -> None:
    aside = new_aside_folder(project)
    for display_path, data in merged.items():
        project.disk.write(aside / display_path, project.disk.read_if_there(project.root / display_path) or b"")
        put_back(project, display_path, data)
    if merged and project.repository:
        Git(project).require("add", "--", *merged)
