"""A choice holds, whichever way its request crosses a poll or the server's answer."""

from urllib.parse import parse_qs, urlsplit

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.actions import expect, open_panel
from tests.support import wait_until


class Link:
    """Stands between the page and the server, and keeps back the page's requests while `held` is a list."""

    def __init__(self, page):
        self.page, self.held, self.poll = page, None, None
        self.finished, self.running, self.cached = 0, False, False
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, browser):
        def up(message):
            request = BackMsg.FromString(message)
            if request.rerun_script.is_auto_rerun:
                self.poll = request
            self.server.send(message) if self.held is None else self.held.append(request)

        def down(message):
            answer = ForwardMsg.FromString(message)
            kind = answer.WhichOneof("type")
            self.cached |= answer.metadata.cacheable
            self.finished += kind == "script_finished"
            self.running = {"new_session": True, "script_finished": False}.get(kind, self.running)
            browser.send(message)

        self.server = browser.connect_to_server()
        browser.on_message(up)
        self.server.on_message(down)

    def until(self, condition):
        """Playwright passes messages on only while it is being called."""
        return wait_until(lambda: self.page.wait_for_timeout(20) or condition(), seconds=90)

    def catch(self, action):
        """The request for the whole page that `action` makes. The server hears nothing meanwhile."""
        self.held = []
        action()
        whole = self.until(lambda: [sent for sent in self.held if not sent.rerun_script.fragment_id])
        self.until(lambda: not self.running)
        return whole[0]

    def as_poll(self, request):
        """What the page sends if a poll falls due in the moment of `request`."""
        poll = BackMsg.FromString(request.SerializeToString())
        poll.rerun_script.fragment_id = self.poll.rerun_script.fragment_id
        return poll

    def deliver(self, *requests):
        for request in requests:
            before = self.finished
            self.server.send(request.SerializeToString())
            self.until(lambda before=before: self.finished > before and not self.running)
        self.held = None


@pytest.fixture
def link(page, serve, tickets):
    link = Link(page)
    with serve() as address:
        page.goto(f"{address}/teach")
        expect(page.locator("[data-part=card]")).to_be_visible()
        link.until(lambda: link.poll)
        yield link


def test_a_choice_holds_whatever_crosses_it(page, link):
    def queue(name):
        return page.get_by_role("radio", name=name)

    def holds(name, parameter):
        """Three more polls have had their turn to take it back."""
        page.wait_for_url(f"**queue={parameter}**")
        before = link.finished
        link.until(lambda: link.finished >= before + 3)
        expect(queue(name)).to_be_checked()
        assert parse_qs(urlsplit(page.url).query)["queue"] == [parameter]

    # A poll brings the new value, and the request for the page follows with the old URL.
    request = link.catch(queue("At random").click)
    link.deliver(link.as_poll(request), request)
    holds("At random", "random")

    # The choice is sent together with the card's news, so no request for the page follows.
    link.deliver(link.as_poll(link.catch(queue("Search").click)))
    expect(page.get_by_label("Texts that hold")).to_be_visible()

    # Two clicks set out with the same URL.
    first = link.catch(queue("Sent from Classify").click)
    second = link.catch(page.get_by_role("tab", name="Keywords").click)
    link.deliver(first, second)
    page.wait_for_url("**queue=sent&panel=keywords")
    open_panel(page, "Label")
    queue("At random").click()
    holds("At random", "random")

    # After Back, a poll still has the value from before it.
    late = link.poll
    request = link.catch(page.go_back)
    late.rerun_script.query_string = request.rerun_script.query_string
    link.deliver(request, late)
    holds("Sent from Classify", "sent")
    page.go_forward()
    holds("At random", "random")

    assert not link.cached, "a message that the browser may drop from its cache while a poll is under way"
