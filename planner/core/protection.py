"""The files of a session, and the one table of what may not happen to them."""

from typing import NamedTuple

PLAN = "plan"
ANY_SESSION = f"**/{PLAN}/[0-9]*_*"  # as a git pattern, for every plan in a repository
BUGFIX = "bugfix"
OWN_SETTINGS = "planner.toml"  # without it, a plan that inherits would lose its checks
TASKS = "tasks.json"
SNAPSHOT = "prd_snapshot.md"
DELTA_FROM = "delta_from.txt"
DELTA_PRD = "delta_prd.md"
METADATA = "session.json"
HISTORY = "history.jsonl"
BUG_REPORT = "TEST_RESULTS.md"


class Rule(NamedTuple):
    """How a file is protected. Whatever has a rule is never deleted or moved."""

    never_changes: bool = False
    planner_only: bool = False

    @property
    def forbids_writing(self) -> bool:
        return self.never_changes or self.planner_only


class Refusal(NamedTuple):
    message: str
    hint: str


SESSION_FILES = {
    TASKS: Rule(planner_only=True),
    METADATA: Rule(planner_only=True),
    HISTORY: Rule(planner_only=True),
    SNAPSHOT: Rule(never_changes=True),
    DELTA_FROM: Rule(never_changes=True),
    DELTA_PRD: Rule(never_changes=True),
    BUG_REPORT: Rule(),
}
_RULES_IN_LOWER_CASE = {name.lower(): rule for name, rule in SESSION_FILES.items()}
PRD_INDEX = "prd_index.txt"  # another tool's selectors for its snapshot; it is read, and not protected
REPORT = "planner-report.html"  # not protected, but no part of the code either


def rule_for(parts: tuple[str, ...]) -> Rule | None:
    """The rule for a path, given as its parts from the project's root. Letter case is ignored, as most disks do."""
    parts = tuple(part.lower() for part in parts)
    if parts[:1] != (PLAN,):
        return None
    inside = parts[1:]
    if inside[1:2] == (BUGFIX,) and _is_numbered(inside[0]):
        inside = inside[2:]
    if not inside:
        return Rule()
    if not _is_numbered(inside[0]) or len(inside) > 2:
        return None
    if len(inside) == 1:
        return Rule()
    return _RULES_IN_LOWER_CASE.get(inside[1])


def rule_for_path(display_path: str) -> Rule | None:
    return rule_for(tuple(display_path.split("/")))


def _is_numbered(name: str) -> bool:
    number, underscore, _ = name.partition("_")
    return number.isdigit() and bool(underscore)


def rule_table() -> dict[str, list[str]]:
    """The rules in words, for `planner guard` and the manual."""
    return {
        "Never deleted or moved": ["the PRD and its parts", "a session's folder", *SESSION_FILES],
        "Never rewritten": [name for name, rule in SESSION_FILES.items() if rule.never_changes],
        "Written only through planner, by agents": [name for name, rule in SESSION_FILES.items() if rule.planner_only],
        "Never put in .gitignore": [f"{PLAN}/", "the PRD"],
    }


def refusal(display_path: str, kind: str, rule: Rule) -> Refusal:
    """Why a file may not be deleted, written or ignored, and what to do instead."""
    if kind == "ignore":
        return Refusal(
            f"{display_path} must not be ignored by git.",
            "The plan travels with the repository. `planner guard` lists the rules.",
        )
    if kind == "delete":
        return Refusal(
            f"{display_path} is protected: it is never deleted or moved.",
            "Drop work with `planner edit ID --drop`, or start it over with `planner reset`. `planner "
            "restore` mends damage.",
        )
    if rule.planner_only:
        return Refusal(
            f"{display_path} is written only through planner.",
            "Use `planner mark`, `planner add`, `planner edit` or `planner import`. `planner restore` mends damage.",
        )
    message = f"{display_path} never changes."
    if rule_for_path(display_path):
        return Refusal(message, "Edit the PRD and run `planner start`. `planner restore` mends damage.")
    return Refusal(message, "The setting `protect` says so. Ask whoever keeps the settings.")


def session_key_of(display_path: str) -> str:
    """The session that holds a file: `001_14b9dc2a33c7` for `plan/001_14b9dc2a33c7/tasks.json`."""
    return display_path.partition("/")[2].rpartition("/")[0]


def prefix_of_plan(path: str) -> str | None:
    """The folder whose plan holds a path, such as `specs/billing/`. None for a path that is in no session."""
    parts = path.split("/")
    for depth in range(len(parts) - 2):
        if parts[depth] == PLAN and _is_numbered(parts[depth + 1]):
            return "".join(f"{part}/" for part in parts[:depth])
    return None
