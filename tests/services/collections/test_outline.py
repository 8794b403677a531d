"""Proposals that wait in the outline, beside the tree's labels."""

import pytest

from htc_core import UserError
from htc_core.collection import proposal_edits
from htc_core.collection.proposals import Proposal
from htc_core.collection.store import Store
from htc_core.services.collections import growing, outline
from htc_core.services.collections.editor import Editor

BAGS, SEATS, FEES = ("Travel", "Bags"), ("Travel", "Seats"), ("Billing", "Fees")


@pytest.fixture
def editor(tickets, workspace):
    editor = Editor(Store.find("tickets", workspace), workspace, "tab")
    offered = [
        Proposal(BAGS, ("bag",), (1, 2, 3)),
        Proposal(SEATS, ("seat",), (4, 5)),
        Proposal(FEES, (), (6,)),
    ]
    editor.apply(proposal_edits.offer, offered)
    return editor


def shown(editor):
    """The rows that have grouped texts: how many, and whether they are only proposed."""
    rows = outline.rows(editor.store.state(), growing.standing(editor.store))
    return {" > ".join(row.path): (row.grouped, bool(row.proposed)) for row in rows if row.grouped}


def test_waiting_proposals_follow_their_parent_through_edits(editor):
    editor.apply(proposal_edits.accept_branch, BAGS)
    outline.rename(editor, ("Travel",), "Trips")
    outline.merge(editor, ("Billing",), ("Account",))
    assert shown(editor) == {
        "Trips": (5, False),
        "Trips > Bags": (3, False),
        "Trips > Seats": (2, True),
        "Account": (1, False),
        "Account > Fees": (1, True),
    }
    outline.merge(editor, ("Trips", "Bags"), ("Shipping",))
    assert shown(editor)["Shipping"] == (3, False)


def test_a_split_does_not_count_its_parents_texts_again(editor):
    editor.apply(proposal_edits.accept_branch, BAGS)
    editor.apply(proposal_edits.offer, [Proposal((*BAGS, "Lost"), (), (1, 2, 9), "split")])
    assert shown(editor) == {
        "Travel": (4, False),
        "Travel > Bags": (4, False),
        "Travel > Bags > Lost": (3, True),
    }


def test_a_name_with_the_separator_in_it_is_found_by_its_written_path(editor):
    outline.rename(editor, BAGS, "Bags > 20 kg")
    editor.apply(proposal_edits.accept_branch, ())
    tree = editor.store.tree()
    assert tree.matches("Travel > Bags > 20 kg") == [("Travel", "Bags > 20 kg")]


def test_proposals_merge_with_each_other_and_into_a_label(editor):
    outline.merge(editor, SEATS, BAGS)
    assert growing.standing(editor.store)[0] == Proposal(BAGS, ("bag", "seat"), (1, 4, 2, 5, 3))
    outline.merge(editor, BAGS, ("Account",))
    assert shown(editor) == {"Account": (5, False), "Billing": (1, False), "Billing > Fees": (1, True)}


@pytest.mark.parametrize(
    "edit",
    [
        lambda editor: outline.rename(editor, ("Travel",), "Trips"),
        lambda editor: outline.move(editor, BAGS, ("Billing",)),
        lambda editor: outline.move(editor, FEES, ()),
        lambda editor: outline.merge(editor, ("Travel",), ("Account",)),
        lambda editor: editor.apply(proposal_edits.accept_branch, ()),
        lambda editor: editor.apply(proposal_edits.dismiss_branch, ("Travel",)),
        lambda editor: editor.apply(proposal_edits.offer, []),
        lambda editor: editor.remove(("Billing",)),
    ],
)
def test_every_edit_is_undone_and_redone(editor, edit):
    before = shown(editor)
    edit(editor)
    assert (after := shown(editor)) != before
    editor.undo()
    assert shown(editor) == before
    editor.redo()
    assert shown(editor) == after


@pytest.mark.parametrize(
    ("edit", "arguments", "said"),
    [
        (outline.rename, (BAGS, "Seats"), "already"),
        (outline.rename, (BAGS, "seats"), "already"),
        (outline.rename, (FEES, "Refund"), "already"),
        (outline.rename, (FEES, " "), "needs a name"),
        (outline.move, (("Travel",), BAGS), "into itself"),
        (outline.move, (("Account",), BAGS), "accept it first"),
        (outline.merge, (("Gone",), BAGS), "changed meanwhile"),
    ],
)
def test_an_edit_that_cannot_be_made_changes_nothing(editor, edit, arguments, said):
    before = shown(editor)
    with pytest.raises(UserError, match=said):
        edit(editor, *arguments)
    assert shown(editor) == before
