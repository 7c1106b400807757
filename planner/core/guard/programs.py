"""What the usual programs do to the files that they are given."""

import re
from collections.abc import Callable
from itertools import pairwise

from planner.core.guard.actions import CLEAN, DELETE, DISCARD, WRITE, Action

Words = list[str]


def split_options(words: Words, with_value: str = "") -> tuple[dict[str, str], Words]:
    """Options and operands. `with_value` names the options that take a value."""
    options: dict[str, str] = {}
    operands: Words = []
    remaining, valued = iter(words), with_value.split()
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--") or word.lower() in valued:
            name, has_value, value = word.partition("=")
            options[name] = value if has_value or name.lower() not in valued else next(remaining, "")
        elif word.startswith("-") and len(word) > 1:
            for position, letter in enumerate(word[1:], 2):
                options[f"-{letter}"] = (word[position:] or next(remaining, "")) if f"-{letter}" in valued else ""
                if f"-{letter}" in valued:
                    break
        else:
            operands.append(word)
    return options, operands


def _each(kind: str, with_value: str = "", *, needs: str = "", unless: str = "") -> Callable[[Words], list[Action]]:
    def actions(words: Words) -> list[Action]:
        options, operands = split_options(words, with_value)
        applies = (not needs or any(name in options for name in needs.split())) and not any(
            name in options for name in unless.split()
        )
        return [Action(kind, path) for path in operands if applies]

    return actions


def _output(*names: str) -> Callable[[Words], list[Action]]:
    def actions(words: Words) -> list[Action]:
        following = [
            after
            for word, after in pairwise(words)
            if word in names or (re.fullmatch(r"-[a-zA-Z]+", word) and f"-{word[-1]}" in names)
        ]
        joined = [word.partition("=")[2] for word in words if word.partition("=")[0] in names and "=" in word]
        return [Action(WRITE, path) for path in following + joined]

    return actions


def _copy(words: Words, *, moves: bool = False) -> list[Action]:
    options, operands = split_options(words, "-t --target-directory -destination")
    target = next(
        (
            value
            for name, value in options.items()
            if name.lower() in ("-t", "--target-directory", "-destination") and value
        ),
        None,
    )
    if ("-n" in options and not moves) or "--dry-run" in options or len(operands) < (1 if target else 2):
        return []
    target = target or operands.pop()
    removed = operands if moves or "--remove-source-files" in options else []
    emptied = [Action(DELETE, target)] if any(name.startswith("--delete") for name in options) else []
    return [*(Action(DELETE, path) for path in removed), Action(WRITE, target, sources=tuple(operands)), *emptied]


def _in_place(words: Words) -> list[Action]:
    """sed, perl and awk, whose first operand is their script."""
    edits = any(re.fullmatch(r"-[a-zA-Z0-9]*i(?:\.\w+|~)?|-i[a-zA-Z]{1,2}|--in-?place.*", word) for word in words)
    script, *paths = [word for word in words if word and not word.startswith("-") and word != "inplace"] or [""]
    scripts = {after for word, after in pairwise(words) if word == "-e"}
    appended = re.sub(r"^\S*?[ai][\\ ]\s*", "", script)
    return [Action(WRITE, path, text=appended) for path in paths if edits and path not in scripts]


def find_selection(words: Words, kind: str) -> list[Action]:
    starts = next((words[:position] for position, word in enumerate(words) if word[:1] in "-(!"), words)
    negated = ["!" * (before in ("!", "-not")) + word for before, word in zip(["", *words], words, strict=False)]
    filters = tuple(
        (test, value) for test, value in zip(negated, [*words[1:], ""], strict=True) if test.lstrip("!").startswith("-")
    )
    return [Action(kind, start, filters=filters) for start in starts or ["."]]


def _git(words: Words) -> list[Action]:
    folder = ""
    while words and words[0].startswith("-"):
        folder = words[1] if words[0] == "-C" and words[1:] else folder
        words = words[2:] if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else words[1:]
    actions = _git_command(words[0], words[1:]) if words else []
    for action in actions:
        action.folder = folder
    return actions


def _git_command(verb: str, words: Words) -> list[Action]:
    options, operands = split_options(words, "-e --exclude -s --source -b -c -m")
    if "-n" in options or "--dry-run" in options:
        return []
    if verb in ("rm", "mv"):
        return _copy(words, moves=True) if verb == "mv" else [Action(DELETE, path) for path in operands]
    if verb == "clean":
        return [] if "-X" in options else [Action(CLEAN, path) for path in operands or ["."]]
    if (verb == "reset" and "--hard" in options) or (
        verb in ("checkout", "switch") and options.keys() & {"-f", "--force", "--discard-changes"} and "--" not in words
    ):
        return [Action(DISCARD, "/", revision=operands[0] if operands and verb == "reset" else "")]
    if verb == "restore" and (not options.keys() & {"--staged", "-S"} or options.keys() & {"--worktree", "-W"}):
        return [Action(DISCARD, path, revision=options.get("--source") or options.get("-s", "")) for path in operands]
    if verb == "checkout" and "-b" not in options:
        paths = words[words.index("--") + 1 :] if "--" in words else operands[len(operands) > 1 :]
        revision = operands[0] if len(operands) > len(paths) else ""
        return [
            Action(DISCARD, path, revision=revision)
            for path in paths
            if "--" in words or len(operands) > 1 or re.search(r"[./]", path)
        ]
    return []


_SCRIPTED = (
    (DELETE, r"""(?:remove|unlink|rmtree|rmdir|rename|move|rm|delete)(?:Sync)?\(?\s*["']([^"']+)["']"""),
    (DELETE, r"""Path\(["']([^"']+)["']\)\.(?:unlink|rename|rmdir|replace)\("""),
    (WRITE, r"""open\(\s*["']([^"']+)["']\s*,\s*(?:mode\s*=\s*)?["'](?:[wax]|r\+)"""),
    (WRITE, r"""(?:(?:write|append)File(?:Sync)?|File\.write|truncate)\(\s*["']([^"']+)["']"""),
    (WRITE, r"""Path\(["']([^"']+)["']\)\.write_"""),
)


def script_actions(script: str) -> list[Action]:
    """The plainest ways in which a one-line Python, Node, Ruby or Perl script names a file that it harms."""
    return [Action(kind, path) for kind, pattern in _SCRIPTED for path in re.findall(pattern, script)]


_PROGRAMS: dict[str, Callable[[Words], list[Action]]] = {
    "rm rmdir unlink trash trash-put rimraf remove-item del erase rd rename rename-item": _each(DELETE),
    "shred": _each(DELETE, "-n -s"),
    "gzip bzip2 xz lzma": _each(DELETE, unless="-k --keep -c --stdout -l -t"),
    "zip": _each(DELETE, needs="-m --move"),
    "tar": _each(DELETE, needs="--remove-files"),
    "mv move move-item": lambda words: _copy(words, moves=True),
    "cp install ln rsync scp copy copy-item": _copy,
    "tee sponge ed ex vi vim nvim nano dos2unix unix2dos patch set-content add-content clear-content out-file": _each(
        WRITE
    ),
    "truncate": _each(WRITE, "-s -r"),
    "prettier biome": _each(WRITE, needs="-w --write"),
    "sed gsed perl ruby awk gawk yq": _in_place,
    "dd": lambda words: [Action(WRITE, word[3:]) for word in words if word.startswith("of=")],
    "sort curl iconv pandoc shuf": _output("-o", "--output"),
    "wget": _output("-O", "--output-document"),
    "git": _git,
}
PROGRAMS = {name: actions for names, actions in _PROGRAMS.items() for name in names.split()}
INTERPRETER = re.compile(r"python[0-9.]*|node|deno|bun|ruby|perl")


def may_touch_files(command: str) -> bool:
    """False for most commands, which then need no parser."""
    plain = re.sub(r"""["'\\]|[0-9&]?>\s*(?:/dev/null|&[0-9-])""", "", command.lower())
    names = set(re.findall(r"[a-z0-9_-]+", plain))
    if "git" in names and names.isdisjoint(("clean", "reset", "checkout", "switch", "restore")):
        names.remove("git")
    has_script = bool(INTERPRETER.search(plain)) and bool(script_actions(command.replace("\\", "")))
    return ">" in plain or has_script or not names.isdisjoint((*PROGRAMS, "-delete", "apply_patch"))
