"""Joint contrastive fine-tuning."""

import numpy as np

from htc_core.model.hgclr import HGCLR, Losses
from htc_core.settings import Settings
from htc_core.training.checkpoints import (
    Checkpoint,
    Checkpoints,
)
from htc_core.training.examples import Examples
from htc_core.training.optimizers import joint_groups
from htc_core.training.progress import Progress
from htc_core.training.selection import Selection
from htc_core.training.stepping import Stepper
from htc_core.training.team import Team


class JointStepper(Stepper):
    def __init__(self, model: HGCLR, examples: Examples, team: Team, start: Checkpoint) -> None:
        lengths = np.minimum(examples.lengths, model.settings.max_length)
        super().__init__(model, joint_groups(model), lengths, model.settings, team, start)
        self._examples, self._tokenizer = examples, model.encoder.tokenizer

    def _terms(self, documents: list[int]) -> Losses:
        examples, device = self._examples, self.team.device
        window = self._tokenizer.window(examples.texts(documents), device)
        return self._wrapped(window, examples.stream(documents, device), examples.targets(documents, device))


def _logged(settings: Settings) -> tuple[str, ...]:
    if settings.flat:
        return ("loss", "text_loss")
    return tuple(name for name in Losses._fields if settings.aligned or name != "keyword_loss")


def lead(stepper: Stepper, selection: Selection, progress: Progress, checkpoints: Checkpoints) -> None:
    """Tell the team how many steps to take next, until the epochs or the patience run out."""
    settings, per_epoch = stepper.settings, stepper.per_epoch

    def report(_: float = 0.0) -> None:
        progress.advance("joint", stepper.step / stepper.steps, f"epoch {epoch + 1} of {settings.epochs}")

    while stepper.step < stepper.steps:
        epoch, position = divmod(stepper.step, per_epoch)
        if position == 0 and selection.out_of_patience(epoch):
            progress.notice(f"Stopped early after epoch {epoch}, as dev F1 had stopped rising.")
            break
        report()
        checkpoints.pause_point(stepper.state)
        terms = dict(zip(Losses._fields, stepper.lead(progress), strict=True))
        values = {name: terms[name] for name in _logged(settings)}
        progress.log("joint", stepper.step, epoch=stepper.step / per_epoch, **values)
        if stepper.step % per_epoch == 0:
            selection.consider("joint", stepper.step, epoch + 1, report)
            progress.set(joint_epochs=epoch + 1)
