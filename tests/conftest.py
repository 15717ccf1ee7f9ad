import pytest

from skadvtext import make_attack_set
from tests.toys import LABELS, TEXTS, lexicon_model

# These need heavy tools, and have tox environments of their own.
collect_ignore = ["evaluation/test_report_in_browser.py", "integrations/test_textattack.py"]


@pytest.fixture(scope="session")
def attacks():
    """The toy texts, with their PWWS attacks on the lexicon model."""
    return make_attack_set(lexicon_model(), TEXTS, LABELS)


@pytest.fixture(scope="session")
def tiny_bert():
    from tests.tiny import tiny_model

    return tiny_model("bert")
