"""Which sections ask for work, and which units are requirements in their own right."""

from planner.core.prd.document import Document, Role, Section, Unit
from planner.core.prd.vocabulary import lists_work, names_criteria, role_of

_NEVER_WORK = (Role.REFERENCE, Role.EXCLUDED)


def assign_roles(document: Document) -> None:
    is_flat = len(document.sections) <= 2
    for section in document.sections:
        if is_flat:
            section.role = Role.WORK
        elif section is document.opening or section is document.title:
            section.role = Role.CONTEXT
        else:
            section.role = _role(section, None if section.parent is document.title else section.parent)
        if section.role not in _NEVER_WORK:
            _mark_requirements(section, lists_items=is_flat or _lists_items(section, document), is_flat=is_flat)


def _role(section: Section, parent: Section | None) -> Role:
    own = role_of(section.name)
    inherited = parent.role if parent else Role.WORK
    if own is Role.EXCLUDED:
        return own
    if inherited in _NEVER_WORK:
        return inherited
    if own is Role.CRITERIA or inherited is Role.CRITERIA:
        return Role.CRITERIA if parent and inherited is not Role.CONTEXT else Role.WORK
    if (
        own is Role.CONTEXT
        and parent
        and inherited is Role.WORK
        and parent.level > 1
        and section.name.lower() in ("purpose", "goal")
    ):
        return Role.CRITERIA
    if own:
        return own
    return Role.WORK if lists_work(section.name) else inherited


def _lists_items(section: Section, document: Document) -> bool:
    """Whether the heading makes each list item a requirement. One further up does so only for a plain list."""
    if section.role is not Role.WORK or names_criteria(section.name):
        return False
    if lists_work(section.name):
        return True
    above = [ancestor for ancestor in section.ancestors() if ancestor is not document.title]
    is_plain_list = all(unit.kind == "item" or is_lead_in(unit) for unit in section.units)
    return is_plain_list and not section.number.isalpha() and any(lists_work(ancestor.name) for ancestor in above)


def is_lead_in(unit: Unit) -> bool:
    return unit.kind == "para" and len(unit.key) < 120 and unit.key.endswith((":", "："))


def _mark_requirements(section: Section, *, lists_items: bool, is_flat: bool) -> None:
    if section.role is Role.CRITERIA:
        return
    kept: list[Unit] = []
    lead_in: Role | None = None
    announced = False
    for unit in section.units:
        if unit.kind == "para":
            last_line = unit.text.rpartition("\n")[2].strip("*_ ")
            introduces = is_lead_in(unit) or last_line.rstrip("*_").endswith(":") or unit.text.startswith("**")
            lead_in = role_of(last_line) if introduces or names_criteria(last_line) else None
            announced = introduces and len(last_line) < 60 and lists_work(last_line) and section.role is Role.WORK
        if lead_in is Role.CRITERIA and not (unit.label and unit.kind == "para"):
            if kept and kept[-1].is_requirement:
                kept[-1].text += f"\n\n{unit.text}" if unit.kind == "para" else f"\n{unit.text}"
                kept[-1].key += f" {unit.label} {unit.key}" if unit.label else f" {unit.key}"
                continue
        elif unit.kind == "para" or lead_in not in _NEVER_WORK:
            listed = unit.kind in ("item", "row") and (lists_items or announced)
            stands_alone = is_flat and unit.kind == "para" and not is_lead_in(unit)
            unit.is_requirement = bool(unit.label) or unit.checked is not None or listed or stands_alone
        kept.append(unit)
    section.units = kept
