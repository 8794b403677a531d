"""A row for each label, where one text takes several rows."""

from collections.abc import Sequence

from htc_core.domain.documents import Document
from htc_core.domain.read_options import ReadOptions, RepeatedTexts
from htc_core.domain.taxonomy import deepest, show_paths
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns import known_names
from htc_core.files.source.table import Table, cell_text

_SUSPICIOUS_SHARE = 0.1  # of the texts; below it, they are slips, which the checks name
_WORDS: dict[RepeatedTexts, str] = {"merge": "one document with all their labels", "keep": "a document each"}
RowGroups = list[list[int]]


def merged(
    table: Table, documents: Sequence[Document], places: Sequence[int], remembered: ReadOptions
) -> dict[int, Document] | None:
    """By their first row's index, if rows are to be merged. `places` are the rows' indices in the table."""
    asked = table.options.repeated_texts
    groups = _groups([document.text for document in documents]) if asked != "keep" else []
    mixed = [group for group in groups if len({documents[index].labels for index in group}) > 1]
    if not mixed:
        return None

    def joined(group: list[int]) -> Document:
        paths = deepest(path for index in group for path in documents[index].labels)
        return Document(documents[group[0]].text, tuple(paths))

    def sample(answer: RepeatedTexts) -> list[str]:
        apart = [documents[index] for group in mixed[:2] for index in group]
        shown = map(joined, mixed[:4]) if answer == "merge" else apart
        return [f"{show_paths(document.labels)}: {document.text[:100]}" for document in shown]

    if not asked:
        texts = len(documents) - sum(len(group) - 1 for group in groups)
        candidates = _candidates(table, [[places[i] for i in group] for group in mixed], texts, remembered)
        asked = table.choices.choose("What are rows with the same text?", candidates, sample)
    if asked == "keep":
        return None
    later = {index for group in groups for index in group[1:]}
    kept = {index: document for index, document in enumerate(documents) if index not in later}
    return kept | {group[0]: joined(group) for group in groups}


def _groups(texts: list[str]) -> RowGroups:
    first: dict[str, int] = {}
    groups: dict[int, list[int]] = {}
    for index, text in enumerate(texts):
        if (earlier := first.setdefault(text, index)) != index:
            groups.setdefault(earlier, [earlier]).append(index)
    return list(groups.values())


def _candidates(
    table: Table, mixed: RowGroups, texts: int, remembered: ReadOptions
) -> list[Guess[RepeatedTexts]]:
    def candidate(answer: RepeatedTexts, grade: Grade, reason: str) -> Guess[RepeatedTexts]:
        return Guess(answer, grade, _WORDS[answer], reason, {"repeated_texts": answer})

    keep = candidate("keep", Grade.FITS, "nothing else shows that they belong together")
    if remembered.repeated_texts and remembered.label_columns == table.options.label_columns:
        return [candidate(remembered.repeated_texts, Grade.PROVEN, "the run's own data was read so")]
    annotators = any(
        word.startswith("annotator") for name in table.columns for word in known_names.words(name)
    )
    if not annotators and (column := _shared_id(table, mixed)):
        return [candidate("merge", Grade.HEADING, f"they have the same {column}")]
    suspicious = len(mixed) >= max(2, _SUSPICIOUS_SHARE * texts)
    return [keep, candidate("merge", Grade.FITS, "")] if suspicious else [keep]


def _shared_id(table: Table, mixed: RowGroups) -> str | None:
    """A column of ids that is the same within each of these groups of rows, and differs between them."""
    wanted = {index for group in mixed for index in group}
    places = [place for place, name in enumerate(table.columns) if known_names.is_id_heading(name)]
    rows = enumerate(table.rows()) if places else ()
    ids = {index: [cell_text(row[place]) for place in places] for index, row in rows if index in wanted}
    for number, place in enumerate(places):
        found = [{ids[index][number] for index in group} - {""} for group in mixed]
        same = [next(iter(one)) for one in found if len(one) == 1]
        if len(same) >= 0.9 * len(mixed) and len(set(same)) == len(same):
            return table.columns[place]
    return None
