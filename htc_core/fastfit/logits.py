"""The logits that a fitted model gives: its head's, its keywords' and its spelling's, with the verdicts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from htc_core.domain.taxonomy import Taxonomy, is_within, lineage
from htc_core.encoders.devices import one_thread_on_mps
from htc_core.encoders.tokens import Tokens, in_context, make_stream
from htc_core.fastfit.spelling import Spelling
from htc_core.model.generator import Keys, evidence, keyword_logits
from htc_core.model.hgclr import HGCLR
from htc_core.scoring.branches import branches_of
from htc_core.scoring.decoding import Logits

_VOTE_BATCH = 64
_SCORES_AT_ONCE = 2_000_000  # tokens times labels
_LEAST_SPELLED = -20.0  # the logit of a label at which spelling knows no path to end
_FOR, _AGAINST = 3.0, 8.0  # what a verdict adds to a logit, or takes off
_SPELLED_VERDICT = 3  # times as much, since spelling's logits lie further apart


def tokens_at_once(keys: Keys) -> int:
    """How many the generator should score together."""
    return max(64, _SCORES_AT_ONCE // max(keys.vectors.shape))


def _votes(model: HGCLR, texts: Sequence[Tokens], keys: Keys) -> Tensor:
    contexts, members = make_stream([in_context(text.ids) for text in texts], model.device)
    size = tokens_at_once(keys)
    summed = members.new_zeros(len(texts), len(keys.bias))
    for some, theirs in zip(contexts.split(size), members.split(size, dim=1), strict=True):
        summed += evidence(model.token_logits(some, keys), theirs)
    return keyword_logits(summed, members.sum(1), model.usual_length)


@torch.no_grad()
def votes(model: HGCLR, texts: Sequence[Tokens], keys: Keys) -> Tensor:
    """(texts, labels), on the CPU: the keywords' logits for the whole texts."""
    found = torch.zeros(len(texts), len(keys.bias))
    longest = max(map(len, texts), default=0)
    size = max(1, min(_VOTE_BATCH, _SCORES_AT_ONCE // _VOTE_BATCH // max(1, longest)))
    for start in range(0, len(texts), size):
        found[start : start + size] = _votes(model, texts[start : start + size], keys).cpu()
    return found


def _spelled(spelling: Spelling, texts: Sequence[Tokens], tree: Taxonomy) -> tuple[np.ndarray, np.ndarray]:
    """Each label's best ending's logit, and at an inner ending, the lead of ending there over going on."""
    own, branches = spelling.logits(texts).clip(_LEAST_SPELLED), branches_of(tree)
    best, stopping = branches.highest(own), np.zeros_like(own)
    for label in np.flatnonzero(np.isfinite(spelling.bias)).tolist():
        if children := tree.families.get(label):
            stopping[:, label] = own[:, label] - best[:, children].max(1)
    return best, stopping


@torch.no_grad()
@one_thread_on_mps()
def text_logits(
    model: HGCLR, texts: Sequence[Tokens], vectors: Tensor, keys: Keys, spelling: Spelling | None = None
) -> Logits:
    """The head's logits for the texts' `vectors`, the keywords' and spelling's."""
    encoder = model.head(vectors.to(model.device)).cpu().numpy()
    keywords = votes(model, texts, keys).numpy() if model.settings.votes else np.zeros_like(encoder)
    logits = Logits(encoder, keywords, *_spelled(spelling, texts, model.taxonomy) if spelling else ())
    for verdict in sorted({verdict for text in texts for verdict in text.verdicts}):
        labels = [is_within(path, verdict.label) for path in model.taxonomy]
        if verdict.kind == "for":  # and so for its ancestors
            for above in lineage(verdict.label):
                labels[model.taxonomy.index(above)] = True
        cells = np.ix_([verdict in text.verdicts for text in texts], labels)
        for part, scale in zip(logits[: 3 if spelling else 2], (1, 1, _SPELLED_VERDICT), strict=False):
            part[cells] += scale * (_FOR if verdict.kind == "for" else -_AGAINST)
    return logits
