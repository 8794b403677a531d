"""Train, dev and test splits."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal

from htc_core.datasets.coding_index import NO_INDEX, CodingIndex
from htc_core.datasets.fingerprints import SeenTexts, fingerprint
from htc_core.datasets.near_copies import copy_groups, copy_key, has_copy
from htc_core.domain.documents import Dataset, Document, text_key
from htc_core.domain.errors import UserError, count
from htc_core.domain.messages import setting
from htc_core.domain.settings import PathCount, Settings
from htc_core.domain.taxonomy import LabelPath, Taxonomy

HELD_OUT_SHARE = 0.15  # for each split that is carved
MOST_HELD_OUT = 3000  # more would slow every epoch's evaluation and tell little more
SEVERAL_PATHS_SHARE = 0.05  # of the training documents
ENOUGH_FOR_A_PATH, ENOUGH_DOCUMENTS = 10, 2000  # with either, dev and test are carved
FOLDS = 5
FEWEST_SCORED = 10  # held-out texts; with fewer, a score means nothing
FEWEST_TO_TUNE = 100  # dev documents; fewer would choose the decoding rule by chance
_SAMPLE = 500
MOST_POOL = 15_000  # each must be encoded, and more would add little
MOST_PHRASES = 15_000  # of a coding index, that teach the model. All of them still match.

SplitName = Literal["train", "dev", "test"]


@dataclass(frozen=True)
class Splits:
    train: list[Document]
    dev: list[Document]  # empty where there are too few documents
    test: list[Document]  # empty where dev serves as the held-out split
    taxonomy: Taxonomy  # the model's labels: the training documents', and a taxonomy file's
    several_paths: bool  # whether the model may give a text more than one
    warnings: list[str] = field(default_factory=list, compare=False)
    pool: list[str] = field(default_factory=list)  # unlabelled texts, none of which is in a split
    learned: int = 0  # texts that stay out of the score, as the model learns them or near-copies of them
    index: CodingIndex = NO_INDEX

    @property
    def examples(self) -> list[Document]:
        """What the model learns from: the training documents, and then the index's phrases and guides."""
        return [*self.train, *self.index.examples(MOST_PHRASES)]

    @property
    def held_out(self) -> SplitName:
        """The split that the run is scored on. For "train", that is by cross-validation."""
        return "test" if self.test else "dev" if self.dev else "train"

    @property
    def trial_documents(self) -> list[Document]:
        """To test the keywords on, which takes no labels: held-out ones where there are any."""
        return self.test or self.dev or [*map(Document, self.pool)] or self.train

    @property
    def sample_texts(self) -> list[str]:
        """Some that show how long the texts are. With no others, the labels' wordings stand in."""
        texts = [*(d.text for d in self.train), *self.pool] or [*map(self.taxonomy.wording, self.taxonomy)]
        return texts[:: max(1, len(texts) // _SAMPLE)]

    @property
    def trains_by_steps(self) -> bool:
        """Gradient steps can overfit, so they take a dev split to check them."""
        return bool(self.train and self.dev)

    @property
    def notes(self) -> list[str]:
        """How the model will be fitted and judged."""
        notes = [self.paths_note] if self.train else []
        if self.pool:
            notes.append(f"Pool: {count(len(self.pool), 'unlabelled text')}")
        if self.index.guides:
            notes.append(f"Guides: {count(len(self.index.guides), 'text')} of accepted proposals")
            if not self.train:
                return [*notes, "With no labelled texts, the model goes by those and the labels' names."]
        if self.index and not self.train:
            return [*notes, "With no labelled texts, the model goes by the index and the labels' names."]
        if not self.train:
            return [*notes, "With no examples, the model goes by the labels' names and descriptions."]
        if not self.dev:
            notes.append(
                "There are too few documents to hold a dev split out, so all of them train, with no "
                "fine-tuning, and cross-validation stands in. "
                f"To carve one anyway, set {setting('dev_share')}."
            )
        return notes

    @property
    def held_out_texts(self) -> list[str]:
        return [document.text for document in (*self.dev, *self.test)]

    @property
    def paths_note(self) -> str:
        odd = sum(len(document.labels) > 1 for document in self.train)
        return (
            f"Paths: {'several' if self.several_paths else 'one'} for each text; "
            f"{odd:,} of {count(len(self.train), 'training document')} came with several"
        )

    def by_name(self) -> dict[SplitName, list[Document]]:
        return {"train": self.train, "dev": self.dev, "test": self.test}


@dataclass(frozen=True)
class History:
    """What the run to start from, if there is one, has done with which texts."""

    name: str = ""
    learned: SeenTexts = field(default_factory=SeenTexts)  # its ancestors' included
    dev: Sequence[Document] = ()
    test: Sequence[Document] = ()

    def learning(self, documents: Sequence[Document]) -> SeenTexts:
        """What a run that starts from it will have learned."""
        return replace(self.learned, texts=[*self.learned.texts, *_texts(documents)])


NO_HISTORY = History()


def require_labels(data: Dataset) -> None:
    """A file's reader sees to this, but a Dataset can be built by hand."""
    if not data.documents:
        raise UserError(f"{data.name} has no documents. Add some.")
    for number, document in enumerate(data.documents, 1):
        if not document.labels:
            raise UserError(f"{data.name}: document {number} has no label. Label it, or leave it out.")


def make_splits(
    data: Dataset,
    dev: Dataset | None,
    test: Dataset | None,
    settings: Settings,
    history: History = NO_HISTORY,
    pool: Dataset | None = None,
    index: CodingIndex = NO_INDEX,
) -> Splits:
    """Carve dev where it is not given, and test too where neither is.

    Neither holds a text that is learned, nor a near-copy of one, and dev gives up those that test has.
    Of few documents none is carved: all train, and cross-validation judges them.
    The phrases of an `index` count as learned.
    """
    phrases = [*history.learned.texts, *index.texts]
    history = replace(history, learned=replace(history.learned, texts=phrases))
    learned, warnings = history.learning(data.documents), list[str]()
    reporting = _unlearned(test, "test", learned, warnings)
    tuning = _unlearned(dev, "dev", learned, warnings)
    left_out = len(dev.documents) - len(tuning) if dev and tuning else 0
    if dev and 0 < len(apart := _without(tuning, SeenTexts(_texts(reporting)))) < len(tuning):
        shared = count(len(tuning) - len(apart), "text")
        warnings.append(f"{dev.name}: dev goes without {shared} that test has too, or has near-copies of.")
        tuning = apart
    usual = min(HELD_OUT_SHARE, MOST_HELD_OUT / max(1, len(data.documents)))
    shares = [settings.dev_share or usual, settings.test_share or usual][: 1 if dev or reporting else 2]
    needs_dev = not settings.recipe.warm_start
    asked = needs_dev or settings.dev_share or settings.test_share or history.dev
    if tuning or (too_few_to_hold_out(data.documents) and not asked):
        shares = []
    given = _texts(test.documents) if test and reporting else []
    train, *carved = carve(data.documents, shares, settings.seed, history, given)
    taxonomy = (data.given_taxonomy or Taxonomy([])).extended({p for d in train for p in d.labels})
    taxonomy = taxonomy.extended(set(index.labels.values()))
    learned = history.learning(train)
    if carved:  # where a long chain of near-copies was cut, its two ends may lie in two splits
        tuning = _without(carved[0], learned)
        left_out = len(carved[0]) - len(tuning)
    if not tuning:
        fitting = [document for document in history.dev if all(path in taxonomy for path in document.labels)]
        if tuning := _without(fitting, history.learning([*train, *reporting])):
            warnings.append(
                f"{data.name} has no new texts to hold out, so this run tunes on {history.name}'s dev split."
            )
    if needs_dev and not (train and tuning):
        raise UserError(
            f"{data.name} has too few documents for the {settings.preset} preset, which must hold some out. "
            f"Add examples, or use {setting('preset', 'quick')}."
        )
    several = wants_several_paths(train, settings.paths)
    if not several and (odd := sum(len(document.labels) > 1 for document in train)):
        warnings.append(
            f"The model will give each text one path, though {odd:,} of the training documents came with "
            f"several. To change that, use {setting('paths', 'several')}."
        )
    if len(carved) > 1:
        given, reporting = _texts(carved[1]), _without(carved[1], learned)
    if reporting:
        left_out = len(given) - len(reporting)
    elif not tuning:
        left_out = sum(history.learned.cover(_texts(train)))
    splits = Splits(train, tuning, reporting, taxonomy, several, warnings, learned=left_out, index=index)
    return with_pool(splits, pool) if pool else splits


def too_few_to_hold_out(documents: Sequence[Document]) -> bool:
    """Each example then counts, and a carved split would be too small to tune on or to report."""
    paths = {path for document in documents for path in document.labels}
    return len(documents) < min(ENOUGH_DOCUMENTS, ENOUGH_FOR_A_PATH * max(1, len(paths)))


def with_pool(splits: Splits, pool: Dataset) -> Splits:
    """Each different text that no split has a near-copy of. Their order has no bearing on which are kept."""
    texts = list({copy_key(text): text for text in sorted(_texts(pool.documents)) if text.strip()}.values())
    warnings = list(pool.warnings)
    if any(held_out := has_copy(texts, splits.held_out_texts)):
        warnings.append(
            f"{pool.name}: the pool goes without {count(sum(held_out), 'text')} of dev or test, "
            "so that the scores stay honest."
        )
    flagged = zip(texts, held_out, has_copy(texts, _texts(splits.train)), strict=True)
    kept = sorted((text for text, *barred in flagged if not any(barred)), key=fingerprint)
    if len(kept) > MOST_POOL:
        warnings.append(f"{pool.name}: the pool is a random {MOST_POOL:,} of its {len(kept):,} new texts.")
    return replace(splits, pool=kept[:MOST_POOL], warnings=splits.warnings + warnings)


def folds(documents: Sequence[Document], seed: int) -> list[tuple[list[int], list[int]]]:
    """For each round of cross-validation, the positions to learn from and those to predict.

    Each round holds out a like number of every label's documents, so that none stands out for its lack.
    Near-copies stay together, and the order of the documents has no bearing on a text's round.
    """
    order = sorted(range(len(documents)), key=lambda i: text_key(documents[i].text))
    dealt, rounds = Counter[LabelPath](), [set[int]() for _ in range(FOLDS)]
    for path, group in _stratified([documents[i] for i in order], seed):
        rounds[dealt[path] % FOLDS].update(order[i] for i in group)
        dealt[path] += 1
    return [
        ([i for i in range(len(order)) if i not in unseen], sorted(unseen)) for unseen in rounds if unseen
    ]


def _stratified(documents: Sequence[Document], seed: int) -> list[tuple[LabelPath, list[int]]]:
    """The positions of each group of near-copies, with its rarest path. Sorted by that, else at random."""
    by_first: dict[int, list[int]] = {}
    for index, first in enumerate(copy_groups(_texts(documents))):
        by_first.setdefault(first, []).append(index)
    frequency = Counter(path for document in documents for path in document.labels)
    groups = list(by_first.values())
    random.Random(seed).shuffle(groups)
    ranked = [(min((frequency[p], p) for i in group for p in documents[i].labels), group) for group in groups]
    return [(path, group) for (_, path), group in sorted(ranked, key=lambda pair: pair[0])]


def _texts(documents: Sequence[Document]) -> list[str]:
    return [document.text for document in documents]


def _without(documents: Sequence[Document], seen: SeenTexts) -> list[Document]:
    return [d for d, known in zip(documents, seen.cover(_texts(documents)), strict=True) if not known]


def _unlearned(
    given: Dataset | None, split: SplitName, learned: SeenTexts, warnings: list[str]
) -> list[Document]:
    """What a file has for a held-out split. What it loses is added to the `warnings`."""
    if given is None:
        return []
    if not (kept := _without(given.documents, learned)):
        warnings.append(
            f"{given.name} has no text that training does not see, or see a near-copy of, so it is not used "
            f"as {split}. Give a file of other texts."
        )
    elif lost := len(given.documents) - len(kept):
        warnings.append(
            f"{given.name}: {split} goes without {lost:,} of its {len(given.documents):,} texts, "
            "as the model learns them or near-copies of them."
        )
    return kept


def wants_several_paths(train: Sequence[Document], paths: PathCount = "auto") -> bool:
    """Thresholds cost accuracy on texts with one path, so a few stray rows must not call for them."""
    if paths != "auto":
        return paths == "several"
    return sum(len(document.labels) > 1 for document in train) >= max(2, SEVERAL_PATHS_SHARE * len(train))


def carve(
    documents: list[Document],
    shares: list[float],
    seed: int,
    history: History = NO_HISTORY,
    test: Sequence[str] = (),
) -> list[list[Document]]:
    """The training documents, then a held-out list for each share, each in the file's order.

    The lists are stratified by each document's rarest path. Near-copies stay together, and every
    path keeps an example in training. A text that the `history` knows stays in the split that it was in.
    One that a given `test` split has too trains, and so is neither scored nor tuned on.
    """
    if not (parts := len(shares)):
        return [documents]
    groups = [group for _, group in _stratified(documents, seed)]
    texts = _texts(documents)

    def paths(group: list[int]) -> set[LabelPath]:
        return {path for index in group for path in documents[index].labels}

    def among(seen: SeenTexts) -> list[list[int]]:
        known = seen.cover(texts)
        return [group for group in groups if any(known[index] for index in group)]

    learned = among(history.learned) + among(SeenTexts(test))
    earlier = enumerate([history.dev, history.test][:parts], 1)
    places = {group[0]: part for part, split in earlier for group in among(SeenTexts(_texts(split)))}
    places |= {group[0]: 0 for group in learned}
    covered = {path for group in learned for path in paths(group)}
    members: list[list[list[int]]] = [[] for _ in range(parts + 1)]
    owed = [0.0] * parts  # documents that each held-out list is short of its share so far
    for group in sorted(groups, key=lambda group: group[0] in places):
        spare = paths(group) <= covered
        if (part := places.get(group[0])) is None:
            # Capped, so that a run of one-example labels is not paid for by the next label alone.
            most = max(1.0, len(group) / 2)
            owed = [min(debt, most) + share * len(group) for debt, share in zip(owed, shares, strict=True)]
            due = [number for number, debt in enumerate(owed, 1) if spare and debt >= len(group) / 2]
            if part := max(due, key=lambda number: (not members[number], owed[number - 1]), default=0):
                owed[part - 1] -= len(group)
        members[place := part if part and spare else 0].append(group)
        if not place:
            covered |= paths(group)
    if not members[1]:  # in a tiny file, or with a tiny share, one group whose paths all have another example
        examples = Counter(path for group in members[0] for path in paths(group))
        spares = (g for g in members[0] if places.get(g[0]) != 0 and all(examples[p] > 1 for p in paths(g)))
        if found := next(spares, None):
            members[0].remove(found)
            members[1] = [found]
        elif members[-1]:
            members[1] = [members[-1].pop()]
    return [[documents[index] for index in sorted(chain.from_iterable(part))] for part in members]
