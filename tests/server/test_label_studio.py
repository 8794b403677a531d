"""The contract, with bodies in the form that Label Studio sends."""

from xml.etree import ElementTree

import pytest

from htc_core import Taxonomy, UserError
from htc_core.domain.prediction import ScoredPath
from htc_core.server.labelling_config import controls, labelling_xml

BACKEND = "/label-studio/planted"
TREE = Taxonomy([("Billing", "Refund"), ("Billing", "Other"), ("Account",)], codes={("Billing",): "01"})
ANSWER = [ScoredPath(("Billing", "Refund"), (0.9, 0.8), ("01", None)), ScoredPath(("Account",), (0.7,))]


def predict(server, xml, *data):
    tasks = [{"id": number, "data": row, "annotations": [], "meta": {}} for number, row in enumerate(data)]
    params = {"login": None, "password": None, "context": None}
    return server.post(
        f"{BACKEND}/predict", {"tasks": tasks, "project": "1.2", "label_config": xml, "params": params}
    )


def test_health_setup_and_predict_as_label_studio_calls_them(server):
    xml = server.get(f"{BACKEND}/config.xml").text
    assert server.get(f"{BACKEND}/health").json()["status"] == "UP"
    setup = {"project": "1.2", "schema": xml, "hostname": "", "access_token": "t", "extra_params": None}
    version = server.post(f"{BACKEND}/setup", setup).json()["model_version"]
    expected = server.predict("the apricot").json()
    item = {"from_name": "labels", "to_name": "text", "type": "taxonomy"}
    assert predict(server, xml, {"text": "the apricot"}, {"$undefined$": " "}).json()["results"] == [
        {
            "result": [item | {"value": {"taxonomy": [["Billing", "Refund"]]}}],
            "score": pytest.approx(expected["results"][0]["paths"][0]["probability"], abs=1.1e-4),
            "model_version": expected["model"],
        },
        {"result": [], "score": 0, "model_version": version},
    ]


def answers(response):
    return [[item["value"]["taxonomy"] for item in found["result"]] for found in response.json()["results"]]


def test_each_task_is_answered_by_itself(server):
    xml, refund = server.get(f"{BACKEND}/config.xml").text, [[["Billing", "Refund"]]]
    odd = [{"data": {"body": "b"}}, {"data": {"text": ["a"]}}, {"data": None}, {}, 7]
    long = [{"data": {"text": "the apricot".ljust(length)}} for length in (11, 100_001, 5_000_000)]
    answer = server.post(f"{BACKEND}/predict", {"tasks": [*odd, *long], "label_config": xml})
    assert answers(answer) == [[]] * 5 + [refund] * 3
    assert server.log[-1] == "Label Studio sent 5 tasks with no text under '$text'."


def test_a_selection_may_be_larger_than_any_other_request(server):
    xml = server.get(f"{BACKEND}/config.xml").text
    tasks = [{"text": text.ljust(4300)} for text in ("the apricot", "the meteor")] * 501
    assert answers(predict(server, xml, *tasks)) == [[[["Billing", "Refund"]]], [[["Account"]]]] * 501


@pytest.mark.parametrize(
    ("value", "data", "text"),
    [
        ("$subject: $body", {"subject": "Late", "body": "It costs $body \\1"}, "Late: It costs $body \\1"),
        ("$subject. $body", {"subject": None, "body": "Late"}, ". Late"),
        ("Title: $mail.parts[1]", {"mail": {"parts": ["a", 7]}}, "Title: 7"),
        ("Title: $title", {"title": " "}, ""),
        ("$subject: $body", {"text": "Late"}, None),
        ("$mail.parts[2]", {"mail": {"parts": ["a"]}}, None),
        ("$free text", {"free text": "Late", "free": "no"}, "Late"),
        ("$text", {"$undefined$": "Late"}, "Late"),
    ],
)
def test_a_text_tags_value_may_join_keys(value, data, text):
    (found,) = controls(view(tag("Choices", ACCOUNT), f'<Text name="t" value="{value}"/>'), TREE)
    assert found.source.text_of({"data": data}) == text


def test_a_webhook_is_only_acknowledged(server):
    actions = ("START_TRAINING", "ANNOTATION_CREATED", "PROJECT_UPDATED")
    answers = [server.post(f"{BACKEND}/webhook", {"action": a, "project": {"id": 1}}) for a in actions]
    assert [answer.status_code for answer in answers] == [201, 201, 200]


def view(control, text='<Text name="t" value="$ticket.body"/>'):
    return f"<View><Header value='Where?'/><View>{text}</View>{control}</View>"


def tag(name, inside, settings=""):
    return f'<{name} name="c" toName="t" {settings}>{inside}</{name}>'


BILLING, ACCOUNT = '<Choice value="Billing"><Choice value="Other"/></Choice>', '<Choice value="Account"/>'
REFUND = '<Choice value="Money" alias="01"><Choice value="Refund" alias="r"/></Choice>'


@pytest.mark.parametrize(
    ("control", "value"),
    [
        (tag("Taxonomy", REFUND + ACCOUNT), {"taxonomy": [["01", "r"], ["Account"]]}),
        (tag("Taxonomy", REFUND + ACCOUNT, 'maxUsages="1"'), {"taxonomy": [["01", "r"]]}),
        (tag("Taxonomy", BILLING), {"taxonomy": [["Billing"]]}),
        (tag("Taxonomy", BILLING + ACCOUNT, 'leafsOnly="true"'), {"taxonomy": [["Account"]]}),
        (tag("Taxonomy", "", 'value="$options"'), {"taxonomy": [["Billing", "Refund"], ["Account"]]}),
        (
            tag("Choices", ACCOUNT + '<Choice value="Billing"/><Choice value="Refund"/>'),
            {"choices": ["Refund"]},
        ),
        (
            tag("Choices", ACCOUNT + '<Choice value="Billing"/>', 'choice="multiple"'),
            {"choices": ["Billing", "Account"]},
        ),
        (tag("Choices", '<Choice value="Billing &gt; Refund"/>'), {"choices": ["Billing > Refund"]}),
    ],
)
def test_an_answer_holds_only_what_the_projects_xml_offers(control, value):
    mood = '<Choices name="mood" toName="t"><Choice value="Glad"/></Choices>'
    (found,) = controls(view(mood + control), TREE)
    assert found.item(ANSWER) == {"from_name": "c", "to_name": "t", "type": next(iter(value)), "value": value}


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        ("<View>", "cannot be read"),
        ("<View>\ud83d</View>", "cannot be read"),
        ("<!DOCTYPE View><View/>", "DOCTYPE"),
        (view(tag("Choices", '<Choice value="Glad"/>')), "offers this run's labels"),
        (view(tag("Choices", ACCOUNT), '<Text name="t" value="$t" valueType="url"/>'), "text is in the task"),
        (view(tag("Choices", ACCOUNT), f'<Text name="t" value="{"$t" * 21}"/>'), "more than 20 keys"),
        pytest.param(view("<a/>" * 200_000), "more than 200,000 tags", id="many"),
        pytest.param(view(tag("Choices", tag("Choices", "<a/>" * 100_000))), "200,000 choices", id="nested"),
    ],
)
def test_xml_that_cannot_take_an_answer_is_refused(xml, words):
    with pytest.raises(UserError, match=words):
        controls(xml, TREE)


def test_labels_stay_text_in_the_xml():
    path = ('R&D "<b>"', "我的 'a'", "bell\x07")
    xml = labelling_xml(tree := Taxonomy([path]), several_paths=True)
    values = [choice.get("value") for choice in ElementTree.fromstring(xml).iter("Choice")]
    assert values == [*path[:2], "bell\\x07"] and "maxUsages" not in xml
    assert controls(xml, tree)[0].item([ScoredPath(path, (1, 1, 1))])["value"] == {"taxonomy": [values]}


@pytest.mark.parametrize("path", [("TV", "Audio / Video"), ("A /", "B"), ("/ ›", "» →", "↑"), ("a", "b")])
def test_label_studio_splits_a_clicked_path_into_the_same_names(path):
    control = ElementTree.fromstring(labelling_xml(Taxonomy([path]), several_paths=False)).find("Taxonomy")
    separator = control.get("pathSeparator", " / ")
    assert tuple(separator.join(path).split(separator)) == path
