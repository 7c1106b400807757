"""What each phrase list and each weight earns: the reading scores that change when it is taken away.

Usage: python -m benchmarks.ablation CORPUS/prds
"""

import ast
import inspect
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.reading import judge, scores
from planner.core.prd import section_roles, vocabulary


def weight_lines() -> list[int]:
    """The lines of the source at which evidence for a role is given."""
    calls = [node for node in ast.walk(ast.parse(inspect.getsource(section_roles))) if isinstance(node, ast.Call)]
    return sorted(call.lineno for call in calls if ast.unparse(call.func) == "_Evidence")


def scores_without(corpus: Path, part: str | int | None) -> Counter[str]:
    """Changes the modules, so each call needs a process of its own."""
    if isinstance(part, str):
        vocabulary._lists()[part] = ""
    evidence = section_roles._Evidence

    def weighed(role, weight, reason):
        return evidence(role, 0 if inspect.currentframe().f_back.f_lineno == part else weight, reason)

    section_roles._Evidence = weighed
    return scores(judge(corpus))


def main(corpus: Path) -> None:
    parts = [None, *vocabulary._lists(), *weight_lines()]
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        results = pool.map(scores_without, [corpus] * len(parts), parts)
        whole = next(results)
        for part, without in zip(parts[1:], results, strict=True):
            earned = [f"{whole[name] - without[name]:+} {name}" for name in whole if whole[name] != without[name]]
            title = part if isinstance(part, str) else f"the weight at section_roles.py:{part}"
            print(f"{title}: {', '.join(earned) or 'nothing'}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
