"""The `planner` command."""

import gc
import os
import sys

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # at Python's default, a delta spends a third of its time collecting


def main() -> None:
    # Collecting garbage would be a tenth of a quick command's time. Every other command turns it on again.
    gc.disable()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from planner.agents.hook import run as run_hook

        code = run_hook(sys.argv[2:])
    else:
        from planner.cli.app import run

        code = run(sys.argv[1:])
    _exit(code)


def _exit(code: int) -> None:
    """All is written and closed by now, and taking the interpreter apart would be a tenth of a quick command."""
    if sys.gettrace() or sys.getprofile():
        sys.exit(code)  # a profiler writes its results at the end
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (OSError, AttributeError):  # the reader has gone, or there never was one
            continue
    os._exit(code)


if __name__ == "__main__":
    main()
