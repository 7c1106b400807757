"""The slowest tests take a sample, so that the suite is quick to run. The gate asks for everything."""

import os

EXHAUSTIVE = os.environ.get("EXHAUSTIVE_TESTS") == "1"
