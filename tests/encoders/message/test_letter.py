"""Greetings and signatures. The letters are model-written."""

import pytest

from htc_core.encoders.message.reading import message_of

NOTICE = (
    "This email and any attachments are confidential and intended solely for the addressee. If you have "
    "received it in error, please notify the sender and delete it. Thank you."
)
FRAMES = [
    "Hi,\n\n{}\n\nThanks,\nAnn",
    "Hello team,\n{}\nBest regards,\nAnn Lee\nSenior Accountant | Acme Ltd\nTel: +44 20 7946 0000",
    "Dear Sir or Madam,\r\n\r\n{}\r\n\r\nYours faithfully,\r\n\r\nDr. A. N. Lee\r\nHead of people\r\n",
    "Dear Mr. Lee,\n\nI hope you are well.\n\n{}\n\nThank you in advance.\n\nKind regards\nAnn\n\n" + NOTICE,
    "Good morning,\n{}\n-- \nAnn Lee\nAcme Ltd\n12 High Street, Leeds\nwww.example.org",
    "Hi Bo\n{}\nCheers\nann\n\nSent from my iPhone",
    "hi there,\n{}\nthanks!",
    "Hello,\n\n{}\n\nAnn Lee\nRecruiter, Acme\nann@example.org | 020 7946 0000",
    "Hello, Bo!\n\n{}\n\nBest,\nAnn",
    "{}\n\nSent from my Samsung Galaxy smartphone.",
    "{}\n\nGet Outlook for Android",
    "{}\n\n" + NOTICE,
    "{}\nRegards,\nAnn Lee\nCONFIDENTIALITY NOTICE: this message may be privileged.\nDo not copy it.",
    "Hi team, {} Best regards, Ann Lee, HR Manager, Acme Ltd, +1 555 010 0199",
    "Hello, {} Thanks, Ann",
    "Hello! {} Many thanks, Ann Lee Sent from my iPhone",
    "Dear colleagues, I hope this finds you well. {} Kind regards Ann Lee Acme Ltd " + NOTICE,
    "Dear Sir or Madam, {}",
    "Good afternoon Bo, {} Sincerely, Ann Lee (Acme)",
    "hi all, {} kind regards, ann",
    "{} Thanks, Ann Lee",
    "Bonjour Madame,\n\n{}\n\nMerci d'avance.\nCordialement,\nAnne Roy\nResponsable des ressources humaines\n"
    "01 99 00 12 34\n\nEnvoyé de mon iPhone",
    "Sehr geehrte Damen und Herren, {} Mit freundlichen Grüßen Anna Roth",
    "Guten Tag Frau Roth,\n{}\nViele Gruesse\ni. A. Jan Berg\n\nVon meinem iPhone gesendet",
    "Estimados señores:\n{}\nUn saludo,\nAna de la Cruz",
    "Dzień dobry,\n\n{}\n\nPozdrawiam\nAnna Nowak\ntel. 600 100 200",
    "Здравствуйте, Иван!\n{}\nС уважением,\nАнна Орлова",
    "尊敬的王先生：\n您好！\n{}\n此致\n敬礼\n李明",
    "山田様\n\nお世話になっております。\n{}\n\nよろしくお願いいたします。\n佐藤",
    "Hallo Herr Vogel, {} Danke und Gruß Jonas Weber Tel. 030 23125 000",
    "Good morning,\n{}\nMany thanks and have a good week\nSam Reid | Office Manager | sam@example.org",
    "Hey!\n{}\nUntil next time,\nAlex",
    "Hi team -\n{}\n- Ann",
    # Languages whose phrases are not listed
    "Goeie môre,\n{}\nVriendelike groete,\nPieter Botha",
    "Góðan dag,\n\n{}\n\nBestu kveðjur,\nAnna Jónsdóttir",
    "Përshëndetje,\n{}\nMe respekt,\nAna Hoxha\n+355 69 000 0000",
    "Annwyl Syr,\n\n{}\n\nCofion cynnes\nAnn Jones\nCwmni Cyf\nann@example.org\n\nMae'r neges hon yn "
    "gyfrinachol ac ar gyfer y derbynnydd yn unig, felly dylech ei dileu ar unwaith os daeth atoch.",
]


@pytest.mark.parametrize(
    "message", ["Senior Welder", "Chef, Night Shift", "The parcel is late. Where is it?"]
)
@pytest.mark.parametrize("frame", FRAMES)
def test_only_the_message_is_read(frame, message):
    assert message_of(frame.format(message)) == message


@pytest.mark.parametrize(
    "text",
    [
        "Hello Kitty, pink backpack",
        "Hello Kitty\npink backpack",
        "Hi Vis Vest, Orange",
        "Dear John DVD",
        "Morning Star, veggie burger",
        "hey, flip a coin",
        "hello",
        "Thanks, Ann",
        "Hello,\n\nThanks,\nAnn",
        "how do you say kind regards in French",
        "Greeting card, Best Wishes, Blue",
        "Mug, Thank You, Teacher",
        "I bought it at Best Buy",
        "Television, LG, Black",
        "It broke. Thanks, Bob, but I need a new one.",
        "It broke.\nThanks!\nBut where is my refund?",
        "Apples,\nPears,\nPlums,\nFigs",
        "Welder,\nnight shift",
        "Change my address to:\n\nAnn Lee\n12 High Street\n+44 20 7946 0000",
        "The payment was sent from my iPhone",
        "It failed.\n\nSent from my account on Monday, and never arrived.",
        "A question.\n\nThis email says that my data is confidential, but I got it in error.",
        "Title\n---\nThe Second Part",
        "Sent from my iPhone",
        "Hello, I need a flight. From Paris, France",
        "It broke. Write to ann@example.org",
    ],
)
def test_what_only_looks_like_a_formality_is_read(text):
    assert message_of(text) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hi,\nIt broke.\nThanks,\nAnn\n\nP.S. Send a Refund", "It broke.\nP.S. Send a Refund"),
        ("Hi,\nIt broke.\nRegards,\nAnn\n\nThe lid is cracked too.", "It broke.\nThe lid is cracked too."),
        ("See below.\nRegards,\nAnn\n\nFrom: Bo\nLate Parcel", "See below.\nFrom: Bo\nLate Parcel"),
        ("See below.\nRegards,\nAnn\n> Late Parcel", "See below.\n> Late Parcel"),
        ("Late parcel\nHi Bo,\nWhere is it?\nThanks,\nAnn", "Late parcel\nWhere is it?"),
        ("Hi my printer is broken, please help\nThanks,\nAnn", "my printer is broken, please help"),
        ("Hello Senior Welder\nRegards,\nAnn", "Senior Welder"),
        ("Welder,\n\nRegards,\nAnn", "Welder,"),
        ("Hi,\nThanks for the offer.\nSenior Welder\nRegards,\nAnn", "Thanks for the offer.\nSenior Welder"),
        ("Hi,\nWe need:\n- Welders\n- Bakers", "We need:\n- Welders\n- Bakers"),
        ("Hi,\nWe need:\n- Welders", "We need:\n- Welders"),
        ("Hi,\nIt broke.\nRefund it, thanks.\nAnn", "It broke.\nRefund it,"),
        ("Hi,\n\nThe post is open.\n\nSenior Welder", "The post is open.\nSenior Welder"),
    ],
)
def test_a_message_in_an_odd_place_is_kept(text, message):
    assert message_of(text) == message
