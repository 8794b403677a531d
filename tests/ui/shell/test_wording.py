import ast
import re
from pathlib import Path

import pytest

import htc_core
from htc_core.ui.shell.wording import CONTROLS, with_controls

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


def test_no_message_that_can_reach_a_page_is_left_with_a_flag():
    below = [folder for folder in PACKAGE.glob("*/") if folder.name not in ("cli", "ui", "server")]
    flagged = [text for folder in below for text in texts(folder) if FLAG.search(text)]
    assert len(flagged) > 20
    assert [text for text in flagged if FLAG.search(with_controls(text))] == []


def test_every_control_that_is_named_is_on_a_page():
    labels = [text for text in texts(PACKAGE / "ui") if "“" not in text]
    named = {name for words in CONTROLS.values() for name in re.findall("“(.*?)”", words)}
    assert [name for name in named if not any(label.startswith(name) for label in labels)] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Choose it with --text-column.", "Choose it with “Text columns”."),
        (
            "Give one name, or use --layout paths.",
            "Give one name, or set “Label layout” to “Paths in a cell”.",
        ),
        ("Continue it with htc resume /a b/c.", "Continue it with “Resume” on the Train page."),
        ("The label 'x --test y' is new. Set --dev.", "The label 'x --test y' is new. Set “Dev split”."),
        ("--test.csv has no rows.", "--test.csv has no rows."),
    ],
)
def test_a_flag_becomes_its_control_and_a_users_text_stays(message, shown):
    assert with_controls(message) == shown
