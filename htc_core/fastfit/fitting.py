"""The fast fit: a whole model from a tree, any number of examples and a pool, without running the encoder.

It sets every weight that it uses, so the result depends on the snapshot alone, and not on its order.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from htc_core.domain.recipe import GENERATOR_TOKENS
from htc_core.encoders.tokens import Tokens
from htc_core.fastfit import prototypes
from htc_core.fastfit.logistic import PENALTY, SEVERAL_PATHS_PENALTY, Head, Tried, fit_logistic
from htc_core.fastfit.logits import votes
from htc_core.fastfit.prototypes import Pool, unit
from htc_core.fastfit.snapshot import Snapshot
from htc_core.fastfit.spelling import Spelling
from htc_core.fastfit.spelling_fit import SpellingFit, spelling_share
from htc_core.fastfit.word_space import WordSpace
from htc_core.model.generator import INITIAL_BIAS
from htc_core.model.hgclr import HGCLR
from htc_core.scoring.calibration import label_matrix

_KEY_SCALE = 15.0  # a token's logit for a cosine of 1
_WORDING_EXAMPLES = 2.0  # of short texts, that a label's own words count as
_DESCRIPTION_WEIGHT = 2.8
_COMMONNESS_WEIGHT = 2.0  # against a label whose keywords fit every text
_SAMPLED_TEXTS, _SAMPLED_TOKENS = 1000, 30_000
_SAMPLED_SCORES = 20_000_000  # tokens times labels
_FEW_TEXTS = 20  # a mean over so many is trusted half
_USUAL_COSINE = 0.4  # of a text and its label, where no text shows it
# Well past so many examples for a label, the head starts smaller by so much, and the fit adds the rest.
_SHRINKING = {False: (16, 0.5), True: (10, 0.88)}  # with several paths, thresholds suffer from overconfidence
# In a larger tree the head's fit takes the labels with examples, and fills up with those that fit them best.
_LARGE_TREE, _FITTED_LABELS = 2000, 1500
_POOL_SCORES = 20_000_000  # texts times labels


def fit(
    model: HGCLR,
    snapshot: Snapshot,
    encode: Callable[[], Tensor],
    refine: Callable[[], None] = lambda: None,
    tried: Tried = lambda *_: None,
) -> Spelling | None:
    """The keywords are fitted first, and then spelling and the head. Spelling is no part of the network.

    `encode` gives the encoder's vectors for `snapshot.texts`, which only the head needs. `refine` may improve
    on the keywords before that, and the head starts from any of its rows that `refine` sets.
    """
    examples, labels = snapshot.examples, snapshot.labels
    snapshot, rows = snapshot.with_examples(
        sorted(range(len(examples)), key=lambda i: (examples[i].ids.tobytes(), examples[i].text, labels[i]))
    )
    _start_keywords(model, snapshot)
    torch.nn.init.zeros_(model.head.weight)
    refine()
    vectors = encode()[rows]
    endings, spelling = _endings(model, snapshot), None
    if model.settings.reads_spelling:
        share = spelling_share(snapshot, model.encoder.tokenizer)
        spelling = SpellingFit(
            snapshot, endings.numpy(), share, lambda done: tried(done / 2, torch.zeros(()))
        )
    fresh, given = _prototypes(model, snapshot, vectors, endings, spelling)
    weight, bias = model.head.weight.detach().cpu(), model.head.bias.detach().cpu()
    carried = weight.any(1)
    start = Head(weight.where(carried[:, None], fresh.weight), bias.where(carried, fresh.bias))
    _fit_head(model, snapshot, vectors, start, lambda done, loss: tried((1 + done) / 2, loss))
    shares, columns = given.max(1)
    return spelling.finished(endings.nonzero()[columns, 0].numpy(), shares.numpy()) if spelling else None


def _endings(model: HGCLR, snapshot: Snapshot) -> Tensor:
    """(labels,), true where a path may end. A round of cross-validation can be left without any."""
    paths, tree = (path for paths in snapshot.labels for path in paths), snapshot.taxonomy
    ends = tree.endings(paths, model.settings.seen_labels_only) or range(len(tree))
    return torch.zeros(len(tree), dtype=torch.bool).index_fill(0, torch.tensor(ends), 1)


@torch.no_grad()
def _start_keywords(model: HGCLR, snapshot: Snapshot) -> None:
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
    if sample := _sample([*snapshot.examples, *snapshot.pool], len(wording)):
        commonness = votes(model, sample, model.keys()).mean(0).to(model.device)
        known = len(sample) / (len(sample) + _FEW_TEXTS)
        model.generator.bias.copy_(
            INITIAL_BIAS - _COMMONNESS_WEIGHT * known * (commonness - commonness.mean())
        )


def _sample(texts: list[Tokens], labels: int) -> list[Tokens]:
    texts = [text for text in texts if len(text)]
    tokens = min(_SAMPLED_TOKENS, _SAMPLED_SCORES // labels)
    step = max(1, len(texts) // _SAMPLED_TEXTS, sum(map(len, texts)) // tokens)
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
def _prototypes(
    model: HGCLR, snapshot: Snapshot, vectors: Tensor, endings: Tensor, spelling: SpellingFit | None
) -> tuple[Head, Tensor]:
    """The prototypes, as a head for the encoder's own vectors. The graph encoder says who lends.

    With it comes how the pool was shared, as (texts, endings).
    """
    taxonomy, settings = snapshot.taxonomy, model.settings
    examples, pool, wording, centre = _centred(snapshot, vectors)
    pool = pool[: _POOL_SCORES // len(taxonomy)]
    pool_votes = torch.zeros(len(pool), int(endings.sum()))
    if settings.votes and len(pool):
        keys = model.keys().only(endings.nonzero()[:, 0].tolist())
        pool_votes = votes(model, snapshot.pool[: len(pool)], keys)
    spelled = torch.from_numpy(spelling.pool_logits(len(pool))) if spelling else pool_votes
    vote_weight, spelling_weight = snapshot.vote_weight * settings.votes, spelling.share if spelling else 0
    (weight, bias), given = prototypes.fit_prototypes(
        taxonomy,
        endings,
        wording * (settings.name_encoding and not settings.flat),
        snapshot.labelled(examples),
        Pool(pool, pool_votes, vote_weight, spelled, spelling_weight, snapshot.length),
        model.lenders(),
    )
    texts = torch.cat([examples, pool])[:: max(1, (len(examples) + len(pool)) // _SAMPLED_TEXTS)]
    usual = prototypes.SCALE * _USUAL_COSINE
    if len(texts):
        usual = float((texts @ weight.T + bias).amax(1).median())
    each = len(snapshot.labels) / max(1, len({path for paths in snapshot.labels for path in paths}))
    many, shrinking = _SHRINKING[snapshot.several_paths]
    scale = 1 - shrinking * each**2 / (each**2 + many**2)
    length = vectors.norm(dim=1).mean().clamp_min(1e-6)  # the same for all, as they are layer-normalised
    return Head(scale * weight / length, scale * (bias - weight @ centre - usual)), given


def _fit_head(model: HGCLR, snapshot: Snapshot, vectors: Tensor, start: Head, tried: Tried) -> None:
    """Logistic regression, penalised towards `start`: the more examples, the further it moves."""
    device, (weight, bias), tree = model.device, start, snapshot.taxonomy
    if snapshot.examples:
        gold, examples = torch.from_numpy(label_matrix(snapshot.labels, tree)), snapshot.parts(vectors)[0]
        levels = torch.tensor([len(path) * bool(tree.children(path)) for path in tree])
        rows = _labels_to_fit(examples, gold, start)
        fitted = fit_logistic(
            examples.to(device),
            gold[:, rows].to(device),
            Head(weight[rows].to(device), bias[rows].to(device)),
            levels[rows].to(device),
            SEVERAL_PATHS_PENALTY if snapshot.several_paths else PENALTY,
            tried,
        )
        moved = (fitted.weight.cpu() - weight[rows]) @ examples.mean(0) + fitted.bias.cpu() - bias[rows]
        for level in levels[rows].unique():  # the others move with their level
            bias = bias + (levels == level) * moved[levels[rows] == level].median()
        weight[rows], bias[rows] = fitted.weight.cpu(), fitted.bias.cpu()
    model.head.load_state_dict({"weight": weight, "bias": bias})


def _labels_to_fit(examples: Tensor, gold: Tensor, start: Head) -> Tensor:
    if gold.shape[1] <= _LARGE_TREE:
        return torch.arange(gold.shape[1])
    sample, seen = examples[:: max(1, len(examples) // _SAMPLED_TEXTS)], gold.any(0)
    wrong = (sample @ start.weight.T + start.bias).logsumexp(0).masked_fill(seen, torch.inf)
    return wrong.topk(max(_FITTED_LABELS, int(seen.sum()))).indices.sort().values
