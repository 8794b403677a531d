"""The accuracy table: python benchmarks/accuracy.py DATA OUT [--only NAME] [--method NAME]

DATA holds a folder for each data set, with train, dev and test as .jsonl or .jsonl.gz, and perhaps a
taxonomy.csv. OUT keeps the runs and each finished cell, so the same command goes on after a stop.
"""

import json
from pathlib import Path
from typing import Annotated

import rivals
import typer
from peaks import htc

from htc_core.runs.run import Run
from htc_core.scoring.metrics import f1_scores
from htc_core.storage import atomic

RIVALS = {"tfidf": rivals.tfidf_svm, "frozen": rivals.frozen_logistic, "hiclass": rivals.hiclass_parents}
METHODS = (*RIVALS, "quick", "standard")
Cell = dict[str, float]


def split_file(folder: Path, split: str) -> Path | None:
    return next(folder.glob(f"{split}.jsonl*"), None)


def data_flags(folder: Path) -> list[str]:
    train, dev, test = (split_file(folder, split) for split in ("train", "dev", "test"))
    trees = (f"--taxonomy={tree}" for tree in folder.glob("taxonomy.csv"))
    return [str(train), f"--dev={dev}", f"--test={test}", *trees]


def trained(folder: Path, out: Path, preset: str, flags: list[str]) -> Run:
    run = out / preset
    if not run.exists():
        peak = htc("train", *data_flags(folder), "--preset", preset, "--out", run, *flags)
        atomic.write_text(out / f"{preset}.megabytes", f"{peak:.0f}")
    elif Run(run).job.status().state != "finished":
        htc("resume", run)
    if Run(run).job.status().state != "finished":
        raise typer.Abort
    return Run(run)


def measure(folder: Path, out: Path, method: str, flags: list[str]) -> Cell:
    """Empty where the method does not apply. The rivals take their splits from the `quick` run."""
    run = trained(folder, out, "quick" if method in RIVALS else method, flags)
    if method not in RIVALS:
        status = run.job.status()
        assert status.held_out
        return status.held_out.model_dump() | {"minutes": status.seconds / 60}
    if method == "hiclass" and run.manifest.data.several_paths:
        return {}
    scores = f1_scores((document.labels for document in run.documents("test")), RIVALS[method](run))
    return {"micro_f1": scores.micro, "macro_f1": scores.macro}


def show(file: Path) -> str:
    if not file.exists():
        return "not run"
    if not (cell := json.loads(file.read_bytes())):
        return "several paths"
    notes = [f"{cell['minutes']:.1f} min"] if "minutes" in cell else []
    if (peak := file.with_suffix(".megabytes")).exists():
        notes.append(f"{float(peak.read_text()) / 1000:.1f} GB")
    return ", ".join([f"{100 * cell['micro_f1']:.1f} / {100 * cell['macro_f1']:.1f}", *notes])


def main(
    data: Path,
    out: Path,
    only: Annotated[list[str] | None, typer.Option(help="A data set's folder name. Repeat it.")] = None,
    method: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(METHODS)}. Repeat it.")] = None,
    seed: int = 0,
    max_length: int = 256,
    encoder: str | None = None,
    device: str = "auto",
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
    for name in only or folders:
        (out / name).mkdir(parents=True, exist_ok=True)
        if (record := out / name / "flags.json").exists() and json.loads(record.read_bytes()) != flags:
            raise typer.BadParameter(f"{out / name} was begun with other settings. Give another OUT.")
        atomic.write_text(record, json.dumps(flags))
        for wanted in method or METHODS:
            if not (file := out / name / f"{wanted}.json").exists():
                cell = measure(folders[name], out / name, wanted, [*flags, "--device", device])
                atomic.write_text(file, json.dumps(cell))
    print(f"| Data | {' | '.join(METHODS)} |\n|{'---|' * (len(METHODS) + 1)}")
    for name in (name for name in folders if (out / name).exists()):
        print(f"| {name} | {' | '.join(show(out / name / f'{column}.json') for column in METHODS)} |")


if __name__ == "__main__":
    typer.run(main)
