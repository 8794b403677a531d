"""Scoring a text's words for its labels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from htc_core.domain.documents import Document
from htc_core.domain.progress import Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.explain.results import Explanation
from htc_core.files.read import read_texts
from htc_core.services.open_run import OpenRun
from htc_core.services.outputs import check_output
from htc_core.services.requests import Request, Texts
from htc_core.storage import atomic


class ExplainRequest(Request):
    source: Texts
    options: ReadOptions = ReadOptions()
    effects: bool = False


def explain_documents(
    model: OpenRun, documents: Sequence[Document], listener: Listener, effects: bool = False
) -> Iterator[Explanation]:
    """For each document's gold labels, or for its predicted ones where it has none."""
    predictor = model.predictor()
    from htc_core.explain.report import reports

    model.warn_unless_trusted(listener)
    found = (report.explanation(effects) for report in reports(predictor, documents))
    return listener.counted(found, len(documents), "Explaining")


def explain(model: OpenRun, request: ExplainRequest, listener: Listener) -> Iterator[Explanation]:
    data = read_texts(request.source, model.run.taxonomy, request.options, model.run.manifest.data.options)
    listener.warn(*data.warnings)
    return explain_documents(model, data.documents, listener, request.effects)


def explain_into(model: OpenRun, request: ExplainRequest, out: Path, listener: Listener) -> None:
    check_output(out, request.source)
    atomic.write_lines(out, (explanation.to_json() for explanation in explain(model, request, listener)))
