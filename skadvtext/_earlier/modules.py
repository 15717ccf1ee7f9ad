"""Classes that users' pickles name by a module which no longer exists."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_TAMPER, _MIGRATIONS = "skadvtext.detectors._tamper", "skadvtext._earlier.guards"
_GUARD, _RECORD = f"{_MIGRATIONS}:EarlierGuard", f"{_MIGRATIONS}:EarlierRecord"
_FIRST_REPAIRERS = {"SplitWordRepairer": _RECORD, "WordOriginRepairer": _RECORD}
_MODELS = {
    "adapters": "HardLabelAdapter",
    "callable": "CallableModel",
    "estimator": "EstimatorModel",
    "pipelines": "PipelineModel",
    "threshold": "ThresholdAdapter",
    "transformer": "TransformerModel",
    "word_list": "WordListModel",
}

#: For each old module, what stands for each of its classes now.
MOVED = {
    **{
        f"skadvtext.models._{module}": {name: f"skadvtext.models._kinds.{module}:{name}"}
        for module, name in _MODELS.items()
    },
    "skadvtext.models._student": {"StudentModel": "skadvtext.student:StudentModel"},
    "skadvtext.models._cache": {"ReplyCache": "skadvtext.models._asking.cache:ReplyCache"},
    "skadvtext.detectors._base": {"Suggestion": "skadvtext.detectors:Suggestion"},
    "skadvtext.detectors._corrector": {
        "PredictionCorrector": "skadvtext.detectors:PredictionCorrector"
    },
    "skadvtext.repair._base": {
        name: f"skadvtext._utils.repairs:{name}" for name in ("Repair", "_InFirst", "_InSecond")
    },
    "skadvtext.repair._origins": _FIRST_REPAIRERS,
    _TAMPER: {"TamperDetector": _GUARD},
    f"{_TAMPER}.detector": {"TamperDetector": _GUARD},
    f"{_TAMPER}.settings": {"Settings": _RECORD},
    f"{_TAMPER}.traffic.record": {"Traffic": _RECORD},
    f"{_TAMPER}.traffic.resemblance": {"Resemblance": _RECORD},
    f"{_TAMPER}._released.repairers": _FIRST_REPAIRERS,
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in MOVED[self.__name__]:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        home, own = MOVED[self.__name__][name].split(":")
        return getattr(import_module(home), own)


def keep_old_modules() -> None:
    for name in MOVED:
        sys.modules[name] = _OldModule(name)
