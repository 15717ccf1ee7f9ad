"""Settings for the whole test run, the examples in docstrings included."""

import json
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "agg"

NEIGHBORS = {
    "good": ["decent", "nice", "alright"],
    "great": ["grand", "large", "immense", "amazing"],
    "superb": ["splendid", "stellar"],
    "lovely": ["pretty", "nice"],
    "bad": ["naughty", "wicked", "terrible"],
    "dull": ["muted", "drab"],
    "awful": ["fearful", "horrid"],
    "weak": ["faint", "frail"],
    "film": ["movie", "cinema"],
    "plot": ["story"],
}


@pytest.fixture(scope="session", autouse=True)
def _local_neighbor_list(tmp_path_factory):
    """Keep every test from downloading the real list."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "counterfitted_neighbors.json").write_text(json.dumps(NEIGHBORS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKADVTEXT_DATA", str(folder))
        yield
