"""The fast fit: a whole model from a tree, any number of examples and a pool, without running the encoder.

It sets every weight that it uses, so the result depends on the snapshot alone, and not on its order.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from htc_core.datasets.splits import Splits
from htc_core.domain.recipe import GENERATOR_TOKENS
from htc_core.domain.taxonomy import LabelPath, Taxonomy
from htc_core.encoders.tokens import Tokenizer, Tokens
from htc_core.fastfit import prototypes
from htc_core.fastfit.logistic import PENALTY, SEVERAL_PATHS_PENALTY, Head, Tried, fit_logistic
from htc_core.fastfit.logits import votes
from htc_core.fastfit.prototypes import LabelledVectors, Pool, unit
from htc_core.fastfit.word_space import WordSpace
from htc_core.model.generator import INITIAL_BIAS
from htc_core.model.hgclr import HGCLR
from htc_core.scoring.calibration import label_matrix

_KEY_SCALE = 15.0  # a token's logit for a cosine of 1
_WORDING_EXAMPLES = 2.0  # of short texts, that a label's own words count as
_DESCRIPTION_WEIGHT = 2.8
_COMMONNESS_WEIGHT = 2.0  # against a label whose keywords fit every text
_MOST_SYNONYMS = 20

_SHORT_TEXT = 8  # tokens
_UNKNOWN_LENGTH = 16
_MOST_VOTE, _VOTE_LINE = 0.85, (-0.9, 0.95)  # the vote's share is a logistic curve in the log of the length
_SAMPLED_TEXTS, _SAMPLED_TOKENS = 1000, 30_000
_FEW_TEXTS = 20  # a mean over so many is trusted half
_USUAL_COSINE = 0.4  # of a text and its label, where no text shows it
# Well past so many examples for a label, the head starts smaller by so much, and the fit adds the rest.
_SHRINKING = {False: (16, 0.5), True: (10, 0.88)}  # with several paths, thresholds suffer from overconfidence
_POOL_SCORES = 20_000_000  # texts times labels


class Wordings(NamedTuple):
    """The different strings that stand for the labels, and which are whose."""

    tokens: list[Tokens]
    names: list[list[int]]  # for each label: its name, then its synonyms
    descriptions: list[int | None]  # its name with its description

    @classmethod
    def of(cls, taxonomy: Taxonomy, tokenizer: Tokenizer) -> "Wordings":
        strings: dict[str, int] = {}

        def place(text: str) -> int:
            return strings.setdefault(text, len(strings))

        names = [
            [*map(place, (taxonomy.plain_name(path), *taxonomy.synonyms.get(path, ())[:_MOST_SYNONYMS]))]
            for path in taxonomy
        ]
        for verdict in taxonomy.verdicts:
            if verdict.kind == "for":  # such a keyword counts as a synonym
                names[taxonomy.index(verdict.label)].append(place(verdict.phrase))
        described = [
            place(f"{taxonomy.plain_name(path)}. {text}")
            if (text := taxonomy.descriptions.get(path))
            else None
            for path in taxonomy
        ]
        return cls(tokenizer(list(strings)), names, described)

    def combined(self, vectors: Tensor, description_weight: float) -> Tensor:
        """From a unit vector for each string to one for each label. All synonyms weigh as the name."""
        names = unit(torch.stack([vectors[own[0]] + unit(vectors[own[1:]].sum(0)) for own in self.names]))
        described = [names[j] if own is None else vectors[own] for j, own in enumerate(self.descriptions)]
        return unit(names + description_weight * torch.stack(described))


@dataclass(frozen=True)
class Snapshot:
    """All that a fit goes by. Its texts are the examples, then the pool, then the wordings."""

    taxonomy: Taxonomy
    wordings: Wordings
    examples: Sequence[Tokens]
    labels: Sequence[tuple[LabelPath, ...]]  # of each example
    pool: Sequence[Tokens] = ()
    several_paths: bool = False

    @classmethod
    def of(cls, splits: Splits, tokenizer: Tokenizer, examples: Sequence[Tokens]) -> "Snapshot":
        """`examples` are the training documents' tokens."""
        wordings, labels = Wordings.of(splits.taxonomy, tokenizer), [d.labels for d in splits.train]
        return cls(splits.taxonomy, wordings, examples, labels, tokenizer(splits.pool), splits.several_paths)

    @property
    def texts(self) -> list[Tokens]:
        return [*self.examples, *self.pool, *self.wordings.tokens]

    def parts(self, vectors: Tensor) -> tuple[Tensor, ...]:
        """The rows of the examples, the pool and the wordings."""
        return vectors.split([len(self.examples), len(self.pool), len(self.wordings.tokens)])

    def with_examples(self, chosen: Sequence[int], vectors: Tensor) -> tuple["Snapshot", Tensor]:
        """Only those, in that order."""
        examples, labels = [self.examples[i] for i in chosen], [self.labels[i] for i in chosen]
        rows = [*chosen, *range(len(self.examples), len(vectors))]
        return replace(self, examples=examples, labels=labels), vectors[rows]

    def labelled(self, vectors: Tensor) -> LabelledVectors:
        """From a row for each example."""
        pairs = [(row, self.taxonomy.index(path)) for row, own in enumerate(self.labels) for path in own]
        rows, labels = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
        return LabelledVectors(vectors[rows], labels)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([min(len(text), GENERATOR_TOKENS) for text in (*self.examples, *self.pool)])

    @property
    def length(self) -> float:
        """Of the usual text, as a multiple of a short one's."""
        return max(1.0, (float(self.lengths.mean()) if len(self.lengths) else _UNKNOWN_LENGTH) / _SHORT_TEXT)

    @property
    def vote_weight(self) -> float:
        """A long text is more likely to name its label, and its vector is more of a blur."""
        return round(_MOST_VOTE / (1 + math.exp(-_VOTE_LINE[0] - _VOTE_LINE[1] * math.log(self.length))), 2)


def fast_fit(model: HGCLR, snapshot: Snapshot, vectors: Tensor) -> None:
    """`vectors` are the encoder's, for `snapshot.texts`."""
    order = sorted(
        range(len(snapshot.examples)), key=lambda i: (snapshot.examples[i].ids.tobytes(), snapshot.labels[i])
    )
    snapshot, vectors = snapshot.with_examples(order, vectors)
    start_keywords(model, snapshot)
    fit_head(model, snapshot, vectors, start_head(model, snapshot, vectors))


@torch.no_grad()
def start_keywords(model: HGCLR, snapshot: Snapshot) -> None:
    """Each label's features become its own words and its examples', and the generator looks for those."""
    model.expect_lengths(snapshot.lengths)
    if not model.settings.aligned:
        return
    ids = [text.ids[:GENERATOR_TOKENS] for text in snapshot.texts]
    space, size = WordSpace(model.encoder.word_embeddings.weight, ids), len(snapshot.examples)
    wording = snapshot.wordings.combined(space.vectors(ids[size + len(snapshot.pool) :]), _DESCRIPTION_WEIGHT)
    examples = snapshot.labelled(space.vectors(ids[:size]))
    weight = _WORDING_EXAMPLES * prototypes.trust(wording, examples) * model.settings.name_encoding
    features = unit(weight * wording + examples.sums(len(wording)) / snapshot.length).to(model.device)
    model.graphormer.start_from(features * math.sqrt(features.shape[1]) - model.name_vectors())
    model.generator.start(_KEY_SCALE)
    if sample := _sample([*snapshot.examples, *snapshot.pool]):
        commonness = votes(model, sample, model.keys()).mean(0).to(model.device)
        known = len(sample) / (len(sample) + _FEW_TEXTS)
        model.generator.bias.copy_(
            INITIAL_BIAS - _COMMONNESS_WEIGHT * known * (commonness - commonness.mean())
        )


def _sample(texts: list[Tokens]) -> list[Tokens]:
    texts = [text for text in texts if len(text)]
    step = max(1, len(texts) // _SAMPLED_TEXTS, sum(map(len, texts)) // _SAMPLED_TOKENS)
    return texts[::step]


def _centred(snapshot: Snapshot, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The examples', the pool's and the labels' vectors, and what was taken off them."""
    examples, pool, strings = snapshot.parts(unit(vectors))
    centre = (examples.sum(0) + pool.sum(0) + _FEW_TEXTS * strings.mean(0)) * prototypes.CENTRING
    centre /= len(examples) + len(pool) + _FEW_TEXTS
    wording = snapshot.wordings.combined(unit(strings - centre), prototypes.DESCRIPTION_WEIGHT)
    return examples - centre, pool - centre, wording, centre


def label_wordings(snapshot: Snapshot, vectors: Tensor) -> Tensor:
    """(labels, width): the encoder's vector for each label's name, synonyms and description together."""
    return snapshot.wordings.combined(unit(snapshot.parts(vectors)[2]), prototypes.DESCRIPTION_WEIGHT)


@torch.no_grad()
def start_head(model: HGCLR, snapshot: Snapshot, vectors: Tensor) -> Head:
    """The prototypes, as a head for the encoder's own vectors. The graph encoder says who lends."""
    taxonomy, settings = snapshot.taxonomy, model.settings
    examples, pool, wording, centre = _centred(snapshot, vectors)
    ends = taxonomy.endings((path for own in snapshot.labels for path in own), settings.seen_labels_only)
    endings = torch.zeros(len(taxonomy), dtype=torch.bool).index_fill(
        0, torch.tensor(ends, dtype=torch.long), 1
    )
    if not ends:  # a round of cross-validation can be left without examples
        endings[:] = True
    pool = pool[: _POOL_SCORES // len(taxonomy)]
    pool_votes = torch.zeros(len(pool), int(endings.sum()))
    if settings.votes and len(pool):
        keys = model.keys().only(endings.nonzero()[:, 0].tolist())
        pool_votes = votes(model, snapshot.pool[: len(pool)], keys)
    weight, bias = prototypes.fit_prototypes(
        taxonomy,
        endings,
        wording * (settings.name_encoding and not settings.flat),
        snapshot.labelled(examples),
        Pool(pool, pool_votes, snapshot.vote_weight * settings.votes, snapshot.length),
        model.graphormer.lenders(model.name_vectors()),
    )
    texts = torch.cat([examples, pool])[:: max(1, (len(examples) + len(pool)) // _SAMPLED_TEXTS)]
    usual = prototypes.SCALE * _USUAL_COSINE
    if len(texts):
        usual = float((texts @ weight.T + bias).amax(1).median())
    each = len(snapshot.labels) / max(1, len({path for own in snapshot.labels for path in own}))
    many, shrinking = _SHRINKING[snapshot.several_paths]
    scale = 1 - shrinking * each**2 / (each**2 + many**2)
    length = vectors.norm(dim=1).mean().clamp_min(1e-6)  # the same for all, as they are layer-normalised
    return Head(scale * weight / length, scale * (bias - weight @ centre - usual))


def fit_head(
    model: HGCLR, snapshot: Snapshot, vectors: Tensor, start: Head, tried: Tried = lambda *_: None
) -> None:
    """Logistic regression, penalised towards `start`: the more examples, the further it moves."""
    device, (weight, bias) = model.device, start
    if snapshot.examples:
        gold = torch.from_numpy(label_matrix(snapshot.labels, snapshot.taxonomy))
        levels = [len(path) * bool(snapshot.taxonomy.children(path)) for path in snapshot.taxonomy]
        weight, bias = fit_logistic(
            snapshot.parts(vectors)[0].to(device),
            gold.to(device),
            Head(weight.to(device), bias.to(device)),
            torch.tensor(levels).to(device),
            SEVERAL_PATHS_PENALTY if snapshot.several_paths else PENALTY,
            tried,
        )
    model.head.load_state_dict({"weight": weight, "bias": bias})
