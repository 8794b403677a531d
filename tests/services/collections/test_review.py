import shutil

import pytest

import htc_core
from htc_core import Collection, Document, UserError, read_dataset
from htc_core.collection.store import Store
from htc_core.services.collections.answer_events import AnswerEvent, store_event
from htc_core.services.collections.editor import Editor
from tests.support import PLANTED, dataset, planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
REFUND, OTHER = ("Billing", "Refund"), ("Billing", "Other")


def review_of(run):
    return htc_core.load(run.folder).review()


@pytest.fixture
def noisy(quick, workspace):
    """A run in which the first five refunds are labelled Other, and their numbers.

    The texts are short, as the judge reads them with the frozen encoder, which here is random.
    """
    documents = [
        Document(f"{PLANTED[d.labels[0]]} {' '.join(d.text.split()[:3])}", d.labels)
        for d in planted_documents(360)
    ]
    swapped = [index for index, document in enumerate(documents) if document.labels == (REFUND,)][:5]
    for index in swapped:
        documents[index] = Document(documents[index].text, (OTHER,))
    model = htc_core.train(
        dataset(documents, "noisy"),
        quick,
        test=dataset(planted_documents(30, seed=1)),
        dev=dataset(planted_documents(30, seed=2)),
    )
    return model, [index + 1 for index in swapped]


def test_swapped_labels_head_the_collections_queue_with_their_true_label_and_its_keyword(noisy):
    model, swapped = noisy
    suspects = model.review().suspects
    assert sorted(suspect.document for suspect in suspects[:5]) == swapped
    assert {(suspect.suggestion, suspect.keywords[0]) for suspect in suspects[:5]} == {((REFUND,), "apricot")}
    queue = [row["id"] for row in Collection("noisy").next(1000, suspects=True) if row["id"] <= 360]
    assert queue == [suspect.document for suspect in suspects]


def test_a_decision_lives_in_the_collection_whoever_made_it(noisy, workspace):
    model, (first, second, third, *_) = noisy
    (review := model.review()).accept(first)
    review.skip(second)
    store = Store.find("noisy", workspace)
    event = AnswerEvent(id="a", seen={third: 1}, labels=(store.tree().ids[REFUND],))
    store_event(Editor(store, workspace, "a tab"), event)
    found = {number: (one.action, one.labels) for number, one in model.review().decisions.items()}
    assert found == {first: ("accept", (REFUND,)), second: ("skip", (OTHER,)), third: ("correct", (REFUND,))}
    assert Collection("noisy").rows()[first - 1]["labels"] == [list(REFUND)]
    assert not {first, second, third} & {row["id"] for row in Collection("noisy").next(suspects=True)}
    assert {row["document"] for row in model.review().queue_json()[-3:] if row["decision"]} == set(found)
    assert not (model.folder / "decisions.json").exists()
    review.correct(first, [["Account"]])
    review.undo(first)
    assert list(review.decisions) == [second, third] and review.corrected()[first - 1].labels == (OTHER,)


def test_accept_takes_the_suggestion_that_was_shown_or_nothing(noisy):
    model, (first, *_) = noisy
    assert model.review().suspects
    Collection("noisy").rename("Refund", "Money back")
    with pytest.raises(UserError, match="no longer has Billing › Refund"):
        model.review().accept(first)
    review = model.review()
    assert review.suspects
    review.accept(first)
    assert review.corrected()[first - 1].labels == (("Billing", "Money back"),)


def test_a_run_with_an_untrained_encoder_is_reviewed_without_the_original(
    encoder, quick, workspace, tmp_path
):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    documents = [Document("the apricot was", (OTHER,)), *planted_documents(50)]
    model = htc_core.train(dataset(documents), quick.replacing(encoder=str(copy)))
    queue = [row["id"] for row in Collection.create("first", from_run=model.folder).next(suspects=True)]
    Collection("first").delete()
    shutil.rmtree(copy)
    assert [suspect.document for suspect in model.review().suspects] == queue and 1 in queue


def test_equal_texts_are_told_apart_when_one_is_labelled_after_the_run(tickets, quick, tmp_path):
    twins = [Document("an apricot"), Document("an apricot", (OTHER,))]
    tickets.add(write_jsonl(tmp_path / "more.jsonl", [twins[1]]))
    tickets.add(write_jsonl(tmp_path / "twins.jsonl", twins))
    tickets.label([{"id": 61, "labels": []}])
    model = tickets.train(quick)
    tickets.label([{"id": 61, "labels": ["Account"]}])
    model.review().correct(1, [REFUND])
    assert [row["labels"] for row in tickets.rows()[60:]] == [[["Account"]], [list(REFUND)]]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])
def test_decisions_leave_the_split_alone_and_their_export_reads_back(run, tmp_path, ending):
    before = run.documents("train")
    review_of(run).correct(3, [["Billing", "A > B; C"], ["Account"]])
    review_of(run).skip(4)
    review = review_of(run)
    assert run.documents("train") == before and review.changed() == 1
    review.export(tmp_path / f"mended.{ending}")
    before[2] = Document(before[2].text, (("Billing", "A > B; C"), ("Account",)))
    assert read_dataset(tmp_path / f"mended.{ending}").documents == before


@pytest.mark.parametrize("labels", [[], ["Billing"], [[]], [["Billing", " "]]])
def test_a_correction_needs_whole_paths(run, labels):
    with pytest.raises(UserError, match="at least one path"):
        review_of(run).correct(1, labels)
