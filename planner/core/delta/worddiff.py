"""The words that differ between two texts."""

import re
from functools import lru_cache
from itertools import groupby

from planner.core.delta.pairs import align
from planner.core.prd.words import CJK, may_hold_cjk

Segment = tuple[str, str]  # "same", "old" or "new", and the text
_Run = tuple[bool, range, range]  # as `align` gives it
_CONTEXT = 10


@lru_cache(maxsize=1024)  # a follow-up's title, scope and points all need it
def word_diff(old: str, new: str) -> list[Segment]:
    """Compares two texts word by word. Long unchanged stretches are cut down to the words beside a change."""
    word = rf"\s*(?:[{CJK}]|[^\s{CJK}]+)" if may_hold_cjk(old + new) else r"\s*\S+"
    before, after = re.findall(word, old), re.findall(word, new)
    runs = list(align([token.lstrip() for token in before], [token.lstrip() for token in after]))
    if all(same for same, _, _ in runs) and old != new:
        # Only spacing differs, which counts inside code: show it.
        before, after = ([re.sub(r"[ \t]", "·", token) for token in side] for side in (before, after))
        runs = list(align(before, after))
    runs = _join_close(runs)
    segments: list[Segment] = []
    for position, (same, old_run, new_run) in enumerate(runs):
        old_words, new_words = before[old_run.start : old_run.stop], after[new_run.start : new_run.stop]
        if same:
            segments.append(("same", _context(new_words, is_first=position == 0, is_last=position == len(runs) - 1)))
        else:
            segments += _replacement("".join(old_words), "".join(new_words))
    segments = [(kind, text) for kind, text in segments if text]
    if segments:
        kind, text = segments[0]
        segments[0] = kind, text.lstrip()
    return segments


def _context(words: list[str], *, is_first: bool, is_last: bool) -> str:
    """Keeps of an unchanged stretch only the words that stand beside a change."""
    keep_start = 0 if is_first else _CONTEXT
    keep_end = 0 if is_last else _CONTEXT
    if len(words) <= keep_start + keep_end + 4:
        return "".join(words)
    gap = " …\n…"
    if is_first or is_last:
        gap = " …"
    return "".join([*words[:keep_start], gap, *words[len(words) - keep_end :]])


def _replacement(removed: str, added: str) -> list[Segment]:
    """Returns the space before a change, what it removed and what it added. Any of them may be empty."""
    first = removed or added
    space = first.removesuffix(first.lstrip())
    return [("same", space), ("old", removed.lstrip()), ("new", added.lstrip())]


def _join_close(runs: list[_Run]) -> list[_Run]:
    """Joins two rewritten passages that happen to share a word or two, which only makes the diff harder to read."""
    joined: list[_Run] = []
    for same, old_run, new_run in runs:
        follows_a_short_gap = len(joined) > 1 and len(joined[-1][1]) <= 2
        if not same and follows_a_short_gap:
            _, old_earlier, new_earlier = joined[-2]
            if min(len(old_earlier) + len(new_earlier), len(old_run) + len(new_run)) > 2:
                del joined[-2:]
                old_run, new_run = range(old_earlier.start, old_run.stop), range(new_earlier.start, new_run.stop)
        joined.append((same, old_run, new_run))
    return joined


def marked(segments: list[Segment]) -> str:
    """Writes a diff as `git diff --word-diff` does."""
    marks = {"same": "{}", "old": "[-{}-]", "new": "{{+{}+}}"}
    return "".join(marks[kind].format(text) for kind, text in segments)


def changed_runs(old: str, new: str) -> list[tuple[str, str]]:
    """Returns what each stretch of changed words was, and what it is."""
    runs = []
    for is_same, segments in groupby(word_diff(old, new), key=lambda segment: segment[0] == "same"):
        if not is_same:
            sides = dict(segments)
            runs.append((sides.get("old", ""), sides.get("new", "")))
    return runs
