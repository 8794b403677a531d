"""How to read a file. Whatever is left as None is detected."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from htc_core.domain.options import About

LayoutKind = Literal["levels", "paths", "flat", "names", "one-hot", "vector"]
Quotes = Literal["csv", "text"]
RepeatedTexts = Literal["merge", "keep"]

# Words that stand for separators which are awkward to type.
SEPARATOR_WORDS = {"tab": "\t", "newline": "\n", "space": " ", "none": ""}

_LAYOUTS = {
    "levels": "A column for each level",
    "paths": "Paths in a cell",
    "flat": "Flat labels",
    "names": "Names or codes from the taxonomy",
    "one-hot": "A column of 1 and 0 for each label",
    "vector": "A row of 1 and 0 in a cell",
}


@dataclass(frozen=True)
class ReadOptions:
    """Where the command takes the word none for a separator or a column, this takes "".

    >>> ReadOptions(text_columns=("subject", "body"), list_separator="").strict
    False
    """

    encoding: Annotated[
        str | None, About("Encoding", "The file's character encoding, such as utf-8 or cp1252.")
    ] = None
    separator: Annotated[
        str | None,
        About(
            "Column separator",
            "The character between columns, such as ; or tab. Use none for a file with one column.",
        ),
    ] = None
    sheet: Annotated[
        str | None,
        About(
            "Sheet or split",
            "The sheet to read in a workbook, or the split to read in a JSON file or a folder.",
        ),
    ] = None
    header_row: Annotated[
        int | None, About("Header row", "The number of the row with the headings, or 0 if there is none.")
    ] = None
    text_columns: Annotated[
        tuple[str, ...] | None,
        About("Text columns", "The column that holds the text. Several are joined, in the order given."),
    ] = None
    label_columns: Annotated[
        tuple[str, ...] | None,
        About("Label columns", "The column that holds the labels, or one for each level, the top one first."),
    ] = None
    layout: Annotated[
        LayoutKind | None,
        About(
            "Label layout",
            "How the labels are written: a column for each level, paths in a cell, flat labels, "
            "the taxonomy's names or codes, a column of 1 and 0 for each label, or such a row in one cell.",
            _LAYOUTS,
        ),
    ] = None
    path_separator: Annotated[
        str | None,
        About(
            "Between a path's names",
            "What stands between the names of a path, such as the > in Billing > Refund, or none.",
        ),
    ] = None
    list_separator: Annotated[
        str | None,
        About(
            "Between several labels",
            "What stands between several labels in one cell, such as ; or newline, or none.",
        ),
    ] = None
    keep_spellings: Annotated[
        bool, About("Keep similar labels apart", "Do not merge labels that differ only in case or spaces.")
    ] = False
    quotes: Annotated[
        Quotes | None,
        About(
            "Quotation marks",
            "Whether quotation marks enclose cells, as in CSV, or are part of the text.",
            {"csv": "Enclose cells", "text": "Are part of the text"},
        ),
    ] = None
    repeated_texts: Annotated[
        RepeatedTexts | None,
        About(
            "Rows with the same text",
            "Whether rows with the same text are kept apart, or merged into one with all their labels.",
            {"keep": "Are a document each", "merge": "Are one document, with all their labels"},
        ),
    ] = None
    taxonomy_shape: Annotated[
        str | None,
        About(
            "Taxonomy's shape",
            "How the taxonomy shows its hierarchy: "
            "links, levels, codes, paths, outline, children, nested, skos or flat.",
        ),
    ] = None
    taxonomy_encoding: Annotated[
        str | None, About("Taxonomy's encoding", "The character encoding of the taxonomy file.")
    ] = None
    taxonomy_sheet: Annotated[
        str | None, About("Taxonomy's sheet", "The sheet of the workbook that holds the taxonomy.")
    ] = None
    language: Annotated[
        str | None,
        About(
            "Language of the names",
            "The language to take, such as en, where the taxonomy has names in several.",
        ),
    ] = None
    strict: Annotated[
        bool, About("Strict reading", "Refuse a file that can be read in two ways, in place of guessing.")
    ] = False
    subheader_rows: Annotated[
        int | None,
        About(
            "Rows that continue the header",
            "How many rows under the header continue it, as a survey's questions do.",
        ),
    ] = None
    taxonomy_header_row: Annotated[
        int | None,
        About(
            "Taxonomy's header row", "The number of the taxonomy's row of headings, or 0 if there is none."
        ),
    ] = None
    taxonomy_code_column: Annotated[
        str | None, About("Column of codes", "The taxonomy's column of codes, or none.")
    ] = None
    taxonomy_name_column: Annotated[
        str | None, About("Column of names", "The taxonomy's column of names, or none.")
    ] = None
    taxonomy_parent_column: Annotated[
        str | None,
        About("Column of parents", "The taxonomy's column that names each label's parent, or none."),
    ] = None
    taxonomy_description_column: Annotated[
        str | None, About("Column of descriptions", "The taxonomy's column of descriptions, or none.")
    ] = None
    taxonomy_level_columns: Annotated[
        tuple[str, ...] | None,
        About(
            "Columns of levels", "The taxonomy's column of names or codes for each level, the top one first."
        ),
    ] = None

    def for_any_file(self) -> "ReadOptions":
        """Without what describes one file's format."""
        return ReadOptions(keep_spellings=self.keep_spellings, strict=self.strict)


TAXONOMY_OPTIONS = tuple(
    option.name for option in fields(ReadOptions) if option.name.startswith(("taxonomy_", "language"))
)


def separator_from_word(word: str | None) -> str | None:
    return None if word is None else SEPARATOR_WORDS.get(word, word)


def word_for_separator(separator: str) -> str:
    return next((word for word, value in SEPARATOR_WORDS.items() if value == separator), separator)


def flag_name(option: str) -> str:
    """A flag names one column, and is repeated for several."""
    return "--" + option.replace("_columns", "_column").replace("_", "-")


def flag_values(options: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Options as a command takes them: each flag, with one value."""

    def typed(name: str, item: Any) -> Any:
        if name.endswith("separator") and item is not None:
            return word_for_separator(item)
        return "none" if name.endswith("_column") and item == "" else item

    return [
        (flag_name(name), typed(name, item))
        for name, value in options.items()
        for item in (value if isinstance(value, tuple | list) else [value])
    ]
