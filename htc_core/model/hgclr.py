"""HGCLR: the text encoder, its head, the Graphormer and the generator, and their joint loss."""

from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.encoders import devices
from htc_core.encoders.encoder import TextEncoder
from htc_core.encoders.tokens import NO_TOKEN, Stream, Window
from htc_core.model.generator import (
    CONTEXT_WEIGHTS,
    SPREAD_WEIGHT,
    Generator,
    Keys,
    evidence,
    keyword_logits,
    score_repeated,
    spread,
    straight_through_mask,
)
from htc_core.model.graph_networks import build_label_encoder
from htc_core.model.label_tree import ALL, LabelSelection, Lenders
from htc_core.model.losses import classification_loss, gather, nt_xent

Length = TypeVar("Length", int, Tensor)
_USUAL_LENGTH_PERCENTILE = 95
_KEPT_ALWAYS, _KEPT_ONE_IN = 6, 8  # a kept-only text has at most 6 tokens, plus an eighth of its own


class Targets(NamedTuple):
    """A batch's gold labels, and those that the generator scores: all, or in a large tree a sample."""

    gold: Tensor  # (batch, labels)
    sample: LabelSelection = ALL  # includes every gold label
    weights: Tensor | float = 1.0  # how many labels each sampled one stands for


class Losses(NamedTuple):
    """One batch's loss and its terms, all scalars."""

    loss: Tensor
    text_loss: Tensor
    kept_loss: Tensor
    contrastive_loss: Tensor
    keyword_loss: Tensor  # 0 unless the generator is aligned
    share_kept: Tensor


def _shuffled(keep: Tensor, words: Tensor) -> Tensor:
    """As many of each text's words as `keep` has, chosen at random."""
    ranks = torch.rand_like(keep).masked_fill(~words, 2).argsort(1).argsort(1)
    return (ranks < (keep * words).sum(1, keepdim=True).round()).float()


class HGCLR(nn.Module):
    name_ids: Tensor
    name_starts: Tensor
    usual_length: Tensor
    context_weights: Tensor

    def __init__(self, encoder: TextEncoder, taxonomy: Taxonomy, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.taxonomy = taxonomy
        self.encoder = encoder
        encoder.tokenizer = encoder.tokenizer.obeying(taxonomy.verdicts)
        width, word_width = encoder.width, encoder.word_embeddings.embedding_dim
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(settings.seed)
            self.head = nn.Linear(width, len(taxonomy))
            self.graphormer = build_label_encoder(taxonomy, word_width, settings)
            self.generator = Generator(
                word_width, len(taxonomy), settings.aligned, settings.generator == "authors"
            )
            self.projection = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

        names = [name.ids for name in encoder.tokenizer([taxonomy.wording(path) for path in taxonomy])]
        starts = np.cumsum([0, *map(len, names[:-1])])
        self.register_buffer("name_ids", torch.tensor(np.concatenate(names)).long(), persistent=False)
        self.register_buffer("name_starts", torch.tensor(starts).long(), persistent=False)
        self.register_buffer("context_weights", torch.tensor(CONTEXT_WEIGHTS), persistent=False)
        self.register_buffer("usual_length", torch.tensor(float(settings.max_length)))

        if not settings.has_generator:
            self.graphormer.requires_grad_(False)
            self.generator.requires_grad_(False)
        self.projection.requires_grad_(settings.second_pass)
        if settings.recipe.warm_start:  # the generator reads these, and what it has learned must stay true
            encoder.word_embeddings.requires_grad_(False)
        if not settings.recipe.trains_encoder:
            encoder.requires_grad_(False)
        encoder.freeze_lowest(settings.frozen_share)

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def expect_lengths(self, lengths: np.ndarray) -> None:
        """The vote is scaled back for a text that is longer than nearly all of these."""
        usual = np.percentile(lengths, _USUAL_LENGTH_PERCENTILE) if len(lengths) else self.settings.max_length
        self.usual_length.fill_(max(1.0, float(usual)))

    def name_vectors(self) -> Tensor:
        """(labels, word width): the mean of the embedding table's rows, unscaled, for each label's name."""
        table = self.encoder.word_embeddings.weight
        names = F.embedding_bag(self.name_ids, table, self.name_starts, mode="mean")
        if not self.settings.name_encoding:
            return torch.zeros_like(names)
        # Raw embeddings are so small that every head's content term would stay at zero.
        return F.layer_norm(names, names.shape[1:]) if self.settings.recipe.normalised_names else names

    def label_vectors(self, labels: LabelSelection = ALL) -> Tensor:
        return self.graphormer(self.name_vectors(), labels)

    def lenders(self) -> tuple[Lenders, Lenders]:
        return self.graphormer.lenders(self.name_vectors())

    def keys(self, labels: LabelSelection = ALL) -> Keys:
        return self.generator.keys(self.label_vectors(labels), labels)

    def token_logits(self, contexts: Tensor, keys: Keys) -> Tensor:
        """(tokens, 3) to (tokens, labels). Only the aligned generator reads a token's neighbours."""
        table, ids = self.encoder.word_embeddings, contexts.clamp_min(0)
        if not self.settings.aligned:
            return self.generator.score(table(ids[:, 1]), keys)
        weights = self.context_weights * (contexts != NO_TOKEN)
        if not devices.runs_ahead(ids.device):  # a GPU would have to stop and count the different ids
            different, places = ids.unique(return_inverse=True)
            return score_repeated(table(different), places, weights, keys)
        embeddings = table(ids)  # (tokens, 3, width)
        return self.generator.score_in_context(
            embeddings[:, 1], (embeddings * weights[..., None]).sum(1), keys
        )

    def keyword_loss(self, stream: Stream, targets: Targets, keys: Keys) -> Tensor:
        """BCE(s), plus each gold label's spread: without that, a common label would keep every word."""
        token_logits, members = self.token_logits(stream.contexts, keys), stream.members
        votes = keyword_logits(evidence(token_logits, members), members.sum(1), self.usual_length)
        gold = targets.gold[:, targets.sample]
        losses = F.binary_cross_entropy_with_logits(votes, gold, reduction="none")
        losses = losses + SPREAD_WEIGHT * gold * spread(token_logits, members, self.settings.gamma)
        return (losses * targets.weights).sum() / targets.gold.numel()

    def most_kept(self, length: Length) -> Length:
        """How many of a text's tokens the kept-only text may have, special ones included."""
        if self.settings.recipe.kept_text == "zeroed" or self.settings.positives == "dropout":
            return length
        prompt = self.encoder.tokenizer.prompt_length
        return prompt + _KEPT_ALWAYS + (length - prompt) // _KEPT_ONE_IN

    def keep_mask(self, window: Window, gold: Tensor, keys: Keys) -> Tensor:
        """(batch, tokens): a Gumbel draw of the tokens that speak for the gold labels."""
        if self.settings.positives == "dropout":
            return window.mask.float()
        words = window.mask & ~window.special
        ids = window.ids.masked_fill(~words, NO_TOKEN) if self.settings.aligned else window.ids
        contexts = F.pad(ids, (1, 1), value=NO_TOKEN).unfold(1, 3, 1).flatten(0, 1)
        token_logits = self.token_logits(contexts, keys).unflatten(0, ids.shape)
        draw = self.generator.probabilities(token_logits, self.settings.gumbel_temperature, noise=True)
        chance = (draw @ gold[..., None])[..., 0] * window.mask
        ranks = (chance + 2 * window.special).argsort(dim=1, descending=True, stable=True).argsort(1)
        strongest = ranks < self.most_kept(window.mask.sum(1, keepdim=True))
        keep = straight_through_mask(chance, self.settings.gamma) * strongest
        if self.settings.positives == "random":
            keep = _shuffled(keep.detach(), words)
        if self.settings.recipe.kept_text == "shortened":
            keep = keep.masked_fill(window.special, 1.0)
        return keep * window.mask

    def read_kept(self, embeddings: Tensor, mask: Tensor, keep: Tensor) -> Tensor:
        """Encode the kept-only text. The paper zeroes the other tokens; the standard model drops them."""
        embeddings = embeddings * keep[..., None]
        if self.settings.recipe.kept_text == "zeroed":
            return self.encoder(embeddings, mask)
        kept = keep > 0
        longest = self.most_kept(mask.shape[1])
        if not devices.runs_ahead(keep.device):
            longest = max(1, int(kept.sum(1).max()))
        positions = (~kept).int().argsort(dim=1, stable=True)[:, :longest]
        shortened = embeddings.take_along_dim(positions[..., None], 1)
        return self.encoder(shortened, kept.gather(1, positions), positions)

    def forward(self, window: Window, stream: Stream, targets: Targets) -> Losses:
        """BCE(text) + BCE(kept-only text) + lambda NT-Xent, plus the keyword loss in the aligned model."""
        settings, gold, zero = self.settings, targets.gold, targets.gold.new_zeros(())
        full_precision = torch.autocast(self.device.type, enabled=False)  # for sums of exponentials
        if settings.flat:
            return self._one_pass(window, gold, zero)
        with full_precision:
            keys = self.keys(targets.sample)
            keep = self.keep_mask(window, gold[:, targets.sample], keys) if settings.second_pass else None
            keyword_loss = self.keyword_loss(stream, targets, keys) if settings.aligned else zero
        if keep is None:
            return self._one_pass(window, gold, keyword_loss)

        embeddings = self.encoder.word_embeddings(window.ids)
        text = self.encoder(embeddings, window.mask) if window.lower is None else self.encoder.read(window)
        kept_text = self.read_kept(embeddings, window.mask, keep)

        with full_precision:
            text_loss = classification_loss(self.head(text), gold)
            kept_loss = classification_loss(self.head(kept_text), gold)
            pairs = gather(torch.stack([self.projection(text), self.projection(kept_text)], dim=1))
            contrast = nt_xent(pairs[:, 0], pairs[:, 1], settings.contrastive_temperature)
        loss = text_loss + kept_loss + settings.contrastive_weight * contrast + keyword_loss
        words = window.mask & ~window.special
        share_kept = (keep.detach() * words).sum() / words.sum().clamp_min(1)
        return Losses(loss, text_loss, kept_loss, contrast, keyword_loss, share_kept)

    def _one_pass(self, window: Window, gold: Tensor, keyword_loss: Tensor) -> Losses:
        text_loss, zero = classification_loss(self.head(self.encoder.read(window)), gold), gold.new_zeros(())
        return Losses(text_loss + keyword_loss, text_loss, zero, zero, keyword_loss, zero)

    def own_weights(self) -> dict[str, Tensor]:
        """Every saved tensor but the encoder's, which Hugging Face's layout holds."""
        return {name: value for name, value in self.state_dict().items() if not name.startswith("encoder.")}
