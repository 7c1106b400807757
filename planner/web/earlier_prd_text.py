"""The text that finished work was built for, where the PRD has been edited since."""

from functools import partial
from typing import NamedTuple

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item
from planner.core.delta.worddiff import Segment, word_diff
from planner.core.prd.memo import remembered
from planner.core.prd.targets import Target, requirements_in
from planner.errors import SessionFileError
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.results.details import Passage, passage


class BuiltFor(NamedTuple):
    label: str  # of the session in which the work was finished
    passages: list[Passage]
    changes: list[Segment]  # from those to the text of today


class EarlierTexts:
    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded, self._links = loaded, SessionLinks(loaded)
        self._session_of = {entry.record.id: entry.session for entry in loaded.ledger.replayed}

    def built_for(self, item: Item) -> BuiltFor | None:
        """None if the work is open, or its text still says the same."""
        if not item.is_subtask or item.status != COMPLETE:
            return None
        history, plan = self._loaded.ledger.of(item), self._loaded.plan
        key = self._session_of[history.finished_by.id] if history.finished_by else history.introduced_in
        if key == self._loaded.session.key or key not in plan.sessions:
            return None
        try:
            targets = remembered(plan.worked_out, ("finished targets", key), partial(self._finished_targets, key))
            now = self._links.work(item).targets
        except SessionFileError:
            return None  # the page has a warning about that file
        then = next((targets[identity] for identity in history.identities if identity in targets), [])
        if not then or _says_the_same(then, now):
            return None
        label = plan.sessions[key].label(plan.names)
        return BuiltFor(label, [passage(target) for target in then], word_diff(_text_of(then), _text_of(now)))

    def _finished_targets(self, key: str) -> dict[str, list[Target]]:
        """The text of each subtask that an earlier session has as Complete, by the subtask's identity."""
        plan = self._loaded.plan
        earlier = plan.view(plan.sessions[key])
        links, facts = SessionLinks(earlier), earlier.identify()
        finished = [item for item in earlier.backlog.subtasks() if item.status == COMPLETE]
        return {facts[item].identities[0]: links.work(item).targets for item in finished}


def _says_the_same(then: list[Target], now: list[Target]) -> bool:
    return _wordings(then) == _wordings(now)


def _wordings(targets: list[Target]) -> set[str]:
    return {target.wording for target in requirements_in(targets)}


def _text_of(targets: list[Target]) -> str:
    return "\n\n".join(target.text for target in targets)
