"""Unlabelled texts as sentences, for pre-training."""

from collections.abc import Iterable
from dataclasses import dataclass

import sentencex

from htc_core.datasets.near_copies import copy_key, has_copy
from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, count
from htc_core.encoders.message.reading import message_of

FEWEST_DOCUMENTS = 20
MOST_SENTENCES = 12  # of a document in one step
_WARNING_SHARE = 0.5


@dataclass(frozen=True)
class Corpus:
    name: str
    documents: list[list[str]]  # each of two sentences or more
    warnings: list[str]
    note: str  # what is used, in words


def split_sentences(text: str) -> list[str]:
    """The English rules also know the full stops of Chinese and other scripts."""
    return [sentence for part in sentencex.segment("en", text) if (sentence := part.strip())]


def make_corpus(data: Dataset, held_out: Iterable[str] = ()) -> Corpus:
    """Each different text of several sentences, unless it or a near-copy is among the `held_out` ones."""
    texts = list({copy_key(d.text): message_of(d.text) for d in data.documents if d.text.strip()}.values())
    barred = has_copy(texts, list(held_out))
    allowed = [text for text, is_barred in zip(texts, barred, strict=True) if not is_barred]
    documents = [sentences for sentences in map(split_sentences, allowed) if len(sentences) > 1]
    have = f"{len(documents):,} of its {count(len(allowed), 'different text')} have several sentences"
    left_out = f", once {count(sum(barred), 'held-out text')} are left out" if any(barred) else ""
    if len(documents) < FEWEST_DOCUMENTS:
        raise UserError(
            f"{data.name}: only {have}{left_out}. Pre-training predicts the next sentence, "
            "and needs at least "
            f"{FEWEST_DOCUMENTS} such texts. Give longer texts, or train without it."
        )
    warnings = list(data.warnings)
    if len(documents) < _WARNING_SHARE * len(allowed):
        warnings.append(f"{data.name}: only {have}, so pre-training leaves most of them out.")
    return Corpus(data.name, documents, warnings, f"{data.name}: {have}{left_out}.")


def sentences_read(documents: list[list[str]], epochs: int) -> int:
    return epochs * sum(min(len(document), MOST_SENTENCES) for document in documents)
