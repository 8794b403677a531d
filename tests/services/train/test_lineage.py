import json

import pytest

import htc_core
from htc_core import Document, Settings, UserError
from htc_core.runs import layout, lineage
from htc_core.runs.run import Run
from htc_core.services import manage
from tests.support import dataset, planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def texts(*splits):
    return {document.text for documents in splits for document in documents}


@pytest.fixture
def descend(quick, workspace):
    def go(name, parent, documents, **files):
        out = workspace.home / name
        htc_core.train(dataset(documents), Settings(preset="quick"), from_run=parent.folder, out=out, **files)
        return Run(out)

    return go


def test_no_descendant_holds_out_a_text_that_an_ancestor_learned(run, descend, workspace):
    learned = run.documents("train")
    child = descend("child", run, planted_documents(60, seed=1))
    manage.delete(run, workspace)
    shouted = [Document(document.text.upper() + "?!", document.labels) for document in learned[:100]]
    grandchild = descend(
        "grandchild", child, shouted + planted_documents(60, seed=1) + planted_documents(60, 2)
    )
    held_out = {text.lower().rstrip("?!") for text in grandchild.splits().held_out_texts}
    assert held_out.isdisjoint(texts(learned, child.documents("train"))) and len(held_out) >= 30
    assert texts(child.documents("test")) <= texts(grandchild.documents("test"))
    with pytest.warns(UserWarning, match="has learned from 5 of these 8 texts"):
        result = htc_core.load("grandchild").evaluate(dataset(learned[-5:] + planted_documents(3, seed=9)))
    assert result.to_json()["learned"] == 5 and result.documents == 3


def test_dev_and_test_files_lose_the_texts_that_the_parent_learned(run, descend):
    learned, dev, test = run.documents("train")[:7], planted_documents(20, 3), planted_documents(12, 4)
    with pytest.warns(UserWarning) as heard:
        child = descend(
            "child", run, planted_documents(40, 1), dev=dataset(learned + dev), test=dataset(learned + test)
        )
    assert (child.documents("dev"), child.documents("test"), child.manifest.data.learned) == (dev, test, 7)
    for said in ("dev goes without 7 of its 27 texts", "test goes without 7 of its 19 texts"):
        assert any(said in str(warning.message) for warning in heard)


def test_a_long_text_that_a_grandparent_learned_is_known_with_a_word_changed(run, descend):
    long = Document(" ".join(f"word{n}" for n in range(40)), (("New",),))
    child = descend("child", run, [long, *planted_documents(40, 1)])
    grandchild = descend("grandchild", child, planted_documents(40, 2))
    texts = [long.text.replace("word7", "other"), "word1 word2"]
    assert lineage.learned_texts(grandchild).cover(texts) == [True, False]


def test_cross_validation_does_not_score_what_the_parent_learned(quick, workspace, descend):
    documents = planted_documents(26, seed=1)
    htc_core.train(dataset(documents[:14]), quick, out=workspace.home / "few")
    child = descend("child", workspace.find("few"), documents)
    result = htc_core.load("child").evaluate()
    assert (result.split, result.documents, result.learned) == ("train", 12, 14)
    assert child.score().micro_f1 == pytest.approx(result.micro_f1)
    assert child.manifest.data.scored_documents == 12
    compared = htc_core.load("child").compare(htc_core.load("few"))
    assert (compared.documents, compared.learned) == (0, 14)


def test_with_no_new_text_it_tunes_on_its_parents_dev(run, descend):
    with pytest.warns(UserWarning, match="tunes on planted's dev split"):
        child = descend("child", run, run.documents("train")[:60])
    assert child.documents("dev") == run.documents("dev")


def test_it_names_the_labels_carried_over_and_survives_its_parents_renaming(
    call, run, quick, workspace, tmp_path
):
    documents = [document for document in planted_documents(60, seed=1) if document.labels[0][0] == "Billing"]
    file = write_jsonl(tmp_path / "more.jsonl", [*documents, Document("she said many", (("New",),))])
    status, _, said = call("train", file, "--preset=quick", "--from-run=planted", "--device=cuda:99")
    assert status == 2 and "Carried over: 3 labels (Billing, " in said and "New: 1 label (New)" in said
    assert "Dropped: 5 labels" in said
    manage.rename(run, "elsewhere", workspace)
    assert call("resume", "more", "--device=cpu")[0] == 0
    child = workspace.find("more")
    assert lineage.find_parent(child).name == "elsewhere" and not (child.folder / layout.START).exists()
    assert json.loads(call("compare", "more", "elsewhere", "--json")[1])["labels_added"] == [["New"]]


def test_a_run_cannot_replace_the_one_that_it_starts_from(run, data_file):
    with pytest.raises(UserError, match="cannot replace the one it starts from"):
        htc_core.train(data_file, from_run=run.folder, out=run.folder, overwrite=True)
