"""HGCLR: the text encoder, its head, the Graphormer and the generator, and their joint loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from htc_core.model.encoder import TextEncoder
from htc_core.model.generator import Generator, keyword_logits, straight_through_mask
from htc_core.model.graph_networks import build_label_encoder
from htc_core.model.losses import classification_loss, gather, nt_xent
from htc_core.model.tokens import Bags, Window
from htc_core.settings import Settings
from htc_core.taxonomy import Taxonomy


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

    def __init__(self, encoder: TextEncoder, taxonomy: Taxonomy, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder
        width, word_width = encoder.width, encoder.word_embeddings.embedding_dim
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
        self.register_buffer("usual_length", torch.tensor(float(settings.max_length)))

        if not settings.has_generator:
            self.graphormer.requires_grad_(False)
            self.generator.requires_grad_(False)
        self.projection.requires_grad_(not settings.flat)
        if not settings.as_published:  # the generator reads these, and what it has learned must stay true
            encoder.word_embeddings.requires_grad_(False)
        if settings.preset == "quick":
            encoder.requires_grad_(False)

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def name_vectors(self) -> Tensor:
        """(labels, word width): the mean of the encoder's token embeddings for each label's name."""
        table = self.encoder.word_embeddings.weight
        names = F.embedding_bag(self.name_ids, table, self.name_starts, mode="mean")
        if not self.settings.name_encoding:
            return torch.zeros_like(names)
        # Raw embeddings are so small that every head's content term would stay at zero.
        return names if self.settings.as_published else F.layer_norm(names, names.shape[1:])

    def label_vectors(self) -> Tensor:
        return self.graphormer(self.name_vectors())

    def token_logits(self, ids: Tensor, label_vectors: Tensor) -> Tensor:
        """(..., tokens) to (..., tokens, labels)."""
        return self.generator(self.encoder.word_embeddings(ids), label_vectors)

    def keyword_logits(self, bags: Bags, label_vectors: Tensor) -> Tensor:
        """(batch, labels): what the keywords of the whole text say for each label."""
        token_logits = self.token_logits(bags.vocabulary, label_vectors)
        return keyword_logits(token_logits, bags.counts, self.usual_length)

    def keep_mask(self, window: Window, gold: Tensor, label_vectors: Tensor) -> Tensor:
        """(batch, tokens): a Gumbel draw of the tokens that speak for the gold labels."""
        if self.settings.positives == "dropout":
            return window.mask.float()
        token_logits = self.token_logits(window.ids, label_vectors)
        draw = self.generator.probabilities(token_logits, self.settings.gumbel_temperature, noise=True)
        keep = straight_through_mask((draw * gold[:, None]).sum(-1), self.settings.gamma)
        if self.settings.positives == "random":
            keep = _shuffled(keep.detach(), window.mask & ~window.special)
        if not self.settings.as_published:
            keep = keep.masked_fill(window.special, 1.0)
        return keep * window.mask

    def read_kept(self, embeddings: Tensor, mask: Tensor, keep: Tensor) -> Tensor:
        """Encode the kept-only text. The paper zeroes the other tokens; the standard model drops them."""
        embeddings = embeddings * keep[..., None]
        if self.settings.as_published:
            return self.encoder(embeddings, mask)
        kept = keep > 0
        longest = max(1, int(kept.sum(1).max()))
        positions = (~kept).int().argsort(dim=1, stable=True)[:, :longest]
        shortened = embeddings.take_along_dim(positions[..., None], 1)
        return self.encoder(shortened, kept.gather(1, positions), positions)

    def forward(self, window: Window, bags: Bags, gold: Tensor) -> Losses:
        """BCE(text) + BCE(kept-only text) + lambda NT-Xent, plus BCE(keywords) in the aligned model."""
        settings = self.settings
        if settings.flat:
            loss, zero = classification_loss(self.head(self.encoder.read(window)), gold), gold.new_zeros(())
            return Losses(loss, loss, zero, zero, zero, zero)
        full_precision = torch.autocast(self.device.type, enabled=False)  # for sums of exponentials
        with full_precision:
            label_vectors = self.label_vectors()
            keep = self.keep_mask(window, gold, label_vectors)
            keyword_loss = gold.new_zeros(())
            if settings.aligned:
                keyword_loss = classification_loss(self.keyword_logits(bags, label_vectors), gold)

        embeddings = self.encoder.word_embeddings(window.ids)
        text = self.encoder(embeddings, window.mask)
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

    def own_weights(self) -> dict[str, Tensor]:
        """Every saved tensor but the encoder's, which Hugging Face's layout holds."""
        return {name: value for name, value in self.state_dict().items() if not name.startswith("encoder.")}
