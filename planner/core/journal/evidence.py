"""What the journal keeps of the evidence beyond the checks: a subtask's tests, and a reviewer's verdicts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from planner.core.fields import Fields, Json, without_empty

CHECKS, TESTS, REVIEW = "checks", "tests", "review"


class Tested(NamedTuple):
    tests: Sequence[str] = ()  # those that pass with the work, and did not before
    lost: Sequence[str] = ()  # those that passed before, and are now gone or skipped
    need_the_code: bool = False  # whether a test was seen not to pass without the rest of the work
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "Tested":
        fields = Fields(value)
        return cls(fields.texts("tests"), fields.texts("lost"), fields.flag("need_the_code"), fields.unknown)

    def to_json(self) -> Json:
        known = {"tests": self.tests, "lost": self.lost, "need_the_code": self.need_the_code}
        return {**without_empty(known), **self.unknown}


class Verdict(NamedTuple):
    requirement: str  # its key
    met: bool | None  # None if the code cannot show it
    evidence: Sequence[str] = ()
    reason: str = ""
    wording: str = ""  # a fingerprint of the text that was judged
    is_own: bool = True  # false for a rule, in the review of a subtask that only has to keep it
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "Verdict":
        fields = Fields(value)
        return cls(
            requirement=fields.required("requirement", str),
            met=fields.optional("met", bool),
            evidence=fields.texts("evidence"),
            reason=fields.text("reason"),
            wording=fields.text("wording"),
            is_own=not fields.flag("only_kept"),
            unknown=fields.unknown,
        )

    def to_json(self) -> Json:
        rest = {"evidence": self.evidence, "reason": self.reason, "wording": self.wording, "only_kept": not self.is_own}
        return {"requirement": self.requirement, "met": self.met, **without_empty(rest), **self.unknown}


class Review(NamedTuple):
    """One answer of a reviewer. It is about the record's item or, if that names none, about the product."""

    by: str
    verdicts: Sequence[Verdict]
    trees: Sequence[str] = ()  # the code that was judged, and then any whose review this one completes
    needs_no_test: bool = False
    source: str = ""  # for open work, a fingerprint of that code without the caches that tools leave
    unknown: Mapping[str, Any] = {}

    @property
    def confirms(self) -> bool:
        """Whether it found the subtask's own requirements met, and no rule broken."""
        return all(_is_good_enough(verdict) for verdict in self.verdicts)

    def with_reasons(self, rewrite: Callable[[str], str]) -> "Review":
        return self._replace(verdicts=[own._replace(reason=rewrite(own.reason)) for own in self.verdicts])

    @classmethod
    def from_json(cls, value: object) -> "Review":
        fields = Fields(value)
        by, verdicts = fields.text("by"), fields.each("verdicts", Verdict.from_json)
        return cls(
            by, verdicts, fields.texts("trees"), fields.flag("needs_no_test"), fields.text("source"), fields.unknown
        )

    def to_json(self) -> Json:
        rest = without_empty({"trees": self.trees, "needs_no_test": self.needs_no_test, "source": self.source})
        return {"by": self.by, "verdicts": [verdict.to_json() for verdict in self.verdicts], **rest, **self.unknown}


def _is_good_enough(verdict: Verdict) -> bool:
    """A rule that the work only has to keep need not be shown in its code."""
    if verdict.met is None:
        return not verdict.is_own
    return verdict.met


def evidence_in_words(kinds: Sequence[str]) -> str:
    """Says what these kinds of evidence showed, and no more."""
    words = {CHECKS: "its checks passed", TESTS: "its tests need its code", REVIEW: "a reviewer found it met"}
    said = [words[kind] for kind in kinds]
    if len(said) < 2:
        return "".join(said)
    return f"{', '.join(said[:-1])}, and {said[-1]}"
