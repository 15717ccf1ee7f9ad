import os
import sys
from importlib import import_module
from importlib.util import find_spec
from unittest.mock import Mock

import pytest

from skadvtext import make_attack_set
from tests.toys import LABELS, TEXTS, lexicon_model

# These need heavy tools: a tox environment of their own, and a browser.
collect_ignore = ["integrations/test_textattack.py"]
collect_ignore_glob = [] if os.environ.get("CHROMIUM") else ["*_in_browser.py"]


@pytest.fixture(scope="session")
def attacks():
    """The toy texts, with their PWWS attacks on the lexicon model."""
    return make_attack_set(lexicon_model(), TEXTS, LABELS)


@pytest.fixture(scope="session")
def tiny_bert():
    from tests.tiny import tiny_model

    return tiny_model("bert")


@pytest.fixture(scope="session")
def textattack():
    """TextAttack downloads data when imported and in its recipes; tests use what is here."""
    if find_spec("textattack") is None:
        pytest.skip("tox -e textattack runs this")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nltk.download", Mock())
        patch.setitem(sys.modules, "stanza", Mock())
        yield import_module("textattack")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a masked language model that a student can be tuned on in seconds."""
    from tests.tiny import saved, tiny_encoder

    return saved(tmp_path_factory.mktemp("encoder"), *tiny_encoder())
