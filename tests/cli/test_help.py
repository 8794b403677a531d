import re

import pytest
import typer

from htc_core.cli.help_text import description, flag_sections
from tests.cli.command_lines import COMMANDS, parse


@pytest.mark.parametrize("name", COMMANDS)
def test_every_argument_and_flag_is_explained_and_every_example_parses(name):
    command = COMMANDS[name]
    for entries in flag_sections(command, typer.Context(command)).values():
        for term, meaning in entries:
            assert re.fullmatch(r"[A-Z].+ .+\.", meaning), term
            assert not re.search("<(str|path|int|float|list)", term), "give it a metavar"
    for example in description(command).examples:
        assert example.startswith(name) and parse(example)


def test_help_groups_commands_and_flags_and_keeps_an_example_on_one_line(call):
    assert "Use a model:\n  predict  Give each text in a file its labels.\n" in call("--help")[1]
    assert "Edit the tree:\n  add-label " in call("collection", "--help")[1]
    status, out, _ = call("predict", "--help")
    assert status == 0 and out.startswith("Usage: htc predict RUN INPUT [OPTIONS]\n")
    assert (
        "\n  htc predict tickets monday.xlsx --overall-precision 0.95 --min-depth leaf --out coded.xlsx\n"
        in out
    )
    assert out.index("--top N") < out.index("How to read the file") < out.index("--text-column COLUMN")
    assert "--taxonomy-shape" not in out and "--taxonomy-shape" in call("check", "--help")[1]


def test_help_gives_the_default_that_the_command_has(call):
    for command, epochs in (("train", 3), ("demo", 1)):
        out = " ".join(call(command, "--help")[1].split())
        assert f"The default is {epochs}. --max-length" in out
