"""Groups of flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_origin

from typer import Argument, Option

from htc_core.cli.help_text import default_note
from htc_core.domain.devices import Dtype
from htc_core.domain.options import Declaration, declarations
from htc_core.domain.read_options import (
    TAXONOMY_OPTIONS,
    ReadOptions,
    flag_name,
    separator_from_word,
)
from htc_core.domain.settings import Settings

CommandFunction = Callable[..., None]
_SETTINGS = declarations(Settings)
RunName = Annotated[str, Argument(help="A trained run: its name in the workspace, or its folder.")]
DeviceOption = Annotated[str, Option(metavar="NAME", help=_SETTINGS["device"].about.help)]
Arithmetic = Annotated[
    Dtype | None, Option(help=f"{_SETTINGS['dtype'].about.help} The default is the run's own setting.")
]
OptionalData = Annotated[
    Path | None,
    Argument(
        help="The labelled texts: a table, an annotation tool's export, or a folder for each label. "
        "You can leave them out if you give --taxonomy."
    ),
]
Dev = Annotated[
    Path | None,
    Option(metavar="FILE", help="Tune the model on these labelled texts. By default a part of DATA is used."),
]
Test = Annotated[
    Path | None,
    Option(metavar="FILE", help="Score the model on these labelled texts, which it never learns from."),
]
TaxonomyOption = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="Take the tree of labels from this file, such as an official classification."
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
PrecisionOption = Annotated[
    float | None,
    Option(
        metavar="P",
        help="Give only answers that are each at least this likely, such as 0.95. "
        "A doubtful answer backs off to its parent, or needs review.",
    ),
]
OverallPrecision = Annotated[
    float | None,
    Option(
        metavar="P",
        help="Answer as many texts as possible while this share of all the answers is right, such as 0.95. "
        "The other texts need review.",
    ),
]
MinDepthOption = Annotated[
    str | None,
    Option(
        metavar="N|leaf",
        help="Send an answer to review unless it reaches level N of the tree, or with leaf a full code.",
    ),
]

SETTINGS_HEADING = "Settings"
RESEARCH_HEADING = "Settings for research and tuning"
READING_HEADING = "How to read the file (detected unless you say)"
TAXONOMY_HEADING = "How to read the taxonomy (detected unless you say)"
_EVERYDAY_SETTINGS = (
    *("preset", "encoder", "prefix", "message_only", "device", "dtype", "epochs", "max_length", "seed"),
    *("dev_share", "test_share", "paths", "seen_labels_only"),
)


class FlagGroup(NamedTuple):
    parameters: list[inspect.Parameter]
    make: Callable[..., Any]  # is given the flags' values, by their parameters' names


def _parameter(
    declared: Declaration, heading: str, usual: object = None, hidden: bool = False
) -> inspect.Parameter:
    """Its value is None unless the flag is given, and `usual` is what then holds."""
    flag, kind, about = flag_name(declared.name), declared.type, declared.about.help + default_note(usual)
    metavar = "COLUMN" if flag.endswith("column") else {int: "N", float: "NUMBER", str: "TEXT"}.get(kind)
    if usual is True:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    if get_origin(kind) is tuple:
        kind, about = list[str], f"{about} Repeat the flag for each."
    option = Option(flag, metavar=metavar, help=about, rich_help_panel=heading, hidden=hidden)
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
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


def setting_flags(*names: str, **usual: Any) -> FlagGroup:
    """Those of the settings that are named, or all. The command gets the values that were given.

    `usual` has the defaults in which the command differs from `Settings`.
    """
    usual = dict(Settings()) | usual
    headings = {
        name: SETTINGS_HEADING if name in _EVERYDAY_SETTINGS else RESEARCH_HEADING for name in _SETTINGS
    }
    return FlagGroup(
        [_parameter(_SETTINGS[name], headings[name], usual[name]) for name in names or _SETTINGS], _given
    )


def _read_flags(reads_taxonomy: bool) -> FlagGroup:
    parameters = [
        _parameter(declared, TAXONOMY_HEADING, hidden=not reads_taxonomy)
        if name in TAXONOMY_OPTIONS
        else _parameter(declared, READING_HEADING)
        for name, declared in declarations(ReadOptions).items()
    ]
    return FlagGroup(parameters, _read_options)


READ_FLAGS = _read_flags(reads_taxonomy=False)
READ_AND_TAXONOMY_FLAGS = _read_flags(reads_taxonomy=True)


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
