"""Each upload's sample is downloaded, and given back to that upload."""

import pytest

from htc_core import Collection
from htc_core.ui.uploads import file_kinds
from tests.ui.reading import captions, plain

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def give_samples(monkeypatch, tmp_path):
    kinds, describe = {}, file_kinds.describe

    def remember(kind, key, use=None):
        kinds[key] = kind
        describe(kind, key, use)

    monkeypatch.setattr(file_kinds, "describe", remember)

    def give(app, *names):
        for name in names:
            assert len(app.file_uploader) == sum("sample_" in b.proto.id for b in app.get("download_button"))
            assert kinds[name].formats in captions(app)
            kinds[name].write(sample := tmp_path / kinds[name].sample)
            uploader = app.file_uploader(key="import_0" if name == "run" else f"upload_{name}")
            uploader.set_value((sample.name, sample.read_bytes(), "application/octet-stream")).run()
            assert not app.exception and plain(app.error) == ""
        return app

    return give


def test_on_train(visit, give_samples, encoder):
    app = visit("train")
    app.selectbox(key="form_encoder").set_value("other").run()
    app.text_input(key="form_other_encoder").set_value(encoder).run()
    give_samples(app, "data")
    app.multiselect(key="form_text_columns").set_value(["text", "channel"]).run()  # which no sample has
    give_samples(app, "taxonomy", "pool", "index", "dev", "test")
    assert "227 train, 12 dev, 12 test" in plain(app.markdown) and "12 phrases" in captions(app)
    app.multiselect(key="form_text_columns").set_value(["text"]).run()
    give_samples(app, "unlabelled")
    assert "Pre-training comes first" in captions(app) and app.button(key="start")


def test_on_the_pages_of_a_run(visit, give_samples, deep_run, workspace):
    for page, button in (("evaluate", "Score 12 rows"), ("classify", "Classify 273 rows")):
        app = give_samples(visit(page, task="new"), "data")
        assert app.button(key="start_file").label == button and not app.warning
    give_samples(visit("train", job=deep_run.name), "run")
    assert [run.has_results for run in workspace.runs()] == [True, True]


def test_for_a_new_collection(visit, give_samples):
    app = give_samples(visit("teach"), "taxonomy", "data")
    assert "273 texts, 0 labelled" in captions(app) and not app.warning
    assert app.button(key="create").label == "Start labelling"
    app = give_samples(visit("teach", source="texts"), "data")
    assert app.button(key="create").label == "Propose labels"
    app = give_samples(visit("teach", source="copy", panel="files"), "copy")
    app.button(key="create").click().run()
    assert (len(Collection("inbox").rows()), len(Collection("inbox").taxonomy)) == (273, 20)


def test_in_a_collection(visit, give_samples, tickets):
    app = give_samples(visit("teach", panel="code-the-file"), "index")
    assert "has 4 phrases" in captions(app.button(key="take_index").click().run()) and not app.warning
    give_samples(app, "sheet").button(key="take_sheet").click().run()
    assert app.success and not app.error
    app = give_samples(visit("teach", panel="tree"), "taxonomy", "correspondence")
    assert plain(app.success) == "This file changes nothing in the tree." and not app.warning
    give_samples(visit("teach", panel="files"), "data").button(key="add_texts").click().run()
    assert len(tickets.rows()) == 60 + 273
