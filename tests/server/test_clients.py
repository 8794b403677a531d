"""Annif's and Hugging Face's own clients, always with this machine's address."""

import math

import pytest
from annif_client import AnnifClient
from huggingface_hub import InferenceClient, constants
from huggingface_hub.errors import HfHubHTTPError

TEXT = "the apricot was there"


@pytest.fixture
def annif(server):
    return AnnifClient(api_base=f"{server.url}/v1/")


@pytest.fixture
def hugging_face(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)  # which refuses even this machine
    return lambda run="planted": InferenceClient(model=f"{server.url}/models/{run}", token="unused")


def candidates(server, text, top):
    return server.predict(text, top=top).json()["results"][0]["candidates"]


def test_annif_lists_each_run_as_a_project(annif):
    assert annif.api_info["title"] == "HTC Lens" and annif.api_info["version"]
    (project,) = annif.projects
    assert project == annif.get_project("planted")
    assert (project["project_id"], project["name"], project["language"]) == ("planted", "planted", "en")
    assert project["backend"] == {"backend_id": "htc-lens"}
    with pytest.raises(ValueError, match="no run 'absent'"):
        annif.suggest("absent", TEXT)


def test_annif_suggests_the_candidates(annif, server):
    results, expected = annif.suggest("planted", TEXT), candidates(server, TEXT, 10)
    assert [(r["label"], r["score"]) for r in results] == [
        (c["path"][-1], c["probability"]) for c in expected
    ]
    assert {(result["uri"], result["notation"]) for result in results} == {
        ("http://example.org/refund", "01.1"),
        ("http://example.org/account", None),
        ("urn:htc-lens:Billing/Other", None),
        ("urn:htc-lens:Shipping/Other", None),
        ("urn:htc-lens:Shipping/Late", None),
        ("urn:htc-lens:Shipping/Late/Customs", None),
    }
    for limit in (0, 2, 1000):
        assert annif.suggest("planted", TEXT, limit=limit) == results[:limit]
    assert annif.suggest("planted", TEXT, threshold=0.5) == results[:1]
    assert annif.suggest("planted", "") == []


def test_annif_answers_a_batch_in_order(annif):
    documents = [{"text": "the meteor", "document_id": "a"}, {"text": TEXT, "metadata": {"title": "t"}}]
    answers = annif.suggest_batch("planted", documents, limit=1)
    assert [(a["document_id"], [r["label"] for r in a["results"]]) for a in answers] == [
        ("a", ["Account"]),
        (None, ["Refund"]),
    ]


def test_annif_answers_a_long_text_by_its_beginning(annif):
    documents = [{"text": "the meteor"}, {"text": TEXT.ljust(5_000_000)}]
    answers = annif.suggest_batch("planted", documents, limit=1)
    assert [answer["results"][0]["label"] for answer in answers] == ["Account", "Refund"]
    assert annif.suggest("planted", TEXT.ljust(200_000), limit=1)[0]["label"] == "Refund"


def test_annif_errors_are_problems(server):
    route = "/v1/projects/planted/suggest"
    assert server.post(route, data={"text": TEXT, "language": "en", "metadata_title": "t"}).ok
    for words, answer in {
        "the field text": server.post(route, data={"limit": 1}),
        "limit": server.post(route, data={"text": TEXT, "limit": -1}),
        "not 'fi'": server.post(route, data={"text": TEXT, "language": "fi"}),
        "at most 32": server.post(f"{route}-batch", {"documents": [{"text": TEXT}] * 33}),
    }.items():
        assert answer.headers["Content-Type"] == "application/problem+json"
        assert answer.status_code == answer.json()["status"] == 400 and words in answer.json()["detail"]


def test_hugging_face_gets_the_candidates(hugging_face, server):
    expected = [(" > ".join(c["path"]), c["probability"]) for c in candidates(server, TEXT, 100)]
    client = hugging_face()
    assert [(found.label, found.score) for found in client.text_classification(TEXT)] == expected
    (best,) = client.text_classification(TEXT, top_k=1, function_to_apply="softmax")
    assert (best.label, best.score) == ("Billing > Refund", expected[0][1])
    (raw,) = client.text_classification(TEXT, top_k=1, function_to_apply="none")
    assert 1 / (1 + math.exp(-raw.score)) == pytest.approx(best.score, abs=1e-4)
    both = server.post("/models/planted", {"inputs": ["the meteor", TEXT]}).json()
    assert [labels[0]["label"] for labels in both] == ["Account", "Billing > Refund"]


def test_hugging_face_shows_our_message(hugging_face, server):
    with pytest.raises(HfHubHTTPError, match="no run 'absent'"):
        hugging_face("absent").text_classification(TEXT)
    assert server.post("/models/planted", {}).json() == {"error": "inputs: Field required."}
