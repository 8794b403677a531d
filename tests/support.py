"""Tiny encoders and a synthetic corpus, built locally, so that no test needs a network."""

import json
import random
import shutil
import string
import subprocess
import sys
import time
from pathlib import Path

from htc_core import Dataset, Document, Taxonomy, read_dataset

# One planted word decides each label. All texts here are model-written or generated.
PLANTED = {
    ("Billing", "Refund"): "apricot",
    ("Billing", "Other"): "walrus",
    ("Shipping", "Late"): "violin",
    ("Shipping", "Other"): "glacier",
    ("Shipping", "Late", "Customs"): "lantern",
    ("Account",): "meteor",
}
_FILLER = """the a of and to in is it that was for on are as with they at be this from have or by one had not
but what all were when we there can an your which their said if do will each about how up out them then she
many"""
FILLER = _FILLER.split()
FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "mpnet", "modernbert")
AWKWARD_TEXTS = [
    "Unrefundable café charges, twice",
    "我的包裹 📦 👩‍👩‍👧 没有到",
    "لم يصل iPhone 15",
    "<b>bold</b> $5 *star* [SEP] [PAD] </s> <pad> &amp;",
    "=SUM(A1:A9) walrus",
    "",
    " \n ",
    "?",
    "the and of " * 200 + "glacier",
]


def planted_documents(count, seed=0, most_paths=1):
    generator = random.Random(seed)
    documents = []
    for _ in range(count):
        paths = generator.sample(list(PLANTED), generator.randint(1, most_paths))
        paths = [p for p in paths if not any(q != p and q[: len(p)] == p for q in paths)]
        words = generator.choices(FILLER, k=generator.randint(10, 18))
        for path in paths:
            words.insert(generator.randrange(len(words)), PLANTED[path])
        documents.append(Document(" ".join(words), tuple(paths)))
    return documents


def stories(count, seed=0):
    """Unlabelled documents, whose five sentences all share two words."""
    generator, texts = random.Random(seed), []
    for _ in range(count):
        theme = generator.sample(FILLER, 2)
        texts.append(
            " ".join(f"{' '.join(theme + generator.choices(FILLER, k=3)).capitalize()}." for _ in range(5))
        )
    return [Document(text) for text in texts]


def dataset(documents, name="planted"):
    return Dataset(name, documents, Taxonomy(path for document in documents for path in document.labels))


def write_jsonl(path, documents):
    path.write_text(
        "".join(json.dumps(document.to_json()) + "\n" for document in documents), encoding="utf-8"
    )
    return path


def _tokenizer(family):
    """The kind of tokenizer that the family's published models have."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    names = [name.lower() for path in PLANTED for name in path]
    words = list(dict.fromkeys([*FILLER, *PLANTED.values(), *names, *string.ascii_lowercase, *"?.,[]"]))
    if family in ("bert", "distilbert", "modernbert"):
        specials = start, pad, end, unknown = "[CLS]", "[PAD]", "[SEP]", "[UNK]"
    else:
        specials = start, pad, end, unknown = "<s>", "<pad>", "</s>", "<unk>"
    if family in ("roberta", "modernbert"):
        backend = Tokenizer(models.BPE())
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            special_tokens=list(specials), initial_alphabet=alphabet, show_progress=False
        )
        backend.train_from_iterator([" " + " ".join(words)], trainer)
    elif family == "xlm-roberta":
        pieces = [*specials, "▁", *string.ascii_lowercase, "包裹", *(f"▁{word}" for word in words)]
        backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        pieces = [*specials, *words, *(f"##{letter}" for letter in string.ascii_lowercase)]
        backend = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token=unknown))
        backend.normalizer = normalizers.BertNormalizer()
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.TemplateProcessing(f"{start} $A {end}", None, [(start, 0), (end, 2)])
    return PreTrainedTokenizerFast(
        tokenizer_object=backend, cls_token=start, pad_token=pad, sep_token=end, unk_token=unknown
    )


def build_encoder(folder, family="bert", **changes):
    import torch
    from transformers import AutoConfig, AutoModel

    tokenizer = _tokenizer(family)
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    if family == "distilbert":
        sizes = {"dim": 64, "n_layers": 1, "n_heads": 2, "hidden_dim": 64}
    if family == "modernbert":
        sizes |= {"bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
    config = AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=1, **{"max_position_embeddings": 66} | sizes | changes
    )
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def as_sentence_transformer(encoder, parent, prompt="", **pooling):
    """A copy of the encoder, with the files that sentence-transformers adds."""
    folder = shutil.copytree(encoder, parent / "sentence-transformer")
    (folder / "1_Pooling").mkdir()
    prompts = {"prompts": {"query": "what ", "usual": prompt}, "default_prompt_name": "usual"}
    for name, content in {
        "modules.json": [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}],
        "1_Pooling/config.json": pooling,
        "config_sentence_transformers.json": prompts,
    }.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def htc(*arguments, **options):
    """The real command, in a process of its own."""
    command = [sys.executable, "-m", "htc_core", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run(command, encoding="utf-8", timeout=300, **streams | options)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def read_taxonomy(path, options=None):
    """The tree, and warnings."""
    found = read_dataset(None, path, options)
    return found.taxonomy, found.warnings
