"""The chosen label."""

from typing import Any

from htc_core.domain.taxonomy import ROOT, LabelPath
from htc_core.ui.shell.run_view import RunView
from htc_core.ui.shell.state import HierarchyState


def choose(label: LabelPath | None) -> None:
    HierarchyState.change(label=label, search=None)


def chosen(view: RunView) -> LabelPath:
    """The empty path where none is."""
    label = HierarchyState.read().label
    return label if label in view.taxonomy else ()


def choose_point(view: RunView, point: dict[str, Any]) -> None:
    """Boxes report an `id` and no `customdata`."""
    index = point.get("id", point.get("customdata"))
    if index is not None:
        choose(() if int(index) == ROOT else view.taxonomy.paths[int(index)])
