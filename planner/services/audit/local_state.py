"""Files of local state that cannot be read. Commands go on without what is malformed in them."""

from collections.abc import Iterator
from pathlib import Path

from planner.core.findings import Finding
from planner.core.shell_quotes import quote
from planner.store.local.checkpoints import CHECKPOINT_RECORD, CheckpointRecord, checkpoint_folders
from planner.store.local.claims import ClaimsFile, claims_path
from planner.store.local.state import problem_in_state
from planner.store.project import Project


def check_local_state(project: Project) -> Iterator[Finding]:
    if problem := problem_in_state(claims_path(project), ClaimsFile.from_json):
        yield _finding(project, claims_path(project), problem, "Run `planner restore`.")
    for folder in checkpoint_folders(project):
        if problem := problem_in_state(folder / CHECKPOINT_RECORD, CheckpointRecord.from_json):
            hint = f"Run `planner checkpoint delete {quote(folder.name)}`."
            yield _finding(project, folder / CHECKPOINT_RECORD, problem, hint)


def _finding(project: Project, path: Path, problem: str, hint: str) -> Finding:
    display_path = project.disk.display_path(path)
    return Finding("invalid-local-state", "warning", f"{display_path}: {problem}.", hint, path=display_path)
