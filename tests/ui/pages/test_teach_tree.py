from htc_core.collection.store import Store
from tests.piles import pile_of
from tests.ui.reading import plain

BOX = "describe_('Account',)_about"


def test_a_description_that_changed_meanwhile_is_shown_and_what_was_typed_stays(visit, tickets):
    page = visit("teach", panel="tree", label="Account", edit="describe")
    tickets.describe("Account", "First")
    assert page.run().text_area(key=BOX).value == "First"
    tickets.describe("Account", "Theirs")
    page.text_area(key=BOX).set_value("Mine")
    page.button(key="edit_tree").click().run()
    assert tickets.taxonomy.descriptions == {("Account",): "Theirs"}
    assert page.text_area(key=BOX).value == "Mine" and "is now: Theirs" in plain(page.warning)
    page.button(key="edit_tree").click().run()
    assert tickets.taxonomy.descriptions == {("Account",): "Mine"} and not page.warning
    assert page.button(key="undo").click().run().text_area(key=BOX).value == "Theirs"


def test_what_was_typed_outlasts_its_label(visit, tickets):
    page = visit("teach", panel="tree", label="Account", edit="describe")
    tickets.rename("Account", "Profile")
    page.text_area(key=BOX).set_value("Mine")
    assert page.button(key="edit_tree").click().run().code[0].value == "Mine"


def test_a_revision_waits_for_its_answers_and_keeps_its_files_to_itself(visit, tickets, workspace):
    tickets.label([{"id": 1, "labels": ["Refund"]}, {"id": 2, "labels": ["Account"]}])
    page = visit("teach", panel="tree")
    tree = b"id,parent,name\n10,,Billing\n00,10,Chargeback\n11,,Login\n12,,Profile\n"
    page.file_uploader(key="upload_taxonomy").set_value(("new.csv", tree, "text/csv")).run()
    assert page.button(key="revise").disabled and "now stands for 'Chargeback'" in plain(page.markdown)
    elsewhere = visit("teach", collection="-", draft=page.session_state["teach_draft"])
    assert elsewhere.file_uploader(key="upload_taxonomy").value is None and not elsewhere.text
    page.file_uploader(key="upload_correspondence").set_value(("t.csv", b"05,11\n05,12\n", "text/csv")).run()
    page.multiselect(key="heir_('Billing', 'Refund')").set_value([("Billing", "Chargeback")]).run()
    assert not page.button(key="revise").click().run().exception
    assert [row["labels"] for row in tickets.rows()[:2]] == [[["Billing", "Chargeback"]], []]
    assert [text.id for text in Store.find("tickets", workspace).state().split_texts] == [2]


def test_a_pile_that_cannot_be_divided_says_so_and_takes_a_first_label_by_hand(visit, encoder, tmp_path):
    collection = pile_of(["My parcel is late"] * 40, encoder, tmp_path)
    page = visit("teach")
    assert "too uniform" in plain(page.error)
    assert [tab.label for tab in page.tabs] == ["Tree", "Files"]
    page.text_input(key="add_()_name").set_value("Late")
    page.button(key="edit_tree").click().run()
    assert collection.taxonomy.paths == (("Late",),) and not page.error and page.tabs[0].label == "Label"
