"""The notes and questions that a brief passes on, each in one place."""

from collections.abc import Iterable
from typing import NamedTuple

from planner.core.backlog.dependencies import Dependencies
from planner.core.backlog.scope_text import output_of
from planner.core.backlog.tree import Item
from planner.core.budget import BriefPart
from planner.core.journal.history import Question
from planner.core.journal.notes import Note, read_notes
from planner.services.load.plan import LoadedSession
from planner.services.proof.clauses import Clauses

_ALL_NOTES = "planner note --list"
_LONGEST_OUTPUT = 600


class _Lesson(NamedTuple):
    note: Note
    question: Question | None  # if the note is the answer to one

    @property
    def line(self) -> str:
        note = self.note
        about = ", ".join(note.items[:3] or [note.actor])
        if note.kind == "decision":
            about = f"decision, {about}"
        if self.question:
            return f"- Question: {' '.join(self.question.asked)}\n  Answer: {note.text} ({about})"
        return f"- {note.text} ({about})"


class Lessons:
    """Shares the notes out among the parts of a brief. Each part takes its own from those that are left."""

    def __init__(self, loaded: LoadedSession, item: Item | None, *, is_for_a_builder: bool) -> None:
        """Whoever judges the work is not given what builders said of theirs."""
        self._loaded, self._item = loaded, item
        sources = {source.session.key: source for source in (*loaded.plan.readable_bugfixes([]), *loaded.with_main())}
        lessons = [lesson for source in sources.values() for lesson in _lessons_in(source)]
        self._left = sorted(lessons, key=lambda lesson: lesson.note.time)[::-1]
        if item:  # its own questions have a part of their own
            self._left = [own for own in self._left if not (own.question and loaded.id_of(item) in own.note.items)]
        if not is_for_a_builder:
            self._left = [own for own in self._left if _is_for_everyone(own.note) or own.note.priority != "normal"]

    def parts(self) -> dict[str, BriefPart]:
        """The parts that hold notes. In each the most related come first, and then the newest."""
        critical = _lines(self._take(own for own in self._left if own.note.priority == "critical"))
        high = _lines(self._take(own for own in self._left if own.note.priority == "high"))
        own = followed = produced = []
        if self._item:
            own = _lines(self._take_on(map(self._loaded.id_of, (self._item, *self._item.ancestors()))))
            self._left = [lesson for lesson in self._left if _is_for_others(lesson.note)]
            produced = self._produced(self._item)
            followed = _lines(self._take_on(self._followed(self._item)))
        others = sorted(
            (lesson for lesson in self._left if _is_for_others(lesson.note)),
            key=lambda lesson: not _is_for_everyone(lesson.note),
        )
        return {
            "critical": BriefPart("Critical notes", "\n".join(critical), _ALL_NOTES),
            "own": BriefPart.listing("Notes on this work", own, _ALL_NOTES),
            "produced": BriefPart.listing("What its dependencies produced", produced, "planner show ID"),
            "followed": BriefPart.listing("Notes on the work that it follows", followed, _ALL_NOTES),
            "high": BriefPart.listing("High notes", high, _ALL_NOTES),
            "normal": BriefPart.listing("Notes from other work", _lines(others), _ALL_NOTES),
        }

    def _take(self, lessons: Iterable[_Lesson]) -> list[_Lesson]:
        taken = {lesson.note.id: lesson for lesson in lessons}
        self._left = [lesson for lesson in self._left if lesson.note.id not in taken]
        return list(taken.values())

    def _take_on(self, ids: Iterable[str]) -> list[_Lesson]:
        wanted = set(ids)
        return self._take(lesson for lesson in self._left if not wanted.isdisjoint(lesson.note.items))

    def _produced(self, item: Item) -> list[str]:
        """What the dependencies made, the nearest first. One that is not direct is named only if it has notes."""
        dependencies = Dependencies(self._loaded.backlog)
        direct = list(dependencies.of(item))
        reached, seen = list(direct), {item, *direct}
        for needed in reached:
            further = [other for other in dependencies.of(needed) if other not in seen]
            seen.update(further)
            reached += further
        places = {self._loaded.id_of(needed): place for place, needed in enumerate(reached)}
        noted: dict[int, list[_Lesson]] = {}
        for lesson in self._take_on(places):
            noted.setdefault(min(places[name] for name in lesson.note.items if name in places), []).append(lesson)
        lines = []
        for place, needed in enumerate(reached):
            if place < len(direct):
                lines.append(self._dependency_line(needed, has_notes=place in noted))
            lines += _lines(noted.get(place, []))
        return lines

    def _dependency_line(self, needed: Item, *, has_notes: bool) -> str:
        named = f"- {self._loaded.id_of(needed)} {needed.title} ({needed.status})"
        output = output_of(needed.text)[:_LONGEST_OUTPUT]
        if has_notes or not output:
            return named
        return f"{named}: {output}"

    def _followed(self, item: Item) -> list[str]:
        """The ids of the work that a subtask follows. For a bug, that is the work on the requirements that it cites."""
        loaded = self._loaded
        link = loaded.own_ledger.of(item).link
        if link.cites:
            clauses = Clauses(loaded)
            return [clauses.main.backlog.full_id(work.id) for own in clauses.of(loaded, item) for work in own.works]
        return [loaded.backlog.full_id(name) for name in link.follows]


def _lessons_in(source: LoadedSession) -> list[_Lesson]:
    """A session's live notes, oldest first. Why work was put on hold is no lesson, until it has an answer."""
    ledger = source.ledger
    held: set[str] = set()
    answered: dict[str, Question] = {}
    for history in ledger.histories:
        held.update(history.hold_reasons)
        answered |= {question.answered_by.id: question for question in history.questions if question.answered_by}
    lessons = []
    for note in read_notes(ledger, source.backlog):
        if note.retired:
            continue
        is_a_reason_to_hold = note.items and note.text in held
        if note.id in answered or not is_a_reason_to_hold:
            lessons.append(_Lesson(note, answered.get(note.id)))
    return lessons


def _is_for_everyone(note: Note) -> bool:
    return note.kind == "decision" or not note.items


def _is_for_others(note: Note) -> bool:
    """Whether a note may help with other work. A checkpoint only says how far one subtask got."""
    return note.kind != "checkpoint" or not note.items


def _lines(lessons: Iterable[_Lesson]) -> list[str]:
    """Make a line of each lesson. What was noted again, as by each attempt, is said once."""
    first: dict[tuple[str, object], _Lesson] = {}
    for lesson in lessons:
        first.setdefault((lesson.note.text, lesson.question and lesson.question.asked), lesson)
    return [lesson.line for lesson in first.values()]
