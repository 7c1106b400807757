import hashlib

import pytest

import planner
from tests.sandbox import PRD, Sandbox

HASH = hashlib.sha256(PRD.encode()).hexdigest()[:12]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_hash_is_the_same_however_the_file_was_saved(empty, encoding, end):
    assert planner.hash_prd(empty.write("PRD.md", PRD.replace("\n", end).encode(encoding))) == HASH
    assert empty.json("start")["session"] == f"001_{HASH}"


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (None, "prd-missing", "PRD.md"),
        (b" \n", "prd-empty", "PRD.md"),
        (b"%PDF\x00\xff", "binary-file", "PRD.md"),
        ("# A\n\ncafé\n".encode("cp1252"), "bad-encoding", "PRD.md, line 3"),
        (b"x" * (16 * 2**20 + 1), "file-too-large", "16 MB"),
        (b"# A\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "merge-conflict", "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_prd_is_named_and_nothing_is_made(empty, content, code, words):
    if content is not None:
        empty.write("PRD.md", content)
    error = empty.error("start")
    assert error["code"] == code and words in error["message"]
    assert not (empty.root / "plan").exists()


def test_includes(empty):
    kept = "me@a.md `@a.md` @missing.md @../../outside.md @notes.txt\n```\n@a.md\n```\n"
    empty.write("spec/SPEC.md", f"# S\nSee @parts/b.md.\n{kept}")
    empty.write("spec/parts/b.md", "B @a.md @parts/b.md\n\n")
    empty.write("spec/a.md", b"A\r\n")
    empty.write("spec/notes.txt", "no")
    empty.write("../outside.md", "secret")
    assert empty.json("start")["includes"] == ["spec/parts/b.md", "spec/a.md"]
    assert empty.read(empty.session() / "prd_snapshot.md") == f"# S\nSee B A @parts/b.md.\n{kept}"


def test_includes_can_be_turned_off(empty):
    empty.write("PRD.md", "# S\n@a.md\n")
    empty.write("a.md", "A")
    empty.write("planner.toml", "includes = false")
    assert empty.json("start")["includes"] == []


def test_the_limits_of_includes(empty):
    empty.write("PRD.md", "@1.md")
    for depth in range(1, 12):
        empty.write(f"{depth}.md", f"x @{depth + 1}.md")
    assert empty.error("start")["code"] == "includes-too-deep"
    empty.write("1.md", "@2.md " * 20)
    empty.write("2.md", "x" * 2**20)
    assert empty.error("start")["code"] == "prd-too-large"
    for depth in range(1, 9):
        empty.write(f"{depth}.md", f"@{depth + 1}.md\n" * 20)
    empty.write("9.md", "x")
    assert empty.error("start")["code"] == "prd-too-large"


def test_the_project_is_found_from_below_and_remembers_its_prd(empty):
    empty.write("docs/PRD.md", PRD)
    empty.json("start", "--prd", "docs/PRD.md")
    for folder in ("docs", "src/plan/deep"):
        assert Sandbox(empty.root / folder).json("start")["action"] == "resumed"


def test_a_folder_with_a_prd_of_its_own_is_its_own_project(shed):
    shed.write("tool/prd.MD", "# Tool\nText.\n")
    assert Sandbox(shed.root / "tool").json("start")["action"] == "created"


def test_the_search_stops_at_the_git_root(shed):
    inner = Sandbox(shed.root / "vendored")
    inner.commit()
    assert inner.error("status")["code"] == "no-session"


@pytest.mark.parametrize(
    ("setting", "words"), [("prd = 3", "text"), ("prds = 'a'", "not a setting"), ("prd =", "line 1")]
)
def test_bad_settings(empty, setting, words):
    empty.write("planner.toml", setting + "\n")
    assert words in empty.error("start")["message"]


@pytest.mark.parametrize("word", ["must ", "中"])
def test_a_heading_of_any_length_is_read(empty, word):
    empty.write("PRD.md", f"# Shed\n\n## {word * 40_000}\n\nIt must lend tools.\n")
    assert empty.json("start")["progress"]["total"] == 1
