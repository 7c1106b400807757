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

_NAMED, _SUBJECT = 12, 70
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
    """The title and scope of a follow-up, from its link."""
    named = listing(work.link.follows, _NAMED)
    title, scope = {FOLLOW_UP: _edit, RETIRE: _retirement, TERM: _replacement, REVIEW: _review}[str(work.kind)](
        work, named
    )
    return {"title": shorten(title), "context_scope": scope}


def points_of(work: LinkedSubtask) -> int:
    segments = [segment for entry in work.pending for segment in word_diff(entry.edit.before, entry.edit.after)]
    if changed := [text for kind, text in segments if kind != "same"]:
        return estimate(" ".join(changed))
    return 2 if work.kind == TERM else 1


def _edit(work: LinkedSubtask, named: str) -> tuple[str, str]:
    target = work.pending[0].target if work.pending else work.targets[0]
    built = f"{named} finished before this requirement was edited." if named else "No work is linked to this text."
    return f"Update: {_subject(work, target)}{_what_changed(work)}", contract(
        f"Apply this change, in which [-removed-] and {{+added+}} words are marked:\n{quote(_diffs(work))}",
        research=f"{built} It is in the PRD under {place_of(target.section)}.",
        given=f"What {named} built." if named else "The project as it stands.",
        output="The project matches the new wording, and a test or check shows it.",
    )


def _diffs(work: LinkedSubtask) -> str:
    has_places = len({entry.target for entry in work.pending}) > 1
    return "\n\n".join(
        (f"In “{_feature_of(entry.target)}”:\n" if has_places else "")
        + marked(word_diff(entry.edit.before, entry.edit.after))
        for entry in work.pending
    )


def _feature_of(target: Target) -> str:
    """A heading such as `Acceptance criteria` names no feature. The one above it does."""
    section = target.section
    while not target.unit and section.parent and section.role is Role.DETAIL:
        section = section.parent
    return shorten(target_title(target) if target.unit else heading_title(section), _SUBJECT)


def _subject(work: LinkedSubtask, target: Target) -> str:
    features = list(dict.fromkeys(_feature_of(entry.target) for entry in work.pending)) or [_feature_of(target)]
    if target.section.role is Role.CONTEXT and work.pending and (cited := ids_in(work.pending[0].edit.after)):
        return f"{', '.join(list(dict.fromkeys(cited))[:3])}, after “{features[0]}”"
    return features[0] if len(features) == 1 else f"{features[0]} and {len(features) - 1} more"


def _what_changed(work: LinkedSubtask) -> str:
    """The first difference with a figure in it, or else the longest."""
    runs = [run for entry in work.pending[:1] for run in changed_runs(*_without_numbering(entry.edit))]
    if not runs:
        return ""
    old, new = max(runs, key=lambda run: (figures(run[0]) != figures(run[1]), min(len(run[0] + run[1]), _SUBJECT)))
    old, new = (
        shorten(plain(re.sub(r"(?m)^\s*(?:[-*+|]|#+|[0-9]+[.)]) (?:\[.\] )?", "", side[:400])).strip(".,;:-* "), 36)
        for side in (old, new)
    )
    if old and new:
        return f" ({old} → {new})"
    if old:
        return f" (drop “{old}”)"
    return f" (add “{new}”)" if new else ""


def _without_numbering(edit: TextEdit) -> tuple[str, str]:
    """A new heading, or a new number in a list, is not the news if the text changed too."""
    before, after = (_HEADING_OR_LIST_NUMBER.sub("", text) for text in (edit.before, edit.after))
    return (before, after) if before != after else (edit.before, edit.after)


def _review(work: LinkedSubtask, named: str) -> tuple[str, str]:
    return "Review: most of the PRD's requirements are gone", contract(
        "Decide whether they were meant to go. If so, mark this done. If not, put them back and run `planner start`.",
        research=f"One edit took out the requirements of {named or 'most of the work'}.",
        given="The PRD, and this session's delta_prd.md.",
        output="A decision. Until there is one, nothing is offered for retiring.",
    )


def _retirement(work: LinkedSubtask, named: str) -> tuple[str, str]:
    removed = "\n\n".join(gone.text for gone in work.link.gone)
    return f"Retire: {work.link.gone[0].title}", contract(
        f"Take out what was built for this text, unless something else still needs it:\n{quote(removed)}",
        research=f"{named} finished, and the PRD no longer holds this. If it was only reworded, drop this subtask.",
        given=f"What {named} built.",
        output="The code, tests and docs for it are gone, and the rest still passes.",
    )


def _replacement(work: LinkedSubtask, named: str) -> tuple[str, str]:
    old, new = work.link.term
    return f"Replace “{old}” with “{new}”", contract(
        f"Apply [-{old}-]{{+{new}+}} wherever the finished work uses the term: code, tests and docs."
        + (f" The words around it changed too:\n{quote(_diffs(work))}" if work.pending else ""),
        research=f"The PRD replaced this term throughout after {named} finished.",
        given=f"What {named} built.",
        output=f"The project says “{new}” wherever the PRD does.",
    )


def new_phase(works: list[LinkedSubtask], session_number: str) -> Json:
    tasks: dict[str | None, dict[tuple[str, int], list[Json]]] = {kind: {} for kind in _MILESTONES}
    for work in works:
        section = work.targets[0].section if work.targets and work.kind != TERM else None
        task = (heading_title(section), section.line) if section else (work.title, 0)
        tasks[FOLLOW_UP if work.kind == TERM else work.kind].setdefault(task, []).append(work.node)
    milestones = [
        parent_node(
            1, *_MILESTONES[kind], [parent_node(2, title, title, nodes) for (title, _), nodes in grouped.items()]
        )
        for kind, grouped in tasks.items()
        if grouped
    ]
    return parent_node(
        0, f"PRD changes in session {session_number}", "The work that the PRD's edits call for.", milestones
    )
