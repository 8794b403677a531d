"""How `--help` is laid out: commands and flags under headings, and examples as they were written.

Typer itself has headings only in its boxed layout, which cuts long flags short.
"""

import inspect
from typing import Any, NamedTuple

from typer.core import TyperCommand, TyperGroup


class HelpEntry(NamedTuple):
    term: str  # such as "RUN" or "--out FILE"
    meaning: str


class Description(NamedTuple):
    paragraphs: list[str]
    examples: list[str]


class HelpCommand(TyperCommand):
    """Its docstring may end with lines of examples. A flag's `rich_help_panel` is its heading."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [parameter for parameter in self.params if parameter.param_type_name == "argument"]
        return [*(_name(one) if one.required else f"[{_name(one)}]" for one in arguments), "[OPTIONS]"]

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        _write_description(self, formatter)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_sections(flag_sections(self, ctx), formatter)


class HelpGroup(TyperGroup):
    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        _write_description(self, formatter)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        _write_sections(command_sections(self), formatter)


def description(command: Any) -> Description:
    paragraphs = inspect.cleandoc(command.help).split("\n\n")
    examples = paragraphs.pop().splitlines() if paragraphs[-1].startswith("htc ") else []
    return Description([" ".join(paragraph.split()) for paragraph in paragraphs], examples)


def command_sections(group: Any) -> dict[str, list[HelpEntry]]:
    sections: dict[str, list[HelpEntry]] = {}
    for name, command in group.commands.items():
        summary = description(command).paragraphs[0]
        sections.setdefault(command.rich_help_panel, []).append(HelpEntry(name, summary))
    return sections


def flag_sections(command: Any, ctx: Any) -> dict[str, list[HelpEntry]]:
    sections: dict[str, list[HelpEntry]] = {"Arguments": [], "Options": []}
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            sections["Arguments"].append(HelpEntry(_name(parameter), parameter.help))
        elif not parameter.hidden:
            entry = HelpEntry(
                parameter.get_help_record(ctx)[0], parameter.help + default_note(parameter.default)
            )
            sections.setdefault(parameter.rich_help_panel or "Options", []).append(entry)
    return {heading: entries for heading, entries in sections.items() if entries}


def default_note(value: object) -> str:
    if value is None or value is False or value == "":
        return ""
    return " It is on by default." if value is True else f" The default is {value}."


def _name(argument: Any) -> str:
    return str(argument.metavar or argument.name.upper())


def _write_description(command: Any, formatter: Any) -> None:
    paragraphs, examples = description(command)
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text("\n\n".join(paragraphs))
    if examples:
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in examples))


def _write_sections(sections: dict[str, list[HelpEntry]], formatter: Any) -> None:
    for heading, entries in sections.items():
        with formatter.section(heading):
            formatter.write_dl(entries, col_max=24)
