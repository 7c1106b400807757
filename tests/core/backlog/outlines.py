"""Backlogs written in one line."""

from planner.core.backlog.nodes import numbered_document, parent_node, subtask_node
from planner.core.backlog.tree import Backlog

TASK, OTHER_TASK = "P1.M1.T1", "P1.M1.T2"
S1, S2, S3, S4 = (f"{TASK}.S{number}" for number in range(1, 5))


def outline(text, **needs):
    """`a b:Complete | c` is two tasks, T1 and T2, and their subtasks. `c="a T1"` gives c two dependencies."""
    tasks = [
        parent_node(2, f"T{number}", "", [_subtask(*word.split(":")) for word in words.split()])
        for number, words in enumerate(text.split("|"), 1)
    ]
    backlog = Backlog(numbered_document([parent_node(0, "P", "", [parent_node(1, "M", "", tasks)])]))
    ids = {item.title: item.id for item in backlog.walk()}
    for title, needed in needs.items():
        backlog.items[ids[title]].node["dependencies"] = [ids.get(name, name) for name in needed.split()]
    return backlog


def _subtask(title, status="Planned"):
    return subtask_node(title, f"Do {title}.", status=status)


def leaf(item_id, title, text=None):
    return subtask_node(title, text or f"Do {title}.") | {"id": item_id}


def named(backlog, title):
    (item,) = [item for item in backlog.walk() if item.title == title]
    return item


def titles(items):
    return " ".join(item.title for item in items)


def drawn(backlog):
    """The outline that would give this backlog."""
    tasks = [item for item in backlog.walk() if item.level == 2]
    words = [[f"{item.title}:{item.status}".removesuffix(":Planned") for item in task.children] for task in tasks]
    return " | ".join(map(" ".join, words)).strip()


def identified(backlog):
    """Each item's identity is its first title."""
    for item in backlog.walk():
        item.identity = item.title
    return backlog
