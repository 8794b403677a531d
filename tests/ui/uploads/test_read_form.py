import pytest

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


def test_a_doubt_with_one_answer_speaks_of_no_other_way(visit):
    app = visit("train")
    content = "text,label\ncrème brûlée,dessert\nthé à la menthe,boisson\n".encode("cp1252")
    app.file_uploader(key="upload_data").set_value(("a.csv", content, "text/csv")).run()
    assert "a.csv is read like this, as the file is not UTF-8" in plain(app.caption)


@pytest.mark.parametrize("page", ["train", "teach"])
def test_a_taxonomys_columns_are_chosen_beside_its_tree(visit, page):
    def tree():
        return next(shown.proto.body for shown in app.get("html") if "margin-left" in shown.proto.body)

    app = visit(page)
    content = "Kode;Navn;Name (de)\n1;Både;<i>Boote\n11;Master;Masten\n12;Sejl;Segel\n".encode()
    app.file_uploader(key="upload_taxonomy").set_value(("a.csv", content, "text/csv")).run()
    assert app.selectbox(key="form_taxonomy_code_column").value == "Kode" and "&lt;i&gt;Boote" in tree()
    app.selectbox(key="form_taxonomy_name_column").set_value("Navn").run()
    assert "<b>11</b> Master" in tree() and "3 labels on 2 levels" in plain(app.caption)
    app.selectbox(key="form_taxonomy_code_column").set_value("").run()
    assert "3 labels on 1 level" in plain(app.caption)
    app.button(key="reset_taxonomy").click().run()
    assert "<b>11</b> Masten" in tree()
