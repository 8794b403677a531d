from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from htc_core import Document, Settings, UserError
from htc_core.datasets.near_copies import has_copy
from htc_core.datasets.sentences import make_corpus
from htc_core.datasets.splits import carve, folds, make_splits
from tests.support import dataset, planted_documents


def test_each_label_is_split_in_proportion():
    sizes = {"big": 400, "middle": 100, "small": 20}
    documents = [Document(f"{name} {i}", ((name,),)) for name, size in sizes.items() for i in range(size)]
    for part in carve(documents, [0.15, 0.15], seed=0)[1:]:
        counts = Counter(document.labels[0][0] for document in part)
        assert all(abs(counts[name] - 0.15 * size) <= 1 for name, size in sizes.items())


documents = st.builds(
    Document,
    st.sampled_from([*"abcdefghijklmnop", "A", " b "]),
    st.lists(st.sampled_from([("x",), ("y",), ("y", "z"), ("w",)]), min_size=1, max_size=2).map(tuple),
)


@given(st.lists(documents, min_size=1, max_size=40), st.integers(0, 9))
def test_nothing_is_lost_nothing_leaks_and_every_label_trains(documents, seed):
    parts = carve(documents, [0.15, 0.15], seed)
    assert Counter(d for part in parts for d in part) == Counter(documents)
    texts = [{d.text.strip().lower() for d in part} for part in parts]
    assert sum(map(len, texts)) == len(set().union(*texts))
    assert {p for d in parts[0] for p in d.labels} == {p for d in documents for p in d.labels}


@pytest.mark.parametrize(
    ("has_dev", "has_test", "sizes", "held_out"),
    [
        (0, 0, (140, 30, 30), "test"),
        (1, 0, (200, 9, 0), "dev"),
        (0, 1, (170, 30, 9), "test"),
        (1, 1, (200, 9, 9), "test"),
    ],
)
def test_only_what_is_missing_is_carved(has_dev, has_test, sizes, held_out):
    other = dataset(planted_documents(9, seed=1))
    splits = make_splits(
        dataset(planted_documents(200)), other if has_dev else None, other if has_test else None, Settings()
    )
    assert (tuple(map(len, splits.by_name().values())), splits.held_out) == (sizes, held_out)


@pytest.mark.parametrize(
    ("size", "values", "sizes"),
    [(19, {}, (19, 0, 0)), (20, {}, (14, 3, 3)), (10, {"dev_share": 0.2, "test_share": 0.2}, (6, 2, 2))],
)
def test_few_documents_all_train_unless_a_share_is_asked_for(size, values, sizes):
    data = dataset([Document(f"text {n}", (("xy"[n % 2],),)) for n in range(size)])
    splits = make_splits(data, None, None, Settings(**values))
    assert tuple(map(len, splits.by_name().values())) == sizes
    assert (splits.held_out, splits.trains_by_steps) == (("test", True) if sizes[1] else ("train", False))


def test_the_paper_preset_needs_documents_to_hold_out():
    data = dataset([Document("a", (("x",),)), Document("b", (("y",),))])
    with pytest.raises(UserError, match="too few documents for the paper preset"):
        make_splits(data, None, None, Settings(preset="paper"))


@given(st.lists(documents, max_size=40), st.integers(0, 9))
def test_cross_validation_predicts_each_document_once_and_never_from_its_own_text(documents, seed):
    rounds = folds(documents, seed)
    assert sorted(index for _, unseen in rounds for index in unseen) == list(range(len(documents)))
    for seen, unseen in rounds:
        texts = [{documents[i].text.strip().lower() for i in part} for part in (seen, unseen)]
        assert len(seen) + len(unseen) == len(documents) and not texts[0] & texts[1]


def test_a_round_takes_as_many_examples_from_each_label():
    documents = [Document(f"{name} {n}", ((name,),)) for name in "xyz" for n in range(2)]
    held_out = [sorted(documents[i].text[0] for i in unseen) for _, unseen in folds(documents, 0)]
    assert held_out == [["x", "y", "z"]] * 2


def test_the_pool_has_no_text_of_any_split_and_does_not_depend_on_its_order():
    data, test = dataset([Document("learned", (("x",),))]), dataset([Document("Held  out", (("x",),))])
    texts = [*map(Document, ["one", "held out", "LEARNED", " ", "two", "one"])]
    first, second = (
        make_splits(data, None, test, Settings(), pool=dataset(own, "pile")) for own in (texts, texts[::-1])
    )
    assert first.pool == second.pool and sorted(first.pool) == ["one", "two"]
    assert first.warnings == [
        "pile: the pool goes without 1 text of dev or test, so that the scores stay honest."
    ]


def exclaimed(documents):
    return [Document(f"{document.text}!", document.labels) for document in documents]


def test_near_copies_share_a_split_and_a_round():
    documents = planted_documents(100) + exclaimed(planted_documents(100))
    splits = make_splits(dataset(documents), None, None, Settings())
    parts = [*splits.by_name().values(), *([documents[i] for i in part] for _, part in folds(documents, 0))]
    assert all(set(Counter(d.text.rstrip("!") for d in part).values()) == {2} for part in parts)
    assert (sum(map(len, splits.by_name().values())), splits.learned) == (200, 0)


@pytest.mark.parametrize("times", [3, 8])
def test_texts_that_all_come_several_times_are_held_out_in_the_usual_share(times):
    documents = [Document(d.text + "!" * n, d.labels) for d in planted_documents(200) for n in range(times)]
    _, dev, test = carve(documents, [0.15, 0.15], 0)
    assert (len(dev), len(test)) == pytest.approx((30 * times, 30 * times), rel=0.15)


def test_a_test_file_loses_near_copies_of_the_data_whose_originals_then_train():
    documents, fresh = planted_documents(200), planted_documents(12, seed=1)
    splits = make_splits(dataset(documents), None, dataset(exclaimed(documents[:80]) + fresh), Settings())
    assert (splits.test, splits.learned) == (fresh, 80)
    assert set(documents[:80]) <= set(splits.train) and len(splits.train) + len(splits.dev) == 200


def test_a_test_file_of_nothing_but_near_copies_counts_as_not_given():
    data = dataset(planted_documents(200))
    splits = make_splits(data, None, dataset(exclaimed(data.documents)), Settings())
    assert splits == make_splits(data, None, None, Settings())
    assert "not used as test. Give a file of other texts." in splits.warnings[0]


def test_dev_and_the_pool_lose_near_copies_of_other_splits():
    train, dev, test = (planted_documents(30, seed) for seed in range(3))
    copies = exclaimed(train[:3] + test[:3])
    pool = dataset([*copies, *exclaimed(dev), Document("new")])
    splits = make_splits(dataset(train), dataset(dev + copies), dataset(test), Settings(), pool=pool)
    assert (splits.dev, splits.test, splits.pool) == (dev, test, ["new"])


def test_a_chain_of_near_copies_leaks_into_no_held_out_split():
    words = [f"word{n}" for n in range(4100)]
    data = dataset([Document(" ".join(words[n : n + 100]), (("x",),)) for n in range(0, 4000, 10)])
    splits = make_splits(data, None, None, Settings())
    trained = [document.text for document in splits.train]
    assert splits.test and splits.learned and not any(has_copy(splits.held_out_texts, trained))


def test_pre_training_leaves_out_near_copies_of_held_out_texts():
    stories = [Document(f"Story {n} begins here. It ends there.") for n in range(22)]
    corpus = make_corpus(dataset(stories), ["story 0 begins here, it ends there"])
    assert [sentences[0] for sentences in corpus.documents] == [
        f"Story {n} begins here." for n in range(1, 22)
    ]
