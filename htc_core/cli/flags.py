"""Groups of flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_origin

from typer import Argument, Option

from htc_core.domain.devices import Dtype
from htc_core.domain.options import Declaration, declarations
from htc_core.domain.read_options import (
    ReadOptions,
    flag_name,
    separator_from_word,
)
from htc_core.domain.settings import Settings

CommandFunction = Callable[..., None]
RunName = Annotated[str, Argument(help="A run's folder, or its name in the workspace.")]
DeviceOption = Annotated[str, Option(help=declarations(Settings)["device"].about.help)]
Arithmetic = Annotated[Dtype | None, Option(help=declarations(Settings)["dtype"].about.help)]
_DATA = "Labelled texts: a table, an annotation tool's export, or a folder for each class."
Data = Annotated[Path, Argument(help=_DATA)]
OptionalData = Annotated[Path | None, Argument(help=f"{_DATA} May be left out, with --taxonomy.")]
Dev = Annotated[Path | None, Option(help="Documents to tune on. Carved from DATA if left out.")]
Test = Annotated[Path | None, Option(help="Documents to report on.")]
TaxonomyOption = Annotated[Path | None, Option(help="A file that gives the label tree.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


class FlagGroup(NamedTuple):
    parameters: list[inspect.Parameter]
    make: Callable[..., Any]  # is given the flags' values, by their parameters' names


def _parameter(declared: Declaration, on_by_default: bool = False) -> inspect.Parameter:
    """Its value is None unless the flag is given."""
    flag, kind, about = flag_name(declared.name), declared.type, declared.about.help
    if on_by_default:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    if get_origin(kind) is tuple:
        kind, about = list[str], f"{about} Repeat the flag for each."
    annotation = Annotated[kind | None, Option(flag, help=about)]  # type: ignore[valid-type]
    return inspect.Parameter(
        declared.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _read_options(**values: Any) -> ReadOptions:
    given = _given(**values)
    for name, value in given.items():
        if isinstance(value, list):
            given[name] = tuple(value) or None
        elif name.endswith("separator"):
            given[name] = separator_from_word(value)
        elif name.endswith("_column") and value == "none":
            given[name] = ""
    return ReadOptions(**given)


def setting_flags(*names: str) -> FlagGroup:
    """Those of the settings that are named, or all. The command gets the values that were given."""
    declared, usual = declarations(Settings), Settings()
    return FlagGroup([_parameter(declared[n], getattr(usual, n) is True) for n in names or declared], _given)


READ_FLAGS = FlagGroup([*map(_parameter, declarations(ReadOptions).values())], _read_options)


def with_flags(**groups: FlagGroup) -> Callable[[CommandFunction], CommandFunction]:
    """Give a command each group's flags, and pass it what the group makes of them under the group's name."""

    def decorate(command: CommandFunction) -> CommandFunction:
        parameters = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        parameters += [parameter for group in groups.values() for parameter in group.parameters]

        @functools.wraps(command)
        def wrapper(**values: Any) -> None:
            made = {
                name: group.make(**{flag.name: values.pop(flag.name) for flag in group.parameters})
                for name, group in groups.items()
            }
            command(**values, **made)

        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate
