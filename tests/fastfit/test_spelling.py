import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import htc_core
from htc_core import Document, Settings, Taxonomy
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.lexicon import Lexicon, words_of
from htc_core.explain.keywords import score_words
from htc_core.fastfit.ngrams import Ngrams, sparse
from htc_core.fastfit.svm import fit_svm
from htc_core.inference.predictor import Predictor
from htc_core.runs.run import Run
from tests.support import dataset, planted_documents, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MILK, BREAD, FISH = ("Food", "A1"), ("Food", "A2"), ("Sea", "B1")
STEMS = {MILK: "молоч", BREAD: "хлебн", FISH: "рыбац"}  # the tiny encoder has none of these letters
FOREIGN = [
    Document(f"{other} {stem}{ending}", (path,))
    for path, stem in STEMS.items()
    for ending, other in zip(["ый", "ая", "ое", "ому"], ["дешево", "свежо", "вкусно", "тут"], strict=True)
]


@pytest.fixture(scope="module")
def foreign(encoder, tmp_path_factory):
    return htc_core.train(dataset(FOREIGN), Settings(encoder=encoder), out=tmp_path_factory.mktemp("foreign"))


def test_a_word_has_itself_and_its_n_grams_within_spaces():
    grams = Ngrams([["ab", "ab"], ["b"]])
    counted = grams.counted().toarray()
    # " a", "ab", "b ", " ab", "ab " and " ab ", each by the root of 2; the word likewise; and one pair
    assert sorted(counted[0][counted[0] > 0]) == pytest.approx([1, *[2**0.5] * 7])
    assert (counted[1] > 0).sum() == 4 and (counted.min(0) > 0).sum() == 1  # they share "b "


def test_words_are_folded_and_each_chinese_character_is_one():
    assert words_of("CRÈME brûlée, 2% 牛奶") == ["creme", "brulee", "2", "%", "牛", "奶"]


def test_the_svm_of_two_texts_by_hand():
    """Each label weighs its own feature, w, and has a bias, b. With the squared hinge, the gradients are
    w - 2(1 - w - b) and b - 2(1 - w - b) + 2 * 101 * (1 + b), which are zero at 1.33 and -0.99."""
    eye = sparse(1, np.arange(2), np.arange(2), 2, 2)
    weights, bias = fit_svm(eye, eye)
    assert weights.toarray() == pytest.approx(1.33 * np.eye(2), abs=0.06)
    assert bias == pytest.approx([-0.99, -0.99], abs=0.06)


def test_a_script_that_the_encoder_lacks_is_classified_by_spelling_and_the_word_is_kept(foreign):
    found = foreign.predict([f"свежо {stem}ыми тут" for stem in STEMS.values()], keywords=True)
    assert [one.labels for one in found] == [(path,) for path in STEMS]
    assert [one.keywords[0] for one in found] == [f"{stem}ыми" for stem in STEMS.values()]


def test_familiar_spelling_is_in_scope_and_unknown_spelling_is_not(foreign):
    found = foreign.predict(["вкусно молочный", "ωκεανός βαθύς"])
    assert [one.out_of_scope for one in found] == [False, True]


def test_a_text_of_the_pool_does_not_vouch_for_itself(encoder, tmp_path):
    pool = write_jsonl(tmp_path / "pool.jsonl", [Document("ωκεανός βαθύς")])
    model = htc_core.train(dataset(FOREIGN), Settings(encoder=encoder), pool=pool, out=tmp_path / "run")
    assert model.predict("ωκεανός βαθύς")[0].out_of_scope


def test_the_ablation_leaves_spelling_out(encoder, tmp_path):
    model = htc_core.train(dataset(FOREIGN), Settings(encoder=encoder, spelling=False), out=tmp_path / "run")
    assert len({one.labels for one in model.predict([f"{stem}ый" for stem in STEMS.values()])}) == 1


def test_names_alone_match_by_their_spelling(encoder, tmp_path):
    tree = Taxonomy([("Молоко",), ("Рыбные консервы",)])
    model = htc_core.train(None, Settings(encoder=encoder), taxonomy=tree, out=tmp_path / "run")
    assert [one.labels[0] for one in model.predict(["молочко", "рыбка"])] == list(tree.paths)


@pytest.fixture(scope="module")
def predictor(foreign):
    return Predictor.open(Run(foreign.folder), "cpu")


@given(
    st.lists(st.lists(st.sampled_from(["молочный", "тут", "рыба", "x", "!", "牛"]), max_size=6), min_size=1)
)
def test_the_words_parts_add_up_to_spellings_logit(predictor, texts):
    tokens, spelling = predictor.tokenizer([" ".join(text) for text in texts]), predictor.spelling
    parts = np.split(spelling.word_logits(tokens).toarray(), np.cumsum([len(t.words) for t in tokens])[:-1])
    summed = np.array([part.sum(0) for part in parts]) + spelling.bias
    np.testing.assert_allclose(summed, spelling.logits(tokens), atol=1e-3)


def test_a_verdict_holds_for_a_word_that_wins_by_its_spelling(encoder, tmp_path):
    collection = htc_core.Collection.create("food", Taxonomy(STEMS), encoder=encoder)
    collection.add(write_jsonl(tmp_path / "food.jsonl", FOREIGN))
    collection.keyword("молочный", "ignore")
    collection.keyword("молочная", "ignore")
    model = collection.train(Settings(encoder=encoder), out=tmp_path / "run")
    (found,) = model.predict(["рыбацкими молочный молочная"], keywords=True)
    assert (found.labels, found.keywords) == ((FISH,), ["рыбацкими"])


@pytest.mark.parametrize("typo", ["walurs", "walrs", "wallrus", "walrux", "WALURS"])
def test_a_typo_is_read_as_the_word_that_was_meant_at_the_typos_place(trained, typo):
    predictor, text = Predictor.open(Run(trained.folder), "cpu"), f"the {typo} was"
    meant, slipped = predictor.score(["the walrus was", text]).predictions
    assert slipped.paths == meant.paths
    assert score_words(predictor, text, slipped.labels).top_words(0.02, 1) == [typo]


def test_a_known_word_a_short_one_and_one_that_the_encoder_knows_are_no_typos(encoder):
    lexicon = Lexicon.of(["parcel parcel parcels violins cart"])
    tokenizer = load_encoder(Settings(encoder=encoder)).tokenizer.knowing(lexicon)
    (read,) = tokenizer(["parcels violin carts marcel parcelz"])
    assert read.typos == {"parcelz": "parcel"}


def test_a_small_dev_split_chooses_nothing(encoder, tmp_path):
    def rule(name, dev):
        settings, train = Settings(encoder=encoder, preset="quick"), dataset(planted_documents(60))
        model = htc_core.train(train, settings, dev=dataset(dev), out=tmp_path / name)
        return Run(model.folder).model_card().rule

    dev = planted_documents(26, seed=5)
    wrong = [Document(one.text, other.labels) for one, other in zip(dev, dev[::-1], strict=True)]
    assert rule("right", dev) == rule("wrong", wrong)
