"""The bugs in a report."""

import re
from collections.abc import Iterator

from planner.core.backlog.nodes import contract, numbered_document, parent_node, shorten, subtask_node
from planner.core.backlog.tree import Backlog
from planner.core.draft.subtask_text import estimate, quote, unit_title
from planner.core.prd.attributes import PRIORITY_LISTS, read_field
from planner.core.prd.document import Document, Section
from planner.core.prd.targets import Target, selectors_of
from planner.core.prd.topics import Topic, names
from planner.core.prd.vocabulary import lists_in, lists_of, opens_with
from planner.core.prd.words import plain, without_outline

NUMBERED_BUG = re.compile(r"(?i)\W*(?:bug|issue|defect|finding)[ #-]*[0-9]")
_NOTHING = re.compile(
    r"(?i)\W*(?:(?:none|nothing|n/a)(?: \w+)?\W*$|(?:no|0|zero) (?:\w+ ){0,2}(?:issues|bugs|defects|failures)\b)"
)
_TAGS = re.compile(r"^([^:：]{1,24})[:：]|^(.{1,24}?) [—–-] |[(\[]([^()\[\]]{1,24})[)\]]")
_USUAL_SEVERITY = 2
_LONGEST_LEAD_IN = 400


def find_bugs(report: Document) -> list[Target]:
    """Returns a report's bugs: the worst first, and otherwise in the report's order."""
    return sorted(_reported(report), key=_severity)


def _reported(report: Document) -> list[Target]:
    """Takes the headings like `Issue 3`, if there are any. Otherwise each other section, or each item of a list."""
    if numbered := [section for section in report.sections if NUMBERED_BUG.match(section.title)]:
        outermost = [section for section in numbered if set(section.ancestors()).isdisjoint(numbered)]
        return [Target(section, whole=True) for section in outermost]
    if report.title:
        top, sections = report.title, report.title.children
    else:
        top, sections = report.opening, report.roots
    if any(map(_may_hold_bugs, sections)):
        return [bug for section in sections for bug in _bugs_in(section)]
    if any(is_part_of_a_bug(section.name) for section in sections):
        return [Target(report.title or sections[0], whole=True)]
    if listed := _listed(top):
        return listed
    if sections or _says_all_is_well(top.name):
        return []
    if top.units and _says_all_is_well(top.units[-1].key):
        return []
    return [Target(top, whole=bool(top.level))]


def is_part_of_a_bug(name: str) -> bool:
    return "words.bug_parts" in lists_of(name)


def _says_all_is_well(text: str) -> bool:
    return bool(_NOTHING.match(text)) or "words.no_bug" in lists_of(text)


def _may_hold_bugs(section: Section) -> bool:
    name = section.name
    if is_part_of_a_bug(name) or "words.report_parts" in lists_of(name):
        return False
    is_out_of_scope = len(name.split()) <= 3 and names(name, Topic.EXCLUDED)
    return not is_out_of_scope and not _says_all_is_well(name)


def _bugs_in(section: Section) -> list[Target]:
    if not _may_hold_bugs(section):
        return []
    if _heads_a_list_of_bugs(section):
        inner = [bug for child in section.children for bug in _bugs_in(child)]
        if inner:
            return inner
        if listed := _listed(section):
            return listed
        if not section.units or _says_all_is_well(section.units[0].key):
            return []
    return [Target(section, whole=True)]


def _heads_a_list_of_bugs(section: Section) -> bool:
    names_bugs = "words.bugs" in lists_in(section.name) and len(section.name.split()) <= 5
    return names_bugs and not any(is_part_of_a_bug(child.name) for child in section.children)


def _listed(section: Section) -> list[Target]:
    if any(is_part_of_a_bug(unit.key) for unit in section.units):
        return []  # they are the steps of one bug
    entries = [unit for unit in section.units if unit.kind in ("item", "row") and not unit.under]
    return [Target(section, unit) for unit in entries if not unit.checked and not _says_all_is_well(unit.key)]


def _severity(bug: Target) -> int:
    return next(_severities(bug), _USUAL_SEVERITY)


def _severities(bug: Target) -> Iterator[int]:
    """Yields what the bug says of itself, then what the headings above it say."""
    for line in bug.text.split("\n")[:40]:
        field = read_field(plain(line))
        if field and field.priority is not None:
            yield field.priority
    if bug.unit:
        own, above = plain(bug.unit.key[:200]), [bug.section, *bug.section.ancestors()]
    else:
        own, above = bug.section.name, bug.section.ancestors()
    tags = [tag for match in _TAGS.findall(own) for tag in match] + own.split("|")
    for level, name in enumerate(PRIORITY_LISTS):
        if any(name in lists_of(tag) for tag in tags):
            yield level
    for section in above:
        yield from (level for level, name in enumerate(PRIORITY_LISTS) if opens_with(section.name, name))


def bug_text(bug: Target) -> str:
    """Returns a bug's text. A report with no heading is one bug, even where a passage reads as a requirement."""
    if bug.unit or bug.whole:
        return bug.text
    return bug.section.text


def bugfix_backlog(report: Document, bugs: list[Target]) -> Backlog:
    tasks = []
    for bug in bugs:
        title = _title(report, bug)
        scope = contract(
            f"Fix this bug:\n{quote(bug_text(bug))}",
            research="From the bug report, which is kept in this bugfix's folder as TEST_RESULTS.md.",
            given=f"The project.{_lead_in(report, bug)}",
            output="The bug is gone, and a test that failed before now passes.",
        )
        subtask = subtask_node(title, scope, points=min(estimate(bug.text), 3), selectors=selectors_of([bug]))
        tasks.append(parent_node(2, title, "", [subtask]))
    title = report.title.display_title if report.title else "Bug report"
    return Backlog(
        numbered_document([parent_node(0, title, "", [parent_node(1, "Fixes", "One task for each bug.", tasks)])])
    )


def _lead_in(report: Document, bug: Target) -> str:
    """Quotes the few words above the bugs, such as where they were seen, which hold for each."""
    if not NUMBERED_BUG.match(bug.section.title):
        return ""
    above = bug.section.parent or report.opening
    text = " ".join(unit.key for unit in above.units if unit.kind == "para")
    if not text or len(text) > _LONGEST_LEAD_IN:
        return ""
    return f" The report leads in with: {text}"


def _title(report: Document, bug: Target) -> str:
    if bug.unit:
        return unit_title(bug.unit)
    if not bug.section.level:
        return unit_title(report.units[0])
    return shorten(without_outline(bug.section.display_title))
