"""Every GPU figure in one command: python benchmarks/gpu.py OUT.json [--encoder E] [--device cuda]

It needs no network. The texts are made up, and so are the encoders unless you name one: they have the sizes
of MiniLM and BERT, and random weights. Each figure is saved as soon as it is known, and a step that fails
leaves its error in place of one.
"""

import faulthandler
import gc
import json
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import torch
import transformers
import typer
from prediction import DTYPES
from training import LENGTH, published_step

from htc_core.domain.errors import first_line
from htc_core.domain.settings import Settings
from htc_core.encoders.devices import choose_device, device_name
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.pretrained import quietly
from htc_core.explain.keywords import predict_with_keywords
from htc_core.inference.predictor import Predictor
from htc_core.runs.layout import ENCODER
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.services.train.planning import TrainRequest
from htc_core.services.train.training import start
from htc_core.storage import atomic
from htc_core.training.building import build_model, inherit
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.examples import Examples
from htc_core.training.fine_tuning import FineTuner
from htc_core.training.process_group import assemble

Figure = dict[str, Any]
_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


class Scale(NamedTuple):
    encoders: dict[str, tuple[int, int]]  # layers and width
    vocabulary: int
    branches: tuple[int, int]  # top-level labels, and leaves under each
    documents: int
    words: int  # in the longest text
    seconds: float  # for which each rate is measured


# Like the Web of Science sample: 140 leaves, and abstracts of about 200 words.
FULL = Scale({"MiniLM's size": (6, 384), "BERT's size": (12, 768)}, 30_517, (7, 20), 2_000, 250, 8)
REHEARSAL = Scale({"tiny": (1, 64)}, 50, (2, 2), 60, 8, 0)


def write_documents(file: Path, scale: Scale) -> None:
    """One word in ten gives the leaf away."""
    chance, (tops, leaves) = random.Random(0), scale.branches

    def row(leaf: int) -> dict[str, Any]:
        size = chance.randint(scale.words // 2, scale.words)
        words = [
            leaf if n % 10 == 0 else chance.randrange(tops * leaves, scale.vocabulary) for n in range(size)
        ]
        return {"text": " ".join(f"w{n}" for n in words), "labels": [[f"group {leaf // leaves}", f"w{leaf}"]]}

    atomic.write_lines(file, (row(number % (tops * leaves)) for number in range(scale.documents)))


def build_encoder(folder: Path, layers: int, width: int, vocabulary: int) -> str:
    words = [*_SPECIAL, *(f"w{number}" for number in range(vocabulary))]
    sizes = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": layers}
    config = transformers.AutoConfig.for_model(
        "bert", vocab_size=len(words), num_attention_heads=min(12, width // 32), **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)


def rate(work: Callable[[], object], items: int, device: torch.device, seconds: float) -> Figure:
    """`work` waits for its result. Its first call warms the device up, and is not timed."""
    gc.collect()
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    work()
    calls, began = 0, time.perf_counter()
    while (spent := time.perf_counter() - began) < seconds or not calls:
        work()
        calls += 1
    peak = torch.cuda.max_memory_allocated(device) / 1e6 if device.type == "cuda" else None
    return {"texts_per_second": calls * items / spent, "peak_gpu_megabytes": peak}


def job(request: TrainRequest, run: Run, seconds: float) -> Figure:
    """In a process of its own, as the Train page starts it. It is stopped after so many seconds."""
    began = time.perf_counter()
    start(request, run.name, Workspace(run.folder.parent))
    while run.job.busy:
        if time.perf_counter() - began > seconds:
            run.job.request_stop()
        time.sleep(0.2)
    status = run.job.status()
    found = {"seconds": time.perf_counter() - began, "training_seconds": status.seconds}
    return found | status.model_dump(include={"state", "device", "message"})


def training(run: Run, recipe: str, device: torch.device, seconds: float) -> Figure:
    """`published` is the paper preset's model, in fp32, with every batch padded to 512 tokens."""
    settings = Settings(
        preset="standard" if recipe == "standard" else "paper",
        dtype="fp32" if recipe == "published" else "auto",
        encoder=run.settings.encoder,
        max_length=LENGTH,
        epochs=100_000,
    )
    encoder = load_encoder(settings)
    examples = Examples(run.documents("train"), run.taxonomy, encoder.tokenizer)
    model = build_model(encoder, run.taxonomy, examples, settings)
    if recipe == "standard":
        inherit(model, run.taxonomy, run)  # the second pass is as short as a trained generator makes it
    with assemble(str(device)) as group:
        if recipe == "published":
            return rate(published_step(model.to(device), examples), settings.batch_size, device, seconds)
        tuner = FineTuner(model.to(device), examples, group, Checkpoint("joint", 0))
        return rate(lambda: tuner.advance(1).cpu(), settings.batch_size, device, seconds)


def prediction(run: Run, keywords: bool, device: torch.device, seconds: float) -> Figure:
    predictor, texts = Predictor.open(run, str(device)), [d.text for d in run.documents("train")]
    predict = partial(predict_with_keywords, predictor) if keywords else predictor.predict
    precision = {"precision": predictor.model.encoder.precision(device)}
    return rate(lambda: list(predict(texts)), len(texts), device, seconds) | precision


def pipeline(run: Run, device: torch.device, seconds: float) -> Figure:
    """On the run's encoder, in the precision that we compute in, and at its best batch size."""
    saved, texts = str(run.model_folder / ENCODER), [d.text for d in run.documents("train")][:512]
    precision = Predictor.open(run, "cpu").model.encoder.precision(device)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        saved, num_labels=len(run.taxonomy), dtype=DTYPES[precision]
    )
    classify = transformers.pipeline("text-classification", model, tokenizer=saved, device=device)
    cut = {"truncation": True, "max_length": run.settings.max_length}
    rates = [
        rate(partial(classify, texts, batch_size=size, **cut), len(texts), device, seconds / 3)
        | {"precision": precision, "batch_size": size}
        for size in (16, 64, 256)
    ]
    return max(rates, key=lambda figure: figure["texts_per_second"])


def main(
    out: Path,
    encoder: Annotated[list[str] | None, typer.Option(help="A folder, or a cached name. Repeat it.")] = None,
    device: str = "cuda",
    minutes: Annotated[float, typer.Option(help="It ends then, wherever it stands.")] = 8,
    rehearse: Annotated[bool, typer.Option(help="At a tiny size, to see that every step works.")] = False,
) -> None:
    limit, scale = 60 * minutes - 30, REHEARSAL if rehearse else FULL  # the rest is for starting up
    faulthandler.dump_traceback_later(limit, exit=True)
    place, names = choose_device(device), encoder or list(scale.encoders)
    figures: Figure = {"device": device_name(place), "torch": torch.__version__, "encoders": {}}
    with tempfile.TemporaryDirectory() as scratch, quietly():
        write_documents(data := Path(scratch, "texts.jsonl"), scale)
        for number, name in enumerate(names):
            folder = Path(scratch, f"encoder-{number}")
            source = name if encoder else build_encoder(folder, *scale.encoders[name], scale.vocabulary)
            settings = Settings(encoder=source, device=str(place), epochs=1, dev_share=0.2, test_share=0.2)
            run, measuring = Run(Path(scratch, "runs", f"run-{number}")), (place, scale.seconds)
            steps: dict[str, Callable[[], Figure]] = {
                "job": partial(job, TrainRequest(data=data, settings=settings), run, limit / len(names) / 2),
                **{
                    f"train {r}": partial(training, run, r, *measuring)
                    for r in ("standard", "paper", "published")
                },
                "predict": partial(prediction, run, True, *measuring),
                "predict without keywords": partial(prediction, run, False, *measuring),
                "pipeline": partial(pipeline, run, *measuring),
            }
            for step, measure in steps.items():
                try:
                    figure = measure()
                except Exception as error:  # such as too little memory, which need not cost the other figures
                    figure = {"error": first_line(error)}
                figures["encoders"].setdefault(name, {})[step] = figure
                atomic.write_text(out, json.dumps(figures, indent=2))
                print(f"{name}, {step}: {figure}", flush=True)


if __name__ == "__main__":
    typer.run(main)
