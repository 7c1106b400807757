"""The `planner` command."""

import gc
import sys


def main() -> None:
    # A command lives for a moment, and collecting garbage while it imports and exits is a tenth of its time.
    gc.disable()
    from planner.cli.app import run

    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
