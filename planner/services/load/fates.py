"""What has become of each block of a session's PRD."""

from planner.core.delta.fates import Place, block_fates
from planner.core.prd.targets import Target
from planner.services.load.links import SessionLinks


def session_fates(links: SessionLinks) -> dict[Target, Place]:
    stated = [target for entry in links.stated() for target in entry.targets]
    return block_fates(links.document, [*links.works(), *links.inherited()], stated)
