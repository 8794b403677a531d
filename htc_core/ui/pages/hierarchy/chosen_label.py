"""The chosen label."""

from typing import Any

from htc_core.domain.taxonomy import ROOT, LabelPath, lineage
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState
from htc_core.ui.widgets import html_buttons
from htc_core.ui.widgets.text import isolated, shorten


def choose(label: LabelPath | None) -> None:
    HierarchyState.change(label=label, search=None)


def chosen(view: RunView) -> LabelPath:
    """The empty path where none is."""
    label = HierarchyState.read().label
    return label if label in view.taxonomy else ()


def trail(view: RunView, last: LabelPath, field: str = "label") -> str:
    """Buttons for the way down to a label, each of which sets that field of the URL."""
    steps = (
        html_buttons.button(
            isolated(shorten(view.taxonomy.names.title(step), 40)) if step else "All labels",
            {field: step},
            [field, step],
            "htc-up",
        )
        for step in ((), *lineage(last))
    )
    return f'<div class="htc-trail">{" › ".join(steps)}</div>'


def choose_point(view: RunView, point: dict[str, Any]) -> None:
    """Boxes report an `id` and no `customdata`."""
    index = point.get("id", point.get("customdata"))
    if index is not None:
        choose(() if int(index) == ROOT else view.taxonomy.paths[int(index)])
