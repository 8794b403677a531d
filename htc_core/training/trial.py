"""A few real training steps and a prediction, with a tiny encoder that is built on the spot."""

import tempfile

import numpy as np
import transformers

from htc_core.domain.documents import Document
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.encoders.batches import encode
from htc_core.encoders.devices import fastest_precision
from htc_core.encoders.encoder import load_encoder
from htc_core.encoders.pretrained import quietly
from htc_core.encoders.random_state import seed_generators
from htc_core.fastfit.logits import text_logits
from htc_core.model.hgclr import HGCLR
from htc_core.training.checkpoints import Checkpoint
from htc_core.training.examples import Examples
from htc_core.training.fine_tuning import FineTuner
from htc_core.training.process_group import assemble

_PATHS = (("fruit", "apple"), ("fruit", "pear"), ("tool", "saw"))
_STEPS = 40


def _save_encoder(folder: str) -> None:
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", *dict.fromkeys(sum(_PATHS, ()))]
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model("bert", vocab_size=len(words), **sizes)
    seed_generators(0)
    with quietly():
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained(folder)


def try_training(device: str) -> None:
    """Raises unless the model learns to tell three words apart."""
    documents = [Document("a " * filler + path[-1], (path,)) for path in _PATHS for filler in range(3)]
    taxonomy = Taxonomy(_PATHS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, assemble(device) as group:
        _save_encoder(folder)
        dtype = "fp32" if fastest_precision(group.device) == "fp32" else "bf16"  # however narrow it is
        settings = Settings(
            encoder=folder, dtype=dtype, epochs=_STEPS, learning_rate=0.01, head_learning_rate=0.1
        )
        model = HGCLR(load_encoder(settings), taxonomy, settings).to(group.device)
        examples = Examples(documents, taxonomy, model.encoder.tokenizer)
        FineTuner(model, examples, group, Checkpoint("joint", 0)).advance(_STEPS)
        vectors = encode(model.eval().encoder, examples.tokens)
        logits = text_logits(model, examples.tokens, vectors, model.keys())
    if not np.array_equal(logits.encoder > 0, examples.gold(range(len(examples)))):
        raise ArithmeticError("the tiny model did not learn its nine texts")
