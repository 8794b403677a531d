"""How long a run that is planned should take to train."""

from htc_core.datasets.sentences import sentences_read
from htc_core.domain.devices import Device
from htc_core.domain.settings import Settings
from htc_core.services.train.planning import TrainingPlan
from htc_core.training.time_estimate import estimate_seconds


def training_seconds(
    plan: TrainingPlan, settings: Settings, device: Device, processes: int = 1
) -> float | None:
    """None where the encoder could not be looked up."""
    if plan.check.coverage is None:
        return None
    sentences = sentences_read(plan.corpus.documents, settings.pretrain_epochs) if plan.corpus else 0
    return estimate_seconds(settings, plan.check.coverage, plan.splits, device, processes, sentences)
