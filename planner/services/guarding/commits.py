"""Judging what is staged, or what a range of commits did."""

from collections.abc import Iterator

from planner.core.backlog.file import TasksFile
from planner.core.hashing import seal
from planner.core.journal.ledger import Ledger
from planner.core.journal.lines import decode_journal
from planner.core.journal.records import Record, file_seals, in_causal_order
from planner.core.listing import listing
from planner.core.protection import HISTORY, METADATA, TASKS, Rule, refusal, rule_for
from planner.core.text import decode_lines
from planner.errors import SessionFileError, UsageError
from planner.services.guarding.judging import Guard, Verdict
from planner.store.git import Git, split_names
from planner.store.project import Project
from planner.store.session import parse_metadata

_RESTORE = "Run `planner restore`, and stage the result."


class Changeset:
    """From HEAD to the index, or from where HEAD parted from `since` to HEAD."""

    def __init__(self, project: Project, since: str | None) -> None:
        self._git, self._guard = Git(project), Guard(project)
        self._old, self._new = "HEAD", ""
        if since:
            self._git.require("rev-parse", "--git-dir")
            if not (base := self._git.ask("merge-base", "--end-of-options", since, "HEAD")):
                raise UsageError(
                    f"'{since}' is not a commit that shares history with HEAD.",
                    "Name a branch or commit. In CI, fetch the whole history.",
                )
            self._old, self._new = base.decode().strip(), "HEAD"
        span = [self._old, self._new] if since else ["--cached"]
        listed = split_names(self._git.require("diff", "--name-status", "--no-renames", "--relative", "-z", *span))
        self._changed = dict(zip(listed[1::2], listed[::2], strict=True))

    def verdicts(self) -> Iterator[Verdict]:
        for display_path, status in self._changed.items():
            rule = self._guard.rule(display_path) or (
                Rule() if status == "D" and self._was_plan_file(display_path) else None
            )
            if rule and status in ("D", "T"):
                yield Verdict(display_path, refusal(display_path, "delete", rule)[0], _RESTORE)
            elif rule and status != "U":
                try:
                    yield from self._content(display_path, rule)
                except SessionFileError as error:
                    yield Verdict(display_path, error.message, error.hint)
        if any(display_path.endswith(".gitignore") for display_path in self._changed):
            for hidden in self._git.ignored(self._guard.protected)[:1]:
                yield Verdict(hidden, *refusal(hidden, "ignore", Rule()))

    def _was_plan_file(self, display_path: str) -> bool:
        """The guard goes by the files on disk, and those may all be gone."""
        return bool(rule_for(tuple(display_path.split("/")))) or display_path.lower() in ("prd.md", "spec/spec.md")

    def _content(self, display_path: str, rule: Rule) -> Iterator[Verdict]:
        folder, _, name = display_path.rpartition("/")
        old, new = self._git.file(self._old, display_path), self._git.file(self._new, display_path) or b""
        decoded = decode_journal(self._git.file(self._new, f"{folder}/{HISTORY}") if folder else None)
        journal = in_causal_order(decoded.records)
        if rule.never_changes:
            recorded = file_seals(journal, name)
            if seal(new) not in recorded and (recorded or (old is not None and seal(old) != seal(new))):
                yield Verdict(display_path, refusal(display_path, "write", rule)[0], _RESTORE)
        elif name == METADATA and rule.planner_only:
            parse_metadata(decode_lines(new, display_path), display_path)
        elif name == HISTORY and rule.planner_only:
            kept = {record.id for record in journal}
            if decoded.damaged or any(record.id not in kept for record in decode_journal(old).records):
                yield Verdict(
                    display_path,
                    f"{display_path} only ever grows, and has lost records or gained lines that are none.",
                    _RESTORE,
                )
        elif name == TASKS and rule.planner_only and (lost := _lost_items(TasksFile(new, display_path), old, journal)):
            hint = (
                "`planner restore` brings them back; `planner restore --accept` lets them go. Stage "
                "history.jsonl with it."
            )
            yield Verdict(display_path, f"{display_path} has lost {listing(lost)}.", hint)


def _lost_items(tasks: TasksFile, old: bytes | None, journal: list[Record]) -> list[str]:
    if journal:
        return [
            history.id
            for history in Ledger({"": journal}, tasks.backlog).histories
            if not history.item and (history.present or history.lost)
        ]
    try:
        return (
            [name for name in TasksFile(old, tasks.display_path).backlog.items if name not in tasks.backlog.items]
            if old
            else []
        )
    except SessionFileError:
        return []
