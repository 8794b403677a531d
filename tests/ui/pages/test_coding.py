import re

import pytest

import htc_core
from htc_core.runs.run import Run
from htc_core.services import background
from htc_core.services.inspect.classify import Answering, ClassifyRequest
from tests.support import dataset, planted_documents, write_jsonl
from tests.ui.reading import columns, html, plain, words

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_classify_and_document_show_the_index_and_the_trade(visit, quick, tmp_path):
    (index := tmp_path / "index.csv").write_text("phrase,label\nThe *walrus*,Account\n")
    model = htc_core.train(dataset(planted_documents(240)), quick, index=index)
    run, texts = Run(model.folder), [htc_core.Document("the WALRUS"), *planted_documents(20, seed=9)]
    request = ClassifyRequest(source=write_jsonl(tmp_path / "in.jsonl", texts), answering=Answering(top=5))
    (task := background.task_for(run, request)).folder.mkdir(parents=True)
    task.write_record(task.folder / "task.json", task.order)
    background.carry_out(task)

    app = visit("classify", run=run.name, task=task.key, precision="overall-0.8", depth="leaf")
    found = model.predict([d.text for d in texts], overall_precision=0.8, min_depth="leaf")
    shown = columns(app)
    assert ["needs review" in cell for cell in shown["Predicted"]] == [one.needs_review for one in found]
    assert (shown["Predicted"][0], shown["Keywords"][0]) == ("Account", "Index: The *walrus*")
    (measured,) = model.evaluate(precisions=[0.8], min_depth="leaf").at_overall_precision
    said = re.search(r"codes \*\*(.*?)\*\* automatically, and \*\*(.*?)\*\*", plain(app.markdown))
    assert said.groups() == (f"{1 - measured.needs_review:.0%}", f"{measured.precision:.1%}")

    assert "its entry “The *walrus*” gives Account" in words(
        html(visit(run=run.name, task=task.key, doc="1"))
    )


def test_teach_fills_the_file_with_its_own_model(visit, tickets):
    tickets.label([{"id": 1, "labels": ["Refund"]}])
    app = visit("teach", panel="code-the-file")
    app.button(key="fill").click().run()
    assert [metric.value for metric in app.metric] == ["1", "0", "59", "0"]
