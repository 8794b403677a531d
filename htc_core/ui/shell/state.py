"""What a visitor has chosen on each page. The URL holds it, and docs/dashboard.md lists it."""

from typing import Literal

from pydantic import Field

from htc_core.domain.taxonomy import LabelPath
from htc_core.ui.shell.url import UrlState

_OF_DOCUMENT = ("text", "label", "more", "word", "removed", "editing", "opinion", "phrase")
_OF_PANEL = ("sort", "row", "group", "page", "cell", "pair_page")
_OF_DOCUMENTS = ("doc", "gold", *_OF_DOCUMENT, *_OF_PANEL)


class PageState(UrlState):
    run: str = ""
    panel: str = ""
    label: LabelPath = ()  # in focus

    outdates = {  # noqa: RUF012
        "run": ("split", "task", "gamma", "temperature", "head", "branch", "arc", "other", *_OF_DOCUMENTS),
        "split": ("task", *_OF_DOCUMENTS),
        "task": _OF_DOCUMENTS,
        "doc": _OF_DOCUMENT,
        "labels": ("label", "word"),
        "label": ("word", "cell", "group", "page", "target"),
        "panel": _OF_PANEL,
        **dict.fromkeys(("sort", "group", "cell", "precision", "depth"), ("page",)),
        "row": ("pair_page",),
    }


class FormState(PageState):
    """The pages that take a file and show a table."""

    draft: str = Field(default="", pattern=r"^([0-9a-f]{12}|new)$")  # the file with the form's entries
    sort: str = ""  # a column, after a minus sign for the largest first
    page: int = Field(default=1, ge=1)


class FileState(FormState):
    """The pages that apply the model to a file."""

    task: str = ""
    precision: str = ""  # a share, or "off"
    depth: str = ""  # the least: a level, "leaf" or "any"
    group: str = ""  # of the rows or documents


class KeywordState(PageState):
    """The pages on which a click on a word offers verdicts on it."""

    phrase: str = ""


class DocumentState(KeywordState):
    split: Literal["", "train", "typed"] = ""
    task: str = ""
    doc: int | str | None = Field(default=None, union_mode="left_to_right")  # from 1; a text names none
    search: str = ""
    gold: LabelPath = ()
    outcome: Literal["All", "Right", "Wrong"] = "All"
    text: str = Field(default="", pattern=r"^[0-9a-f]{12}$")  # the name of a typed or edited text
    labels: Literal["", "gold", "predicted"] = ""  # only their words are marked, where no label is in focus
    more: int | None = None  # the label whose children are all listed, by its index
    word: int | None = None  # whose logit is split among the labels, by its place in the text
    gamma: float | None = Field(default=None, gt=0, lt=1)
    sample: bool = False
    temperature: float | None = Field(default=None, ge=0.01, le=100)
    seed: int = Field(default=0, ge=0, le=2**31)
    removed: tuple[int, ...] = ()  # words, by their place in the text
    editing: bool = False
    opinion: bool = False


class HierarchyState(KeywordState):
    shape: Literal["Treemap", "Icicle", "Tree"] = "Treemap"
    head: str = "Average"
    search: str = ""  # words that the search for a label starts with
    group: str = ""  # the open kind of finding
    branch: LabelPath = ()  # that the ring of alike labels shows
    arc: int = Field(default=1, ge=1)  # the chosen pair of those, from the strongest

    outdates = PageState.outdates | {
        "label": (*PageState.outdates["label"], "phrase"),
        **dict.fromkeys(("branch", "head"), ("arc",)),
    }


class TrainState(FormState):
    job: str = ""  # the run being watched
    have: Literal["", "labelled"] = ""  # for a form that asks only for labelled texts


class EvaluateState(FileState):
    row: int | None = None  # of the confused pairs, from 1
    pair_page: int = Field(default=1, ge=1)
    cell: tuple[LabelPath | None, LabelPath | None] | None = None  # gold and predicted
    other: str = ""
    table_page: int = Field(default=1, ge=1)  # of the labels
    ablations: tuple[str, ...] | None = None
    seeds: int = Field(default=3, ge=1, le=20)

    outdates = PageState.outdates | {"sort": ("page", "table_page")}


class ClassifyState(FileState):
    """A file's results need nothing more."""


class TeachState(FileState):
    collection: str = ""  # "-" to make a new one
    source: Literal["files", "texts", "run", "copy"] = "files"  # of the new one
    queue: Literal["useful", "random", "likely", "search", "suspects", "sent", "split", "skipped"] = "useful"
    by: str = ""  # the column that splits the counts
    period: Literal["", "day", "week", "month"] = ""
    date_order: Literal["", "day-first", "month-first"] = ""
    remainder: bool = False  # the texts that have the label in focus, and none of its children
    quotations: bool = True  # in the report
    search: str = ""
    model: str = ""  # the run that fills the final file in; none for the collection's own model
    phrase: str = ""
    verdict: Literal["ignore-all", "ignore", "for", "against"] = "ignore-all"
    edit: Literal["add", "rename", "describe", "move", "merge", "remove"] = "add"
    target: LabelPath = ()  # the new parent, or the label to merge into

    outdates = PageState.outdates | {
        "collection": ("panel", "label", "queue", "search", "phrase", "model", "by"),
        "by": ("period", "date_order", "group", "page"),
        **dict.fromkeys(("period", "date_order", "remainder"), ("group", "page")),
    }
