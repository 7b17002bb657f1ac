"""The representation as a scikit-learn transformer."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from parity_bench.arrays import Floats, Inputs, is_recorded, longest_of
from parity_bench.encoding.base import Custom, Encoding
from parity_bench.encoding.bits import LeftPad
from parity_bench.errors import check_choice
from parity_bench.features.extractor import Extractor
from parity_bench.features.statistics import Statistic, mav
from parity_bench.features.symbolic import Symbolic
from parity_bench.options import named
from parity_bench.task.given import as_integers, as_signals, is_one_column
from parity_bench.transform.bands import Transform
from parity_bench.transform.wavelets import dwt

_LEFT_PAD = LeftPad()
_GROUPS = {
    "encoding": "encoding",
    "decomposition": "transform",
    "statistic": "feature",
    "symbolic": "symbolic",
}


class Representation(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn integers or recorded signals into features. Fitting learns nothing from the rows.

    The encoding, decomposition, statistic and symbolic part are each an option's name, such as
    "gray", or the object that its YAML file names, or a function of your own.

    Parameters
    ----------
    encoding
        How an input becomes a signal.
    decomposition
        The transform: a function from signals to named bands.
    wavelet, boundary, level
        Passed to the transform where it has a parameter of that name.
    bands
        "all", "first", a band's name, or a list of names.
    statistic
        The feature: the function that summarises each band.
    symbolic
        A function of the integer that adds columns, such as "residues".
    inputs
        With "integers", each column of X holds integers and gets its own features. With "signals",
        each row is a signal. "auto" takes one column as integers, and more as signals.

    Examples
    --------
    >>> Representation(wavelet="haar", level=2, bands="A2").fit_transform([[5], [7]])
    array([[0.125 ],
           [0.1875]])
    >>> Representation("digits", "raw", statistic="energy").fit_transform([[12], [34]])
    array([[ 5.],
           [25.]])
    """

    def __init__(
        self,
        encoding: str | Encoding | Callable[[Inputs], ArrayLike] = _LEFT_PAD,
        decomposition: str | Transform = dwt,
        wavelet: str = "db2",
        boundary: str = "symmetric",
        level: int = 3,
        bands: str | Sequence[str] = "all",
        statistic: str | Statistic = mav,
        symbolic: str | Symbolic | None = None,
        inputs: str = "integers",
    ) -> None:
        self.encoding = encoding
        self.decomposition = decomposition
        self.wavelet = wavelet
        self.boundary = boundary
        self.level = level
        self.bands = bands
        self.statistic = statistic
        self.symbolic = symbolic
        self.inputs = inputs

    @classmethod
    def of(cls, extractor: Extractor) -> Self:
        """The fitted transformer that does what this extractor does."""
        settings = {field.name: getattr(extractor, field.name) for field in fields(extractor)}
        example = settings.pop("example")
        fitted = cls(**settings, inputs="signals" if is_recorded(example) else "integers")
        fitted.extractor_ = extractor
        if not is_recorded(example):
            fitted.n_features_in_ = 1
        return fitted

    def fit(self, X: Any, y: object = None) -> Self:
        """Check the settings and the input."""
        kind = check_choice("inputs", self.inputs, ("integers", "signals", "auto"))
        recorded = not is_one_column(X) if kind == "auto" else kind == "signals"
        first = self._parts(X, recorded or getattr(X, "ndim", 2) == 3, reset=True)[0]
        steps = self.get_params(deep=False)
        del steps["inputs"]
        steps |= {k: named(g, steps[k]) for k, g in _GROUPS.items() if isinstance(steps[k], str)}
        if isinstance(self.encoding, str | type):
            steps["encoding"] = steps["encoding"]()
        if not isinstance(steps["encoding"], Encoding):
            steps["encoding"] = Custom(steps["encoding"])
        example = longest_of(first) if is_recorded(first) else steps["encoding"].longest(first)
        self.extractor_ = Extractor(example, **steps)
        _ = self.extractor_.layout
        return self

    def transform(self, X: Any) -> Floats:
        """A row of features for each row of X."""
        check_is_fitted(self)
        parts = self._parts(X, is_recorded(self.extractor_.example), reset=False)
        features = list(map(self.extractor_, parts))
        return features[0] if len(features) == 1 else np.hstack(features)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        """Names such as `A3`, prefixed with the input's name where there are several inputs."""
        check_is_fitted(self)
        names = [column.name for column in self.extractor_.columns]
        if getattr(self, "n_features_in_", 1) > 1:
            if input_features is None:
                numbered = [f"x{index}" for index in range(self.n_features_in_)]
                input_features = getattr(self, "feature_names_in_", numbered)
            names = [f"{source} {name}" for source in input_features for name in names]
        return np.array(names, dtype=object)

    def _parts(self, X: Any, recorded: bool, reset: bool) -> list[Inputs]:
        """The signals, or each column of integers."""
        if recorded:
            return [as_signals(X)[0]]
        values = check_array(X, ensure_non_negative=True, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        is_table = isinstance(X, np.ndarray | list | tuple) or hasattr(X, "iloc")
        return list(as_integers(X if is_table else values).T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.inputs == "integers"
        tags.input_tags.categorical = True  # scikit-learn's checks then pass whole numbers
        return tags
