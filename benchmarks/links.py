"""How often the first guessed link falls in a section that the real plan named.

Usage: python benchmarks/links.py CORPUS/projects
"""

import re
import sys
from pathlib import Path

from planner import read_tasks
from planner.core.hashes import hash_text
from planner.core.prd.parse import parse
from planner.core.prd.targets import Selectors
from planner.core.prd.words import words
from planner.core.trace.guess import Guesser


def is_trustworthy(session: Path, text: str) -> bool:
    """The snapshot matches both its hash and its index, so the plan's selectors mean what they meant."""
    index = session / "prd_index.txt"
    if hash_text(text) != session.name.partition("_")[2] or not index.exists():
        return False
    indexed = re.findall(r"^\s*(h[1-6]\.[0-9]+) (.*)$", index.read_text("utf-8"), re.M)
    actual = [(section.selector, words(section.title)) for section in parse(text).sections[1:]]
    return [(selector, words(title)) for selector, title in indexed] == actual


def outcomes(project: Path) -> list[bool]:
    found = []
    for session in sorted(project.glob("plan/0*")):
        text = (session / "prd_snapshot.md").read_text("utf-8")
        if is_trustworthy(session, text):
            document = parse(text)
            guesser, selectors = Guesser(document), Selectors(document)
            for item in read_tasks(session).subtasks():
                targets = selectors.resolve_all(item.selectors)
                named = {inner.selector for target in targets if not target.unit for inner in target.section.walk()}
                if named:
                    found.append(not named.isdisjoint(guesser.guess(item)[:1]))
    return found


if __name__ == "__main__":
    results = {project.name: outcomes(project) for project in sorted(Path(sys.argv[1]).iterdir())}
    results["all"] = [hit for hits in results.values() for hit in hits]
    for name, hits in results.items():
        print(f"{name:18} {sum(hits):3} of {len(hits):3}  {sum(hits) / max(len(hits), 1):.1%}")
