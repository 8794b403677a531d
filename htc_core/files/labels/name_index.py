"""Finding a taxonomy's labels by code, address, name or synonym."""

import re
from collections.abc import Iterable

from htc_core.domain.errors import clipped
from htc_core.domain.taxonomy import LabelPath, Taxonomy, is_within, show_path, with_ancestors
from htc_core.files.labels.cells import LabelError
from htc_core.files.labels.name_variants import code_and_name, spelling_key

Lookup = dict[str, list[LabelPath]]


def _lookup(pairs: Iterable[tuple[LabelPath, str]]) -> Lookup:
    found: Lookup = {}
    for path, key in pairs:
        found.setdefault(key, []).append(path)
    return found


class NameIndex:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        codes = sorted({*taxonomy.codes.items(), *taxonomy.uris.items()})
        self._by_code = _lookup(codes)
        self._by_name = _lookup((path, spelling_key(path[-1])) for path in taxonomy)
        synonyms = {(path, spelling_key(name)) for path, names in taxonomy.synonyms.items() for name in names}
        ends = {
            (path, spelling_key(re.split("[/#]", code)[-1] if "://" in code else code))
            for path, code in codes
        }
        self._by_other = _lookup(sorted(synonyms | ends))
        self._expected = {tuple(map(spelling_key, path)) for path in taxonomy}

    def expects(self, path: LabelPath) -> bool:
        return path in self.taxonomy or tuple(map(spelling_key, self.without_codes(path))) in self._expected

    def without_codes(self, path: LabelPath) -> LabelPath:
        """With "Plants" for "01 Plants", where the tree has that code and that name there."""
        if path in self.taxonomy or not self._by_code:
            return path
        names: LabelPath = ()
        for name in path:
            above = tuple(map(spelling_key, names))
            found = (one for one in self._by_both(name) if tuple(map(spelling_key, one[:-1])) == above)
            names = next(found, (*names, name))
        return names

    def _by_both(self, cell: str) -> list[LabelPath]:
        """By a code and then its name. Siblings of one name have their codes added to it."""
        code, name = code_and_name(cell.strip()) or ("", "")
        keys = (spelling_key(name), spelling_key(f"{name} ({code})"))
        return [path for path in self._by_code.get(code, ()) if spelling_key(path[-1]) in keys]

    def find(self, name: str) -> list[LabelPath]:
        code, key = name.strip(), spelling_key(name)
        found = self._by_code.get(code) or self._by_name.get(key) or self._by_other.get(key)
        # pandas saves ids with gaps as floats
        return found or self._by_code.get(code.removesuffix(".0")) or self._by_both(name)

    def resolve(self, names: list[str]) -> list[LabelPath]:
        """A set of nodes. Where a name fits several, the row's other names choose among them."""
        found = {name: self.find(name) for name in names}
        mentioned = {path for paths in found.values() for path in paths}
        result = []
        for name, paths in found.items():
            if len(paths) > 1:
                above_others = with_ancestors(mentioned.difference(paths))
                under_another = [path for path in paths if path[:-1] in mentioned.difference(paths)]
                paths = [path for path in paths if path in above_others] or under_another or paths
                if len(found) == 1 and not self._are_one(paths):
                    raise LabelError(
                        f"{clipped(name)!r} could be {clipped(show_path(paths[0]))} or "
                        f"{clipped(show_path(paths[-1]))}. Give its whole path, or its code."
                    )
            result += paths or [(name,)]
        return result

    def _are_one(self, paths: list[LabelPath]) -> bool:
        """One concept under several parents, or a name repeated down a chain: the deepest is meant."""
        tree = self.taxonomy
        concepts = {tree.concepts.get(path) or tree.codes.get(path) or path for path in paths}
        return len(concepts) == 1 or all(is_within(paths[-1], path) for path in paths)
