import pytest

from tests.runner.scripted import posix_only
from tests.sandbox import LIST, PRD, GuardedSandbox, Sandbox
from tests.system.depth import exhaustive_only, sample

SPEC = """\
# Feature Specification: {name}

**Status**: Draft

## User Scenarios & Testing *(mandatory)*

### Edge Cases

- What happens when the network is down?

## Requirements *(mandatory)*

### Functional Requirements

- **FR-001**: System MUST {0}.
- **FR-002**: System MUST {1}.
"""
SPECS = {
    "billing": ("charge a late fee of 2 euros", "send a receipt by email"),
    "search": ("find tools by any word in their name", "show the nearest ones first"),
    "labels": ("print a sticker for each shelf", "scan its barcode with a phone"),
}
AGENT = 'echo made > "$(basename "$PLANNER_PROJECT")-$PLANNER_ITEM.txt"'


def at(repository, name):
    return Sandbox(repository.root / "specs" / name)


def plan_spec(repository, name):
    repository.write(f"specs/{name}/spec.md", SPEC.format(*SPECS[name], name=name))
    return repository.json("start", "--prd", f"specs/{name}/spec.md", "--new")


@pytest.fixture
def specs(empty):
    empty.write("planner.toml", 'checks = ["test -f here"]\nsetup = "test -f here"')
    empty.write("here", "")
    empty.commit()
    empty.json("install", "git")
    repository = GuardedSandbox(empty.root)
    plan_spec(repository, "billing")
    plan_spec(repository, "search")
    repository.commit()
    return repository


def test_an_unrelated_prd_is_refused_with_both_ways_on(shed):
    shed.write("billing.md", SPEC.format(*SPECS["billing"], name="Billing"))
    hint = shed.error("start", "--prd", "billing.md")["hint"]
    assert "--new" in hint and "--force" in hint
    assert shed.json("start", "--prd", "billing.md", "--force")["action"] == "delta"


def test_two_specs_from_one_template_are_unrelated(specs):
    specs.write("labels.md", SPEC.format(*SPECS["labels"], name="labels"))
    assert at(specs, "billing").error("start", "--prd", "../../labels.md")["code"] == "unrelated-prd"


def test_a_prd_never_gets_a_second_plan(specs):
    assert "specs/search start" in specs.error("start", "--prd", "specs/search/spec.md")["hint"]


def test_restore_brings_back_what_makes_a_plan_inherit(specs):
    specs.git("rm", "-r", "specs/search/plan", "specs/search/planner.toml")
    at(specs, "search").json("restore")
    specs.git("add", "-A")
    assert specs.git("status", "-s").stdout == ""


@pytest.mark.parametrize("keeps_the_old", [True, False])
def test_a_revised_copy_or_a_move_is_an_ordinary_delta(shed, keeps_the_old):
    shed.write("docs/v2.md", PRD.replace("7 days", "9 days"))
    if not keeps_the_old:
        (shed.root / "PRD.md").unlink()
    assert shed.json("start", "--prd", "docs/v2.md")["summary"] == {"modified": 1}


@pytest.mark.parametrize("in_git", [True, False])
def test_a_second_prd_in_one_folder_gets_a_folder_of_its_own(shed, in_git):
    if in_git:
        shed.commit()
    before = shed.files()
    shed.write("tasks/common.md", "## Exports\n\n- Export all as CSV.\n")
    for name in ("billing", "search"):
        shed.write(f"tasks/{name}.md", SPEC.format(*SPECS[name], name=name) + "\n@common.md\n")
        tasks = shed.files("tasks")
        assert shed.json("start", "--prd", f"tasks/{name}.md", "--new", "--dry-run") and shed.files("tasks") == tasks
        assert len(shed.json("start", "--prd", f"tasks/{name}.md", "--new")["includes"]) == 1
    assert shed.json("start", "--prd", "tasks/search.md", "--new")["action"] == "resumed" and shed.files() == before
    listed = shed.json("status", "--everywhere")["projects"]
    assert [(own["path"], own["drift"]) for own in listed] == [(".", False), ("tasks", False), ("tasks/search", False)]
    assert not shed.json("guard", "--command", "rm tasks/search.md", code=1)["ok"]
    (shed.root / "tasks/search.md").unlink()
    Sandbox(shed.root / "tasks/search").json("restore")
    assert shed.json("audit", "--everywhere", "--strict")["ok"] and shed.json("diff", "--check", "--everywhere")["ok"]


def test_a_folder_with_no_plan_lists_the_others_and_hints_name_theirs(specs, monkeypatch):
    monkeypatch.chdir(specs.root)
    for command in ("status", "start"):
        assert "specs/billing, specs/search" in specs.error(command)["hint"].replace(" and", ",")
    assert "Next: planner -C specs/search mark" in at(specs, "search").run("next").out
    assert "\nplanner -C specs/search mark" in at(specs, "search").json("brief")["text"]
    assert "Next: planner mark" in at(specs, "search").process("next").out


def test_everywhere_fails_for_one_plan_and_still_shows_the_rest(specs):
    specs.edit("2 euros", "3 euros", "specs/billing/spec.md")
    assert [own["identical"] for own in specs.json("diff", "--check", "--everywhere", code=1)["projects"]] == [
        False,
        True,
    ]
    (at(specs, "billing").session() / "tasks.json").write_text("{")
    billing, search = specs.json("status", "--everywhere", code=1)["projects"]
    assert billing["error"]["hint"] and search["next"]["item"]["id"] == LIST and search["progress"]["total"]
    assert "specs/search\nNo faults" in specs.run("audit", "--everywhere").out


@pytest.mark.parametrize(
    "target",
    sample(
        ["specs", "specs/search", "specs/search/plan", "specs/search/spec.md", "specs/search/planner.toml"], every=3
    ),
)
def test_one_install_guards_every_plan(specs, target):
    payload = {"cwd": str(specs.root), "tool_name": "Bash", "tool_input": {"command": f"rm -rf {target}"}}
    code, _, reason = specs.hook("claude", payload)
    assert code == 2 and "`planner -C specs/search " in reason
    specs.git("rm", "-r", target)
    assert "specs/search/" in specs.git("commit", "-m", "Oops", check=False).stderr


def test_git_may_not_throw_away_a_change_to_any_plan(specs):
    assert specs.json("guard", "--command", "git reset --hard")["ok"]
    at(specs, "search").json("mark", LIST, "done")
    assert specs.json("guard", "--command", "git reset --hard", code=1)["violations"][0]["path"].startswith(
        "specs/search/"
    )


def test_no_plan_may_be_ignored(specs):
    assert specs.json("guard", "--command", "echo specs/ >> .gitignore", code=1)["violations"]


def test_a_plans_folder_may_move_and_a_branch_may_lack_it(specs):
    specs.git("mv", "specs/search", "specs/found")
    specs.commit()
    assert specs.json("audit", "--everywhere")["ok"] and specs.json("guard", "--since", "HEAD~1")["ok"]
    specs.git("switch", "-c", "old", "HEAD~2")
    specs.write("more", "")
    specs.commit()


@posix_only
@exhaustive_only
@pytest.mark.parametrize("jobs", [1, 2])
def test_three_specs_are_planned_edited_run_and_merged_across_two_branches(specs, jobs):
    billing, search, labels = (at(specs, name) for name in SPECS)
    specs.git("switch", "-c", "side")
    plan_spec(specs, "labels")
    search.json("mark", LIST, "done")
    others = billing.files(), search.files()
    assert labels.json("run", "--command", AGENT, "--jobs", jobs)["stopped"] == "done"
    assert (billing.files(), search.files()) == others and " M specs/search" in specs.git("status", "-s").stdout
    specs.commit()
    specs.git("switch", "main")
    search.json("mark", "FR-002", "done")
    billing.json("run", "--command", AGENT, "--max", 1, "--jobs", jobs)
    specs.edit("2 euros", "3 euros", "specs/billing/spec.md")
    assert billing.json("diff")["changes"][0]["files"] == [f"billing-{LIST}.txt"]
    billing.json("start")
    specs.commit()
    specs.git("merge", "side")
    done = {own["path"]: own["progress"]["complete"] for own in specs.json("status", "--everywhere")["projects"]}
    assert done == {"specs/billing": 1, "specs/labels": len(labels.statuses()), "specs/search": 2}
    assert specs.json("audit", "--everywhere", "--strict")["ok"] and specs.json("guard", "--since", "side")["ok"]
    proof = labels.json("show", LIST)["proof"]
    assert (proof["state"], proof["files"]) == ("proved", [f"labels-{LIST}.txt"]) and search.json("verify")["ok"]


@exhaustive_only
@posix_only
def test_an_agent_cannot_change_another_plan(specs):
    billing, before = at(specs, "billing"), at(specs, "search").files()
    marks = f"planner -C specs/search mark {LIST} done; cd specs/search; planner note mine; cd ../..; {AGENT}"
    assert billing.json("run", "--command", marks, "--max", 1)["completed"] == [LIST]
    assert billing.json("note")["notes"][0]["text"] == "mine" and at(specs, "search").files() == before
    assert billing.json("run", "--command", "rm -rf specs/search", code=1)["stopped"] == "damaged"
    assert at(specs, "search").files() == before and specs.git("status", "-s").stdout == ""


@posix_only
def test_a_failed_attempt_leaves_a_plan_that_was_never_committed(specs):
    plan_spec(specs, "labels")
    before = specs.files("specs/labels")
    at(specs, "billing").json("run", "--command", "rm here; touch specs/labels/x", "--attempts", 1, "--max", 1, code=1)
    assert specs.files("specs/labels") == before


@posix_only
def test_any_other_project_in_a_subfolder_runs_in_its_own_root(specs):
    web = Sandbox(specs.root / "web")
    web.write("PRD.md", PRD)
    web.json("start")
    assert web.json("run", "--command", "touch made", "--max", 1)["unchecked"] and (web.root / "made").exists()
