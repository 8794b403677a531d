"""What a page under AppTest shows."""


def html(app):
    return "\n".join(element.proto.body for element in app.get("html"))


def plain(elements):
    return "\n".join(element.value for element in elements).replace("\u2060\\", "")


def captions(app):
    return plain(app.caption)
