"""All that a program can rely on, as a set of lines. Each release's are kept in a file beside this one."""

import dataclasses
import inspect
import json
from typing import Literal, get_args, get_origin

import typer

import htc_core
from htc_core import cli
from htc_core.domain.resources import APP_FOLDER
from htc_core.server import annif, hugging_face, label_studio, own_routes
from htc_core.ui.shell import state


def _choices(annotation):
    kinds = (annotation, *get_args(annotation))
    return [value for kind in kinds if get_origin(kind) is Literal for value in get_args(kind)]


def _commands(group, prefix=""):
    for name, command in group.commands.items():
        yield prefix + name, command
        if hasattr(command, "commands"):
            yield from _commands(command, f"{prefix}{name} ")


def command_lines():
    for name, command in _commands(typer.main.get_command(cli.app)):
        yield f"htc {name}"
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        yield from (f"htc {name}: takes argument {number}" for number in range(1, len(arguments) + 1))
        for option in command.params:
            for flag in [] if option in arguments else option.opts + option.secondary_opts:
                yield f"htc {name} {flag}"
                choices = _choices(option.type_descriptor.annotation)
                yield from (f"htc {name} {flag} {choice}" for choice in choices)


def _parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_place = parameter.kind is not parameter.KEYWORD_ONLY
        yield f"{name}({parameter.name}=)" + f" in place {place}" * by_place


def python_lines():
    for name in htc_core.__all__:
        yield f"htc_core.{name}"
        value = getattr(htc_core, name)
        if inspect.isfunction(value) or name in ("Dataset", "Document", "ReadOptions", "Taxonomy"):
            yield from _parameters(name, value)
        if not inspect.isclass(value):
            continue
        fields = (
            [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        )
        for member in (*fields, *getattr(value, "model_fields", ()), *vars(value)):
            if not member.startswith(("_", "model_")):
                yield f"{name}.{member}"
                if inspect.isfunction(method := vars(value).get(member)):
                    yield from _parameters(f"{name}.{member}", method)
                elif isinstance(method, classmethod):
                    yield from _parameters(f"{name}.{member}", getattr(value, member))


def collection_lines(collection):
    """As they are called on an object, which is all that release ff80c11 offered for its edits."""
    for name in dir(collection):
        if not name.startswith("_"):
            yield f"Collection.{name}"
            member = getattr(collection, name)
            yield from _parameters(f"Collection.{name}", member) if callable(member) else ()


def url_lines():
    for file in (APP_FOLDER / "pages").glob("*.py"):
        for name, field in getattr(state, f"{file.stem.title()}State").model_fields.items():
            yield f"page {file.stem} ?{name}"
            yield from (f"page {file.stem} ?{name}={own}" for own in _choices(field.annotation) if own)
    for routes in (own_routes, annif, hugging_face, label_studio):
        yield from (
            f"route {method} {route.path}" for route in routes.router.routes for method in route.methods
        )


def _keys(value, prefix):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}.{key}"
            yield from _keys(item, f"{prefix}.{key}")


def _header(file, prefix):
    names = file.read_text(encoding="utf-8-sig").splitlines()[0].split(",")
    yield from (f"{prefix} -> column {name}" for name in names)


def output_lines(call, file):
    """`call` runs a command in the workspace of format_1.zip, and `file` is its monday.csv."""
    predict = ("predict", "tickets", file, "--text-column=note", "--precision=0.5", "--top=1")
    for arguments in (
        ("check", file, "--text-column=note", "--json"),
        predict,
        ("explain", "tickets", file, "--text-column=note", "--effects"),
        ("evaluate", "tickets", "--json"),
        ("faithfulness", "tickets", "--documents=10", "--json"),
        ("review", "tickets"),
        ("compare", "tickets", "paper", "--json"),
    ):
        for line in call(*arguments)[1].splitlines():
            yield from _keys(json.loads(line), f"htc {arguments[0]} -> ")
    call(*predict, "--out", out := file.with_name("out.csv"))
    yield from _header(out, "htc predict")


def collection_output_lines(call, name, folder):
    """The collection has codes, waiting texts, and enough labelled ones for a score."""
    call("collection", "export", name, "--out", labels := folder / "labels.csv")
    call("collection", "export", name, "--tree", "--out", tree := folder / "tree.csv")
    yield from _header(labels, "htc collection export")
    yield from _header(tree, "htc collection export --tree")
    call("collection", "add-label", name, "Not in the file")
    for command, *arguments in (["next"], ["score"], ["export"], ["history"], ["revise", tree]):
        for line in call("collection", command, name, *arguments)[1].splitlines():
            yield from _keys(json.loads(line), f"htc collection {command} -> ")
