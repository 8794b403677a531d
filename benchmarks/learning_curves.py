"""F1 from no examples to many, beside rivals: python benchmarks/learning_curves.py DATA OUT [--only NAME]

DATA is as for accuracy.py, with a taxonomy.csv where a set has one. Seed 0 takes the first k training rows of
each leaf, and another seed a random k. The other training texts are the pool, and scores are on test.
OUT keeps the vectors and each finished cell, and gets a chart, curves.html. Times are CPU seconds.
"""

import json
import random
import time
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated

import few_rivals
import torch
import typer
from torch import Tensor
from vector_cache import cached_vectors

from htc_core import Settings, read_dataset
from htc_core.datasets.splits import make_splits
from htc_core.domain.documents import Document
from htc_core.domain.settings import ABLATIONS
from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.batches import encode
from htc_core.encoders.devices import choose_device
from htc_core.encoders.encoder import TextEncoder, load_encoder
from htc_core.encoders.tokens import Tokens
from htc_core.fastfit.fitting import fit
from htc_core.fastfit.logits import text_logits
from htc_core.fastfit.snapshot import Snapshot
from htc_core.model.hgclr import HGCLR
from htc_core.scoring.decoding import decode
from htc_core.scoring.metrics import f1_scores
from htc_core.scoring.tuning import starting_rule
from htc_core.storage import atomic

OURS = {
    name: ABLATIONS.get(name, ("", {}))[1]
    for name in ("quick", "no-pool", "no-spelling", "no-graph", "ancestors")
}
METHODS = (*OURS, "nearest-name", "linear-probe", "setfit")
SETFIT_STEPS = 200
Cell = dict[str, float]


class Trials:
    """On one data set."""

    def __init__(
        self, folder: Path, cache: Path, encoder: TextEncoder, settings: Settings, split: str
    ) -> None:
        tree = folder / "taxonomy.csv"
        data = read_dataset(folder / "train.jsonl", tree if tree.exists() else None)
        self.data = replace(data, given_taxonomy=data.taxonomy)
        self.unseen = read_dataset(folder / f"{split}.jsonl")
        self.cache, self.encoder, self.settings = cache, encoder, settings

    @cached_property
    def tokens(self) -> list[Tokens]:
        return self.encoder.tokenizer([document.text for document in self.unseen.documents])

    def examples(self, k: int, seed: int) -> list[Document]:
        rows, taken = list(self.data.documents), Counter[LabelPath]()
        if seed:
            random.Random(seed).shuffle(rows)
        chosen = []
        for document in rows:
            taken[document.labels[0]] += 1
            chosen += [document] * (taken[document.labels[0]] <= k)
        return chosen

    def measure(self, method: str, k: int, seed: int, setfit_steps: int = SETFIT_STEPS) -> Cell:
        settings = self.settings.replacing(**OURS.get(method, {}))
        pool = self.data if method in OURS and method != "no-pool" else None
        few = replace(self.data, documents=self.examples(k, seed))
        splits = make_splits(few, self.unseen, None, settings, pool=pool)  # so that every example trains
        model, tokenizer = HGCLR(self.encoder, splits.taxonomy, settings).eval(), self.encoder.tokenizer
        model.to(choose_device(settings.device))
        snapshot = Snapshot.of(splits, tokenizer, tokenizer([document.text for document in splits.train]))
        with cached_vectors(self.cache):
            vectors, unseen = (encode(model.encoder, texts) for texts in (snapshot.texts, self.tokens))
        start = time.process_time()
        if method in OURS:
            spelling = fit(model, snapshot, lambda: vectors)
            seconds = time.process_time() - start
            with torch.no_grad():
                logits = text_logits(model, self.tokens, unseen, model.keys(), spelling)
            rule = starting_rule(splits, settings, snapshot.vote_weight, spelling.share if spelling else 0)
            answers = decode(logits, splits.taxonomy, rule).paths
        else:
            answers = [[path] for path in self._rival(method, model, snapshot, vectors, unseen, setfit_steps)]
            seconds = time.process_time() - start
        scores = f1_scores((document.labels for document in self.unseen.documents), answers)
        return {"micro": 100 * scores.micro, "macro": 100 * scores.macro, "seconds": seconds}

    def _rival(
        self, method: str, model: HGCLR, snapshot: Snapshot, vectors: Tensor, unseen: Tensor, steps: int
    ) -> list[LabelPath]:
        if method == "setfit":
            return few_rivals.setfit(model, snapshot, self.tokens, steps)
        rival = few_rivals.nearest_name if method == "nearest-name" else few_rivals.linear_probe
        return rival(snapshot, vectors, unseen)


def applies(method: str, k: int) -> bool:
    return method in OURS or (k == 0) == (method == "nearest-name")


def show(cells: list[Cell]) -> str:
    def spread(name: str) -> str:
        values = [cell[name] for cell in cells]
        return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")

    return (
        f"{spread('micro')} / {spread('macro')}, {fmean(c['seconds'] for c in cells):.1f} s" if cells else ""
    )


def draw(results: dict[tuple[str, str], dict[int, list[Cell]]], file: Path) -> None:
    import plotly.express as px

    rows = [
        {
            "Data": name,
            "Method": method,
            "Examples a leaf": k,
            "Score": score,
            "F1": fmean(c[score] for c in cells),
        }
        for (name, method), curve in results.items()
        for k, cells in curve.items()
        for score in ("micro", "macro")
        if cells
    ]
    figure = px.line(
        rows, "Examples a leaf", "F1", color="Method", facet_col="Data", facet_row="Score", markers=True
    )
    figure.write_html(file)


def main(
    data: Path,
    out: Path,
    only: Annotated[list[str] | None, typer.Option(help="A data set's folder name. Repeat it.")] = None,
    method: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(METHODS)}. Repeat it.")] = None,
    k: Annotated[list[int] | None, typer.Option("-k", help="Examples for each leaf. Repeat it.")] = None,
    seeds: int = 1,
    split: Annotated[str, typer.Option(help="To score on: dev while tuning.")] = "test",
    setfit_steps: int = SETFIT_STEPS,
    encoder: str | None = None,
) -> None:
    """Give another OUT for another encoder, or other steps."""
    if unknown := {*(method or ())} - {*METHODS}:
        raise typer.BadParameter(f"{unknown.pop()} is none of {', '.join(METHODS)}.")
    settings, sizes = Settings(preset="quick", encoder=encoder), k or [0, 1, 4, 16]
    text_encoder, results = load_encoder(settings), dict[tuple[str, str], dict[int, list[Cell]]]()
    print(f"| Data | Method | {' | '.join(f'k = {size}' for size in sizes)} |\n|{'---|' * (len(sizes) + 2)}")
    for name in only or sorted(file.parent.name for file in data.glob("*/train.jsonl")):
        (out / name).mkdir(parents=True, exist_ok=True)
        trials = Trials(data / name, out / f"{name}.npz", text_encoder, settings, split)
        for wanted in method or METHODS:
            curve = results[name, wanted] = {size: [] for size in sizes}
            for size, seed in product(sizes, range(seeds)):
                if applies(wanted, size) and (size or not seed):
                    if not (file := out / name / f"{split}-{wanted}-{size}-{seed}.json").exists():
                        atomic.write_text(file, json.dumps(trials.measure(wanted, size, seed, setfit_steps)))
                    curve[size].append(json.loads(file.read_bytes()))
            print(f"| {name} | {wanted} | {' | '.join(map(show, curve.values()))} |", flush=True)
    draw(results, out / "curves.html")


if __name__ == "__main__":
    typer.run(main)
