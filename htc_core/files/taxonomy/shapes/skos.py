"""SKOS, in Turtle or RDF/XML. Only the file's own bytes are parsed: nothing is fetched."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from htc_core.domain.errors import UserError, clipped, first_line, some
from htc_core.domain.process_settings import among_threads
from htc_core.files.choices import Grade
from htc_core.files.taxonomy.entries import Graph, LabelEntry, ParsedTree, ShapeFit
from htc_core.files.taxonomy.file import TaxonomyFile, clean

WORDS = "SKOS"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|[\w:]+[\s>])")
_MOST_LANGUAGES = 200
_BASE = "urn:taxonomy:"
Statements = dict[str, dict[str, list[Any]]]  # each property's values, by subject


def fit(source: TaxonomyFile) -> ShapeFit | None:
    return ShapeFit(Grade.PROVEN, "it is RDF") if source.is_rdf else None


def read(source: TaxonomyFile) -> ParsedTree:
    said = _parse(source)
    typed = {key for key, kinds in said.get(_TYPE, {}).items() if f"{_SKOS}Concept" in map(str, kinds)}
    broader = {key: set(map(str, above)) for key, above in said.get(f"{_SKOS}broader", {}).items()}
    for key, below in said.get(f"{_SKOS}narrower", {}).items():
        for child in below:
            broader.setdefault(str(child), set()).add(key)
    names = _texts(said, "prefLabel")
    linked = set(broader).union(*broader.values()) & names.keys()
    gone = {
        key for key, values in said.get(_DEPRECATED, {}).items() if str(values[0]).lower() in ("true", "1")
    }
    if not (concepts := (typed | linked) - gone):
        raise UserError(f"{source.name} has no SKOS concepts. Export the taxonomy as SKOS, or as a table.")
    tagged = [{_tag(name): str(name) for name in names.get(key, ())} for key in sorted(concepts)]
    tags = sorted({tag for by_tag in tagged for tag in by_tag if tag})[:_MOST_LANGUAGES]
    spoken = {tag: [by_tag.get(tag, "") for by_tag in tagged] for tag in tags}
    language = source.choose_language(spoken) if tags else None
    synonyms, definitions, notes = (_texts(said, name) for name in ("altLabel", "definition", "scopeNote"))
    graph, foreign = Graph(source.name), []
    for key in sorted(concepts):
        if not (called := _in(names.get(key, []), language)):
            called = [_any_name(key, names.get(key, []))]
            foreign.append(repr(called[0]))
        notation = said.get(f"{_SKOS}notation", {}).get(key, [key])
        description = _in(definitions.get(key, []), language) or _in(notes.get(key, []), language)
        others = tuple(called[1:] + _in(synonyms.get(key, []), language))
        entry = LabelEntry(0, called[0], min(map(str, notation)), " ".join(description), others, key)
        graph.add(entry, sorted(broader.get(key, set()) & concepts))
    taxonomy, notices = graph.unfold()
    if foreign:
        notices.append(
            f"{source.name}: some concepts have no name in {language!r}, and keep another: {some(foreign)}."
        )
    return ParsedTree(taxonomy, notices)


def _parse(source: TaxonomyFile) -> Statements:
    import rdflib

    said: Statements = {}

    class Collector(rdflib.Graph):
        """Keeps what is needed, as a whole graph takes many times the file's size."""

        def add(self, triple: Any) -> Any:
            subject, predicate, value = triple
            if str(predicate).startswith((_SKOS, _SKOS_XL, _TYPE, _DEPRECATED)):
                said.setdefault(str(predicate), {}).setdefault(str(subject), []).append(value)
            return self

    content = source.file.part()
    kind, words = ("xml", "RDF/XML") if _XML.match(content) else ("turtle", "Turtle")
    try:
        with _quiet_rdflib():
            data = content if kind == "xml" else "".join(source.file.lines())
            Collector().parse(data=data, format=kind, publicID=_BASE)
    except (MemoryError, UserError):
        raise
    except Exception as error:  # its parsers raise all kinds
        raise UserError(
            f"{source.name} is not valid {words} ({clipped(first_line(error))}). Export it again as SKOS."
        ) from None
    return said


def _texts(said: Statements, name: str) -> dict[str, list[Any]]:
    """A property's literals, with those that SKOS-XL keeps one step away."""
    from rdflib import Literal

    forms = said.get(f"{_SKOS_XL}literalForm", {})
    found = {
        key: [v for v in values if isinstance(v, Literal)]
        for key, values in said.get(_SKOS + name, {}).items()
    }
    for key, labels in said.get(_SKOS_XL + name, {}).items():
        found.setdefault(key, []).extend(form for label in labels for form in forms.get(str(label), ()))
    return found


def _tag(literal: Any) -> str:
    return (getattr(literal, "language", None) or "").lower()


def _in(literals: list[Any], language: str | None) -> list[str]:
    """Those in the language, or else in one of its regional forms, or else with no language."""
    wanted = language or ""
    for suits in (wanted.__eq__, lambda tag: tag.split("-")[0] == wanted.split("-")[0], "".__eq__):
        if found := sorted(
            {text for one in literals if suits(_tag(one)) and (text := " ".join(clean(str(one)).split()))}
        ):
            return found
    return []


def _any_name(key: str, literals: list[Any]) -> str:
    found = _in(literals, "en") or sorted(filter(None, (clean(str(one)) for one in literals)))
    return found[0] if found else re.split("[/#:]", key.rstrip("/"))[-1]


@among_threads
def _quiet_rdflib() -> Iterator[None]:
    """It logs each odd date, with a traceback."""
    before = (logger := logging.getLogger("rdflib")).level
    logger.setLevel(logging.ERROR)
    yield
    logger.setLevel(before)
