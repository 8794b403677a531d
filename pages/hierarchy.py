"""The label tree, one label's details, and the Graphormer's attention from it."""

from htc_core.ui.pages.hierarchy import overview, panels
from htc_core.ui.shell import first_run, run_picker

view = run_picker.current() or first_run.wait_for_model()
label = overview.draw(view)
if view.ready:
    panels.draw(view, label)
