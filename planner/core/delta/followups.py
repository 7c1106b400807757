"""The words of the work that a delta adds, and the phase that holds it."""

import re

from planner.core.backlog.nodes import contract, parent_node, shorten
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.worddiff import changed_runs, marked, word_diff
from planner.core.draft.subtask_text import estimate, heading_title, place_of, quote, target_title
from planner.core.fields import Json
from planner.core.first_few import listing
from planner.core.journal.links import FOLLOW_UP, RETIRE, REVIEW, TERM, TextEdit
from planner.core.prd.document import Role
from planner.core.prd.requirement_ids import ids_in
from planner.core.prd.targets import Target
from planner.core.prd.words import figures, plain

_MOST_IDS_NAMED = 12
_LONGEST_SUBJECT = 70
_HEADING_OR_LIST_NUMBER = re.compile(
    r"\A#+ .*|^[ \t]*(?:[-*+] )?[0-9]{1,3}(?:[.)]|(?:\.[0-9]{1,3})+\.?(?= [A-Z])) ", re.M
)
_MILESTONES = {
    REVIEW: ("Review", "What a person must decide."),
    None: ("New requirements", "What the PRD asks for that it did not before."),
    FOLLOW_UP: ("Changed requirements", "Finished work whose requirement has since been edited."),
    RETIRE: ("Removed requirements", "Finished work whose requirement has left the PRD."),
}


def wording_of(work: LinkedSubtask) -> Json:
    """Writes the title and scope of a follow-up, from its link."""
    writers = {FOLLOW_UP: _edit, RETIRE: _retirement, TERM: _replacement, REVIEW: _review}
    title, scope = writers[str(work.kind)](work, listing(work.link.follows, _MOST_IDS_NAMED))
    return {"title": shorten(title), "context_scope": scope}


def points_of(work: LinkedSubtask) -> int:
    segments = [segment for entry in work.pending for segment in word_diff(entry.edit.before, entry.edit.after)]
    if changed := [text for kind, text in segments if kind != "same"]:
        return estimate(" ".join(changed))
    return 2 if work.kind == TERM else 1


def _edit(work: LinkedSubtask, built_by: str) -> tuple[str, str]:
    target = work.pending[0].target if work.pending else work.targets[0]
    if built_by:
        history, given = f"{built_by} finished before this requirement was edited.", f"What {built_by} built."
    else:
        history, given = "No work is linked to this text.", "The project as it stands."
    return f"Update: {_subject(work, target)}{_what_changed(work)}", contract(
        f"Apply this change, in which [-removed-] and {{+added+}} words are marked:\n{quote(_diffs(work))}",
        research=f"{history} It is in the PRD under {place_of(target.section)}.",
        given=given,
        output="The project matches the new wording, and a test or check shows it.",
    )


def _diffs(work: LinkedSubtask) -> str:
    has_several_places = len({entry.target for entry in work.pending}) > 1
    diffs = []
    for entry in work.pending:
        diff = marked(word_diff(entry.edit.before, entry.edit.after))
        if has_several_places:
            diff = f"In “{_feature_of(entry.target)}”:\n{diff}"
        diffs.append(diff)
    return "\n\n".join(diffs)


def _feature_of(target: Target) -> str:
    """Names the feature that a text is of. For a heading such as `Acceptance criteria`, the one above it does."""
    if target.unit:
        return shorten(target_title(target), _LONGEST_SUBJECT)
    section = target.section
    while section.parent and section.role is Role.DETAIL:
        section = section.parent
    return shorten(heading_title(section), _LONGEST_SUBJECT)


def _subject(work: LinkedSubtask, target: Target) -> str:
    if not work.pending:
        return _feature_of(target)
    first, *others = dict.fromkeys(_feature_of(entry.target) for entry in work.pending)
    if target.section.role is Role.CONTEXT:
        cited = list(dict.fromkeys(ids_in(work.pending[0].edit.after)))
        if cited:
            return f"{', '.join(cited[:3])}, after “{first}”"
    if others:
        return f"{first} and {len(others)} more"
    return first


def _what_changed(work: LinkedSubtask) -> str:
    """Quotes, for a title, the first difference with a figure in it, or else the longest."""
    runs = [run for entry in work.pending[:1] for run in changed_runs(*_without_numbering(entry.edit))]
    if not runs:
        return ""
    old, new = map(_excerpt, max(runs, key=_importance))
    if old and new:
        return f" ({old} → {new})"
    if old:
        return f" (drop “{old}”)"
    if new:
        return f" (add “{new}”)"
    return ""


def _importance(run: tuple[str, str]) -> tuple[bool, int]:
    old, new = run
    return figures(old) != figures(new), min(len(old + new), _LONGEST_SUBJECT)


def _excerpt(text: str) -> str:
    without_bullets = re.sub(r"(?m)^\s*(?:[-*+|]|#+|[0-9]+[.)]) (?:\[.\] )?", "", text[:400])
    return shorten(plain(without_bullets).strip(".,;:-* "), 36)


def _without_numbering(edit: TextEdit) -> tuple[str, str]:
    """Takes the heading and the list numbers off both sides of an edit, unless nothing else changed."""
    before, after = (_HEADING_OR_LIST_NUMBER.sub("", text) for text in (edit.before, edit.after))
    if before == after:
        return edit.before, edit.after
    return before, after


def _review(work: LinkedSubtask, built_by: str) -> tuple[str, str]:
    return "Review: most of the PRD's requirements are gone", contract(
        "Decide whether they were meant to go. If so, mark this done. If not, put them back and run `planner start`.",
        research=f"One edit took out the requirements of {built_by or 'most of the work'}.",
        given="The PRD, and this session's delta_prd.md.",
        output="A decision. Until there is one, nothing is offered for retiring.",
    )


def _retirement(work: LinkedSubtask, built_by: str) -> tuple[str, str]:
    removed = "\n\n".join(gone.text for gone in work.link.gone)
    return f"Retire: {work.link.gone[0].title}", contract(
        f"Take out what was built for this text, unless something else still needs it:\n{quote(removed)}",
        research=f"{built_by} finished, and the PRD no longer holds this. If it was only reworded, drop this subtask.",
        given=f"What {built_by} built.",
        output="The code, tests and docs for it are gone, and the rest still passes.",
    )


def _replacement(work: LinkedSubtask, built_by: str) -> tuple[str, str]:
    old, new = work.link.term
    logic = f"Apply [-{old}-]{{+{new}+}} wherever the finished work uses the term: code, tests and docs."
    if work.pending:
        logic += f" The words around it changed too:\n{quote(_diffs(work))}"
    return f"Replace “{old}” with “{new}”", contract(
        logic,
        research=f"The PRD replaced this term throughout after {built_by} finished.",
        given=f"What {built_by} built.",
        output=f"The project says “{new}” wherever the PRD does.",
    )


def new_phase(works: list[LinkedSubtask], session_number: str) -> Json:
    """Puts a delta's work under a milestone for each kind, and a task for each section."""
    grouped: dict[str | None, dict[tuple[str, int], list[Json]]] = {kind: {} for kind in _MILESTONES}
    for work in works:
        kind = FOLLOW_UP if work.kind == TERM else work.kind
        grouped[kind].setdefault(_task_of(work), []).append(work.node)
    milestones = []
    for kind, subtasks in grouped.items():
        tasks = [parent_node(2, title, title, nodes) for (title, _), nodes in subtasks.items()]
        if tasks:
            milestones.append(parent_node(1, *_MILESTONES[kind], tasks))
    title = f"PRD changes in session {session_number}"
    return parent_node(0, title, "The work that the PRD's edits call for.", milestones)


def _task_of(work: LinkedSubtask) -> tuple[str, int]:
    """Returns its task's title, and a line that keeps two sections with one title apart."""
    if work.kind == TERM or not work.targets:
        return work.title, 0
    section = work.targets[0].section
    return heading_title(section), section.line
