"""The words of the work that a delta adds, and the phase that holds it."""

from planner.core.backlog.nodes import contract, parent_node, shorten
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.worddiff import marked, word_diff
from planner.core.draft.wording import estimate, heading_title, place_of, quote, target_title
from planner.core.fields import Json
from planner.core.journal.links import FOLLOW_UP, RETIRE, TERM

_NAMED = 12
_MILESTONES = {
    None: ("New requirements", "What the PRD asks for that it did not before."),
    FOLLOW_UP: ("Changed requirements", "Finished work whose requirement has since been edited."),
    RETIRE: ("Removed requirements", "Finished work whose requirement has left the PRD."),
}


def wording_of(work: LinkedSubtask) -> Json:
    """The title and scope of a follow-up, from its link."""
    followed = work.link.follows
    named = ", ".join(followed[:_NAMED]) + (f" and {len(followed) - _NAMED} more" if len(followed) > _NAMED else "")
    title, scope = {FOLLOW_UP: _edit, RETIRE: _retirement, TERM: _replacement}[str(work.kind)](work, named)
    return {"title": shorten(title), "context_scope": scope}


def points_of(work: LinkedSubtask) -> int:
    segments = [segment for entry in work.pending for segment in word_diff(entry.edit.before, entry.edit.after)]
    if changed := [text for kind, text in segments if kind != "same"]:
        return estimate(" ".join(changed))
    return 2 if work.kind == TERM else 1


def _edit(work: LinkedSubtask, named: str) -> tuple[str, str]:
    target = work.targets[0]
    diffs = "\n\n".join(marked(word_diff(entry.edit.before, entry.edit.after)) for entry in work.pending)
    built = f"{named} finished before this requirement was edited." if named else "No work is linked to this text."
    return f"Update: {target_title(target)}", contract(
        f"Apply this change, in which [-removed-] and {{+added+}} words are marked:\n{quote(diffs)}",
        research=f"{built} It is in the PRD under {place_of(target.section)}.",
        given=f"What {named} built." if named else "The project as it stands.",
        output="The project matches the new wording, and a test or check shows it.",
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
        f"Apply [-{old}-]{{+{new}+}} wherever the finished work uses the term: code, tests and docs.",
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
