"""How well proposed labels match a data set's own, beside BERTopic on the same vectors.

python benchmarks/proposals.py FOLDER... [--split dev] [--bertopic] [--vectors DIR], where a FOLDER holds the
split as JSON Lines. Its labels are used only to score. BERTopic is not among the project's dependencies.
"""

import json
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import typer
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix
from vector_cache import cached_vectors

from htc_core.collection.store import Store
from htc_core.domain.progress import no_tick
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.runs.workspace import Workspace
from htc_core.services.collections import growing, lifecycle
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.storage import atomic
from htc_core.teaching.cached_encoder import CachedEncoder

FIRST, NOISE = 10, 0.3  # proposals that are judged; the length of the noise on a made-up text's direction


@contextmanager
def collection_of(texts: Sequence[str], taxonomy: Taxonomy | None = None) -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as home:
        atomic.write_lines(file := Path(home, "pile.jsonl"), ({"text": text} for text in texts))
        request = lifecycle.CreateRequest(name="pile", taxonomy=taxonomy, texts=AddRequest(source=file))
        yield lifecycle.create(request, Workspace(Path(home)), "")


def scores(groups: Sequence[int], gold: Sequence[LabelPath]) -> str:
    """Purity stands beside the match, since one group of all texts matches the largest leaf."""
    table = contingency_matrix([*map(repr, gold)], groups)
    right = table[linear_sum_assignment(table, maximize=True)].sum() / len(gold)
    purity = table.max(0).sum() / len(gold)
    return f"{right:.1%} in the right group, purity {purity:.1%}, {table.shape[1]} groups"


def whole_tree(reader: CachedEncoder, texts: Sequence[str], gold: Sequence[LabelPath]) -> str:
    with collection_of(texts) as store:
        began = time.process_time()
        found = growing.proposals(store, reader, None, no_tick)
    places = {number: place for place, proposal in enumerate(found) for number in proposal.ids}
    return f"{scores([places[n + 1] for n in range(len(texts))], gold)}, {time.process_time() - began:.0f} s"


def missing_leaves(reader: CachedEncoder, texts: Sequence[str], gold: Sequence[LabelPath], first: int) -> str:
    """The tree has names alone, and lacks every third leaf from the `first`."""
    leaves = sorted(set(gold))
    missing, parents = set(leaves[first::3]), dict[LabelPath, bool]()
    with collection_of(texts, Taxonomy(set(leaves) - missing)) as store:
        for proposal in growing.proposals(store, reader, FIRST, no_tick):
            ((leaf, size),) = Counter(gold[number - 1] for number in proposal.ids).most_common(1)
            if leaf in missing and size > len(proposal.ids) / 2:
                parents.setdefault(leaf, proposal.path[:-1] == leaf[:-1])
    return f"{len(parents)} of {FIRST} ({sum(parents.values())} under the right parent)"


def rival(reader: CachedEncoder, texts: list[str], gold: Sequence[LabelPath]) -> str:
    """As it comes, with its outliers then assigned."""
    from bertopic import BERTopic  # type: ignore[import-not-found]

    vectors, began = reader.directions(texts, ()).numpy(), time.process_time()
    np.random.seed(0)
    topics, _ = (model := BERTopic()).fit_transform(texts, vectors)
    topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return f"{scores(topics, gold)}, {time.process_time() - began:.0f} s"


def large_pile(reader: CachedEncoder, texts: list[str], size: int) -> str:
    """Each text comes many times, with a made-up word and a noisy vector, so that none need be encoded."""
    chance, directions = np.random.default_rng(0), reader.directions(texts, ()).numpy()
    words = ("".join(letters) for letters in chance.choice(list("abcdefghijklmnopqrstuvwxyz"), (size, 6)))
    pile = [f"{texts[number % len(texts)]} {word}" for number, word in enumerate(words)]
    rows, real = {text: number % len(texts) for number, text in enumerate(pile)}, reader.vectors

    def made_up(tokens: Sequence, tick: object = None) -> torch.Tensor:
        if tokens[0].text not in rows:
            return real(tokens)
        near = directions[[rows[text.text] for text in tokens]]
        return torch.from_numpy(
            near + chance.standard_normal(near.shape, np.float32) * (NOISE / near.shape[1] ** 0.5)
        )

    with collection_of(pile) as store, mock.patch.object(reader, "vectors", made_up):
        began = time.process_time()
        found = growing.proposals(store, reader, None, no_tick)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{len(found)} labels in {time.process_time() - began:.0f} s, with a peak of {peak:.1f} GB"


def main(
    folders: list[Path],
    split: str = "dev",
    bertopic: bool = False,
    large: int = 0,
    vectors: Path | None = None,
) -> None:
    reader = CachedEncoder(Settings(preset="quick", device="cpu"), None)
    for folder in folders:
        rows = [*map(json.loads, (folder / f"{split}.jsonl").read_text(encoding="utf-8").splitlines())]
        texts, gold = [row["text"] for row in rows], [tuple(row["labels"][0]) for row in rows]
        with cached_vectors(vectors / f"{folder.name}.npz") if vectors else nullcontext():
            if large:
                print(f"{folder.name}, {large:,} texts: {large_pile(reader, texts, large)}")
            elif bertopic:
                print(f"{folder.name}, BERTopic: {rival(reader, texts, gold)}", flush=True)
            else:
                print(f"{folder.name}, a whole tree: {whole_tree(reader, texts, gold)}")
                found = (missing_leaves(reader, texts, gold, first) for first in range(3))
                print(f"{folder.name}, missing leaves: {'; '.join(found)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
