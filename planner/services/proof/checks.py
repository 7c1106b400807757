"""Which commands check a subtask, and whether they have passed on the code as it is."""

from collections.abc import Sequence

from planner.core.backlog.tree import Item
from planner.core.journal.links import RETIRE
from planner.core.journal.proof import DISPROVED, PROVED, CheckChange, Checked, state_of
from planner.core.journal.records import Record, in_causal_order
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller
from planner.services.load.plan import LoadedSession


def own_checks(loaded: LoadedSession, item: Item, *, accepted: bool) -> list[str]:
    checks = loaded.ledger.of(item).checks or {}
    return [command for command, is_accepted in checks.items() if is_accepted == accepted]


def is_retired(loaded: LoadedSession, item: Item) -> bool:
    """Whether a subtask was finished, and all that it answered to has since left the PRD."""
    history = loaded.ledger.of(item)
    if not history.finished_by or history.link.kind == RETIRE:  # a retirement holds the text that it is to take out
        return False
    return bool(history.link.gone) and not item.selectors


def checks_in_force(loaded: LoadedSession, item: Item, *, accepted: bool) -> list[str]:
    """A subtask's own checks, unless its requirement is retired."""
    if is_retired(loaded, item):
        return []
    return own_checks(loaded, item, accepted=accepted)


def commands_for(loaded: LoadedSession, item: Item) -> list[str]:
    return list(dict.fromkeys([*loaded.plan.project.settings.checks, *checks_in_force(loaded, item, accepted=True)]))


def change_checks(
    loaded: LoadedSession, item: Item, caller: Caller, added: Sequence[str], removed: Sequence[str]
) -> list[CheckChange]:
    changes_any = added or removed
    if changes_any and not item.is_subtask:
        raise UsageError("Only a subtask has checks of its own.", "The setting `checks` holds those for all the work.")
    if not all(command.strip() for command in added):
        raise UsageError("The check is empty.", "Give a shell command that exits 0 when the work is right.")
    held = loaded.ledger.of(item).checks or {}
    for command in removed:
        if command not in held:
            hint = f"`planner show {loaded.id_of(item)}` lists its checks."
            raise UsageError(f"{loaded.id_of(item)} has no check `{command}`.", hint)
        if held[command]:
            require_a_person(caller, "take away a check that was accepted")
    return [
        *(CheckChange(item.as_mention(), command, is_removed=True) for command in removed),
        *(CheckChange(item.as_mention(), command, is_accepted=caller.is_a_person) for command in added),
    ]


def require_a_person(caller: Caller, action: str) -> None:
    if not caller.is_a_person:
        hint = "Ask a person to do it, with no --as, --role, PLANNER_AGENT or PLANNER_ROLE."
        raise PlannerError("person-only", f"Only a person may {action}.", hint)


def records_with_main(loaded: LoadedSession) -> list[Record]:
    """A session's records, oldest first. A bugfix has those of the current session among its own."""
    return in_causal_order(entry.record for source in loaded.with_main() for entry in source.ledger.replayed)


def proof_for_marking(loaded: LoadedSession, items: list[Item], tree: str) -> Checked | None:
    """What earlier runs of `verify` show of work that is being marked done. Nothing is run."""
    project = loaded.plan.project
    exits: dict[str, int] = {}
    for record in records_with_main(loaded):
        if record.checked and tree in record.checked.trees:
            exits.update(record.checked.exits)
    commands = {item: commands_for(loaded, item) for item in items}
    if project.settings.require_proof:
        for item in items:
            if commands[item] or not is_retired(loaded, item):
                _require_proof(loaded.id_of(item), commands[item], state_of(commands[item], exits))
    checked = Checked([tree], exits).judging(commands)
    if not checked.passed and not checked.failed:
        return None
    return checked._replace(exits={})


def _require_proof(item_id: str, commands: list[str], state: str) -> None:
    if not commands:
        hint = f"Set `checks`, or run `planner edit {item_id} --check CMD`. Then run `planner verify {item_id}`."
        raise PlannerError("no-proof", f"The settings require proof, and {item_id} has no checks.", hint)
    if state != PROVED:
        outcome = "failed on" if state == DISPROVED else "have not been run on"
        message = f"The settings require proof, and the checks of {item_id} {outcome} the code as it is now."
        raise PlannerError("no-proof", message, f"Run `planner verify {item_id}`.")
