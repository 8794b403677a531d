"""What `quick` costs, in passes of its encoder: python benchmarks/quick_cost.py FOLDER [--dtype fp32]

FOLDER is one data set, as for accuracy.py. The job is `htc train`, from start-up to its last result. A pass
is transformers in fp32 over the texts of all three splits, in batches of like length, once it is loaded.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
import transformers
import typer
from accuracy import data_flags

from htc_core.runs.run import Run

BATCH = 32


@torch.no_grad()
def pass_seconds(run: Run) -> float:
    settings = run.manifest.settings
    tokenizer = transformers.AutoTokenizer.from_pretrained(settings.encoder)
    model = transformers.AutoModel.from_pretrained(settings.encoder, dtype="float32")
    texts = sorted((d.text for split in run.splits().by_name().values() for d in split), key=len)
    start = time.perf_counter()
    for first in range(0, len(texts), BATCH):
        some = texts[first : first + BATCH]
        model(
            **tokenizer(
                some, padding=True, truncation=True, max_length=settings.max_length, return_tensors="pt"
            )
        )
    return time.perf_counter() - start


def main(folder: Path, dtype: str = "auto") -> None:
    with tempfile.TemporaryDirectory() as out:
        os.environ["HTC_HOME"] = out  # or the job may wait in a queue, on the clock
        run = Run(Path(out) / "quick")
        flags = [*data_flags(folder), "--preset=quick", f"--out={run.folder}", f"--dtype={dtype}"]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "htc_core", "train", *flags, "--device=cpu"], check=True)
        job, one = time.perf_counter() - start, pass_seconds(run)
        print(f"{run.job.status().device}: {job:.0f} s, which is {job / one:.2f} passes of {one:.0f} s")
        print(run.job.status().held_out)


if __name__ == "__main__":
    typer.run(main)
