"""Prediction against a transformers pipeline: python benchmarks/prediction.py RUN [TEXTS] [--device cuda]

Both get the run's encoder, the same texts and a 512-token limit, and neither's loading is timed. Ours reads
the file, and writes its results. `--measure memory` runs `htc predict` on 10,000 and 100,000 rows.
"""

import itertools
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import transformers
import typer
from peaks import htc

from htc_core.encoders.tokens import Tokenizer
from htc_core.explain.keywords import predict_with_keywords
from htc_core.files.read import spool_texts
from htc_core.files.write import result_tables
from htc_core.files.write.spreadsheets import write_csv
from htc_core.inference.predictor import Predictor
from htc_core.runs.layout import ENCODER
from htc_core.runs.run import Run
from htc_core.runs.workspace import Workspace
from htc_core.storage import atomic

LENGTH = 512
BATCH_SIZES = (1, 4, 16, 64)
DTYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}
ROUNDS = 3  # the contenders take turns, so that a busy moment hurts none alone


def ours(predictor: Predictor, source: Path, keywords: bool) -> None:
    table, texts = spool_texts(source)
    predictions = predict_with_keywords(predictor, texts) if keywords else predictor.predict(texts)
    result_tables.write_rows(
        result_tables.join(table, predictions), predictor.taxonomy, source.with_stem("out")
    )


def best(rates: dict[str, float], kind: str) -> float:
    return max(rate for name, rate in rates.items() if name.startswith(kind))


def speed(run: Run, texts: list[str], device: str, folder: Path) -> None:
    atomic.write_lines(source := folder / "in.jsonl", ({"text": text} for text in texts))
    predictor = Predictor.open(run, device)
    encoder = predictor.model.encoder
    predictor.tokenizer = encoder.tokenizer = Tokenizer(
        encoder.tokenizer.pretrained, LENGTH, LENGTH, encoder.pooling.prompt, encoder.pooling.lower_case
    )
    contenders: dict[str, Callable[[], Any]] = {
        "htc predict": partial(ours, predictor, source, True),
        "htc predict --no-keywords": partial(ours, predictor, source, False),
    }
    saved = str(run.model_folder / ENCODER)
    precision = encoder.precision(predictor.model.device)
    for kind in dict.fromkeys(("fp32", precision)):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            saved, num_labels=len(run.taxonomy), dtype=DTYPES[kind]
        )
        pipeline = transformers.pipeline("text-classification", model, tokenizer=saved, device=device)
        for size in BATCH_SIZES:
            contenders[f"pipeline in {kind}, batch {size}"] = partial(
                pipeline, texts, batch_size=size, truncation=True, max_length=LENGTH
            )
    rates = dict.fromkeys(contenders, 0.0)
    for turn, (name, work) in itertools.product(range(ROUNDS), contenders.items()):
        if turn and name.startswith("pipeline") and rates[name] < 0.7 * best(rates, name.split(",")[0]):
            continue  # not its best batch size
        start = time.perf_counter()
        work()
        rates[name] = max(rates[name], len(texts) / (time.perf_counter() - start))
    for name, rate in rates.items():
        ratios = (
            f"{rate / best(rates, f'pipeline in {kind}'):5.2f} times the best in {kind}"
            for kind in dict.fromkeys(("fp32", precision))
        )
        print(f"{name:30} {rate:8.1f} texts/s", *ratios)


def memory(run: Run, texts: list[str], device: str, folder: Path) -> None:
    for size in (10_000, 100_000):
        rows = ([number, text] for number, text in zip(range(size), itertools.cycle(texts)))
        write_csv(itertools.chain([["id", "text"]], rows), source := folder / "in.csv")
        peak = htc("predict", run.folder, source, "--out", folder / "out.csv", "--device", device)
        print(f"{size:8,} rows {source.stat().st_size / 1e6:6.1f} MB of input {peak:6.0f} MB at the peak")


def main(
    run: str,
    texts: Annotated[Path | None, typer.Argument(help="Default: the run's held-out split.")] = None,
    measure: Literal["speed", "memory"] = "speed",
    device: str = "cpu",
    rows: int = 100,
) -> None:
    found = Workspace().find(run)
    every = (
        spool_texts(texts)[1] if texts else (d.text for d in found.documents(found.manifest.data.held_out))
    )
    with tempfile.TemporaryDirectory() as folder:
        (speed if measure == "speed" else memory)(
            found, list(itertools.islice(every, rows)), device, Path(folder)
        )


if __name__ == "__main__":
    typer.run(main)
