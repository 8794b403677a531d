import ast
import pickle
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import htc_core
from htc_core import ReadOptions, Settings, UserError
from htc_core.domain.messages import action, argument, for_python, for_terminal, read_option, setting
from htc_core.domain.options import declarations


@pytest.mark.parametrize(
    ("reference", "flag", "python"),
    [
        (setting("max_length"), "--max-length", "Settings.max_length"),
        (setting("preset", "quick"), "--preset quick", "Settings(preset='quick')"),
        (read_option("strict", True), "--strict", "ReadOptions(strict=True)"),
        (read_option("header_row", 0), "--header-row 0", "ReadOptions(header_row=0)"),
        (read_option("separator", "\t"), "--separator tab", "ReadOptions(separator='\\t')"),
        (
            read_option("text_columns", ("a b", "c")),
            "--text-column 'a b' --text-column c",
            "ReadOptions(text_columns=('a b', 'c'))",
        ),
        (argument("from_run"), "--from-run", "from_run="),
        (argument("overwrite", True), "--overwrite", "overwrite=True"),
        (action("resume", Path("my run")), "htc resume 'my run'", "htc_core.resume('my run')"),
        (action("doctor"), "htc doctor", "htc_core.doctor()"),
    ],
)
def test_each_front_end_writes_an_option_in_its_own_way(reference, flag, python):
    error = pickle.loads(pickle.dumps(UserError(f"Use {reference}.")))
    assert (for_terminal(error.message), str(error)) == (f"Use {flag}.", f"Use {python}.")


@given(st.text(st.sampled_from('\ufdd0\ufdd1[]{}",:1a -')))
def test_a_users_text_stays_as_it_is_beside_a_reference(text):
    assert for_terminal(f"{text} {setting('seed')} {text}") == f"{text} --seed {text}"
    assert for_python(setting("encoder", text)) == f"Settings(encoder={text!r})"


def test_every_option_is_declared():
    assert list(declarations(Settings)) == list(Settings.model_fields)
    assert list(declarations(ReadOptions)) == [field.name for field in fields(ReadOptions)]


@pytest.mark.parametrize(("function", "record"), [("setting", Settings), ("read_option", ReadOptions)])
def test_every_option_that_a_message_names_exists(function, record):
    named = {
        node.args[0].value
        for file in Path(htc_core.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == function
        if isinstance(node.args[0], ast.Constant)
    }
    assert named and named <= set(declarations(record))
