"""Commands are only ever judged as text."""

import posixpath

import pytest

from planner.core.guard.shell import shell_actions


def actions_of(command):
    return shell_actions(command, {"PWD": [""]})


@pytest.mark.parametrize(
    ("command", "actions"),
    [
        ("/bin/RM.exe a", "delete a"),
        ("A=1 rm a", "delete a"),
        ("echo 'rm a' # rm b", ""),
        ("ls > a 2>> b", "write a, write b"),
        ("ls 2>&1 < a", ""),
        ("> a", "write a"),
        (">a rm b", "write a, delete b"),
        ("rm >a b", "write a, delete b"),
        ("{ rm a; } > b", "delete a, write b"),
        ("cd d && ls > a", "write d/a"),
        ("cd -P d; cd e; rm a", "delete d/e/a"),
        ("cd d; git -C e rm a", "delete d/e/a"),
        ("(cd d; rm a); rm b", "delete d/a, delete b"),
        ("bash -lc 'cd d; rm a'; rm b", "delete d/a, delete b"),
        ("eval cd d; rm a", "delete d/a"),
        ("bash -c", ""),
        ("echo $(rm a)", "delete a"),
        ("x=$(rm a)", "delete a"),
        ("x=a; rm $x", "delete a"),
        ("for x in a b; do rm $x; done", "delete a, delete b"),
        ("echo rm a | sh", "delete a"),
        ("sh <<< 'rm a'", "delete a"),
        ("sh <<EOF\nrm a\nEOF", "delete a"),
        ("cat <<EOF | sh\nrm a\nEOF", "delete a"),
        ("cat <<EOF > a\nrm b\nEOF", "write a"),
        ("cat <<EOF && rm a\nx\nEOF", "delete a"),
        ("cat <<EOF; rm a\nrm b\nEOF", "delete a"),
        ("sudo -u root env A=1 timeout 5s rm a", "delete a"),
        ("sudo sh -c 'rm a'", "delete a"),
        ("sudo find a -delete", "delete a"),
        ("sudo echo rm a", ""),
        ("sudo apt install a", ""),
        ("uv run python -c \"os.remove('a')\"", "delete a"),
        ("ls -d a b | xargs rm", "delete a, delete b"),
        ("ls a | grep x | xargs rm", "delete a"),
        ("ls b; grep x a | xargs rm", "delete a"),
        ("ls a | xargs -I{} cp {} b", "write b"),
        ("grep \"os.remove('a')\" b", ""),
        ("ls a | xargs wc", ""),
        ("find a b -name x", ""),
        ("find; rm a", "delete a"),
        ("find -name x -delete", "delete ."),
        ("find a -name x | xargs rm", "delete a"),
        (r"find a -exec rm {} \;", "delete a"),
        ("find a -exec cat {} +", ""),
        ("apply_patch '*** Delete File: a'", "delete a"),
        ("eval eval eval eval eval rm a", "delete a"),
        ("eval eval eval eval eval eval rm a", ""),
        ("eval :; " * 9 + "eval rm a", "delete a"),
    ],
)
def test_what_a_command_does(command, actions):
    told = [f"{action.kind} {posixpath.join(action.folder, action.path)}" for action in actions_of(command)]
    assert ", ".join(dict.fromkeys(told)) == actions


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("echo -n '*.md' b > f", ["*.md b"]),
        (r"printf 'a\nb' c > f", ["a", "b", "c"]),
        ("echo a | tee f", ["a"]),
        ("cat a > f", []),
        ("cat > f <<EOF\na\n\tb\nEOF", ["a", "\tb"]),
        ("cat > f <<-EOF\n\ta\n\tb\nEOF", ["a", "b"]),
    ],
)
def test_what_is_written(command, lines):
    [action] = actions_of(command)
    assert action.text.splitlines() == lines


@pytest.mark.parametrize("rest", ["-delete", "-exec rm -f {} +", "| xargs rm"])
def test_the_tests_of_a_find_go_with_its_action(rest):
    [action] = actions_of(f"find . -name x {rest}")
    assert "-name x" in " ".join(action.expression)
