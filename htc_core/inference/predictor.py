"""A trained model, ready to classify."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import Taxonomy
from htc_core.encoders.batches import encode
from htc_core.encoders.devices import choose_device, fastest_fp32, one_thread_on_mps, to_device
from htc_core.encoders.tokens import Tokens
from htc_core.fastfit.logits import text_logits
from htc_core.fastfit.spelling import Spelling
from htc_core.inference.model_files import load_label_vectors, load_model, load_spelling
from htc_core.inference.vectors import open_known
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.scoring.candidates import candidates
from htc_core.scoring.decoding import Decoded, Logits, Rule, decode
from htc_core.scoring.familiarity import LEAST_FAMILIARITY, Known

# A chunk's texts are sorted by length together. The larger it is, the less padding and the fewer idle cores.
_CHUNK_TEXTS = 1024
_CHUNK_CHARACTERS = 300_000
_CHUNK_SCORES = 4_000_000  # texts times labels
_MOST_UNREADABLE = 0.5  # of a text's characters; past it, the text's vector means nothing
_MOSTLY_UNKNOWN = 0.5  # of a text's words; from there on, familiar spelling is enough


class Scores(NamedTuple):
    """All that the model works out for some texts."""

    predictions: list[Prediction]
    decoded: Decoded
    logits: Logits
    vectors: np.ndarray  # (texts, width)
    tokens: list[Tokens]

    @property
    def probabilities(self) -> np.ndarray:
        """(texts, labels)."""
        return self.decoded.probabilities


def _inner(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """By torch: numpy's own threads would spin on afterwards, and slow the next text threefold."""
    with fastest_fp32():
        return torch.inner(torch.from_numpy(rows), torch.from_numpy(others)).numpy()


class Predictor:
    def __init__(
        self,
        model: HGCLR,
        taxonomy: Taxonomy,
        rule: Rule,
        label_vectors: torch.Tensor,
        spelling: Spelling | None = None,
        known: Known | None = None,
    ) -> None:
        self.model = model.eval().requires_grad_(False)
        self.taxonomy = taxonomy
        self.rule = rule
        self.spelling = spelling
        self.known = known
        self.settings = model.settings
        self.tokenizer = model.encoder.tokenizer
        self.label_vectors = label_vectors.to(model.device)
        self.keys = model.generator.keys(self.label_vectors)

    @classmethod
    def open(cls, run: Run, device: str = "auto") -> "Predictor":
        model, place = load_model(run, trainable=False), choose_device(device)
        known = open_known(run, model.encoder.width)
        rule, vectors = run.model_card().rule, load_label_vectors(run)
        with one_thread_on_mps():
            return cls(model.to(place), run.taxonomy, rule, vectors, load_spelling(run), known)

    def predict(self, texts: Iterable[str], top: int = 0) -> Iterator[Prediction]:
        """One prediction for each text, in order, with so many candidates."""
        for scores in self.score_chunks(texts, top):
            yield from scores.predictions

    def score_chunks(self, texts: Iterable[str], top: int = 0) -> Iterator[Scores]:
        """A chunk at a time, so that memory does not grow with the number of texts."""
        most = min(_CHUNK_TEXTS, _CHUNK_SCORES // len(self.taxonomy))
        chunk, characters = [], 0
        for text in texts:
            chunk.append(text)
            characters += len(text)
            if len(chunk) >= most or characters >= _CHUNK_CHARACTERS:
                yield self.completed(self.score(chunk), top)
                chunk, characters = [], 0
        if chunk:
            yield self.completed(self.score(chunk), top)

    def logits(self, texts: Sequence[Tokens], vectors: torch.Tensor) -> Logits:
        return text_logits(self.model, texts, vectors, self.keys, self.spelling)

    def score(self, texts: Sequence[str]) -> Scores:
        tokens = self.tokenizer(texts)
        vectors = encode(self.model.encoder, tokens)
        logits = self.logits(tokens, vectors)
        decoded = decode(logits, self.taxonomy, self.rule)
        blank = [not (text.strip() and len(read)) for text, read in zip(texts, tokens, strict=True)]
        decoded.probabilities[blank] = 0
        predictions = [
            Prediction(text, [] if empty else paths, len(read) > self.tokenizer.capacity)
            for text, read, empty, paths in zip(
                texts, tokens, blank, decoded.scored_paths(self.taxonomy), strict=True
            )
        ]
        return Scores(predictions, decoded, logits, vectors.numpy(), tokens)

    def completed(self, scores: Scores, top: int = 0) -> Scores:
        """With each prediction's familiarity and candidates, which trials of a text's variants do without."""
        listed = candidates(scores.decoded, self.taxonomy, self.rule, top) if top else None
        predictions = []
        for row, (prediction, share) in enumerate(
            zip(scores.predictions, self._familiarity(scores), strict=True)
        ):
            familiarity = share and round(share, 4) if prediction.paths else 0.0
            foreign = familiarity is not None and familiarity < LEAST_FAMILIARITY
            best = (listed[row] if prediction.paths else []) if listed else None
            predictions.append(
                replace(prediction, familiarity=familiarity, out_of_scope=foreign, candidates=best)
            )
        return scores._replace(predictions=predictions)

    def _familiarity(self, scores: Scores) -> list[float | None]:
        """By the encoder's vectors. Where it knows few of a text's words, spelling may vouch for the text."""
        tokenizer, texts = self.tokenizer, scores.tokens
        readable = np.array([tokenizer.unreadable_share(text) <= _MOST_UNREADABLE for text in texts])
        if not self.known:
            return [None if one else 0.0 for one in readable]
        shares = self.known.familiarity(scores.vectors, _inner) * readable
        if self.spelling:
            rows = np.flatnonzero([tokenizer.unknown_share([text]) >= _MOSTLY_UNKNOWN for text in texts])
            shares[rows] = np.maximum(shares[rows], self.spelling.familiarity([texts[row] for row in rows]))
        return shares.tolist()

    @one_thread_on_mps()
    def token_logits(self, contexts: np.ndarray, labels: list[int] | None = None) -> torch.Tensor:
        """A_ij on the CPU, as (tokens, labels); for all labels unless some are named."""
        keys = self.keys if labels is None else self.keys.only(labels)
        return self.model.token_logits(to_device(contexts, self.model.device), keys).cpu()
