from tests.ui.reading import plain

TICKETS = "summary,description,label\n" + "".join(
    f"short note {n},a longer story {n},{n % 2}\n" for n in range(12)
)
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<urn:a> a s:Concept ; s:prefLabel "Boats"@en, "Boote"@de .
<urn:b> a s:Concept ; s:prefLabel "Sails"@en, "Segel"@de ; s:broader <urn:a> .
<urn:c> a s:Concept ; s:prefLabel "Oars"@en, "Ruder"@de ; s:broader <urn:a> .
"""


def test_a_doubt_is_a_question_whose_answer_goes_into_the_command(visit):
    app = visit("train")
    app.file_uploader(key="upload_data").set_value(("a.csv", TICKETS.encode(), "text/csv")).run()
    assert "Which column is the text?" in plain(app.markdown)
    assert "Which column" not in plain(app.warning)
    assert [code.value.splitlines()[0] for code in app.code[:2]] == ["a longer story 0", "short note 0"]
    app.button(key="answer_0_1").click().run()
    assert "Which column" not in plain(app.markdown) and "--text-column=summary" in app.code[0].value


def test_a_taxonomy_alone_is_previewed_in_the_language_chosen(visit):
    app = visit("train")
    app.file_uploader(key="upload_taxonomy").set_value(("a.ttl", SKOS.encode(), "text/turtle")).run()
    assert "Which language" in plain(app.markdown)
    app.selectbox(key="form_language").set_value("de").run()
    assert [name.strip() for name in app.dataframe[0].value["Label"]] == ["Boote", "Ruder", "Segel"]
