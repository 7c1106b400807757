"""Templates: the project's own where it has one, else planner's."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planner.core.exchange.exports import inline
from planner.core.fences import fenced
from planner.core.journal.evidence import evidence_in_words
from planner.core.text import decode_lines
from planner.errors import SessionFileError
from planner.store.project import Project
from planner.store.secrets import masker

if TYPE_CHECKING:
    from jinja2 import Environment

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds them inside the package; a checkout, beside it.
BUNDLED = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


class _CompiledInMemory:
    """Compiled templates of a project that has no folder for them, so that a live board compiles each only once."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def get(self, key: str) -> bytes:
        return self._code.get(key, b"")

    def set(self, key: str, value: bytes, timeout: int | None = None) -> None:
        self._code[key] = value


_IN_MEMORY = _CompiledInMemory()


def template_text(project: Project, name: str) -> str:
    own = project.root / project.settings.templates / name
    path = own if own.is_file() else BUNDLED / name
    return decode_lines(project.disk.read(path), project.disk.display_path(path))


def render(project: Project, name: str, /, **values: Any) -> str:
    environment = _environment(project, is_page=".html" in name)
    try:
        with suppress(OSError):  # the cache could not be written
            return environment.get_template(name).render(values)
        environment.bytecode_cache = None
        return environment.get_template(name).render(values)
    except SessionFileError:
        raise
    except Exception as error:  # a project's own template can raise anything
        display_path = place = f"{project.settings.templates}/{name}"
        if number := getattr(error, "lineno", None):
            place += f", line {number}"
        hint = "Mend the template, or delete it to use planner's own."
        raise SessionFileError("invalid-template", f"{place}: {error}.", hint, path=display_path) from error


def _environment(project: Project, *, is_page: bool) -> "Environment":
    from jinja2 import (
        BytecodeCache,
        Environment,
        FileSystemBytecodeCache,
        FunctionLoader,
        MemcachedBytecodeCache,
        StrictUndefined,
    )
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    masked = masker()
    # Jinja compiles `finalize` in, so what was compiled without it has another name.
    kind, pattern = Environment, "own-2-%s.cache"
    # The sandbox doubles the time, and planner's own templates need none.
    if (project.root / project.settings.templates).exists():
        kind, pattern = ImmutableSandboxedEnvironment, "sandboxed-2-%s.cache"
    cache: BytecodeCache = MemcachedBytecodeCache(_IN_MEMORY, prefix=pattern)
    if compiled := _folder_for_compiled(project):
        cache = FileSystemBytecodeCache(str(compiled), pattern)
    loader = FunctionLoader(lambda wanted: template_text(project, Path(wanted).name))
    environment = kind(
        loader=loader,
        bytecode_cache=cache,
        autoescape=is_page,
        finalize=partial(_masked_value, masked) if is_page else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "fenced": fenced,
        "inline": inline,
        "evidence_in_words": evidence_in_words,
        "masked": masked,
    }
    return environment


def _masked_value(masked: Callable[[str], str], value: object) -> object:
    """Mask a text on its way into the page, before it is escaped. Markup, such as the page's script, is left."""
    if type(value) is str:
        return masked(value)
    return value


def _folder_for_compiled(project: Project) -> Path | None:
    """The folder for compiled templates, which are code.

    No checkout can write there, nor an agent whose sandbox has the local state.
    """
    if not project.repository:
        return None
    folder = project.repository.common / "planner-templates"
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None
