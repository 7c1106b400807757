"""No cache changes an answer, and none grows without bound."""

import json
import os
import random
import re
import shutil

import pytest

from planner.core.backlog.nodes import contract, numbered_document, parent_node, subtask_node
from planner.core.hashes import hash_text
from planner.core.prd.parse import parse
from planner.services.obsolete_warning import has_warned_of_obsolete
from planner.store import cache
from planner.store.cache import CacheEntry, cache_folder
from planner.store.local.committed_records import committed_records
from planner.store.prd_cache import CachedValue
from planner.store.project import find_project
from tests.ops.sessions.test_no_text_lost import generated
from tests.system.depth import exhaustive_only, sample

FEATURES = "\n## Loans\n\n**FR-90 (here):** Lend a kiln for 7 days.\n\n**Grace:** One day does not count.\n"


def revised(text, dice):
    blocks = text.rstrip().split("\n\n")
    at, other = dice.randrange(1, len(blocks) - 3), dice.randrange(1, len(blocks) - 3)
    action = dice.choice(["edit", "move", "add"])
    if action == "move":
        blocks.insert(other, blocks.pop(at))
    elif action == "add":
        blocks.insert(at, f"- Count {dice.randrange(99)} pots.")
    else:
        blocks[at] += " again"
    return re.sub(r"for (\d+) days", lambda days: f"for {int(days[1]) + 1} days", "\n\n".join(blocks)) + "\n"


def write_foreign_session(box, number, text, dice):
    document = parse(text)
    selectors = [*document.headings, *document.blocks, "h2.99"]
    nodes = [subtask_node(f"Step {step}", contract("Work"), selectors=dice.sample(selectors, 2)) for step in range(3)]
    for level in (2, 1, 0):
        nodes = [parent_node(level, "Part", "", nodes)]
    folder = f"plan/{number:03}_{hash_text(text)}"
    box.write(f"{folder}/prd_snapshot.md", text)
    box.write(f"{folder}/tasks.json", json.dumps(numbered_document(nodes)))


def answers(box):
    reads = ["status", "next --all", "show 1.1.1.1", "show 001/1.1.1.1", "brief 1.1.1.1", "audit", "diff", "log"]
    reads += ["trace", "trace --sections", "trace FR-90", "trace Loans", "trace P1.M1.T1.S1", "export --format md"]
    said = {read: box.run(*read.split(), "--json") for read in reads}
    box.json("report", "-o", str(box.root.parent / "report.html"))
    page = (box.root.parent / "report.html").read_text("utf-8")
    return said, re.sub(r"\d{4}-\d\d-\d\d[T ][\d:.]+", "", page)


def damage(folder, dice):
    files = sorted(folder.iterdir())
    for path in files:
        data = path.read_bytes()
        at = dice.randrange(len(data))
        flipped = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        path.write_bytes(dice.choice([data[:at] + b"\0", flipped, dice.choice(files).read_bytes()]))


@exhaustive_only
@pytest.mark.parametrize("foreign", sample([2, 0, 3], every=3))
@pytest.mark.parametrize("seed", range(int(os.environ.get("CACHE_SEEDS", 1))))
def test_every_read_is_the_same_with_the_cache_warm_cold_and_corrupt(empty, seed, foreign):
    dice, text = random.Random(seed), generated(seed) + FEATURES
    empty.write("planner.toml", "")
    empty.git("init", "-q")
    for number in range(1, 4):
        empty.write("PRD.md", text)
        if number <= foreign:
            write_foreign_session(empty, number, text, dice)
        else:
            empty.json("start", "--force")
        empty.run("mark", dice.choice(["1.1.1.1", "P1"]), "done")
        empty.commit()
        answers(empty)  # so the cache also holds what earlier states left in it
        text = revised(text, dice)
    empty.write("PRD.md", text)
    folder = cache_folder(find_project(empty.root))

    answers(empty)
    warm = answers(empty)
    damage(folder, dice)
    assert answers(empty) == warm
    shutil.rmtree(folder)
    folder.touch()  # nothing can be kept now, so every read is cold
    assert answers(empty) == warm


def test_an_entry_counts_only_for_its_inputs_and_this_version(shed, monkeypatch):
    project = find_project(shed.root)
    CacheEntry(project, "sum", "1", "2").write(b"3")
    assert CacheEntry(project, "sum", "1", "2").read() == b"3"
    assert CacheEntry(project, "sum", "12").read() is None
    monkeypatch.setattr(cache, "VERSION", "99")
    assert CacheEntry(project, "sum", "1", "2").read() is None


def test_the_oldest_entries_go_when_the_cache_is_full(shed, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 50_000)
    for number in range(20):
        CacheEntry(find_project(shed.root), f"entry-{number}").write(b"x" * 10_000)
        os.utime(cache_folder(find_project(shed.root)) / f"entry-{number}", (4e9 + number, 4e9 + number))
    names = {path.name for path in cache_folder(find_project(shed.root)).iterdir()}
    assert {name for name in names if name.startswith("entry")} == {f"entry-{number}" for number in range(15, 20)}


def test_a_kept_value_cannot_run_code(shed):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(shed.root / "made"),)

    kept = CachedValue(find_project(shed.root), "value")
    kept.write(MakesAFolder())
    assert kept.read() is None and not (shed.root / "made").exists()


def test_state_that_an_earlier_release_kept_among_the_caches_still_counts(shed):
    project = find_project(shed.root)
    (cache_folder(project) / "committed-records").write_text('hashes\n["abc"]')
    (cache_folder(project) / "said-obsolete").touch()
    assert committed_records(project) == {"abc"} and has_warned_of_obsolete(project)
