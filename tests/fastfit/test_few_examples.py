"""Runs from a taxonomy alone, and from too few examples to hold any out."""

import json

import pytest
import torch
from safetensors.torch import load_file

import htc_core
from htc_core import Document, Settings, Taxonomy, UserError
from htc_core.datasets.splits import Splits
from htc_core.domain.progress import SILENT
from htc_core.encoders.batches import encode
from htc_core.encoders.encoder import load_encoder
from htc_core.fastfit.fitting import fit
from htc_core.fastfit.snapshot import Snapshot
from htc_core.model.hgclr import HGCLR
from htc_core.runs.layout import WEIGHTS
from htc_core.runs.run import Run
from htc_core.services.train.ablate import AblateRequest, ablate
from tests.support import PLANTED, dataset, planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LEAVES = {path: word for path, word in PLANTED.items() if path != ("Shipping", "Late")}
OTHER = ("Billing", "Other")
TREE = Taxonomy(
    PLANTED, {path: word for path, word in LEAVES.items() if path != OTHER}, synonyms={OTHER: ["walrus"]}
)
FEW = [d for d in planted_documents(16) if d.labels[0] in LEAVES and d.labels != (OTHER,)]
POOL = [Document("walrus"), *(Document(d.text) for d in planted_documents(60, seed=1))]


@pytest.fixture(scope="module")
def bare(encoder, tmp_path_factory):
    return htc_core.train(None, Settings(encoder=encoder), taxonomy=TREE, out=tmp_path_factory.mktemp("bare"))


@pytest.fixture(scope="module")
def few(encoder, tmp_path_factory):
    """Billing > Other has no example."""
    folder = tmp_path_factory.mktemp("few")
    pool = write_jsonl(folder / "pool.jsonl", POOL)
    data = write_jsonl(folder / "data.jsonl", FEW)
    return htc_core.train(data, Settings(encoder=encoder), taxonomy=TREE, pool=pool, out=folder / "run")


def test_a_taxonomy_alone_predicts_every_leaf_by_its_description_or_synonym_and_shows_why(bare):
    with pytest.warns(UserWarning, match="probabilities are uncalibrated"):
        predictions = bare.predict([f"the {word} was" for word in LEAVES.values()])
    assert [prediction.labels for prediction in predictions] == [(path,) for path in LEAVES]
    for explanation in bare.explain([prediction.text for prediction in predictions]):
        before, word, after = (word.score for word in explanation.labels[-1].words)
        assert word > max(before, after)
    run = Run(bare.folder)
    assert (run.job.status().state, run.job.status().held_out, run.model_card().dev) == (
        "finished",
        None,
        None,
    )


def test_what_needs_labels_says_so_and_a_labelled_file_can_be_scored(bare):
    for action in (bare.evaluate, bare.review):
        with pytest.raises(UserError, match="no labelled texts"):
            action()
    with pytest.raises(UserError, match="no texts to test"):
        bare.faithfulness()
    with pytest.raises(UserError, match="no score to compare"):
        ablate(Run(bare.folder), AblateRequest(), SILENT)
    result = bare.evaluate(dataset(FEW), baseline=True)
    assert (result.documents, result.baseline, result.unknown_labels) == (len(FEW), None, [])


def test_few_examples_all_train_and_are_scored_by_cross_validation(few, bare):
    run, result = Run(few.folder), few.evaluate(baseline=True)
    assert run.documents("train") == FEW and run.job.status().joint_epochs == 0
    assert (result.split, result.documents, result.warnings) == ("train", len(FEW), [])
    assert result.micro_f1 == run.job.status().held_out.micro_f1 == run.model_card().dev.micro_f1
    assert result.baseline and run.model_card().calibrated
    assert few.compare(bare).documents == 0
    assert few.faithfulness(10).documents == 10


def test_cross_validation_has_not_seen_the_text_that_it_predicts(encoder, tmp_path):
    """The names say nothing, and each label has one example."""
    documents = [Document(word, ((name,),)) for name, word in zip("qrstuv", PLANTED.values(), strict=True)]
    model = htc_core.train(dataset(documents), Settings(encoder=encoder), out=tmp_path / "run")
    assert [p.labels for p in model.predict([d.text for d in documents])] == [d.labels for d in documents]
    assert model.evaluate().micro_f1 <= 0.5


def test_a_label_with_no_example_is_predicted_and_takes_keywords_from_the_pool(few):
    assert few.predict("walrus")[0].labels == (OTHER,)
    assert Run(few.folder).keywords()[OTHER].keywords[0].word == "walrus"


def test_scoring_the_pools_own_texts_is_announced(few):
    with pytest.warns(UserWarning, match="pool had 60 of these 60 texts"):
        few.evaluate(dataset(planted_documents(60, seed=1)))


def test_a_mended_run_keeps_the_pool_and_holds_nothing_out(few, workspace):
    inputs = few.review().mended_request().read()
    assert (inputs.dev, len(inputs.pool.documents)) == (None, len(POOL))


def test_the_command_trains_from_a_taxonomy_and_a_pool(encoder, call, tmp_path):
    (tmp_path / "tree.txt").write_text("Billing > apricot\nBilling > walrus\nShipping > violin\n")
    pool = write_jsonl(tmp_path / "pool.jsonl", [Document(d.text) for d in FEW])
    flags = ["--taxonomy", tmp_path / "tree.txt", "--encoder", encoder, "--out", tmp_path / "run"]
    assert call("train", *flags, "--seen-labels-only")[0] == 2
    status, _, said = call("train", *flags, "--pool", pool)
    assert status == 0 and "There is no score" in said and "uncalibrated" in said
    assert len(call("predict", tmp_path / "run", pool)[1].splitlines()) == len(FEW)
    assert json.loads((tmp_path / "run" / "manifest.json").read_text())["data"]["pool"] == len(FEW)


def test_a_run_does_not_depend_on_the_order_of_its_examples(few, encoder, tmp_path):
    pool, data = (
        write_jsonl(tmp_path / "pool.jsonl", POOL[::-1]),
        write_jsonl(tmp_path / "d.jsonl", FEW[::-1]),
    )
    other = htc_core.train(data, Settings(encoder=encoder), taxonomy=TREE, pool=pool, out=tmp_path / "run")
    first, second = (load_file(Run(model.folder).model_folder / WEIGHTS) for model in (few, other))
    assert [name for name in first if not first[name].equal(second[name])] == []
    assert Run(few.folder).model_card().rule == Run(other.folder).model_card().rule


def test_the_fast_fit_depends_on_neither_the_examples_order_nor_an_earlier_fit(encoder):
    settings = Settings(encoder=encoder)
    model = HGCLR(load_encoder(settings), TREE, settings).eval()
    tokenizer, splits = (
        model.encoder.tokenizer,
        Splits(FEW, [], [], TREE, False, pool=["a walrus", "a violin"]),
    )
    snapshot = Snapshot.of(splits, tokenizer, tokenizer([document.text for document in FEW]))
    vectors = encode(model.encoder, snapshot.texts)

    def weights(chosen):
        fewer, rows = snapshot.with_examples(chosen)
        fit(model, fewer, lambda: vectors[rows])
        return torch.cat([value.flatten() for value in model.own_weights().values()])

    first, fewer, again = weights(range(len(FEW))), weights([0]), weights(range(len(FEW))[::-1])
    assert torch.equal(first, again) and not torch.equal(first, fewer)
