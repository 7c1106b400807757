"""Statuses: how they are spelled, and how a parent's follows from its children's."""

from collections.abc import Iterable

from planner.errors import UsageError

PLANNED = "Planned"
IMPLEMENTING = "Implementing"
COMPLETE = "Complete"
FAILED = "Failed"
OBSOLETE = "Obsolete"
STATUSES = (PLANNED, "Researching", "Ready", IMPLEMENTING, COMPLETE, FAILED, OBSOLETE)
IN_PROGRESS = ("Researching", IMPLEMENTING)
STEPS = ("plan", "estimate", "prepare", "execute", "save")
CLOSED = (COMPLETE, OBSOLETE)

_SYNONYMS = {
    PLANNED: "todo pending open new notstarted",
    IMPLEMENTING: "retrying inprogress wip doing started active working",
    COMPLETE: "done completed finished",
    FAILED: "failure error",
    OBSOLETE: "cancelled canceled dropped wontdo",
}
_SPELLINGS = {status.lower(): status for status in STATUSES}
_SPELLINGS |= {word: status for status, words in _SYNONYMS.items() for word in words.split()}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def read_status(stored: str) -> str:
    """The status that a file means. An unknown one is kept as it is."""
    if stored in STATUSES:
        return stored
    return _SPELLINGS.get(_letters(stored), stored)


def parse_status(typed: str) -> str:
    """The status that a user means: any letter case, a synonym or a unique prefix."""
    letters = _letters(typed)
    if letters in _SPELLINGS:
        return _SPELLINGS[letters]
    matches = [status for status in STATUSES if letters and status.lower().startswith(letters)]
    if len(matches) == 1:
        return matches[0]
    problem = f"could be {' or '.join(matches)}" if matches else "is not a status"
    hint = f"Use one of: {', '.join(STATUSES)}, blocked, deferred."
    raise UsageError(f"'{typed}' {problem}.", hint, code="unknown-status")


def parent_status(children: Iterable[str]) -> str:
    """The status of a parent that has at least one child."""
    live = set(children) - {OBSOLETE}
    if not live:
        return OBSOLETE
    if live in ({COMPLETE}, {PLANNED}):
        return live.pop()
    return FAILED if FAILED in live else IMPLEMENTING
