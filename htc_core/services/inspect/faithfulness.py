"""Testing whether a run's keywords can be trusted."""

from htc_core.domain.errors import UserError
from htc_core.domain.messages import argument
from htc_core.domain.progress import Listener
from htc_core.explain import trust
from htc_core.runs import layout
from htc_core.services.open_run import OpenRun
from htc_core.services.requests import Request


class FaithfulnessRequest(Request):
    documents: int = trust.FULL_DOCUMENTS


def measure_faithfulness(
    model: OpenRun, request: FaithfulnessRequest, listener: Listener
) -> trust.Faithfulness:
    """On held-out documents, or else the pool. With enough it is stored, and decides the verdict."""
    if request.documents < 1:
        raise UserError(f"Keywords cannot be tested on {request.documents} texts. Ask for at least 1.")
    predictor, run = model.predictor(), model.run
    from htc_core.explain.faithfulness import measure

    if not (documents := run.splits().trial_documents):
        raise UserError(
            f"The run {run.name!r} has no texts to test its keywords on. "
            f"Train it with some in {argument('pool')}."
        )
    result = measure(
        predictor, documents, request.documents, listener.tick("Deleting words and asking again")
    )
    if request.documents >= trust.FEWEST_DOCUMENTS:
        model.trust = trust.judge(result, run.manifest.settings)
        model.store(run.model_folder / layout.FAITHFULNESS, result, listener)
    return result
