"""What a tool call does to one path."""

import re

DELETE, WRITE, DISCARD, CLEAN = "delete", "write", "discard", "clean"
ACCEPT, PROPOSE = "accept", "propose"  # a check, which no path stands for
TAKE_IGNORED = "take-ignored"  # git removes the files that it ignores, of which no commit has a copy
UNKNOWN = "\0"  # stands in a word for what only the running shell would know
_ESCAPED_WILDCARDS = str.maketrans({"*": "[*]", "?": "[?]", "[": "[[]"})


class Action:
    """One thing that is done to a path.

    DELETE includes moving away.

    DISCARD and CLEAN are git throwing away changes and untracked files under the path.
    """

    __slots__ = ("expression", "folder", "greps", "kind", "path", "revision", "sources", "spared", "text")

    def __init__(
        self,
        kind: str,
        path: str,
        *,
        folder: str = "",
        text: str = "",
        sources: tuple[str, ...] = (),
        expression: tuple[str, ...] | None = None,
        greps: tuple[list[str], ...] = (),
        spared: tuple[str, ...] = (),
        revision: str = "",
    ) -> None:
        self.kind = kind
        self.path = path  # a glob pattern, in which literal wildcards are escaped
        self.folder = folder  # where a relative path starts
        self.text = text  # what is written, where that is known
        self.sources = sources  # what is copied or moved, if the path may be a folder to put it in
        self.expression = expression  # of a `find`, which searches under the path
        self.greps = greps  # the arguments of each grep that the paths pass through
        self.spared = spared  # what the program is told to leave out, as .gitignore patterns
        self.revision = revision


def literal(path: str) -> str:
    """The glob pattern that matches this path alone."""
    return path.translate(_ESCAPED_WILDCARDS)


def unescaped(pattern: str) -> str:
    return re.sub(r"\[([*?\[])\]", r"\1", pattern)


def patch_actions(patch: str) -> list[Action]:
    """Read what a patch in Codex's `apply_patch` format does."""
    actions: list[Action] = []
    for line in patch.split("\n"):
        verb, _, path = line.strip().partition(": ")
        if verb == "*** Move to" and actions:
            actions[-1].kind = DELETE
        if verb == "*** Delete File":
            actions.append(Action(DELETE, literal(path.strip())))
        elif verb in ("*** Add File", "*** Update File", "*** Move to"):
            actions.append(Action(WRITE, literal(path.strip())))
        elif line.startswith("+") and actions:
            actions[-1].text += f"{line[1:]}\n"
    return actions
