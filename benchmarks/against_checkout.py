"""CPU time beside another version's: python benchmarks/against_checkout.py CHECKOUT FOLDER...

CHECKOUT is a clone at the other commit. On each FOLDER's data, each version trains `quick` and then
classifies the first training texts, on one thread and start-up included.
"""

import os
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import typer
from accuracy import data_flags


def cpu_seconds(checkout: Path, home: Path, *arguments: object) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, settings = used(), {"HTC_HOME": str(home), "PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "htc_core", *map(str, arguments)]
    subprocess.run(command, cwd=checkout, env=os.environ | settings, check=True, capture_output=True)
    return used() - before


def main(checkout: Path, folders: list[Path], texts: int = 4000) -> None:
    for folder in map(Path.resolve, folders):
        times = []
        for version in (checkout.resolve(), Path(__file__).resolve().parents[1]):
            with tempfile.TemporaryDirectory() as name, (folder / "train.jsonl").open("rb") as lines:
                run, source = (home := Path(name)) / "run", Path(name) / "texts.jsonl"
                source.write_bytes(b"".join(islice(lines, texts)))
                training = cpu_seconds(
                    version, home, "train", *data_flags(folder), "--preset=quick", "--out", run
                )
                predicting = cpu_seconds(version, home, "predict", run, source, "--out", home / "done.jsonl")
                times.append((training, predicting))
        for task, theirs, ours in zip(("quick", "predict"), *times, strict=True):
            print(f"{folder.name}, {task}: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} times")


if __name__ == "__main__":
    typer.run(main)
