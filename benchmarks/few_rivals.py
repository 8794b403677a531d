"""What else a user with few examples would try, on the same encoder. Each returns a path for each text."""

import copy
import random
import warnings
from collections.abc import Sequence

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional as F

from htc_core.domain.taxonomy import LabelPath
from htc_core.encoders.batches import encode
from htc_core.encoders.encoder import TextEncoder
from htc_core.encoders.tokens import Tokens
from htc_core.fastfit.snapshot import Snapshot
from htc_core.model.hgclr import HGCLR

_PAIRS = 16  # in a step of SetFit; this and the rate are its library's defaults
_RATE = 2e-5


def nearest_name(snapshot: Snapshot, vectors: Tensor, unseen: Tensor) -> list[LabelPath]:
    leaves = snapshot.taxonomy.endings((), seen_only=False)
    names = snapshot.parts(vectors)[2][[snapshot.wordings.names[leaf][0] for leaf in leaves]]
    return [snapshot.taxonomy.paths[leaves[best]] for best in (unseen @ F.normalize(names).T).argmax(1)]


def linear_probe(snapshot: Snapshot, vectors: Tensor, unseen: Tensor) -> list[LabelPath]:
    classes = [snapshot.taxonomy.index(paths[0]) for paths in snapshot.labels]
    with warnings.catch_warnings(action="ignore"):  # of having as many classes as examples
        line = LogisticRegression(C=30).fit(F.normalize(vectors[: len(classes)]), classes)
    return [snapshot.taxonomy.paths[index] for index in line.predict(F.normalize(unseen))]


def setfit(model: HGCLR, snapshot: Snapshot, unseen: Sequence[Tokens], steps: int) -> list[LabelPath]:
    """SetFit's recipe (Tunstall et al., 2022): a cosine loss on pairs of examples, then the linear probe."""
    tuned, texts, draw = copy.deepcopy(model), snapshot.examples, random.Random(0)
    encoder: TextEncoder = tuned.encoder.requires_grad_(True).train()
    optimizer = torch.optim.AdamW(encoder.parameters(), _RATE)
    alike: dict[LabelPath, list[int]] = {}
    for index, paths in enumerate(snapshot.labels):
        alike.setdefault(paths[0], []).append(index)
    for step in range(steps):
        first = draw.choices(range(len(texts)), k=_PAIRS)
        second = [
            draw.choice(alike[snapshot.labels[index][0]]) if place % 2 else draw.randrange(len(texts))
            for place, index in enumerate(first)
        ]
        same = [snapshot.labels[a][0] == snapshot.labels[b][0] for a, b in zip(first, second, strict=True)]
        window = encoder.tokenizer.window([texts[index] for index in first + second], tuned.device)
        read = encoder.read(window)
        cosines = F.cosine_similarity(read[:_PAIRS], read[_PAIRS:])
        F.mse_loss(cosines, torch.tensor(same).to(cosines)).backward()
        optimizer.param_groups[0]["lr"] = _RATE * min(10 * (step + 1) / steps, (steps - step) / (0.9 * steps))
        optimizer.step()
        optimizer.zero_grad()
    return linear_probe(snapshot, encode(tuned.eval().encoder, texts), encode(tuned.encoder, unseen))
