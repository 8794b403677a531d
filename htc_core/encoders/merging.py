"""Like tokens of a long text, taken through the trained layers as one. Only fine-tuning does so."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from htc_core.domain.recipe import merged_length


def like_tokens(states: Tensor, special: Tensor) -> Tensor:
    """(tokens,): each token's group, by Ward's clustering of one text's states.

    A special token stays alone: much of the attention rests on those, so a blend would change it all.
    """
    from scipy.cluster.hierarchy import fcluster, ward

    groups, alone = torch.arange(len(states)), int(special.sum())
    if (wanted := merged_length(len(states))) < len(states) and len(states) - alone > 1:
        tree = ward(F.pdist(states[~special].float()).nan_to_num().numpy())
        found = fcluster(tree, max(1, wanted - alone), "maxclust").astype(np.int64)
        groups[special], groups[~special] = torch.arange(alone), torch.from_numpy(found) - 1 + alone
    return groups


def through_merged(
    layers: Callable[[Tensor, Tensor], Tensor], states: Tensor, mask: Tensor, groups: Tensor
) -> Tensor:
    """(batch, tokens, width), in and out. The `layers` get each group's mean, and its size."""
    members = (F.one_hot(groups) * mask[..., None]).float()
    sizes = members.sum(1)
    return members @ layers(members.mT @ states / sizes.clamp_min(1)[..., None], sizes).float()
