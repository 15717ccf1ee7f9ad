"""Meet scikit-learn's conventions, keeping models out of its cloning and parameter search."""

from __future__ import annotations

import copy
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skadvtext._utils.pickles import Upgraded
from skadvtext.models import portable

_MODEL_PARAMETERS = ("model", "support_models")
# These change how the work is done, never its result, so they apply without a new fit.
_LIVE_PARAMETERS = ("n_jobs", "verbose")


class TextClassifierMixin(ClassifierMixin):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


class SharesModels(Upgraded, BaseEstimator):
    """An estimator whose clones use the very models that it was given.

    Ordinary cloning would un-fit a pipeline and copy a network's weights.
    """

    def __sklearn_clone__(self) -> Self:
        names = [name for name in _MODEL_PARAMETERS if name in self.get_params(deep=False)]
        stand_in = copy.copy(self)
        for name in names:
            setattr(stand_in, name, _Held(getattr(self, name)))
        clone: Self = BaseEstimator.__sklearn_clone__(stand_in)
        for name in names:
            setattr(clone, name, getattr(self, name))
        return clone

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        state, stand_ins = dict(super().__getstate__()), dict[int, Any]()

        def stand_in(model: Any) -> Any:
            if isinstance(model, list):
                return stand_ins.setdefault(id(model), [portable(one) for one in model])
            return stand_ins.setdefault(id(model), portable(model))

        if "_fitted_with" in state:
            state["_fitted_with"] = dict(state["_fitted_with"])
        for parameters in (state, state.get("_fitted_with", {})):
            for name in parameters.keys() & _MODEL_PARAMETERS:
                parameters[name] = stand_in(parameters[name])
        return state

    def as_fitted(self) -> Self:
        # The estimator with the parameters that it was fitted with, whatever was set since.
        check_is_fitted(self)
        if all(getattr(self, name) is value for name, value in self._fitted_with.items()):
            return self
        fitted = copy.copy(self)
        fitted.__dict__.update(self._fitted_with)
        return fitted

    def _remember_parameters(self) -> None:
        parameters = self.get_params(deep=False).items()
        self._fitted_with = {name: one for name, one in parameters if name not in _LIVE_PARAMETERS}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, without those of the models, which aren't tuned here."""
        parameters = super().get_params(deep)
        return {name: value for name, value in parameters.items() if not _is_inside_model(name)}

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those inside a model are refused."""
        if refused := [name for name in params if _is_inside_model(name)]:
            raise ValueError(
                f"Invalid parameter {refused[0]!r}: the model is shared and already trained, so "
                "its parameters can't be set here. To compare models, list them in the grid as "
                "{'model': [as_model(first), as_model(second)]}."
            )
        return super().set_params(**params)


class _Held:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __sklearn_clone__(self) -> Self:
        return self


def _is_inside_model(name: str) -> bool:
    return name.startswith(tuple(f"{parameter}__" for parameter in _MODEL_PARAMETERS))
