"""The label tree, one label's details, and the Graphormer's attention from it."""

from htc_core.ui.pages.hierarchy import overview, panels
from htc_core.ui.shell import first_run

view = first_run.model()
label = overview.draw(view)
if view.ready:
    panels.draw(view, label)
