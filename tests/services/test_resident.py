"""A plan that stays in memory says what a fresh reading says."""

import random

import pytest

from planner.core.backlog.marks import set_statuses
from planner.core.journal.records import NoteText, Record
from planner.services.caller import Caller
from planner.services.load.plan import Plan
from planner.services.load.resident import ResidentPlan
from planner.services.results.details import Details
from planner.services.transaction import transaction
from planner.store.project import find_project
from tests.sandbox import LIST
from tests.system.depth import sample


def all_details(plan):
    loaded = plan.open()
    details = Details(loaded)
    return [details.of(item) for item in loaded.backlog.walk()]


def record(resident, item_id, status, entry):
    with transaction(resident.project, Caller("one"), resident=resident) as change:
        loaded, (item,) = change.open_items([item_id], None)
        set_statuses(loaded.backlog, [item], status, force=True)
        return change.save(loaded, entry._replace(items=[item.as_mention()]))


@pytest.mark.parametrize("seed", sample(range(4), every=4))
def test_it_agrees_with_the_disk_whoever_writes(shed, seed):
    shed.revise("7 days", "14 days")
    dice, resident = random.Random(seed), ResidentPlan(find_project(shed.root))
    own = [Record("attempt"), Record("run", error="It broke", tokens=5), Record("note", note=NoteText("Seen"))]
    for _ in range(25):
        item_id, status = dice.choice(list(shed.statuses())), dice.choice(["Planned", "Implementing", "Complete"])
        writer = dice.choice(["itself", "itself", "itself", "a command", "a hand"])
        if writer == "itself":
            record(resident, item_id, status, dice.choice(own))
        elif writer == "a command":
            shed.json("mark", item_id, "blocked", "--force")
        else:
            shed.edit_tasks(lambda backlog, name=item_id: backlog.set(backlog.find(name), "status", "Failed"))
        assert all_details(resident.current()) == all_details(Plan.at(shed.root))


def test_only_another_writer_calls_for_a_new_audit(shed):
    resident = ResidentPlan(find_project(shed.root))
    loaded = resident.current()
    resident.is_audited = True
    record(resident, LIST, "Implementing", Record("attempt"))
    assert resident.current() is loaded and resident.is_audited
    shed.json("note", "Mine")
    assert resident.current() is not loaded and not resident.is_audited


def test_a_change_that_fails_is_forgotten(shed):
    resident = ResidentPlan(find_project(shed.root))
    with pytest.raises(KeyError), transaction(resident.project, Caller(), resident=resident) as change:
        loaded, items = change.open_items([LIST], None)
        set_statuses(loaded.backlog, items, "Complete")
        raise KeyError
    assert resident.current().open().backlog.find(LIST).status == "Planned"
