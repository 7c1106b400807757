import pytest

from planner.core.guard.actions import UNKNOWN
from planner.core.guard.gitignore import Patterns, ignored_by

FILES = ["a.pem", "keys/b.pem", "keys/c.txt", "docs/d.md", "docs/adr/e.md", "src/docs", "#f"]


@pytest.mark.parametrize(
    ("lines", "matched"),
    [
        ("*.pem", "a.pem keys/b.pem"),
        ("**.pem", "a.pem keys/b.pem"),
        ("/*.pem", "a.pem"),
        ("[!a].pem", "keys/b.pem"),
        ("docs", "docs/d.md docs/adr/e.md src/docs"),
        ("docs/", "docs/d.md docs/adr/e.md"),
        ("docs/*.md", "docs/d.md"),
        ("docs/**/*.md", "docs/d.md docs/adr/e.md"),
        ("docs/*/", "docs/adr/e.md"),
        ("*.pem !a.pem", "keys/b.pem"),
        ("!a.pem *.pem", "a.pem keys/b.pem"),
        ("*.pem !keys/", "a.pem keys/b.pem"),
        ("keys/ !keys/c.txt", "keys/b.pem keys/c.txt"),
        ("keys/* !keys/c.txt", "keys/b.pem"),
        ("keys/** !keys/c.txt", "keys/b.pem"),
        ("* !*/ !*.md !*.pem", "keys/c.txt src/docs #f"),
        ("#f", ""),
        (r"\#f", "#f"),
    ],
)
def test_patterns_mean_what_they_mean_to_git(lines, matched):
    assert ignored_by(lines.replace(" ", "\n"), FILES) == matched.split()


@pytest.mark.parametrize("odd", ["", " ", "!", "/", "//", ".", "..", "../a.pem", "[", "[z-a]", "a\\", " a.pem"])
def test_an_odd_pattern_matches_nothing_and_spoils_no_other(odd):
    patterns = Patterns([odd, "*.txt"])
    assert [path for path in FILES if patterns.matches(path)] == ["keys/c.txt"]


def test_a_line_that_only_the_shell_knows_is_left_out():
    assert ignored_by(f"[a{UNKNOWN}].pem\n*.txt\r\n", FILES) == ["keys/c.txt"]


def test_nothing_in_gits_own_folder_is_matched():
    assert not Patterns(["*.lock"]).matches(".git/index.lock")


@pytest.mark.parametrize(
    ("pattern", "folder", "is_searched"),
    [
        ("*.pem", "src/deep", True),
        ("keys/", "src", True),
        ("docs/adr/*.md", "docs", True),
        ("/docs/", "docs/adr", True),
        ("d*/adr", "docs", True),
        ("docs/adr/*.md", "docs/api", False),
        ("/docs", "src", False),
        ("!*.pem", "src", False),
        ("*.pem", ".git", False),
    ],
)
def test_a_search_skips_folders_that_can_hold_no_match(pattern, folder, is_searched):
    assert Patterns([pattern]).may_match_inside(folder) == is_searched
