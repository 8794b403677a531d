"""One colour for each label on every page, and the scales for F1 and for scores."""

import colorsys
import itertools
from collections.abc import Sequence
from functools import cache

from plotly.colors import hex_to_rgb, sample_colorscale, unlabel_rgb

from htc_core.domain.taxonomy import LabelPath, Taxonomy, lineage

# Okabe and Ito's colours, which colour-blind readers can tell apart, with a violet for their black.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C7AE6", "#C9BC1F")
_TWINS = {PALETTE[a]: PALETTE[b] for a, b in ((0, 4), (4, 0), (1, 5), (5, 1))}  # alike as pale marks
COOL = tuple(PALETTE[place] for place in (0, 2, 6, 4))
WARM = tuple(PALETTE[place] for place in (1, 3, 7, 5))
GREY = "#98A0B0"
_PLAIN = ("#E4E8F0", "#C9CFDB")
LINE = "rgba(128, 138, 158, 0.45)"
INK = "#14171F"
# Each is light enough to lie under INK.
F1_SCALE = ["rgb(232, 118, 38)", "rgb(246, 190, 120)", "rgb(244, 232, 200)", "rgb(140, 190, 230)"]
SCORE_RGB = "124, 92, 230"
SCORE_SCALE = [[0, f"rgba({SCORE_RGB}, 0.05)"], [1, f"rgba({SCORE_RGB}, 1)"]]  # suits both themes


def label_colours(taxonomy: Taxonomy) -> dict[LabelPath, str]:
    """Labels outnumber colours, so each differs from its nearest ancestors, and siblings take turns."""
    colours: dict[LabelPath, str] = {}
    for parent in filter(taxonomy.children, ((), *taxonomy)):
        above = [colours[label] for label in lineage(parent)][1 - len(PALETTE) :]
        first = PALETTE.index(above[-1]) + 1 if above else 0
        free = [colour for colour in PALETTE[first:] + PALETTE[:first] if colour not in above]
        for position, child in enumerate(taxonomy.children(parent)):
            colours[child] = free[position % len(free)]
    return colours


def apart(wanted: Sequence[str]) -> list[str]:
    """The wanted colours, with one that is still free in place of each repeat or twin, and of grey."""
    hues = (colorsys.hls_to_rgb(0.97 + 0.382 * step, 0.42, 0.55) for step in itertools.count())
    further = ("#" + "".join(f"{round(255 * part):02X}" for part in hue) for hue in hues)
    given: list[str] = []
    for colour in wanted:
        unlike = (one for one in (colour, *PALETTE) if _TWINS.get(one) not in given)
        choices = itertools.chain(unlike, (colour, *PALETTE), further)
        given.append(next(one for one in choices if one not in given and one != GREY))
    return given


def outline_colours(taxonomy: Taxonomy) -> list[str]:
    """For a tree without scores: the top-level labels in their own colours, and the rest plain."""
    colours = label_colours(taxonomy)
    return [colours[label] if len(label) == 1 else _PLAIN[len(label) % 2] for label in taxonomy]


def f1_colour(score: float | None) -> str:
    return _PLAIN[0] if score is None else _f1_steps()[round(score * 50)]


@cache
def _f1_steps() -> list[str]:
    return sample_colorscale(F1_SCALE, [step / 50 for step in range(51)])


def dimmed(fill: str) -> str:
    """For a dark page: the same hue, dark enough to lie under white text. `.htc-shaded` is alike in CSS."""
    rgb = hex_to_rgb(fill) if fill.startswith("#") else unlabel_rgb(fill)
    _, *chroma = colorsys.rgb_to_yiq(*(part / 255 for part in rgb))
    darker = colorsys.yiq_to_rgb(0.24, *(0.75 * part for part in chroma))
    return "#" + "".join(f"{round(255 * part):02X}" for part in darker)


def ink(fill: str) -> str:
    """For text on one of these colours. Only the first is too dark for dark text."""
    return "#FFFFFF" if fill == PALETTE[0] else INK
