"""The accuracy table: python benchmarks/accuracy.py DATA OUT [--only NAME] [--method NAME] [--chart F]

DATA holds a folder for each data set, with train, dev and test as .jsonl or .jsonl.gz, and perhaps a
taxonomy.csv. OUT keeps the runs and each finished cell, so the same command goes on after a stop.
The rivals need no run. fastText is not in the requirements: `pip install fasttext-wheel`.
"""

import json
import os
import time
from pathlib import Path
from typing import Annotated

import cost_chart
import rivals
import typer
from peaks import htc

from htc_core.datasets.splits import Splits
from htc_core.domain.settings import Settings
from htc_core.jobs.status import Score
from htc_core.runs.run import Run
from htc_core.scoring.intervals import HEADLINE_SCORES
from htc_core.scoring.metrics import f1_scores
from htc_core.services.train.planning import TrainRequest, plan
from htc_core.storage import atomic

RIVALS = {
    "svm": rivals.ngram_svm,
    "fasttext": rivals.fasttext_softmax,
    "frozen": rivals.frozen_logistic,
    "hiclass": rivals.hiclass_parents,
}
METHODS = (*RIVALS, "quick", "standard")
Cell = dict[str, float]


def split_file(folder: Path, split: str) -> Path | None:
    return next(folder.glob(f"{split}.jsonl*"), None)


def data_flags(folder: Path) -> list[str]:
    train, dev, test = (split_file(folder, split) for split in ("train", "dev", "test"))
    trees = (f"--taxonomy={tree}" for tree in folder.glob("taxonomy.csv"))
    return [str(train), f"--dev={dev}", f"--test={test}", *trees]


def _children_cpu_seconds() -> float:
    return (times := os.times()).children_user + times.children_system


def measure_preset(folder: Path, run: Run, flags: list[str]) -> Cell:
    """The CPU time and the memory are the whole command's, and unknown for a run that was resumed."""
    cell, before = {}, _children_cpu_seconds()
    if not run.folder.exists():
        peak = htc("train", *data_flags(folder), "--preset", run.name, "--out", run.folder, *flags)
        cell = {"cpu_seconds": _children_cpu_seconds() - before, "megabytes": peak}
    elif run.job.status().state != "finished":
        htc("resume", run.folder)
    if (status := run.job.status()).state != "finished" or not status.held_out:
        raise typer.Abort
    return status.held_out.model_dump(exclude_none=True) | cell | {"minutes": status.seconds / 60}


def splits_of(folder: Path, settings: Settings) -> Splits:
    """The very ones that a run gets, whose test split has no near-copy of a training text."""
    train, dev, test = (split_file(folder, split) for split in ("train", "dev", "test"))
    request = TrainRequest(data=train, dev=dev, test=test, taxonomy=next(folder.glob("taxonomy.csv"), None))
    return plan(request.read(), settings, None).splits


def measure_rival(method: str, splits: Splits, settings: Settings) -> Cell:
    """Empty where the method does not apply. The CPU time is that of training and predicting."""
    if method == "hiclass" and splits.several_paths:
        return {}
    before = time.process_time()
    answers = RIVALS[method](splits, settings)
    seconds = time.process_time() - before
    gold = splits.taxonomy.golds_for((document.labels for document in splits.test), answers)
    return Score.of(f1_scores(gold, answers)).model_dump() | {"cpu_seconds": seconds}


def show(file: Path) -> str:
    """Micro-F1 / macro-F1 / exact paths, and the cost."""
    if not file.exists():
        return "not run"
    if not (cell := json.loads(file.read_bytes())):
        return "several paths"
    parts = [" / ".join(f"{100 * cell[name]:.1f}" for name in HEADLINE_SCORES if name in cell)]
    if "cpu_seconds" in cell:
        parts.append(f"{cell['cpu_seconds']:.0f} s")
    if "megabytes" in cell:
        parts.append(f"{cell['megabytes'] / 1000:.1f} GB")
    return ", ".join(parts)


def main(
    data: Path,
    out: Path,
    only: Annotated[list[str] | None, typer.Option(help="A data set's folder name. Repeat it.")] = None,
    method: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(METHODS)}. Repeat it.")] = None,
    seed: int = 0,
    max_length: int = 256,
    encoder: str | None = None,
    device: str = "auto",
    chart: Annotated[Path | None, typer.Option(help="Draw accuracy against CPU time into this SVG.")] = None,
) -> None:
    folders = {path.name: path for path in sorted(data.iterdir()) if split_file(path, "train")}
    if unknown := {*(only or ())} - {*folders} | {*(method or ())} - {*METHODS}:
        raise typer.BadParameter(f"{unknown.pop()} is none of {', '.join([*folders, *METHODS])}.")
    flags = [
        "--seed",
        str(seed),
        "--max-length",
        str(max_length),
        *(["--encoder", encoder] if encoder else []),
    ]
    settings = Settings(preset="quick", seed=seed, max_length=max_length, encoder=encoder)
    for name in only or folders:
        (out / name).mkdir(parents=True, exist_ok=True)
        if (record := out / name / "flags.json").exists() and json.loads(record.read_bytes()) != flags:
            raise typer.BadParameter(f"{out / name} was begun with other settings. Give another OUT.")
        atomic.write_text(record, json.dumps(flags))
        splits = None
        for wanted in method or METHODS:
            if (file := out / name / f"{wanted}.json").exists():
                continue
            if wanted in RIVALS:
                splits = splits or splits_of(folders[name], settings)
                cell = measure_rival(wanted, splits, settings)
            else:
                cell = measure_preset(folders[name], Run(out / name / wanted), [*flags, "--device", device])
            atomic.write_text(file, json.dumps(cell))
    if chart:
        cost_chart.draw(out, chart)
    print(f"| Data | {' | '.join(METHODS)} |\n|{'---|' * (len(METHODS) + 1)}")
    for name in (name for name in folders if (out / name).exists()):
        print(f"| {name} | {' | '.join(show(out / name / f'{column}.json') for column in METHODS)} |")


if __name__ == "__main__":
    typer.run(main)
