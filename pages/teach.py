"""Label texts, correct keywords and edit the tree, and watch the model learn."""

from htc_core.ui.pages.teach import page

page.draw()
