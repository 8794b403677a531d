"""How often a gold label's top keyword lies in a span that people marked for it.

python benchmarks/rationales.py RUN FILE, where each line of FILE has `text`, `labels` and `rationale`: a
list of spans with `start`, `end` and `label`. Paths without a span are left out.
"""

from pathlib import Path
from statistics import fmean

import typer

import htc_core
from htc_core.storage.atomic import read_lines


def main(run: str, file: Path) -> None:
    model = htc_core.load(run)
    hits: dict[str, list[bool]] = {"last label": [], "whole path": []}
    chance = []
    for row in read_lines(file):
        for path in row["labels"]:
            spans = [span for span in row.get("rationale", ()) if span["label"] == path]
            (found,) = model.explain(htc_core.Document(row["text"], (tuple(path),)))
            marked = [
                any(s["start"] <= w.start and w.end <= s["end"] for s in spans) for w in found.labels[0].words
            ]
            if not spans:
                continue
            words = [row["text"][word.start : word.end] for word in found.labels[0].words]
            chance.append(
                fmean(
                    inside for inside, word in zip(marked, words, strict=True) if any(map(str.isalnum, word))
                )
            )
            # A top-level label's score includes its descendants', so it is the whole path's.
            for name, label in (("last label", found.labels[-1]), ("whole path", found.labels[0])):
                top = max(range(len(words)), key=[word.score for word in label.words].__getitem__)
                hits[name].append(label.known and marked[top])
    print(f"{len(chance):,} gold paths with spans. A word picked at random: {fmean(chance):.1%}")
    for name, outcomes in hits.items():
        print(f"The top keyword of the {name}: {fmean(outcomes):.1%}")


if __name__ == "__main__":
    typer.run(main)
