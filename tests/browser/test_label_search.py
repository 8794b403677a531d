"""The logic of assets/label_search.js, with no server."""

import pytest

from htc_core.domain.resources import ASSETS

pytestmark = pytest.mark.browser

ROWS = [
    [0, -1, "Clerks", "4", "", ""],
    [1, 0, "Enquiry clerks", "4225", "They answer questions on software", ""],
    [2, -1, "Professionals", "2", "", ""],
    [3, 2, "Software developers", "2512", "", "programmer"],
    [4, 2, "ICT professionals", "25", "", ""],
    [5, -1, "Céréales", "01.1", "", ""],
]
FOUND = {
    "25": [4, 3],
    "011": [5],
    "developers SOFT": [3],
    "software": [3, 1],
    "25 soft": [3],
    "programmer": [3],
    "professionals": [2, 4, 3],
    "cereales": [5],
    "2512 Software developers (Professionals)": [3],
    "zzz": [],
}


def test_an_exact_code_comes_first_and_then_words_in_any_order(browser):
    source, page = (ASSETS / "label_search.js").read_text(encoding="utf-8"), browser.new_page()
    script = f"([rows, queries]) => {{ {source}; return queries.map((q) => new Labels(rows).search(q)) }}"
    assert dict(zip(FOUND, page.evaluate(script, [ROWS, list(FOUND)]), strict=True)) == FOUND
    page.close()
