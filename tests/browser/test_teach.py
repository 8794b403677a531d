from htc_core import Document
from tests.browser.actions import expect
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

        card.locator("[data-word]").first.click()
        expect(page.get_by_role("button", name="Store this verdict")).to_be_visible()
