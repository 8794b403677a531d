import functools
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"  # the models are tiny, and several tests run at once
TESTS = Path(__file__).parent
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(TESTS.parent), str(TESTS / "startup"), os.environ.get("PYTHONPATH")])
)
for name in ("HTC_PASSWORD", "HTC_READ_ONLY", "HTC_ALLOWED_EMAILS"):
    os.environ.pop(name, None)

import htc_core  # noqa: E402
from htc_core import cli  # noqa: E402
from htc_core.domain.resources import APP_FOLDER  # noqa: E402
from htc_core.domain.settings import ABLATIONS  # noqa: E402
from htc_core.runs.run import Run  # noqa: E402
from htc_core.runs.workspace import Workspace  # noqa: E402
from tests import deep_tree, support  # noqa: E402
from tests.startup import sitecustomize  # noqa: E402, F401

try:
    from hypothesis import settings
except ImportError:  # the GPU tests run without it
    pass
else:
    settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
    settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Bytes never name a test: packed files hold the time, and every worker must find the same names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def _never_the_real_workspace(tmp_path_factory):
    os.environ["HTC_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def _own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script in its place, which a later test's workers would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HTC_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return Workspace()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(support.build_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture(scope="session")
def trained(encoder, tmp_path_factory):
    """The standard preset, on the planted corpus. Tests must not change its folder."""
    settings = htc_core.Settings(encoder=encoder, epochs=2, device="cpu")
    data = support.dataset(support.planted_documents(400))
    return htc_core.train(data, settings, out=tmp_path_factory.mktemp("runs") / "planted")


@pytest.fixture(scope="session")
def paper_trained(encoder, tmp_path_factory):
    settings = htc_core.Settings(preset="paper", encoder=encoder, epochs=1, device="cpu")
    data = support.dataset(support.planted_documents(60))
    return htc_core.train(data, settings, out=tmp_path_factory.mktemp("runs") / "paper")


@pytest.fixture(scope="session")
def ablated(encoder, tmp_path_factory):
    """A small standard run for an ablation's name; for None, the full model."""

    @functools.cache
    def train(name):
        changes = ABLATIONS[name][1] if name else {}
        settings = htc_core.Settings(encoder=encoder, epochs=1, device="cpu", **changes)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("htc_core.training.generator_training.generator_steps", lambda _: 60)
            data = support.dataset(support.planted_documents(90))
            return Run(htc_core.train(data, settings, out=tmp_path_factory.mktemp("runs") / "run").folder)

    return train


@pytest.fixture
def run(trained, workspace):
    """A copy of the trained run, in a workspace of the test's own."""
    return Run(shutil.copytree(trained.folder, workspace.home / "planted"))


@pytest.fixture(scope="session")
def deep_trained(encoder, tmp_path_factory):
    """The quick preset on a deep tree with long names. Its first held-out document is a mistake."""
    settings = htc_core.Settings(preset="quick", encoder=encoder, device="cpu")
    test = deep_tree.dataset([deep_tree.MISTAKE, *deep_tree.documents(40, seed=1)])
    out = tmp_path_factory.mktemp("runs") / "occupations"
    return htc_core.train(deep_tree.dataset(deep_tree.documents(200)), settings, test=test, out=out)


@pytest.fixture
def deep_run(deep_trained, workspace):
    """A copy of it, in a workspace of the test's own."""
    return Run(shutil.copytree(deep_trained.folder, workspace.home / "occupations"))


@pytest.fixture(scope="session")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, APP_FOLDER]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def data_file(tmp_path):
    return support.write_jsonl(tmp_path / "planted.jsonl", support.planted_documents(120))


@pytest.fixture
def call(monkeypatch, capsys):
    """The command in this process: its exit status, standard output and standard error."""

    def go(*arguments):
        monkeypatch.setattr(sys, "argv", ["htc", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            cli.main()
        return end.value.code, *capsys.readouterr()

    return go


@pytest.fixture
def quick(encoder, monkeypatch):
    """Settings that train in a second or two, for tests of what surrounds training."""
    monkeypatch.setattr("htc_core.training.generator_training.generator_steps", lambda _: 30)
    return htc_core.Settings(preset="quick", encoder=encoder, device="cpu")


@pytest.fixture
def tickets(workspace, encoder, tmp_path):
    """A collection of the planted tree, with codes. Its texts are `planted_documents(60)`, unlabelled."""
    codes = {path: f"0{number}" for number, path in enumerate(support.PLANTED)}
    collection = htc_core.Collection.create("tickets", htc_core.Taxonomy(codes, codes=codes), encoder=encoder)
    pile = [htc_core.Document(document.text) for document in support.planted_documents(60)]
    collection.add(support.write_jsonl(tmp_path / "pile.jsonl", pile))
    return collection
