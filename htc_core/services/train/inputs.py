"""Reading the files to train on."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict

from htc_core.datasets.coding_index import NO_INDEX, CodingIndex
from htc_core.datasets.splits import require_labels
from htc_core.domain.documents import Dataset
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.taxonomy import Taxonomy
from htc_core.files.read import read_dataset, read_like, read_splits, read_texts
from htc_core.files.source.named_splits import Role
from htc_core.services.index_file import read_index
from htc_core.services.requests import Labelled, Request, Texts

_HELD_OUT: tuple[Role, ...] = ("dev", "test")


class DataRequest(Request):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    data: Labelled | None = None
    dev: Labelled | None = None
    test: Labelled | None = None
    taxonomy: Path | Taxonomy | None = None
    unlabelled: Labelled | None = None  # to pre-train on
    pool: Labelled | None = None  # unlabelled texts for the fast fit
    index: Texts | None = None  # phrases that always get their code
    options: ReadOptions = ReadOptions()
    demo: bool = False  # the demo corpus, in place of `data`


class TrainingInputs(NamedTuple):
    data: Dataset
    dev: Dataset | None = None
    test: Dataset | None = None
    unlabelled: Dataset | None = None
    pool: Dataset | None = None
    coding_index: CodingIndex = NO_INDEX


def read_inputs(request: DataRequest, remembered: ReadOptions | None = None) -> TrainingInputs:
    """`remembered` is how the run to start from read its own data."""
    if request.demo:
        from htc_core.datasets.demo import demo_dataset

        return TrainingInputs(demo_dataset())
    source, options = request.data, request.options
    splits: dict[Role, Dataset]
    if source is None:
        splits = {"train": read_dataset(None, request.taxonomy, options, remembered)}
    elif isinstance(source, Dataset):
        splits = {"train": source}
    else:
        missing = tuple(role for role in _HELD_OUT if getattr(request, role) is None)
        splits = read_splits(source, request.taxonomy, options, remembered, missing)
    data = splits["train"]

    def held_out(other: Labelled | None, role: Role) -> Dataset | None:
        if other is None or isinstance(other, Dataset):
            return other or splits.get(role)
        # The options describe a format, so a file of another format is read without them.
        alike = source is None or _kind(other) == _kind(source)
        return read_like(
            other, data.taxonomy, options if alike else options.for_any_file(), data.options, role
        )

    unlabelled, pool = (
        texts
        if texts is None or isinstance(texts, Dataset)
        else read_texts(texts, None, options.for_any_file(), data.options)
        for texts in (request.unlabelled, request.pool)
    )
    inputs = TrainingInputs(
        data, held_out(request.dev, "dev"), held_out(request.test, "test"), unlabelled, pool
    )
    for labelled in filter(None, inputs[:3][source is None :]):
        require_labels(labelled)
    if request.index is None:
        return inputs
    index, reading, warnings = read_index(request.index, data.taxonomy, options.for_any_file())
    data = replace(data, reading=[*data.reading, reading], warnings=data.warnings + warnings)
    return inputs._replace(data=data, coding_index=index)


def _kind(source: Labelled) -> object:
    return Path(source).suffix if isinstance(source, str | Path) else type(source)
