import re

from htc_core import Collection, Document
from tests.browser.actions import expect, idle
from tests.piles import topical_texts
from tests.support import write_jsonl


def test_the_ways_in_and_from_a_pile_to_an_edited_tree(page, serve, encoder, tmp_path):
    def row(name):
        return page.get_by_role("treeitem").filter(has=page.get_by_text(name, exact=True))

    def done(said):
        expect(page.get_by_text(re.compile(f"Last change.*{said}"))).to_be_visible()
        idle(page)

    def drag(name, onto, across):
        box = row(onto).bounding_box()
        row(name).drag_to(row(onto), target_position={"x": across * box["width"], "y": 8})

    def take(way, uploads):
        idle(page)
        page.get_by_role("button", name=way).click()
        expect(page.locator("[data-testid=stFileUploader]:visible label")).to_have_text(uploads)
        idle(page)

    def paths():
        return Collection("pile").taxonomy.paths

    pile = write_jsonl(tmp_path / "pile.jsonl", [*map(Document, topical_texts())])
    with serve() as address:
        page.goto(address)
        expect(page.get_by_text("It sorts Python docstrings")).to_be_visible()
        take("I have labelled texts", ["Labelled texts: a text and its labels in each row"])
        take(
            "I have a tree and texts", ["Taxonomy file: your tree of labels", "Texts, with or without labels"]
        )
        page.get_by_role("button", name="Use the sample").first.click()
        expect(page.get_by_text("20 labels ·")).to_be_visible()
        take("I have only texts", ["Texts"])  # and the tree that was just loaded plays no part
        page.get_by_role("region", name="Texts", exact=True).locator("input[type=file]").set_input_files(pile)
        page.get_by_text("Another encoder").click()
        idle(page)
        page.get_by_role("textbox", name="Encoder").fill(encoder)
        page.keyboard.press("Enter")
        idle(page)
        page.get_by_role("button", name="Propose labels").click()
        done("Proposed 6 labels")
        page.get_by_role("slider").press("ArrowLeft")
        done("Proposed 5 labels")
        page.get_by_role("button", name="Undo").click()
        done("Proposed 6 labels")

        row("Walrus").click()
        expect(page.get_by_text("Borderline texts")).to_be_visible()
        idle(page)
        page.keyboard.press("F2")
        page.keyboard.type("<b>Seals</b>\n")
        done("Renamed the proposal")
        page.keyboard.press("x")
        page.keyboard.press("t")
        done("Moved the proposal")
        page.keyboard.press("a")
        done("Accepted the label")
        assert paths() == (("<b>Seals</b>",),)

        drag("Violin", "<b>Seals</b>", 0.9)
        done("Merged the proposal")
        expect(row("<b>Seals</b>")).to_contain_text("48")
        row("Meteor").click()
        expect(page.get_by_role("heading", name="Meteor")).to_be_visible()
        page.keyboard.press("Delete")
        done("Dismissed the proposal")
        page.get_by_role("button", name="Accept all").click()
        done("Accepted 3 labels")

        expect(page.get_by_role("button", name="Start labelling")).to_be_visible()
        before = paths()
        drag("Glacier", "<b>Seals</b>", 0.3)
        done("Moved")
        assert ("<b>Seals</b>", "Glacier") in paths()
        row("Glacier").press("Control+z")
        done("Accepted 3 labels")
        assert paths() == before

        Collection("pile").label([{"id": 1, "labels": ["Apricot"]}])
        drag("Apricot", "Lantern", 0.9)
        page.get_by_role("button", name="Merge it").click()
        done("Merged")
        assert Collection("pile").rows()[0]["labels"][0][-1] == "Lantern"
        page.get_by_role("button", name="What is my tree missing?").click()
        expect(page.get_by_role("treeitem").filter(has_text="proposed split")).to_have_count(4)
        expect(row("Meteor")).to_have_count(0)
