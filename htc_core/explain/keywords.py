"""The generator's scores for the words of one text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array

from htc_core.domain.documents import Document
from htc_core.domain.prediction import Prediction
from htc_core.domain.taxonomy import LabelPath, deepest, is_within, with_ancestors
from htc_core.encoders.message.reading import message_of
from htc_core.encoders.tokens import Tokens, in_context
from htc_core.explain.results import Draw, Mark
from htc_core.explain.shares import HANDED_DOWN, handed_down, lifted, without_rivals
from htc_core.explain.spelled import lifts
from htc_core.explain.words import Words, find_words, weight
from htc_core.fastfit.logits import tokens_at_once
from htc_core.inference.predictor import Predictor

TOP_KEYWORDS = 5
_DOCUMENTS_AT_ONCE = 64
_FEW_SCORES = 50_000  # tokens times labels: so few are sooner worked out than ruled out
_PATH_WEIGHT = 0.1  # in a word's rank, beside its score for the path's last label


def _ends(labels: list[LabelPath]) -> list[int]:
    """The columns of those at which a path ends. In tree order, a parent comes right before a child."""
    return [i for i, label in enumerate(labels) if i + 1 == len(labels) or labels[i + 1][:-1] != label]


@dataclass(frozen=True)
class WordScores:
    text: str
    labels: list[LabelPath]  # the paths explained, with their ancestors, in tree order
    spans: np.ndarray  # (words, 2)
    scores: np.ndarray  # (words, labels); a parent's includes its descendants' among `labels`
    total: np.ndarray  # (words,), summed over `labels`: the paper's P_i
    window_end: int  # the character at which the encoder stops reading
    raw: bool = False  # the generator's shares as they are

    def word(self, index: int) -> str:
        start, end = self.spans[index]
        return message_of(self.text[start:end])  # which may hold an entity

    @property
    def ranking(self) -> np.ndarray:
        """(words,). The last label's words come first: a parent's do not tell it from its siblings."""
        if self.raw:
            return self.total
        return self.scores[:, _ends(self.labels)].sum(1) + _PATH_WEIGHT * self.total

    def marks(self, gamma: float, branch: LabelPath = ()) -> list[Mark]:
        """The words kept for `branch`, or for any label. Each goes to the deepest label that keeps it."""
        scores = self.scores[:, self.labels.index(branch)] if branch else self.total
        marks = []
        for position in np.flatnonzero(scores > gamma).tolist():
            row = zip(self.labels, self.scores[position].tolist(), strict=True)
            within = {label: score for label, score in row if is_within(label, branch)}
            keepers = deepest(label for label in within if within[label] > gamma) or within
            marks.append(Mark(position, max(keepers, key=within.__getitem__), min(1.0, scores[position])))
        return marks

    def share_kept(self, gamma: float) -> float:
        return float((self.total > gamma).mean()) if len(self.total) else 0.0

    def top_words(self, gamma: float, most: int) -> list[str]:
        """The strongest different kept words."""
        words: dict[str, str] = {}
        order = np.argsort(-self.ranking, kind="stable")
        for index in order[self.total[order] > gamma].tolist():
            if len(words) == most:
                break
            words.setdefault(self.word(index).casefold(), self.word(index))
        return list(words.values())

    def kept_text(self, gamma: float) -> str:
        """The kept words, with a space wherever something stood between two of them."""
        pieces, previous_end = [], None
        for start, end in self.spans[self.total > gamma].tolist():
            pieces.append(("" if previous_end in (None, start) else " ") + self.text[start:end])
            previous_end = end
        return "".join(pieces)


class Reading(NamedTuple):
    ids: np.ndarray  # of the tokens that the model reads
    words: Words
    window_end: int  # the character at which the encoder stops reading
    tokens: Tokens  # of the whole text


def read_words(predictor: Predictor, text: str, tokens: Tokens | None = None) -> Reading:
    tokens = predictor.tokenizer([text])[0] if tokens is None else tokens
    capacity = predictor.tokenizer.capacity
    read = len(tokens) if predictor.settings.votes or predictor.spelling else capacity  # past the window too
    window_end = int(tokens.offsets[capacity - 1, 1]) if len(tokens) > capacity else len(text)
    return Reading(tokens.ids[:read], find_words(tokens.text, tokens.offsets[:read]), window_end, tokens)


def score_words(
    predictor: Predictor, text: str, paths: Iterable[LabelPath], draw: Draw | None = None, lift: bool = True
) -> WordScores:
    """Without a `draw`, the scores carry no noise. Labels that the model never saw score 0.

    Without `lift`, faint scores stay faint, and so can be compared between texts and between labels.
    """
    return score_readings(predictor, [text], [read_words(predictor, text)], [paths], draw, lift)[0]


def score_documents(predictor: Predictor, documents: Sequence[Document], lift: bool) -> Iterator[WordScores]:
    """For each one's gold labels. Without `lift`, a word that is too faint to be kept may score 0."""
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        some = documents[start : start + _DOCUMENTS_AT_ONCE]
        texts, golds = [document.text for document in some], [document.labels for document in some]
        tokens = predictor.tokenizer(texts)
        readings = [read_words(predictor, *one) for one in zip(texts, tokens, strict=True)]
        yield from score_readings(predictor, texts, readings, golds, lift=lift, skip_faint=not lift)


def score_readings(
    predictor: Predictor,
    texts: Sequence[str],
    readings: Sequence[Reading],
    paths: Iterable[Iterable[LabelPath]],
    draw: Draw | None = None,
    lift: bool = True,
    skip_faint: bool = False,
) -> list[WordScores]:
    """The generator reads the texts end to end."""
    raw = not predictor.settings.aligned
    labels = [sorted(with_ancestors(some)) for some in paths]
    contexts = [in_context(reading.ids) for reading in readings]
    spelled, firsts = spelling_lifts(predictor, readings), np.cumsum([0, *map(len, contexts)])
    places = [
        _not_faint(predictor, tokens, some, spelled[first : first + len(tokens)])
        if skip_faint
        else np.arange(len(tokens))
        for tokens, some, first in zip(contexts, labels, firsts, strict=False)
    ]
    starts = np.cumsum([0, *map(len, places)])
    scores = [np.zeros((len(tokens), len(some))) for tokens, some in zip(contexts, labels, strict=True)]
    scored = np.concatenate([first + some for first, some in zip(firsts, places, strict=False)])
    for first, shares in _shares(predictor, np.concatenate(contexts)[scored], spelled[scored], draw):
        last = first + len(shares)
        for row in range(np.searchsorted(starts, first, "right") - 1, np.searchsorted(starts, last)):
            begin, end = max(first, starts[row]), min(last, starts[row + 1])
            some = shares[begin - first : end - first]
            found = handed_down(some, predictor.taxonomy, labels[row], 0 if raw else HANDED_DOWN)
            if not raw and predictor.rule.mode == "best_path":
                found = without_rivals(found, some, predictor.taxonomy, labels[row])
            scores[row][places[row][begin - starts[row] : end - starts[row]]] = found
    return [_word_scores(*one, raw, lift) for one in zip(texts, readings, labels, scores, strict=True)]


def spelling_lifts(predictor: Predictor, readings: Sequence[Reading]) -> csr_array:
    """(tokens, labels): spelling's part of A_ij, for the texts end to end."""
    if predictor.spelling and predictor.settings.aligned:
        return lifts(predictor.spelling, predictor.rule.spelling_weight, [one.tokens for one in readings])
    return csr_array((sum(len(one.ids) for one in readings), len(predictor.taxonomy)), dtype=np.float32)


def _not_faint(
    predictor: Predictor, contexts: np.ndarray, labels: list[LabelPath], spelled: csr_array
) -> np.ndarray:
    """The tokens that `labels` might keep. Beside "no label", a share is at most its logit's sigmoid."""
    settings, tree = predictor.settings, predictor.taxonomy
    if not settings.aligned or len(contexts) * len(tree) < _FEW_SCORES:
        return np.arange(len(contexts))
    columns = [tree.index(label) for label in labels if label in tree]
    logits = predictor.token_logits(contexts, columns) + torch.from_numpy(spelled[:, columns].toarray())
    return np.flatnonzero((logits / settings.gumbel_temperature).sigmoid().sum(1) > settings.gamma)


def _word_scores(
    text: str, reading: Reading, labels: list[LabelPath], by_token: np.ndarray, raw: bool, lift: bool
) -> WordScores:
    words = reading.words
    if not raw:
        word_weights = [weight(reading.tokens.text[start:end]) for start, end in words.spans.tolist()]
        weights = np.array([*word_weights, 0])[words.token_word]
        if lift:
            telling = np.ix_(weights == 1, _ends(labels))
            by_token[telling] = lifted(by_token[telling])
        by_token *= weights[:, None]
    within = np.array([[is_within(label, branch) for branch in labels] for label in labels], dtype=float)
    scores = words.highest(by_token @ within.reshape(len(labels), len(labels))).round(6).clip(0, 1)
    total = words.highest(by_token.sum(1))
    return WordScores(text, labels, words.spans, scores, total, reading.window_end, raw)


def _shares(
    predictor: Predictor, contexts: np.ndarray, spelled: csr_array, draw: Draw | None
) -> Iterator[tuple[int, np.ndarray]]:
    """P_ij over all the model's labels, for a run of tokens at a time, with where that starts."""
    temperature = draw.temperature if draw else predictor.settings.gumbel_temperature
    random = torch.Generator().manual_seed(draw.seed) if draw else None
    generator, size = predictor.model.generator, tokens_at_once(predictor.keys)
    for start in range(0, len(contexts) if predictor.settings.has_generator else 0, size):
        token_logits = predictor.token_logits(contexts[start : start + size])
        token_logits += torch.from_numpy(spelled[start : start + size].toarray())
        shares = generator.probabilities(token_logits, temperature, noise=bool(draw), random=random)
        yield start, shares.numpy()


def predict_with_keywords(predictor: Predictor, texts: Iterable[str], top: int = 0) -> Iterator[Prediction]:
    """Only an aligned generator's words explain, and a result file travels without our warning."""
    gamma = predictor.settings.gamma
    if not predictor.settings.aligned:
        yield from (replace(prediction, keywords=[]) for prediction in predictor.predict(texts, top))
        return
    for scores in predictor.score_chunks(texts, top):
        chunk = [prediction.text for prediction in scores.predictions]
        readings = [read_words(predictor, *one) for one in zip(chunk, scores.tokens, strict=True)]
        found = score_readings(predictor, chunk, readings, (p.labels for p in scores.predictions))
        for prediction, words in zip(scores.predictions, found, strict=True):
            yield replace(prediction, keywords=words.top_words(gamma, TOP_KEYWORDS))
