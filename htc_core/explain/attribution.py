"""Second opinions on which words matter: Integrated Gradients and occlusion, on the whole model.

Both explain the mean logit of the labels on a path, keyword vote and spelling included.
"""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from htc_core.domain.progress import Tick, no_tick, part
from htc_core.domain.taxonomy import LabelPath, lineage
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.explain.keywords import Reading, read_words, score_words
from htc_core.explain.spelled import token_parts
from htc_core.explain.words import delete_words, occurrences
from htc_core.inference.predictor import Predictor
from htc_core.model.generator import with_neighbours
from htc_core.scoring.branches import branches_of

STEPS = 16
TOP_WORDS = 10
_BATCH_TOKENS = 1024
_OCCLUSION_BATCH = 8


class Agreement(NamedTuple):
    shared: int  # words among both methods' top ones
    top: int  # how many count as top
    correlation: float | None  # Spearman's, over all different words; None where a method ties them all


class Opinions(NamedTuple):
    words: list[str]  # the different ones
    scores: dict[str, np.ndarray]  # for each method, (words,)

    def agreement(self, first: str, second: str) -> Agreement:
        from scipy.stats import spearmanr

        one, other = self.scores[first], self.scores[second]
        top = min(TOP_WORDS, max(1, len(self.words) // 3))
        shared = set(np.argsort(-one)[:top]) & set(np.argsort(-other)[:top])
        varied = np.ptp(one) > 0 and np.ptp(other) > 0
        return Agreement(len(shared), top, float(spearmanr(one, other).statistic) if varied else None)


def second_opinions(predictor: Predictor, text: str, path: LabelPath, tick: Tick = no_tick) -> Opinions:
    found = score_words(predictor, text, [path])
    places, ranking = occurrences(text, found.spans), found.ranking
    gradients = integrated_gradients(predictor, text, path, part(tick, 0, 0.25))
    scores = {
        "generator": np.array([ranking[where].sum() for where in places.values()]),
        "integrated_gradients": np.array([gradients[where].sum() for where in places.values()]),
        "occlusion": occlusion(
            predictor, text, path, [found.spans[w] for w in places.values()], part(tick, 0.25, 1)
        ),
    }
    if not predictor.settings.has_generator:
        del scores["generator"]
    return Opinions(list(places), scores)


def path_logits(predictor: Predictor, texts: list[str], path: LabelPath) -> np.ndarray:
    columns = [predictor.taxonomy.index(label) for label in lineage(path)]
    return predictor.score(texts).logits.blend(predictor.rule)[:, columns].mean(1)


def occlusion(
    predictor: Predictor, text: str, path: LabelPath, groups: list[np.ndarray], tick: Tick = no_tick
) -> np.ndarray:
    """How far the logit falls when each group of spans is deleted."""
    texts = itertools.chain([text], (delete_words(text, spans) for spans in groups))
    logits: list[float] = []
    while batch := list(itertools.islice(texts, _OCCLUSION_BATCH)):
        logits += path_logits(predictor, batch, path).tolist()
        tick(len(logits) / (len(groups) + 1))
    return logits[0] - np.array(logits[1:])


def embedded_logit(predictor: Predictor, embeddings: Tensor, path: LabelPath) -> Tensor:
    """`path_logits`, less spelling's part, from word embeddings: (batch, tokens, width) to (batch,)."""
    model, tokenizer, weight = predictor.model, predictor.tokenizer, predictor.rule.vote_weight
    columns = [predictor.taxonomy.index(label) for label in lineage(path)]
    start, end = (model.encoder.embed(ids).expand(len(embeddings), -1, -1) for ids in tokenizer.frame)
    window = torch.cat([start, embeddings[:, : tokenizer.capacity], end], dim=1)
    mask = window.new_ones(window.shape[:2], dtype=torch.bool)
    encoder = model.head(model.encoder(window, mask, exact=True))
    keys = predictor.keys.only(columns)
    vote = model.generator.score_in_context(embeddings, with_neighbours(embeddings), keys).logsumexp(1)
    vote = vote - (embeddings.shape[1] / model.usual_length).clamp_min(1).log()
    return (1 - predictor.rule.spelling_weight) * ((1 - weight) * encoder[:, columns] + weight * vote).mean(1)


def _mean_embedding(predictor: Predictor) -> Tensor:
    table = predictor.model.encoder.word_embeddings
    ids = torch.arange(table.num_embeddings, device=predictor.model.device)
    return torch.stack([table(some).sum(0) for some in ids.split(_BATCH_TOKENS)]).sum(0) / len(ids)


@one_thread_on_mps()
def integrated_gradients(
    predictor: Predictor, text: str, path: LabelPath, tick: Tick = no_tick, steps: int = STEPS
) -> np.ndarray:
    """(words,), against a text of the same length in which every token is the vocabulary's mean.

    A baseline of zeros would not do: the generator normalises its input, so it is blind to mere scaling.
    """
    from captum.attr import IntegratedGradients

    reading = read_words(predictor, text)
    ids, words = reading.ids, reading.words
    embeddings = predictor.model.encoder.embed(ids.tolist())[None]
    done = 0

    def forward(batch: Tensor) -> Tensor:
        nonlocal done
        tick(done / steps)
        done += len(batch)
        return embedded_logit(predictor, batch, path)

    attributions = IntegratedGradients(forward).attribute(
        embeddings,
        _mean_embedding(predictor).expand_as(embeddings),
        n_steps=steps,
        internal_batch_size=max(1, _BATCH_TOKENS // len(ids)),
    )
    by_token = attributions[0].sum(-1).detach().cpu().numpy()
    return words.summed(by_token + _spelled(predictor, reading, path))


def _spelled(predictor: Predictor, reading: Reading, path: LabelPath) -> np.ndarray | float:
    """(tokens,). Spelling is linear, so its part needs no integral. An inner label has its best ending's."""
    if not predictor.spelling:
        return 0.0
    tree, (own,) = predictor.taxonomy, predictor.spelling.logits([reading.tokens])
    ends = branches_of(tree).ends
    best = [label + own[label : ends[label]].argmax() for label in map(tree.index, lineage(path))]
    parts = token_parts(predictor.spelling, [reading.tokens], shared=True)[: len(reading.ids)]
    return predictor.rule.spelling_weight * parts[:, best].toarray().mean(1)
