"""Ask a classifier or a language model: adapters, batching, a cache and a query count."""

import lazy_loader

from skadvtext.exceptions import TextCutWarning
from skadvtext.models import _language as language
from skadvtext.models._asking.cache import pack, unpack
from skadvtext.models._asking.parallel import map_chunks
from skadvtext.models._asking.rounds import Task, ask_streamed, run_in_rounds
from skadvtext.models._asking.variants import Edits, Variant, Variants, edits_of, sizes_of
from skadvtext.models._base import Model, label_array
from skadvtext.models._kinds.adapters import (
    HardLabelAdapter,
    as_model,
    is_light,
    is_local,
    margins_of,
    offered_by_user,
    portable,
)
from skadvtext.models._kinds.callable import CallableModel
from skadvtext.models._kinds.decision_rules import detectors_in, final_step
from skadvtext.models._kinds.estimator import EstimatorModel
from skadvtext.models._kinds.loaded import release_models
from skadvtext.models._kinds.threshold import ThresholdAdapter
from skadvtext.models._kinds.transformer import TransformerModel, is_from_transformers
from skadvtext.models._kinds.word_list import WordListModel, is_word_list
from skadvtext.models._labels import (
    check_labels,
    known_classes,
    match_labels,
    other_names,
    sort_labels,
    to_target_labels,
)
from skadvtext.models._replies import Floats, is_targets_failure

__all__ = [
    "CallableModel",
    "EstimatorModel",
    "HardLabelAdapter",
    "Model",
    "StudentModel",
    "TextCutWarning",
    "ThresholdAdapter",
    "TransformerModel",
    "WordListModel",
    "as_model",
    "release_models",
]

# A student learns from edits, which build on the models. So it loads on first use.
__getattr__, *_ = lazy_loader.attach("skadvtext", submod_attrs={"student": ["StudentModel"]})
