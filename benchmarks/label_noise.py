"""How many labels that were swapped on purpose head the review queue.

python benchmarks/label_noise.py FOLDER, where FOLDER holds single-path train.jsonl and dev.jsonl.
"""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

import typer

import htc_core


def main(folder: Path, share: float = 0.05, top: int = 200, seed: int = 0) -> None:
    data, generator = htc_core.read_dataset(folder / "train.jsonl"), random.Random(seed)
    documents = list(data.documents)
    swapped = set(generator.sample(range(len(documents)), round(share * len(documents))))
    for index in sorted(swapped):
        (path,) = documents[index].labels
        siblings = [other for other in data.taxonomy.children(path[:-1]) if other != path]
        documents[index] = replace(documents[index], labels=(generator.choice(siblings),))
    with tempfile.TemporaryDirectory() as out:
        settings = htc_core.Settings(preset="quick", seed=seed)
        model = htc_core.train(
            replace(data, documents=documents), settings, dev=folder / "dev.jsonl", out=out
        )
        suspects = model.review().suspects[:top]
    found = [suspect for suspect in suspects if suspect.document - 1 in swapped]
    mended = sum(suspect.suggestion == data.documents[suspect.document - 1].labels for suspect in found)
    print(
        f"{len(found)} of the top {len(suspects)} were swapped; for {mended}, "
        "the suggestion is the true label."
    )


if __name__ == "__main__":
    typer.run(main)
