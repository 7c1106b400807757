"""Text reduced to what it says, so that layout is no change."""

import re
import unicodedata
from functools import lru_cache

CJK = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)", re.S)
_EMPHASIS = re.compile(r"(?<![0-9A-Za-z*_\\])(\*{1,3}|_{1,3})(?![\s*_])(.{1,400}?)(?<![\s*_\\])\1(?![0-9A-Za-z])")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_MARKUP = frozenset("[`*_\\")
_HELD = "\x00"  # stands for a code span; no PRD holds it, since it marks a binary file

_NUMBER = r"[0-9]{1,3}(?:\.[0-9]{1,3})*[a-z]?"
_MEASURE = r"(?:ms|s|sec|seconds?|minutes?|hours?|days?|percent|[kmgt]b|x)\b"
_OUTLINE = re.compile(
    rf"(?:§ ?)?(?P<number>{_NUMBER}(?=[.):．、](?![0-9]))|(?:[0-9]{{1,3}}|[A-Z])(?:\.[0-9]{{1,3}})+[a-z]?"
    rf"(?= (?!(?i:{_MEASURE})))"
    rf"|[0-9]{{1,2}}(?= (?![a-z]|(?i:{_MEASURE})))|(?:[IVX]+|[A-Z])(?=[.)] ))[.):．、]? ?(?:[—–-] )?"
)
# Chinese and Japanese need no space after a number, and have numerals of their own.
_OTHER_OUTLINE = re.compile(
    r"[第(（]?(?P<number>[一二三四五六七八九十]{1,3}(?=[、.．)）章节節部])|[0-9０-９]{1,3}(?=[、．)）章节節]|部分)"
    r"|[0-9]{1,3}(?:\.[0-9]{1,3})+(?=[^\x00-\x7f])|[0-9]{1,3}(?:\.[0-9]{1,3})* ?(?:bis|ter)\b|[①-⑳])"
    r"(?:部分|[章节節部])?[、.．)）:：]? ?"
)
_LABELLED = re.compile(
    r"(?P<label>(?i:phase|milestone|st(?:ep|age)|part|chapter|section|appendix|requirement|(?:user )?story|epic|feature"
    rf"|task|sprint|use case|bug|issue)|要件|需求) ?(?P<number>{_NUMBER}|[A-Z])(?: ?[:.：—–-] ?|$)"
    r"|(?P<id>[A-Z]{1,6}(?:-[A-Z]{1,6})?-[0-9]+(?:\.[0-9]+)*|[A-Z]{1,3}[0-9]+[a-z]?(?=[.:)] |：| [—–-] ))"
    r"(?: ?[.:：)—–-] ?| |$|(?=[^\x00-\x7f]))"
)
_LEADING_MARKS = re.compile("(?:[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff] ?)+")
STANDARD_NAME = re.compile(r"(?:UTF|SHA|ISO|RFC|AES|RSA|GPT|CVE|TLS|HTTP|IEEE|PEP|COVID|WCAG|SOC)-?[0-9]")


def may_hold_cjk(text: str) -> bool:
    """Whether the patterns for those scripts are needed. They take a tenth of a delta's time to compile."""
    return not text.isascii() and max(text) >= CJK[0]


def word_pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"[^\W_{CJK}]+|(?=\w)[{CJK}]" if may_hold_cjk(text) else r"[^\W_]+")


@lru_cache(maxsize=8192)  # a delta reads two PRDs that are mostly the same
def prose_key(text: str) -> str:
    """Returns prose without its wrapping, emphasis or escapes. Code spans keep every character."""
    pieces = _CODE_SPAN.split(text) if "`" in text else [text]
    prose = " ".join(_HELD.join(pieces[::3]).replace("\\\n", " ").split())
    for _nesting in range(2):
        if "*" in prose or "_" in prose:
            prose = _EMPHASIS.sub(r"\2", prose)
    if "\\" in prose:
        prose = _ESCAPE.sub(r"\1", prose)
    prose = unicodedata.normalize("NFC", prose)
    if may_hold_cjk(prose):
        prose = re.sub(rf" (?:(?=[{CJK}])|(?<=[{CJK}] ))", "", prose)
    spans = (" ".join(line.strip() for line in span.split("\n")) for span in pieces[2::3])
    first, *rest = prose.split(_HELD)
    return first + "".join(f"`{span}`{after}" for span, after in zip(spans, rest, strict=False))


def plain(text: str) -> str:
    """Returns inline Markdown as it reads, for a title."""
    text = " ".join(text.split())
    if _MARKUP.isdisjoint(text):
        return text
    text = re.sub(r"!?\[([^\[\]]+)\]\([^()\s]*\)", r"\1", text)
    pieces = _CODE_SPAN.split(text)
    prose = _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", _HELD.join(pieces[::3])))
    first, *rest = _ESCAPE.sub(r"\1", prose).split(_HELD)
    return first + "".join(span + after for span, after in zip(pieces[2::3], rest, strict=False))


def leading_marks(text: str) -> str:
    """Returns the emoji and dingbats that open a text."""
    marks = _LEADING_MARKS.match(text)
    return marks[0] if marks else ""


def split_number(title: str) -> tuple[str, str]:
    """Splits a heading into its number and the rest. `6.1 Flags`, `Requirement 3: Search` and `E12. Sync` have one."""
    marks = leading_marks(title)
    bare = title.removeprefix(marks).replace("\u2011", "-")
    outline = _outline_number(bare)
    if outline and bare[outline.end() :]:
        return outline["number"], marks + bare[outline.end() :]
    labelled = _LABELLED.match(bare)
    if not labelled or STANDARD_NAME.match(bare):
        return "", title
    number = labelled["number"] or labelled["id"]
    name = bare[labelled.end() :] or labelled["label"] or "-"
    return number, marks + name


def without_outline(title: str) -> str:
    """Takes the marks and the outline number off a title, unless nothing would be left."""
    bare = title.removeprefix(leading_marks(title))
    outline = _outline_number(bare)
    if outline and bare[outline.end() :]:
        return bare[outline.end() :]
    return bare or title


def _outline_number(title: str) -> re.Match[str] | None:
    return _OUTLINE.match(title) or _OTHER_OUTLINE.match(title)


def words(text: str) -> list[str]:
    """Returns the words in lower case. Each Chinese or Japanese character counts as one."""
    return word_pattern(text).findall(unicodedata.normalize("NFC", text).lower())


def figures(text: str) -> list[str]:
    return re.findall(r"[0-9]+(?:[.,][0-9]+)*", text)
