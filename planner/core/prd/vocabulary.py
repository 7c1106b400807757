"""What headings and lead-ins say about the text beneath them."""

import re
from functools import lru_cache

from planner.core.prd.document import Role
from planner.core.prd.words import STANDARD_NAME

_ROLES = {
    Role.EXCLUDED: (
        r"(?:explicit )?non[- ]?(?:goals?|objectives?|requirements)|anti[- ]goals|out[- ]of[- ]scope"
        r"(?: .*)?|not in scope"
        r"|won.?t (?:do|have)|not (?:doing|planned|included)|future (?:work|ideas|enhancements"
        r"|considerations|directions)"
        r"|what (?:we|this|it) (?:is|are|will) not(?: .*)?|nicht-?ziele|no[- ]objetivos"
        r"|fuera del? alcance|fora do escopo"
        r"|hors périmètre|non-objectifs|対象外|スコープ外|非目標|非目标|不在范围内|не входит.*"
    ),
    Role.REFERENCE: (
        r"(?:table of )?contents|toc|index|glossary(?: of terms)?|terminology|definitions|background"
        r"(?: information| reading)?"
        r"|(?:cross[- ])?references|see also|further reading|prior art|related (?:work|documents)|change ?log"
        r"|(?:revision|document|version) history|how to read.*|acknowledge?ments|inhalt(?:sverzeichnis)?|glossar"
        r"|hintergrund|índice|glosario|glossário|antecedentes|sommaire|table des matières|glossaire|contexte"
        r"|目次|用語集?|背景|参考(?:資料|文献)?|目录|术语表?|содержание|глоссарий"
    ),
    Role.CONTEXT: (
        r"(?:product |project |document )?(?:overview|introduction|vision|summary|goals?|objectives?|purpose|context)"
        r"|executive summary|tl;?dr|about|abstract|motivation|why(?: .*)?|(?:the )?problem(?: statement)?|the solution"
        r"|(?:design )?rationale|assumptions|(?:design |key )?decisions?(?: log)?|trade-?offs"
        r"|alternatives(?: considered)?"
        r"|(?:target )?(?:audience|personas)|target users?|user personas|stakeholders|open questions|risks|mitigations"
        r"|value proposition|success metrics|business goals|einleitung|überblick|ziele|introducción|resumen|objetivos"
        r"|introdução|visão geral|objectifs|présentation|導入|はじめに|概要|目的|简介|概述|目标|введение|обзор|цели"
    ),
}
_ROLE_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_CRITERIA = re.compile(
    r"\bacceptance(?: (?:criteria|criterion|scenarios?|tests?))?\W*$|\bacceptance (?:criteria|scenarios)"
    r"|definition of done"
    r"|done when|akzeptanzkriterien|abnahmekriterien|criterios de aceptación|critères d.acceptation"
    r"|critérios de aceitação|受け?入れ?(?:基準|条件)|验收标准|критерии при[её]мки",
    re.I,
)
_LISTS_WORK = re.compile(
    r"\b(?:features|requirements|user stories|capabilities|deliverables|functionality|tasks|to-?dos?|use cases"
    r"|(?:must|should|could|nice)[- ](?:to[- ])?haves?|in[- ]scope|mvp|funktionen|anforderungen"
    r"|requisitos|funcionalidades"
    r"|funciones|características|fonctionnalités|exigences|требования|функции)\b|^scope$|機能|要件|功能|需求",
    re.I,
)
_ID = r"[A-Z]{1,8}(?:-[A-Z]{1,8}){0,2}-?[0-9]{1,5}(?:\.[0-9]{1,3})*[a-z]?"
REQUIREMENT_ID = re.compile(rf"\b{_ID}\b")
_LEADING_ID = re.compile(rf"[\[(`]?({_ID})(?![\w-])(`? ?[\]):.：|—–](?:[:：])?|`? -(?= )|`)? ?")
_USUAL_ID = re.compile(r"(?:N?FR|US|REQ|SC|UC|BR|TR)(?:-[A-Z]+)*-?[0-9]|[A-Z]+-[0-9]{3}|T[0-9]{3}")


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    """The role that a heading announces. `Goals & non-goals` has one; `Goals and features` does not."""
    lowered = name.lower()
    if re.search(r"\((?:out of (?:\S+ )?scope|not in (?:scope|v[0-9.]+))\)", lowered):
        return Role.EXCLUDED
    subject = re.split(r" [—–-] |[:：(（]", lowered)[0]
    parts = [re.sub(r"^\W+|\W+$", "", part) for part in re.split(r" and |[&/,]", subject)]
    roles = [
        next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.fullmatch(part)), None) for part in parts
    ]
    if parts[0] == "background":
        return Role.REFERENCE
    if None in roles:
        return Role.CRITERIA if names_criteria(subject.strip()) else None
    return roles[0] if len(set(roles)) == 1 else Role.CONTEXT


def names_criteria(text: str) -> bool:
    return len(text) < 80 and bool(_CRITERIA.search(text))


@lru_cache(maxsize=4096)
def lists_work(text: str) -> bool:
    return bool(_LISTS_WORK.search(text))


def split_label(key: str) -> tuple[str, str]:
    """The requirement id that opens a text, and the rest. `UTF-8 only` and `S3 buckets` have none."""
    match = _LEADING_ID.match(key)
    if not match or STANDARD_NAME.match(match[1]) or not key[match.end() :]:
        return "", key
    is_marked = match[2] and match[2] != "`" and ("-" in match[1] or match[1][0] in "RFU")
    return (match[1], key[match.end() :]) if is_marked or _USUAL_ID.match(match[1]) else ("", key)
