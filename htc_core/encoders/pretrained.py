"""Opening an encoder from the Hub, a folder or a run, and refusing one that would not work."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import nn

from htc_core.domain.errors import EncoderError, count, first_line
from htc_core.domain.process_settings import among_threads
from htc_core.domain.settings import Settings
from htc_core.encoders.backend import Backend
from htc_core.encoders.cpu_bert.training import TrainableBert
from htc_core.encoders.hub_files import hub_failure, optional_json
from htc_core.encoders.pooling import load_dense
from htc_core.encoders.published import CHOOSE_ANOTHER, POOLING_KEY, Pooling, published_pooling
from htc_core.encoders.token_coverage import is_plain_bert
from htc_core.encoders.transformers_backend import TransformersBackend

_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout")

EncoderParts = tuple[Backend, Any, Pooling, nn.Sequential]  # with the tokenizer and the dense layers


@among_threads
def quietly() -> Iterator[None]:
    """Without transformers' progress bars, and its reports on weights that we check ourselves."""
    logging: Any = transformers.logging
    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(lambda _, args, kwargs: logging.EmptyTqdm(*args, **kwargs))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def open_pretrained(settings: Settings, saved: Path | None) -> EncoderParts:
    folder = Path(saved or settings.encoder).expanduser()
    local = saved is not None or folder.is_dir()
    source = str(folder) if local else settings.encoder
    try:
        with quietly(), torch.random.fork_rng([]):
            return _open(source, settings, saved is not None)
    except EncoderError:
        raise
    except Exception as error:  # the hub client, the tokenizer and each weight format raise their own
        raise EncoderError(
            (None if local else hub_failure(source, error))
            or f"The {'folder' if local else 'model'} {source} does not hold a readable encoder "
            f"({first_line(error)}). "
            "It needs config.json, the weights and the tokenizer's files, as save_pretrained writes them."
        ) from error


def _open(source: str, settings: Settings, saved: bool) -> EncoderParts:
    stored = optional_json(source, "config.json")
    if "auto_map" in stored and stored.get("model_type") not in transformers.CONFIG_MAPPING:
        raise _needs_its_code(source)
    settled = saved or POOLING_KEY in stored
    pooling = Pooling(**stored.get(POOLING_KEY, {})) if settled else published_pooling(source)
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    positions = stored.get("position_embedding_type") or "absolute"
    if not settled and positions != "absolute" and not hasattr(type(config), "position_embedding_type"):
        raise EncoderError(
            f"{source} has {positions!r} positions, which transformers does not compute for a "
            f"{config.model_type} model, so it would run as another model. {CHOOSE_ANOTHER}"
        )
    if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
        raise EncoderError(f"{source} is not a text encoder. Choose a BERT-like model.")
    if not settings.recipe.attention_dropout:  # it rules out the fused attention kernel on a CPU
        config.update({name: 0.0 for name in _ATTENTION_DROPOUTS if hasattr(config, name)})
    config.use_cache = False  # a decoder would keep every layer's keys, for tokens that never come
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    # Without its files, transformers builds a tokenizer that knows only the special tokens.
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise FileNotFoundError("it has no tokenizer.json")
    transformer = _weights(source, config, saved)
    if not settled:
        if tokenizer.vocab_size > (known := transformer.get_input_embeddings().num_embeddings):
            raise EncoderError(
                f"The tokenizer of {source} has {tokenizer.vocab_size:,} tokens, but its weights know only "
                f"{known:,}. Save the model and its own tokenizer together."
            )
        pooling = pooling.model_copy(update={"causal": _is_causal(transformer)})
    if isinstance(getattr(transformer, "pooler", None), nn.Module):
        transformer.pooler.requires_grad_(False)  # unused
    facts = config.to_dict()
    backend = TrainableBert(transformer, facts) if is_plain_bert(facts) else TransformersBackend(transformer)
    return backend, tokenizer, pooling, load_dense(pooling.dense, source, published=not settled)


def _needs_its_code(source: str) -> EncoderError:
    return EncoderError(
        f"{source} works only with the Python code that comes with it, and a model's own code is never run "
        f"here. {CHOOSE_ANOTHER}"
    )


def _weights(source: str, config: Any, saved: bool) -> Any:
    def load(attention: str) -> Any:
        # Naming the attention keeps a config.json from asking for a kernel off the hub.
        return transformers.AutoModel.from_pretrained(
            source,
            config=config,
            dtype=torch.float32,
            attn_implementation=attention,
            trust_remote_code=False,
            use_kernels=False,  # or on CUDA every switch to training would fetch some
            use_safetensors=True if saved else None,
            disable_mmap=saved,  # or the run could be neither deleted on Windows, nor written over
            ignore_mismatched_sizes=True,  # they are refused below, with the missing ones
            output_loading_info=True,
        )

    try:
        transformer, report = load("sdpa")
    except ValueError:  # MPNet and a few others have no fused attention
        transformer, report = load("eager")
    unfilled = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
    if random := sorted(name for name in unfilled if not name.startswith("pooler.")):  # which is unused
        if getattr(config, "auto_map", None):
            raise _needs_its_code(source)
        raise EncoderError(
            f"The weights of {source} do not match its config.json: {count(len(random), 'tensor')}, such as "
            f"{random[0]}, would be left random. Use the files of one model, or choose another encoder."
        )
    return transformer


@torch.no_grad()
def _is_causal(transformer: Any) -> bool:
    """Tried, since no one setting says so in every family."""
    middle = transformer.get_input_embeddings().num_embeddings // 2  # far from the special tokens
    ids = torch.tensor([[0, 1, 2], [0, 3, 4]]) + middle
    one, other = transformer(input_ids=ids, attention_mask=torch.ones_like(ids))[0][:, 0]
    return bool((one - other).norm() <= 1e-5 * one.norm())
