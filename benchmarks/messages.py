"""What a mail's trimmings and a typo cost: python benchmarks/messages.py RUN [--split dev] [--everything]

Each of the run's held-out texts is put into one of the frames below, which are model-written. With
`--everything`, the model reads the frame too.
"""

import html
import random
import re
from collections.abc import Callable
from typing import Literal

import typer

from htc_core.encoders.message.reading import message_of
from htc_core.inference.predictor import Predictor
from htc_core.jobs.status import Score
from htc_core.runs.workspace import Workspace
from htc_core.scoring.metrics import f1_scores

# A greeting and a signature. The last three are in languages whose phrases the product does not list.
LETTERS = [
    ("Hi Priya,", "Thanks so much,\nTom"),
    (
        "Dear Hiring Team,",
        "Warm regards,\nMaria Santos\nTalent Acquisition Lead\nNorthwind Ltd\nM: 07700 900123",
    ),
    ("Hello all,", "Best,\nJ. Okafor\n\nSent from my iPad"),
    ("Good morning,", "Many thanks and have a good week\nSam Reid | Office Manager | sam@example.com"),
    (
        "To whom it may concern:",
        "Sincerely,\nLee Chan\nHuman Resources\n\nThe contents of this message are confidential and may be "
        "privileged. If you are not the addressee, please let us know and delete it.",
    ),
    ("Hey!", "Talk later,\nAlex"),
    ("Bonjour à tous,", "Bien à vous,\nClaire Petit\nChargée de recrutement"),
    ("Hallo Herr Vogel,", "Danke und Gruß\nJonas Weber\nTel. 030 23125 000"),
    ("Buenas tardes,", "Quedo a la espera, gracias.\nLucía Gómez"),
    ("Selamat pagi Puan,", "Sekian, terima kasih.\nAhmad Faiz\nPegawai Sumber Manusia"),
    ("Kaixo,", "Agur bero bat,\nAne Etxeberria\n+34 600 000 000"),
    ("Goeie môre,", "Vriendelike groete,\nPieter Botha"),
    ("A chara,", "Le meas,\nSeán Ó Briain\nsean@example.com"),
]
PAGE = (
    '<!DOCTYPE html><html><head><meta charset="utf-8"><title>New message</title><style>body {{ font: 14px '
    'Arial }}</style></head><body><table width="100%"><tr><td style="padding: 8px">{}</td></tr></table>'
    "</body></html>"
)


def with_typo(text: str, chance: random.Random) -> str:
    """In the longest word, if that has five letters: two letters swapped, one dropped or one doubled."""
    word = max(re.finditer(r"[^\W\d_]{5,}", text), key=lambda found: len(found[0]), default=None)
    if word is None:
        return text
    at = chance.randrange(word.start() + 1, word.end() - 1)
    first, second = text[at], text[at + 1]
    return text[:at] + chance.choice([second + first, second, first + first + second]) + text[at + 2 :]


def in_letter(text: str, chance: random.Random) -> str:
    (greeting, signature), gap = chance.choice(LETTERS), chance.choice(["\n", "\n\n"])
    return gap.join([greeting, text, signature])


def in_page(text: str) -> str:
    return PAGE.format("".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n")))


VARIANTS: dict[str, Callable[[str, random.Random], str]] = {
    "plain": lambda text, _: text,
    "one typo": with_typo,
    "in HTML": lambda text, _: in_page(text),
    "greeting and signature": in_letter,
    "the same, on one line": lambda text, chance: " ".join(in_letter(f"{text}.", chance).split()),
    "the same, in HTML": lambda text, chance: in_page(in_letter(text, chance)),
}


def main(
    run: str, split: Literal["dev", "test"] = "test", everything: bool = False, device: str = "auto"
) -> None:
    found = Workspace().find(run)
    documents = found.documents(split)
    found.manifest.settings = found.settings.replacing(message_only=not everything)
    predictor = Predictor.open(found, device)
    print("| Text | Micro-F1 | Macro-F1 | Exactly right | Messages cut |\n|---|---|---|---|---|")
    for name, variant in VARIANTS.items():
        chance = random.Random(0)
        texts = [variant(document.text, chance) for document in documents]
        answers = [prediction.labels for prediction in predictor.predict(texts)]
        gold = found.taxonomy.golds_for((document.labels for document in documents), answers)
        cells = [f"{100 * value:.1f}" for _, value in Score.of(f1_scores(gold, answers))]
        pairs = zip(documents, texts, strict=True)
        lost = sum("".join(d.text.split()) not in "".join(message_of(text).split()) for d, text in pairs)
        print(f"| {name} | {' | '.join(cells)} | {'–' if variant is with_typo else lost} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
