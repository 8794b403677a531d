"""What earlier releases stored, in today's form. It is upgraded as it is read, and never rewritten.

A new format raises `FORMAT_VERSION`, and adds a step from the one before it to `_MANIFEST_STEPS`.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from htc_core.domain.errors import UserError
from htc_core.domain.read_options import separator_from_word
from htc_core.runs import layout
from htc_core.storage import atomic

FORMAT_VERSION = 3

Stored = dict[str, Any]


def refuse_newer(stored: Stored, name: str) -> None:
    if stored["format_version"] > FORMAT_VERSION:
        raise UserError(
            f"The run {name!r} has format {stored['format_version']}, newer than this release's "
            f"{FORMAT_VERSION}. Upgrade HTC Lens to open it."
        )


def upgrade_manifest(stored: Stored, folder: Path) -> Stored:
    for version in range(stored["format_version"], FORMAT_VERSION):
        stored = _MANIFEST_STEPS[version](stored, folder) | {"format_version": version + 1}
    return stored


def _manifest_from_1(stored: Stored, folder: Path) -> Stored:
    """Format 1 has the chosen columns only in words, and took a single row as cause for several paths."""
    columns = {}
    for line in stored["data"].get("reading", ()):
        if found := re.fullmatch(r"Text: (.+)", line):
            columns["text_columns"] = found[1].split(", ")
        elif found := re.fullmatch(r"Labels: (.+?) \(.*\)", line):
            columns["label_columns"] = found[1].split(", ")
    card = folder / layout.MODEL / layout.CARD
    try:
        several = {"best_path": False, "threshold": True}[json.loads(card.read_bytes())["rule"]["mode"]]
    except (OSError, ValueError, KeyError):  # no model, or the paper's, whose rule is the same for both
        several = any(
            len(row["labels"]) > 1 for row in atomic.read_lines(folder / layout.split_file("train"))
        )
    # So that it answers exactly as it did.
    stored["settings"] |= {"dtype": "fp32", "seen_labels_only": True}
    return stored | {"data": stored["data"] | {"options": columns, "several_paths": several}}


def _manifest_from_2(stored: Stored, folder: Path) -> Stored:
    return upgrade_settings(stored)


_MANIFEST_STEPS: dict[int, Callable[[Stored, Path], Stored]] = {1: _manifest_from_1, 2: _manifest_from_2}


def upgrade_settings(stored: Stored) -> Stored:
    """Of a run or a pre-training. Format 2 has `raw_scores`, on which no prediction depended."""
    return stored | {"settings": {name: v for name, v in stored["settings"].items() if name != "raw_scores"}}


def upgrade_order(stored: Stored) -> Stored:
    """A task of format 1 has a command's arguments in place of a request."""
    if "arguments" not in stored:
        return stored
    request: Stored = {}
    options: Stored = {}
    for argument in stored["arguments"]:
        flag, _, value = argument.partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        if not flag.startswith("--"):
            request["source"] = argument
        elif name == "seeds":
            request["seeds"] = value
        elif name == "ablation":
            request.setdefault("ablations", []).append(value)
        elif name.endswith("column"):
            options.setdefault(f"{name}s", []).append(value)
        elif name.endswith("separator"):
            options[name] = separator_from_word(value)
        else:
            options[name] = name == "keep_spellings" or value
    return stored | {"request": request | ({"options": options} if options else {})}
