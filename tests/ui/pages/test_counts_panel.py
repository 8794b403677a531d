import pandas as pd
import pytest

from tests.support import planted_documents
from tests.ui.reading import captions, html, plain, words

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_guess_leads_to_the_random_queue(visit, tickets):
    app = visit("teach", panel="counts")
    assert "the model's guess" in plain(app.warning) and "htc-guess" in html(app)
    app.button(key="label_random").click().run()
    assert (app.query_params["panel"], app.query_params["queue"]) == ("label", "random")


def test_a_split_asks_how_to_read_its_dates_and_lists_a_groups_texts(visit, tickets):
    more = planted_documents(12, seed=3)
    tickets.add(
        pd.DataFrame({"text": [d.text for d in more], "day": ["03/04/2024", "03/09/2024"] * 6}), labels=False
    )
    tickets.label({"id": row["id"], "labels": ["Account"]} for row in tickets.rows())
    assert "“Dates begin with”" in plain(visit("teach", panel="counts", by="day").error)

    app = visit("teach", panel="counts", by="day", date_order="day-first", group="2024-09")
    assert "these counts are exact" in plain(app.markdown)
    assert "6 texts in 2024-09 with this answer." in captions(app)
    assert [d.text in words(html(app)) for d in more] == [False, True] * 6
