"""The shapes in which taxonomies are published.

A shape's module is named as `--taxonomy-shape` names it, and has `WORDS`, `fit(source)` and `read(source)`.
"""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from htc_core.domain.documents import Dataset
from htc_core.domain.errors import UserError, clipped, some
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy, show_path
from htc_core.files import limits
from htc_core.files.choices import Guess
from htc_core.files.plugins import modules_of
from htc_core.files.source.content import Wanted, opened
from htc_core.files.taxonomy.entries import ParsedTree
from htc_core.files.taxonomy.file import TaxonomyFile
from htc_core.files.taxonomy.loading import load

_MARKUP = re.compile(r"[{};\[]$| = |^[\s-]*(name|id|label|title|description|is_a): ")
_REMEDY = (
    "Give a table with the columns id, parent and name, or a path on each line, such as Billing > Refund."
)


def shapes() -> dict[str, str]:
    return {name: module.WORDS for name, module in modules_of(__name__).items()}


def read_tree(path: Path, options: ReadOptions, remembered: ReadOptions | None = None) -> Dataset:
    """A taxonomy file alone, as a data set with no documents."""
    of_file = ReadOptions(
        options.taxonomy_encoding,
        sheet=options.taxonomy_sheet,
        language=options.language,
        strict=options.strict,
    )
    with opened(path, Wanted(of_file, remembered or ReadOptions()), limits.TAXONOMY_BYTES) as file:
        file.choices.renamed = {"encoding": "taxonomy_encoding", "sheet": "taxonomy_sheet"}
        source = load(file)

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
    if not options.taxonomy_shape and not source.columns.headings and not source.is_rdf:
        _refuse_prose(source, taxonomy)
    doubts = file.choices.doubts
    language = f", in the language {source.language!r}" if source.language else ""
    return Dataset(
        file.name,
        [],
        taxonomy,
        taxonomy,
        options=replace(options, taxonomy_shape=shape, language=source.language),
        reading=[f"Taxonomy: {shapes()[shape]}{language}"],
        warnings=[*map(str, doubts), *source.warnings, *notices],
        doubts=doubts,
        choices=file.choices.made,
        languages=source.languages,
    )


def _candidates(source: TaxonomyFile) -> list[Guess[str]]:
    found = [
        Guess(name, fit.grade, module.WORDS, fit.reason, {"taxonomy_shape": name}, fit.rank)
        for name, module in modules_of(__name__).items()
        if (fit := module.fit(source))
    ]
    if not found:
        headings = source.columns.headings
        named = f", with the columns {some(headings, 12)}," if headings else ""
        raise UserError(f"{source.name}{named} is not a taxonomy of a shape that is known. {_REMEDY}")
    return found


def _refuse_prose(source: TaxonomyFile, taxonomy: Taxonomy) -> None:
    """With no heading to call them names, sentences and lines of markup are no labels."""
    leaves = [path[-1] for path in taxonomy if not taxonomy.children(path)]
    sentences = [leaf for leaf in leaves if len(leaf.split()) >= (4 if leaf.endswith((".", "?", "!")) else 9)]
    markup = [line.strip() for _, line in source.lines if _MARKUP.search(line)]
    for odd, most in ((sentences, len(leaves) / 2), (markup, len(source.lines) / 5)):
        if len(odd) > most:
            raise UserError(
                f"{source.name} is not a taxonomy of a shape that is known: "
                f"{clipped(odd[0], 80)!r} would be a label. {_REMEDY}"
            )
