"""The shapes in which taxonomies are published.

A shape's module is named as `--taxonomy-shape` names it, and has `WORDS`, `fit(source)` and `read(source)`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.messages import read_option
from htc_core.domain.read_options import TAXONOMY_OPTIONS, ReadOptions
from htc_core.domain.taxonomy import Taxonomy, show_path
from htc_core.files import limits
from htc_core.files.choices import Grade, Guess
from htc_core.files.columns.known_names import SURE_TEXT_HEADINGS, plain
from htc_core.files.plugins import modules_of
from htc_core.files.source.content import Wanted, opened
from htc_core.files.taxonomy.entries import ParsedTree
from htc_core.files.taxonomy.file import ROLE_OPTIONS, TaxonomyFile
from htc_core.files.taxonomy.loading import load
from htc_core.files.taxonomy.roles import with_roles

_MARKUP = re.compile(r"[{};\[]$| = |^[\s-]*(name|id|label|title|description|is_a): ")
_REMEDY = (
    "Give a table with the columns id, parent and name, or a path on each line, such as Billing > Refund."
)


def shapes() -> dict[str, str]:
    return {name: module.WORDS for name, module in modules_of(__name__).items()}


@contextmanager
def loaded(path: Path, options: ReadOptions, remembered: ReadOptions | None = None) -> Iterator[TaxonomyFile]:
    """Before any column has a role."""
    asked = {name: getattr(options, name) for name in (*TAXONOMY_OPTIONS, "strict")}
    of_file = ReadOptions(options.taxonomy_encoding, sheet=options.taxonomy_sheet, **asked)
    with opened(path, Wanted(of_file, remembered or ReadOptions()), limits.TAXONOMY_BYTES) as file:
        file.choices.renamed = {"encoding": "taxonomy_encoding", "sheet": "taxonomy_sheet"}
        yield load(file)


def read_tree(path: Path, options: ReadOptions, remembered: ReadOptions | None = None) -> Dataset:
    """A taxonomy file alone, as a data set with no documents."""
    with loaded(path, options, remembered) as source:
        source, file = with_roles(source), source.file
        _refuse_documents(source)

        @cache
        def read(shape: str) -> ParsedTree:
            return modules_of(__name__)[shape].read(source)

        shape = options.taxonomy_shape or file.choices.choose(
            "What shape has the taxonomy?",
            _candidates(source),
            lambda one: list(map(show_path, read(one).taxonomy)),
        )
        if shape not in shapes():
            raise UserError(f"A taxonomy's shape cannot be {shape!r}. Choose from {', '.join(shapes())}.")
        taxonomy, notices = read(shape)
    if not len(taxonomy):
        raise UserError(f"{file.name} holds no labels. {_REMEDY}")
    if not options.taxonomy_shape:
        _refuse_prose(source, taxonomy)
        _doubt_size(source, taxonomy, shape)
        _warn_of_documents(source, taxonomy)
    doubts, columns = file.choices.doubts, _columns_read(source)
    language = f", in the language {source.language!r}" if source.language else ""
    found = replace(options, taxonomy_shape=shape, language=source.language, **columns)
    return Dataset(
        file.name,
        [],
        taxonomy,
        taxonomy,
        options=replace(found, taxonomy_header_row=source.header_row),
        reading=[f"Taxonomy: {shapes()[shape]}{language}", *_describe(source, columns)],
        warnings=[*map(str, doubts), *source.warnings, *notices],
        doubts=doubts,
        choices=file.choices.made,
        languages=source.languages,
    )


def _columns_read(source: TaxonomyFile) -> dict[str, Any]:
    """As the options that would ask for them."""
    if not source.headings or (source.header_row == 0 and not source.has("id", "uri", "name")):
        return {}
    roles = {role: source.headings[place] for role, place in source.columns.roles.items()}
    levels = tuple(source.headings[place] for place in source.columns.levels)
    found = {option: roles.get(role, "") for role, option in ROLE_OPTIONS.items()}
    return found | {"taxonomy_level_columns": levels or None}


def _describe(source: TaxonomyFile, columns: dict[str, Any]) -> list[str]:
    parts = [
        f"{option.split('_')[1]}s in {some(names) if isinstance(names, tuple) else clipped(names)}"
        for option, names in columns.items()
        if names
    ]
    unused = [f"not used: {some(source.unused, 12)}"] if source.unused else []
    return [f"Taxonomy's columns: {'; '.join(parts + unused)}"] if parts else []


def _candidates(source: TaxonomyFile) -> list[Guess[str]]:
    found = [
        Guess(name, fit.grade, module.WORDS, fit.reason, {"taxonomy_shape": name}, fit.rank)
        for name, module in modules_of(__name__).items()
        if (fit := module.fit(source))
    ]
    if not found:
        raise _unknown_shape(source, "")
    return found


def _unknown_shape(source: TaxonomyFile, cause: str) -> UserError:
    message = f"{source.name} is not a taxonomy of a shape that is known{cause}. {_REMEDY}"
    if source.headings:
        name, levels = read_option("taxonomy_name_column"), read_option("taxonomy_level_columns")
        message += f" Or choose among its columns, {some(source.headings, 12)}, with {name} or {levels}."
    return UserError(message)


def _doubt_size(source: TaxonomyFile, taxonomy: Taxonomy, shape: str) -> None:
    """Only paths can name more labels than there are cells. Elsewhere, wrong parents multiply the labels."""
    cells = sum(bool(cell) for _, row in source.rows for cell in row)
    if shape != "paths" and 0 < cells < len(taxonomy):
        reason = f"nothing fits better, though it makes {len(taxonomy):,} labels of {cells:,} cells"
        guess = Guess(shape, Grade.FALLBACK, shapes()[shape], reason, {"taxonomy_shape": shape})
        source.file.choices.choose("Is the tree this large?", [guess], lambda _: [*map(show_path, taxonomy)])


def _refuse_documents(source: TaxonomyFile) -> None:
    texts = [heading for heading in source.headings if plain(heading) in SURE_TEXT_HEADINGS]
    has_own_codes = len(set(source.values("id"))) > 0.8 * len(source.rows)
    options = source.file.options
    if texts and not (has_own_codes or options.taxonomy_name_column or options.taxonomy_level_columns):
        raise _unknown_shape(source, f": it has the column {texts[0]!r}, as a file of documents has")


def _warn_of_documents(source: TaxonomyFile, taxonomy: Taxonomy) -> None:
    """Texts that each have a number read like a flat list of codes and names."""
    place = source.columns.roles.get("name")
    if taxonomy.depth > 1 or place is None or not source.headings or source.file.options.taxonomy_name_column:
        return
    if plain(heading := source.headings[place]) in SURE_TEXT_HEADINGS:
        confirm = read_option("taxonomy_name_column", heading)
        source.warnings.append(
            f"{source.name} may be a file of texts, and not a taxonomy: each cell of its column {heading!r} "
            f"became a label. If they are labels, confirm it with {confirm}."
        )


def _refuse_prose(source: TaxonomyFile, taxonomy: Taxonomy) -> None:
    """With no code or heading to call them names, sentences and lines of markup are no labels."""
    if source.is_rdf or (source.headings and (source.header_row != 0 or source.has("id", "name"))):
        return
    leaves = [path[-1] for path in taxonomy if not taxonomy.children(path)]
    sentences = [leaf for leaf in leaves if len(leaf.split()) >= (4 if leaf.endswith((".", "?", "!")) else 9)]
    markup = [line.strip() for _, line in source.lines if _MARKUP.search(line)]
    for odd, most in ((sentences, len(leaves) / 2), (markup, len(source.lines) / 5)):
        if len(odd) > most:
            raise _unknown_shape(source, f": {clipped(odd[0], 80)!r} would be a label")
