"""Collections in Python: the mirror of `htc collection`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from htc_core.api.model import AUTHOR, Model
from htc_core.api.reporting import WARN
from htc_core.api.training import trained
from htc_core.collection import store
from htc_core.collection.changes import HistoryEntry
from htc_core.collection.revision.plan import Difference, Send
from htc_core.collection.tree import Named
from htc_core.domain.errors import UserError, some
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy, show_path
from htc_core.domain.verdicts import VerdictKind
from htc_core.runs.workspace import Workspace
from htc_core.scoring.precision import MinDepth
from htc_core.services.collections import (
    counts,
    exporting,
    growing,
    lifecycle,
    next_texts,
    revision,
    score,
    verdict_preview,
)
from htc_core.services.collections.correspondence import Correspondence
from htc_core.services.collections.editor import Editor
from htc_core.services.collections.final_file import FillRequest
from htc_core.services.collections.incoming_files import AddRequest
from htc_core.services.inspect.classify import Answering
from htc_core.services.requests import Texts
from htc_core.services.train.planning import TrainRequest
from htc_core.teaching.counts.groups import DateOrder, Period
from htc_core.teaching.verdict_effect import VerdictEffect


def _fill_request(
    run: str | Path | None,
    precision: float | None,
    overall: float | None,
    depth: MinDepth | None,
    device: str,
) -> FillRequest:
    answering = Answering(precision=precision, overall_precision=overall, min_depth=depth)
    return FillRequest(run=Path(run) if run else None, answering=answering, device=device)


class Collection:
    """Texts, labels, keyword verdicts and a tree, in the workspace. An edit returns what it did, in words.

    A label is given as a list of names, as names joined by " > ", or by its code.
    """

    def __init__(self, name: str) -> None:
        workspace = Workspace()
        self.name = name
        self._editor = Editor(store.Store.find(name, workspace), workspace, AUTHOR, WARN)

    @classmethod
    def create(
        cls,
        name: str,
        taxonomy: str | Path | Taxonomy | None = None,
        *,
        from_run: str | Path | None = None,
        encoder: str | None = None,
        prefix: str | None = None,
        options: ReadOptions | None = None,
    ) -> Self:
        request = lifecycle.CreateRequest(
            name=name,
            taxonomy=Path(taxonomy) if isinstance(taxonomy, str) else taxonomy,
            from_run=Path(from_run) if from_run else None,
            encoder=encoder,
            prefix=prefix,
            options=options or ReadOptions(),
        )
        return cls(lifecycle.create(request, Workspace(), AUTHOR, WARN).name)

    @classmethod
    def import_file(cls, name: str, file: str | Path) -> Self:
        return cls(lifecycle.import_collection(Path(file), name, Workspace()).name)

    @staticmethod
    def names() -> list[str]:
        return store.names(Workspace())

    @property
    def taxonomy(self) -> Taxonomy:
        """With the `verdicts`."""
        return self._editor.store.state().taxonomy

    def add(
        self, source: Texts, options: ReadOptions | None = None, labels: bool = True, new_labels: bool = False
    ) -> str:
        """A file or a DataFrame: all of its texts, or none."""
        given = options or ReadOptions()
        return self._editor.add(
            AddRequest(source=source, options=given, labels=labels, new_labels=new_labels)
        )

    def next(
        self,
        count: int | None = None,
        *,
        label: Named | None = None,
        search: str | None = None,
        suspects: bool = False,
        split: bool = False,
        sent: bool = False,
        random: bool = False,
        skipped: bool = False,
        device: str = "auto",
        out: str | Path | None = None,
        run: str | Path | None = None,
        precision: float | None = None,
        overall_precision: float | None = None,
        min_depth: MinDepth | None = None,
    ) -> list[dict[str, Any]]:
        """What to label next, each with `id`, `text` and `candidates`: 50 texts, unless `count` is given.

        With a `run`, all texts for which its answer needs review. `out` is a new sheet for colleagues.
        """
        request = next_texts.NextRequest(
            count=count,
            label=label,
            search=search,
            suspects=suspects,
            split=split,
            sent=sent,
            random=random,
            skipped=skipped,
            device=device,
        )
        review = _fill_request(run, precision, overall_precision, min_depth, device)
        return next_texts.batch(self._editor, request, review, Path(out) if out else None)

    def score(self, device: str = "auto") -> dict[str, Any]:
        """The fast fit's micro-F1 on the held-out texts, and its learning curve."""
        return score.score(self._editor.store, device, WARN)

    def counts(
        self,
        by: str | None = None,
        *,
        period: Period | None = None,
        date_order: DateOrder | None = None,
        report: str | Path | Iterable[str | Path] = (),
        quotations: bool = True,
        device: str = "auto",
    ) -> dict[str, Any]:
        """Each label's number of texts, with a 95% interval, and split `by` one of your columns.

        A `report` that ends in .html gets the findings, and one in .xlsx or .csv the counts.
        """
        files = [*map(Path, [report] if isinstance(report, str | Path) else report)]
        request = counts.CountsRequest(
            by=by, period=period, date_order=date_order, reports=files, quotations=quotations, device=device
        )
        if (findings := counts.find(self._editor, request)).sample.basis == "guess":
            WARN.warn(f"{findings.basis} {findings.advice}")
        return findings.to_json()

    def texts(self, label: Named, device: str = "auto") -> list[dict[str, Any]]:
        """The texts that people, the index or the model gave a label, each with its `keywords`."""
        return counts.texts_of(self._editor, label, device)

    def label(self, rows: str | Path | Iterable[dict[str, Any]], options: ReadOptions | None = None) -> str:
        """Rows of `id` and `labels`, a file of them, or a sheet from `next`: all, or none."""
        return self._editor.label(Path(rows) if isinstance(rows, str) else rows, options)

    def index(self, source: Texts | None, replace: bool = False, options: ReadOptions | None = None) -> str:
        """Add a table of phrases that always get their code, or `replace` the coding index with it."""
        return self._editor.index(source, options or ReadOptions(), replace)

    def keyword(self, phrase: str, kind: VerdictKind | None, label: Named | None = None) -> str:
        """Say that a phrase speaks "for" or "against" a label, or "ignore" it. None withdraws the verdict."""
        return self._editor.keyword(phrase, kind, label)

    def preview_keyword(
        self, phrase: str, kind: VerdictKind, label: Named | None = None, device: str = "auto"
    ) -> VerdictEffect:
        """The answers that such a verdict would change. Nothing is stored."""
        return verdict_preview.preview_verdict(self._editor, phrase, kind, label, device)

    def propose(self, count: int | None = None, device: str = "auto") -> list[dict[str, Any]]:
        """Labels for the texts, best first, each with `path`, `keywords` and `ids`. Nothing is stored.

        With no tree they make a whole one, of `count` leaves. Else they are the best that it is missing.
        """
        return growing.proposal_lines(self._editor, count, device)

    def accept(self, proposals: str | Path | Iterable[dict[str, Any]]) -> str:
        """Add proposed labels, edited or not. Their texts guide the model, and stay unlabelled."""
        return growing.accept(self._editor, Path(proposals) if isinstance(proposals, str) else proposals)

    def dismiss(self, proposals: str | Path | Iterable[dict[str, Any]]) -> str:
        """Keep these from being proposed again."""
        return growing.dismiss(self._editor, Path(proposals) if isinstance(proposals, str) else proposals)

    def add_label(self, path: Named, description: str | None = None, code: str | None = None) -> str:
        """Add a label, under a parent that is there."""
        return self._editor.add_label(path, description, code)

    def rename(self, path: Named, name: str) -> str:
        """Rename a label. It keeps its documents and verdicts."""
        return self._editor.rename(path, name)

    def describe(self, path: Named, description: str) -> str:
        """Give a label a description, which the model reads."""
        return self._editor.describe(path, description)

    def move(self, path: Named, parent: Named | None) -> str:
        """Move a label, with all below it, under another parent, or with None to the top level."""
        return self._editor.move(path, parent)

    def merge(self, path: Named, into: Named) -> str:
        """Give a label's documents, children and verdicts to another, and remove it."""
        return self._editor.merge(path, into)

    def remove(self, path: Named) -> str:
        """Remove a label and all below it. Their texts stay, to be labelled again."""
        return self._editor.remove(path)

    def undo(self, revision: int | None = None) -> str:
        """Take back the last change that was made in Python, or the one with that revision."""
        return self._editor.undo(revision)

    def redo(self) -> str:
        """Take back the last undo that was made in Python."""
        return self._editor.redo()

    def revise(
        self,
        taxonomy: str | Path | Taxonomy,
        send: Send | None = None,
        dry_run: bool = False,
        options: ReadOptions | None = None,
        correspondence: str | Path | None = None,
    ) -> list[Difference]:
        """Bring the tree into line with a revised taxonomy, and return the differences.

        While one has an open `question`, this raises `UserError` and changes nothing, unless it is a dry run.
        `send` answers: it gives an old label its new one, a set of them to choose from, or None.
        `correspondence` is a file with a row for each pair of old and new code.
        """
        source, options = Path(taxonomy) if isinstance(taxonomy, str) else taxonomy, options or ReadOptions()
        table = Correspondence(Path(correspondence), options) if correspondence else None
        request = revision.ReviseRequest(revision.taxonomy_of(source, options, WARN), table, send or {})
        differences = revision.differences(self._editor, request)
        if dry_run:
            return differences
        if asked := [entry for entry in differences if entry.question]:
            raise UserError(
                f"The revised taxonomy retires {some([show_path(entry.before) for entry in asked])}, "
                f"so nothing was changed. {asked[0].question} Answer with send={{{asked[0].before!r}: NEW}}, "
                f"or give correspondence=. dry_run=True lists each question, with its texts."
            )
        revision.revise(self._editor, request)
        return differences

    def train(
        self, settings: Settings | None = None, out: str | Path | None = None, overwrite: bool = False
    ) -> Model:
        """An ordinary run, from the present state."""
        return trained(TrainRequest(collection=self.name, settings=settings or Settings()), out, overwrite)

    def history(self, count: int = 50) -> list[HistoryEntry]:
        """The latest changes, newest first."""
        return self._editor.history(count)

    def rows(
        self,
        *,
        fill: bool = False,
        run: str | Path | None = None,
        precision: float | None = None,
        overall_precision: float | None = None,
        min_depth: MinDepth | None = None,
        device: str = "auto",
    ) -> list[dict[str, Any]]:
        """What `export` writes as JSON Lines."""
        request = _fill_request(run, precision, overall_precision, min_depth, device)
        return list(exporting.lines(self._editor, exporting.ExportRequest(fill=fill, filling=request)))

    def export(
        self,
        out: str | Path,
        tree: bool = False,
        *,
        fill: bool = False,
        run: str | Path | None = None,
        precision: float | None = None,
        overall_precision: float | None = None,
        min_depth: MinDepth | None = None,
        device: str = "auto",
    ) -> None:
        """Write the texts with their labels, or the tree. A .sqlite file gets the whole collection.

        With `fill`, the index answers where no person has, or else the `run` or the collection's own model.
        """
        request = _fill_request(run, precision, overall_precision, min_depth, device)
        wanted = exporting.ExportRequest(tree=tree, fill=fill, filling=request)
        exporting.write(self._editor, wanted, Path(out))

    def delete(self) -> None:
        """Delete the collection, with all its labels. Its runs stay."""
        lifecycle.delete(self._editor.store, self._editor.workspace)
