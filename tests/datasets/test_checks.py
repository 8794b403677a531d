import pytest

from htc_core import Document, Settings
from htc_core.datasets.checks import check_data
from tests.support import dataset, planted_documents

A, B = (("A", "x"),), (("B",),)


def test_counts_include_descendants_and_count_a_document_once(encoder):
    data = dataset([Document("a", (("A", "x"), ("A", "y"))), Document("b", (("A",),))])
    report = check_data(data, None, None, Settings(encoder=encoder)).to_json()
    assert [label["documents"] for label in report["labels"]] == [2, 1, 1]


def test_clean_data_has_no_warnings(encoder):
    assert check_data(dataset(planted_documents(200)), None, None, Settings(encoder=encoder)).warnings == []


@pytest.mark.parametrize(("other", "warned"), [("Billing.", True), ("Ｂilling", True), ("Billing+", False)])
def test_labels_that_look_alike_are_named(encoder, other, warned):
    data = dataset([Document("the", (("Billing",),)), Document("of", ((other,),))])
    warnings = check_data(data, None, None, Settings(encoder=encoder)).warnings
    assert any("look alike" in warning and other in warning for warning in warnings) == warned


def test_rare_labels_duplicates_conflicts_and_leaks_are_named(encoder):
    data = dataset(
        [Document("the", A), Document("THE ", A), Document("of", A), Document("of", B)], "train.csv"
    )
    test = dataset([Document("in", (("C",),)), Document("the", A)], "test.csv")
    warnings = "\n".join(check_data(data, None, test, Settings(encoder=encoder)).warnings)
    for words in (
        "one example, which goes into training: B.",
        "too few to learn well: x.",
        "the same labels: row 1 = 2.",
        "different labels: row 3 = 4.",
        "test.csv: a leak of 1 text from train.csv, so they are left out of test: row 2.",
        "always missed: C.",
    ):
        assert words in warnings


def test_text_that_is_cut_off_or_unreadable_is_measured(encoder):
    data = dataset([Document("the " * 30, A), Document("包裹还没有到 " + "of " * 4, B)])
    report = check_data(data, None, None, Settings(encoder=encoder, max_length=12))
    assert report.coverage.cut_off(12) == (0.5, 20 / 40)
    assert report.coverage.unknown_share == pytest.approx(6 / 104)
    assert report.unreadable and "multilingual" in report.warnings[-1]


def test_without_the_tokenizer_the_other_checks_still_run():
    report = check_data(
        dataset([Document("a", A), Document("b", B)]), None, None, Settings(encoder="no/such")
    )
    assert "not checked" in report.notes[0] and "one example" in report.warnings[0]
