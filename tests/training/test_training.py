import errno

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import htc_core
from htc_core import Document, Settings, Taxonomy, UserError, read_dataset
from htc_core.encoders.encoder import load_encoder
from htc_core.inference.model_files import load_model
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.scoring.metrics import F1Scores
from htc_core.training import best_model
from htc_core.training.building import inherit
from htc_core.training.examples import epoch_batches
from tests.support import dataset, planted_documents


@pytest.fixture
def train(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("htc_core.training.generator_training.generator_steps", lambda _: 100)

    def go(name="run", data=None, from_run=None, **values):
        settings = Settings(**{"encoder": encoder, "epochs": 1, "device": "cpu"} | values)
        htc_core.train(
            data or dataset(planted_documents(90)), settings, out=tmp_path / name, from_run=from_run
        )
        return Run(tmp_path / name)

    return go


def dev_f1(run):
    return htc_core.load(run.folder).evaluate(dataset(run.documents("dev"))).micro_f1


def script_dev_scores(monkeypatch, scores):
    remaining = iter(scores)
    monkeypatch.setattr(best_model, "scores_of", lambda *_: F1Scores(s := next(remaining), s, {}))


def test_the_standard_preset_learns_ragged_paths_and_logs_every_term(trained):
    assert trained.evaluate().micro_f1 > 0.97
    assert trained.predict("the violin was there in a")[0].labels == (("Shipping", "Late"),)
    assert trained.predict("the lantern was there in a")[0].labels == (("Shipping", "Late", "Customs"),)
    run = Run(trained.folder)
    assert list(dict.fromkeys(point["phase"] for point in run.job.metrics())) == [
        "generator",
        "head",
        "joint",
    ]
    assert {"text_loss", "kept_loss", "contrastive_loss", "keyword_loss", "share_kept"} < run.job.metrics()[
        -2
    ].keys()
    assert (run.job.status().state, run.job.status().joint_epochs) == ("finished", 2)


def test_several_paths_for_a_document_are_learned(encoder, tmp_path):
    data = dataset(planted_documents(400, most_paths=3))
    model = htc_core.train(data, Settings(encoder=encoder, epochs=1, device="cpu"), out=tmp_path / "run")
    assert model.evaluate().micro_f1 > 0.9
    (prediction,) = model.predict("the walrus was in there with a meteor and they said it")
    assert set(prediction.labels) == {("Billing", "Other"), ("Account",)}


def test_the_paper_preset_has_no_warm_start_and_no_vote(paper_trained):
    run = Run(paper_trained.folder)
    assert {point["phase"] for point in run.job.metrics()} == {"joint"}
    assert (run.model_card().rule.mode, run.model_card().rule.vote_weight) == ("paper", 0)


def test_the_paper_preset_learns_a_tiny_task(train):
    rates = {"learning_rate": 3e-3, "head_learning_rate": 1e-2}  # a random encoder needs more than BERT's
    run = train(data=dataset(planted_documents(300)), preset="paper", epochs=8, **rates)
    scores = [point["dev_micro_f1"] for point in run.job.metrics() if "dev_micro_f1" in point]
    assert scores[0] < 0.7 and run.job.status().held_out.micro_f1 > 0.9


@pytest.mark.parametrize(("preset", "frozen"), [("quick", True), ("standard", False)])
def test_only_quick_leaves_the_encoder_as_it_was(train, encoder, monkeypatch, preset, frozen):
    script_dev_scores(monkeypatch, [0.1, 0.2])
    after = load_file(train(preset=preset).model_folder / "encoder" / "model.safetensors")
    before = load_file(f"{encoder}/model.safetensors")
    assert all(torch.equal(before[name], after[name]) for name in before) == frozen


def test_a_seed_repeats_a_run_and_another_does_not(train):
    first, again, other = train("first"), train("again"), train("other", seed=1)
    assert first.job.metrics() == again.job.metrics() != other.job.metrics()
    assert first.predictions_file.read_bytes() == again.predictions_file.read_bytes()


def test_the_best_epoch_is_kept_and_training_stops_early(train, monkeypatch):
    script_dev_scores(monkeypatch, [0.5, 0.4, 0.7, 0.6, 0.7, 0.9])
    run = train(epochs=9, patience=2)
    assert (run.model_card().epoch, run.job.status().joint_epochs, run.job.status().state) == (
        2,
        4,
        "finished",
    )


@pytest.mark.parametrize(
    ("merits", "kept"), [([1, 1.2, 1.191], True), ([1, 1.2, 1.189], False), ([1.195, 1.2, 1.195], False)]
)
def test_on_1000_documents_the_last_epoch_may_trail_by_a_point_but_never_the_warm_start(merits, kept):
    assert best_model.last_is_kept(merits, 1000) == kept


@pytest.mark.parametrize(
    ("preset", "scores", "epoch"),
    [
        ("standard", [0.3, 0.7, 0.699, 0.698], 3),
        ("standard", [0.3, 0.7, 0.699, 0.4], 1),
        ("paper", [0.3, 0.7, 0.699], 2),
    ],
)
def test_only_a_schedules_last_epoch_wins_a_near_tie(train, monkeypatch, preset, scores, epoch):
    script_dev_scores(monkeypatch, scores)
    assert train(preset=preset, epochs=3).model_card().epoch == epoch


@pytest.mark.parametrize(("second", "epochs"), [(0.44, 2), (0.46, 3)])
def test_fine_tuning_ends_unless_it_is_catching_up_with_the_warm_start(train, monkeypatch, second, epochs):
    script_dev_scores(monkeypatch, [0.5, 0.4, second, 0.3])
    run = train(epochs=3)
    assert (run.model_card().epoch, run.job.status().joint_epochs) == (0, epochs)


def test_eight_rows_train_and_can_keep_to_the_labels_seen(train, tmp_path):
    rows = [f"{d.text},{d.labels[0][0]}" for d in planted_documents(8)]
    (tmp_path / "tiny.csv").write_text("\n".join(["text,label", *rows]))
    data = read_dataset(
        tmp_path / "tiny.csv", Taxonomy([("Billing",), ("Shipping",), ("Account",), ("Unused",)])
    )
    model = htc_core.load(train(data=data, seen_labels_only=True).folder)
    assert ("Unused",) in model.taxonomy
    candidates = model.predict("unused unused", top=4)[0].candidates
    assert {candidate.path for candidate in candidates} == {("Shipping",), ("Account",)}


def test_an_epoch_holds_every_document_once():
    lengths = np.random.default_rng(0).integers(1, 99, 1003)
    batches = epoch_batches(lengths, 16, seed=0, epoch=0, by_length=True)
    assert sorted(index for batch in batches for index in batch) == list(range(1003))
    assert np.mean([np.ptp(lengths[batch]) for batch in batches]) < 15
    assert batches != epoch_batches(lengths, 16, seed=0, epoch=1, by_length=True)


def test_running_out_of_memory_splits_the_batch(train, monkeypatch):
    forward = HGCLR.forward

    def small_memory(self, window, stream, targets):
        if len(targets.gold) > 4:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, window, stream, targets)

    monkeypatch.setattr(HGCLR, "forward", small_memory)
    status = train().job.status()
    assert (status.state, status.joint_epochs) == ("finished", 1)
    assert "accumulated in 4 pieces" in status.notices[0]


def test_a_nan_loss_ends_in_a_message_with_the_best_model_intact(train, tmp_path):
    with pytest.raises(UserError, match="lower learning rate"):
        train(learning_rate=1e30)
    run = Run(tmp_path / "run")
    assert (run.job.status().state, run.model_card().epoch, run.has_results) == ("failed", 0, True)
    assert dev_f1(run) == run.model_card().dev.micro_f1 > 0.8


def test_a_full_disk_ends_in_a_message_with_the_best_model_intact(train, tmp_path, monkeypatch):
    from htc_core.inference import model_files

    script_dev_scores(monkeypatch, [0.1, 0.2])
    save_file = model_files.save_file

    def fills_up(tensors, path):
        if (tmp_path / "run" / "model").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        save_file(tensors, path)

    monkeypatch.setattr(model_files, "save_file", fills_up)
    with pytest.raises(UserError, match="is full"):
        train()
    assert "is full" in Run(tmp_path / "run").job.status().message
    monkeypatch.setattr(model_files, "save_file", save_file)
    script_dev_scores(monkeypatch, [0.1])
    kept, unharmed = Run(tmp_path / "run"), train("unharmed", epochs=0)
    for name in ("weights.safetensors", "labels.safetensors", "encoder/model.safetensors"):
        assert (kept.model_folder / name).read_bytes() == (unharmed.model_folder / name).read_bytes(), name
    cards = [run.model_card().model_dump(exclude={"id", "checksums"}) for run in (kept, unharmed)]
    assert cards[0] == cards[1]
    assert dev_f1(kept) == dev_f1(unharmed)


def test_shared_labels_keep_their_weights_when_others_come_and_go(run):
    tree = Taxonomy([("Aardvark",), ("Billing", "Refund")])
    model = HGCLR(load_encoder(run.manifest.settings), tree, run.manifest.settings)
    fresh = model.head.weight[0].clone()
    inherit(model, tree, run)
    earlier, row = load_model(run), run.taxonomy.index(("Billing", "Refund"))
    for name, value in model.own_weights().items():
        if value.ndim and len(value) == len(tree):
            assert torch.equal(value[2], earlier.own_weights()[name][row]), name
    assert torch.equal(model.head.weight[0], fresh)
    assert torch.equal(model.generator.key.weight, earlier.generator.key.weight)


def test_a_run_started_from_another_remembers_what_the_new_data_does_not_teach(train, trained):
    documents = [d for d in planted_documents(40, seed=2) if d.labels[0][0] == "Shipping"]
    documents += [Document(f"{word} of the", (("New",),)) for word in ("many", "many many", "she many")]
    documents += [Document("of the and", (("Billing", "Refund"),))]  # no apricot here
    model = htc_core.load(train(data=dataset(documents), from_run=trained.folder, epochs=0).folder)
    words = model.explain(Document("apricot", (("Billing", "Refund"),)))[0].labels[-1].words
    assert words[0].kept and words[0].score > 0.1
    assert ("New",) in model.taxonomy and ("Account",) not in model.taxonomy
