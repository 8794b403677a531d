"""The way in: from a user's text to its message."""

from htc_core.encoders.message.excerpt import Excerpt
from htc_core.encoders.message.letter import formalities
from htc_core.encoders.message.markup import visible_text


def read_message(text: str) -> Excerpt | None:
    """None where the whole text is the message. Markup with no visible word is a message too."""
    visible = visible_text(text)
    if visible and not visible.text.strip():
        return None
    spans = formalities(visible.text if visible else text)
    return (visible or Excerpt.whole(text)).without(spans).squeezed() if visible or spans else None


def message_of(text: str) -> str:
    """
    >>> message_of("<p>Dear Ann,</p><p>My caf&eacute; is closed.</p><p>Regards,<br>Bo</p>")
    'My café is closed.'
    """
    return message.text if (message := read_message(text)) else text
