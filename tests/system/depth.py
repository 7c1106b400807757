"""The slowest tests take a sample, so that the suite is quick to run. The gate asks for everything."""

import os

import pytest

EXHAUSTIVE = os.environ.get("EXHAUSTIVE_TESTS") == "1"
exhaustive_only = pytest.mark.skipif(not EXHAUSTIVE, reason="it is slow, and runs with EXHAUSTIVE_TESTS=1")


def sample(cases, *, every):
    """All the cases for the gate, and otherwise the first and each `every`th after it."""
    if EXHAUSTIVE:
        return list(cases)
    return list(cases)[::every]
