"""How many labels that were swapped on purpose head the suspect queue.

python benchmarks/label_noise.py FOLDER..., where a FOLDER holds train.jsonl and perhaps taxonomy.csv.
"""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

import typer

from htc_core import Document, Taxonomy, read_dataset
from htc_core.collection.arrivals import Arrival, add_texts
from htc_core.domain.progress import SILENT
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import lifecycle
from htc_core.services.collections.fast_fit import fit_now
from htc_core.teaching.queues import Queue, deal


def with_swaps(
    documents: list[Document], tree: Taxonomy, share: float, chance: random.Random
) -> list[Document]:
    """In that share of them, the first path gives way to a sibling, if it has one."""
    noisy = list(documents)
    for index in sorted(chance.sample(range(len(noisy)), round(share * len(noisy)))):
        first, *others = labels = noisy[index].labels
        if siblings := [path for path in tree.children(first[:-1]) if path not in labels]:
            noisy[index] = replace(noisy[index], labels=(chance.choice(siblings), *others))
    return noisy


def measure(folder: Path, examples: int, share: float, top: int, seed: int) -> str:
    data, chance = (
        read_dataset(folder / "train.jsonl", next(folder.glob("taxonomy.csv"), None)),
        random.Random(seed),
    )
    true = chance.sample(data.documents, examples) if examples else data.documents
    noisy = with_swaps(true, data.taxonomy, share, chance)
    top = min(top, sum(one != other for one, other in zip(true, noisy, strict=True)))
    with tempfile.TemporaryDirectory() as home:
        request = lifecycle.CreateRequest(name="noisy", taxonomy=data.taxonomy)
        store = lifecycle.create(request, Workspace(Path(home)), "")
        with store.changing("") as change:
            ids = change.tree.ids
            arrivals = [
                Arrival(0, d.text, tuple(ids[path] for path in d.labels), split="train") for d in noisy
            ]
            add_texts(change, folder.name, arrivals)
        cards = deal(fit_now(store, "auto", SILENT), Queue("suspects"), top)
    found = [card for card in cards if true[card.text.id - 1] != noisy[card.text.id - 1]]
    mended = sum({*c.suggestion.paths} == {*true[c.text.id - 1].labels} for c in found if c.suggestion)
    return f"{len(found)} of the top {top} were swapped; for {mended}, the suggestion is the true label."


def main(folders: list[Path], examples: int = 0, share: float = 0.05, top: int = 200, seed: int = 1) -> None:
    """--examples takes a sample of the training texts. The top is never more than the number of swaps."""
    for folder in folders:
        print(f"{folder.name}: {measure(folder, examples, share, top, seed)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
