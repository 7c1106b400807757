"""The slowest tests take a sample, so that the suite is quick to run. The gate asks for every test and case."""

import os

import pytest

EVERY_COMBINATION = os.environ.get("EVERY_COMBINATION") == "1"  # of faults and steps, and of cases and modes
EXHAUSTIVE = EVERY_COMBINATION or os.environ.get("EXHAUSTIVE_TESTS") == "1"
exhaustive_only = pytest.mark.skipif(not EXHAUSTIVE, reason="it is slow, and runs with EXHAUSTIVE_TESTS=1")


def sample(cases, *, every):
    """All the cases for the gate, and otherwise the first and each `every`th after it."""
    if EXHAUSTIVE:
        return list(cases)
    return list(cases)[::every]
