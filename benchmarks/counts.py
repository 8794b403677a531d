"""The counts' error and their intervals' coverage over repeated draws: python benchmarks/counts.py DATA OUT

DATA is as for accuracy.py. The pile is up to 1,500 texts of a split, and each draw answers 200 of them.
The weak model has only the labels' names, and the strong one all training examples. OUT keeps the vectors
and each model's probabilities. An error is the root mean square error of a share, in points.
"""

import pickle
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.sparse import csr_array, vstack
from vector_cache import cached_vectors

from htc_core import Settings, read_dataset
from htc_core.scoring.counts.columns import Columns
from htc_core.scoring.counts.estimate import Evidence, count_groups, count_pile
from htc_core.teaching.cached_encoder import CachedEncoder
from htc_core.teaching.fitted_model import FittedModel

TEXTS, SAMPLE, POOL, GROUPS = 1500, 200, 4000, 4
COMMON = 0.02  # of the pile. A label with less is rare.
SPLIT_EVERY = 5  # draws, as a split takes longer
HEADINGS = (
    *("Data", "Model", "Exactly right", "Error: its answers", "The sample", "Ours"),
    *("Ours / the sample", "For rare labels", "Coverage", "Rare labels", "The worst label", "In groups"),
    "Splits with a false mark",
)


def predicted(folder: Path, split: str, strong: bool, vectors: Path) -> tuple[Evidence, csr_array]:
    """The pile with all its true answers, and the model's answers."""
    tree, chance = folder / "taxonomy.csv", np.random.default_rng(0)
    train = read_dataset(folder / "train.jsonl", tree if tree.exists() else None)
    unseen = read_dataset(folder / f"{split}.jsonl").documents
    pile = [unseen[row] for row in chance.permutation(len(unseen))[:TEXTS]]
    pool = [train.documents[row].text for row in chance.permutation(len(train.documents))[:POOL]]
    columns = Columns(train.taxonomy.extended(path for document in pile for path in document.labels))
    with cached_vectors(vectors):
        reader = CachedEncoder(Settings(preset="quick"), None)
        fit = FittedModel(reader, columns.taxonomy, *((train.documents, []) if strong else ([], pool)))
        decoded = list(fit.decoded([document.text for document in pile]))
    truth = columns.of_answers(document.labels for document in pile)
    probabilities = vstack([*map(columns.of_probabilities, decoded)], "csr")
    one_path = all(len(document.labels) == 1 for document in pile)
    answers = columns.of_answers(paths for some in decoded for paths in some.paths)
    return Evidence(columns, truth, probabilities, np.arange(len(pile)), SAMPLE, one_path), answers


def measure(whole: Evidence, answers: csr_array, draws: int) -> list[str]:
    chance, texts, labels = np.random.default_rng(0), len(whole.order), len(whole.columns.taxonomy)
    dense = whole.answers.toarray()[:, :labels]
    truth, results, in_groups, marked = dense.sum(0), [], [], []
    for draw in range(draws):
        order, drawn = chance.permutation(texts), np.zeros((texts, 1))
        drawn[order[:SAMPLE]] = 1
        (known := csr_array(whole.answers * drawn)).eliminate_zeros()
        found = count_pile(pile := whole._replace(answers=known, order=order))
        results.append(np.array(found[:4])[:, 0, :labels])
        if draw % SPLIT_EVERY == 0:
            split = count_groups(pile, groups := chance.integers(GROUPS, size=texts), found)
            assert split.low is not None and split.high is not None
            true = np.eye(GROUPS)[groups].T @ dense
            in_groups.append(
                ((split.low[:, :labels] <= true) & (true <= split.high[:, :labels]))[true > 0].mean()
            )
            marked.append(split.difference.any())
    ours, seen, low, high = np.array(results).transpose(1, 0, 2)
    alone, held = seen * texts / SAMPLE, ((low <= truth) & (truth <= high)).mean(0)
    common = truth >= COMMON * texts
    rare = (truth > 0) & ~common

    def error(counts: np.ndarray, which: np.ndarray) -> float:
        return 100 * np.sqrt(((counts - truth)[..., which] ** 2).mean()) / texts

    exact = (abs(answers - whole.answers).sum(1) == 0).mean()
    errors = [error(counts, common) for counts in (answers.sum(0)[:labels], alone, ours)]
    ratios = [error(ours, which) / error(alone, which) for which in (common, rare)]
    shares = held[common].mean(), held[rare].mean(), held.min(), np.mean(in_groups), np.mean(marked)
    return [f"{exact:.0%}", *(f"{x:.2f}" for x in (*errors, *ratios)), *(f"{x:.1%}" for x in shares)]


def main(
    data: Path,
    out: Path,
    only: Annotated[list[str] | None, typer.Option(help="A data set's folder name. Repeat it.")] = None,
    draws: int = 500,
    split: Annotated[str, typer.Option(help="The pile's: dev while tuning.")] = "test",
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    print(f"| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
    for name in only or ("clinc150", "products-gpc", "trec", "jobs-isco", "laptop-reviews"):
        for model in ("weak", "strong"):
            if not (file := out / f"{name}-{split}-{model}.pickle").exists():
                file.write_bytes(
                    pickle.dumps(predicted(data / name, split, model == "strong", out / f"{name}.npz"))
                )
            pile, answers = pickle.loads(file.read_bytes())
            cells = measure(pile, answers, draws)
            print(f"| {name} | {model} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
