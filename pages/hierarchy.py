"""The label tree, one label's details, and the Graphormer's attention from it."""

from htc_core.ui import first_run, picker
from htc_core.ui.hierarchy import overview, panels

view = picker.current() or first_run.wait_for_model()
label = overview.draw(view)
if view.ready:
    panels.draw(view, label)
