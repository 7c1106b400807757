"""The `planner` command."""

import gc
import sys


def main() -> None:
    # A command lives for a moment, and collecting garbage while it imports and exits is a tenth of its time.
    gc.disable()
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from planner.agents.hook import run as run_hook

        code = run_hook(sys.argv[2:])
    else:
        from planner.cli.app import run

        code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
