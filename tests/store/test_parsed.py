from dataclasses import fields

from planner.core.prd.parse import parse
from planner.store.parsed import keep_parsed, parsed
from planner.store.project import find_project
from tests.sandbox import PRD


def contents(document):
    def plain(value):
        return [*map(plain, value)] if isinstance(value, list) else getattr(value, "line", value)

    return [
        [plain(getattr(part, field.name)) for field in fields(part)] for part in (*document.sections, *document.units)
    ]


def test_the_kept_parse_is_the_parse_and_damage_to_it_changes_nothing(shed):
    project, text = find_project(shed.root), PRD + "- [x] Done\n"
    keep_parsed(project, text, parse(text))
    assert contents(parsed(project, text)) == contents(parse(text))
    assert contents(parsed(project, PRD)) == contents(parse(PRD))
    shed.edit("7 days", "9 days", next(shed.root.glob(".planner/**/parsed.json")))
    assert contents(parsed(project, text)) == contents(parse(text))
