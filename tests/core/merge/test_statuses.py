from itertools import combinations

import pytest

from planner.core.merge.statuses import further

RISING = ["Planned", "Waiting on legal", "Researching", "Ready", "Implementing", "Failed", "Obsolete", "Complete"]


@pytest.mark.parametrize(
    ("loser", "winner"), [*combinations(RISING, 2), ("Obsolete", "done"), ("Planned", "Ask Ann"), ("Ask Ann", "Ask Bo")]
)
def test_the_further_status_wins_from_either_side(loser, winner):
    assert further(loser, winner) == further(winner, loser) == winner
