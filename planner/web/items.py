"""The page of each item: what `show`, `log` and `trace` say of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item
from planner.core.prd.memo import remembered
from planner.errors import PlannerError
from planner.services.load.plan import LoadedSession
from planner.services.results.details import Details, Shown, follow_ups_in
from planner.services.results.next_command import next_command
from planner.services.results.proof import Proofs
from planner.web.earlier_prd_text import BuiltFor, EarlierTexts
from planner.web.events import Event, events_of
from planner.web.kept_diffs import KeptDiff, KeptDiffs
from planner.web.page_index import PageIndex


class Named(NamedTuple):
    id: str
    title: str
    status: str


@dataclass
class Parent:
    id: str
    title: str
    status: str = field(compare=False)  # it is not shown, so a phase that begins has none of its pages drawn again


@dataclass
class ItemPage:
    shown: Shown
    label: str  # its session's
    is_in_prd_view: bool  # its passages are lines of the PRD that the page shows
    parents: list[Parent]
    needs: list[Named]
    needed_by: list[Named]
    follows: list[Named]
    followed_by: list[Named]
    history: list[Event]
    commits: list[tuple[str, str]]  # each with its subject
    begun_by: str | None
    unsure_commits: list[tuple[str, str]]
    built_for: BuiltFor | None
    kept: KeptDiff | None
    next_command: str | None


def item_pages(
    index: PageIndex, shown: LoadedSession, proofs_of: Callable[[LoadedSession], Proofs]
) -> dict[str, ItemPage]:
    pages = {}
    for loaded, items in index.residents.items():
        is_another_tool_s = loaded.session.is_foreign and not loaded.session.owner
        cannot_change = is_another_tool_s and loaded is not shown
        memo = shown.plan.worked_out if cannot_change else {}
        work_out = partial(_pages_in, loaded, items, proofs_of, is_in_prd_view=loaded is shown)
        for page in remembered(memo, ("pages", loaded.session.key, len(items)), work_out):
            pages[page.shown.item.id] = page

    def named(ids: list[str]) -> list[Named]:
        found = (pages.get(index.page_of(name) or "") for name in ids)
        return [_name_of(page) for page in found if page]

    follow_ups = follow_ups_in(shown)  # some follow work that stayed in another tool's session
    for name, page in pages.items():
        later = follow_ups.get(name, page.shown.followed_by)
        if later or page.shown.follows:
            pages[name] = replace(page, follows=named(page.shown.follows), followed_by=named(later))
    return pages


def _name_of(page: ItemPage) -> Named:
    return Named(page.shown.item.id, page.shown.item.title, page.shown.item.status)


def _pages_in(
    loaded: LoadedSession, items: list[Item], proofs_of: Callable[[LoadedSession], Proofs], *, is_in_prd_view: bool
) -> list[ItemPage]:
    details, proofs, events = Details(loaded), proofs_of(loaded), events_of(loaded)
    earlier_texts, kept_diffs = EarlierTexts(loaded), KeptDiffs(loaded.plan.project)
    label, is_writable = loaded.label, _is_writable(loaded)
    names = {item: Named(loaded.id_of(item), item.title, item.status) for item in loaded.backlog.walk()}
    needed_by: dict[Item | None, list[Named]] = {}
    for item, name in names.items():
        for other in dict.fromkeys(map(loaded.backlog.get, item.dependencies)):
            needed_by.setdefault(other, []).append(name)
    pages = []
    for item in items:
        shown, begun_by = details.of(item), loaded.ledger.of(item).begun_by
        shown.proof = proofs.of(item)
        page = ItemPage(
            shown=shown,
            label=label,
            is_in_prd_view=is_in_prd_view,
            parents=[Parent(*names[parent]) for parent in reversed(item.ancestors())],
            needs=[names[other] for other in details.dependencies.of(item)],
            needed_by=needed_by.get(item, []),
            follows=[],
            followed_by=[],
            history=events.get(shown.item.id, []),
            commits=[(commit, proofs.provenance.subject(commit)) for commit in shown.proof.commits],
            begun_by=begun_by.actor if begun_by else None,
            unsure_commits=[(commit, proofs.provenance.subject(commit)) for commit in shown.proof.unsure_commits],
            built_for=earlier_texts.built_for(item),
            kept=None if item.status == COMPLETE else kept_diffs.latest_of(shown.attempt_history),
            next_command=next_command(shown) if is_writable else None,
        )
        pages.append(page)
    return pages


def _is_writable(loaded: LoadedSession) -> bool:
    try:
        loaded.require_writable()
    except PlannerError:
        return False
    return True
