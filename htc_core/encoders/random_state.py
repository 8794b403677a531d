"""Torch's random generators, which a user's own program shares with us."""

from contextlib import AbstractContextManager

import torch

from htc_core.encoders.devices import mps_chosen


def _gpu_in_use() -> str | None:
    return "cuda" if torch.cuda.is_initialized() else "mps" if mps_chosen.is_set() else None


def seed_generators(seed: int) -> None:
    """Of the CPU and the current GPU. `torch.manual_seed` would also seed the cards that we do not use."""
    torch.default_generator.manual_seed(seed)
    if gpu := _gpu_in_use():
        torch.get_device_module(gpu).manual_seed(seed)


def keeping_random_state() -> AbstractContextManager[None]:
    """Of the CPU and the current GPU."""
    gpu = _gpu_in_use()
    return torch.random.fork_rng([gpu] if gpu else [], device_type=gpu or "cpu")
