"""Save and load fitted estimators, without a pickle."""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from skadvtext._earlier.guards import migrated
from skadvtext._utils.files import FilePath
from skadvtext.detectors import (
    PUBLISHED,
    BaseDetector,
    PredictionCorrector,
    StudentDetector,
    detector_and_threshold,
    unwrapped,
)
from skadvtext.guard import TamperDetector
from skadvtext.io._saved.archive import read_archive, write_archive
from skadvtext.io._saved.codec import LeftOut, decode, encode
from skadvtext.io._saved.monitors import build_monitor, describe_monitor
from skadvtext.io._saved.probes import record_replies, warn_if_target_changed
from skadvtext.models import (
    HardLabelAdapter,
    Model,
    ThresholdAdapter,
    TransformerModel,
    as_model,
    known_classes,
)
from skadvtext.monitor import ProbeMonitor
from skadvtext.repair import Repairer
from skadvtext.student import StudentModel

BUILT_IN = {**PUBLISHED, "StudentDetector": StudentDetector, "TamperDetector": TamperDetector}
# Models and nested estimators are stored in their own way.
_APART = {
    f"{one}{end}" for one in ("model", "support_models", "student", "detector") for end in ("", "_")
}
_SETTINGS = ("model", "tokenizer", "device", "dtype", "max_length")


def save(estimator: Any, path: FilePath) -> None:
    """Write a fitted detector or corrector, or a monitor, to one file of JSON and arrays.

    A model given by name is stored as its name and commit, and a student with its weights. Any
    other is left out, and must be passed to :func:`load`.

    The target is asked about a few made-up texts, by which `load` knows it
    again. An existing file is replaced only once the new one is complete.

    Parameters
    ----------
    estimator : detector, PredictionCorrector or ProbeMonitor
        Fitted, or a fitted search over one. Its auxiliary may be a name, a mapping or made of
        :mod:`skadvtext.perturb` objects, but not a function.
    path : str or path
        By convention it ends in ``.skadv``.

    Examples
    --------
    >>> import tempfile
    >>> from skadvtext import MSPDetector
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(MSPDetector(threshold=-3).fit(["Fine."]), f"{folder}/msp.skadv")
    ...     load(f"{folder}/msp.skadv").threshold_
    -3.0
    """
    arrays: list[bytes] = []
    if isinstance(estimator, ProbeMonitor):
        write_archive(path, {"monitor": describe_monitor(estimator, arrays)}, arrays)
        return
    estimator = unwrapped(estimator)
    detector, _ = detector_and_threshold(estimator)
    is_corrector, detector = estimator is not detector, detector.as_fitted()
    if BUILT_IN.get(type(detector).__name__) is not type(detector):
        raise TypeError(f"save stores skadvtext's own estimators, not {type(detector).__name__}.")
    given = [detector.model, *getattr(detector, "support_models", detector.models_in_use()[1:])]
    target, *supports = map(_describe_model, detector.models_in_use(), given)
    detector = copy.copy(detector)
    detector.probe_replies_ = detector.probe_replies_ or record_replies(detector)
    content = {
        "class": type(detector).__name__,
        "detector": _describe(detector, arrays),
        "corrector": _describe(estimator, arrays) if is_corrector else None,
        "model": encode(target, arrays),
        "support_models": encode(supports, arrays),
    }
    write_archive(path, content, arrays)


def load(
    path: FilePath,
    *,
    model: Any = None,
    support_models: Sequence[Any] | None = None,
    repairers: Sequence[Repairer] = (),
) -> Any:
    """Read a file that :func:`save` wrote. No code in the file is run.

    The target is asked about at most 16 made-up texts. If it answers otherwise than when the file
    was saved, there is a :class:`~skadvtext.exceptions.TargetChangedWarning`.

    Parameters
    ----------
    path : str or path
        The file.
    model : any input of :func:`~skadvtext.models.as_model`, optional
        The target that the estimator was fitted on. It is needed unless that was a named
        model, and replaces the name if given.
    support_models : list of models, optional
        Likewise, in their order.
    repairers : list of Repairer, default=()
        Your own repairers that it was fitted with. The built-in ones come from the file.

    Returns
    -------
    detector, PredictionCorrector or ProbeMonitor
    """
    estimator = restore(path, model, support_models, repairers)
    if not isinstance(estimator, ProbeMonitor):
        detector, _ = detector_and_threshold(estimator)
        if model is not None or not _is_pinned(detector.model_.core):
            warn_if_target_changed(detector)
    return estimator


def restore(
    path: FilePath,
    model: Any = None,
    support_models: Sequence[Any] | None = None,
    repairers: Sequence[Repairer] = (),
) -> Any:
    """As `load`, without asking the target."""
    content, arrays = read_archive(path)
    try:
        if "monitor" in content:
            return build_monitor(content["monitor"], arrays)
        detector = _build(BUILT_IN[content["class"]], content["detector"], arrays)
        stored = [decode(one, arrays) for one in [content["model"], *content["support_models"]]]
        named = [_named_model(description) for description in stored]
        estimator = detector
        if content["corrector"] is not None:
            estimator = _build(PredictionCorrector, content["corrector"], arrays, detector=None)
            estimator.detector_ = detector
        detector_and_threshold(estimator)
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        raise ValueError(
            f"{os.fspath(path)} holds something that this release doesn't know ({error!r}). It "
            "is damaged, or was saved by a newer release: upgrade skadvtext."
        ) from error
    if support_models is not None and len(support_models) != len(stored) - 1:
        raise ValueError(f"support_models must list the {len(stored) - 1} that it was fitted with.")
    given = [model, *([None] * (len(stored) - 1) if support_models is None else support_models)]
    _attach_repairers(detector, repairers)
    _attach_models(detector, stored, named, given)
    if estimator is not detector:
        estimator.detector = detector.__sklearn_clone__()
    return estimator


def load_monitor(path: str) -> ProbeMonitor:
    if "monitor" not in read_archive(path)[0]:
        raise ValueError(f"{path} holds no monitor. Give a file that 'fit --monitor-file' wrote.")
    return restore(path)


def _is_pinned(model: Model) -> bool:
    """A commit on the hub can't change, so its weights need not be loaded to check."""
    return isinstance(model, TransformerModel) and bool(
        re.fullmatch("[0-9a-f]{40}", model.revision or "")
    )


def _describe(estimator: Any, arrays: list[bytes]) -> dict[str, Any]:
    parameters = estimator.get_params(deep=False)
    if isinstance(parameters.get("random_state"), np.random.RandomState):
        parameters["random_state"] = estimator.seed_
    state = {name: value for name, value in vars(estimator).items() if _is_learned(name)}
    return {
        part: {name: _encode(name, values[name], arrays) for name in sorted(values.keys() - _APART)}
        for part, values in (("parameters", parameters), ("state", state))
    }


def _encode(name: str, value: Any, arrays: list[bytes]) -> Any:
    try:
        return encode(value, arrays)
    except TypeError as error:
        raise TypeError(f"{name} can't be saved: {error}. Use a name or a mapping.") from None


def _build(kind: Any, description: dict[str, Any], arrays: list[bytes], **more: Any) -> Any:
    parameters = {name: decode(value, arrays) for name, value in description["parameters"].items()}
    estimator = kind(**parameters, **more)
    for name, value in description["state"].items():
        if not _is_learned(name) or name in _APART:
            raise ValueError(f"{name} is not learned state")
        setattr(estimator, name, decode(value, arrays))
    # One migration serves files and pickles.
    state, estimator.__dict__ = vars(estimator), {}
    estimator.__setstate__(migrated(state) if kind is TamperDetector else state)
    return estimator


def _is_learned(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _describe_model(adapter: Model, given: Any) -> dict[str, Any]:
    core, view = adapter.core, adapter
    while isinstance(view, HardLabelAdapter):
        view = view.model
    description: dict[str, Any] = {
        "shown": repr(core),
        "classes": None if not core.knows_classes else known_classes(core, ()),
        "hard_labels": isinstance(given, HardLabelAdapter),
        "named": None,
    }
    if isinstance(view, StudentModel):
        description["student"] = view.state()
    if isinstance(view, ThresholdAdapter):
        description["threshold"] = {"label": view.label, "threshold": view.threshold}
    if isinstance(core, TransformerModel) and core.is_named and not core.trust_remote_code:
        description["named"] = {name: getattr(core, name) for name in _SETTINGS}
        description["named"] |= {"revision": core.commit(), "label_map": adapter.label_map}
    return description


def _named_model(description: dict[str, Any]) -> Model | None:
    if not {"shown", "classes"} <= description.keys():
        raise ValueError("a model's description is incomplete")
    if "student" in description:
        StudentModel.restore(description["student"], Model())  # so that a damaged one fails here
    if description["named"] is None:
        return None
    if description["named"].keys() - {*_SETTINGS, "revision", "label_map"}:
        raise ValueError("a model has unknown settings")  # a file may never grant trust
    model = _with_threshold(TransformerModel.restore(description["named"]), description)
    return HardLabelAdapter(model) if description["hard_labels"] else model


def _with_threshold(model: Model, description: dict[str, Any]) -> Model:
    """Put the saved decision rule on a model that comes without one."""
    if "threshold" not in description or model.core is not model:
        return model
    return ThresholdAdapter.restore(model, **description["threshold"])


def _attach_repairers(detector: BaseDetector, repairers: Sequence[Repairer]) -> None:
    def find(stored: Any, offered: list[Repairer]) -> Any:
        if not isinstance(stored, LeftOut):
            return stored
        for at, repairer in enumerate(offered):
            if type(repairer).__name__ == stored.name:
                return offered.pop(at)
        raise ValueError(
            f"This detector was fitted with a repairer of your own, {stored.name}, which a file "
            f"can't hold. Pass it to load as repairers=[{stored.name}(...)]."
        )

    for name in ("repairers", "repairers_"):
        if isinstance(listed := getattr(detector, name, None), list | tuple):
            offered = list(repairers)
            setattr(detector, name, type(listed)(find(one, offered) for one in listed))


def _attach_models(
    detector: BaseDetector, stored: list[Any], named: list[Model | None], given: list[Any]
) -> None:
    models: list[Any] = []
    for position, (description, own, passed) in enumerate(zip(stored, named, given, strict=True)):
        if passed is None and position and "student" in description:
            own = StudentModel.restore(description["student"], models[0])
        if passed is None and own is None:
            how = "support_models=[...]" if position else "model=... (--model on the command line)"
            raise ValueError(
                f"This estimator was fitted with {description['shown']}, which a file can't hold. "
                f"Pass that model to load as {how}."
            )
        if passed is not None:
            _check_classes((passed := as_model(passed)).core, description["classes"])
        models.append(own if passed is None else _with_threshold(passed, description))
    detector.model = models[0]
    if isinstance(detector, StudentDetector):
        [detector.student] = [detector.student_] = models[1:]
    elif len(models) > 1:
        detector.set_params(support_models=models[1:])
    detector.connect_models()


def _check_classes(model: Model, expected: list[Any] | None) -> None:
    if expected is not None and model.knows_classes and known_classes(model, ()) != expected:
        raise ValueError(
            f"The estimator was fitted with a model whose classes are {expected}, but {model!r} "
            f"has {known_classes(model, ())}. Pass the same model."
        )
