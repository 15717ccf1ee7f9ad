"""The options that name the target, and how it is loaded and recognised again."""

from __future__ import annotations

import hashlib
import os
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skadvtext.cli._objects import import_object, python_object
from skadvtext.cli._options import labels_in

if TYPE_CHECKING:
    from skadvtext.models import Model

_KINDS = (
    "a hub name, a folder, a .txt list of blocked words, a .joblib file of your own, or "
    "module:name for a Python object"
)


@dataclass(frozen=True)
class Target:
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            help=f"The classifier: {_KINDS}. By default, the one that the detector names, "
            "or a sentiment model.",
        ),
    ] = None
    allow: Annotated[
        str | None, typer.Option(help="With a list of words, a file of phrases that never block.")
    ] = None
    list_encoding: Annotated[
        str | None, typer.Option(help="The encoding of those two lists, if it is not UTF-8.")
    ] = None
    threshold_label: Annotated[
        list[str] | None,
        typer.Option(help="Class 1 is where this label reaches --threshold. May be repeated."),
    ] = None
    threshold: Annotated[float | None, typer.Option(help="That probability; by default 0.5.")] = (
        None
    )
    device: Annotated[
        str | None, typer.Option(help="Where networks run: cpu, cuda, cuda:1 or mps.")
    ] = None
    dtype: Annotated[
        str | None, typer.Option(help="A transformer's: float32, float16 or bfloat16.")
    ] = None
    trust_remote_code: Annotated[
        bool, typer.Option("--trust-remote-code", help="Let a named model run its own code.")
    ] = False

    @property
    def files(self) -> list[str | None]:
        return [self.model, self.allow]

    @property
    def sources(self) -> list[str]:
        """The files and folders on this machine that it is loaded from."""
        match = python_object(self.model or "")
        paths = [match[1] if match else self.model, self.allow]
        return [os.path.abspath(one) for one in paths if one and os.path.exists(one)]

    def load(self) -> Model:
        from skadvtext.models import WordListModel, is_word_list

        if self.model and is_word_list(self.model):
            listed = WordListModel.from_file(self.model, self.allow, self.list_encoding)
            return self._with_rule(self._with_settings(listed))
        if self.allow or self.list_encoding:
            raise ValueError("--allow and --list-encoding need a .txt list of words as --model.")
        return self._with_rule(self._with_settings(_load_model(self.model)))

    def load_detector(self, path: str) -> Any:
        from skadvtext import load
        from skadvtext.detectors import detector_and_threshold
        from skadvtext.io import read_archive, restore

        if self.model is not None:
            read_archive(path)  # so that a faulty file is refused before the model loads
            return _not_a_monitor(load(path, model=self.load()), path)
        if self == Target():
            return _not_a_monitor(load(path), path)
        named = detector_and_threshold(_not_a_monitor(restore(path), path))[0].model_.core
        return load(path, model=self._with_rule(self._with_settings(named)))

    def identity(self, loaded: Model) -> str:
        """Tell this target from another by its content, however its path is spelled."""
        from skadvtext.models import TransformerModel

        core = loaded.core
        marks: list[Any] = [self.threshold_label, self.threshold, self.dtype]
        if self.model and os.path.isfile(self.model):
            return repr([*marks, *(digest_of(one) for one in self.files if one)])
        if self.model and (match := python_object(self.model)):
            source = match[1] if match[1].endswith(".py") else sys.modules[match[1]].__file__
            marks += [match[2], source and digest_of(source)]
        if isinstance(core, TransformerModel) and isinstance(core.model, str):
            files = sorted(filter(Path.is_file, Path(core.model).glob("*")))
            marks += [list(map(digest_of, files)) or core.commit() or core.model]
        return repr(marks)

    def _with_settings(self, model: Model) -> Model:
        from skadvtext.models import TransformerModel

        given = {
            "device": self.device,
            "dtype": self.dtype,
            "trust_remote_code": self.trust_remote_code,
        }
        settings = {name: value for name, value in given.items() if value}
        if self.device:
            os.environ["SKADVTEXT_DEVICE"] = self.device  # for language models, in workers too
        if isinstance(model, TransformerModel):
            return model.with_settings(**settings) if settings else model
        if self.dtype or self.trust_remote_code:
            raise ValueError(f"--dtype and --trust-remote-code don't apply to {model!r}.")
        return model

    def _with_rule(self, model: Model) -> Model:
        from skadvtext.models import ThresholdAdapter

        if not self.threshold_label:
            if self.threshold is not None:
                raise ValueError("--threshold needs --threshold-label, the label that it is on.")
            return model
        threshold = 0.5 if self.threshold is None else self.threshold
        return ThresholdAdapter(model, labels_in(self.threshold_label), threshold=threshold)


def digest_of(path: str | Path) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _load_model(name: str | None) -> Model:
    from skadvtext.models import as_model, is_word_list

    if name is not None and name.endswith((".joblib", ".pkl", ".pickle")):
        try:
            loaded = import_module("joblib").load(name)
        except FileNotFoundError:
            raise
        except Exception as error:  # a damaged pickle raises any kind
            raise ValueError(f"Could not unpickle --model {name}: {error!r}.") from error
        return as_model(loaded)
    if name is not None and os.path.isfile(name) and not is_word_list(name):
        raise ValueError(f"--model {name} is a file, but must be {_KINDS}.")
    return as_model(import_object(name, "--model") if name and python_object(name) else name)


def _not_a_monitor(loaded: Any, path: str) -> Any:
    if hasattr(loaded, "observe"):
        raise ValueError(f"{path} holds a ProbeMonitor. Give a file that 'fit' wrote.")
    return loaded
