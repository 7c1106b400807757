"""`merge-driver`: merge one of a plan's files for git."""

from pathlib import Path

from planner.services.merging.files import merge_file
from planner.store.disk import Disk, replace_file
from planner.store.project import Location


def merge_driver(base: Location, ours: Location, theirs: Location, path: Location) -> list[str]:
    """Git's contract: the result replaces `ours`. Returns the conflicts."""
    disk = Disk(Path.cwd())
    common, own, other = (disk.read(Path(side)) for side in (base, ours, theirs))
    merged = merge_file(Path(path).absolute(), common, own, other)
    with disk.failing("write", Path(ours)):
        replace_file(Path(ours), merged.data, durable=False)
    return merged.conflicts
