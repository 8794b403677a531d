from htc_core.domain.taxonomy import ROOT, Taxonomy, deepest
from htc_core.domain.verdicts import Verdict


def test_labels_come_in_tree_order_and_a_name_may_repeat():
    tree = Taxonomy([("B", "Other"), ("A", "Other", "x"), ("A B",)])
    assert tree.paths == (("A",), ("A", "Other"), ("A", "Other", "x"), ("A B",), ("B",), ("B", "Other"))
    assert tree.parents == (ROOT, 0, 1, ROOT, ROOT, 4)
    assert tree.children() == [("A",), ("A B",), ("B",)]
    assert tree.depth == 3


def test_deepest_drops_ancestors_and_repeats():
    assert deepest([("A",), ("B",), ("A", "x"), ("B",)]) == [("B",), ("A", "x")]


def test_descriptions_and_codes_survive_json_and_feed_the_wording():
    tree = Taxonomy([("Top", "Top/card_fee")], {("Top", "Top/card_fee"): "Charges"}, {("Top",): "007"})
    again = Taxonomy.from_json(tree.to_json())
    assert again.wording(("Top", "Top/card_fee")) == "card fee Charges"
    assert again.codes == {("Top",): "007"}


def test_a_concept_with_two_parents_is_right_under_either():
    first, second, other = ("A", "x"), ("B", "x"), ("B", "y")
    tree = Taxonomy([first, second, other], concepts={first: first, second: first})
    tree = Taxonomy.from_json(tree.extended([("C",)]).to_json())
    assert tree.gold_for([first], [second]) == tree.gold_for([first, second], [second]) == (second,)
    assert tree.gold_for([first], [first, second]) == (first, second)
    assert tree.gold_for([first], [other]) == (second,)  # B is right, and y is wrong
    assert tree.gold_for([first, second], [("C",)]) == (first,)  # missed once
    assert tree.gold_for([other], [first]) == (other,)


def test_a_tree_takes_what_another_knows_of_the_labels_that_they_share():
    kept, gone, new = ("A", "x"), ("A", "y"), ("B",)
    verdicts = [Verdict("old", "ignore"), Verdict("ex", "for", kept), Verdict("why", "for", gone)]
    earlier = Taxonomy([kept, gone], {kept: "an x"}, {kept: "1", gone: "2"}, verdicts=verdicts)
    tree = Taxonomy([kept, new]).described_by(earlier)
    assert tree.paths == (("A",), kept, new)
    assert (tree.descriptions, tree.codes, tree.verdicts) == ({kept: "an x"}, {kept: "1"}, (*verdicts[:2],))
