"""Tiny models that sentence-transformers has saved, with that library's own vectors as the right answer."""

import json
import shutil

import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from torch.testing import assert_close

import htc_core
from htc_core import Document, Settings, UserError
from htc_core.collection.store import Store
from htc_core.datasets.checks import check_data
from htc_core.encoders.batches import encode
from htc_core.encoders.encoder import load_encoder, load_reader
from htc_core.encoders.pooling import normalised
from htc_core.encoders.published import POOLING_KEY, Pooling
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from htc_core.training.progress import Progress
from tests.support import as_sentence_transformer, build_encoder, dataset, planted_documents

TEXTS = ["the walrus was in there", "The VIOLIN", "the and of a " * 10 + "glacier"]


def publish(encoder, folder, *later, mode="mean", include_prompt=True, pickled=False, **reading):
    first = modules.Transformer(str(encoder), **reading)
    pooling = modules.Pooling(64, pooling_mode=mode, include_prompt=include_prompt)
    model = SentenceTransformer(modules=[first, pooling, *later], device="cpu")
    model.save(str(folder), create_model_card=False, safe_serialization=not pickled)
    return Settings(encoder=str(folder), dtype="fp32")


def theirs(settings, **options):
    model = SentenceTransformer(settings.encoder, device="cpu")
    return model.encode(TEXTS, convert_to_tensor=True, **options)


def ours(encoder):
    return encode(encoder.eval(), encoder.tokenizer(TEXTS))


def assert_same(found, expected):
    assert_close(found, normalised(100 * expected), atol=5e-3, rtol=0)  # so scaled, epsilon plays no part


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def dense_stack(width):
    torch.manual_seed(0)
    last = modules.Dense(48, 40, bias=False, activation_function=None, init_weight=torch.randn(40, 48))
    return modules.Dense(width, 48), modules.Normalize(), last, modules.Normalize()


@pytest.mark.parametrize("family", ["bert", "mpnet"])
@pytest.mark.parametrize(
    "mode", ["cls", "mean", "max", "mean_sqrt_len_tokens", "weightedmean", "lasttoken", ("max", "mean")]
)
def test_dense_layers_are_applied_and_saved(tmp_path, family, mode):
    stack = dense_stack(64 if isinstance(mode, str) else 128)
    settings = publish(build_encoder(tmp_path / "plain", family), tmp_path / "model", *stack, mode=mode)
    expected, encoder = theirs(settings), load_encoder(settings)
    assert_same(ours(encoder), expected)
    encoder.save(saved := tmp_path / "saved")
    shutil.rmtree(settings.encoder)
    for again in (load_reader(settings, saved), load_encoder(Settings(encoder=str(saved)))):
        assert_same(ours(again), expected)


def test_dense_weights_in_the_earlier_file_format_are_read(encoder, tmp_path):
    settings = publish(encoder, tmp_path, *dense_stack(64), pickled=True)
    assert (tmp_path / "2_Dense" / "pytorch_model.bin").exists()
    assert_same(ours(load_encoder(settings)), theirs(settings))


@pytest.mark.parametrize("preset", ["standard", "paper"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_run_keeps_its_prefix_and_dense_layers(quick, tmp_path, preset):
    folder = publish(quick.encoder, tmp_path / "model", *dense_stack(64)).encoder
    settings = Settings(preset=preset, encoder=folder, prefix="about this ", epochs=1, device="cpu")
    run = Run(htc_core.train(dataset(planted_documents(90)), settings, out=tmp_path / "run").folder)
    shutil.rmtree(folder)
    opened = Predictor.open(run, "cpu").model.encoder
    alone = load_encoder(Settings(preset=preset, encoder=str(run.model_folder / "encoder")))
    assert opened.tokenizer.prompt_length == 2 and opened.width == {"standard": 40, "paper": 64}[preset]
    assert_close(ours(alone), ours(opened), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: modules.LayerNorm(64), "module 'LayerNorm'"),
        (lambda: modules.Dense(64, 8, use_residual=True), "whose 'use_residual'"),
        (lambda: modules.Dense(64, 8, module_input_name="token_embeddings"), "whose 'module_input_name'"),
        (lambda: modules.Dense(64, 8, activation_function=torch.nn.PReLU()), "whose 'PReLU'"),
    ],
)
def test_a_module_that_would_be_left_out_is_refused_by_name(encoder, tmp_path, make, named):
    with pytest.raises(UserError, match=f"{named}.* cannot be run here.*to another"):
        load_encoder(publish(encoder, tmp_path, make()))


@pytest.mark.parametrize("include_prompt", [True, False])
def test_a_prefix_is_read_as_a_prompt_is(encoder, tmp_path, include_prompt):
    settings = publish(encoder, tmp_path, include_prompt=include_prompt)
    prefixed = ours(load_encoder(settings.replacing(prefix="about this ")))
    assert_same(prefixed, theirs(settings, prompt="about this "))
    assert (prefixed - ours(load_encoder(settings))).abs().max() > 0.1


def test_the_papers_pooling_reads_the_prefix_but_not_in_a_run_that_was_trained_without(encoder, tmp_path):
    folder = publish(encoder, tmp_path / "model", mode="cls").encoder
    edit(tmp_path / "model/config_sentence_transformers.json", prompts={"classification": "about this "})
    settings = Settings(preset="paper", encoder=folder)
    assert_close(ours(loaded := load_encoder(settings)), theirs(settings, prompt="about this "))
    assert_close(ours(load_encoder(settings.replacing(prefix="what "))), theirs(settings, prompt="what "))
    loaded.save(saved := tmp_path / "saved")
    edit(saved / "config.json", **{POOLING_KEY: {"modes": ["cls"], "prompt": "about this "}})
    assert_close(ours(load_reader(settings, saved)), theirs(settings))


@pytest.mark.parametrize(
    ("name", "prefix", "read"),
    [
        ("e5-small-v2", None, "query: "),
        ("multilingual-e5-large", None, "query: "),
        ("e5-small-v2", "", ""),
        ("e5-small-v2", "passage: ", "passage: "),
        ("multilingual-e5-large-instruct", None, ""),
    ],
)
def test_e5_gets_its_prefix_unless_another_is_given(encoder, tmp_path, name, prefix, read):
    settings = publish(encoder, tmp_path / name)
    assert_same(ours(load_encoder(settings.replacing(prefix=prefix))), theirs(settings, prompt=read))


@pytest.mark.parametrize("read_alike", [True, False])
def test_a_checkpoint_is_taken_up_only_if_its_texts_were_read_alike(quick, tmp_path, monkeypatch, read_alike):
    settings = quick.replacing(
        encoder=publish(quick.encoder, tmp_path / "e5-small", *dense_stack(64)).encoder
    )
    data, advance, phases = dataset(planted_documents(150)), Progress.advance, set()
    whole = Run(htc_core.train(data, settings, out=tmp_path / "whole").folder)

    def interrupted(self, phase, *others):
        if phase == "head":
            raise KeyboardInterrupt
        advance(self, phase, *others)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("htc_core.training.checkpoints.CHECKPOINT_SECONDS", 0)
        patch.setattr(Progress, "advance", interrupted)
        if not read_alike:
            patch.setattr("htc_core.encoders.pretrained.published_pooling", lambda _: Pooling())
        htc_core.train(data, settings, out=tmp_path / "broken")
    monkeypatch.setattr(Progress, "advance", lambda _, phase, *__: phases.add(phase))
    assert Run(htc_core.resume(tmp_path / "broken").folder).predictions() == whole.predictions()
    assert ("generator" not in phases) == read_alike


def test_a_prefix_that_leaves_no_room_is_refused(encoder):
    with pytest.raises(UserError, match=r"64 tokens, and leaves no room.*Shorten Settings\.prefix"):
        load_encoder(Settings(encoder=encoder, prefix="a " * 64))


@pytest.mark.parametrize("where", ["tokenizer_config.json", "sentence_bert_config.json"])
def test_a_declared_length_holds_unless_one_is_given(encoder, tmp_path, where):
    settings = publish(encoder, folder := tmp_path / "model")
    edit(folder / where, **{"model_max_length" if "tokenizer" in where else "max_seq_length": 12})
    assert_same(ours(loaded := load_encoder(settings)), theirs(settings))
    loaded.save(tmp_path / "saved")
    assert load_encoder(Settings(encoder=str(tmp_path / "saved"))).tokenizer.capacity == 10
    given, data = Settings(encoder=str(folder), max_length=50), dataset([Document(TEXTS[2], (("A",),))])
    assert load_encoder(given).tokenizer.capacity == 48
    assert "cuts off 100% of the texts" in check_data(data, None, None, settings).warnings[-1]
    assert "The encoder reads every text whole." in check_data(data, None, None, given).notes


def test_a_model_that_asks_for_lower_case_gets_it(tmp_path):
    folder = as_sentence_transformer(build_encoder(tmp_path / "cased", "xlm-roberta"), tmp_path)
    (folder / "sentence_bert_config.json").write_text('{"do_lower_case": true}')
    tokenizer = load_encoder(Settings(encoder=str(folder))).tokenizer
    mixed, lower = tokenizer(["The WALRUS", "the walrus"])
    assert mixed.ids.tolist() == lower.ids.tolist() and len(lower) == 2


def test_a_run_and_a_collection_store_the_declared_length(quick, tmp_path, workspace):
    folder = publish(quick.encoder, tmp_path / "model", max_seq_length=12).encoder
    data, settings = dataset(planted_documents(90)), Settings(preset="quick", encoder=folder, device="cpu")
    first = htc_core.train(data, settings, out=tmp_path / "first")
    second = htc_core.train(data, Settings(preset="quick"), from_run=first.folder, out=tmp_path / "second")
    htc_core.Collection.create("desk", data.taxonomy, encoder=folder)
    stored = [Run(model.folder).settings for model in (first, second)] + [Store.find("desk", workspace).facts]
    assert [one.max_length for one in stored] == [12, 12, 12]
