"""Text that is nearly Markdown: an export from Google Docs, and AsciiDoc. Each line keeps its place."""

import re

# The export escapes a mark that the author typed, makes a heading of a page break, and ends with its pictures' data.
_EXPORTED_LINE = re.compile(
    r"\n(?:(?P<mark>[ \t]*(?:\\?[-*+] \\\[.\\\]|\\[-*+]|[0-9]{1,3}\\[.)])|(?:\\#){1,6})(?=[ \t]+\S)"
    r"|#{1,6} +(?=\n)|\[[^\]\n]+\]: <?data:image/.*)"
)
_ASCIIDOC_HEADING = re.compile(r"(={1,6}) +(\S.*)")
_ASCIIDOC_ITEM = re.compile(r"(\*{1,5}|\.{1,5}) +(?=\S)")
_ASCIIDOC_LAYOUT = re.compile(r":!?[\w-]+!?:(?: .*)?|\[\[?[^ \[\]][^\[\]]*\]\]?|//(?!//).*|\+|={4,}|\*{4,}|_{4,}")
_ASCIIDOC_FENCE = re.compile(r"-{4,}|\.{4,}|/{4,}|```")


def as_markdown(text: str) -> str:
    """Returns the Markdown that the author meant. For most PRDs that is the text itself."""
    if _is_asciidoc(text):
        return _from_asciidoc(text)
    if _EXPORTED_LINE.search(f"\n{text}"):
        return _from_export(text)
    return text


def may_be_dialect(piece: str) -> bool:
    """Whether a piece of a text shows a sign of one. If no piece does, the text is Markdown."""
    return "\n== " in piece or bool(_EXPORTED_LINE.search(f"\n{piece}\n"))


def _from_export(text: str) -> str:
    lines = text.split("\n")
    is_code = False
    for position, line in enumerate(lines):
        if line.lstrip().startswith(("```", "~~~")):
            is_code = not is_code
        elif is_code:
            continue
        elif found := _EXPORTED_LINE.match(f"\n{line}\n"):
            mark = found["mark"] or ""
            lines[position] = mark.replace("\\", "") + line[found.end() - 1 :]
    return "\n".join(lines)


def _is_asciidoc(text: str) -> bool:
    """Whether it has AsciiDoc's headings, and opens with one or has none of Markdown's, which may quote some."""
    if "\n== " not in text:
        return False
    return text.startswith("= ") or not re.search(r"(?m)^#{1,6} ", text)


def _from_asciidoc(text: str) -> str:
    lines = []
    fence = ""
    for line in text.split("\n"):
        mark = _ASCIIDOC_FENCE.match(line)
        if mark and fence in ("", mark[0]):
            fence = "" if fence else mark[0]
            lines.append("~~~~")
        elif fence:
            lines.append(line)
        else:
            lines.append(_asciidoc_line(line))
    return "\n".join(lines)


def _asciidoc_line(line: str) -> str:
    if heading := _ASCIIDOC_HEADING.match(line):
        return f"{'#' * len(heading[1])} {heading[2].rstrip('= ')}"
    if item := _ASCIIDOC_ITEM.match(line):
        marker = "- " if line[0] == "*" else "1. "
        return "    " * (len(item[1]) - 1) + marker + line[item.end() :]
    if _ASCIIDOC_LAYOUT.fullmatch(line.rstrip()):
        return ""
    return line
