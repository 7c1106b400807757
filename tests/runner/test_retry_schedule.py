"""How long a run pauses for a host, and how that counts against `--wait`."""

from planner.hosts.replies import Trouble
from planner.runner.retry_schedule import Outages

BUSY = Trouble("busy", is_temporary=True)


def pause(outages, now, trouble=BUSY, agent="builder"):
    """None if the run must stop."""
    outages.note_trouble(agent, trouble, now)
    outage = outages.shortest([agent])
    return outage.until - now if outages.book_wait(outage, now) else None


def test_the_pause_doubles_up_to_ten_minutes_until_the_time_is_used():
    outages, now, pauses = Outages(2000), 1000, []
    while seconds := pause(outages, now):
        pauses.append(seconds)
        now += seconds + 30  # a try takes time too, which is not waiting
    assert pauses == [5, 10, 20, 40, 80, 160, 320, 600, 600, 165]
    assert [(wait.began, wait.until) for wait in outages.waits] == [(1000, now - 30)]


def test_a_good_turn_ends_an_outage_unless_it_began_before():
    outages = Outages(100)
    assert [pause(outages, 0), pause(outages, 5)] == [5, 10]
    outages.note_good_turn("builder", 6)
    assert outages.first_ready(["builder", "fallback"], 7) == "fallback"
    outages.note_good_turn("builder", 20)
    assert pause(outages, 30) == 5 and len(outages.waits) == 2


def test_agents_that_wait_together_use_the_time_once():
    outages = Outages(15)
    assert [pause(outages, now) for now in (0, 1, 2)] == [5, 4, 3]
    assert pause(outages, 0, agent="reviewer") == 5
    assert [pause(outages, now) for now in (5, 6, 15)] == [10, 9, None]


def test_a_reset_time_is_waited_for_whole_or_not_at_all():
    limited = Trouble("limit", is_temporary=True, resets_at=3600)
    assert pause(Outages(3600), 0, limited) == 3600
    assert pause(Outages(3599), 0, limited) is None
    assert pause(Outages(60), 3599, limited) == 5


def test_without_time_to_wait_or_hope_that_it_passes_there_is_no_pause():
    assert pause(Outages(0), 0) is None
    assert pause(Outages(3600), 0, Trouble("not logged in")) is None
