"""A heat map of scores, with users' text on both axes."""

import numpy as np
import plotly.graph_objects as go

from htc_core.ui.widgets.colours import SCORE_SCALE
from htc_core.ui.widgets.text import chart_text, shorten


def heat_map(
    values: np.ndarray,
    rows: list[str],
    columns: list[str],
    hover: list[list[str]],
    *,
    height: int,
    top: float = 1.0,
) -> go.Figure:
    """Shaded by the square root, or all but the largest values would look like zero."""

    def axis(names: list[str]) -> dict[str, object]:
        # Positions, not categories: names may repeat, or look like numbers.
        return {
            "tickvals": list(range(len(names))),
            "ticktext": [chart_text(shorten(name, 26)) for name in names],
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
            "automargin": True,
        }

    marks = [0.0, top / 10, top / 2, top]
    figure = go.Figure(
        go.Heatmap(
            z=np.sqrt(values).tolist(),
            zmin=0,
            zmax=top**0.5,
            colorscale=SCORE_SCALE,
            hovertext=hover,
            hoverinfo="text",
            xgap=2,
            ygap=2,
            colorbar={
                "thickness": 10,
                "tickvals": np.sqrt(marks).tolist(),
                "ticktext": [f"{m:.2g}" for m in marks],
            },
        )
    )
    return figure.update_layout(
        height=height,
        margin={"l": 0, "r": 0, "t": 6, "b": 0},
        xaxis=axis(columns) | {"tickangle": -45},
        yaxis=axis(rows) | {"autorange": "reversed"},
    )
