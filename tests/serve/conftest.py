import joblib
import pytest

from skadvtext import TamperDetector, save
from tests.toys import spam_filter

FILTER, HAM, _ = spam_filter()
# A text can make this target fail, hang, or wait for a file to go.
TARGET = """
import os, time, warnings, joblib
from skadvtext.models import CallableModel

pipeline = joblib.load("filter.joblib")

def ask(texts):
    if any("FAIL" in text for text in texts):
        raise RuntimeError(f"cannot take {texts}")
    if any("WARN" in text for text in texts):
        warnings.warn(f"odd input {texts}", stacklevel=2)
    if any("HANG" in text for text in texts):
        time.sleep(600)
    if any("WAIT" in text for text in texts):
        open("waiting", "w").close()
        while os.path.exists("waiting"):
            time.sleep(0.01)
    return pipeline.predict_proba(texts)

model = CallableModel(ask, output="probabilities", classes=["ham", "spam"])
"""


@pytest.fixture(scope="module")
def guard():
    return TamperDetector(FILTER, protect="spam").fit(HAM)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, guard):
    """It has guard.skadv, filter.joblib, and target.py:model."""
    folder = tmp_path_factory.mktemp("service")
    joblib.dump(FILTER, folder / "filter.joblib")
    save(guard, folder / "guard.skadv")
    (folder / "target.py").write_text(TARGET)
    return folder
