"""Whether CPC helps where labels are few: python benchmarks/pretraining.py FOLDER OUT

FOLDER is one data set, as for learning_curves.py. The encoder is pre-trained on its training texts. Then the
fast fit gets k examples of each leaf and the other texts as its pool, with and without that.
What OUT holds is reused.
"""

from pathlib import Path
from typing import Annotated

import typer
from learning_curves import Trials, show

from htc_core.domain.settings import DEFAULT_ENCODER, Settings
from htc_core.encoders.encoder import load_encoder
from htc_core.runs.pretraining import Pretraining, pretraining_settings
from htc_core.services.train.pretrain import PretrainRequest, pretrain


def main(
    folder: Path,
    out: Path,
    k: Annotated[list[int] | None, typer.Option("-k", help="Examples for each leaf. Repeat it.")] = None,
    encoder: str = DEFAULT_ENCODER,
    seeds: int = 3,
    device: str = "auto",
) -> None:
    if not (adapted := Pretraining(out / "cpc")).has_encoder:
        request = PretrainRequest(
            source=folder / "train.jsonl",
            exclude=(folder / "dev.jsonl", folder / "test.jsonl"),
            settings=pretraining_settings(Settings(encoder=encoder, device=device)),
        )
        pretrain(request, adapted.folder)
    print(f"Pre-training took {adapted.status().seconds:.0f} s", flush=True)
    for name, source in (("plain", encoder), ("cpc", str(adapted.folder))):
        settings = Settings(preset="quick", encoder=source, device=device)
        trials = Trials(folder, out / f"{name}.npz", load_encoder(settings), settings, "test")
        for size in k or (1, 4):
            cells = [trials.measure("quick", size, seed) for seed in range(seeds)]
            print(f"{name:5} k = {size}: {show(cells)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
