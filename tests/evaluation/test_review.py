import pytest

import htc_core
from htc_core import Document, Settings, UserError, read_dataset
from htc_core.evaluation.review import Review
from tests.support import dataset, planted_documents

REFUND, OTHER = ("Billing", "Refund"), ("Billing", "Other")


def test_swapped_labels_head_the_queue_with_their_true_label_and_its_keyword(encoder, tmp_path):
    documents = planted_documents(360)
    swapped = [index for index, document in enumerate(documents) if document.labels == (REFUND,)][:5]
    for index in swapped:
        documents[index] = Document(documents[index].text, (OTHER,))
    settings = Settings(encoder=encoder, epochs=1, device="cpu")
    model = htc_core.train(
        dataset(documents), settings, dev=dataset(planted_documents(30, seed=1)), out=tmp_path / "run"
    )
    top = model.review().suspects[:5]
    assert sorted(suspect.document - 1 for suspect in top) == swapped
    assert {(suspect.suggestion, suspect.keywords[0]) for suspect in top} == {((REFUND,), "apricot")}


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
def test_decisions_leave_the_split_alone_and_their_export_reads_back(run, tmp_path, ending):
    before = run.documents("train")
    Review(run).correct(3, [["Billing", "A > B; C"], ["Account"]])
    Review(run).skip(4)
    review = Review(run)
    assert run.documents("train") == before and review.changed() == 1
    review.export(tmp_path / f"mended.{ending}")
    before[2] = Document(before[2].text, (("Billing", "A > B; C"), ("Account",)))
    assert read_dataset(tmp_path / f"mended.{ending}").documents == before


@pytest.mark.parametrize("labels", [[], ["Billing"], [[]], [["Billing", " "]]])
def test_a_correction_needs_whole_paths(run, labels):
    with pytest.raises(UserError, match="at least one path"):
        Review(run).correct(1, labels)
