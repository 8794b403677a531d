"""What earlier releases stored, in today's form. It is upgraded as it is read, and never rewritten.

A new format raises `FORMAT_VERSION`, and adds a step from the one before it to `_MANIFEST_STEPS`.
"""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from htc_core.datasets.fingerprints import fingerprint
from htc_core.domain.errors import UserError
from htc_core.domain.read_options import separator_from_word
from htc_core.runs import layout
from htc_core.runs.records import Decision, Lineage, Manifest
from htc_core.storage import atomic

FORMAT_VERSION = 3

Stored = dict[str, Any]


def refuse_newer(stored: Stored, name: str) -> None:
    if stored["format_version"] > FORMAT_VERSION:
        raise UserError(
            f"The run {name!r} has format {stored['format_version']}, newer than this release's "
            f"{FORMAT_VERSION}. Upgrade HTC Lens to open it."
        )


def read_manifest(stored: Stored, folder: Path) -> Manifest:
    for version in range(stored["format_version"], FORMAT_VERSION):
        stored = _MANIFEST_STEPS[version](stored, folder) | {"format_version": version + 1}
    return Manifest.model_validate(stored)


def _manifest_in(folder: Path) -> Manifest:
    return read_manifest(json.loads((folder / layout.MANIFEST).read_bytes()), folder)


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
    stored["settings"] |= {"message_only": False, "spelling": False}  # so that it answers exactly as it did
    return upgrade_settings(stored)


_MANIFEST_STEPS: dict[int, Callable[[Stored, Path], Stored]] = {1: _manifest_from_1, 2: _manifest_from_2}


def upgrade_settings(stored: Stored) -> Stored:
    """Of a run or a pre-training. Format 2 has `raw_scores`, on which no prediction depended."""
    return stored | {"settings": {name: v for name, v in stored["settings"].items() if name != "raw_scores"}}


def _model_id(run_id: str, epoch: int) -> str:
    """Before format 3, a model was known by its run and its epoch."""
    return hashlib.sha256(f"{run_id} {epoch}".encode()).hexdigest()[:12]


def upgrade_card(stored: Stored, run_id: Callable[[], str]) -> Stored:
    """Format 1's curve lacks the expected number of right answers, for which their count stands in."""
    if "stops" not in (rule := stored["rule"]):
        earlier = {"child_weight": rule.get("child_weight", 0)} | (rule.get("calibration") or {})
        stored = stored | {"rule": rule | {"calibration": None, "earlier": earlier}}
    if "id" in stored:
        return stored
    curve = [[*point, point[2]][:4] for point in stored["precision_curve"]]
    return stored | {"id": _model_id(run_id(), stored["epoch"]), "precision_curve": curve}


def read_lineage(folder: Path, manifest: Manifest) -> Lineage | None:
    """Format 1 stored only where the parent lay. The run there now is the parent if it is the older one."""
    if manifest.started_from is None:
        return None
    if (file := folder / layout.LINEAGE).exists():
        return Lineage.model_validate_json(file.read_bytes())
    place = Path(manifest.started_from)
    lineage = Lineage(parent=place.name, parent_id="", carried=[], added=[], dropped=[], learned=[])
    with suppress(OSError, ValueError, KeyError):  # it is gone, or damaged
        if (parent := _manifest_in(place)).created < manifest.created:
            learned = {
                fingerprint(row["text"]) for row in atomic.read_lines(place / layout.split_file("train"))
            }
            above = read_lineage(place, parent)
            lineage.parent_id, lineage.learned = (
                parent.id,
                sorted(learned.union(above.learned if above else ())),
            )
    return lineage


def read_decisions(folder: Path) -> dict[int, Decision]:
    """By line in the training split. Before format 3, a review kept them in the run."""
    if not (file := folder / layout.DECISIONS).exists():
        return {}
    stored = json.loads(file.read_bytes()).get("decisions", {})
    return {int(line): Decision.model_validate(decision) for line, decision in stored.items()}


def upgrade_order(stored: Stored, folder: Path) -> Stored:
    """Before format 3, a task's folder was named for its model's epoch."""
    if found := re.fullmatch(r"[a-z]+-epoch(\d+)-[0-9a-f]+", folder.name):
        stored |= {"model": _model_id(_manifest_in(folder.parents[1]).id, int(found[1]))}
    return _order_from_1(stored) if "arguments" in stored else stored


def _order_from_1(stored: Stored) -> Stored:
    """It has a command's arguments in place of a request."""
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
