"""The colours of the labels on one screen. No two paths share one."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import cycle

from htc_core.domain.taxonomy import LabelPath, Taxonomy, lineage
from htc_core.ui.widgets import labels
from htc_core.ui.widgets.colours import COOL, GREY, WARM, apart

_LINES = ("solid", "dotted", "double", "dashed", "wavy")  # so that colour is never the only signal


class Legend:
    def __init__(
        self, taxonomy: Taxonomy, wanted: Mapping[LabelPath, str], paths: Collection[LabelPath] = ()
    ) -> None:
        """A label gets its `wanted` colour unless an earlier one's is like it. Any other label is grey.

        Those among them that are `paths` share their look with the ancestors that are theirs alone.
        """
        self.taxonomy = taxonomy
        self.colours = dict(zip(wanted, apart(list(wanted.values())), strict=True))
        self._lines = dict(zip(wanted, cycle(_LINES)))
        self._through = Counter(label for path in paths for label in lineage(path))
        self._owners = {label: path for path in paths for label in lineage(path) if self._through[label] == 1}

    def is_shared(self, label: LabelPath) -> bool:
        """Whether it is grey for lying on several paths."""
        return self._through[label] > 1 and label not in self.colours

    def colour(self, label: LabelPath) -> str:
        return self.colours.get(self._owners.get(label, label), GREY)

    def style(self, label: LabelPath) -> str:
        line = self._lines.get(self._owners.get(label, label), _LINES[0])
        return f"--colour: {self.colour(label)}; --line: {line}"

    def name(self, label: LabelPath) -> str:
        return self.taxonomy.names.short(label)

    def sample(self, content: str, label: LabelPath) -> str:
        """HTML, marked like the label's words."""
        return f'<span class="htc-sample" style="{self.style(label)}">{content}</span>'

    def html(self, label: LabelPath) -> str:
        """Its name, marked like its words."""
        return self.sample(labels.html(self.taxonomy, label), label)


def answer_legend(
    taxonomy: Taxonomy, gold: Collection[LabelPath], paths: Iterable[LabelPath], rival: LabelPath = ()
) -> Legend:
    """One colour for each path: a cool one, unless it is predicted against the gold labels."""
    cool, warm = cycle(COOL), cycle(WARM)
    wanted = {path: next(warm if gold and path not in gold else cool) for path in dict.fromkeys(paths)}
    return Legend(taxonomy, wanted | ({rival: next(warm)} if rival else {}), wanted)
