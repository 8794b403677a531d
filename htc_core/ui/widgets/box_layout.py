"""Where a treemap's boxes lie. Each has room for its name, and beyond that its area is its weight."""

from collections.abc import Sequence
from typing import NamedTuple

_WIDE = 2.0  # the shape that boxes tend to, as names run across


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def areas(weights: Sequence[float], least: Sequence[float], total: float) -> list[float]:
    """In proportion to the weights, except that none is under its least. They add up to `total`.

    >>> areas([6, 3, 0], [1, 1, 10], 100)
    [60.0, 30.0, 10.0]
    """
    room, weight, scale = total, sum(weights), 0.0
    for share, floor in sorted(zip(weights, least, strict=True), key=lambda box: box[0] / box[1]):
        if share and share * room >= floor * weight:
            scale = room / weight
            break
        room, weight = room - floor, weight - share
    sizes = [max(floor, share * scale) for share, floor in zip(weights, least, strict=True)]
    fit = total / sum(sizes)
    return [size * fit for size in sizes]


def squarified(sizes: Sequence[float], width: float, height: float) -> list[Rect]:
    """Rectangles of these areas, largest first, that fill the whole. Each strip is kept near `_WIDE`."""
    x = y = 0.0
    placed: list[Rect] = []
    while len(placed) < len(sizes):
        rest, free = sizes[len(placed) :], Rect(x, y, width - x, height - y)
        strip = _strip(rest[:1], free)
        while len(strip) < len(rest) and _worst(longer := _strip(rest[: len(strip) + 1], free)) <= _worst(
            strip
        ):
            strip = longer
        placed += strip
        if _is_column(free):
            x += strip[0].width
        else:
            y += strip[0].height
    return placed


def _is_column(free: Rect) -> bool:
    return free.width > _WIDE * free.height


def _strip(sizes: Sequence[float], free: Rect) -> list[Rect]:
    """Down the left of the free room, or along its top."""
    column, start, strip = _is_column(free), 0.0, []
    depth = sum(sizes) / (free.height if column else free.width)
    for length in (size / depth for size in sizes):
        box = (free.x, free.y + start, depth, length) if column else (free.x + start, free.y, length, depth)
        strip.append(Rect(*box))
        start += length
    return strip


def _worst(strip: list[Rect]) -> float:
    shapes = (box.width / box.height / _WIDE for box in strip)
    return max(max(shape, 1 / shape) for shape in shapes)
