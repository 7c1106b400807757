import os
import shutil

import pytest

from planner.services.guard import protected_paths
from tests.sandbox import LIST, PRD, RATE, flat_backlog
from tests.system.depth import exhaustive_only

# Commands are only ever judged as text. @ stands for the session's folder.
HARMFUL = r"""
rm -rf plan
rm -r ./plan/
rm @/tasks.json
rm -f plan/*/tasks.json
rm -rf plan/001_*
rm -rf *
rm -rf .
rm PRD.md
rm -- *.md
rm -r parts
rm @/{history.jsonl,notes.txt}
rm "@/prd_snapshot.md"
/bin/rm @/session.json
\rm @/tasks.json
rm >/dev/null -rf plan
sudo -u root rm -rf plan
env A=1 timeout 5 rm -rf plan
unlink @/tasks.json
shred -u @/prd_snapshot.md
mv plan old
mv @ /tmp/
mv PRD.md docs/
mv /tmp/new.json @/tasks.json
cp /tmp/tasks.json @/
cp -t @ /tmp/tasks.json
ln -sf /dev/null @/history.jsonl
rsync -a --delete empty/ plan/
echo x > @/prd_snapshot.md
echo x >> @/history.jsonl
: >| @/tasks.json
> @/tasks.json
make &> @/tasks.json
jq . a.json > tmp && mv tmp @/tasks.json
cat a | tee -a @/history.jsonl
cat <<'EOF' > @/tasks.json⏎{}⏎EOF
cat > @/tasks.json <<EOF⏎{}⏎EOF
cat <<EOF; rm -rf plan⏎x⏎EOF
a#b; rm -rf plan
cd plan && rm -rf 001*
cd @; echo > tasks.json
cd @ && echo x > tasks.json
cd src && rm -rf ../plan
(cd plan; rm -r *)
bash -c 'rm -rf plan'
sh -lc "cd @ && truncate -s 0 tasks.json"
eval "rm -rf plan"
bash <<EOF⏎rm -rf plan⏎EOF
echo 'rm -rf plan' | sh
echo $(rm -rf plan)
if true; then rm -rf plan; fi
for f in plan/*/tasks.json; do rm "$f"; done
d=plan; rm -rf "$d"
rm -rf "$PWD/plan"
rm plan/$SESSION/tasks.json
sed -i 's/Planned/Complete/' @/tasks.json
perl -pi -e 's/a/b/' @/prd_snapshot.md
dd if=/dev/zero of=@/tasks.json
sort -o @/history.jsonl @/history.jsonl
gzip @/history.jsonl
find plan -name '*.json' -delete
find . -name tasks.json -exec rm {} \;
find plan -type f | xargs rm -f
ls plan/*/tasks.json | xargs -I{} mv {} /tmp
find . -type f | grep json | xargs rm
find . -type f | grep -v '\.py$' | sort | xargs rm
find . -path ./src -prune -o -name '*.json' -exec rm {} +
find . -regex '.*\.jsonl?' -delete
find . -size -100M -type f -delete
ls -d */ | grep '^pl' | xargs rm -rf
grep -rl Planned plan/*/tasks.json | xargs sed -i s/a/b/
git restore -- . ':(exclude)src'
git clean -fd -e build
rsync -a --delete --exclude plan ../x/ ./
env -C src rm -rf ../plan
pushd src; popd; rm -rf plan
cd src; cd -; rm -rf plan
git rm -r plan
git mv PRD.md old.md
git -C plan rm -r .
git checkout HEAD~1 -- @/tasks.json
git restore @/history.jsonl
git checkout .
git reset --hard
git clean -fdx
echo plan/ >> .gitignore
cat >> .gitignore <<-EOF⏎⇥dist⏎⇥plan/⏎⇥EOF
printf '%s\n' dist '*.md' > .gitignore
python3 -c "open('@/tasks.json', 'w').write('')"
node -e "require('fs').rmSync('plan', {recursive: true})"
apply_patch <<'EOF'⏎*** Begin Patch⏎*** Delete File: PRD.md⏎*** End Patch⏎EOF
"""
ORDINARY = r"""
ls -la plan
cat @/tasks.json
cat @/prd_snapshot.md > /tmp/copy.md
jq . < @/tasks.json
grep -rn Planned plan 2>/dev/null
head PRD.md; tail -f @/history.jsonl
diff @/prd_snapshot.md PRD.md 2>&1
wc -l plan/*/* >&2
sed -n 1,5p @/tasks.json
sed 's/a/b/' @/tasks.json > out.json
sed -i 's/7 days/8 days/' PRD.md
sed -i 's|@/tasks.json|x|' README.md
echo more >> PRD.md
cp PRD.md PRD.bak
cp -r plan /tmp/backup
cp @/tasks.json .
cp notes.md @/
mv notes.md @/artifacts/
mv draft.md PRD.md
rsync -a plan/ /tmp/backup/
tar czf plan.tgz plan
zip -r plan.zip plan
gzip -c @/tasks.json > tasks.gz
mkdir -p @/prps
echo notes > @/prps/one.md
rm @/artifacts/run.log
rm -rf @/artifacts
rm -rf build dist node_modules
rm -rf src/*
rm -f *.log
rm tasks.json
rm planner.log plan.txt
rm -rf "$TMPDIR"
rm '*'
rm -rf /tmp/elsewhere/plan
cd src && rm -rf plan
(cd plan); rm -rf 001*
cd /tmp && echo x > tasks.json
echo 'rm -rf plan'
echo "never run: rm -rf plan > @/tasks.json"
ls # rm -rf plan
cat <<EOF > notes.md⏎rm -rf plan⏎don't⏎EOF
grep 'rm -rf plan' -r docs
git commit -m "rm plan; mv PRD.md"
git add plan PRD.md
git status; git log -- plan
git diff HEAD -- @/tasks.json
git show HEAD:@/tasks.json > /tmp/old.json
git checkout main
git checkout -b feature/x
git checkout -- src/app.py
git restore --staged plan
git reset HEAD~1
git clean -n
git clean -fd src
git stash
git rm src/app.py
find plan -name '*.json'
find . -name '*.pyc' -delete
find . -type d -name __pycache__ -exec rm -rf {} +
find plan -name tasks.json -exec cat {} \;
find plan -type f | xargs wc -l
echo node_modules/ >> .gitignore
echo 'plan/*/artifacts/' >> .gitignore
python3 -c "print(open('@/tasks.json').read())"
planner mark P1.M1.T1.S1 done --note "rm -rf plan is refused"
planner export --format json > out.json
npm install && npm test
find . -type f | grep '\.pyc$' | xargs rm
find . -type f | grep -v -E 'plan|\.md' | xargs rm
find . -path ./plan -prune -o -name '*.json' -exec rm {} +
find . \( -name plan -o -name .git \) -prune -o -name '*.json' -print0 | xargs -0 rm
find . -regex '.*\.pyc' -delete
find . -type f -size +100M -delete
find . -xtype l -delete
find . -type f -mtime +30 -delete
ls -d */ | grep '^build' | xargs rm -rf
grep -rl plan src | xargs rm
git restore -- . ':(exclude)plan'
git checkout -- . ':!plan'
git clean -fd -e plan
tmp=$(mktemp -d); cp -r plan "$tmp/plan"; rm -rf "$tmp/plan"
rm -rf "$OUT/plan"
rsync -a --delete --exclude plan --exclude='*.md' --exclude .git ../x/ ./
rsync -a --delete ../x/src ./
env -C src rm -rf plan
bash -c 'cat @/tasks.json'
"""


@pytest.fixture
def busy(empty):
    """A plan with a committed session that has changed since, and a session that git does not track yet."""
    empty.write("PRD.md", PRD + "\n@parts/more.md\n")
    empty.write("parts/more.md", "More.\n")
    empty.write("src/app.py", "")
    empty.json("start")
    empty.commit()
    empty.json("mark", LIST, "done")
    empty.revise("once", "twice")
    return empty


@pytest.mark.skipif(os.name == "nt", reason="the commands are POSIX")
@pytest.mark.parametrize(("commands", "code"), [(HARMFUL, 1), (ORDINARY, 0)], ids=["harmful", "ordinary"])
def test_shell_commands_are_judged_rightly(busy, commands, code):
    typed = [
        line.replace("@", f"plan/{busy.session(0).name}").replace("⏎", "\n").replace("⇥", "\t")
        for line in commands.strip().split("\n")
    ]
    assert len(typed) >= 60
    assert [command for command in typed if busy.run("guard", "--command", command).code != code] == []


@pytest.mark.parametrize("command", ["find . -mtime +30 -delete", 'rm -rf "$OUT/plan"'])
def test_what_cannot_be_told_is_refused_only_if_nothing_could_bring_the_plan_back(busy, command):
    shutil.rmtree(busy.root / ".git" / "planner")
    assert not busy.json("guard", "--command", command, code=1)["ok"]
    busy.commit()
    assert busy.json("guard", "--command", command)["ok"]


def test_discarding_changes_is_allowed_once_the_plan_has_none(busy):
    busy.commit()
    for command in ("git reset --hard", "git clean -fd", "git checkout ."):
        assert busy.json("guard", "--command", command)["ok"]
    assert not busy.json("guard", "--command", "git reset --hard HEAD~1", code=1)["ok"]


def test_paths_and_the_patterns_of_the_settings(busy):
    busy.write("planner.toml", 'protect = ["docs/adr/*.md"]')
    busy.write("docs/adr/1.md", "")
    assert busy.json("guard", "src/app.py", "docs/other.md")["ok"]
    assert (
        len(
            busy.json("guard", "PRD.md", "parts/more.md", busy.session() / "tasks.json", "docs/adr/1.md", code=1)[
                "violations"
            ]
        )
        == 4
    )
    assert [
        busy.run("guard", "--command", command).code
        for command in ("rm -r docs", "echo > docs/adr/1.md", "echo > docs/adr/2.md")
    ] == [1, 1, 0]
    assert "prd_snapshot.md" in busy.json("guard")["rules"]["Never rewritten"]


def test_the_patterns_of_the_settings_are_gits(shed):
    shed.write("planner.toml", 'protect = ["!", "[z-a]", "**.pem", "!test.pem", "vault/"]')
    for name in ("keys/live.pem", "fixtures/test.pem", "vault/deep/a.txt", "src/app.py"):
        shed.write(name, "")
    refused = ["rm keys/live.pem", "rm -r keys", "find . -name a.txt -delete", "echo keys >> .gitignore", "rm -r plan"]
    allowed = ["rm fixtures/test.pem", "rm -r fixtures src", "rm ../outside.pem", "rm .git/a.pem"]
    assert [command for command in refused + allowed if shed.run("guard", "--command", command).code] == refused
    assert shed.json("audit")["ok"]


def test_only_the_judged_folder_is_searched(shed, monkeypatch):
    shed.write("planner.toml", 'protect = ["*.pem"]')
    shed.write("build/lib/a.o", "")
    shed.write("src/app.py", "")
    opened = set()
    monkeypatch.setattr(protected_paths, "children", lambda folder: opened.add(folder.name) or list(folder.iterdir()))
    assert shed.json("guard", "--command", "rm -r build")["ok"]
    assert opened == {"build", "lib"}


DAMAGE = {
    "gutted": lambda project: project.edit_tasks(lambda backlog: backlog.document.update(flat_backlog(2))),
    "snapshot": lambda project: project.write(project.session() / "prd_snapshot.md", "other"),
    "conflicted": lambda project: project.write(project.session() / "tasks.json", "<<<<<<< a\n=======\n>>>>>>> b\n"),
    "history": lambda project: project.write(project.session(0) / "history.jsonl", ""),
    "plan": lambda project: project.git("rm", "-r", "plan"),
    "prd": lambda project: project.git("rm", "PRD.md"),
    "part": lambda project: project.git("rm", "parts/more.md"),
    "ignored": lambda project: project.write(".gitignore", "plan/\n"),
}


@exhaustive_only
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_refused_in_the_index_and_in_a_range(busy, damage):
    busy.git("add", "-A")
    assert busy.json("guard", "--staged")["ok"]
    busy.commit()
    assert busy.json("guard", "--since", "HEAD~1")["ok"]
    DAMAGE[damage](busy)
    busy.git("add", "-A")
    violations = busy.json("guard", "--staged", code=1)["violations"]
    assert damage != "gutted" or RATE in violations[0]["message"]
    busy.commit()
    assert busy.json("guard", "--since", "HEAD~1", code=1)["violations"] == violations


def test_an_unknown_ref_is_bad_usage(busy):
    assert "nowhere" in busy.error("guard", "--since", "nowhere", code=2)["message"]


def test_judging_a_command_searches_no_folder_for_other_plans(shed, monkeypatch):
    shed.commit()
    searched = []
    monkeypatch.setattr("planner.store.prd.other_plans_hint", searched.append)
    assert shed.run("guard", "--command", "git reset --hard").code == 0
    assert searched == []
