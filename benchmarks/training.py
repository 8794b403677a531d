"""Joint training against the published recipe: python benchmarks/training.py [DATA] [--device cuda]

Both get the same encoder, documents and 512-token limit. The published recipe is two full passes, every batch
padded to 512, batch 12 and plain Adam. Without DATA, the documents and a small encoder are made up on the
spot, so that it runs with no network.
"""

import importlib
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from peaks import alone, peak_megabytes
from torch.nn import functional as F

import htc_core
from htc_core.domain.settings import DEFAULT_ENCODER, Settings
from htc_core.encoders.devices import available_devices
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.tokens import Window
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.training.building import build_model, inherit
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.examples import Examples
from htc_core.training.fine_tuning import FineTuner
from htc_core.training.process_group import assemble

LENGTH = 512


def published_step(model: HGCLR, examples: Examples) -> Callable[[], None]:
    optimizer, random = torch.optim.Adam(model.parameters(), lr=3e-5), np.random.default_rng(0)

    def step() -> None:
        batch = random.choice(len(examples), model.settings.batch_size).tolist()
        window = model.encoder.tokenizer.window(examples.texts(batch), model.device)
        padded = Window(*(F.pad(part, (0, LENGTH - part.shape[1])) for part in window[:3]))
        optimizer.zero_grad()
        stream, targets = examples.stream(batch, model.device), examples.targets(batch, model.device)
        loss = model.train()(padded, stream, targets).loss
        loss.backward()
        optimizer.step()
        loss.item()

    return step


def measure(warm: Path, preset: str, device: str, seconds: float) -> tuple[str, float, float]:
    """The device, documents a second, and peak megabytes."""
    run = Run(warm)
    settings = Settings(preset=preset, encoder=run.manifest.settings.encoder, max_length=LENGTH, epochs=1000)
    encoder = load_encoder(settings)
    examples = Examples(run.documents("train"), run.taxonomy, encoder.tokenizer)
    model = build_model(encoder, run.taxonomy, examples, settings)
    with assemble(device) as group:
        if preset == "paper":
            step = published_step(model.to(group.device), examples)
        else:
            inherit(model, run.taxonomy, run)  # the second pass is as short as a trained generator makes it
            stepper = FineTuner(model.to(group.device), examples, group, Checkpoint("joint", 0))

            def step() -> None:
                stepper.advance(1).cpu()

        step()
        steps, start = 0, time.perf_counter()
        while (spent := time.perf_counter() - start) < seconds or steps < 2:
            step()
            steps += 1
    peak = peak_megabytes()
    if group.device.type == "cuda":
        peak = torch.cuda.max_memory_allocated() / 1e6
    return available_devices()[str(group.device)], steps * settings.batch_size / spent, peak


def warm_up(data: Path | None, encoder: str, device: str, folder: Path) -> None:
    """The encoder's part of the warm start does not bear on speed, so it reads very little."""
    source: Path | htc_core.Dataset | None = data
    if source is None:
        sys.path.insert(0, str(Path(__file__).parents[1]))
        support = importlib.import_module("tests.support")
        source = support.dataset(support.planted_documents(600))
        encoder = str(support.build_encoder(folder / "encoder", max_position_embeddings=LENGTH))
    htc_core.train(
        source, Settings(preset="quick", encoder=encoder, max_length=8, device=device), out=folder / "run"
    )


def main(
    data: Annotated[Path | None, typer.Argument()] = None,
    encoder: str = DEFAULT_ENCODER,
    device: str = "auto",
    seconds: float = 40,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        alone(warm_up, data, encoder, device, Path(folder))
        (name, ours, our_peak), (_, theirs, their_peak) = (
            alone(measure, Path(folder, "run"), preset, device, seconds) for preset in ("standard", "paper")
        )
    print(f"On {name}\nstandard   {ours:8.2f} documents/s {our_peak:7.0f} MB")
    print(f"published  {theirs:8.2f} documents/s {their_peak:7.0f} MB")
    print(f"{ours / theirs:.1f} times the speed, in {our_peak / their_peak:.0%} of the memory")


if __name__ == "__main__":
    typer.run(main)
