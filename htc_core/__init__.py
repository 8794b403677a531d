"""HTC Lens: train a hierarchical text classifier, and see why it decides what it decides.

The names in `__all__` are public. Everything else in the package is internal.
"""

from htc_core.api.collection import Collection
from htc_core.api.examples import copy_examples
from htc_core.api.model import Model, load
from htc_core.api.training import check, doctor, pretrain, read_dataset, resume, train
from htc_core.datasets.checks import Check
from htc_core.domain.devices import Machine
from htc_core.domain.documents import Dataset, Document
from htc_core.domain.errors import UserError
from htc_core.domain.prediction import Prediction
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import Taxonomy
from htc_core.evaluation.comparison import Comparison
from htc_core.evaluation.label_health import LabelHealth
from htc_core.evaluation.report import Evaluation
from htc_core.explain.results import Explanation
from htc_core.explain.trust import Faithfulness
from htc_core.services.collections.review import Review
from htc_core.teaching.verdict_effect import VerdictEffect

__all__ = [
    "Check",
    "Collection",
    "Comparison",
    "Dataset",
    "Document",
    "Evaluation",
    "Explanation",
    "Faithfulness",
    "LabelHealth",
    "Machine",
    "Model",
    "Prediction",
    "ReadOptions",
    "Review",
    "Settings",
    "Taxonomy",
    "UserError",
    "VerdictEffect",
    "check",
    "copy_examples",
    "doctor",
    "load",
    "pretrain",
    "read_dataset",
    "resume",
    "train",
]
