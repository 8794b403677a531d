"""How often a word that was planted in one label's examples fools a model, with and without a verdict.

python benchmarks/planted_word.py FOLDER, where FOLDER holds single-path train.jsonl and test.jsonl.
It tries the fast fit, or with --preset a run that is trained from a collection.
"""

import os
import random
import tempfile
from collections import Counter
from pathlib import Path

import typer

import htc_core
from htc_core.domain.taxonomy import LabelPath
from htc_core.domain.verdicts import Verdict
from htc_core.runs.run import Run
from htc_core.storage import atomic
from htc_core.teaching.cached_encoder import CachedEncoder
from htc_core.teaching.fitted_model import FittedModel


def run_answers(
    tree: htc_core.Taxonomy, examples: list[htc_core.Document], texts: list[str], settings: htc_core.Settings
) -> list[list[LabelPath]]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["HTC_HOME"] = home
        atomic.write_lines(file := Path(home, "examples.jsonl"), (one.to_json() for one in examples))
        (collection := htc_core.Collection.create("planted", tree.obeying(()))).add(file)
        for verdict in tree.verdicts:
            collection.keyword(*verdict)
        model = collection.train(settings)
        print(f"The run kept epoch {Run(model.folder).model_card().epoch}")
        return [list(found.labels) for found in model.predict(texts)]


def main(
    folder: Path, word: str = "zebra", examples: int = 500, tried: int = 300, preset: str | None = None
) -> None:
    data, chance = htc_core.read_dataset(folder / "train.jsonl"), random.Random(0)
    sample = chance.sample(data.documents, examples)
    label = Counter(document.labels[0] for document in sample).most_common(1)[0][0]
    planted = [htc_core.Document(f"{d.text} {word}", d.labels) if label in d.labels else d for d in sample]
    others = [d.text for d in htc_core.read_dataset(folder / "test.jsonl").documents if label not in d.labels]
    others, reader = chance.sample(others, tried), CachedEncoder(htc_core.Settings(preset="quick"), None)
    for verdicts in (
        [],
        [Verdict(word, "ignore")],
        [Verdict(word, "ignore", label)],
        [Verdict(word, "against", label)],
    ):
        tree, texts = data.taxonomy.obeying(verdicts), [*others, *(f"{text} {word}" for text in others)]
        if preset:
            answers = run_answers(tree, planted, texts, htc_core.Settings(preset=preset))
        else:
            answers = FittedModel(reader, tree, planted, []).answers(texts)
        both = zip(answers[:tried], answers[tried:], strict=True)
        fooled = sum(label in after and label not in before for before, after in both)
        print(f"{verdicts[0] if verdicts else 'No verdict'}: fooled on {fooled / tried:.1%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
