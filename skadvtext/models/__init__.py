"""Ask a classifier: adapters, batching, a cache and a query count."""

from skadvtext.models._adapters import HardLabelAdapter, as_model
from skadvtext.models._base import Model, TextCutWarning
from skadvtext.models._callable import CallableModel
from skadvtext.models._estimator import EstimatorModel
from skadvtext.models._transformer import TransformerModel

__all__ = [
    "CallableModel",
    "EstimatorModel",
    "HardLabelAdapter",
    "Model",
    "TextCutWarning",
    "TransformerModel",
    "as_model",
]
