"""The commands of the accuracy and ablation tables, on the planted corpus."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import htc_core
from htc_core.runs.run import Run
from tests.support import build_encoder, planted_documents, write_jsonl

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "accuracy.py"


def test_the_table_is_filled_in_and_goes_on_where_it_stopped(tmp_path, encoder):
    (folder := tmp_path / "data" / "planted").mkdir(parents=True)
    for seed, (split, size) in enumerate({"train": 200, "dev": 40, "test": 40}.items()):
        # HiClass always goes down to a leaf, so it could not be right about a path that ends above one.
        documents = [d for d in planted_documents(size, seed) if d.labels != (("Shipping", "Late"),)]
        write_jsonl(folder / f"{split}.jsonl", documents)
    out = tmp_path / "out" / "planted"

    def table(*flags):
        command = [sys.executable, SCRIPT, folder.parent, out.parent, "--encoder", encoder, *flags]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)

    assert table("--method=svm", "--method=frozen").stdout.count("not run") == 4
    assert not (out / "quick").exists()
    assert json.loads((out / "svm.json").read_text())["micro_f1"] > 0.95
    (out / "svm.json").write_text('{"micro_f1": 0.123, "macro_f1": 0.456}')
    again = table("--method=svm", "--method=hiclass", "--method=quick", f"--chart={tmp_path / 'c.svg'}")
    assert "| planted | 12.3 / 45.6 |" in again.stdout and again.stdout.count("not run") == 2
    assert json.loads((out / "quick.json").read_text())["cpu_seconds"] > 0
    assert "HTC Lens, quick" in (tmp_path / "c.svg").read_text(encoding="utf-8")
    assert json.loads((out / "hiclass.json").read_text())["micro_f1"] > 0.9


def test_an_ablation_that_shares_its_start_scores_as_a_run_of_its_own(tmp_path):
    encoder = str(build_encoder(tmp_path / "encoder", num_hidden_layers=2))
    for seed, (split, size) in enumerate({"train": 200, "dev": 100, "test": 100}.items()):
        documents, chance = planted_documents(size, seed, most_paths=2), random.Random(seed)
        noisy = [replace(d, labels=chance.choice([d, d, chance.choice(documents)]).labels) for d in documents]
        write_jsonl(tmp_path / f"{split}.jsonl", noisy)  # so that no two models score alike
    flags = ["--encoder", encoder, "--preset=standard", "--seeds=1", "--ablation=no-positives"]
    subprocess.run(
        [sys.executable, SCRIPT.with_stem("ablations"), tmp_path, tmp_path / "out", *flags], check=True
    )
    cell = json.loads((tmp_path / "out" / "standard-no-positives-0.json").read_text())

    train, dev, test = (tmp_path / f"{split}.jsonl" for split in ("train", "dev", "test"))
    settings = htc_core.Settings(encoder=encoder, device="cpu", positives="none")
    htc_core.train(train, settings, dev=dev, test=test, out=tmp_path / "run")
    score = Run(tmp_path / "run").job.status().held_out
    assert (cell["micro"], cell["macro"]) == pytest.approx((100 * score.micro_f1, 100 * score.macro_f1))


def test_every_step_of_the_gpu_benchmark_works_on_the_cpu(tmp_path):
    command = [sys.executable, SCRIPT.with_stem("gpu"), tmp_path / "out.json", "--device=cpu", "--rehearse"]
    subprocess.run(command, check=True)
    figures = json.loads((tmp_path / "out.json").read_text())["encoders"]["tiny"]
    assert figures.pop("job")["state"] == "finished" and len(figures) == 6
    assert all(figure.get("texts_per_second", 0) > 0 for figure in figures.values()), figures
