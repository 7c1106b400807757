"""`merge-driver`: merge one of a plan's files for git."""

from pathlib import Path
from typing import NamedTuple

from planner.services.merge.files import merge_file
from planner.services.newer_settings import despite_unknown_settings
from planner.store.disk import Disk, replace_file
from planner.store.project import Location


class MergedFile(NamedTuple):
    conflicts: list[str]
    warnings: list[str]


def merge_driver(base: Location, ours: Location, theirs: Location, path: Location) -> MergedFile:
    """Merge three versions of the file at `path`. As git asks, the result replaces `ours`."""
    disk = Disk(Path.cwd())
    common, own, other = (disk.read(Path(side)) for side in (base, ours, theirs))
    with despite_unknown_settings(Path(path).parent) as warnings:
        merged = merge_file(Path(path).absolute(), common, own, other)
    with disk.failing("write", Path(ours)):
        replace_file(Path(ours), merged.data, durable=False)
    return MergedFile(merged.conflicts, warnings)
