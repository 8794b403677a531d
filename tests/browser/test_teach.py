from htc_core import Document
from tests.browser.actions import expect, idle, open_panel
from tests.support import write_jsonl

# All keys at once, with no turn for the network between them. Each notes the text that it was pressed on.
BURST = """keys => keys.map((key) => {
    const shown = +document.querySelector("[data-part=card]").dataset.id;
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    return shown;
})"""


def test_labelling_by_keyboard(page, serve, tickets, tmp_path):
    card = page.locator("[data-part=card]")

    def stored(number):
        expect(page.get_by_text("All saved")).to_be_visible()
        row = tickets.rows()[number - 1]
        return row["labels"] or row["state"]

    def shown():
        return int(card.get_attribute("data-id"))

    tickets.describe("Account", "<img src=x onerror=alert(1)>")
    with serve() as address:
        page.goto(f"{address}/teach")
        expect(card).to_be_visible()
        first, second = shown(), page.get_by_role("option").nth(1).locator("b").inner_text()
        colours = page.get_by_role("option").evaluate_all("rows => rows.map(row => row.style.cssText)")
        assert len(set(colours)) == len(colours) > 1
        page.keyboard.press("2")
        assert stored(first)[0][-1] == second

        several = shown()
        page.keyboard.type("acco")
        expect(page.get_by_role("option")).to_contain_text("<img src=x")
        page.keyboard.press("Shift+Enter")
        page.keyboard.type("/02\n")
        assert stored(several) == [["Account"], ["Shipping", "Late"]]

        keys = ["0", "ArrowRight"] * 10
        numbers = page.evaluate(BURST, [*keys, "ArrowLeft"])[:-1]
        assert [stored(number) for number in numbers] == [*["none", "skipped"] * 9, "none", "open"]
        assert [n for n in numbers if tickets.rows()[n - 1]["held_out"]] == [numbers[7], numbers[17]]
        assert shown() == numbers[-1]

        page.keyboard.press("Control+y")
        assert stored(numbers[-1]) == "skipped"
        open_panel(page, "Keywords")
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("button", name="Redo").first).to_be_enabled()
        open_panel(page, "Label")
        expect(card).to_have_attribute("data-id", str(numbers[-1]))

        search = page.get_by_role("combobox", name="Search the tree")
        search.click()
        page.keyboard.type("50202200")
        expect(search).to_have_value("50202200")
        assert stored(numbers[-1]) == "open"
        page.keyboard.press("Escape")

        tickets.label([{"id": shown(), "labels": ["Refund"]}])
        page.keyboard.press("0")
        expect(page.locator("[data-part=alert]")).to_contain_text("answered elsewhere meanwhile")
        assert stored(numbers[-1]) == [["Billing", "Refund"]]

        twins = [Document(text) for text in ("violin solo", "Violin solo")]
        tickets.add(write_jsonl(tmp_path / "twins.jsonl", twins))
        page.get_by_role("radio", name="Search").press("Enter")
        page.get_by_label("Texts that hold").press_sequentially("violin solo\n")
        expect(card).to_contain_text("Near-duplicates")
        page.keyboard.type("=0")
        assert stored(61) == stored(62) == "none"
        page.keyboard.press("ArrowLeft")

        best = page.get_by_role("option").first.locator("b")
        judged, suggested = shown(), best.inner_text()
        card.locator("[data-word]").first.click()
        page.get_by_text("Speaks against it").click()
        page.wait_for_url("**verdict=against**")
        idle(page)
        page.get_by_role("button", name="Store this verdict").click()
        expect(page.get_by_text("Verdicts that stand")).to_be_visible()
        open_panel(page, "Label")
        expect(card).to_have_attribute("data-id", str(judged))
        assert best.inner_text() != suggested

        page.evaluate("WebSocket.prototype.send = () => {}")  # the server hears no more from this page
        unsent = page.evaluate(BURST, ["0", "0"])
        expect(page.get_by_text("Saving 2…")).to_be_visible()
        assert [tickets.rows()[number - 1]["state"] for number in unsent] == ["open", "open"]
        page.on("dialog", lambda leaving: leaving.accept())
        page.reload()
        assert [stored(number) for number in unsent] == ["none", "none"]
