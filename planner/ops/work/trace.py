"""`trace`: which work answers to which requirement, and the story of one."""

from dataclasses import dataclass, field

from planner.errors import UsageError
from planner.services.load.links import SessionLinks
from planner.services.load.plan import Plan, SessionName
from planner.services.proof.provenance import Provenance
from planner.services.proof.recorded_tests import RecordedTests
from planner.services.proof.status_warnings import failed_verify_warnings
from planner.services.proof.verdicts import Verdicts, VerdictView
from planner.services.trace.coverage import Coverage, Link, Requirement
from planner.services.trace.sections import SectionReading, section_readings
from planner.services.trace.story import Chapter, tell_story
from planner.store.project import Location


@dataclass
class Trace:
    session: str
    links: list[Link]
    uncovered: list[Requirement]
    requirements: list[Requirement]
    subject: str | None = None
    story: list[Chapter] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sections: list[SectionReading] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)  # of the subject's finished work, oldest first
    files: list[str] = field(default_factory=list)
    verdicts: list[VerdictView] = field(default_factory=list)  # the last on each of its requirements
    tests: list[str] = field(default_factory=list)  # those that its work brought, less any that later work lost


def trace(
    subject: str | None = None, project: Location | None = None, *, session: SessionName = None, sections: bool = False
) -> Trace:
    """Every link, and the requirements that have none. With a section, requirement id or item: its story.

    With `sections`, also how each section of the PRD was read, and what became of each block.
    """
    if sections and subject is not None:
        raise UsageError("--sections lists the whole PRD.", f"Leave out '{subject}', or leave out --sections.")
    plan = Plan.at(project)
    if subject is not None:
        loaded, title, story = tell_story(plan, subject, session)
        named = {work.id for chapter in story for work in chapter.work}
        links = [link for link in Coverage(SessionLinks(loaded)).links if link.item in named]
        made = Provenance(loaded).of_ids(named)
        result = Trace(loaded.session.key, links, [], [], title, story, commits=made.commits, files=made.files)
        result.tests = RecordedTests(loaded).of_ids(named)
        result.verdicts = Verdicts(loaded).last_on(subject, named)
        result.warnings = failed_verify_warnings(loaded)
        return result
    session_links = SessionLinks(plan.open(session))
    coverage = Coverage(session_links)
    requirements = coverage.requirements()
    uncovered = [requirement for requirement in requirements if not requirement.items]
    result = Trace(session_links.session.key, coverage.links, uncovered, requirements, warnings=session_links.warnings)
    result.warnings += failed_verify_warnings(session_links.loaded)
    if sections:
        result.sections = section_readings(session_links.document, session_links.fates(), session_links.loaded.backlog)
    return result
