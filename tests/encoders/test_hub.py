"""The Hub's answers, from a mock that takes the place of the network."""

import shutil
from hashlib import sha1
from pathlib import Path

import httpx2
import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

from htc_core import Settings
from htc_core.domain.errors import EncoderError
from htc_core.encoders.encoder import load_encoder
from tests.support import as_sentence_transformer

SETTINGS = Settings(encoder="some/model")


def refusal(status, code=None):
    return lambda _: httpx2.Response(status, headers={"X-Error-Code": code} if code else {})


def unreachable(_):
    raise httpx2.ConnectError("Name or service not known")


def serving(folder):
    def answer(request):
        file = Path(folder, request.url.path.partition("/resolve/")[2].partition("/")[2])
        headers = {"X-Repo-Commit": "a" * 40}
        if not file.is_file():
            return httpx2.Response(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        content = file.read_bytes()
        return httpx2.Response(200, headers=headers | {"ETag": sha1(content).hexdigest()}, content=content)

    return answer


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_http.time, "sleep", lambda _: None)
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "1")

    def install(answer):
        client = httpx2.Client(transport=httpx2.MockTransport(answer))
        monkeypatch.setattr(_http, "_GLOBAL_CLIENT_FACTORY", lambda: client)
        monkeypatch.setattr(_http, "_GLOBAL_CLIENT", client)
        client.close = lambda: None  # a retry closes it

    return install


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (refusal(401), "no public model of that name.*Check the name"),
        (refusal(404, "RepoNotFound"), "no public model of that name"),
        (refusal(404), "no public model of that name"),
        (refusal(401, "GatedRepo"), "gated. Accept its terms at https://huggingface.co/some/model"),
        (refusal(403), r"access was refused \(HTTP 403\). Check your token"),
        (refusal(429), "rate limit. Wait a few minutes"),
        (refusal(503), r"its server failed \(HTTP 503\). Try again later"),
        (unreachable, "no connection. Check the network"),
    ],
)
def test_each_failure_has_its_own_remedy(hub, answer, words):
    hub(answer)
    with pytest.raises(EncoderError, match=f"'some/model' could not be fetched.*{words}.*local folder"):
        load_encoder(SETTINGS)


def test_offline_mode_is_named():
    with pytest.raises(EncoderError, match=r"could not be fetched.*HF_HUB_OFFLINE is set.*local folder"):
        load_encoder(SETTINGS)


def test_a_mistyped_folder_is_not_blamed_on_the_network(tmp_path):
    with pytest.raises(EncoderError, match="no such folder here"):
        load_encoder(Settings(encoder=str(tmp_path / "absent")))


@pytest.mark.parametrize("first_refused", ["modules.json", "tokenizer_config.json", "model.safetensors"])
def test_a_rate_limit_half_way_is_not_taken_for_a_missing_file(hub, encoder, first_refused):
    asked = set()

    def answer(request):
        asked.add(Path(request.url.path).name)
        return (refusal(429) if first_refused in asked else serving(encoder))(request)

    hub(answer)
    with pytest.raises(EncoderError, match="rate limit"):
        load_encoder(SETTINGS)


def test_pooling_that_cannot_be_fetched_is_not_guessed(hub, encoder):
    hub(lambda request: (unreachable if "modules" in request.url.path else serving(encoder))(request))
    with pytest.raises(EncoderError, match="no connection"):
        load_encoder(SETTINGS)


def test_a_mirror_need_not_say_what_is_missing(hub, encoder):
    def answer(request):
        response = serving(encoder)(request)
        return response if response.is_success else httpx2.Response(404)

    hub(answer)
    assert load_encoder(SETTINGS).pooling.modes == ("mean",)


def test_a_model_without_weights_is_not_blamed_on_the_hub(hub, encoder, tmp_path):
    hub(serving(shutil.copytree(encoder, tmp_path / "model", ignore=shutil.ignore_patterns("model.*"))))
    with pytest.raises(EncoderError, match="The model some/model does not hold a readable encoder"):
        load_encoder(SETTINGS)


@pytest.mark.parametrize("later", [unreachable, refusal(429)])
@pytest.mark.parametrize("mode", ["cls", "mean"])
def test_a_downloaded_encoder_opens_with_its_pooling_when_the_hub_fails(hub, encoder, tmp_path, mode, later):
    hub(serving(as_sentence_transformer(encoder, tmp_path, pooling_mode=mode) if mode == "cls" else encoder))
    assert load_encoder(SETTINGS).pooling.modes == (mode,)
    hub(later)
    assert load_encoder(SETTINGS).pooling.modes == (mode,)
