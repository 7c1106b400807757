"""Views of imports and exports."""

from typing import TYPE_CHECKING

from planner.cli.screen import Lines, count, fitted, line, then, warnings, wrapped, written_or_printed
from planner.core.backlog.nodes import shorten
from planner.core.first_few import listing

if TYPE_CHECKING:
    from planner.ops.exchange.board import Serving
    from planner.ops.exchange.breakdown import Breakdown
    from planner.ops.exchange.export import Exported
    from planner.ops.exchange.report import Report
    from planner.services.plan_import import Imported
    from planner.services.results.changes import ItemChange


def view_breakdown(result: "Breakdown") -> Lines:
    if result.imported:
        yield from view_import(result.imported)
    else:
        yield result.prompt.rstrip("\n")


def view_export(result: "Exported") -> Lines:
    yield written_or_printed(result.path, result.text)


def view_import(result: "Imported") -> Lines:
    verb = "Would import" if result.dry_run else "Imported"
    sentence = f"{verb} {count(result.subtasks, 'subtask')} ({result.format})"
    if result.phases:
        sentence += f" as {', '.join(result.phases)}"
    if result.replaced:
        sentence += f", in place of {listing(result.replaced, 6)}"
    yield from wrapped(f"{sentence}.")
    yield from change_lines(result.changes)
    for decision in result.no_work:
        yield from wrapped(decision)
    for mended in result.mended:
        yield from wrapped(("mended: ", "yellow"), mended)
    yield from warnings(result.warnings)
    if not result.dry_run:
        yield then(result.next)


def change_lines(changes: list["ItemChange"]) -> Lines:
    for change in changes:
        if change.field is None:
            sign = ("  + ", "green") if change.kind == "added" else ("  - ", "red")
            yield fitted(sign, (change.id, "cyan"), " ", change.title)
        elif change.field in ("context_scope", "description"):
            yield fitted(("  ~ ", "yellow"), (change.id, "cyan"), f" {change.field} rewritten")
        else:
            yield fitted(
                ("  ~ ", "yellow"),
                (change.id, "cyan"),
                f" {change.field}: {shorten(str(change.old), 24)} → {change.new}",
            )


def view_report(result: "Report") -> Lines:
    yield from wrapped("Wrote ", (result.path, "bold"), f" ({result.bytes / 1000:,.0f} kB). Open it in a browser.")
    yield from warnings(result.warnings)


def view_board(result: "Serving") -> Lines:
    yield line((result.url, "bold"))
    yield "Open that in a browser. It follows the plan until you press Ctrl-C."
