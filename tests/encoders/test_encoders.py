import json
import re
import shutil

import pytest
import torch
from torch.testing import assert_close
from transformers import AutoConfig, AutoModelForMaskedLM

import htc_core
from htc_core import Settings, Taxonomy, UserError
from htc_core.encoders.backend import Backend
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.transformers_backend import TransformersBackend
from htc_core.model.hgclr import HGCLR
from htc_core.runs.run import Run
from htc_core.services.train.planning import TrainRequest, final_settings
from htc_core.training.progress import Progress
from tests import support

CPU = torch.device("cpu")


@pytest.fixture(scope="module", params=support.FAMILIES)
def settings(request, tmp_path_factory):
    folder = support.build_encoder(tmp_path_factory.mktemp(request.param), request.param)
    return Settings(encoder=str(folder), epochs=1, device="cpu")


def test_embeddings_and_positions_give_what_the_library_gives_from_ids(settings):
    encoder = load_encoder(settings.replacing(preset="paper")).eval()
    window = encoder.tokenizer.window(encoder.tokenizer(["the walrus was " * 40, "a violin"]), CPU)
    expected = encoder.transformer(input_ids=window.ids, attention_mask=window.mask.long())[0][:, 0]
    assert window.ids.shape[1] == 66 - encoder.backend.first_position
    assert_close(encoder.read(window), expected)


def test_the_short_second_pass_equals_hiding_the_other_tokens(settings):
    model = HGCLR(load_encoder(settings), Taxonomy([("A",)]), settings).eval()
    window = model.encoder.tokenizer.window(model.encoder.tokenizer(["the walrus was in a violin"]), CPU)
    keep = window.mask.clone()
    keep[0, [1, 3, 4]] = False
    embeddings = model.encoder.word_embeddings(window.ids)
    # MPNet's relative bias goes by the order of tokens, not their position ids, so it differs a little.
    tolerance = 0.02 if model.encoder.transformer.config.model_type == "mpnet" else 1e-5
    short = model.read_kept(embeddings, window.mask, keep.float())
    assert_close(short, model.encoder(embeddings, keep), atol=tolerance, rtol=0)


def test_each_family_trains_reloads_and_explains_whole_words(settings, tmp_path):
    model = htc_core.train(support.dataset(support.planted_documents(300)), settings, out=tmp_path / "run")
    assert model.evaluate().micro_f1 > 0.9
    for explanation in model.explain(support.AWKWARD_TEXTS):
        text = explanation.text
        shown = re.sub("</?[bs]>", "", text)  # HTML's own tags are not read
        for label in explanation.labels:
            assert "".join(text[word.start : word.end] for word in label.words) == "".join(shown.split())
    first = model.explain(support.AWKWARD_TEXTS[0])[0]
    words = [first.text[word.start : word.end] for word in first.labels[0].words]
    assert words == ["Unrefundable", "café", "charges", ",", "twice"]


def test_a_typed_special_token_stays_text(encoder):
    tokenizer = load_encoder(Settings(encoder=encoder)).tokenizer
    assert not {0, 1, 2} & set(tokenizer(["[CLS] [PAD] [SEP]"])[0].ids.tolist())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"num_hidden_layers": 2}, r"16 tensors, such as encoder\.layer\.1.*left random"),
        ({"intermediate_size": 32}, "3 tensors.*left random"),
        ({"model_type": "distilbert"}, "do not match its config.json"),
    ],
)
def test_weights_that_do_not_match_are_refused(tmp_path, change, words):
    file = support.build_encoder(tmp_path) / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(UserError, match=words):
        load_encoder(Settings(encoder=str(tmp_path)))


def test_a_checkpoint_with_a_head_and_no_pooler_is_taken(tmp_path):
    masked = AutoModelForMaskedLM.from_config(AutoConfig.from_pretrained(support.build_encoder(tmp_path)))
    masked.save_pretrained(tmp_path)
    encoder = load_encoder(Settings(encoder=str(tmp_path)))
    assert torch.equal(encoder.word_embeddings.weight, masked.get_input_embeddings().weight)


def test_another_models_larger_tokenizer_is_refused(tmp_path):
    folder = support.build_encoder(tmp_path / "bert")
    shutil.copy(support.build_encoder(tmp_path / "roberta", "roberta") / "tokenizer.json", folder)
    with pytest.raises(UserError, match="its weights know only 124"):
        load_encoder(Settings(encoder=str(folder)))


@pytest.mark.parametrize(
    ("width", "given", "rate"),
    [
        (384, {}, 2e-4),
        (768, {}, 5e-5),
        (1024, {}, 2e-5),
        (768, {"learning_rate": 2e-4}, 2e-4),
        (768, {"preset": "paper"}, 3e-5),
    ],
)
def test_a_wide_encoder_gets_a_lower_rate_unless_one_is_given(tmp_path, width, given, rate):
    (tmp_path / "config.json").write_text(json.dumps({"hidden_size": width}))
    request = TrainRequest(demo=True, settings=Settings(encoder=str(tmp_path), **given))
    assert final_settings(request).learning_rate == rate


def test_a_folder_without_a_tokenizer_is_refused(tmp_path):
    folder = support.build_encoder(tmp_path)
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(UserError, match="tokenizer"):
        load_encoder(Settings(encoder=str(folder)))


@pytest.mark.parametrize("change", [{"model_type": "custom"}, {"intermediate_size": 32}])
def test_a_models_own_code_never_runs(tmp_path, change):
    folder = support.build_encoder(tmp_path / "encoder")
    config = json.loads((folder / "config.json").read_text())
    config |= change | {"auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match=r"only with the Python code that comes with it.*to another"):
        load_encoder(Settings(encoder=str(folder)))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("family", ["bert", "roberta"])
@pytest.mark.parametrize("positions", ["relative_key", "relative_key_query", "alibi"])
def test_positions_that_transformers_would_ignore_are_refused(tmp_path, family, positions):
    support.build_encoder(tmp_path, family, position_embedding_type=positions)
    with pytest.raises(UserError, match=f"has '{positions}' positions.*to another"):
        load_encoder(Settings(encoder=str(tmp_path)))


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("config.json", {"model_type": "model2vec"}),
        ("modules.json", [{"path": ".", "type": "sentence_transformers.models.StaticEmbedding"}]),
    ],
)
def test_static_word_vectors_are_refused_as_such(tmp_path, file, content):
    (tmp_path / file).write_text(json.dumps(content))
    with pytest.raises(UserError, match=r"static word vectors, as model2vec makes.*to another"):
        load_encoder(Settings(encoder=str(tmp_path)))


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("mpnet", {}),
        ("roberta", {}),
        ("gpt2", {}),
        ("electra", {"embedding_size": 16}),
        ("deberta-v2", {"relative_attention": True, "pos_att_type": ["c2p"]}),
    ],
)
def test_the_backward_pass_ends_above_the_frozen_layers(tmp_path, family, changes):
    support.build_encoder(tmp_path, family, num_hidden_layers=2, **changes)
    encoder, outputs = load_encoder(Settings(encoder=str(tmp_path))), []
    encoder.freeze_lowest(0.5)
    layers = next(part for part in encoder.transformer.modules() if isinstance(part, torch.nn.ModuleList))
    for layer in layers:
        layer.register_forward_hook(lambda _, __, output: outputs.append(output[0]))
    encoder.train().read(encoder.window(encoder.tokenizer(["the walrus"])))
    assert [output.requires_grad for output in outputs] == [False, True]
    assert all(weight.requires_grad for weight in layers[1].parameters())


def test_a_checkpoint_that_trains_a_weight_which_is_now_frozen_goes_on_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr("htc_core.training.generator_training.generator_steps", lambda _: 20)
    folder = support.build_encoder(tmp_path / "mpnet", "mpnet", num_hidden_layers=2)
    settings = Settings(encoder=str(folder), epochs=2, device="cpu")
    data, log = support.dataset(support.planted_documents(150)), Progress.log

    def stop_in_a_joint_epoch(self, phase, step, **values):
        log(self, phase, step, **values)
        if phase == "joint" and step > 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(TransformersBackend, "freeze_lowest", Backend.freeze_lowest)  # MPNet's bias trains
        whole = Run(htc_core.train(data, settings, out=tmp_path / "whole").folder)
        patch.setattr("htc_core.training.checkpoints.CHECKPOINT_SECONDS", 0)
        patch.setattr(Progress, "log", stop_in_a_joint_epoch)
        with pytest.raises(KeyboardInterrupt):
            htc_core.train(data, settings, out=tmp_path / "broken")
    assert Run(htc_core.resume(tmp_path / "broken").folder).job.metrics() == whole.job.metrics()
