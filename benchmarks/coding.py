"""Full codes, and the coding index: python benchmarks/coding.py TEST RUN... [--svm] [--phrases N]

Each run codes every text of the labelled file TEST, so runs with and without an index can be compared.
--svm adds the first run's baseline, with its cut-off chosen on TEST itself. --phrases times the first run
with an index of so many made-up phrases.
"""

import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import typer

import htc_core
from htc_core.cli.terminal import print_table
from htc_core.datasets.coding_index import CodingIndex, IndexEntry
from htc_core.domain.documents import Document
from htc_core.evaluation.baseline import endings, svm_margins
from htc_core.evaluation.ngram_features import ngram_features
from htc_core.files.read import read_like
from htc_core.runs import layout
from htc_core.runs.run import Run
from htc_core.storage import atomic

PRECISION = 0.95


def _coded(right: list[bool], texts: int) -> str:
    return f"{len(right) / texts:.1%} coded, {fmean(right):.1%} right" if right else "Out of reach"


def run_row(model: htc_core.Model, documents: list[Document]) -> list[str]:
    def outcomes(**choice: Any) -> list[tuple[htc_core.Prediction, bool]]:
        found = model.predict([document.text for document in documents], **choice)
        return [(one, set(one.labels) == set(d.labels)) for one, d in zip(found, documents, strict=True)]

    whole = outcomes()
    row = [str(model.folder), f"{fmean(right for _, right in whole):.1%}"]
    row.append(f"{fmean(one.source == 'index' for one, _ in whole):.1%}")
    for kind in ("overall_precision", "precision"):
        found = outcomes(**{kind: PRECISION, "min_depth": "leaf"})
        row.append(_coded([right for one, right in found if one.paths], len(documents)))
    return row


def svm_row(run: Run, documents: list[Document]) -> list[str]:
    """Its leaves, by their lead over the next path, for as long as they reach the precision together."""
    train = run.documents("train")
    features, unseen = ngram_features([d.text for d in train], [d.text for d in documents])
    paths, gold = endings(train)
    margins = svm_margins(features, gold, unseen)
    best, lead = margins.argmax(1), np.diff(np.sort(margins)[:, -2:])[:, 0]
    right = np.array([(paths[label],) == d.labels for label, d in zip(best, documents, strict=True)])
    kept = right[[row for row in np.argsort(-lead) if not run.taxonomy.children(paths[best[row]])]]
    sizes = 1 + np.flatnonzero(kept.cumsum() >= PRECISION * np.arange(1, len(kept) + 1))
    return ["SVM", f"{right.mean():.1%}", "", _coded(kept[: sizes.max(initial=0)].tolist(), len(right)), ""]


def index_cost(model: htc_core.Model, texts: list[str], phrases: int) -> str:
    """In CPU time, beside predicting alone. Loading the model, which takes longer still, is left out."""
    words, chance = " ".join(texts).split(), random.Random(0)
    made_up = (f"{' '.join(chance.choices(words, k=3))} n{number}" for number in range(phrases))
    index = CodingIndex.of(IndexEntry(phrase, chance.choice(model.taxonomy.paths)) for phrase in made_up)
    began = time.process_time()
    found = model.predict(texts, keywords=True)
    predicting = time.process_time() - began
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(model.folder / layout.MANIFEST, folder)
        (run := Run(Path(folder))).manifest.data.index = phrases
        (run.folder / layout.SPLITS).mkdir()
        atomic.write_text(run.folder / layout.INDEX, atomic.json_line(index.to_json()))
        began = time.process_time()
        size, loaded = len(run.index), time.process_time()
        for prediction in found:
            run.index.overruling(prediction, model.taxonomy)
        matching = time.process_time() - loaded
    return (
        f"Predicting {len(texts):,} texts takes {predicting:.2f} s. An index of {size:,} phrases adds "
        f"{loaded - began:.3f} s to load, and {matching:.3f} s to match."
    )


def main(test: Path, runs: list[str], svm: bool = False, phrases: int = 0) -> None:
    models = [htc_core.load(run) for run in runs]
    documents = read_like(test, models[0].taxonomy).documents
    rows = [run_row(model, documents) for model in models]
    if svm:
        rows.append(svm_row(Run(models[0].folder), documents))
    print_table([["Run", "Exactly right", "By the index", "Leaves, overall 95%", "Leaves, each 95%"], *rows])
    if phrases:
        print(index_cost(models[0], [document.text for document in documents], phrases))


if __name__ == "__main__":
    typer.run(main)
