"""The back end for any family that transformers can run."""

import inspect
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from htc_core.encoders import devices
from htc_core.encoders.backend import Backend

_PLAIN_MASK = ("bert", "distilbert", "roberta", "xlm-roberta")  # every layer attends to all but the padding


class TransformersBackend(Backend):
    def __init__(self, module: Any) -> None:
        names = ("hidden_size", "num_hidden_layers", "max_position_embeddings")  # GPT-2 stores others
        config = module.config.to_dict() | {name: getattr(module.config, name, 0) for name in names}
        super().__init__(module, config, module.get_input_embeddings())
        self._takes_positions = "position_ids" in inspect.signature(module.forward).parameters

    def lower(self, embeddings: Tensor, mask: Tensor, positions: Tensor) -> Tensor:
        return embeddings

    def upper(self, states: Tensor, sizes: Tensor, positions: Tensor) -> Tensor:
        placed = {"position_ids": positions + self.first_position} if self._takes_positions else {}
        visible = sizes.long()
        if devices.runs_ahead(sizes.device) and self.config["model_type"] in _PLAIN_MASK:
            # Given the short form, transformers reads it back to see whether there is any padding.
            visible = sizes[:, None, None].expand(-1, 1, sizes.shape[1], -1)
        return self.module(inputs_embeds=states, attention_mask=visible, **placed)[0]

    @torch.enable_grad()
    def freeze_lowest(self, share: float) -> None:
        """A trial pass finds the weights that feed those layers from elsewhere, as MPNet's bias does."""
        super().freeze_lowest(share)
        if not self.frozen_layers or not any(weight.requires_grad for weight in self.module.parameters()):
            return
        ids, outputs = torch.zeros(1, 3, dtype=torch.long, device=self.word_embeddings.weight.device), []
        with self.frozen_parts[-1].register_forward_hook(lambda _, __, output: outputs.append(output[0])):
            self.module(input_ids=ids, attention_mask=torch.ones_like(ids))
        for weight in list(_weights_behind(outputs[0])):
            weight.requires_grad_(False)


def _weights_behind(result: Tensor) -> Iterator[Tensor]:
    """Those that a backward pass from the result would reach."""
    waiting: list[Any] = [result.grad_fn]
    seen = {None}
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable
