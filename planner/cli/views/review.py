"""The view of `review`, and of verdicts wherever they are shown."""

from typing import TYPE_CHECKING

from planner.cli.screen import Lines, block, count, line, then, warnings
from planner.core.first_few import listing

if TYPE_CHECKING:
    from planner.ops.work.review import Reviewed
    from planner.services.proof.verdicts import VerdictView

_LOOKS = {True: ("met", "green"), False: ("not met", "red"), None: ("not shown by the code", "yellow")}


def view_review(result: "Reviewed") -> Lines:
    again = f"planner review {result.item or ''}".rstrip()
    yield from warnings(result.warnings)
    if not result.keys:
        yield "There is nothing to judge yet: all of the PRD's work is open."
        yield then("planner next")
    elif result.prompt:
        yield result.prompt.rstrip("\n")
        yield ""
        if result.parts_left:
            yield f"Once this is answered, `{again}` gives the next of {count(result.parts_left, 'more part')}."
        yield then(f"{again} --answer FILE")
    else:
        for verdict in result.verdicts:
            yield from verdict_lines(verdict)
        yield ""
        tally = f"{len(result.unmet)} not met, {len(result.unclear)} for a person"
        yield f"{count(len(result.verdicts), 'verdict')}: {tally}."
        if result.tokens:
            cost = f", ${result.cost:,.2f}" if result.cost else ""
            yield f"The reviewer used {count(result.tokens, 'token')}{cost}."
        if result.bugs:
            yield f"Open bugs: {listing(result.bugs, 8)}"
        if result.item and not result.bugs:
            yield then(f"planner show {result.item}")
        else:
            yield then(again if result.parts_left else "planner next")


def verdict_lines(verdict: "VerdictView") -> Lines:
    by = f", by {verdict.by}"
    if verdict.item:
        by += f", for {verdict.item}"
    text = line("  ", (verdict.requirement, "bold"), ": ", _LOOKS[verdict.met], (f"{by}.", "dim"))
    if verdict.out_of_date:
        text += line((" It is out of date, as the requirement has been edited since.", "yellow"))
    yield text
    if verdict.reason:
        yield from block(verdict.reason, "    ")
    if verdict.evidence:
        yield line("    ", (listing(verdict.evidence, 8), "dim"))


def verdict_in_brief(verdict: "VerdictView") -> tuple[str, str]:
    if verdict.out_of_date:
        return "; its verdict is out of date", "yellow"
    words, style = _LOOKS[verdict.met]
    if verdict.item:
        words += f" for {verdict.item}"
    return f"; {words}", style
