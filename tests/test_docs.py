import pytest

from docs import generate


@pytest.mark.parametrize("name", generate.PAGES)
def test_a_generated_page_says_what_the_code_declares(name):
    page = (generate.DOCS / name).read_text(encoding="utf-8")
    assert page == generate.PAGES[name](), "run python docs/generate.py"
