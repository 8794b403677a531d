"""Comparing what a release stored with what is read from it now."""

import json
import zipfile
from pathlib import Path

import pytest


def unpack(name, folder):
    """Returns what the release itself read from it."""
    with zipfile.ZipFile(Path(__file__).with_name(name)) as packed:
        packed.extractall(folder)
    return json.loads((folder / "expected.json").read_text())


def assert_holds(now, before):
    """Later releases may add keys."""
    if isinstance(before, dict):
        for key in before:
            assert_holds(now[key], before[key])
    elif isinstance(before, list):
        for pair in zip(now, before, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(before, abs=1e-3)


def without_word_scores(value):
    """For a run that scored words by the generator's raw shares, as none does now."""
    if isinstance(value, dict):
        scored = ("keywords", "score", "kept", "without", "without_all")
        return {key: without_word_scores(item) for key, item in value.items() if key not in scored}
    return [*map(without_word_scores, value)] if isinstance(value, list) else value


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
