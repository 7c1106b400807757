"""What a candidate must pass before it lands, cheapest first.

A gate returns, having added its evidence to the attempt, or raises one of the outcomes.
"""

from planner.runner.gates.checks import checks_pass
from planner.runner.gates.contents import contents_may_be_committed
from planner.runner.gates.plan import plan_is_unharmed
from planner.runner.gates.review import reviewer_agrees
from planner.runner.gates.tests import tests_need_the_code
from planner.runner.gates.turn import turn_has_finished

GATES = (
    plan_is_unharmed,
    turn_has_finished,
    contents_may_be_committed,
    checks_pass,
    tests_need_the_code,
    reviewer_agrees,
)
