import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from htc_core.encoders.message.excerpt import FILLER
from htc_core.encoders.message.reading import message_of, read_message


@pytest.mark.parametrize(
    ("page", "visible"),
    [
        (
            "<!DOCTYPE html><html><head><title>Mail</title><style>p > a { color: red }</style></head>\n"
            "<body><div "
            'style="display:none"><div>Preview</div> text</div><!-- note -->'
            '<p title="a > b">Late parcel</p>'
            "<script>if (a < b) go()</script></body></html>",
            "Late parcel",
        ),
        ("<td>one</td><td>two</td>three<BR>four", "one\ntwo\nthree\nfour"),
        (
            "<b>W</b>elder <i>r&eacute;sum&#233;</i>&nbsp;&lt;b&gt; &unknown; R&D",
            "Welder résumé <b> &unknown; R&D",
        ),
        ("R&amp;D <manager>", "R&D <manager>"),
        ("<p>1 < 2, ask <ann@example.org></p>", "1 < 2, ask <ann@example.org>"),
        ("<p class=MsoNormal><![if !lists]>Late<![endif]><![odd]> parcel<o:p></o:p></p>", "Late parcel"),
        ("<p>Late parcel</p><style>p { color", "Late parcel"),
        (
            "<div>Hi Bo,</div>\n  <div><br></div><div>Late parcel</div><div>Thanks,<br>Ann</div>",
            "Late parcel",
        ),
    ],
)
def test_html_is_read_as_a_browser_shows_it(page, visible):
    assert message_of(page) == visible


@pytest.mark.parametrize(
    "text",
    [
        "a <b and c> d",
        "x<y",
        "I <3 it",
        "List<String>",
        "the <div> element",
        "AT&T; R&D",
        '<img src="a.png">',
    ],
)
def test_other_text_stays_as_it_is(text):
    assert read_message(text) is None


def test_each_character_keeps_its_place():
    text = "<p>r&eacute;s <b>a</b>b&amp;</p>"
    message = read_message(text)
    assert message.in_place(len(text)) == f"   ré{FILLER * 7}s    a{FILLER * 4}b&{FILLER * 4}    "
    assert [text[a:b] for a, b in message.original(np.array([[0, 3], [4, 6]]))] == ["r&eacute;s", "a</b>b"]


PIECES = (
    "<p> </p> <br> <b> </b> <style> </style> <!-- --> <![ <a < > & &# &#0; &amp; \ud800 é 好 x Ann , . --"
)


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "Hi", "Dear ", "Regards", "Thanks"]), max_size=14)
)
def test_whatever_is_read_stands_at_its_place_in_the_text(pieces):
    text = "".join(pieces)
    if message := read_message(text):
        starts, ends = message.origins.T
        assert message.text.strip() and (ends[:-1] <= starts[1:]).all() and ends[-1] <= len(text)
        for character, start, end in zip(message.text, starts, ends, strict=True):
            assert character.isspace() or text[start:end] == character or text[start] + text[end - 1] == "&;"
        assert message.in_place(len(text)).replace(FILLER, "").split() == message.text.split()
