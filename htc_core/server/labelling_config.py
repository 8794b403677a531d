"""Label Studio's labelling XML: writing one for a tree, and fitting an answer to a project's own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, zip_longest
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from htc_core.domain.errors import UserError, printable
from htc_core.domain.prediction import ScoredPath
from htc_core.domain.taxonomy import LabelPath, Taxonomy, deepest, lineage
from htc_core.files import limits
from htc_core.server.task_text import TextSource

_REMEDY = "Use the one that this backend gives at /config.xml."
_MOST_CONTROLS = 200
_MOST_TAGS = 4 * limits.LABELS


def _spelled(name: str) -> str:
    """XML cannot hold control characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(name))


def _path_separator(taxonomy: Taxonomy) -> str:
    """Label Studio joins a clicked path with it and splits that again, so no name may hold its mark."""
    used = {character for path in taxonomy for character in path[-1]}
    marks = chain("/›»", map(chr, count(ord("→"))))
    return f" {next(mark for mark in marks if mark not in used)} "


def labelling_xml(taxonomy: Taxonomy, several_paths: bool) -> str:
    view = Element("View")
    SubElement(view, "Text", name="text", value="$text")
    control = SubElement(view, "Taxonomy", name="labels", toName="text", showFullPath="true")
    control.set("pathSeparator", _path_separator(taxonomy))
    if not several_paths:
        control.set("maxUsages", "1")
    tags: dict[LabelPath, Element] = {(): control}
    for path in taxonomy:
        tags[path] = SubElement(tags[path[:-1]], "Choice", value=_spelled(path[-1]))
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode") + "\n"


def _setting(tag: Element, name: str) -> str:
    """Label Studio takes an attribute's name in any case."""
    return next((value for key, value in tag.items() if key.lower() == name.lower()), "")


def _stored(choice: Element) -> str:
    return choice.get("alias") or choice.get("value", "")


def _by_name(choices: Iterable[Element]) -> dict[str, Element]:
    return {name: choice for choice in choices for name in (choice.get("alias"), choice.get("value")) if name}


def _first(choices: Mapping[str, Element], *names: str | None) -> Element | None:
    return next((choices[name] for name in names if name and name in choices), None)


class Control:
    """A Taxonomy or Choices tag, with the Text tag that it labels."""

    def __init__(self, tag: Element, text: Element) -> None:
        self._tag, self.text_name = tag, text.get("name", "")
        self.source = TextSource(text.get("value", ""))
        self._nested = tag.tag == "Taxonomy"
        self._children = {parent: _by_name(parent.findall("Choice")) for parent in tag.iter()}
        self._anywhere = _by_name(tag.iter("Choice"))
        single = not self._nested and _setting(tag, "choice") != "multiple"
        most = _setting(tag, "maxUsages")
        self._most = 1 if single else int(most) if re.fullmatch("[0-9]{1,9}", most) else None

    def item(self, paths: Iterable[ScoredPath]) -> dict[str, Any] | None:
        """Only what the XML offers, since a prediction that it lacks would lose the whole batch."""
        places = (self._place(entry.path, entry.codes) for entry in paths)
        if not (found := deepest(filter(None, places))[: self._most]):
            return None
        kind = self._tag.tag.lower()
        value = [list(place) if self._nested else place[0] for place in found]
        names = {"from_name": self._tag.get("name"), "to_name": self.text_name}
        return names | {"type": kind, "value": {kind: value}}

    def knows_any(self, taxonomy: Taxonomy) -> bool:
        return any(self._place(path, [*map(taxonomy.codes.get, lineage(path))]) for path in taxonomy)

    def _place(self, path: LabelPath, codes: Sequence[str | None]) -> tuple[str, ...]:
        """The deepest part of the path that the tag offers, as Label Studio stores it."""
        steps = list(zip_longest(map(_spelled, path), codes))
        if not self._nested:
            for label, (name, code) in reversed(list(zip(lineage(path), steps, strict=True))):
                if (choice := _first(self._anywhere, _spelled(" > ".join(label)), name, code)) is not None:
                    return (_stored(choice),)
            return ()
        if not self._anywhere:  # its choices come from the task or from an address
            return path
        place, parent = [], self._tag
        for name, code in steps:
            if (choice := _first(self._children[parent], name, code)) is None:
                break
            place.append(_stored(parent := choice))
        return () if self._children[parent] and _setting(self._tag, "leafsOnly") == "true" else tuple(place)


def controls(xml: str, taxonomy: Taxonomy) -> list[Control]:
    """Those that offer any of the tree's labels for a whole text."""
    if "<!DOCTYPE" in xml:
        raise UserError(f"The labelling XML cannot have a DOCTYPE. {_REMEDY}")
    limits.enforce("The labelling XML", xml.count("<"), _MOST_TAGS, "tags", _REMEDY)
    try:
        view = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"The labelling XML cannot be read ({error}). {_REMEDY}") from error
    texts = {
        tag.get("name"): tag
        for tag in view.iter()
        if tag.tag in ("Text", "HyperText") and _setting(tag, "valueType") != "url"  # nothing is fetched
    }
    tags = [tag for tag in view.iter() if tag.tag in ("Taxonomy", "Choices")]
    limits.enforce("The labelling XML", len(tags), _MOST_CONTROLS, "Taxonomy and Choices tags", _REMEDY)
    inside = sum(len(list(tag.iter())) for tag in tags)  # one control may stand within another
    limits.enforce("The labelling XML", inside, _MOST_TAGS, "choices", _REMEDY)
    found = [
        Control(tag, texts[target])
        for tag in tags
        if (target := _setting(tag, "toName")) in texts and _setting(tag, "perRegion") != "true"
    ]
    if not (found := [control for control in found if control.knows_any(taxonomy)]):
        raise UserError(
            "The labelling XML has no Taxonomy or Choices tag that offers this run's labels for a Text tag "
            f"whose text is in the task. {_REMEDY}"
        )
    return [control for control in found if control.text_name == found[0].text_name]
