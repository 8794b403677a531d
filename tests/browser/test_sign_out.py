from tests.browser.actions import expect, idle


def test_a_sign_out_takes_the_page_from_every_tab(browser, serve):
    with serve(HTC_PASSWORD="open sesame", HTC_READ_ONLY="1") as url, browser.new_context() as window:
        first, second, refused = window.new_page(), window.new_page(), []
        window.on("response", lambda answer: answer.status == 403 and refused.append(answer.url))
        first.goto(f"{url}/train")
        expect(first.get_by_label("Password", exact=True)).to_be_visible()
        first.get_by_label("Password", exact=True).fill("open sesame")
        first.keyboard.press("Enter")
        expect(first.get_by_text("There are no runs.")).to_be_visible()
        second.goto(f"{url}/train")
        expect(second.get_by_text("There are no runs.")).to_be_visible()
        idle(first)
        first.get_by_role("button", name="Sign out").click()
        expect(second.get_by_label("Password", exact=True)).to_be_visible()
        expect(second.get_by_text("There are no runs.")).to_have_count(0)
        assert refused == []
