"""What a shell command would do to files. The command is only ever read, never run."""

from __future__ import annotations

import posixpath
import re
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from planner.core.guard.actions import DELETE, UNKNOWN, WRITE, Action, patch_actions, unescaped
from planner.core.guard.programs import (
    FIND_RUNS,
    INTERPRETER,
    PROGRAMS,
    Words,
    find_selection,
    planner_actions,
    script_actions,
    split_options,
)
from planner.core.guard.shell_words import Variables, expand, source

if TYPE_CHECKING:
    from tree_sitter import Node

_PLAIN_WORDS = r"(?a)(?:[\w./ -]|&&)+"  # these need no parser, which is slow to load
_WRAPPERS = {
    "sudo",
    "doas",
    "env",
    "command",
    "builtin",
    "exec",
    "nohup",
    "time",
    "timeout",
    "nice",
    "stdbuf",
    "busybox",
    "npx",
    "xargs",
    "uv",
    "uvx",
}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "pwsh", "powershell", "cmd"}
_KNOWN_PROGRAMS = {*PROGRAMS, *_WRAPPERS, *_SHELLS, "find"}
_OWN_SCOPE = ("subshell", "command_substitution", "process_substitution")
_GREPS = ("grep", "egrep")
_PASSING_ON = ("sort", "uniq", "head", "tail", "cat")
_MAX_NESTING = 6
_PIPED = "\1"  # stands for the paths that xargs or find supplies


def shell_actions(command: str, variables: Variables) -> list[Action]:
    """List what a command would do. `variables` holds PWD, and any others that are known."""
    reader = _Reader(dict(variables))
    reader.read(command)
    return reader.actions


class _Redirects:
    """What a command's redirects come to."""

    def __init__(self) -> None:
        self.stdin = ""
        self.outputs: list[Node] = []
        self.arguments: list[Node] = []  # the parser takes the `a` of `rm >log a` for part of the redirect
        self.following: list[Node] = []  # and likewise the rest of a heredoc's first line


class _Reader:
    """Follows a script command by command, and collects its actions."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._nesting = 0
        self._last: Words = []  # the command before, whose output may be piped here
        self._greps: tuple[Words, ...] = ()  # those that its output has passed through
        self._supplied: list[Action] = []
        self.actions: list[Action] = []

    def read(self, script: str) -> None:
        if self._nesting >= _MAX_NESTING:
            return
        self._nesting += 1
        if re.fullmatch(_PLAIN_WORDS, script):
            for command in script.split("&&"):
                self._run(command.split(), "")
        else:
            self._parse_and_visit(script)
        self._nesting -= 1

    def _parse_and_visit(self, script: str) -> None:
        import tree_sitter_bash
        from tree_sitter import Language, Parser

        parser = Parser(Language(tree_sitter_bash.language()))
        root = parser.parse(script.encode(errors="replace")).root_node
        self._visit(root)
        if root.has_error:
            # The parser gives up on some valid shell, so each simple command gets another chance alone.
            outside_heredocs = re.sub(r"""<<-?\s*["']?(\w+)["']?(.*)\n(?s:.*?)\n\s*\1\b""", r"\2", script)
            for piece in re.findall(r"""(?:"[^"]*"|'[^']*'|[^;\n&|])+""", outside_heredocs):
                self._visit(parser.parse(piece.encode(errors="replace")).root_node)

    def _visit(self, node: Node) -> None:
        if node.type == "command":
            self._command(node, [])
        elif node.type == "redirected_statement":
            self._redirected(node)
        elif node.type in _OWN_SCOPE:
            outer = dict(self._variables)
            self._visit_all(node.named_children)
            self._variables = outer
        elif node.type in ("variable_assignment", "for_statement"):
            name = node.child_by_field_name("name") or node.child_by_field_name("variable")
            self._variables[source(name)] = self._words(node.children_by_field_name("value"))
            self._visit_all(node.named_children)
        else:
            self._visit_all(node.named_children)

    def _visit_all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._visit(node)

    def _words(self, nodes: list[Node]) -> Words:
        return [word for node in nodes for word in expand(node, self._variables)]

    def _redirected(self, node: Node) -> None:
        redirects = [child for child in node.named_children if _is_redirect(child)]
        body = node.child_by_field_name("body")
        # The parser hangs a redirect on the whole of `a && b`, though it belongs to b.
        while body and body.type in ("list", "pipeline"):
            *earlier, body = body.named_children
            self._visit_all(earlier)
        if body and body.type != "command":
            self._visit(body)
            body = None
        self._command(body, redirects)

    def _command(self, node: Node | None, outer_redirects: list[Node]) -> None:
        children = node.named_children if node else []
        redirects = self._read_redirects(outer_redirects + [child for child in children if _is_redirect(child)])
        parts = [child for child in children if not _is_redirect(child)]
        self._visit_all([part for part in parts if part.type != "word"])
        words = self._words([part for part in parts if part.type != "variable_assignment"] + redirects.arguments)
        written = redirects.stdin or _printed(words)
        self._add([Action(WRITE, path, text=written) for path in self._words(redirects.outputs)])
        self._run(words, redirects.stdin or _printed(self._last))
        if redirects.stdin:
            self._last, self._greps = ["echo", redirects.stdin], ()
        elif not _only_filters(words):
            self._last, self._greps = words, ()
        elif _program(words) in _GREPS:
            self._greps += (words[1:],)
        self._visit_all(redirects.following)

    def _read_redirects(self, pending: list[Node]) -> _Redirects:
        found = _Redirects()
        while pending:
            redirect = pending.pop(0)
            parts = redirect.named_children
            if redirect.type == "file_redirect":
                target, *arguments = redirect.children_by_field_name("destination") or [redirect]
                if _writes_a_file(source(redirect)):
                    found.outputs.append(target)
                found.arguments += arguments
            elif redirect.type == "herestring_redirect":
                found.stdin = unescaped(" ".join(self._words(parts)))
            else:
                found.stdin = _heredoc_text(redirect)
                pending += [part for part in parts if part.type == "file_redirect"]
                found.following += [part for part in parts if not part.type.startswith(("heredoc", "file_redirect"))]
        return found

    def _run(self, words: Words, stdin: str) -> None:
        name = _program(words)
        arguments = words[1:]
        if name in _WRAPPERS:
            self._unwrap(name, arguments, stdin)
        elif name == "popd" or words == ["cd", "-"]:
            self._variables["PWD"] = self._variables.pop("OLDPWD", [UNKNOWN])
        elif name in ("cd", "pushd", "set-location"):
            target = next(iter(_operands(arguments)), UNKNOWN)
            self._variables["OLDPWD"] = self._variables["PWD"]
            self._variables["PWD"] = [posixpath.join(self._variables["PWD"][0], target)]
        elif name == "eval":
            self.read(unescaped(" ".join(arguments)))
        elif name in _SHELLS:
            outer = dict(self._variables)
            self.read(unescaped(_shell_script(arguments, stdin)))
            self._variables = outer
        elif name == "find":
            self._find(arguments, stdin)
        elif name == "apply_patch":
            self._add(patch_actions(unescaped("\n".join([stdin, *arguments]))))
        if INTERPRETER.fullmatch(name):
            if "planner" in arguments:
                self._add(planner_actions(arguments))
            self._add(script_actions(" ".join([*arguments, stdin])))
        if name in PROGRAMS:
            actions = PROGRAMS[name](arguments)
            for action in actions:
                action.text = action.text or stdin
            self._add(actions)

    def _unwrap(self, wrapper: str, arguments: Words, stdin: str) -> None:
        command = [word.replace("{}", _PIPED) for word in _wrapped_command(arguments)]
        if command and wrapper == "xargs":
            self._supplied = _listed_by(self._last)
            for given in self._supplied:
                given.greps = self._greps
            if not any(_PIPED in word for word in command):
                command.append(_PIPED)
        outer = self._variables["PWD"]
        if wrapper == "env":
            options, _ = split_options(arguments[: len(arguments) - len(command)], "-C --chdir")
            if folder := options.get("-C") or options.get("--chdir"):
                self._variables["PWD"] = [posixpath.join(outer[0], folder)]
        self._run(command, stdin)
        self._variables["PWD"] = outer

    def _find(self, arguments: Words, stdin: str) -> None:
        for position, word in enumerate(arguments):
            if word == "-delete":
                self._add(find_selection(arguments, DELETE, position))
            elif word in FIND_RUNS:
                self._supplied = find_selection(arguments, WRITE, position)
                command = takewhile(lambda later: later not in (";", "+"), arguments[position + 1 :])
                self._run([later.replace("{}", _PIPED) for later in command], stdin)

    def _add(self, actions: list[Action]) -> None:
        for action in actions:
            if action.path == _PIPED:
                for given in self._supplied:
                    self._record(Action(action.kind, given.path, expression=given.expression, greps=given.greps))
            else:
                self._record(action)

    def _record(self, action: Action) -> None:
        action.folder = posixpath.join(self._variables["PWD"][0], action.folder)
        self.actions.append(action)


def _is_redirect(node: Node) -> bool:
    return node.type.endswith("_redirect")


def _writes_a_file(redirect: str) -> bool:
    """Whether a redirect writes a file, as `2> log` does and `2>&1` does not."""
    return bool(re.match(r"[0-9&]*>", redirect)) and not re.fullmatch(r"[0-9]*>&[0-9-]+", redirect)


def _heredoc_text(redirect: Node) -> str:
    text = "".join(source(part) for part in redirect.named_children if part.type == "heredoc_body")
    if source(redirect).startswith("<<-"):
        return re.sub(r"(?m)^\t+", "", text)
    return text


def _only_filters(words: Words) -> bool:
    """Whether a command passes on some of what the one before it printed, as `grep PATTERN` and `sort` do."""
    _, operands = split_options(words[1:], "-n")
    if _program(words) in _GREPS:
        return len(operands) <= 1
    return _program(words) in _PASSING_ON and not operands


def _shell_script(arguments: Words, stdin: str) -> str:
    for word, after in pairwise([*arguments, ""]):
        if re.fullmatch(r"-[a-z]*c|-command|/c", word.lower()):
            return after
    return stdin


def _wrapped_command(arguments: Words) -> Words:
    """The command that a wrapper such as sudo runs. It begins at the first word that names a known program."""
    for position, word in enumerate(arguments[:8]):
        name = _program([word])
        if name in _KNOWN_PROGRAMS or INTERPRETER.fullmatch(name):
            return arguments[position:]
        is_for_the_wrapper = re.fullmatch(r"-.*|\w+=.*|[0-9.]+[smh]?|run|\{\}", word)
        follows_an_option = arguments[position - 1].startswith("-")
        if not is_for_the_wrapper and not follows_an_option:
            break
    return []


def _listed_by(words: Words) -> list[Action]:
    """The paths that a command such as find or ls prints."""
    program, arguments = _program(words), words[1:]
    if program == "find":
        return find_selection(arguments, WRITE)
    if program == "git" and arguments == ["ls-files"]:
        return find_selection(["-type", "f"], WRITE)
    paths = _operands(arguments)
    if program in (*_GREPS, "rg"):
        paths = paths[1:]  # the first is the pattern
    return [Action(WRITE, path) for path in paths]


def _operands(arguments: Words) -> Words:
    return [word for word in arguments if not word.startswith("-")]


def _program(words: Words) -> str:
    if not words:
        return ""
    return posixpath.basename(words[0]).lower().removesuffix(".exe")


def _printed(words: Words) -> str:
    if _program(words) not in ("echo", "printf"):
        return ""
    separator = " " if _program(words) == "echo" else "\n"
    text = separator.join(word for word in words[1:] if not re.fullmatch("-[neE]+", word))
    return unescaped(text).replace("\\n", "\n")
