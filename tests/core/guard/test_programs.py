import pytest

from planner.core.guard.programs import PROGRAMS, may_touch_files, script_actions, split_options


def actions_of(command):
    name, *words = command.split()
    return PROGRAMS[name](words)


def told(actions):
    return ", ".join(f"{action.kind} {action.path}" for action in actions)


@pytest.mark.parametrize(
    ("words", "options", "operands"),
    [
        ("-rf a -", {"-r": "", "-f": ""}, ["a", "-"]),
        ("a -- -r --b", {}, ["a", "-r", "--b"]),
        ("-t d a", {"-t": "d"}, ["a"]),
        ("-rtdir a", {"-r": "", "-t": "dir"}, ["a"]),
        ("-rt d a", {"-r": "", "-t": "d"}, ["a"]),
        ("--to d a", {"--to": "d"}, ["a"]),
        ("--to=d a", {"--to": "d"}, ["a"]),
        ("--force a --to", {"--force": "", "--to": ""}, ["a"]),
    ],
)
def test_options_are_told_from_operands(words, options, operands):
    assert split_options(words.split(), "-t --to") == (options, operands)


@pytest.mark.parametrize(
    ("command", "actions"),
    [
        ("rm -rf a b", "delete a, delete b"),
        ("shred -n 3 a", "delete a"),
        ("gzip a", "delete a"),
        ("gzip -k a", ""),
        ("zip out a", ""),
        ("zip -m out a", "delete out, delete a"),
        ("truncate -s 0 a", "write a"),
        ("out-file a", "write a"),
        ("cp a b", "write b"),
        ("cp a", ""),
        ("cp", ""),
        ("cp -n a b", ""),
        ("cp --suffix=old a b", "write b"),
        ("cp -t d a b", "write d"),
        ("mv a b c", "delete a, delete b, write c"),
        ("mv -n a b", "delete a, write b"),
        ("move-item a -Destination b", "delete a, write b"),
        ("rsync --dry-run a b", ""),
        ("rsync --delete-after a b", "write b, delete b"),
        ("rsync --remove-source-files a b", "delete a, write b"),
        ("sed s/x/y/ a", ""),
        ("sed -i.bak s/x/y/ a b", "write a, write b"),
        ("sed -i -e s/x/y/ -e s/y/z/ a", "write a"),
        ("sed -i", ""),
        ("gawk -i inplace 1 a", "write a"),
        ("dd if=a of=b", "write b"),
        ("sort -o a b", "write a"),
        ("sort --output=a --key=2 b", "write a"),
        ("sort --output a b", "write a"),
        ("curl -sSo a url", "write a"),
        ("curl -sS url", ""),
        ("git", ""),
        ("git -C", ""),
        ("git --no-pager -c a=b rm a", "delete a"),
        ("git rm -n a", ""),
        ("git mv a b", "delete a, write b"),
        ("git add a", ""),
        ("git status a", ""),
        ("git clean -fd", "clean ."),
        ("git clean -f -e keep a", "clean a"),
        ("git clean -fX", "take-ignored ."),
        ("git clean -fdx a", "take-ignored ., clean a"),
        ("git reset a", ""),
        ("git reset --hard", "discard /"),
        ("git switch -f main", "discard /"),
        ("git switch main", ""),
        ("git checkout main", ""),
        ("git checkout -b new origin/main", ""),
        ("git checkout a.md", "discard a.md"),
        ("git checkout main a", "discard a"),
        ("git checkout -f -- a b", "discard a, discard b"),
        ("git restore a", "discard a"),
        ("git restore --staged a", ""),
        ("git restore -SW a", "discard a"),
    ],
)
def test_what_a_program_does(command, actions):
    assert told(actions_of(command)) == actions


@pytest.mark.parametrize(
    ("command", "detail", "value"),
    [
        ("cp a b d", "sources", ("a", "b")),
        ("sed -i $a\\plan/ .gitignore", "text", "plan/"),
        ("git -C sub -c a=b rm a", "folder", "sub"),
        ("git reset --hard old", "revision", "old"),
        ("git checkout -f old", "revision", ""),
        ("git checkout old -- a", "revision", "old"),
        ("git checkout -- a", "revision", ""),
        ("git restore -s old a", "revision", "old"),
        ("git restore --source=old a", "revision", "old"),
    ],
)
def test_the_details_of_an_action(command, detail, value):
    [action] = actions_of(command)
    assert getattr(action, detail) == value


@pytest.mark.parametrize(
    ("script", "actions"),
    [
        ("shutil.rmtree('a')", "delete a"),
        ("Path('a').unlink()", "delete a"),
        ("Path('a').write_text('')", "write a"),
        ("open('a', mode='w')", "write a"),
        ("fs.writeFileSync('a', '')", "write a"),
        ("open('a', 'r').read()", ""),
    ],
)
def test_what_a_script_does(script, actions):
    assert told(script_actions(script)) == actions


@pytest.mark.parametrize(
    ("command", "needs_parsing"),
    [
        ("npm test 2>&1", False),
        ("ls >/dev/null", False),
        ("git status", False),
        ("python -m pytest", False),
        ("grep \"remove('a')\" b", False),
        ("ls > a", True),
        ("git reset --hard", True),
        ("git rm a", True),
        ("R'M' a", True),
        ("find . -delete", True),
        ("python -c \"os.remove('a')\"", True),
    ],
)
def test_most_commands_need_no_parser(command, needs_parsing):
    assert may_touch_files(command) == needs_parsing
