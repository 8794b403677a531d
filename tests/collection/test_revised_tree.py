import pytest

from htc_core import Taxonomy, UserError
from tests.collection.test_edits import REFUND, give, labels


def test_a_revised_tree_is_matched_by_code_then_path(tickets):
    give(tickets, 1, REFUND)
    give(tickets, 2, "Account")
    codes = {("Money", "Back"): "00", ("Billing", "Other"): "01"}
    revised = Taxonomy([*codes, ("Shipping", "Late")], codes=codes)
    found = {entry.before: entry for entry in tickets.revise(revised, dry_run=True)}
    assert found[tuple(REFUND)] == ("moved", tuple(REFUND), ("Money", "Back"), 1)
    with pytest.raises(UserError, match="retires Account"):
        tickets.revise(revised)
    tickets.revise(revised, {"Account": "Money"})
    assert tickets.taxonomy == revised
    assert (labels(tickets), labels(tickets, 2)) == ([["Money", "Back"]], [["Money"]])
