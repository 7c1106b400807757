"""The name that is recorded for whoever gives none."""

import os


def default_actor() -> str:
    names = (os.environ.get(key) for key in ("PLANNER_AGENT", "USER", "USERNAME", "LOGNAME"))
    return next(filter(None, names), "unknown")
