import socket

import pytest
import rdflib

from htc_core import ReadOptions, UserError, read_dataset
from tests.files.saving import cells, labels
from tests.support import read_taxonomy

TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://x.test/> .
:a a skos:Concept ; skos:prefLabel "Boote"@de, "Boats"@en-GB ; skos:narrower :c .
:b a skos:Concept ; skos:prefLabel "Sport"@de, "Sports"@en-GB ; skos:broader <http://elsewhere.test/top> .
:c a skos:Concept ; skos:prefLabel "Segeln"@de, "Sailing"@en-GB ; skos:broader :b ; skos:notation "7.10" ;
    skos:altLabel "Yachting"@en-GB, "Segelsport"@de ; skos:definition "Going by wind"@en-GB .
:old a skos:Concept ; skos:prefLabel "Old"@en-GB ; <http://www.w3.org/2002/07/owl#deprecated> true .
:group a skos:Collection ; skos:prefLabel "Wet things"@en-GB ; skos:member :a .
"""
SAILING = [("Boats", "Sailing"), ("Sports", "Sailing")]
ENGLISH = ReadOptions(language="en", strict=True)


@pytest.mark.parametrize("form", ["turtle", "xml", "pretty-xml", "nt"])
def test_each_syntax_gives_names_synonyms_definitions_and_one_code(save, form):
    file = save(rdflib.Graph().parse(data=TURTLE).serialize(format=form), "vocabulary")
    tree = read_taxonomy(file, ENGLISH)[0]
    assert (
        tree.paths == (("Boats",), SAILING[0], ("Sports",), SAILING[1]) and tree.twins(SAILING[0]) == SAILING
    )
    facts = [kind[SAILING[1]] for kind in (tree.codes, tree.synonyms, tree.descriptions)]
    assert (facts, tree.codes[("Boats",)]) == (["7.10", ("Yachting",), "Going by wind"], "http://x.test/a")


def test_the_language_is_a_doubt_until_it_is_chosen(save):
    file = save(TURTLE, "a.ttl")
    tree, warnings = read_taxonomy(file)
    assert SAILING[0] in tree and "ReadOptions(language='de')" in warnings[0]
    assert read_taxonomy(file, ReadOptions(language="de"))[0].synonyms["Boote", "Segeln"] == ("Segelsport",)
    with pytest.raises(UserError, match=r"no names in 'fr'\. Choose from de, en-gb"):
        read_taxonomy(file, ReadOptions(language="fr"))


def test_a_concept_is_found_by_notation_address_name_or_synonym(save):
    file = save(cells("7.10", "http://x.test/c", "<http://x.test/c>", "sailing", "Yachting"))
    assert labels(read_dataset(file, save(TURTLE, "a.ttl"), ENGLISH)) == [SAILING] * 5


def test_parsing_fetches_nothing(save, monkeypatch):
    tried, other = [], save("other words", "other.txt").as_uri()
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: tried.append(address))
    xml = f"""<?xml version="1.0"?>
    <!DOCTYPE r SYSTEM "http://127.0.0.1:1/dtd" [<!ENTITY other SYSTEM "{other}">]>
    <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
    <s:Concept r:about="http://127.0.0.1:1/a"><s:prefLabel>Boats&other;</s:prefLabel></s:Concept></r:RDF>"""
    assert (read_taxonomy(save(xml, "a.rdf"))[0].paths, tried) == ((("Boats",),), [])


def test_broken_turtle_is_refused(save):
    with pytest.raises(UserError, match=r"a\.ttl is not valid Turtle"):
        read_taxonomy(save(TURTLE[:150], "a.ttl"))
