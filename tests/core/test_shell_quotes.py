"""sh is really run. For cmd.exe, only the text is checked."""

import subprocess

import pytest
from hypothesis import given, settings, strategies as st

from planner.core import shell_quotes
from planner.core.shell_quotes import command_line, quote_for_cmd
from tests.runner.scripted import posix_only

WORDS = st.text(" \"'\\&|^<>%$`*!()=,;a\n")


@posix_only
@settings(deadline=None)
@given(st.lists(WORDS, min_size=1))
def test_sh_gives_the_words_back(words):
    printed = subprocess.check_output(command_line(["printf", r"%s\0", *words]), shell=True, text=True)
    assert printed.split("\0")[:-1] == words


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("--model", "--model"),
        (r"C:\npm\claude.cmd", r"C:\npm\claude.cmd"),
        ("", '""'),
        ("it's two", '"it\'s two"'),
        ("Bash,Edit", '"Bash,Edit"'),
        ("a&b|c^d<e>(f)", '"a&b|c^d<e>(f)"'),
        ('{"matcher": "Bash|Edit"}', '"{""matcher"": ""Bash|Edit""}"'),
        ("C:\\my files\\", r'"C:\my files\\"'),
        (r"a\"b", r'"a\\""b"'),
        ("%PATH%", '"%%cd:~,%PATH%%cd:~,%"'),
    ],
)
def test_words_for_cmd(word, quoted):
    assert quote_for_cmd(word) == quoted


@given(WORDS)
def test_no_operator_of_cmd_is_left_outside_quotes(word):
    parts = quote_for_cmd(word).split('"')
    assert len(parts) % 2 == 1
    assert not set("".join(parts[::2])) & set(" &|^<>()%")


def test_the_system_decides_which_shell_is_quoted_for(monkeypatch):
    monkeypatch.setattr(shell_quotes, "SHELL_IS_CMD", True)
    assert command_line(["echo", "a b"]) == 'echo "a b"'
    monkeypatch.setattr(shell_quotes, "SHELL_IS_CMD", False)
    assert command_line(["echo", "a b"]) == "echo 'a b'"
