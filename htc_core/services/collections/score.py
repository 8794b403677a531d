"""Scoring a collection's model on its held-out texts."""

from typing import Any

from htc_core.collection.store import Store
from htc_core.domain.progress import Listener
from htc_core.services.collections.fast_fit import fit_now


def score(store: Store, device: str, listener: Listener) -> dict[str, Any]:
    from htc_core.teaching.measures import learning_curve, running_score

    fitted = fit_now(store, device, listener)
    found, curve = running_score(fitted), learning_curve(fitted)
    if found.left_out:
        listener.warn(str(found))
    return {
        "examples": len(fitted.examples),
        "held_out": found.held_out,
        "left_out": found.left_out,
        "micro_f1": found.micro_f1 and found.micro_f1._asdict(),
        "exact_path_accuracy": found.exact_path_accuracy and found.exact_path_accuracy._asdict(),
        "curve": [{"examples": examples} | point._asdict() for examples, point in curve.points],
        "advice": curve.advice,
    }
