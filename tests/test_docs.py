from docs import generate


def test_the_references_tables_are_those_that_the_code_declares():
    page = generate.REFERENCE.read_text(encoding="utf-8")
    assert all(table in page for table in generate.tables().values()), "run python docs/generate.py"
