import json

import pytest

from planner.core.jsontext import dump_like, patch_statuses


def test_only_the_named_status_changes():
    text = '{"a":"say \\"status\\": \\"x\\"", "b": {"status": 3},\n"c": [{"status" : "old"}, {"status":"old"}]}'
    document = json.loads(text)
    document["c"][1]["status"] = "new"
    assert patch_statuses(text, document, [document["c"][1]]) == text.replace('"status":"old"', '"status":"new"')


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_a_file_keeps_its_style(indent, escaped, end):
    document = {"z": ["é"], "a": {}}
    text = json.dumps(document, indent=indent, ensure_ascii=escaped).replace("\n", end or "\n") + end
    assert dump_like(document, text) == text
