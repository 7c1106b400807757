"""A project that an earlier release wrote goes on working, local state and all."""

import shutil

import pytest

from tests.promises.old_project import SECOND, answers, checkpoints, claims, items, lay_out, notes, proofs, subtasks
from tests.system.depth import exhaustive_only, sample

STATUS, APPLY, OFFER, RENT = "P1.M1.T1.S1", "P1.M2.T1.S1", "P1.M2.T1.S2", "P1.M2.T1.S3"
MAP, SEEDS, COMPOST = "P1.M3.T1.S1", "P1.M3.T1.S2", "P1.M3.T1.S3"
WATERING, GATE, FOLLOW_UP, BEES = "P1.M4.T1.S1", "P1.M5.T1.S1", "P2.M1.T1.S1", "P4.M1.T1.S1"
FIXED_BUG, OPEN_BUG = "004/bugfix/001/P1.M1.T1.S1", "004/bugfix/001/P1.M1.T2.S1"


def statuses(table):
    return {name: item["status"] for name, item in table.items() if ".S" in name}


def restorable(project):
    """`restore` leaves saved briefs to git."""
    return {name: data for name, data in project.files().items() if "/prps/" not in name}


def is_sound(project):
    return project.json("audit", "--strict")["findings"] == []


def test_it_opens_whole_and_reading_changes_nothing(old, release):
    before = old.files()
    for question in release.questions:
        assert question(old) == release.answers[question.__name__], question.__name__
    for session, known in release.answers["lineage"].items():
        assert old.json("status", "--session", session)["progress"]["complete"] == known["complete"]

    report = old.json("report")
    page = old.read(report["path"])
    assert (report["session"], report["warnings"]) == (release.answers["status"]["session"], [])
    assert all(name in page and item["title"] in page for name, item in release.answers["items"].items())
    assert "Rents are kept in pence" in old.json("brief")["text"]
    assert is_sound(old) and old.files() == before


def test_start_resumes_and_nothing_needs_mending(old, release):
    before = old.files()
    started = old.json("start")
    assert (started["action"], started["session"]) == ("resumed", release.answers["status"]["session"])
    assert old.json("diff", "--check")["changes"] == []
    assert old.json("restore")["restored"] == [] and old.json("reconcile")["changes"] == []
    assert old.files() == before


@exhaustive_only
@pytest.mark.parametrize("loss", sample(["plan/ is deleted", "git takes the marks back"], every=2))
def test_restore_brings_back_what_was_never_committed(old, release, loss):
    before = restorable(old)
    if loss == "plan/ is deleted":
        shutil.rmtree(old.root / "plan")
    else:
        old.git("reset", "--hard")
        assert items(old)[SEEDS]["status"] == "Planned"
    assert old.json("restore")["lost"] == []

    after = old.files()
    for name, data in before.items():
        # A journal may gain the record of the repair.
        assert after[name].startswith(data) if name.endswith(".jsonl") else after[name] == data, name
    assert answers(old, release.questions) | {"log": None} == release.answers | {"log": None} and is_sound(old)


def test_the_backups_are_enough_without_git(old, release):
    before = restorable(old)
    old.git("rm", "-r", "-f", "plan")
    for ref in old.git("for-each-ref", "--format=%(refname)").stdout.split():
        old.git("update-ref", "-d", ref)
    old.git("commit", "-m", "No commit has the plan")
    old.git("reflog", "expire", "--expire=now", "--all")
    assert old.json("restore")["lost"] == []
    assert before.keys() <= old.files().keys() and subtasks(old) == release.answers["subtasks"]


@pytest.mark.parametrize(
    ("name", "reopened"),
    [("before-harvest", [MAP, SEEDS]), ("first-week", [MAP, SEEDS, COMPOST, WATERING])],
)
def test_a_checkpoint_restores(old, release, name, reopened):
    old.json("checkpoint", "restore", name)
    assert statuses(items(old)) == statuses(release.answers["items"]) | dict.fromkeys(reopened, "Planned")
    assert notes(old) == release.answers["notes"] and is_sound(old)
    old.json("checkpoint", "create", "today")
    assert checkpoints(old).items() > release.answers["checkpoints"].items()


def test_undo_walks_back_through_the_old_journals(old, release):
    expected = statuses(release.answers["items"])
    for name in (SEEDS, MAP):
        assert old.json("undo")["op"] == "mark"
        expected[name] = "Planned"
        assert statuses(items(old)) == expected
    old.json("undo")
    assert old.json("show", FIXED_BUG)["item"]["status"] == "Planned" and is_sound(old)


def test_the_claims_are_still_honoured(old):
    assert {claim["folder"] for claim in old.json("claims")["claims"]} == {str(old.root)}
    for name, holder in ((WATERING, "ada"), (OPEN_BUG, "bob")):
        assert holder in old.error("mark", name, "done", "--as", "eve")["message"]
        assert old.json("next", "--claim", "--as", holder)["item"]["id"] == name
    assert old.json("next", "--claim", "--as", "eve")["item"]["id"] not in (WATERING, OPEN_BUG)
    old.json("mark", WATERING, "done", "--as", "ada")
    assert WATERING not in claims(old) and is_sound(old)


@pytest.mark.parametrize(
    ("before", "after", "affected", "followed"),
    sample(
        [
            ("apply for a plot", "apply for half a plot", {APPLY}, APPLY),
            ("14 days", "21 days", {OFFER, FOLLOW_UP}, None),  # its open follow-up takes the edit in
            ("card or transfer", "card or cheque", {RENT}, None),
            ("swapping seeds", "swapping seeds and bulbs", {SEEDS}, SEEDS),
            ("4 digits", "6 digits", {GATE}, GATE),
            ("neighbours' consent", "neighbours' written consent", {BEES}, None),
        ],
        every=2,
    ),
)
def test_one_more_edit_touches_only_its_own_work(old, release, before, after, affected, followed):
    started = old.revise(before, after)
    assert (started["action"], started["summary"]) == ("delta", {"modified": 1})
    assert set(started["affected"]) == affected and started["unknown"] == []
    assert [old.json("show", name)["follows"] for name in started["new_work"]] == ([[followed]] if followed else [])

    # That includes STATUS, which 0.1.0 should never have drafted: it is somebody's item now.
    now = items(old)
    assert statuses(now) == statuses(release.answers["items"]) | dict.fromkeys(started["new_work"], "Planned")
    assert all(now[name] == item for name, item in release.answers["items"].items() if name not in affected)
    assert notes(old) == release.answers["notes"] and claims(old) == release.answers["claims"]
    assert old.json("show", STATUS)["notes"] and old.json("status")["open_bugfixes"] == ["004/bugfix/001"]
    assert is_sound(old)


def test_a_run_goes_on_from_the_runs_of_the_second_release(tmp_path):
    old = lay_out(tmp_path / "allotment", SECOND)
    kept = old.git("for-each-ref", "refs/planner/kept").stdout
    ran = old.json("run", "--command", "echo card > rents.txt", "--scope", RENT)
    assert ran["completed"] == [RENT] and kept and old.git("for-each-ref", "refs/planner/kept").stdout == kept
    now = proofs(old)
    assert (now[RENT]["state"], now[RENT]["files"]) == ("proved", ["rents.txt"])
    assert all(now[name] == SECOND.answers["proofs"][name] for name in (STATUS, APPLY, OFFER, COMPOST))
    assert is_sound(old)
