"""The words of a drafted subtask."""

import re

from planner.core.backlog.nodes import contract, shorten
from planner.core.fields import Json
from planner.core.hashes import fingerprint
from planner.core.prd.attributes import split_attributes
from planner.core.prd.document import Role, Section, Unit
from planner.core.prd.shape import headers_of, is_story
from planner.core.prd.targets import Target, prose_text
from planner.core.prd.unit_tags import is_later_part
from planner.core.prd.words import plain, without_outline, words

_QUOTE_LIMIT = 12000
_SHORTEST_SENTENCE = 15
_SENTENCE_END = re.compile(r"[.!?](?= [A-Z])|。")
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]{1,2}|[A-Za-z]|Prof|etc|vs|incl|approx)\.$")  # `Dr.`, `e.g.` and the like
_POINTS = ((20, 1), (80, 2), (250, 3), (600, 5))


def quote(text: str) -> str:
    if len(text) > _QUOTE_LIMIT:
        head = text[:_QUOTE_LIMIT]
        text = f"{head.rpartition(chr(10))[0] or head}\n[… `planner show` prints the rest.]"
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def estimate(text: str) -> int:
    """Gives points by length. They are a start, for a person to correct."""
    length = len(words(text[:20000]))
    return next((points for limit, points in _POINTS if length <= limit), 8)


def place_of(section: Section) -> str:
    above = [ancestor for ancestor in section.ancestors() if ancestor.parent or ancestor.level > 1]
    return " > ".join(f"“{heading_title(part)}”" for part in [*reversed(above), section])


def heading_title(section: Section) -> str:
    title = split_attributes(without_outline(section.display_title))[0]
    return shorten(re.sub(r" \((?:mandatory|optional|include if .*)\)$", "", title))


def unit_title(unit: Unit) -> str:
    """Returns a requirement's id and opening sentence. A story is named by its wish, without its reason."""
    opening = unit.headline or plain(unit.key[:2000])
    if is_story(unit):
        opening = re.split(r",? so that ", opening, maxsplit=1)[0]
    text = _first_sentence(opening).rstrip(".:。： ") or unit.key
    if unit.label:
        text = f"{unit.label}: {text}"
    return shorten(text, 140)


def _first_sentence(text: str) -> str:
    for stop in _SENTENCE_END.finditer(text, _SHORTEST_SENTENCE):
        sentence = text[: stop.end()]
        if not _ABBREVIATION.search(sentence):
            return sentence
    return text


def target_title(target: Target) -> str:
    return unit_title(target.unit) if target.unit else heading_title(target.section)


def work_text(target: Target) -> str:
    """Returns its text without the asides, exclusions and facts about the document in the same section."""
    if target.unit or target.whole:
        return target.text
    if target.section.role is Role.CONTEXT:
        return target.text
    wanted = [unit for unit in target.section.prose if unit.role not in (Role.CONTEXT, Role.EXCLUDED)]
    return prose_text(target.section, [unit for unit in wanted if not is_later_part(unit)])


def _header_of(target: Target) -> str:
    """Returns the header for a table's row, which means little without the names of its columns."""
    if not target.unit or target.unit.kind != "row":
        return ""
    headers = headers_of(target.unit)
    return f"{headers[0].text}\n" if headers else ""


def scope_of(targets: list[Target]) -> str:
    quoted = quote("\n\n".join(_header_of(target) + work_text(target) for target in targets))
    return contract(
        f"Build this:\n{quoted}",
        research=f"PRD, {place_of(targets[0].section)}.",
        given="The project.",
        output="It works, and a test shows it.",
    )


def wording_fingerprints(node: Json) -> dict[str, str]:
    """Returns fingerprints of a subtask's title and scope, which later show whether a person has changed them."""
    return {key: fingerprint(node[key]) for key in ("title", "context_scope")}
