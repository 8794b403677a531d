"""How much a text is like those that a model knows. It is learned from texts that fit the tree alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

LEAST_FAMILIARITY = 0.04  # under which a text is out of scope; so is this share of texts like the known ones

_MOST_TEXTS = 20_000  # evenly spaced, to bound the time that a text takes
_NEIGHBOURS = 2
_NAME_EXAMPLES = 1.5  # that a label's own wording counts as
_TIGHTNESS_WEIGHT = 0.6
_TIGHTNESS_EXAMPLES = 5  # that the mean label's tightness counts as
_ENOUGH_HELD_OUT = 200  # with fewer, the known texts are judged by one another too
_MOST_JUDGED = 1000
_SAME = 0.999  # the cosine above which two vectors are one text's
_BLOCK = 128

Inner = Callable[[np.ndarray, np.ndarray], np.ndarray]  # each row of one with each row of the other


class Known(NamedTuple):
    """Vectors have a length of 1."""

    texts: np.ndarray  # (texts, width)
    centres: np.ndarray  # (labels, width), for labels that have examples or a wording
    handicaps: np.ndarray  # (labels,): where a label's examples lie close, a text must lie closer
    usual: np.ndarray  # the likeness of texts that fit, in rising order

    def likeness(
        self, vectors: np.ndarray, to_centres: np.ndarray, others_only: bool = False, inner: Inner = np.inner
    ) -> np.ndarray:
        """The mean of two cosines: to the nearest label's centre, and to the nearest texts."""
        likeness = (to_centres - self.handicaps).max(1)
        if (most := min(_NEIGHBOURS, len(self.texts))) == 0:
            return likeness
        for start in range(0, len(vectors), _BLOCK):
            cosines, some = inner(vectors[start : start + _BLOCK], self.texts), slice(start, start + _BLOCK)
            if others_only:
                cosines[cosines > _SAME] = 0
            likeness[some] = (likeness[some] + np.partition(cosines, -most, axis=1)[:, -most:].mean(1)) / 2
        return likeness

    def familiarity(self, vectors: np.ndarray, inner: Inner = np.inner) -> np.ndarray:
        """The share of fitting texts that are less like the known ones. Below them all, it fades to 0."""
        vectors, usual = unit(vectors), self.usual
        likeness = self.likeness(vectors, inner(vectors, self.centres), inner=inner)
        ranks = np.arange(1, len(usual) + 1) / (len(usual) + 1)
        fading = np.exp(np.minimum(likeness - usual[0], 0) / max((1 - usual[len(usual) // 2]) / 8, 1e-4))
        return np.interp(likeness, np.append(usual, max(1, usual[-1])), np.append(ranks, 1)) * fading


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _spaced(size: int, most: int) -> np.ndarray:
    return np.linspace(0, size - 1, min(size, most)).astype(int)


def known_texts(train: np.ndarray, pool: np.ndarray) -> np.ndarray:
    texts = np.concatenate([train, pool])
    return unit(texts[_spaced(len(texts), _MOST_TEXTS)])


def learn(
    train: np.ndarray, labels: Sequence[Sequence[int]], names: np.ndarray, pool: np.ndarray, dev: np.ndarray
) -> Known | None:
    """`labels` are each training text's rows of `names`, in which a label with no wording has zeros."""
    examples, sums = unit(train), _NAME_EXAMPLES * unit(names)
    given = [(text, label) for text, rows in enumerate(labels) for label in rows]
    text_of, label_of = np.array(given, int).reshape(-1, 2).T
    np.add.at(sums, label_of, examples[text_of])
    if not (used := sums.any(1)).any():
        return None
    rest = sums[label_of] - examples[text_of]  # each example's centre, without itself
    tightness, accompanied = (unit(rest) * examples[text_of]).sum(1), np.abs(rest).max(1, initial=0) > 1e-5
    excess = (tightness - tightness[accompanied].sum() / max(1, accompanied.sum())) * accompanied
    counts = np.bincount(label_of, minlength=len(sums)) + _TIGHTNESS_EXAMPLES
    handicaps = _TIGHTNESS_WEIGHT * np.bincount(label_of, excess, len(sums)) / counts
    known = Known(known_texts(train, pool), unit(sums[used]), handicaps[used].astype(np.float32), np.zeros(0))

    usual = [known.likeness(dev := unit(dev), dev @ known.centres.T, others_only=True)]
    if len(dev) < _ENOUGH_HELD_OUT:
        others = unit(pool[_spaced(len(pool), _MOST_JUDGED)])
        usual.append(known.likeness(others, others @ known.centres.T, others_only=True))
    if sum(map(len, usual)) < _ENOUGH_HELD_OUT:
        judged = _spaced(len(examples), _MOST_JUDGED)
        cosines, pairs = examples[judged] @ known.centres.T, np.isin(text_of, judged)
        columns = (used.cumsum() - 1)[label_of[pairs]]
        cosines[np.searchsorted(judged, text_of[pairs]), columns] = tightness[pairs]
        usual.append(known.likeness(examples[judged], cosines, others_only=True))
    if not sum(map(len, usual)):
        usual.append(_between_labels(known.centres))
    return known._replace(usual=np.sort(np.concatenate(usual)))


def _between_labels(centres: np.ndarray) -> np.ndarray:
    """With no text to go by: one that fits should be nearer its label than most labels are to another."""
    some = centres[_spaced(len(centres), 50)]
    cosines = np.sort((some @ some.T)[np.triu_indices(len(some), 1)])
    return cosines[len(cosines) // 2 :] if len(cosines) else np.zeros(1, np.float32)
