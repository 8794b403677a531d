"""Any Hugging Face text encoder, behind one small interface."""

import copy
import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from htc_core.domain.devices import Dtype, chosen_precision
from htc_core.domain.recipe import merged_length
from htc_core.domain.settings import Settings
from htc_core.encoders import devices, lower_states
from htc_core.encoders.cpu_bert import training
from htc_core.encoders.cpu_bert.reading import Config, FrozenBert, open_frozen
from htc_core.encoders.merging import through_merged
from htc_core.encoders.pooling import POOLING_KEY, Pooling, normalised, pool
from htc_core.encoders.token_coverage import EncoderShape, is_plain_bert
from htc_core.encoders.tokens import Tokenizer, Tokens, Window

_PLAIN_MASK = ("bert", "distilbert", "roberta", "xlm-roberta")  # every layer attends to all but the padding


def _positions(mask: Tensor) -> Tensor:
    return torch.arange(mask.shape[1], device=mask.device).expand_as(mask)


class TextEncoder(nn.Module):
    """Word embeddings in, one vector for each text out."""

    def __init__(self, transformer: Any, tokenizer: Any, pooling: Pooling, settings: Settings) -> None:
        super().__init__()
        self.transformer = transformer
        self.dtype: Dtype = settings.dtype
        self.own_pooling = pooling
        self._as_sentence = settings.recipe.pooling == "sentence"
        self.pooling = pooling if self._as_sentence else pooling.one_token()
        self.width: int = transformer.config.hidden_size * len(self.pooling.modes)
        # RoBERTa, XLM-R and MPNet number positions from just after the padding id.
        padding = getattr(getattr(transformer, "embeddings", None), "padding_idx", None)
        self.first_position: int = 0 if padding is None else padding + 1
        positions = getattr(transformer.config, "max_position_embeddings", None)
        room = positions - self.first_position if positions and positions > 0 else sys.maxsize
        self.tokenizer = Tokenizer(tokenizer, settings.max_length, room, self.pooling.prompt)
        self._takes_positions = "position_ids" in inspect.signature(transformer.forward).parameters
        if isinstance(getattr(transformer, "pooler", None), nn.Module):
            transformer.pooler.requires_grad_(False)  # unused
        self._plain_bert = is_plain_bert(transformer.config.to_dict())
        self.frozen_layers = 0
        self._frozen_parts: list[nn.Module] = []
        self.remembered: lower_states.LowerStates | None = None

    @property
    def device(self) -> torch.device:
        return self.word_embeddings.weight.device

    @property
    def word_embeddings(self) -> nn.Embedding:
        return self.transformer.get_input_embeddings()

    @property
    def shape(self) -> EncoderShape:
        return EncoderShape.from_config(self.transformer.config.to_dict())

    @property
    def _is_trainable_cpu_bert(self) -> bool:
        return self._plain_bert and self.device.type == "cpu" and not isinstance(self.transformer, FrozenBert)

    def precision(self, device: torch.device) -> str:
        """That of its matrix products. The weights, and all that follows the encoder, stay in fp32."""
        width = self.transformer.config.hidden_size
        return chosen_precision(device.type, devices.fastest_precision(device), self.dtype, width)

    def freeze_lowest(self, share: float) -> None:
        """That share of the layers, with the embeddings under them. The backward pass then ends there."""
        depth = getattr(self.transformer.config, "num_hidden_layers", 0)
        stacks = (part for part in self.transformer.modules() if isinstance(part, nn.ModuleList))
        frozen = next((stack[: int(share * depth)] for stack in stacks if len(stack) == depth), None)
        if frozen:
            self.frozen_layers = len(frozen)
            self._frozen_parts = [frozen, getattr(self.transformer, "embeddings", frozen)]
            for part in self._frozen_parts:
                part.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        """Frozen layers have no dropout, so that they give the same in every epoch."""
        super().train(mode)
        for part in self._frozen_parts:
            part.eval()
        return self

    def reader(self) -> "TextEncoder":
        """One with the present weights that cannot train, where such a one reads faster. Else this one."""
        if not self._is_trainable_cpu_bert:
            return self
        other, config = copy.copy(self), Config(self.transformer.config.to_dict())
        other._modules = {"transformer": FrozenBert(self.transformer.state_dict(), config)}
        return other

    def remember(self, texts: Sequence[Tokens]) -> None:
        """From now on those pass the frozen layers only once: in a BERT on a CPU, if that fits in memory."""
        tokens = sum(min(len(text), self.tokenizer.capacity) + 2 for text in texts)
        if self.frozen_layers and self.shape.can_remember(tokens) and (reader := self.reader()) is not self:
            self.remembered = lower_states.LowerStates(texts, reader._lower)

    def window(self, texts: Sequence[Tokens]) -> Window:
        window = self.tokenizer.window(texts, self.device)
        if self.remembered and self.remembered.covers(texts):
            window = window._replace(lower=self.remembered.of(texts, window))
            if self.training and merged_length(longest := window.ids.shape[1]) < longest:
                window = window._replace(groups=self.remembered.groups(texts, window))
        return window

    def _computing(self, exact: bool = False) -> torch.autocast:
        return devices.computing_in("fp32" if exact else self.precision(self.device), self.device)

    @torch.no_grad()
    def _lower(self, window: Window) -> Tensor:
        with self._computing():
            states = self.transformer.embed(self.word_embeddings(window.ids), _positions(window.mask))
            return self.transformer.through(states, window.mask, slice(self.frozen_layers))

    def _upper(self, states: Tensor, sizes: Tensor) -> Tensor:
        """`sizes` is 0 for padding, and 1 for a token. Only in training may it count a merged group's."""
        with self._computing():
            if isinstance(self.transformer, FrozenBert):
                return self.transformer.through(states, sizes, slice(self.frozen_layers, None))
            return training.through(self.transformer.encoder.layer[self.frozen_layers :], states, sizes)

    def forward(
        self, embeddings: Tensor, mask: Tensor, positions: Tensor | None = None, exact: bool = False
    ) -> Tensor:
        """(batch, tokens, embedding width) to (batch, width). `positions` count from 0; `exact` is fp32."""
        positions = _positions(mask) if positions is None else positions
        placed = {"position_ids": positions + self.first_position} if self._takes_positions else {}
        visible = mask.long()
        if devices.runs_ahead(mask.device) and self.transformer.config.model_type in _PLAIN_MASK:
            # Given the short form, transformers reads it back to see whether there is any padding.
            visible = mask[:, None, None].expand(-1, 1, mask.shape[1], -1)
        with self._computing(exact):
            if self.training and self._is_trainable_cpu_bert:
                states = self.transformer.embeddings(inputs_embeds=embeddings, **placed)
                states = training.through(self.transformer.encoder.layer, states, mask)
            else:
                states = self.transformer(inputs_embeds=embeddings, attention_mask=visible, **placed)[0]
        return self._pooled(states.float(), mask, positions)

    def _pooled(self, states: Tensor, mask: Tensor, positions: Tensor) -> Tensor:
        if self.pooling.prompt and not self.pooling.include_prompt:
            mask = mask & (positions >= len(self.tokenizer.frame[0]))
        vectors = [pool(states, mask, mode) for mode in self.pooling.modes]
        return torch.cat([normalised(vector) for vector in vectors] if self._as_sentence else vectors, dim=1)

    def read(self, window: Window, exact: bool = False) -> Tensor:
        if window.lower is None or exact:
            return self(self.word_embeddings(window.ids), window.mask, exact=exact)
        if window.groups is None:
            states = self._upper(window.lower, window.mask)
        else:
            states = through_merged(self._upper, window.lower, window.mask, window.groups)
        return self._pooled(states.float(), window.mask, _positions(window.mask))

    def save(self, folder: Path) -> None:
        self.transformer.config.update({POOLING_KEY: self.own_pooling.model_dump()})
        self.transformer.save_pretrained(folder)
        self.tokenizer.pretrained.save_pretrained(folder)


def load_encoder(
    settings: Settings, saved: Path | None = None, pooling: Pooling | None = None
) -> TextEncoder:
    """The encoder that the settings name, or the one `saved` in a run, which is never unpickled."""
    from htc_core.encoders.pretrained import open_pretrained

    transformer, tokenizer, own = open_pretrained(settings, saved)
    return TextEncoder(transformer, tokenizer, pooling or own, settings)


def load_reader(settings: Settings, saved: Path) -> TextEncoder:
    """A run's encoder, which may be one that can be neither trained nor saved."""
    if not (found := open_frozen(saved)):
        return load_encoder(settings, saved)
    return TextEncoder(*found, Pooling(**found[0].config.get(POOLING_KEY, {})), settings)
