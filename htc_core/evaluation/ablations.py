"""A model's ablations, and the means and spreads over seeds of all runs on the same splits."""

from contextlib import suppress
from statistics import fmean, stdev
from typing import Any, NamedTuple

from htc_core.domain.errors import UserError
from htc_core.domain.settings import ABLATIONS, Settings
from htc_core.jobs.status import Score
from htc_core.runs.pretraining import Pretraining
from htc_core.runs.records import DataSummary
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace

_INCIDENTAL = {"seed", "device"}


class Spread(NamedTuple):
    mean: float
    deviation: float | None  # the sample's standard deviation; None for one seed

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f}" + ("" if self.deviation is None else f" ± {100 * self.deviation:.1f}")


class Variant(NamedTuple):
    name: str
    seeds: list[int]
    micro_f1: Spread
    macro_f1: Spread
    exact_path_accuracy: Spread | None  # None where a run of an earlier format is among them

    def to_json(self) -> dict[str, Any]:
        return {key: v._asdict() if isinstance(v, Spread) else v for key, v in self._asdict().items()}


def variants(settings: Settings, data: DataSummary) -> dict[str, Settings]:
    """The ablations that would change this model."""
    found, stepped = {}, data.documents["train"] and data.documents["dev"]
    for name, (_, changes) in ABLATIONS.items():
        try:
            changed = settings.replacing(**changes)
        except UserError:
            continue
        idle = {
            "no-contrast": settings.epochs == 0 or not stepped or not settings.second_pass,
            **dict.fromkeys(
                ("dropout", "random", "no-positives", "paper-generator", "authors-generator"), not stepped
            ),
            **dict.fromkeys(("no-name", "flat"), not data.documents["train"]),
            "no-vote": not settings.votes,
            **dict.fromkeys(("no-spatial", "no-edge"), settings.graph_encoder != "graphormer"),
        }
        if changed != settings and not settings.flat and not idle.get(name):
            found[name] = changed
    return found


def same_model(one: Settings, other: Settings) -> bool:
    return one.model_dump(exclude=_INCIDENTAL) == other.model_dump(exclude=_INCIDENTAL)


def siblings(base: Run, workspace: Workspace) -> list[Run]:
    """`base`, and the workspace's runs that began from a published encoder on the very same splits."""
    found = [base]
    for run in workspace.runs():
        with suppress(UserError):
            plain = run.job.status() and not run.manifest.started_from and not Pretraining.within(run).exists
            if (
                plain
                and run.manifest.data.fingerprint == base.manifest.data.fingerprint
                and run.folder.resolve() != base.folder.resolve()
            ):
                found.append(run)
    return found


def _name(settings: Settings, base: Settings) -> str:
    values = settings.model_dump(exclude=_INCIDENTAL)
    changes = {name: value for name, value in values.items() if value != getattr(base, name)}
    known = (words for words, made_by in ABLATIONS.values() if made_by == changes)
    return next(known, ", ".join(f"{name} {value}" for name, value in changes.items())) or "As this run"


def _spread(values: list[float]) -> Spread:
    return Spread(fmean(values), stdev(values) if len(values) > 1 else None)


def _variant(name: str, by_seed: dict[int, Score]) -> Variant:
    scores = by_seed.values()
    exact = [score.exact_path_accuracy for score in scores if score.exact_path_accuracy is not None]
    return Variant(
        name,
        sorted(by_seed),
        _spread([score.micro_f1 for score in scores]),
        _spread([score.macro_f1 for score in scores]),
        _spread(exact) if len(exact) == len(scores) else None,
    )


def summarise(base: Run, workspace: Workspace) -> list[Variant]:
    """The run's own settings first, then the others by micro-F1."""
    groups: dict[str, dict[int, Score]] = {}
    for run in siblings(base, workspace):
        status, settings = run.job.status(), run.manifest.settings
        if status.state == "finished" and status.held_out:
            groups.setdefault(_name(settings, base.manifest.settings), {}).setdefault(
                settings.seed, status.held_out
            )
    found = [_variant(name, by_seed) for name, by_seed in groups.items()]
    return found[:1] + sorted(found[1:], key=lambda variant: -variant.micro_f1.mean)


def variant_rows(variants: list[Variant]) -> list[list[str]]:
    return [["Model", "Seeds", "Micro-F1", "Macro-F1", "Exactly right"]] + [
        [name, str(len(seeds)), *(str(spread or "–") for spread in spreads)]
        for name, seeds, *spreads in variants
    ]
