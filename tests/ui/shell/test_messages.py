import ast
import re
from pathlib import Path

import pytest

import htc_core
from htc_core.domain.messages import action, argument, read_option, setting
from htc_core.ui.shell.messages import TITLES, for_page

PACKAGE = Path(htc_core.__file__).parent
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*(?![\w:=-])")  # not a CSS variable, nor a program's argument


def texts(folder):
    """Every string in the code, but for docstrings."""
    for file in folder.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield node.value


def test_no_message_below_the_front_ends_spells_a_flag_or_a_command():
    below = [folder for folder in PACKAGE.glob("*/") if folder.name not in ("cli", "ui", "server")]
    found = [text for folder in below for text in texts(folder)]
    assert len(found) > 1000
    assert [text for text in found if FLAG.search(text) or re.search(r"\bhtc [a-z]", text)] == []


def test_every_control_that_is_named_is_on_a_page():
    labels = [text for folder in ("pages", "uploads") for text in texts(PACKAGE / "ui" / folder)]
    taken_from_here = {"new_labels", "run", "date_order", "from_run", "doctor"}
    titles = [title for name, title in TITLES.items() if name not in taken_from_here]
    assert [title for title in titles if not any(label.startswith(title) for label in labels)] == []


@pytest.mark.parametrize(
    ("reference", "shown"),
    [
        (read_option("text_columns"), "“Text columns”"),
        (read_option("layout", "paths"), "“Label layout: Paths in a cell”"),
        (read_option("list_separator", ""), "“Between several labels: none”"),
        (read_option("label_columns", ("a", "b")), "“Label columns: a, b”"),
        (setting("preset", "quick"), "“Preset: quick”"),
        (setting("of_a_later_release"), "“of_a_later_release”"),
        (argument("dev"), "“Dev split”"),
        (action("resume", "/a b/c"), "“Resume” on the Train page"),
    ],
)
def test_an_option_becomes_its_control_and_a_users_text_stays(reference, shown):
    assert (
        for_page(f"--test.csv has 'x --dev'. Use {reference}.") == f"--test.csv has 'x --dev'. Use {shown}."
    )
