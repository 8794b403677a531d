import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import htc_core
from htc_core import Document, Settings, UserError
from htc_core.datasets.fingerprints import fingerprint
from htc_core.datasets.sentences import make_corpus, split_sentences
from htc_core.runs.pretraining import Example, Pretraining
from htc_core.runs.run import Run
from htc_core.services.train.pretrain import PretrainRequest, pretrain
from tests.support import dataset, planted_documents, stories, write_jsonl
from tests.training.killed_job import kill_at


def test_sentences_in_english_and_chinese():
    assert split_sentences("Dr. Li gave 3.5 mg. It worked! ") == ["Dr. Li gave 3.5 mg.", "It worked!"]
    assert split_sentences("我们提出了方法。结果很好！真的吗？") == [
        "我们提出了方法。",
        "结果很好！",
        "真的吗？",
    ]


def test_too_few_documents_of_several_sentences_are_refused_and_a_minority_is_warned_of():
    with pytest.raises(UserError, match="only 3 of its 103 different texts have several sentences"):
        make_corpus(dataset(planted_documents(100) + stories(3)))
    assert "leaves most of them out" in make_corpus(dataset(planted_documents(100) + stories(30))).warnings[0]


def test_it_learns_and_leaves_an_ordinary_encoder_folder(encoder, tmp_path):
    settings = Settings(encoder=encoder, epochs=4, learning_rate=2e-3, device="cpu")
    request = PretrainRequest(source=write_jsonl(tmp_path / "texts.jsonl", stories(400)), settings=settings)
    job = pretrain(request, tmp_path / "cpc")
    first, *_, last = (point for point in job.metrics() if "ceiling" in point)
    for ahead in (1, 2, 3):
        assert first[f"bound_{ahead}"] + 0.5 < last[f"bound_{ahead}"] <= last["ceiling"]
    example = job.read_record(job.example_file, Example)
    assert [len(ranks) for ranks in example.ranks] == [4, 3, 2]
    assert all(1 <= rank <= example.candidates <= 19 * 5 + 1 for ranks in example.ranks for rank in ranks)
    assert not job.sentences_file.exists() and not job.checkpoint_file.exists()

    leaky = dataset([Document(stories(1)[0].text.upper(), (("Account",),))])
    with pytest.warns(UserWarning, match="pre-trained on 1 of the held-out texts"):
        model = htc_core.train(
            dataset(planted_documents(60)),
            Settings(preset="quick", encoder=str(job.folder)),
            test=leaky,
            out=tmp_path / "run",
        )
    assert model.predict("the walrus")[0].paths
    with pytest.raises(UserError, match="is not empty"):
        pretrain(request, job.folder)


def test_within_a_run_it_comes_first_and_never_sees_a_held_out_text(encoder, tmp_path):
    documents = [Document(story.text, (("AB"[n % 2],),)) for n, story in enumerate(stories(80))]
    file = write_jsonl(tmp_path / "all.jsonl", documents)
    run = Run(
        htc_core.train(
            file, Settings(preset="quick", encoder=encoder), out=tmp_path / "run", unlabelled=file
        ).folder
    )
    job = Pretraining.within(run)
    assert set(job.plan.seen) == {fingerprint(document.text) for document in run.documents("train")}
    weights = [
        load_file(folder / "model.safetensors")
        for folder in (run.model_folder / "encoder", job.folder, Path(encoder))
    ]
    name = "encoder.layer.0.output.dense.weight"
    assert torch.equal(weights[0][name], weights[1][name]) and not torch.equal(
        weights[0][name], weights[2][name]
    )


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_a_killed_job_goes_on_to_the_same_encoder(call, encoder, tmp_path):
    texts, barred = (
        write_jsonl(tmp_path / "texts.jsonl", stories(200)),
        write_jsonl(tmp_path / "test.jsonl", stories(10)),
    )
    arguments = ["pretrain", texts, "--exclude", barred, "--encoder", encoder, "--device=cpu", "--out"]
    kill_at("pretraining", 3, *arguments, tmp_path / "killed")
    assert Pretraining(tmp_path / "killed").status().state == "interrupted"
    whole, resumed = call(*arguments, tmp_path / "whole")[2], call("resume", tmp_path / "killed")[2]
    assert "10 held-out texts are left out" in whole and "3 ahead, held out" in resumed
    for name in ("model.safetensors", "metrics.jsonl"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    settings = htc_core.Settings(encoder=encoder, device="cpu")
    mirrored = htc_core.pretrain(texts, tmp_path / "python", settings, exclude=[barred])
    assert (mirrored / "metrics.jsonl").read_bytes() == (tmp_path / "whole" / "metrics.jsonl").read_bytes()
