"""How a label is named wherever a person reads it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

_Path = tuple[str, ...]
_LONGEST_CODE = 20  # characters. A longer one is an address or a hash, which tells a reader nothing.
_UP = " ‹ "


class LabelNames:
    """A label's code and own name come first. Its ancestors follow, nearest first, and are what gets cut.

    >>> paths = [("Laptop", "Battery", "Life"), ("Laptop", "Fan", "Life"), ("Laptop", "Fan")]
    >>> names = LabelNames(paths, {("Laptop", "Fan"): "12"})
    >>> names.short(("Laptop", "Fan")), names.short(("Laptop", "Fan", "Life"))
    ('12 Fan', 'Life (Fan)')
    >>> names.full(("Laptop", "Fan", "Life"))
    'Life (Fan ‹ Laptop)'
    """

    def __init__(self, paths: Iterable[_Path], codes: Mapping[_Path, str]) -> None:
        self._paths, self._codes = paths, codes

    def code(self, label: _Path) -> str:
        """Empty where it has none, or where its name begins with it."""
        code = self._codes.get(label, "")
        return "" if len(code) > _LONGEST_CODE or f"{label[-1]} ".startswith(f"{code} ") else code

    def title(self, label: _Path) -> str:
        """Its code and its own name, for a place that shows its parent anyway."""
        code = self.code(label)
        return f"{code} {label[-1]}" if code else label[-1]

    def above(self, label: _Path, whole: bool = True) -> str:
        """Its ancestors: all of them, or as few as set it apart from every other label of the tree."""
        ancestors, title = label[-2::-1], self.title(label)
        sizes = range(0 if whole else len(ancestors))
        needed = next((size for size in sizes if self._sharing[title, ancestors[:size]] <= 1), None)
        return _UP.join(ancestors[:needed])

    def short(self, label: _Path) -> str:
        """For a sentence, a chart or a terminal. No two labels of the tree have the same."""
        return self._with(label, self.above(label, whole=False))

    def full(self, label: _Path) -> str:
        """For a table's cell or a tooltip."""
        return self._with(label, self.above(label))

    def listed(self, labels: Iterable[_Path]) -> str:
        """A text's labels, for one cell."""
        return "; ".join(map(self.short, labels))

    def _with(self, label: _Path, above: str) -> str:
        return f"{self.title(label)} ({above})" if above else self.title(label)

    @cached_property
    def _sharing(self) -> Counter[tuple[str, _Path]]:
        """How many labels have each title with each run of nearest ancestors."""
        return Counter(
            (self.title(label), label[-2::-1][:size]) for label in self._paths for size in range(len(label))
        )
