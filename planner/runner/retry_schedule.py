"""Which of a run's agents cannot work just now, and how much longer the run may wait for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from planner.hosts.replies import Trouble
from planner.store.local.run_report import Wait

FIRST_PAUSE, LONGEST_PAUSE = 5.0, 600.0


@dataclass
class Outage:
    """A time in which an agent cannot work. It lasts from the agent's first trouble to its next turn that has none."""

    agent: str  # builder, fallback or reviewer
    trouble: Trouble
    pause: float
    until: float  # when the agent is to be tried again, in Unix seconds
    wait: int | None = None  # its place in `Outages.waits`, once the run has waited for it


class Outages:
    def __init__(self, seconds_to_wait: float) -> None:
        self._left, self._booked_until = seconds_to_wait, 0.0
        self._by_agent: dict[str, Outage] = {}
        self.waits: list[Wait] = []

    def note_trouble(self, agent: str, trouble: Trouble, now: float) -> None:
        outage = self._by_agent.setdefault(agent, Outage(agent, trouble, FIRST_PAUSE / 2, now))
        if now >= outage.until:  # several agents that meet one outage double the pause once
            outage.pause = min(2 * outage.pause, LONGEST_PAUSE)
            outage.until = now + outage.pause
        outage.trouble = trouble
        outage.until = max(outage.until, trouble.resets_at or 0)
        if not trouble.is_temporary:
            outage.until = math.inf

    def note_good_turn(self, agent: str, now: float) -> None:
        """Ends the agent's outage, unless the turn began before that did and so says nothing of it."""
        if self.first_ready([agent], now):
            self._by_agent.pop(agent, None)

    def first_ready(self, agents: Sequence[str], now: float) -> str | None:
        for agent in agents:
            if agent not in self._by_agent or self._by_agent[agent].until <= now:
                return agent
        return None

    def shortest(self, agents: Sequence[str]) -> Outage:
        return min((self._by_agent[agent] for agent in agents), key=lambda outage: outage.until)

    def book_wait(self, outage: Outage, now: float) -> bool:
        """Returns whether the run may wait until `outage.until`. Agents that wait together use the time once."""
        begins = max(now, self._booked_until)
        latest = begins + self._left
        if not outage.trouble.is_temporary or latest <= now:
            return False
        if outage.trouble.resets_at and outage.trouble.resets_at > latest:
            return False
        outage.until = min(outage.until, latest)
        self._booked_until = max(outage.until, begins)
        self._left = latest - self._booked_until
        if outage.wait is None:
            outage.wait = len(self.waits)
            self.waits.append(Wait(outage.agent, outage.trouble.reason, now, outage.until))
        self.waits[outage.wait] = self.waits[outage.wait]._replace(until=outage.until)
        return True
