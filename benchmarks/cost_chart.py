"""Accuracy against CPU time, drawn from the cells that accuracy.py has stored."""

import json
import math
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

# Each method's name, colour and marker
_SHOWN = {
    "quick": ("HTC Lens, quick", "#0072B2", "o"),
    "standard": ("HTC Lens, standard", "#56B4E9", "D"),
    "svm": ("n-gram SVM", "#D55E00", "s"),
    "fasttext": ("fastText", "#009E73", "^"),
}
_COLUMNS = 4


def _points(folder: Path) -> dict[str, tuple[float, float]]:
    cells = {
        file.stem: json.loads(file.read_bytes()) for file in folder.glob("*.json") if file.stem in _SHOWN
    }
    return {m: (c["cpu_seconds"], 100 * c["micro_f1"]) for m, c in cells.items() if "cpu_seconds" in c}


def draw(out: Path, file: Path) -> None:
    """A panel for each data set in `out`."""
    panels = {folder.name: points for folder in sorted(out.glob("*/")) if (points := _points(folder))}
    columns = max(1, min(_COLUMNS, len(panels)))
    rows = math.ceil(len(panels) / columns)
    figure = Figure((max(6, 2.5 * columns), 2.1 * rows + 0.8), layout="constrained")
    seconds, legend = [x for points in panels.values() for x, _ in points.values()], {}
    for place, (name, points) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(
            rows, columns, place, xscale="log", xlim=(min(seconds) / 2, max(seconds) * 2)
        )
        axes.set_title(name, fontsize=10, parse_math=False)
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.minorticks_off()
        axes.grid(color="#eee")
        axes.spines[["top", "right"]].set_visible(False)
        for method, point in points.items():
            _, colour, marker = _SHOWN[method]
            (legend[method],) = axes.plot(*point, marker, color=colour, markersize=8)
        scores = [score for _, score in points.values()]
        axes.set_ylim(min(scores) - 3, max(scores) + 3)
    drawn = [method for method in _SHOWN if method in legend]
    figure.legend(
        [legend[m] for m in drawn],
        [_SHOWN[m][0] for m in drawn],
        loc="outside upper center",
        ncols=4,
        frameon=False,
    )
    figure.supxlabel("CPU seconds to train and predict. Higher and further left is better.", fontsize=10)
    figure.supylabel("Micro-F1 on test", fontsize=10)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(file, metadata={"Date": None})
