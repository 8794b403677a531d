"""A generated pile of texts whose topics have words of their own, which even a tiny encoder tells apart."""

import random

from htc_core import Collection, Document
from tests.support import FILLER, write_jsonl

TOPICS = ("apricot", "walrus", "violin", "glacier", "lantern", "meteor")


def topical_texts(topics=TOPICS, each=24, seed=0):
    generator, texts = random.Random(seed), []
    for topic in topics * each:
        words = [topic] * 4 + generator.sample(FILLER, 3)
        generator.shuffle(words)
        texts.append(", ".join(words))
    return texts


def pile_of(texts, encoder, folder, taxonomy=None):
    collection = Collection.create("pile", taxonomy, encoder=encoder)
    collection.add(write_jsonl(folder / "pile.jsonl", [*map(Document, texts)]))
    return collection


def about(topic, proposals):
    (found,) = (proposal for proposal in proposals if proposal["keywords"][0] == topic)
    return found
