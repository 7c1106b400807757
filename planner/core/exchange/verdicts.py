"""A reviewer's answer: its schema, and what must hold of it."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from pydantic import BaseModel, ConfigDict, ValidationError

from planner.core.fields import Json
from planner.core.journal.evidence import Verdict
from planner.core.prd.requirement_ids import canonical_label
from planner.errors import PlannerError

BAD_ANSWER = "invalid-review"
_LONGEST_REASON, _MOST_EVIDENCE, _MOST_TRIES = 2000, 40, 20
_OPENING = re.compile(r'\{\s*"(?:verdicts|needs_no_test)"')


def _closed(properties: Json) -> Json:
    """Makes an object's schema that has all of its keys and no others, as Codex demands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_VERDICT = {
    "requirement": {"type": "string"},
    "met": {"type": ["boolean", "null"]},
    "evidence": {"type": "array", "items": {"type": "string"}},
    "reason": {"type": "string"},
}
SCHEMA = _closed({"verdicts": {"type": "array", "items": _closed(_VERDICT)}, "needs_no_test": {"type": "boolean"}})


class _Given(BaseModel):
    model_config = ConfigDict(strict=True)

    met: bool | None
    evidence: list[str] | None = None
    reason: str | None = None


class ReviewAnswer:
    def __init__(self, text: str) -> None:
        """Reads the answer. Its JSON may stand among other words, or in a code block."""
        document = _last_answer_in(text)
        self.needs_no_test = document.get("needs_no_test") is True
        self._entries: dict[str, list[Json]] = {}
        for entry in document["verdicts"]:
            if isinstance(entry, dict):
                self._entries.setdefault(canonical_label(str(entry.get("requirement")).strip()), []).append(entry)

    def names(self, key: str) -> bool:
        return canonical_label(key) in self._entries

    def verdicts(self, keys: Sequence[str], fault_in: Callable[[str], str | None]) -> list[Verdict]:
        """Returns one for each key, or raises all that is wrong. `fault_in` says why a reference is no evidence."""
        verdicts, problems = [], []
        for key in keys:
            try:
                verdict = self._verdict_on(key)
            except ValueError as error:
                problems.append(f"{key}: {error}")
                continue
            verdicts.append(verdict)
            problems += [f"{key}: {fault}" for fault in map(fault_in, verdict.evidence) if fault]
        if problems:
            raise _refusal(problems)
        return verdicts

    def _verdict_on(self, key: str) -> Verdict:
        entries = self._entries.get(canonical_label(key))
        if not entries:
            raise ValueError("it has no verdict.")
        if any(entry.get("met") != entries[0].get("met") for entry in entries):
            raise ValueError("it has verdicts that disagree.")
        try:
            given = _Given.model_validate(entries[0])
        except ValidationError:
            raise ValueError(
                "`met` must be true, false or null, `evidence` a list of texts, and `reason` text."
            ) from None
        evidence = [reference.strip() for reference in given.evidence or () if reference.strip()]
        if given.met and not evidence:
            raise ValueError("a verdict of met needs evidence.")
        if len(evidence) > _MOST_EVIDENCE:
            raise ValueError(f"give {_MOST_EVIDENCE} pieces of evidence at most.")
        return Verdict(key, given.met, evidence, (given.reason or "").strip()[:_LONGEST_REASON])


def _last_answer_in(text: str) -> Json:
    starts = [0, *(found.start() for found in _OPENING.finditer(text))]
    for start in reversed(starts[-_MOST_TRIES:]):
        with suppress(ValueError, RecursionError):
            document = json.JSONDecoder().raw_decode(text[start:].lstrip())[0]
            if isinstance(document, dict) and isinstance(document.get("verdicts"), list):
                return document
    raise _refusal(['It holds no whole JSON object with a list called "verdicts".'])


def _refusal(problems: list[str]) -> PlannerError:
    listed = "\n".join(f"- {problem}" for problem in problems[:50])
    hint = "Nothing was recorded. Correct all of these, and give the whole answer again."
    return PlannerError(BAD_ANSWER, f"The answer cannot be taken:\n{listed}", hint)
