"""Groups of flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from htc_core.domain.devices import Dtype
from htc_core.domain.read_options import LayoutKind, Quotes, ReadOptions, RepeatedTexts, separator_from_word
from htc_core.domain.settings import GeneratorKind, GraphEncoder, PathCount, Positives, Preset, Settings

CommandFunction = Callable[..., None]
RunName = Annotated[str, Argument(help="A run's folder, or its name in the workspace.")]
DeviceOption = Annotated[str, Option(help="auto, cpu, mps, cuda or cuda:N.")]
Arithmetic = Annotated[Dtype | None, Option(help="The encoder's arithmetic. auto is the device's fastest.")]
_DATA = "Labelled texts: a table, an annotation tool's export, or a folder for each class."
Data = Annotated[Path, Argument(help=_DATA)]
OptionalData = Annotated[Path | None, Argument(help=f"{_DATA} May be left out, with --taxonomy.")]
Dev = Annotated[Path | None, Option(help="Documents to tune on. Carved from DATA if left out.")]
Test = Annotated[Path | None, Option(help="Documents to report on.")]
TaxonomyOption = Annotated[Path | None, Option(help="A file that gives the label tree.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def read_options(
    encoding: Annotated[str | None, Option(help="Such as utf-8 or cp1252.")] = None,
    separator: Annotated[str | None, Option(help="Between columns: a character, tab or none.")] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet, or the file's split.")] = None,
    header_row: Annotated[int | None, Option(help="The header's row number; 0 for none.")] = None,
    text_column: Annotated[list[str] | None, Option(help="Repeat it to join several.")] = None,
    label_column: Annotated[list[str] | None, Option(help="Repeat it for each level, top first.")] = None,
    layout: Annotated[LayoutKind | None, Option(help="What the label cells hold.")] = None,
    path_separator: Annotated[str | None, Option(help="Between a path's names, or none.")] = None,
    list_separator: Annotated[str | None, Option(help="Between a cell's labels, or none.")] = None,
    keep_spellings: Annotated[
        bool, Option("--keep-spellings", help="Keep labels apart that differ only in case or spaces.")
    ] = False,
    quotes: Annotated[
        Quotes | None, Option(help="Whether quotation marks enclose cells, or are text.")
    ] = None,
    repeated_texts: Annotated[RepeatedTexts | None, Option(help="merge reads a row for each label.")] = None,
    taxonomy_shape: Annotated[str | None, Option(help="Such as links, levels, paths, codes or flat.")] = None,
    taxonomy_encoding: Annotated[str | None, Option(help="The taxonomy file's.")] = None,
    taxonomy_sheet: Annotated[str | None, Option(help="The taxonomy file's.")] = None,
    language: Annotated[str | None, Option(help="Of the names in a SKOS taxonomy, such as en.")] = None,
    strict: Annotated[bool, Option("--strict", help="Refuse a file that leaves any doubt.")] = False,
) -> ReadOptions:
    return ReadOptions(
        encoding=encoding,
        separator=separator_from_word(separator),
        sheet=sheet,
        header_row=header_row,
        text_columns=tuple(text_column) if text_column else None,
        label_columns=tuple(label_column) if label_column else None,
        layout=layout,
        path_separator=separator_from_word(path_separator),
        list_separator=separator_from_word(list_separator),
        keep_spellings=keep_spellings,
        quotes=quotes,
        repeated_texts=repeated_texts,
        strict=strict,
        taxonomy_shape=taxonomy_shape,
        taxonomy_encoding=taxonomy_encoding,
        taxonomy_sheet=taxonomy_sheet,
        language=language,
    )


def setting_values(
    preset: Annotated[Preset, Option(help="Sets the defaults of the flags below.")] = "standard",
    encoder: Annotated[str | None, Option(help="A Hugging Face name, or a folder.")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, mps, cuda or cuda:N.")] = None,
    dtype: Arithmetic = None,
    epochs: Annotated[int | None, Option(help="Joint epochs, after the warm start.")] = None,
    patience: Annotated[int | None, Option(help="Stop after this many epochs without a gain.")] = None,
    max_length: Annotated[int | None, Option(help="Tokens that the encoder reads.")] = None,
    batch_size: Annotated[int | None, Option(help="Documents in a step, for each process.")] = None,
    seed: Annotated[int | None, Option(help="Decides the splits and the training.")] = None,
    learning_rate: Annotated[float | None, Option(help="The encoder's.")] = None,
    head_learning_rate: Annotated[float | None, Option(help="That of every other part.")] = None,
    frozen_share: Annotated[float | None, Option(help="Of the encoder's layers, from the bottom.")] = None,
    gamma: Annotated[float | None, Option(help="A token is kept above this score.")] = None,
    contrastive_weight: Annotated[float | None, Option(help="The paper's lambda.")] = None,
    contrastive_temperature: Annotated[float | None, Option(help="NT-Xent's.")] = None,
    gumbel_temperature: Annotated[float | None, Option(help="The generator's.")] = None,
    pretrain_epochs: Annotated[int | None, Option(help="Epochs over the --unlabelled text.")] = None,
    dev_share: Annotated[float | None, Option(help="Of DATA, where dev is carved.")] = None,
    test_share: Annotated[float | None, Option(help="Of DATA, where test is carved.")] = None,
    paths: Annotated[PathCount | None, Option(help="For each text. auto goes by DATA.")] = None,
    seen_labels_only: Annotated[
        bool | None, Option("--seen-labels-only", help="Never predict a label that has no example.")
    ] = None,
    raw_scores: Annotated[
        bool | None, Option("--raw-scores", help="Score words by the generator's shares as they are.")
    ] = None,
    graph_encoder: Annotated[GraphEncoder | None, Option(help="What mixes the labels' vectors.")] = None,
    name_encoding: Annotated[bool | None, Option(help="Let the model read the labels' names.")] = None,
    spatial_encoding: Annotated[bool | None, Option(help="The Graphormer's term for distance.")] = None,
    edge_encoding: Annotated[bool | None, Option(help="The Graphormer's term for edges.")] = None,
    generator: Annotated[GeneratorKind | None, Option(help="Ours, the paper's, or its code's.")] = None,
    positives: Annotated[Positives | None, Option(help="What makes the contrastive pairs.")] = None,
    keyword_vote: Annotated[bool | None, Option(help="Let the keywords share in the decision.")] = None,
    flat: Annotated[bool | None, Option("--flat", help="Only the encoder and its head.")] = None,
) -> dict[str, Any]:
    """The settings that were given."""
    given = locals()
    return {name: given[name] for name in Settings.model_fields if given[name] is not None}


def with_flags(**groups: Callable[..., Any]) -> Callable[[CommandFunction], CommandFunction]:
    """Give a command each group's flags, and pass it what the group makes of them under the group's name."""

    def decorate(command: CommandFunction) -> CommandFunction:
        flags = {name: inspect.signature(group).parameters for name, group in groups.items()}
        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        shared = [
            p.replace(kind=p.KEYWORD_ONLY) for parameters in flags.values() for p in parameters.values()
        ]

        @functools.wraps(command)
        def wrapper(**values: Any) -> None:
            made = {name: groups[name](**{flag: values.pop(flag) for flag in flags[name]}) for name in groups}
            command(**values, **made)

        wrapper.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
        return wrapper

    return decorate
