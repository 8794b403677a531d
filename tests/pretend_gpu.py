"""A CUDA card that is really the CPU, with a card's rules: no mixing of devices, and no NumPy.

A tensor is on the card if its storage is. Half precision is real: the CPU's autocast and loss scaler.
"""

import weakref
from contextlib import contextmanager, nullcontext

import pytest
import torch
from accelerate import PartialState
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from htc_core.encoders.devices import measure

CARD = torch.device("cuda:0")
_CAPABILITIES = {"bf16": (8, 0), "fp16": (7, 5)}
_CROSSING = {"copy_", "_has_compatible_shallow_copy_type", "__set__"}  # these take tensors of two devices


def _tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


class PretendGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self._storages = weakref.WeakSet()

    def _holds(self, tensor):
        return tensor.untyped_storage() in self._storages

    def _placed(self, result, on_card):
        if on_card:
            self._storages.update(tensor.untyped_storage() for tensor in _tensors(result))
        return result

    def _moved(self, tensor, on_card, dtype=None):
        return self._placed(tensor.to(dtype or tensor.dtype, copy=on_card != self._holds(tensor)), on_card)

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), func.__name__
        tensors = _tensors((args, kwargs))
        on_card = any(map(self._holds, tensors))
        if name == "__get__" and on_card and func.__self__ is torch.Tensor.device:
            return CARD
        if name in ("numpy", "__array__") and on_card:
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name in ("cpu", "pin_memory"):
            return self._moved(args[0], False)
        if name == "to":
            kwargs.pop("copy", None)
            device, dtype, *_ = torch._C._nn._parse_to(*args[1:], **kwargs)
            like = _tensors(args[1:]) or ([] if device else args)
            return self._moved(args[0], self._holds(like[0]) if like else device.type == "cuda", dtype)
        if kwargs.get("device") is not None and torch.device(kwargs["device"]).type != "meta":
            on_card = torch.device(kwargs["device"]).type == "cuda"
            return self._placed(func(*args, **kwargs | {"device": "cpu"}), on_card)
        if name in _CROSSING:
            return func(*args, **kwargs)
        if name in ("__getitem__", "__setitem__") and self._holds(args[0]):
            tensors = _tensors(args[2:])  # an index may be on the host
        if on_card and any(tensor.dim() and not self._holds(tensor) for tensor in tensors):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")
        return self._placed(func(*args, **kwargs), on_card)


@contextmanager
def pretend_gpu(precision):
    autocast = torch.autocast.__init__

    def on_the_cpu(self, device_type, *args, **kwargs):
        autocast(self, "cpu", *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("htc_core.encoders.devices.cuda_cards", lambda: [CARD])
        patch.setattr("htc_core.encoders.devices._flops_per_second", lambda *_: 1e12)
        patch.setattr(torch.cuda, "get_arch_list", lambda: ["compute_60"])
        patch.setattr(torch.cuda, "get_device_name", lambda _: "Pretend card")
        patch.setattr(torch.cuda, "get_device_capability", lambda _: _CAPABILITIES[precision])
        patch.setattr(torch.cuda, "device", lambda _: nullcontext())
        patch.setattr(torch.autocast, "__init__", on_the_cpu)
        patch.setattr(PartialState, "default_device", CARD)
        patch.setattr("accelerate.accelerator.is_bf16_available", lambda _: True)
        patch.setattr("accelerate.accelerator.get_grad_scaler", lambda _: torch.amp.GradScaler("cpu"))
        try:
            with PretendGpu():
                yield
        finally:
            measure.cache_clear()
