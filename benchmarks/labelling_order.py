"""Whether the texts that a collection asks for teach it more than random ones.

python benchmarks/labelling_order.py FOLDER... [--picture F.svg], where a FOLDER holds train.jsonl, the split
to score, and perhaps taxonomy.csv. The training texts are the pile, and their gold labels are the answers.
"""

import random
import tempfile
from contextlib import nullcontext
from html import escape
from pathlib import Path

import numpy as np
import typer
from vector_cache import cached_vectors

import htc_core
from htc_core.domain.documents import Dataset
from htc_core.domain.progress import SILENT
from htc_core.domain.settings import Settings
from htc_core.files.read import read_like
from htc_core.runs.workspace import Workspace
from htc_core.scoring.metrics import f1_scores
from htc_core.services.collections import lifecycle
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.storage import atomic
from htc_core.teaching.cached_encoder import CachedEncoder
from htc_core.teaching.fitted_collection import FittedCollection
from htc_core.teaching.queues import in_order
from htc_core.ui.widgets.colours import PALETTE

ROUND, LABELS, SCORED_AT = 50, 500, range(0, 501, 100)
PILE_SHARE = 0.9  # the order has no chance in it, so each seed draws another pile
COLOURS = {"Random": "#777", "Most useful": PALETTE[0]}
Curves = dict[str, np.ndarray]  # for each order, (seeds, len(SCORED_AT))


def curve(reader: CachedEncoder, data: Dataset, scored: Dataset, seed: int, at_random: bool) -> list[float]:
    """Micro-F1 at each of `SCORED_AT`. In both orders, the held-out tenth is labelled and teaches nothing."""
    pile = random.Random(seed).sample(data.documents, int(PILE_SHARE * len(data.documents)))
    with tempfile.TemporaryDirectory() as home:
        workspace, scores = Workspace(Path(home)), []
        atomic.write_lines(file := Path(home, "pile.jsonl"), ({"text": d.text} for d in pile))
        request = lifecycle.CreateRequest(name="pile", taxonomy=data.taxonomy, texts=AddRequest(source=file))
        editor = Editor(store := lifecycle.create(request, workspace, "", SILENT), workspace, "")
        for done in range(0, LABELS + 1, ROUND):
            state = store.state()
            if done in SCORED_AT or not at_random:
                fitted = FittedCollection(reader, state)
            if done in SCORED_AT:
                answers = fitted.fit.answers([document.text for document in scored.documents])
                scores.append(100 * f1_scores([d.labels for d in scored.documents], answers).micro)
            if done < LABELS:
                ids = (
                    range(done + 1, done + ROUND + 1)
                    if at_random
                    else [t.id for t in in_order(fitted, ROUND)]
                )
                editor.label({"id": n, "labels": pile[n - 1].labels} for n in ids)
        return scores


def curves(folder: Path, split: str, seeds: int) -> Curves:
    tree, reader = folder / "taxonomy.csv", CachedEncoder(Settings(preset="quick"), None)
    data = htc_core.read_dataset(folder / "train.jsonl", tree if tree.exists() else None)
    scored = read_like(folder / f"{split}.jsonl", data.taxonomy)
    return {
        order: np.array([curve(reader, data, scored, seed, order == "Random") for seed in range(seeds)])
        for order in COLOURS
    }


def panel(name: str, found: Curves) -> str:
    """SVG, 300 by 240: each order's mean, in a band from its worst seed to its best."""
    every = np.concatenate([*found.values()])
    low, high = 2 * int(every.min() // 2), 2 * int(every.max() // 2) + 2
    xs = 36 + 240 * np.array(SCORED_AT) / LABELS

    def y(score: float) -> float:
        return 200 - 170 * (score - low) / (high - low)

    def points(scores: np.ndarray) -> list[str]:
        return [f"{x:.0f},{y(score):.1f}" for x, score in zip(xs, scores, strict=True)]

    parts = [f'<text x="156" y="18"><tspan font-weight="bold">{escape(name)}</tspan>, micro-F1</text>']
    parts += [f'<text x="{x:.0f}" y="216">{size}</text>' for x, size in zip(xs, SCORED_AT, strict=True)]
    parts.append('<text x="156" y="233">Texts labelled</text>')
    for tick in range(low, high + 1, 2):
        parts.append(
            f'<path d="M36 {y(tick):.1f}h240" stroke="#eee"/><text x="20" y="{y(tick) + 4:.1f}">{tick}</text>'
        )
    for row, (order, scores) in enumerate(found.items()):
        band, colour = " ".join(points(scores.min(0)) + points(scores.max(0))[::-1]), COLOURS[order]
        line = " ".join(points(scores.mean(0)))
        parts.append(f'<polygon points="{band}" fill="{colour}" opacity=".2"/>')
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="276" y="{194 - 16 * row}" text-anchor="end" fill="{colour}">{order}</text>')
    return "\n".join(parts)


def draw(results: dict[str, Curves], file: Path) -> None:
    panels = "".join(
        f'<svg x="{300 * place}">\n{panel(*result)}</svg>\n' for place, result in enumerate(results.items())
    )
    file.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{300 * len(results)}" height="240" '
        'font-family="sans-serif" font-size="12" text-anchor="middle">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{panels}</svg>\n',
        encoding="utf-8",
    )


def main(
    folders: list[Path],
    split: str = "test",
    seeds: int = 3,
    cache: Path | None = None,
    picture: Path | None = None,
) -> None:
    results = {}
    for folder in folders:
        with cached_vectors(cache / f"{folder.name}.npz") if cache else nullcontext():
            results[folder.name] = found = curves(folder, split, seeds)
        for order, scores in found.items():
            print(
                folder.name,
                order,
                *(f"{n}: {mean:.1f}" for n, mean in zip(SCORED_AT, scores.mean(0), strict=True)),
                sep=" | ",
            )
        leads = (found["Most useful"] - found["Random"])[:, -1]
        print(
            f"The lead at {LABELS}: {leads.mean():+.2f}; by seed:",
            *(f"{lead:+.1f}" for lead in leads),
            flush=True,
        )
    if picture:
        draw(results, picture)


if __name__ == "__main__":
    typer.run(main)
