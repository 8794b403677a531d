"""An encoder's small files, from its folder or the Hub, and what to say when the Hub does not give them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_NO_MODEL = (
    "it has no public model of that name, and there is no such folder here. "
    "Check the name, sign in with `hf auth login` if the model is private"
)
_NO_CONNECTION = "there is no connection. Check the network and any proxy"


def encoder_file(encoder: str, name: str) -> Path:
    """Raises `FileNotFoundError` where the encoder has no such file, and else the hub client's errors."""
    if (folder := Path(encoder).expanduser()).is_dir():
        return (folder / name).resolve(strict=True)
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(encoder, name)
    if isinstance(cached, str):
        return Path(cached)
    if cached is None:  # anything else is the cache's note that there is no such file
        try:
            with suppress(errors.RemoteEntryNotFoundError):  # which the download notes in the cache
                _ask(encoder, name)  # the download itself would retry for a long time without a network
            return Path(hf_hub_download(encoder, name))
        except errors.HfHubHTTPError as error:
            if _status(error) != 404:  # a mirror's 404 may not say what is missing
                raise
    raise FileNotFoundError(f"it has no {name}")


def optional_file(encoder: str, name: str) -> Path | None:
    """None where there is no such file. An encoder in the cache must open without the Hub, too."""
    from huggingface_hub import try_to_load_from_cache

    try:
        return encoder_file(encoder, name)
    except Exception as error:  # the HTTP library has its own
        if type(error) is FileNotFoundError:  # the hub client's subclass means no connection
            return None
        if any(isinstance(try_to_load_from_cache(encoder, weights), str) for weights in _WEIGHTS):
            return None
        raise


def required_json(encoder: str, name: str) -> Any:
    return json.loads(encoder_file(encoder, name).read_bytes())


def optional_json(encoder: str, name: str) -> Any:
    """Empty where there is no such file."""
    file = optional_file(encoder, name)
    return json.loads(file.read_bytes()) if file else {}


def _ask(encoder: str, name: str) -> None:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(encoder, name), timeout=constants.HF_HUB_ETAG_TIMEOUT)


def hub_failure(encoder: str, error: BaseException) -> str | None:
    """The cause and the remedy, if the Hub is why `encoder` could not be opened."""
    from huggingface_hub import errors

    problem = next(filter(None, (_refusal(encoder, cause) for cause in _causes(error))), None)
    if problem is None:  # transformers reports most files that it could not fetch as missing
        try:
            _ask(encoder, "config.json")
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as answer:  # the HTTP library has its own
            problem = _refusal(encoder, answer) or (_NO_MODEL if _status(answer) == 404 else None)
    return problem and (
        f"The encoder {encoder!r} could not be fetched from huggingface.co: {problem}, "
        "or give a local folder that holds the encoder."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int:
    return getattr(getattr(error, "response", None), "status_code", 0)


def _refusal(encoder: str, error: BaseException) -> str | None:
    from huggingface_hub import errors

    status = _status(error)
    if isinstance(error, errors.GatedRepoError):
        return (
            f"it is gated. Accept its terms at https://huggingface.co/{encoder} "
            "and sign in with `hf auth login`"
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return _NO_MODEL
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set, and it has not been downloaded yet. Unset that"
    if type(error).__module__.startswith("httpx") and not status:  # the client's major versions differ in it
        return _NO_CONNECTION
    if status == 429:
        return "you have reached its rate limit. Wait a few minutes, sign in with `hf auth login`"
    if status in (401, 403):
        return f"access was refused (HTTP {status}). Check your token with `hf auth whoami`, and any proxy"
    return f"its server failed (HTTP {status}). Try again later" if status >= 500 else None
