"""Training on a very large tree: python benchmarks/scale.py OUT [--taxonomy F | --labels 20000]

It trains `standard` for one short epoch on made-up documents, so the run says nothing about accuracy. It then
times joint steps at the default length, and leaves the run in OUT, to be opened in the dashboard.
"""

import random
import time
from pathlib import Path

import typer
from peaks import alone, htc, peak_megabytes

from htc_core.domain.documents import Document
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.files.read import read_dataset
from htc_core.runs.run import Run
from htc_core.storage import atomic

WORDS = ["garden", "motor", "paper", "winter", "silver", "kitchen", "river", "music", "office", "stone"]
STEPS = 3


def made_up_tree(size: int) -> Taxonomy:
    """Ten children for each label, level by level."""
    paths: list[LabelPath] = [()]
    for number in range(size):
        paths.append((*paths[number // len(WORDS)], f"{WORDS[number % len(WORDS)]} {number}"))
    return Taxonomy(paths[1:])


def documents(taxonomy: Taxonomy, count: int, words: int) -> list[Document]:
    """For 40 labels: their names among filler."""
    generator = random.Random(0)
    paths = generator.choices(generator.sample(taxonomy.paths, 40), k=count)
    return [Document(" ".join([*path, *generator.choices(WORDS, k=words)]), (path,)) for path in paths]


def joint_step(folder: Path, device: str) -> tuple[float, float]:
    """Seconds, and peak megabytes, with every text filling the window."""
    from htc_core.inference.model_files import load_model
    from htc_core.training.checkpoints import Checkpoint
    from htc_core.training.examples import Examples
    from htc_core.training.fine_tuning import FineTuner
    from htc_core.training.process_group import assemble

    run = Run(folder)
    model = load_model(run)
    examples = Examples(documents(run.taxonomy, 200, 256), run.taxonomy, model.encoder.tokenizer)
    with assemble(device) as team:
        stepper = FineTuner(model.to(team.device), examples, team, Checkpoint("joint", 0))
        stepper.advance(1).cpu()
        start = time.perf_counter()
        stepper.advance(STEPS).cpu()
    return (time.perf_counter() - start) / STEPS, peak_megabytes()


def main(out: Path, taxonomy: Path | None = None, labels: int = 20_000, device: str = "auto") -> None:
    tree = read_dataset(None, taxonomy).taxonomy if taxonomy else made_up_tree(labels)
    out.mkdir(parents=True, exist_ok=True)
    data, paths, run = out / "documents.jsonl", out / "tree.json", out / f"labels-{len(tree)}"
    atomic.write_lines(data, (document.to_json() for document in documents(tree, 300, 8)))
    atomic.write_lines(paths, [[list(path) for path in tree]])
    flags = ["--epochs", 1, "--dev-share", 0.15, "--device", device]  # so few would else not be fine-tuned
    peak = htc("train", data, "--taxonomy", paths, "--out", run, *flags)
    print(
        f"{len(Run(run).taxonomy):,} labels: "
        f"the job took {Run(run).job.status().seconds:.0f} s and {peak:.0f} MB"
    )
    seconds, peak = alone(joint_step, run, device)
    print(f"A joint step of 16 texts of 256 tokens takes {seconds:.1f} s and {peak:.0f} MB")


if __name__ == "__main__":
    typer.run(main)
