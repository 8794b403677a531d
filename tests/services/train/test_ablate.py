import shutil

import pytest

from htc_core import Settings, UserError, load
from htc_core.domain.errors import Stopped
from htc_core.domain.progress import SILENT, Listener
from htc_core.evaluation.ablations import Spread, summarise, variants
from htc_core.jobs.status import Score
from htc_core.runs.run import Run
from htc_core.services.train.ablate import AblateRequest, ablate


def test_only_ablations_that_would_change_the_model_are_offered(run):
    assert set(variants(Settings(preset="quick", graph_encoder="gcn"), run.manifest.data)) == {
        "no-graph",
        "ancestors",
        "gat",
        "no-name",
        "no-spelling",
        "no-vote",
        "flat",
    }
    assert {"no-vote", "paper-generator"}.isdisjoint(variants(Settings(preset="paper"), run.manifest.data))


def test_ablations_stop_go_on_reuse_runs_and_are_summed_up(ablated, workspace, monkeypatch):
    monkeypatch.setattr("htc_core.training.generator_training.generator_steps", lambda _: 20)
    base = Run(shutil.copytree(ablated(None).folder, workspace.home / "base"))

    class StopInTheThird(Listener):
        def report(self, activity, share, seconds_left=None):
            if activity.startswith("Run 3 of 4"):
                raise Stopped

    request = AblateRequest(ablations=("flat",), seeds=2)

    with pytest.raises(Stopped):
        ablate(base, request, StopInTheThird())
    assert workspace.find("base-full-1").job.status().state == "interrupted"
    assert load(base.folder).ablate(["flat"], seeds=2) == summarise(base, workspace)
    assert sorted(run.name for run in workspace.runs()) == [
        "base",
        "base-flat-0",
        "base-flat-1",
        "base-full-1",
    ]
    assert all(run.documents("test") == base.documents("test") for run in workspace.runs())

    for name, score in (("base-flat-0", 0.5), ("base-flat-1", 0.7)):
        run = workspace.find(name)
        run.job.write_status(
            run.job.status().model_copy(update={"held_out": Score(micro_f1=score, macro_f1=0.1)})
        )
    full, flat = summarise(base, workspace)
    assert (full.name, full.seeds, flat.name) == ("As this run", [0, 1], "A plain flat classifier")
    assert flat.micro_f1 == pytest.approx(Spread(0.6, 0.02**0.5)) and str(flat.micro_f1) == "60.0 ± 14.1"
    with pytest.raises(UserError, match="'nothing' is no ablation"):
        ablate(base, AblateRequest(ablations=("nothing",)), SILENT)
