"""What bf16 does to F1, on a CPU without it: python benchmarks/imitated_bf16.py train FILE --dtype bf16

It runs any `htc` command. Products of bf16 numbers are summed in fp32 and then rounded, as the hardware does.
Fused attention rounds only its result, which is a little more exact. Torch's own imitation takes ten times as
long. Times measured here say nothing about that hardware.
"""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from htc_core.cli import main

PRODUCTS = ("mm", "addmm", "bmm", "_scaled_dot_product_flash_attention_for_cpu")


def _is_bf16(value: object) -> bool:
    return isinstance(value, Tensor) and value.dtype == torch.bfloat16


def _through_fp32(name: str) -> Callable[..., Any]:
    kernel = torch.library.get_kernel(name, "CPU")

    def product(keys: torch.DispatchKeySet, *arguments: Any, **options: Any) -> Any:
        if not _is_bf16(arguments[0]):
            return kernel.call_boxed(keys, *arguments, **options)
        wide = {key: own.float() if _is_bf16(own) else own for key, own in options.items()}
        found = kernel.call_boxed(keys, *(own.float() if _is_bf16(own) else own for own in arguments), **wide)
        return found.bfloat16() if isinstance(found, Tensor) else (found[0].bfloat16(), *found[1:])

    return product


if __name__ == "__main__":
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings(action="ignore"):  # that a kernel is replaced
        for name in PRODUCTS:
            library.impl(name, _through_fp32(f"aten::{name}"), "CPU", with_keyset=True, allow_override=True)
    main()
