"""What planner offers, as data. At a release: `python -m tests.promises.surface > tests/promises/vX_Y_Z/surface.json`.

A surface is {section: {subject: [member, ...]}}. A member is its name, then the facts that hold of it, such as
"--format text ='md' choice=csv". `=` gives a default, `#2` a position, and `kw` says that it can be passed by name. For
JSON, the name is an object's path from `$` and the facts are its keys. A later surface may add subjects, members and
facts, but nothing `required`.
"""

import dataclasses
import inspect
import json
import os
import re
import tempfile
import typing
from pathlib import Path

import click
import pydantic

import planner
from planner.cli.app import app
from tests.promises import scenes

REQUIRED = "required"


def broken(promised, offered):
    """Each promise of one section that is no longer kept."""
    problems = []
    for subject, members in promised.items():
        if subject not in offered:
            problems.append(f"{subject} is gone")
            continue
        old, new = _facts(members), _facts(offered[subject])
        for name, facts in old.items():
            if name not in new:
                problems.append(f"{subject}: {name} is gone")
            elif lost := facts - new[name] - {REQUIRED}:
                problems.append(f"{subject}: {name} has lost {', '.join(sorted(lost))}")
        for name, facts in new.items():
            if REQUIRED in facts and REQUIRED not in old.get(name, ()):
                problems.append(f"{subject}: {name} is now required")
    return problems


def _facts(members):
    return {name: set(facts) for name, *facts in map(str.split, members)}


def _member(*facts):
    return " ".join(fact.replace(" ", "") for fact in facts if fact)


def commands():
    context = click.Context(app, **app.context_settings)
    found = {"planner": app} | {name: app.get_command(context, name) for name in app.list_commands(context)}
    return {name: list(_command_members(command, context)) for name, command in found.items()}


def _command_members(command, context):
    arguments = 0
    for parameter in command.get_params(context):
        info = parameter.to_info_dict()
        kind = info["type"]
        is_argument = isinstance(parameter, click.Argument)
        arguments += is_argument
        # Nobody types an argument's name, so it goes by its place.
        for name in [f"#{arguments}"] if is_argument else sorted(info["opts"]):
            yield _member(
                name,
                "flag" if info.get("is_flag") else {"Int": "int", "Flo": "float"}.get(kind["param_type"][:3], "text"),
                info["required"] and REQUIRED,
                info["multiple"] and "repeatable",
                info["nargs"] != 1 and f"nargs={info['nargs']}",
                not info["required"] and _default(bool(info["default"]) if info.get("is_flag") else info["default"]),
                kind.get("case_sensitive") is False and "any-case",
                *(f"choice={choice}" for choice in kind.get("choices", ())),
            )


def _default(value):
    if inspect.isfunction(value):
        return "=function"  # its repr holds an address
    return f"={value!r}"


def _parameters(function, prefix=""):
    parameters = inspect.signature(function).parameters.values()
    for place, parameter in enumerate((parameter for parameter in parameters if parameter.name != "self"), 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        yield _member(
            prefix + parameter.name,
            parameter.kind != parameter.KEYWORD_ONLY and f"#{place}",
            parameter.kind != parameter.POSITIONAL_ONLY and "kw",
            REQUIRED if parameter.default is parameter.empty else _default(parameter.default),
        )


def _public():
    return {name: getattr(planner, name) for name in planner.__all__}


def functions():
    return {
        name: [*_parameters(value), _member("(returns)", *_returned(value))]
        for name, value in _public().items()
        if inspect.isfunction(value)
    }


def _returned(function):
    kind = inspect.signature(function).return_annotation
    return [kind] if isinstance(kind, str) else _public_names(kind)


def _public_names(kind):
    """What a class is, in public words."""
    known = _public() | {"str": str, "Exception": Exception, "BaseModel": pydantic.BaseModel}
    return [name for name, value in known.items() if value in getattr(kind, "__mro__", ())]


def classes():
    backlog = planner.Backlog({"backlog": [{"id": "P1", "title": "Phase", "status": "Planned", "story_points": 0.5}]})
    # Attributes that a constructor sets can only be seen on an instance.
    samples = {
        "Backlog": backlog,
        "Item": backlog.phases[0],
        "PlannerError": planner.PlannerError("code", "message", "hint"),
        "UsageError": planner.UsageError("message", "hint"),
        "SessionFileError": planner.SessionFileError("code", "message", "hint", path="path"),
    }
    described = {}
    for name, value in _public().items():
        if inspect.isclass(value):
            bases = [base for base in _public_names(value) if base != name]
            described[name] = [_member("(is)", *bases)] * bool(bases) + list(_parameters(value))
            described |= _attributes(name, samples[name]) if name in samples else {}
    return described


def _attributes(name, sample):
    """A method is a subject of its own, so that a new one may have required parameters."""
    described = {f"{name}.*": []}
    for attribute in dir(sample):
        if attribute.startswith("_") or hasattr(Exception, attribute):
            continue
        if inspect.ismethod(value := getattr(sample, attribute)):
            described[f"{name}.{attribute}()"] = list(_parameters(value))
        else:
            shape = next((kind.__name__ for kind in (bool, int, float, str, list, dict) if isinstance(value, kind)), "")
            described[f"{name}.*"].append(_member(attribute, shape))
    return described


def fields():
    """Each public dataclass's fields, down through the classes that have no public name."""
    return {
        name: list(_fields(value, "$", ()))
        for name, value in _public().items()
        if inspect.isclass(value) and dataclasses.is_dataclass(value)
    }


def _fields(kind, path, above):
    hints, names = typing.get_type_hints(kind, localns=_public()), [field.name for field in dataclasses.fields(kind)]
    yield _member(path, *names)
    for name in names:
        for inner_path, inner in _dataclasses_in(hints[name], f"{path}.{name}"):
            if public := _public_names(inner):
                yield _member(inner_path, *public)
            elif inner not in (*above, kind):
                yield from _fields(inner, inner_path, (*above, kind))


def _dataclasses_in(hint, path):
    if dataclasses.is_dataclass(hint):
        yield path, hint
    for argument in typing.get_args(hint):
        yield from _dataclasses_in(argument, path + "[]" * (typing.get_origin(hint) not in _UNIONS))


_UNIONS = (typing.Union, type(int | None))
# The keys of these are data. A demo's results are other commands', and the tree repeats itself.
_NOT_FOLLOWED = re.compile(
    r"\.(statuses|summary|renumbered|changed_since_claim|rules|schema|result|old|new|children\[\]\.children)$"
    r"|sessions\[\]\.changes$"
)


def keys(replies):
    """From (subject, JSON) pairs: the keys of each object in them, by its path."""
    found = {}

    def walk(value, path, seen):
        if _NOT_FOLLOWED.search(path):
            return
        if isinstance(value, dict):
            seen.setdefault(path, {}).update(dict.fromkeys(value))
            for key, inner in value.items():
                walk(inner, f"{path}.{key}", seen)
        for inner in value if isinstance(value, list) else ():
            walk(inner, f"{path}[]", seen)

    for subject, reply in replies:
        walk(reply, "$", found.setdefault(subject, {}))
    return {subject: [_member(path, *names) for path, names in seen.items()] for subject, seen in found.items()}


def command_line(folder):
    runs = list(scenes.command_line(folder))
    codes = {}
    for run in runs:
        codes.setdefault(run.command, []).append(_member(run.scene.replace(" ", "-"), str(run.code)))
    return {"json": keys((run.command, run.reply) for run in runs if run.reply), "exit codes": codes}


def server(folder):
    tools, replies = scenes.server(folder)
    return {"mcp arguments": {tool.name: _arguments(tool.input_schema) for tool in tools}, "mcp replies": keys(replies)}


def _arguments(schema):
    return [
        _member(
            name,
            *_types(argument),
            REQUIRED if name in schema.get("required", ()) else _default(argument.get("default")),
        )
        for name, argument in schema["properties"].items()
    ]


def _types(schema):
    if "anyOf" in schema:
        return [fact for option in schema["anyOf"] for fact in _types(option)]
    kind = f"{schema['items'].get('type')}[]" if "items" in schema else schema.get("type")
    return [kind, *(f"choice={choice}" for choice in schema.get("enum", ()))]


def declared():
    return {"commands": commands(), "functions": functions(), "classes": classes(), "fields": fields()}


def as_text(surface):
    """JSON with full lines, so that the file stays short."""
    sections = []
    for section, subjects in surface.items():
        entries = []
        for subject, members in subjects.items():
            lines = [f"  {json.dumps(subject)}: ["]
            for number, member in enumerate(map(json.dumps, members)):
                lines[-1] += "," * bool(number)
                if number and len(lines[-1]) + len(member) > 117:
                    lines.append("   ")
                lines[-1] += " " * bool(number) + member
            entries.append("\n".join(lines) + "]")
        sections.append(f'"{section}": {{\n' + ",\n".join(entries) + "\n}")
    return "{\n" + ",\n".join(sections) + "\n}"


if __name__ == "__main__":
    os.environ |= {f"GIT_{who}_{part}": "dev" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    with tempfile.TemporaryDirectory() as scratch:
        print(as_text(declared() | command_line(Path(scratch, "cli")) | server(Path(scratch, "mcp"))))
