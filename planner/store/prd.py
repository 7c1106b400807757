"""Reading a PRD."""

import json
import os
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from planner.core.fences import fenced_lines, may_have_fences
from planner.core.first_few import listing
from planner.core.hashes import fingerprint, hash_text
from planner.core.metadata import SessionMetadata
from planner.core.prd.includes import MAX_PRD_BYTES, Expansion
from planner.core.text import decode_lines, refuse_conflict
from planner.errors import PlannerError, SessionFileError
from planner.store.all_projects import other_plans_hint, path_from_here
from planner.store.cache import CacheEntry
from planner.store.project import Project

# Where people, Task Master, Ralph, Spec Kit and Kiro keep one.
_LIKELY_PLACES = (
    *(f"{folder}*[Pp][Rr][Dd]*" for folder in ("", "docs/", ".taskmaster/docs/", "tasks/")),
    "specs/*/spec.md",
    ".kiro/specs/*/requirements.md",
)
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".adoc")


class Prd(NamedTuple):
    path: str  # from the project's root, like the parts
    text: str
    hash: str
    parts: list[str]


def read_prd(project: Project, path: Path) -> Prd:
    disk = project.disk
    entry = project.name_of(path)
    if not os.path.lexists(path):
        hint = "Name it with --prd, or write one: `planner init` makes a starter."
        if project.session_names():
            hint = "Run `planner restore` to bring it back, or `planner start --prd FILE` if it has moved."
        else:
            hint = other_plans_hint(project) or _likely_prds_hint(project) or hint
        raise SessionFileError("prd-missing", f"There is no {entry} in {project.root}.", hint, path=entry)

    def locate(token: str) -> str | None:
        return locate_part(project, path, token) if project.settings.includes else None

    def read(display_path: str) -> str:
        return decode_lines(disk.read(project.path_of(display_path), MAX_PRD_BYTES), display_path)

    expansion = Expansion(entry, cache(locate), read, partial(_fenced_lines, project))
    if project.settings.follow_links:
        expansion.append_linked(partial(locate_part, project, path))
    if not expansion.text.strip():
        raise SessionFileError("prd-empty", f"{entry} is empty.", "Write what is to be built in it.", path=entry)
    stored = entry
    if path.drive == project.root.drive:
        stored = Path(os.path.relpath(path, project.root)).as_posix()
    return Prd(stored, expansion.text, hash_text(expansion.text), expansion.parts)


def _likely_prds_hint(project: Project) -> str | None:
    found = {path for pattern in _LIKELY_PLACES for path in project.root.glob(pattern)}
    names = sorted(path_from_here(path) for path in found if path.suffix.lower() in _TEXT_SUFFIXES)
    if not names:
        return None
    from planner.core.shell_quotes import quote

    return f"It may be {listing(names)}. Name it, as in `planner start --prd {quote(names[0])}`."


def prd_files(project: Project, metadata: SessionMetadata | None = None) -> list[str]:
    """The PRD and its parts, with any part that is gone though the PRD still names it.

    `metadata` is the newest session's.
    """
    metadata = metadata or project.newest_metadata()
    path = project.prd_path()
    is_lost = not path.exists() and not project.settings.prd
    if is_lost and metadata:
        path = project.path_of(metadata.prd)
    includes = metadata.includes if metadata else ()
    recorded = [name for name in includes if not (project.root / name).exists()]
    if not os.path.lexists(path):  # reading it would search the folder for a hint, and that may be the whole disk
        return [project.name_of(path), *recorded]
    try:
        prd = read_prd(project, path)
    except PlannerError:
        return [project.name_of(path), *recorded]
    tokens = {name: "@" + Path(os.path.relpath(project.root / name, path.parent)).as_posix() for name in recorded}
    return [
        project.name_of(path),
        *prd.parts,
        *(name for name, token in tokens.items() if token in prd.text.replace("@./", "@")),
    ]


def locate_part(project: Project, entry: Path, token: str) -> str | None:
    """Find the file that an include names. Only a Markdown file inside the project can be a part."""
    part = Path(os.path.realpath(entry.parent / token))
    is_markdown = part.suffix.lower() in (".md", ".markdown") and os.path.isfile(part)
    if is_markdown and part.is_relative_to(project.code.root):
        return project.name_of(part)
    return None


def _fenced_lines(project: Project, path: str, text: str) -> list[int]:
    """The lines in code blocks. They are cached, as `next` and the hook cannot afford the Markdown parser."""
    if not may_have_fences(text):
        return []
    entry = CacheEntry(project, f"fences-{fingerprint(path)}", text)
    if (kept := entry.read()) is not None:
        return list(json.loads(kept))
    lines = fenced_lines(text)
    entry.write(json.dumps(lines).encode())
    return lines


def require_settled(prd: Prd) -> None:
    """Refuse a PRD that git left in conflict. One may quote the markers in a code block."""
    if "<<<<<<< " not in prd.text:
        return
    lines, fenced = prd.text.split("\n"), set(fenced_lines(prd.text))
    for number in fenced.intersection(range(len(lines))):
        lines[number] = ""
    refuse_conflict("\n".join(lines), prd.path, "Settle the conflict in the PRD first.")
