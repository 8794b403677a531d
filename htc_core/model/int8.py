"""8-bit matrix products for an encoder that only predicts, on an x86 CPU."""

import torch
from torch import Tensor, nn

from htc_core.errors import UserError

_WEIGHT_STEPS = 63  # with 127, sums of two products overflow 16 bits on CPUs without VNNI
_INPUT_STEPS, _INPUT_ZERO = 127, 128


def _steps(rows: Tensor, steps: int) -> Tensor:
    """The size of one step for each row."""
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min(1e-12) / steps


class Int8Linear(nn.Module):
    """Each token is scaled on its own, so a text's answer does not depend on the others in its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        step = _steps(weight, _WEIGHT_STEPS)
        self._packed = torch.ops.onednn.qlinear_prepack((weight / step).round().to(torch.int8), None)
        self._scales, self._zeros = step[:, 0], torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        step = _steps(rows, _INPUT_STEPS)
        rounded = (rows * step.reciprocal()).add_(_INPUT_ZERO + 0.5).to(torch.uint8)
        weights, output = (self._packed, self._scales, self._zeros, None), (1.0, 0, torch.float32)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _INPUT_ZERO, *weights, *output, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step, out=product).unflatten(0, inputs.shape[:-1])


def has_int8() -> bool:
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available()


def quantize(encoder: nn.Module) -> None:
    """In place. It can no longer be trained, saved or differentiated."""
    if not has_int8():
        raise UserError("--int8 needs an x86 CPU with AVX2, which this is not. Leave the flag out.")
    if next(encoder.parameters()).device.type != "cpu":
        raise UserError("--int8 is for a CPU. Leave it out to use the GPU, or add --device cpu.")
    _replace_linears(encoder)


def _replace_linears(module: nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            _replace_linears(child)
