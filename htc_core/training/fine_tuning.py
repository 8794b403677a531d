"""Joint contrastive fine-tuning."""

import numpy as np

from htc_core.domain.settings import Settings
from htc_core.model.hgclr import HGCLR, Losses
from htc_core.training.best_model import BestModel
from htc_core.training.checkpoints import (
    Checkpoint,
    Checkpoints,
)
from htc_core.training.examples import Examples
from htc_core.training.optimizer_steps import Stepper
from htc_core.training.optimizers import joint_groups
from htc_core.training.process_group import ProcessGroup
from htc_core.training.progress import Progress


class FineTuner(Stepper):
    def __init__(self, model: HGCLR, examples: Examples, group: ProcessGroup, start: Checkpoint) -> None:
        lengths = np.minimum(examples.lengths, model.settings.max_length)
        super().__init__(model, joint_groups(model), lengths, model.settings, group, start)
        self._examples, self._encoder = examples, model.encoder

    def _terms(self, documents: list[int]) -> Losses:
        examples, device = self._examples, self.group.device
        window = self._encoder.window(examples.texts(documents))
        return self._wrapped(window, examples.stream(documents, device), examples.targets(documents, device))


def _logged(settings: Settings) -> tuple[str, ...]:
    idle = [] if settings.second_pass else ["kept_loss", "contrastive_loss", "share_kept"]
    if not settings.aligned:
        idle.append("keyword_loss")
    return tuple(name for name in Losses._fields if name not in idle)


def lead(stepper: Stepper, best: BestModel, progress: Progress, checkpoints: Checkpoints) -> None:
    """Tell the group how many steps to take next, until the epochs or the patience run out."""
    settings, per_epoch = stepper.settings, stepper.per_epoch

    def report(_: float = 0.0) -> None:
        progress.advance("joint", stepper.step / stepper.steps, f"epoch {epoch + 1} of {settings.epochs}")

    while stepper.step < stepper.steps:
        epoch, position = divmod(stepper.step, per_epoch)
        if position == 0 and best.out_of_patience(epoch):
            progress.note(f"Stopped early after epoch {epoch}, as dev F1 had stopped rising.")
            break
        report()
        checkpoints.pause_point(stepper.state)
        terms = dict(zip(Losses._fields, stepper.lead(progress), strict=True))
        values = {name: terms[name] for name in _logged(settings)}
        progress.log("joint", stepper.step, epoch=stepper.step / per_epoch, **values)
        if stepper.step % per_epoch == 0:
            best.consider("joint", stepper.step, epoch + 1, report)
            progress.set(joint_epochs=epoch + 1)
