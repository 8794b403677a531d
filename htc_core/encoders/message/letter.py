"""The greeting and the signature of a letter. Each bears the other out, and a message must remain."""

import re

from htc_core.encoders.message.excerpt import Span
from htc_core.encoders.message.greeting import Greeting, greetings, may_be_greeted
from htc_core.encoders.message.signature import footer_start, may_be_signed, signatures

_LETTER = re.compile(r"[^\W\d_]")


def formalities(text: str) -> list[Span]:
    """The parts of a text that are not its message. In doubt, a part counts as the message."""
    if not ("\n" in text or may_be_greeted(text) or may_be_signed(text)):
        return []
    letter = text[: footer_start(text)]
    footer = [(len(letter), len(text))] if text[len(letter) :].strip() else []
    found = list(greetings(letter))
    for greeting in (*found, None):
        if (spans := _around_message(letter, greeting, bool(footer))) is not None:
            if spans and found and found[-1][::2] == (0, "sure") and spans[0][0] == found[-1].end:
                return []  # there is nothing but a greeting and a signature
            return spans + footer
    return []


def _around_message(letter: str, greeting: Greeting | None, has_footer: bool) -> list[Span] | None:
    """None where this is no greeting after all, or would leave no message."""
    start, end = greeting[:2] if greeting else (0, 0)
    opening = [(start, end)] if greeting else []
    swallowed = False
    for signature in signatures(letter, greeting):
        if not _LETTER.search(letter, end, signature.start):
            swallowed = swallowed or (greeting is not None and signature.end == len(letter))
            continue
        set_apart = letter.count("\n", 0, end) > 1 or letter[end].isupper() or signature.by_shape
        if greeting and greeting.evidence == "shape" and not set_apart:
            return None
        return [*opening, (signature.start, signature.end)]
    if swallowed or not _LETTER.search(letter, end):
        return None
    alone = greeting is None or greeting.evidence == "sure" or (has_footer and greeting.evidence == "words")
    return opening if alone else None
