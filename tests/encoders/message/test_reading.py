"""A model reads the message, and the user gets the text back as it was."""

import numpy as np

import htc_core
from htc_core.datasets.near_copies import copy_groups, has_copy
from htc_core.domain.settings import Settings
from htc_core.domain.verdicts import Verdict
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.message.excerpt import FILLER
from htc_core.runs import migrations

MAIL = (
    "<html><style>p {{ margin: 0; font-family: Arial, sans-serif }}</style><p>Dear team,</p><p>{}</p>"
    "<p>Kind regards,<br>Ann Lee<br>Shipping Department</p><p>This email is confidential. If you are not the "
    "intended recipient, please tell us at once, delete it, and keep no copy of it or of its attachments.</p>"
)


def test_a_mail_gets_the_answer_and_the_keywords_of_its_message(run):
    plain, mail = "the refund of billing is late", MAIL.format("the <b>re</b>fund of billing is&nbsp;late")
    alone, wrapped = htc_core.load(run.folder).predict([plain, mail], keywords=True)
    assert wrapped.text == mail and alone.paths
    assert wrapped.to_json() == alone.to_json() | {"text": mail}


def test_tokens_point_into_the_users_text(encoder):
    tokenizer, mail = load_encoder(Settings(encoder=str(encoder))).tokenizer, MAIL.format("r&#101;fund late")
    (tokens,) = tokenizer([mail])
    assert [mail[start:end] for start, end in tokens.offsets] == ["r&#101;fund", "late"]
    assert len(tokens.text) == len(mail) and tokens.text.strip() == f"re{FILLER * 5}fund late"
    verdicts = [Verdict("refund", "ignore"), Verdict("shipping", "for", ("Shipping",))]
    (obeyed,) = tokenizer.obeying(verdicts)([mail])
    assert np.array_equal(obeyed.offsets, tokens.offsets[1:])
    assert (obeyed.text.strip(), obeyed.verdicts) == ("late", ())


def test_the_paper_and_a_run_of_a_released_format_read_everything(run, encoder):
    stored = run.manifest.model_dump(mode="json") | {"format_version": 2}
    del stored["settings"]["message_only"]
    released = migrations.read_manifest(stored, run.folder).settings
    for settings in (released, Settings(preset="paper", encoder=str(encoder))):
        (tokens,) = load_encoder(settings).tokenizer([MAIL])
        assert tokens.text == MAIL and tokens.offsets[0, 0] == 0


def test_mails_are_near_copies_by_their_messages_alone():
    texts = [MAIL.format("Welder"), MAIL.format("Baker"), "Hi,\nwelder\nThanks,\nBo"]
    assert copy_groups(texts) == [0, 1, 0]
    assert has_copy(texts, ["Baker"]) == [False, True, False]
