"""Any Hugging Face text encoder, behind one small interface."""

import copy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from htc_core.domain.devices import Dtype, chosen_precision
from htc_core.domain.recipe import merged_length
from htc_core.domain.settings import DEFAULT_ENCODER, Settings
from htc_core.encoders import devices
from htc_core.encoders.backend import Backend
from htc_core.encoders.cpu_bert.reading import FROZEN_FILES, open_frozen
from htc_core.encoders.lower_states import LowerStates
from htc_core.encoders.merging import through_merged
from htc_core.encoders.pooling import dense_layers, load_dense, normalised, pool, save_dense
from htc_core.encoders.published import POOLING_KEY, Pooling, published_pooling, with_declared_length
from htc_core.encoders.token_coverage import EncoderShape
from htc_core.encoders.tokens import Tokenizer, Tokens, Window


def _positions(mask: Tensor) -> Tensor:
    return torch.arange(mask.shape[1], device=mask.device).expand_as(mask)


class TextEncoder(nn.Module):
    """Word embeddings in, one vector for each text out."""

    def __init__(
        self, backend: Backend, tokenizer: Any, pooling: Pooling, dense: nn.Sequential, settings: Settings
    ) -> None:
        super().__init__()
        self.backend, self.transformer, self.dense = backend, backend.module, dense
        self.dtype: Dtype = settings.dtype
        self.shape = EncoderShape.from_config(backend.config)
        self.own_pooling = pooling.with_prefix(settings.prefix)
        self._as_sentence = settings.recipe.pooling == "sentence"
        self.pooling = pooling = self.own_pooling if self._as_sentence else self.own_pooling.one_token()
        self.width = (
            pooling.dense[-1].out_features if pooling.dense else self.shape.width * len(pooling.modes)
        )
        positions = backend.config["max_position_embeddings"]
        room = positions - backend.first_position if positions and positions > 0 else sys.maxsize
        self.tokenizer = Tokenizer(
            tokenizer, settings.max_length, room, pooling.prompt, pooling.lower_case, settings.message_only
        )
        self._merges = settings.merge_tokens
        self.remembered: LowerStates | None = None

    @property
    def device(self) -> torch.device:
        return self.word_embeddings.weight.device

    @property
    def word_embeddings(self) -> nn.Embedding:
        """Call it for what the layers read: some models, such as Gemma, scale the rows of its `weight`."""
        return self.backend.word_embeddings

    def embed(self, ids: Sequence[int]) -> Tensor:
        """(tokens, embedding width), as the layers read them."""
        return self.word_embeddings(torch.tensor(ids, dtype=torch.long, device=self.device))

    def precision(self, device: torch.device) -> str:
        """That of its matrix products. The weights, and all that follows the encoder, stay in fp32."""
        return chosen_precision(device.type, devices.fastest_precision(device), self.dtype, self.shape.width)

    def freeze_lowest(self, share: float) -> None:
        self.backend.freeze_lowest(share)

    def train(self, mode: bool = True) -> Self:
        """Frozen layers have no dropout, so that they give the same in every epoch."""
        super().train(mode)
        for part in self.backend.frozen_parts:
            part.eval()
        return self

    def reader(self) -> "TextEncoder":
        """One that may read faster, and is right only until the weights change."""
        other = copy.copy(self)
        other.backend = self.backend.reader()
        return other

    def remember(self, texts: Sequence[Tokens]) -> None:
        """From now on those pass the frozen layers only once: in a BERT on a CPU, if that fits in memory."""
        tokens = sum(min(len(text), self.tokenizer.capacity) + 2 for text in texts)
        if self.backend.frozen_layers and self.device.type == "cpu" and self.shape.can_remember(tokens):
            self.remembered = LowerStates(texts, self.reader()._lower)

    def window(self, texts: Sequence[Tokens]) -> Window:
        window = self.tokenizer.window(texts, self.device)
        if self.remembered and self.remembered.covers(texts):
            window = window._replace(lower=self.remembered.of(texts, window))
            if self.training and self._merges and merged_length(longest := window.ids.shape[1]) < longest:
                window = window._replace(groups=self.remembered.groups(texts, window))
        return window

    def _computing(self, exact: bool = False) -> torch.autocast:
        return devices.computing_in("fp32" if exact else self.precision(self.device), self.device)

    @torch.no_grad()
    def _lower(self, window: Window) -> Tensor:
        with self._computing():
            return self.backend.lower(self.word_embeddings(window.ids), window.mask, _positions(window.mask))

    def forward(
        self, embeddings: Tensor, mask: Tensor, positions: Tensor | None = None, exact: bool = False
    ) -> Tensor:
        """(batch, tokens, embedding width) to (batch, width). `positions` count from 0; `exact` is fp32."""
        positions = _positions(mask) if positions is None else positions
        with self._computing(exact):
            states = self.backend.upper(self.backend.lower(embeddings, mask, positions), mask, positions)
        return self._pooled(states, mask, positions)

    def read(self, window: Window, exact: bool = False) -> Tensor:
        lower, mask, positions = window.lower, window.mask, _positions(window.mask)
        if lower is None or exact:
            return self(self.word_embeddings(window.ids), mask, positions, exact)

        def upper(states: Tensor, sizes: Tensor) -> Tensor:
            with self._computing():
                return self.backend.upper(states, sizes, positions)

        states = (
            upper(lower, mask) if window.groups is None else through_merged(upper, lower, mask, window.groups)
        )
        return self._pooled(states, mask, positions)

    def _pooled(self, states: Tensor, mask: Tensor, positions: Tensor) -> Tensor:
        pooling = self.pooling
        if pooling.prompt and not pooling.include_prompt:
            mask = mask & (positions >= len(self.tokenizer.frame[0]))
        vectors = [pool(states.float(), mask, mode, divided=bool(pooling.dense)) for mode in pooling.modes]
        if pooling.dense:
            with self._computing(exact=True):
                vectors = [self.dense(torch.cat(vectors, dim=1))]
        return torch.cat([normalised(vector) for vector in vectors] if self._as_sentence else vectors, dim=1)

    def save(self, folder: Path) -> None:
        from htc_core.encoders.pretrained import quietly

        self.transformer.config.update({POOLING_KEY: self.own_pooling.model_dump()})
        with quietly():
            self.transformer.save_pretrained(folder)
            self.tokenizer.pretrained.save_pretrained(folder)
        save_dense(self.dense, folder)


def load_encoder(
    settings: Settings, saved: Path | None = None, pooling: Pooling | None = None
) -> TextEncoder:
    """The encoder that the settings name, or the one `saved` in a run, which is never unpickled.

    A process that is given its leader's `pooling` gets the weights of any dense layers from the leader too.
    """
    from htc_core.encoders.pretrained import open_pretrained

    backend, tokenizer, found, dense = open_pretrained(settings, saved)
    if pooling:
        found, dense = pooling, dense_layers(pooling.dense)
    settings = with_declared_length(settings, str(saved or settings.encoder))
    return TextEncoder(backend, tokenizer, found, dense, settings)


def load_reader(settings: Settings, saved: Path | None = None) -> TextEncoder:
    """As `load_encoder`, but it may be one that can be neither trained nor saved, and opens much sooner.

    Of the published encoders that holds only for the default one, which needs none of the loader's checks.
    """
    if saved and (found := open_frozen(saved)):
        pooling = Pooling(**found[0].config.get(POOLING_KEY, {}))
    elif not saved and (folder := _downloaded_default(settings)) and (found := open_frozen(folder)):
        pooling = published_pooling(settings.encoder)
    else:
        return load_encoder(settings, saved)
    source = str(saved or settings.encoder)
    dense = load_dense(pooling.dense, source, published=not saved)
    return TextEncoder(*found, pooling, dense, with_declared_length(settings, source))


def _downloaded_default(settings: Settings) -> Path | None:
    if settings.encoder != DEFAULT_ENCODER or Path(DEFAULT_ENCODER).is_dir():
        return None
    from huggingface_hub import try_to_load_from_cache

    files = [try_to_load_from_cache(DEFAULT_ENCODER, name) for name in FROZEN_FILES]
    return Path(str(files[0])).parent if all(isinstance(file, str) for file in files) else None
