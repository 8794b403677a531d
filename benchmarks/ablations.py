"""Which parts help: python benchmarks/ablations.py FOLDER OUT [--ablation NAME] [--preset standard]

FOLDER is one data set, as for accuracy.py. This trains as `htc ablate` does, in a fraction of the time: the
frozen encoder reads each text once for all, variants share the generator's steps where those would be the
same, and no run is written. It never stops early. OUT keeps each finished cell; times are CPU seconds.
"""

import json
import time
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from unittest import mock

import torch
import typer
from accuracy import split_file
from learning_curves import Cell, show
from safetensors.torch import load_file, save_file
from vector_cache import cached_vectors

from htc_core import Settings, read_dataset
from htc_core.datasets.splits import make_splits
from htc_core.domain.settings import ABLATIONS, DEFAULT_ENCODER, PARTS
from htc_core.encoders.batches import encode, length_batches
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.tokens import Tokens
from htc_core.fastfit.fitting import fit
from htc_core.fastfit.logits import text_logits
from htc_core.fastfit.snapshot import Snapshot
from htc_core.model.hgclr import HGCLR
from htc_core.scoring.decoding import Logits, Rule, decode
from htc_core.scoring.metrics import f1_scores
from htc_core.scoring.tuning import fit_rule, merit, scores_of, starting_rule
from htc_core.storage import atomic
from htc_core.training.best_model import last_is_kept
from htc_core.training.building import build_model
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.examples import Examples
from htc_core.training.fine_tuning import FineTuner
from htc_core.training.generator_training import train_generator
from htc_core.training.process_group import assemble


class Candidate(NamedTuple):
    merit: float
    rule: Rule
    weights: dict[str, torch.Tensor]


class Study:
    """On one data set."""

    def __init__(self, folder: Path, out: Path, settings: Settings) -> None:
        files = (split_file(folder, split) or folder / split for split in ("train", "dev", "test"))
        tree = next(folder.glob("taxonomy.csv"), None)
        train, dev, test = (read_dataset(file, tree) for file in files)
        self.splits = make_splits(train, dev, test, settings)
        self.out, self.encoder = out, load_encoder(settings)
        self.pretrained = deepcopy(self.encoder.state_dict())
        self.examples = Examples(self.splits.train, self.splits.taxonomy, self.encoder.tokenizer)
        self.dev, self.test = (
            self.encoder.tokenizer([document.text for document in documents])
            for documents in (self.splits.dev, self.splits.test)
        )

    def warm_start(self, settings: Settings) -> tuple[HGCLR, Rule]:
        self.encoder.load_state_dict(self.pretrained)
        model = build_model(self.encoder, self.splits.taxonomy, self.examples, settings)
        snapshot = Snapshot.of(self.splits, model.encoder.tokenizer, self.examples.tokens)
        parts = "-".join(str(getattr(settings, name)) for name in (*PARTS, "seed"))

        def refine() -> None:
            if (stepped := self.out / f"{parts}.safetensors").exists():
                model.load_state_dict(load_file(stepped), strict=False)
            elif settings.aligned:
                train_generator(model, self.examples, Checkpoint("generator", 0), mock.Mock(), mock.Mock())
                save_file(model.own_weights(), stepped)

        self.spelling = spelling = fit(
            model.eval(), snapshot, lambda: encode(model.encoder, snapshot.texts), refine
        )
        return model, starting_rule(
            self.splits, settings, snapshot.vote_weight, spelling.share if spelling else 0
        )

    @torch.no_grad()
    def logits(self, model: HGCLR, texts: list[Tokens]) -> Logits:
        return text_logits(model.eval(), texts, encode(model.encoder, texts), model.keys(), self.spelling)

    def on_dev(self, model: HGCLR, start: Rule) -> Candidate:
        dev = self.logits(model, self.dev), self.splits.dev, self.splits.taxonomy
        found = scores_of(rule := fit_rule(start, *dev), *dev)
        return Candidate(merit(rule, found.micro, found.macro), rule, deepcopy(model.state_dict()))

    def on_test(self, model: HGCLR, best: Candidate) -> Cell:
        model.load_state_dict(best.weights)
        taxonomy, gold = self.splits.taxonomy, (document.labels for document in self.splits.test)
        paths = decode(self.logits(model, self.test), taxonomy, best.rule).paths
        found = f1_scores(taxonomy.golds_for(gold, paths), paths)
        return {"micro": 100 * found.micro, "macro": 100 * found.macro, "dev": 100 * best.merit}

    def measure(self, settings: Settings) -> Cell:
        """The epoch that a run would keep, with the time of all the joint steps."""
        with cached_vectors(self.out / "vectors.npz"):
            model, rule = self.warm_start(settings)
            epochs, seconds = [self.on_dev(model, rule)], 0.0
            if not settings.epochs:
                return self.on_test(model, epochs[0]) | {"seconds": seconds}
        if not self.encoder.remembered:
            self.encoder.remember([*self.examples.tokens, *self.dev, *self.test])
            for batch in length_batches(model.encoder, self.examples.tokens):
                self.encoder.window(self.examples.texts(batch))  # now, so that no step is timed with it
        with assemble("cpu") as group:
            tuner = FineTuner(model, self.examples, group, Checkpoint("joint", 0))
            for _ in range(settings.epochs):
                start = time.process_time()
                tuner.advance(tuner.per_epoch)
                seconds += time.process_time() - start
                epochs.append(self.on_dev(model, rule))
        merits = [epoch.merit for epoch in epochs]
        kept = -1 if last_is_kept(merits, len(self.dev)) else merits.index(max(merits))
        print(f"{settings.changes()}: on dev, {', '.join(f'{100 * one:.1f}' for one in merits)}", flush=True)
        return self.on_test(model, epochs[kept]) | {"seconds": seconds}


def main(
    folder: Path,
    out: Path,
    ablation: Annotated[list[str] | None, typer.Option(help="As for `htc ablate`. Repeat it.")] = None,
    preset: Literal["quick", "standard"] = "quick",
    seeds: int = 3,
    encoder: str = DEFAULT_ENCODER,
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    study = Study(folder, out, settings := Settings(preset=preset, encoder=encoder, device="cpu"))
    changes = {name: {} if name == "full" else ABLATIONS[name][1] for name in ("full", *(ablation or ()))}
    cells: dict[str, list[Cell]] = {name: [] for name in changes}
    for seed in range(seeds):
        for name, change in changes.items():
            if not (file := out / f"{preset}-{name}-{seed}.json").exists():
                atomic.write_text(file, json.dumps(study.measure(settings.replacing(seed=seed, **change))))
            cells[name].append(json.loads(file.read_bytes()))
    for name, measured in cells.items():
        print(f"{name:18} {show(measured)}")


if __name__ == "__main__":
    typer.run(main)
