from htc_core.ui.pages.train import curves
from tests.ui.reading import captions, plain


def test_the_warm_start_gets_a_narrow_axis_however_many_steps_it_has():
    points = [{"phase": "generator", "step": step, "keyword_loss": 1} for step in range(1, 901)]
    points += [{"phase": "joint", "step": step, "keyword_loss": 1, "text_loss": 2} for step in range(1, 101)]
    figure = curves.by_step(points, curves.LOSSES)
    assert [(trace.name, trace.xaxis, trace.x[-1]) for trace in figure.data] == [
        ("Text", "x", 100),
        ("Keywords", "x", 100),
        ("Keywords", "x2", 900),
    ]
    assert figure.layout.xaxis2.domain[1] < 0.25


def test_the_page_says_which_epoch_was_kept(run, visit):
    epoch = run.model_card().epoch
    kept = f"**epoch {epoch}**" if epoch else "**the warm start**"
    assert f"kept the model of {kept}" in plain(visit("train", job=run.name).markdown)


def test_a_warm_start_alone_has_no_contrastive_term_and_no_curve_of_scores(run, visit, monkeypatch):
    points = [{"phase": "generator", "step": 1, "epoch": 0, "keyword_loss": 1, "dev_micro_f1": 0.5}]
    monkeypatch.setattr(type(run.job), "metrics", lambda _: points)
    said = captions(visit("train", job=run.name))
    assert "scored once" in said and "contrastive" not in said
