"""Texts as words, word pairs and the character n-grams within words, each known by a 32-bit hash."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

_LONGEST = 5  # characters in an n-gram, which has at least 2, counting the spaces round a word
_MIXER = np.uint32(0x9E3779B1)
# TF-IDF gives a text's words and pairs this length, and its character n-grams that. Together they have 1.
_LENGTHS = np.array([0.55, 0.835], np.float32)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    mixed = first * _MIXER
    return (mixed ^ (mixed >> 15)) * _MIXER + second


def _character_grams(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each n-gram, its word's position and its hash."""
    characters = np.frombuffer("".join(f" {word} " for word in words).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    hashes, positions, found = characters, [], []
    for last in range(1, _LONGEST):
        hashes = _joined(hashes[:-1], characters[last:])
        within = owners[: len(hashes)] == owners[last:]
        positions.append(owners[last:][within])
        found.append(hashes[within])
    return np.concatenate(positions), np.concatenate(found)


def sparse(values: np.ndarray | float, rows: np.ndarray, columns: np.ndarray, *shape: int) -> csr_array:
    """Values that share a place are added up."""
    places = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.broadcast_to(values, len(rows)).astype(np.float32), places), shape=shape)


class Ngrams:
    """Of some texts, each given as its words. A term is a different word or pair, and is broken up once."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        numbers = dict[str, int]()
        rows = [np.array([numbers.setdefault(word, len(numbers)) for word in text], int) for text in texts]
        words, self.sizes = np.concatenate([np.zeros(0, int), *rows]), np.array([*map(len, rows)], int)
        self._owners = owners = np.repeat(np.arange(len(rows), dtype=np.int32), self.sizes)
        self._paired = paired = np.flatnonzero(owners[:-1] == owners[1:])  # each pair's first word
        pairs, numbered = np.unique(words[paired] * len(numbers) + words[paired + 1], return_inverse=True)
        self._terms = np.concatenate([words, numbered + len(numbers)])  # at each word, then at each pair

        whole = np.array([zlib.crc32(word.encode()) for word in numbers], np.uint32)
        first, second = np.divmod(pairs, max(1, len(numbers)))
        whole = np.concatenate([whole, _joined(whole[first], whole[second])])
        terms, grams = _character_grams(list(numbers))
        # The lowest bit tells a character n-gram from a word or a pair.
        self.hashes, columns = np.unique(np.concatenate([whole << 1, grams << 1 | 1]), return_inverse=True)
        self.kinds = (self.hashes & 1).astype(np.uint8)
        # (terms, hashes)
        self.parts = sparse(1, np.append(np.arange(len(whole)), terms), columns, len(whole), len(self.hashes))
        # (texts, terms). With the square root of each count, a text that is repeated keeps its direction.
        self.weights = sparse(1, np.append(owners, owners[paired]), self._terms, len(rows), len(whole)).sqrt()

    def counted(self) -> csr_array:
        """(texts, hashes)."""
        return self.weights @ self.parts

    def to_tfidf(self, counted: csr_array, rarity: np.ndarray) -> np.ndarray:
        """Changes `counted` in place. Returns the factors, (texts, kinds), that gave each text its length."""
        counted.data *= rarity[counted.indices]
        squares = csr_array((np.square(counted.data), counted.indices, counted.indptr), counted.shape)
        factors = _LENGTHS / np.sqrt(squares @ np.eye(2, dtype=np.float32)[self.kinds]).clip(1e-9)
        del squares
        kinds, sizes = self.kinds[counted.indices], np.diff(counted.indptr)
        for kind in (0, 1):
            np.multiply(counted.data, factors[:, kind].repeat(sizes), out=counted.data, where=kinds == kind)
        return factors

    def by_word(self, factors: np.ndarray) -> csr_array:
        """(words, terms): each word's share of its text's weights, times the text's factor.

        A pair is shared equally between its two words.
        """
        size, paired = len(self._owners), self._paired
        words = np.concatenate([np.arange(size), paired, paired + 1])
        terms, owners = np.append(self._terms, self._terms[size:]), self._owners[words]
        shares = factors[owners] / self.weights[owners, terms] if size else np.zeros(0)
        shares[size:] /= 2
        return sparse(shares, words, terms, size, self.parts.shape[0])
