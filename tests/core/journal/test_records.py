import json
from pathlib import Path

import pytest

from planner.core.journal.lines import decode_journal, decode_line, encode_records
from planner.core.journal.links import NO_LINK, GoneText, PrdLink, TextEdit
from planner.core.journal.records import NoteText, Record, file_seals, has_beginning, in_causal_order
from planner.core.journal.seals import Seals
from planner.core.metadata import SessionMetadata

PLAIN = {"id": "r", "time": "2026-01-31T12:00:00Z", "op": "mark", "actor": "ada", "commit": None, "changes": []}
LINE = json.dumps(PLAIN).encode()
ITEM, LATER = {"item": "P1", "title": "a"}, {"later": {"x": [1]}}
EDIT = {"before": "7", "after": "8", "wording": "w", "line": 3} | LATER
GONE = {"title": "t", "place": "", "wording": "w", "text": "x"}
LINK = {"lines": [3], "selectors": ["h2.0"], "whole": ["h2.0"], "drafted": {"title": "f"}, "pending": [EDIT]} | LATER
LINK |= {"gone": [GONE, GONE | {"whole": True, "status": "Failed", "pending": [EDIT]} | LATER]}
LINK |= {"kind": "term", "of": ["P1"], "term": ["old", "new"]}
WORK = [ITEM | {"status": "Planned", "outcome": "kept"} | LATER]
EFFECT = {key: key for key in ("kind", "title", "selector", "old_selector", "requirement", "requirement_id")}
EFFECT |= {"line": 1, "old_line": 2, "term": ["a", "b"], "details": ["d"], "old_text": "o", "new_text": "n"}
EFFECT |= {"reason": "r", "work": WORK, "new_work": WORK} | LATER
OLD_JOURNALS = sorted((Path(__file__).parents[2] / "promises/v0_1_0/committed").rglob("history.jsonl"))


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"commit": "c", "before": "b", "after": "a"},
        {"changes": [ITEM | {"field": "status", "from": "a", "to": "b"}]},
        {"items": [ITEM, ITEM | {"uid": "u"} | LATER]},
        {"note": {"text": "é", "kind": "decision", "priority": "high"} | LATER},
        {"error": "e", "step": "plan", "tokens": 10**12 - 1},
        {"retires": ["n"], "undoes": "r", "accepts_edits": True},
        {"source": "s", "checkpoint": "c", "session": "001"},
        {"links": [ITEM | {"link": LINK} | LATER]},
        {"aliases": [ITEM | {"was": ITEM | LATER} | LATER]},
        {"baseline": [], "effects": []},
        {"baseline": [ITEM | {"status": "Planned"}], "drafted": ["P2"], "unlinked": 2},
        {"inherited": [ITEM | {"selectors": []}, ITEM | {"selectors": ["h2.0"]}]},
        {"effects": [EFFECT, {"kind": "added"}]},
        {"files": {"f": "s"}, "seals": {"001": {"f": "s"}}, "seen": {"001": ["r"]}},
    ],
    ids=",".join,
)
def test_every_key_is_understood_and_unknown_ones_survive_at_any_depth(more):
    record = Record.from_json(PLAIN | more | LATER)
    assert record.unknown == LATER and json.loads(encode_records([record])) == PLAIN | more | LATER
    assert has_beginning([record]) == ("baseline" in more)


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (NoteText.from_json({"text": "t"}), NoteText("t", "context", "normal")),
        (TextEdit.from_json({}), TextEdit("", "", "")),
        (GoneText.from_json({})._replace(pending=()), GoneText("", "", "", "")),
        (PrdLink.from_json({}).to_json(), NO_LINK.to_json()),
        (Record.from_json(PLAIN | {"tokens": 0}).tokens, 0),
    ],
)
def test_defaults(read, expected):
    assert read == expected


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ({"op": None}, "'op' is missing"),
        ({"time": "noon"}, "'time' must be a time"),
        ({"tokens": -1}, "'tokens' is out of range"),
        ({"tokens": 10**12}, "'tokens' is out of range"),
        ({"note": {}}, "'text' is missing"),
        ({"items": [{"item": "P1"}]}, "in 'items', 'title' is missing"),
        ({"aliases": [ITEM]}, "in 'aliases', 'was' is missing"),
        ({"effects": [{}]}, "in 'effects', 'kind' is missing"),
        ({"links": [ITEM | {"link": {"kind": "term", "term": ["a"]}}]}, "the old term and the new one"),
    ],
)
def test_a_malformed_record_is_damage_even_on_the_last_line(more, problem):
    line = json.dumps(PLAIN | more).encode()
    records, (damaged,) = decode_journal(line)
    assert (records, damaged.record_id, damaged.data) == ([], "r", line) and problem in damaged.problem


@pytest.mark.parametrize(
    ("data", "records", "damaged"),
    [
        pytest.param(None, 0, [], id="no file"),
        pytest.param(LINE, 1, [], id="no last newline"),
        pytest.param(LINE + b"\r\n \r\n" + LINE + b"\r\n", 2, [], id="CRLF and a blank line"),
        pytest.param(LINE + b"\n" + LINE[:20], 1, [], id="cut short"),
        pytest.param(LINE + b"\n" + LINE[:20] + b"\n", 1, [2], id="cut short and ended"),
        pytest.param(b'[]\n{"id": 1}\n\xff\n' + LINE, 1, [1, 2, 3], id="no records"),
        pytest.param(b"[" * 100_000 + b"\n", 0, [1], id="too deep"),
    ],
)
def test_damage_costs_only_its_own_line(data, records, damaged):
    journal = decode_journal(data)
    assert (len(journal.records), [line.number for line in journal.damaged]) == (records, damaged)


def test_a_record_is_one_compact_line_whatever_its_text():
    line = encode_records([Record.from_json(PLAIN | {"error": "é\n\ud800"})])
    assert line.count(b"\n") == 1 and b" " not in line and "é".encode() in line
    assert decode_line(line).error == "é\n\ud800"


@pytest.mark.parametrize("data", [LINE + b"\n", *map(Path.read_bytes, OLD_JOURNALS)], ids=len)
def test_a_journal_is_written_back_byte_for_byte(data):
    assert encode_records(decode_journal(data).records) == data


def test_a_union_of_journals_has_one_order():
    a, b, c = Record("mark", "z", "1"), Record("mark", "a", "2"), Record("mark", "b", "2")
    assert in_causal_order([c, b, a, c]) == in_causal_order([a, b, a, c]) == [a, b, c]


def test_a_file_may_have_a_seal_from_each_branch():
    records = [Record("start", files={"f": "a"}), Record("mark"), Record("start", files={"f": "b"})]
    seals = Seals()
    seals.learn(SessionMetadata(1, 2, None, None, "PRD.md", ["001"], {"001": {"f": "a"}}), [])
    seals.learn(None, [Record("merge", seals={"001": {"f": seal, "g": "c"}}) for seal in "ab"])
    assert file_seals(records, "f") == {"a", "b"}
    assert (seals.files("001"), seals.of("001", "f")) == (["f", "g"], ["a", "b"])
    assert seals.files("002") == seals.of("002", "f") == seals.of("001", "h") == []


@pytest.mark.parametrize(("parent", "unseen"), [("001", "c"), ("002", "abc")])
def test_only_changes_that_no_later_session_holds_are_unseen(parent, unseen):
    seals = Seals()
    seals.learn(None, [Record("start", seen={"001": [name]}) for name in "ab"])
    records = [Record("note", "n"), *(Record("mark", name, changes=["a change"]) for name in "abc")]
    assert "".join(record.id for record in seals.unseen(parent, records)) == unseen
