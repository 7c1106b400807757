"""Optional settings, from planner.toml or `[tool.planner]` in pyproject.toml."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.protection import OWN_SETTINGS
from planner.core.roles import PERMISSIONS
from planner.errors import MAY_NEED_AN_UPGRADE, SessionFileError
from planner.store.disk import Disk


class NamedAgent(NamedTuple):
    """A table under `[agents]`. It has a host or a command, never both."""

    host: str | None
    command: str | None
    flags: tuple[str, ...]


class Settings(NamedTuple):
    prd: str = ""
    includes: bool = True
    templates: str = "plan/templates"
    protect: Sequence[str] = ()
    stale_hours: float = 48.0
    claim_minutes: float = 60.0
    remote: str = ""
    roles: Mapping[str, Any] = {}
    follow_links: bool = False
    sections: Mapping[str, Any] = {}
    checks: Sequence[str] = ()
    check_minutes: float = 30.0
    require_proof: bool = False
    setup: str = ""
    commit_prefix: str = ""
    inherit: bool = False
    allow_files: Sequence[str] = ()
    junit: Sequence[str] = ()
    require_tests: bool = False
    agents: Mapping[str, NamedAgent] = {}
    notify: str = ""


_ABOUT_THE_CODE = (
    "checks",
    "check_minutes",
    "require_proof",
    "setup",
    "commit_prefix",
    "allow_files",
    "junit",
    "require_tests",
    "notify",
)
_SECTION_LISTS = ("work", "rules", "ignore")
_SECTIONS_HINT = 'Give it lists called work, rules or ignore, as in: ignore = ["Status", "Appendix*"]'
BUILDER, REVIEWER, FALLBACK = "builder", "reviewer", "fallback"
_AGENTS = (BUILDER, REVIEWER, FALLBACK)
_AGENT_KEYS = ("with", "command", "flags")
_AGENTS_HINT = (
    '[agents.builder], [agents.reviewer] and [agents.fallback] each take with = "HOST" or command = "CMD", '
    "and a list of flags."
)
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)  # None while the unknown is refused


@contextmanager
def passing_over_unknown() -> Iterator[list[str]]:
    """Leave out any setting that planner does not know, for the time being, and yield a warning for each."""
    warnings: list[str] = []
    token = _warnings.set(warnings)
    try:
        yield warnings
    finally:
        _warnings.reset(token)


def settings_file(folder: Path) -> Path | None:
    if (folder / OWN_SETTINGS).is_file():
        return folder / OWN_SETTINGS
    shared = folder / "pyproject.toml"
    if shared.is_file() and b"[tool.planner" in Disk(folder).read(shared):
        return shared
    return None


def read_settings(root: Path, folders_above: Sequence[Path]) -> Settings:
    """Read a project's settings.

    With `inherit`, what the file does not say about the code comes from the nearest settings above it.
    """
    values = _values_in(root)
    inherits = values.get("inherit")
    for folder in folders_above:
        if inherits and settings_file(folder):
            above = _values_in(folder)
            values = {key: above[key] for key in _ABOUT_THE_CODE if key in above} | values
            values["agents"] = above.get("agents", {}) | values.get("agents", {})
            inherits = above.get("inherit")
    return Settings(**values)


def _values_in(root: Path) -> dict[str, Any]:
    path = settings_file(root)
    if not path:
        return {}
    import tomllib

    from planner.core.text import decode_lines

    try:
        table = tomllib.loads(decode_lines(Disk(root).read(path), path.name))
    except tomllib.TOMLDecodeError as error:
        raise _invalid(path, f"this is not TOML: {error}", "Mend that line.") from None
    if path.name == "pyproject.toml" or "tool" in table:
        table = table.get("tool", {}).get("planner", {})
    values = {key.replace("-", "_"): value for key, value in table.items()}
    for key in ("checks", "junit"):
        if isinstance(values.get(key), str):
            values[key] = [values[key]]
    if (warnings := _warnings.get()) is not None:
        for name in _remove_unknown(values):
            warning = f"{path}: '{name}' is not a setting, and is ignored. {MAY_NEED_AN_UPGRADE}"
            if warning not in warnings:
                warnings.append(warning)
    for key, value in values.items():
        _check(path, key, value)
    if "agents" in values:
        values["agents"] = {name: _read_agent(path, name, table) for name, table in values["agents"].items()}
    return values


def says_inherit(data: bytes | None) -> bool:
    """Whether a planner.toml that only git still has says `inherit = true`."""
    import re

    return bool(re.search(rb"(?m)^inherit *= *true", data or b""))


def _remove_unknown(values: dict[str, Any]) -> list[str]:
    """Take out whatever planner does not know, inside tables too. Returns the names."""
    removed = _keep_only(Settings._fields, values)
    if isinstance(sections := values.get("sections"), dict):
        removed += [f"sections.{name}" for name in _keep_only(_SECTION_LISTS, sections)]
    if isinstance(roles := values.get("roles"), dict):
        for role, table in roles.items():
            removed += [f"roles.{role}.can.{name}" for name in _remove_unknown_permissions(table)]
    if isinstance(agents := values.get("agents"), dict):
        removed += _remove_unknown_of_agents(agents)
    return removed


def _remove_unknown_of_agents(agents: dict[str, Any]) -> list[str]:
    removed = [f"agents.{name}" for name in _keep_only(_AGENTS, agents)]
    for name, table in list(agents.items()):
        if not isinstance(table, dict):
            continue
        unknown = _keep_only(_AGENT_KEYS, table)
        removed += [f"agents.{name}.{key}" for key in unknown]
        if unknown and not table.keys() & {"with", "command"}:  # a newer planner may name an agent in another way
            del agents[name]
    return removed


def _keep_only(known: Sequence[str], table: dict[str, Any]) -> list[str]:
    unknown = [key for key in table if key not in known]
    for key in unknown:
        del table[key]
    return unknown


def _remove_unknown_permissions(role: Any) -> list[str]:
    if not isinstance(role, dict) or not isinstance(role.get("can"), list):
        return []
    unknown = [name for name in role["can"] if isinstance(name, str) and name not in PERMISSIONS]
    role["can"] = [name for name in role["can"] if name not in unknown]
    return unknown


def _check(path: Path, key: str, value: Any) -> None:
    if key not in Settings._fields:
        hint = f"{MAY_NEED_AN_UPGRADE} The settings are: {', '.join(Settings._fields)}."
        raise _invalid(path, f"'{key}' is not a setting", hint)
    if key == "sections":
        _check_sections(path, value)
        return
    if key == "agents":
        if not isinstance(value, dict):
            raise _invalid(path, "[agents] must be a table", _AGENTS_HINT)
        return
    if wanted := _what_it_must_be(value, Settings._field_defaults[key]):
        raise _invalid(path, f"'{key}' must be {wanted}", "Correct the value, or take the setting out.")


def _what_it_must_be(value: Any, default: object) -> str | None:
    """Say what kind of value a setting takes, if this one is not of its default's kind."""
    if isinstance(default, str) and not isinstance(value, str):
        return "text in quotes"
    if isinstance(default, bool) and not isinstance(value, bool):
        return "true or false"
    if isinstance(default, float) and not _is_an_amount(value):
        return "a number above 0"
    if isinstance(default, tuple) and not _is_list_of_texts(value):
        return "a list of texts"
    if isinstance(default, dict) and not _is_table_of_tables(value):
        return "a table of tables"
    return None


def _is_an_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < 1e6


def _is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)


def _is_table_of_tables(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(part, dict) for part in value.values())


def _check_sections(path: Path, table: Any) -> None:
    if not isinstance(table, dict):
        raise _invalid(path, "[sections] must be a table", _SECTIONS_HINT)
    for name, patterns in table.items():
        if name not in _SECTION_LISTS:
            raise _not_in_table(path, name, "[sections]", _SECTIONS_HINT)
        if isinstance(patterns, str):
            table[name] = [patterns]
        elif not _is_list_of_texts(patterns):
            raise _invalid(path, f"'{name}' in [sections] must be a list of texts", _SECTIONS_HINT)


def _not_in_table(path: Path, key: str, table: str, hint: str) -> SessionFileError:
    """A setting that is added at the end of the file falls into its last table."""
    if key.replace("-", "_") in Settings._fields:
        return _invalid(
            path, f"'{key}' does not belong in {table}", f"Move its line above {table} and any other table."
        )
    return _invalid(path, f"'{key}' in {table} is not a setting", f"{MAY_NEED_AN_UPGRADE} {hint}")


def _read_agent(path: Path, name: str, table: Any) -> NamedAgent:
    if name not in _AGENTS:
        raise _not_in_table(path, name, "[agents]", _AGENTS_HINT)
    where = f"[agents.{name}]"
    if not isinstance(table, dict):
        raise _invalid(path, f"{where} must be a table", _AGENTS_HINT)
    for key, value in table.items():
        if key not in _AGENT_KEYS:
            raise _not_in_table(path, key, where, _AGENTS_HINT)
        if key == "flags":
            if not _is_list_of_texts(value):
                raise _invalid(path, f"'flags' in {where} must be a list of texts", _AGENTS_HINT)
        elif not isinstance(value, str) or not value.strip():
            raise _invalid(path, f"'{key}' in {where} must be text in quotes, and not empty", _AGENTS_HINT)
    if ("with" in table) == ("command" in table):
        raise _invalid(path, f"{where} must have either 'with' or 'command'", _AGENTS_HINT)
    return NamedAgent(table.get("with"), table.get("command"), tuple(table.get("flags", ())))


def _invalid(path: Path, problem: str, hint: str) -> SessionFileError:
    return SessionFileError("invalid-settings", f"{path.name}: {problem}.", hint, path=path.name)
