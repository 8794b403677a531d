"""The labels on one screen: no two share a colour or a name."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from html import escape
from itertools import chain

from htc_core.domain.taxonomy import LabelPath, show_path
from htc_core.ui.widgets.colours import GREY, apart
from htc_core.ui.widgets.text import isolated

_LINES = ("solid", "dotted", "double", "dashed", "wavy")  # so that colour is never the only signal


def distinct_names(
    labels: Iterable[LabelPath], codes: Mapping[LabelPath, str] | None = None
) -> dict[LabelPath, LabelPath]:
    """For each label, the shortest end of its path that no other one ends in, or its name after its code."""
    distinct = set(labels)
    ends = Counter(label[-size:] for label in distinct for size in range(1, len(label) + 1))
    coded = {label: (f"{codes[label]} {label[-1]}",) for label in distinct if codes and label in codes}
    ends.update(coded.values())

    def name(label: LabelPath) -> LabelPath:
        longer = (label[-size:] for size in range(2, len(label)))
        forms = chain([label[-1:], coded.get(label, ())], longer)
        return next((form for form in forms if ends[form] == 1), label)

    return {label: name(label) for label in distinct}


class Legend:
    def __init__(
        self,
        coloured: Iterable[LabelPath],
        usual: Callable[[LabelPath], str],
        plain: Iterable[LabelPath] = (),
        codes: Mapping[LabelPath, str] | None = None,
    ) -> None:
        """A label keeps its `usual` colour unless an earlier one's is like it. `plain` ones are grey."""
        labels = list(dict.fromkeys(coloured))
        self.colours = dict(zip(labels, apart([usual(label) for label in labels]), strict=True))
        self._lines = {label: _LINES[place % len(_LINES)] for place, label in enumerate(labels)}
        self._names = distinct_names([*labels, *plain], codes)

    def colour(self, label: LabelPath) -> str:
        return self.colours.get(label, GREY)

    def style(self, label: LabelPath) -> str:
        return f"--colour: {self.colour(label)}; --line: {self._lines.get(label, _LINES[0])}"

    def name(self, label: LabelPath) -> str:
        return show_path(self._names.get(label, label))

    def html(self, label: LabelPath, sample: bool = False, whole: bool = False) -> str:
        """Its name, or its `whole` path. A `sample` is marked like its words."""
        *above, last = label if whole else self._names.get(label, label)
        before = f'<span class="htc-muted">{isolated(show_path(above))} › </span>' if above else ""
        look = f' class="htc-sample" style="{self.style(label)}"' if sample else ""
        return f"{before}<bdi{look}>{escape(last)}</bdi>"
