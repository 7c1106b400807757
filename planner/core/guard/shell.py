"""What a shell command would do to files. The command is only ever read, never run."""

import posixpath
import re

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from planner.core.guard.actions import DELETE, UNKNOWN, WRITE, Action, patch_actions, unescaped
from planner.core.guard.programs import INTERPRETER, PROGRAMS, Words, find_selection, script_actions
from planner.core.guard.words import Variables, expand, source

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
_OWN_SCOPE = ("subshell", "command_substitution", "process_substitution")
_MAX_NESTING = 6
_PIPED = "\1"  # stands for the paths that xargs or find supplies


def shell_actions(command: str, variables: Variables) -> list[Action]:
    """`variables` holds PWD, and any others that are known."""
    reader = _Reader(dict(variables))
    reader.read(command)
    return reader.actions


class _Reader:
    def __init__(self, variables: Variables) -> None:
        self._parser = Parser(Language(tree_sitter_bash.language()))
        self._variables = variables
        self._nesting = 0
        self._last: Words = []  # the command before, whose output may be piped here
        self._supplied: list[Action] = []
        self.actions: list[Action] = []

    def read(self, script: str) -> None:
        if self._nesting >= _MAX_NESTING:
            return
        self._nesting += 1
        root = self._parser.parse(script.encode(errors="replace")).root_node
        self._visit(root)
        if root.has_error:
            # The parser gives up on some valid shell, so each simple command gets another chance alone.
            outside_heredocs = re.sub(r"""<<-?\s*["']?(\w+)["']?(.*)\n(?s:.*?)\n\s*\1\b""", r"\2", script)
            for piece in re.findall(r"""(?:"[^"]*"|'[^']*'|[^;\n&|])+""", outside_heredocs):
                self._visit(self._parser.parse(piece.encode(errors="replace")).root_node)
        self._nesting -= 1

    def _visit(self, node: Node) -> None:
        before = dict(self._variables) if node.type in _OWN_SCOPE else None
        if node.type == "command":
            self._command(node, [])
        elif node.type == "redirected_statement":
            self._redirected(node)
        elif node.type in ("variable_assignment", "for_statement"):
            name = node.child_by_field_name("name") or node.child_by_field_name("variable")
            self._variables[source(name)] = self._words(node.children_by_field_name("value"))
        if node.type not in ("command", "redirected_statement"):
            for child in node.named_children:
                self._visit(child)
        self._variables = before or self._variables

    def _words(self, nodes: list[Node]) -> Words:
        return [word for node in nodes for word in expand(node, self._variables)]

    def _redirected(self, node: Node) -> None:
        redirects = [child for child in node.named_children if child.type.endswith("_redirect")]
        body = node.child_by_field_name("body")
        # The parser hangs a redirect on the whole of `a && b`, though it belongs to b.
        while body and body.type in ("list", "pipeline"):
            *earlier, body = body.named_children
            for child in earlier:
                self._visit(child)
        if body and body.type != "command":
            self._visit(body)
        self._command(body if body and body.type == "command" else None, redirects)

    def _command(self, node: Node | None, redirects: list[Node]) -> None:
        parts = node.named_children if node else []
        redirects = redirects + [part for part in parts if part.type.endswith("_redirect")]
        arguments = [
            part for part in parts if not part.type.endswith("_redirect") and part.type != "variable_assignment"
        ]
        outputs: list[Node] = []
        following: list[Node] = []
        stdin = ""
        for redirect in redirects:
            if redirect.type == "file_redirect":
                target, *operands = redirect.children_by_field_name("destination") or [redirect]
                outputs += (
                    [target]
                    if re.match(r"[0-9&]*>", source(redirect))
                    and not re.fullmatch(r"[0-9]*>&[0-9-]+", source(redirect))
                    else []
                )
                arguments += operands
            elif redirect.type == "herestring_redirect":
                stdin = unescaped(" ".join(self._words(redirect.named_children)))
            else:
                stdin = "".join(source(part) for part in redirect.named_children if part.type == "heredoc_body")
                if source(redirect).startswith("<<-"):
                    stdin = re.sub(r"(?m)^\t+", "", stdin)
                redirects += [part for part in redirect.named_children if part.type == "file_redirect"]
                following += [
                    part for part in redirect.named_children if not part.type.startswith(("heredoc", "file_redirect"))
                ]
        for part in parts:
            if not part.type.endswith("_redirect") and part.type != "word":
                self._visit(part)
        words = self._words(arguments)
        self._add([Action(WRITE, path, text=stdin or _printed(words)) for path in self._words(outputs)])
        self._run(words, stdin or _printed(self._last))
        self._last = ["echo", stdin] if stdin else words if words[:1] != ["grep"] or len(words) > 2 else self._last
        for part in following:
            self._visit(part)

    def _run(self, words: Words, stdin: str) -> None:
        name = _program(words)
        arguments = words[1:]
        if name in _WRAPPERS:
            self._unwrap(name, arguments, stdin)
        elif name in ("cd", "pushd", "set-location"):
            target = next((word for word in arguments if not word.startswith("-")), UNKNOWN)
            self._variables["PWD"] = [posixpath.join(self._variables["PWD"][0], target)]
        elif name in _SHELLS or name == "eval":
            flag = next(
                (at for at, word in enumerate(arguments) if re.fullmatch(r"-[a-z]*c|-command|/c", word.lower())), None
            )
            script = arguments if name == "eval" else arguments[flag + 1 : flag + 2] if flag is not None else [stdin]
            before = None if name == "eval" else dict(self._variables)
            self.read(unescaped(" ".join(script)))
            self._variables = before or self._variables
        elif name == "find":
            self._find(arguments, stdin)
        elif name == "apply_patch":
            self._add(patch_actions(unescaped("\n".join([stdin, *arguments]))))
        if INTERPRETER.fullmatch(name):
            self._add(script_actions(" ".join([*arguments, stdin])))
        if name in PROGRAMS:
            actions = PROGRAMS[name](arguments)
            for action in actions:
                action.text = action.text or stdin
            self._add(actions)

    def _unwrap(self, name: str, arguments: Words, stdin: str) -> None:
        """The wrapped command begins at the first word that names a program which matters."""
        for position, word in enumerate(arguments[:8]):
            inner = _program([word])
            if (
                inner in PROGRAMS
                or inner in _WRAPPERS
                or inner in _SHELLS
                or inner == "find"
                or INTERPRETER.fullmatch(inner)
            ):
                command = [word.replace("{}", _PIPED) for word in arguments[position:]]
                if name == "xargs":
                    listed = [Action(WRITE, path) for path in self._last[1:] if not path.startswith("-")]
                    self._supplied = find_selection(self._last[1:], WRITE) if _program(self._last) == "find" else listed
                    command += [] if any(_PIPED in word for word in command) else [_PIPED]
                return self._run(command, stdin)
            if not re.fullmatch(r"-.*|\w+=.*|[0-9.]+[smh]?|run|\{\}", word) and not arguments[position - 1].startswith(
                "-"
            ):
                break
        return None

    def _find(self, arguments: Words, stdin: str) -> None:
        start = next((at for at, word in enumerate(arguments) if word in ("-exec", "-execdir", "-ok")), len(arguments))
        if "-delete" in arguments:
            self._add(find_selection(arguments[:start], DELETE))
        self._supplied = find_selection(arguments[:start], WRITE)
        self._run([word.replace("{}", _PIPED) for word in arguments[start + 1 :] if word not in (";", "+")], stdin)

    def _add(self, actions: list[Action]) -> None:
        for action in actions:
            supplied = [Action(action.kind, given.path, filters=given.filters) for given in self._supplied]
            for found in supplied if action.path == _PIPED else [action]:
                found.folder = posixpath.join(self._variables["PWD"][0], found.folder)
                self.actions.append(found)


def _program(words: Words) -> str:
    return posixpath.basename(words[0]).lower().removesuffix(".exe") if words else ""


def _printed(words: Words) -> str:
    if _program(words) not in ("echo", "printf"):
        return ""
    separator = " " if _program(words) == "echo" else "\n"
    return unescaped(separator.join(word for word in words[1:] if not re.fullmatch("-[neE]+", word))).replace(
        "\\n", "\n"
    )
