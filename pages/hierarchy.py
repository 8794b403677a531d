"""The label tree, one label's details, and the Graphormer's attention from it."""

from htc_core.ui import first_run, picker, shell
from htc_core.ui.hierarchy import attention, label_map, overview, terms

view = picker.current() or first_run.wait_for_model()
label = overview.draw(view)
if view.ready:
    panels = {
        "Attention": lambda: attention.draw(view, label),
        "What attention is made of": lambda: terms.draw(view, label),
        "Label map": lambda: label_map.draw(view, label),
    }
    shell.panels(panels, "Attention")
