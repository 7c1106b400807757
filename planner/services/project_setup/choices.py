"""The settings that a project lacks for a run, and what its user should know of the rest."""

import re
from dataclasses import dataclass, field
from typing import Any

from planner.core.draft.first_subtask import CHECK, REPORT, SCRIPT
from planner.errors import PlannerError
from planner.hosts import HOSTS, host_named
from planner.hosts.base import Options
from planner.services.project_setup.find_tests import find_suites
from planner.services.project_setup.settings_file import SettingsFile
from planner.services.project_setup.suite import Suite
from planner.services.sessions.new_project import has_code
from planner.store.project import Project
from planner.store.settings import BUILDER, REVIEWER, NamedAgent

_KEYS = ("checks", "junit", "setup", "require_tests")
_RUNS_TESTS = re.compile(r"test|\b(?:jest|mocha|rspec|tox|nox|phpunit)\b")
_NO_TESTS = (
    'No tests were found that run once and end, so work would land unchecked. Set checks = ["COMMAND"] to a command '
    "that exits 0 when the code is right, `junit` to the JUnit XML that it writes, and require_tests = true."
)
_NEW_PROJECT = f"There is no code yet, so the plan's first subtask will set the project up and write {SCRIPT}."


@dataclass
class Choices:
    values: dict[str, Any] = field(default_factory=dict)
    agents: dict[str, str] = field(default_factory=dict)  # the host of each new one
    kept: list[str] = field(default_factory=list)  # the settings that were there already
    ignored: list[str] = field(default_factory=list)  # lines for .gitignore
    advice: list[str] = field(default_factory=list)


def choose_settings(project: Project, host: str) -> Choices:
    settings, given = project.settings, _given_keys(project)
    choices = Choices(kept=[key for key in _KEYS if key in given])
    for name in (BUILDER, REVIEWER):
        if name not in settings.agents:
            choices.agents[name] = host
            continue
        choices.kept.append(f"agents.{name}")
        if settings.agents[name].host != host:
            named = settings.agents[name].host or "a command of your own"
            choices.advice.append(f"The {name} stays {named}. To use {host}, change [agents.{name}].")
    if "checks" not in given:
        _choose_checks(project, choices)
    elif not settings.checks:
        choices.advice.append("`checks` is empty, so work would land unchecked. Take it out, and run this again.")
    elif choices.agents:  # otherwise all has been set up before, and what is not there is not wanted
        _add_to_own_checks(project, choices)
    reports = choices.values.get("junit")
    if reports and "junit" in given:
        choices.advice.append(f"Your `junit` stays. See that it covers {', '.join(reports)}, which the checks write.")
    choices.values = {key: choices.values[key] for key in _KEYS if choices.values.get(key) and key not in given}
    choices.advice += _what_the_builder_needs(settings.agents.get(BUILDER, NamedAgent(host, None, ())))
    return choices


def _given_keys(project: Project) -> set[str]:
    return {key for folder in project.settings_folders for key in SettingsFile(folder).keys}


def _choose_checks(project: Project, choices: Choices) -> None:
    suites = find_suites(project)
    if not suites and has_code(project):
        choices.advice.append(_NO_TESTS)
        return
    if not suites:
        suites = [Suite(CHECK, REPORT, advice=[_NEW_PROJECT])]
    is_blind = any(suite.has_tests_in_source and not suite.report for suite in suites)
    choices.values = {
        "checks": [suite.check for suite in suites],
        "junit": [suite.report for suite in suites if suite.report],
        "setup": _setup_of(suites),
        "require_tests": not is_blind,
    }
    for suite in suites:
        choices.ignored += suite.leftovers
        choices.advice += suite.advice
        if suite.report:
            choices.ignored.append(f"/{suite.report}")
        else:
            choices.advice.append(f"`{suite.check}` is not known to write JUnit XML, so its tests are not recorded.")
    if is_blind:
        choices.advice.append("`require_tests` is left off: for Cargo it needs a report, as cargo-nextest writes.")


def _add_to_own_checks(project: Project, choices: Choices) -> None:
    """Choose the settings that go with a user's own checks. Only the user knows whether those write a report."""
    settings, suites = project.settings, find_suites(project)
    runs_tests = any(map(_RUNS_TESTS.search, settings.checks))
    is_blind = not settings.junit and any(suite.has_tests_in_source for suite in suites)
    choices.values = {"setup": _setup_of(suites), "require_tests": runs_tests and not is_blind}
    choices.ignored = [line for suite in suites for line in suite.leftovers]
    if not settings.junit:
        choices.advice.append("To record each subtask's tests, set `junit` to the JUnit XML that your checks write.")
    if not runs_tests and "require_tests" not in choices.kept:
        choices.advice.append("If your checks run tests, set require_tests = true.")


def _setup_of(suites: list[Suite]) -> str:
    return " && ".join(suite.setup for suite in suites if suite.setup)


def _what_the_builder_needs(builder: NamedAgent) -> list[str]:
    if not builder.host or builder.host not in HOSTS:
        return []
    host, options = host_named(builder.host), Options(builder.flags)
    needs, missing = host.cautions(options), []
    try:
        host.require_usable(options)
    except PlannerError as error:
        if error.code == "host-missing":
            missing.append(f"{error.message} Install it and log in.")
        else:
            needs = [f"{error.message} {error.hint}"]
    if needs:
        needs.append('planner adds no such flag itself. To keep one, put flags = ["FLAG"] under [agents.builder].')
    return missing + needs
