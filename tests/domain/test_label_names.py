from htc_core.domain.taxonomy import Taxonomy


def test_a_short_name_has_only_the_ancestors_that_set_it_apart():
    tree = Taxonomy([("A", "X", "Other"), ("B", "X", "Other"), ("B", "Y", "Other"), ("Other",), ("B", "Z")])
    assert [tree.names.short(label) for label in tree] == [
        *("A", "X (A)", "Other (X ‹ A)"),
        *("B", "X (B)", "Other (X ‹ B)", "Y", "Other (Y)", "Z"),
        "Other",
    ]
    assert tree.names.full(("B", "Z")) == "Z (B)"
    assert tree.names.listed([("B", "Z"), ("Not", "in it")]) == "Z; in it"


def test_a_code_comes_first_and_once():
    codes = {
        ("Food",): "01",
        ("Food", "Food"): "01.1",
        ("02 Drink",): "02",
        ("Far",): "https://example.org/c/1",
    }
    tree = Taxonomy(codes, codes=codes)
    assert [tree.names.short(label) for label in tree] == ["02 Drink", "Far", "01 Food", "01.1 Food"]
