"""Adapting an encoder to unlabelled texts, apart from any run."""

from pathlib import Path

from htc_core.datasets.sentences import make_corpus
from htc_core.domain.errors import UserError
from htc_core.domain.messages import action, argument
from htc_core.domain.progress import SILENT, Listener
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.files.read import read_texts
from htc_core.jobs.status import Status
from htc_core.runs import layout
from htc_core.runs.pretraining import LEARNING_RATE, Pretraining
from htc_core.services.requests import Request, Texts
from htc_core.services.train.planning import anchored
from htc_core.services.train.training import saying_how_to_go_on
from htc_core.storage import atomic
from htc_core.training.training_job import execute


class PretrainRequest(Request):
    source: Texts
    settings: Settings
    exclude: tuple[Texts, ...] = ()
    options: ReadOptions = ReadOptions()


def pretrain(request: PretrainRequest, out: Path, listener: Listener = SILENT) -> Pretraining:
    """In this process, into a new or empty folder."""
    job = Pretraining(out.expanduser())
    if request.settings.epochs < 1:
        raise UserError("Pre-training needs epochs of at least 1.")
    if request.settings.batch_size < 2:
        raise UserError("Pre-training needs a batch size of at least 2.")
    data = read_texts(request.source, options=request.options)
    barred = (read_texts(file, remembered=data.options).documents for file in request.exclude)
    corpus = make_corpus(data, (document.text for documents in barred for document in documents))
    listener.note(corpus.note)
    listener.warn(*corpus.warnings)
    with atomic.writing(job.folder):
        job.folder.mkdir(parents=True, exist_ok=True)
    with job.locked(), saying_how_to_go_on(job.folder):
        # The plan is written last, so without one these are what a failed start left.
        if {entry.name for entry in job.folder.iterdir()} - {layout.LOCK, layout.STATUS, layout.SENTENCES}:
            remedy = (
                f"Go on with {action('resume', job.folder)}, or choose"
                if job.exists and not job.has_encoder
                else "Choose"
            )
            raise UserError(f"{job.folder} is not empty. {remedy} a new folder with {argument('out')}.")
        job.write_status(Status())
        rate = request.settings.given_rate or LEARNING_RATE  # low enough for an encoder of any size
        job.prepare(corpus, anchored(request.settings).replacing(learning_rate=rate))
        execute(job, listener=listener)
    return job
