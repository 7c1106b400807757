"""The words that differ between two texts."""

import re
from functools import lru_cache
from itertools import groupby

from planner.core.delta.pairs import align
from planner.core.prd.words import CJK, may_hold_cjk

Segment = tuple[str, str]  # "same", "old" or "new", and the text

_CONTEXT = 10


@lru_cache(maxsize=1024)  # a follow-up's title, scope and points all need it
def word_diff(old: str, new: str) -> list[Segment]:
    """Long unchanged stretches are cut down to the words beside a change."""
    word = rf"\s*(?:[{CJK}]|[^\s{CJK}]+)" if may_hold_cjk(old + new) else r"\s*\S+"
    before, after = re.findall(word, old), re.findall(word, new)
    runs = list(align([token.lstrip() for token in before], [token.lstrip() for token in after]))
    if all(same for same, _, _ in runs) and old != new:
        # Only spacing differs, which counts inside code: show it.
        before, after = ([re.sub(r"[ \t]", "·", token) for token in side] for side in (before, after))
        runs = list(align(before, after))
    segments: list[Segment] = []
    for position, (same, old_run, new_run) in enumerate(_join_close(runs)):
        tokens = after[new_run.start : new_run.stop]
        if same:
            is_last = new_run.stop == len(after) and old_run.stop == len(before)
            keep_start = _CONTEXT if position else 0
            keep_end = 0 if is_last else _CONTEXT
            if len(tokens) > keep_start + keep_end + 4:
                tokens[keep_start : len(tokens) - keep_end] = [" …\n…" if keep_start and keep_end else " …"]
            segments.append(("same", "".join(tokens)))
            continue
        removed, added = "".join(before[old_run.start : old_run.stop]), "".join(tokens)
        first = removed or added
        segments.append(("same", first[: len(first) - len(first.lstrip())]))
        segments += [(kind, text.lstrip()) for kind, text in (("old", removed), ("new", added)) if text]
    return [(kind, text.lstrip() if position == 0 else text) for position, (kind, text) in enumerate(segments) if text]


def _join_close(runs: list[tuple[bool, range, range]]) -> list[tuple[bool, range, range]]:
    """A word or two that two rewritten passages happen to share only makes the diff harder to read."""
    joined: list[tuple[bool, range, range]] = []
    for same, old_run, new_run in runs:
        if not same and len(joined) > 1 and len(joined[-1][1]) <= 2:
            _, old_earlier, new_earlier = joined[-2]
            if min(len(old_earlier) + len(new_earlier), len(old_run) + len(new_run)) > 2:
                del joined[-2:]
                old_run, new_run = range(old_earlier.start, old_run.stop), range(new_earlier.start, new_run.stop)
        joined.append((same, old_run, new_run))
    return joined


def marked(segments: list[Segment]) -> str:
    """As `git diff --word-diff` writes it."""
    marks = {"same": "{}", "old": "[-{}-]", "new": "{{+{}+}}"}
    return "".join(marks[kind].format(text) for kind, text in segments)


def changed_runs(old: str, new: str) -> list[tuple[str, str]]:
    """What each stretch of changed words was, and what it is."""
    runs = []
    for is_same, segments in groupby(word_diff(old, new), key=lambda segment: segment[0] == "same"):
        if not is_same:
            sides = dict(segments)
            runs.append((sides.get("old", ""), sides.get("new", "")))
    return runs
