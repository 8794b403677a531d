"""The library may run in a user's own program, whose settings it must leave as they were."""

import os
import subprocess
import sys

from htc_core.services.worker import set_up_process

PROGRAM = """
import csv, logging, os, pathlib, random, sys, warnings

# What these change as they are imported is their own affair.
import accelerate, captum.attr, huggingface_hub.utils, numpy, rdflib, sklearn.svm
import torch, torch._dynamo, transformers
transformers.AutoModel, transformers.AutoTokenizer, transformers.BertModel

def state():
    return {
        "environment": dict(os.environ),
        "verbosity": transformers.logging.get_verbosity(),
        "bars": type(transformers.logging.tqdm([], disable=True)),
        "hub bars": huggingface_hub.utils.are_progress_bars_disabled(),
        "threads": torch.get_num_threads(),
        "products": (torch.get_float32_matmul_precision(), torch.backends.mkldnn.matmul.fp32_precision),
        "gradients": torch.is_grad_enabled(),
        "torch's generator": (torch.initial_seed(), torch.get_rng_state().tolist()),
        "numpy's generator": numpy.random.get_state()[1].tolist(),
        "python's generator": random.getstate(),
        "cells": csv.field_size_limit(),
        "rdflib": logging.getLogger("rdflib").level,
        "warnings": list(warnings.filters),
    }

def unchanged(step):
    changed = [name for name, value in state().items() if value != before[name]]
    assert not changed, (step, changed)

torch.set_num_threads(2)
torch.manual_seed(123)
before = state()
import htc_core, htc_core.encoders.encoder, htc_core.training.trainer
unchanged("import")

pathlib.Path("a.csv").write_text("text,label\\n" + "a" * 200_000 + ",boat\\n")
skos = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
skos += "<urn:a> a skos:Concept; skos:prefLabel 'boat' ."
pathlib.Path("a.ttl").write_text(skos)
assert len(htc_core.read_dataset("a.csv", "a.ttl").documents[0].text) == 200_000
unchanged("read")

from htc_core.training import generator_training
from tests.support import dataset, planted_documents, stories

generator_training.generator_steps = lambda _: 10
settings = htc_core.Settings(encoder=sys.argv[1], epochs=1, device="cpu")
data = dataset(planted_documents(90))
htc_core.train(data, settings, unlabelled=dataset(stories(30)), out="run")
unchanged("train")
model = htc_core.load("run")
model.predict(["the walrus"] * 300, keywords=True), model.explain("a violin", effects=True)
unchanged("predict")
htc_core.doctor()
unchanged("doctor")
"""
CACHES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")


def test_importing_training_and_predicting_change_no_setting_of_the_process(encoder, tmp_path):
    ours = (*CACHES, "HF_HUB_DISABLE_PROGRESS_BARS", "HF_HUB_DISABLE_TELEMETRY", "GOMP_SPINCOUNT")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    command = [sys.executable, "-c", PROGRAM, encoder]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Loading weights" not in done.stderr and "Writing model" not in done.stderr


def test_our_own_processes_limit_onednns_caches_unless_the_user_has(monkeypatch):
    monkeypatch.setattr(os, "environ", {CACHES[1]: "7"})
    set_up_process()
    assert [os.environ[name] for name in CACHES] == ["128", "7"]
