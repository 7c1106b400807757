"""How well planner reads labelled PRDs: its first drafts, and the work that real edits make.

Usage: python -m benchmarks.reading CORPUS/prds [--drafts] [--verbose] [--first]

Each folder holds a PRD's revisions and labels.json. The rules run in this process, and no plan is written.
"""

import argparse
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from planner.core.backlog.status import COMPLETE, OBSOLETE
from planner.core.delta.changes import Comparison
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.matches import Matching
from planner.core.delta.plan import plan_delta
from planner.core.draft.outline import draft_backlog
from planner.core.prd.document import Document
from planner.core.prd.parse import parse

MOST_IN_ONE_SUBTASK = 3  # a subtask that quotes more labelled requirements has planned none of them


class Finding(NamedTuple):
    prd: str
    measure: str
    holds: bool
    subject: str


def read(path: Path) -> Document:
    return parse(path.read_text(encoding="utf-8-sig"))


def without_spaces(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def judge_draft(folder: Path, labels: dict) -> Iterator[Finding]:
    subtasks = list(draft_backlog(read(folder / labels["file"]))[0].subtasks())
    texts = {item.id: without_spaces(item.node["title"] + item.node["context_scope"]) for item in subtasks}
    finished = {item.id for item in subtasks if item.status == COMPLETE}

    def quoters(*phrases: str) -> set[str]:
        wanted = [without_spaces(phrase) for phrase in phrases]
        return {item for item, text in texts.items() if any(phrase in text for phrase in wanted)}

    load = Counter(item for phrase in labels["work"] for item in quoters(phrase))
    for phrase in labels["work"]:
        is_planned = any(load[item] <= MOST_IN_ONE_SUBTASK for item in quoters(phrase))
        subject = f"{phrase} (in {', '.join(sorted(quoters(phrase))) or 'no subtask'})"
        yield Finding(folder.name, "requirements planned", is_planned, subject)
    for phrase in labels["not_work"]:
        yield Finding(folder.name, "other text left out", not quoters(phrase), phrase)
    for group in labels["same"]:
        yield Finding(folder.name, "repeats planned once", len(quoters(*group)) == 1, " = ".join(group))
    for phrase in labels["done"]:
        yield Finding(folder.name, "done marks read", bool(quoters(phrase) & finished), phrase)
    least, most = labels["size"]
    subject = f"{len(subtasks)} subtasks, not {least}-{most}"
    yield Finding(folder.name, "drafts of a sensible size", least <= len(subtasks) <= most, subject)


def work_made(old: Document, new: Document) -> int:
    """How many subtasks an edit opens, once all of the old revision has been built."""
    backlog, drafted = draft_backlog(old)
    works = []
    for item in backlog.subtasks():
        item.node["status"] = COMPLETE
        works.append(LinkedSubtask(item.node, drafted[item.id].link(item.node), drafted[item.id].targets, item))
    plan_delta(backlog, works, Comparison(Matching(old, new)), "002").apply(backlog)
    return sum(item.status not in (COMPLETE, OBSOLETE) for item in backlog.subtasks())


def judge_edit(folder: Path, edit: dict) -> Iterator[Finding]:
    made = work_made(read(folder / edit["old"]), read(folder / edit["new"]))
    least, most = edit["deserved"]
    subject = f"{edit['old']} to {edit['new']}: {made} subtasks, not {least}-{most} ({edit['why']})"
    yield Finding(folder.name, "edits with the work they deserve", least <= made <= most, subject)
    if most == 0:
        yield Finding(folder.name, "editorial edits with no work", made == 0, subject)
    if least > 0:
        yield Finding(folder.name, "real edits with some work", made > 0, subject)


def labelled(corpus: Path) -> list[tuple[Path, dict]]:
    return [(path.parent, json.loads(path.read_bytes())) for path in sorted(corpus.rglob("labels.json"))]


def judge(corpus: Path, *, with_edits: bool = True) -> list[Finding]:
    findings: list[Finding] = []
    for folder, labels in labelled(corpus):
        if labels.get("draft"):
            findings += judge_draft(folder, labels["draft"])
        if with_edits:
            for edit in labels.get("edits", ()):
                findings += judge_edit(folder, edit)
    return findings


def scores(findings: list[Finding]) -> Counter[str]:
    return Counter(finding.measure for finding in findings if finding.holds)


def print_first_subtasks(corpus: Path) -> None:
    for folder, labels in labelled(corpus):
        if labels.get("draft"):
            backlog, drafted = draft_backlog(read(folder / labels["draft"]["file"]))
            waiting = [item for item in backlog.subtasks() if item.status != COMPLETE and not item.dependencies]
            first = min(waiting, key=lambda item: drafted[item.id].rank.key, default=None)
            print(f"{folder.name}: {first.node['title'] if first else 'nothing is open'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--drafts", action="store_true", help="score no edits")
    parser.add_argument("--verbose", action="store_true", help="list every miss")
    parser.add_argument("--first", action="store_true", help="print the first open subtask of each draft")
    options = parser.parse_args()
    if options.first:
        print_first_subtasks(options.corpus)
        return
    findings = judge(options.corpus, with_edits=not options.drafts)
    if options.verbose:
        for finding in findings:
            if not finding.holds:
                print(f"{finding.prd}: {finding.measure}: {finding.subject}")
    right = scores(findings)
    for measure, count in Counter(finding.measure for finding in findings).items():
        print(f"{measure:34} {right[measure]:4} of {count:<4} {right[measure] / count:.0%}")


if __name__ == "__main__":
    main()
