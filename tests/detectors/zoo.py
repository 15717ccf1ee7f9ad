"""Every detector, set up to run quickly on a toy target."""

import atexit
import shutil
import tempfile
from functools import cache

from skadvtext import detectors
from tests.toys import lexicon_model

ALL = [*detectors.PUBLISHED.values(), detectors.TamperDetector]
NEED_FEATURES = (detectors.MLEDetector, detectors.RDEDetector, detectors.TrustedDetector)
_QUICK = {
    "ADDMUDetector": {"n_copies": 8},
    "FGWSDetector": {"delta": 100},
    "RDEDetector": {"n_components": 3},
    "RSVDetector": {"n_copies": 5},
    "TamperDetector": {"language_model": None},
    "TrustedDetector": {"n_directions": 20},
}


@cache
def _tiny_filler():
    from tests.tiny import saved, tiny_model

    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(), ignore_errors=True)
    network, tokenizer = tiny_model("bert", "AutoModelForMaskedLM")
    leaning = tokenizer.convert_tokens_to_ids(["though", "yet", "long"])
    network.get_output_embeddings().bias.data[leaning] = 100
    return saved(folder, network, tokenizer)


def quick(kind, tiny_bert, **options):
    model = tiny_bert if issubclass(kind, NEED_FEATURES) else lexicon_model()
    name = next(base.__name__ for base in kind.__mro__ if base in ALL)
    if name == "MLMDDetector":
        options = {"language_model": _tiny_filler(), **options}
    return kind(**{"model": model, **_QUICK.get(name, {}), **options})
