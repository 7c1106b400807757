"""The bugs in a report."""

import re

from planner.core.backlog.nodes import contract, numbered_document, parent_node, subtask_node
from planner.core.backlog.tree import Backlog
from planner.core.draft.requirements import estimate, quote, target_title
from planner.core.prd.document import Document, Role, Section
from planner.core.prd.targets import Target, selectors_of

_NUMBERED_BUG = re.compile(r"(?i)(?:bug|issue|defect|finding)[ #-]*[0-9]")
_LIST_OF_BUGS = re.compile(r"(?i)\b(?:bugs|issues|defects|findings|failures|problems|critical|major|minor)\b")
_PART_OF_A_BUG = re.compile(
    r"(?i)(?:steps(?: to reproduce)?|to reproduce|repro\w*|(?:expected|actual|observed)(?: \w+)?"
    r"|environment|description"
    r"|(?:suggested|proposed) fix|logs?|screenshots?|(?:testing )?summary|recommendations|notes|severity"
    r"|impact|(?:tests? |checks? )?pass(?:ed|ing|es)(?: \w+)?|what works|working)\W*"
)
_NOTHING = re.compile(r"(?i)\W*(?:none|no (?:\w+ )?(?:issues|bugs)|n/a)\b")


def find_bugs(report: Document) -> list[Target]:
    """Headings like `Issue 3` if there are any. Otherwise each other section, or each item of a list of bugs."""
    if numbered := [section for section in report.sections if _NUMBERED_BUG.match(section.title)]:
        return [
            Target(section, whole=True) for section in numbered if not set(section.ancestors()).intersection(numbered)
        ]
    top = report.title or report.opening
    sections = report.title.children if report.title else report.roots
    if not sections:
        return _listed(top) or [Target(top, whole=bool(top.level))]
    if not any(map(_may_hold_bugs, sections)):
        return [Target(top if top.level else sections[0], whole=True)]
    return [bug for section in sections for bug in _bugs_in(section)]


def _may_hold_bugs(section: Section) -> bool:
    return section.role is Role.WORK and not _PART_OF_A_BUG.fullmatch(section.name)


def _bugs_in(section: Section) -> list[Target]:
    if not _may_hold_bugs(section):
        return []
    if _LIST_OF_BUGS.search(section.name) and len(section.name.split()) <= 5:
        inner = [bug for child in section.children for bug in _bugs_in(child)] or _listed(section)
        if inner or not section.units or _NOTHING.match(section.units[0].key):
            return inner
    return [Target(section, whole=True)]


def _listed(section: Section) -> list[Target]:
    items = [
        unit
        for unit in section.units
        if unit.kind in ("item", "row") and not unit.checked and not _NOTHING.match(unit.key)
    ]
    is_steps = any(_PART_OF_A_BUG.fullmatch(unit.key) for unit in section.units)
    return [] if is_steps else [Target(section, unit) for unit in items]


def bugfix_backlog(report: Document, bugs: list[Target]) -> Backlog:
    tasks = []
    for bug in bugs:
        title = (
            target_title(bug) if bug.unit or bug.section.level else target_title(Target(bug.section, report.units[0]))
        )
        scope = contract(
            f"Fix this bug:\n{quote(bug.text)}",
            research="From the bug report, which is kept in this bugfix's folder as TEST_RESULTS.md.",
            given="The report below, and the project as it stands.",
            output="The bug is gone, and a test that failed before now passes.",
        )
        subtask = subtask_node(title, scope, points=min(estimate(bug.text), 3), selectors=selectors_of([bug]))
        tasks.append(parent_node(2, title, "", [subtask]))
    title = report.title.display_title if report.title else "Bug report"
    return Backlog(
        numbered_document([parent_node(0, title, "", [parent_node(1, "Fixes", "One task for each bug.", tasks)])])
    )
