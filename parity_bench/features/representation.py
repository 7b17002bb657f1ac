"""The representation as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from parity_bench.arrays import Floats, Integers
from parity_bench.encoding.bits import Encoding, LeftPad
from parity_bench.errors import InputError
from parity_bench.features.extractor import Extractor
from parity_bench.features.statistics import Statistic, mav
from parity_bench.features.symbolic import Symbolic
from parity_bench.transform.bank import Transform
from parity_bench.transform.wavelets import dwt

_LEFT_PAD = LeftPad()


class Representation(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn columns of non-negative integers into features of their bits.

    Each input column gets its own features. Fitting learns nothing from the rows.

    Parameters
    ----------
    encoding
        How an integer becomes a signal: `LeftPad`, `RightPad`, `Gray` or `Pow2`.
    decomposition
        The transform: a function from signals to named bands.
    wavelet, boundary, level
        Passed to the transform where it has a parameter of that name.
    bands
        "all", "first", a band's name, or a list of names.
    statistic
        The function that summarises each band.
    symbolic
        A function of the integer that adds columns, such as `residues`.

    Examples
    --------
    >>> Representation(wavelet="haar", level=2, bands="A2").fit_transform([[5], [7]])
    array([[0.125 ],
           [0.1875]])
    """

    def __init__(
        self,
        encoding: Encoding = _LEFT_PAD,
        decomposition: Transform = dwt,
        wavelet: str = "db2",
        boundary: str = "symmetric",
        level: int = 3,
        bands: str | Sequence[str] = "all",
        statistic: Statistic = mav,
        symbolic: Symbolic | None = None,
    ) -> None:
        self.encoding = encoding
        self.decomposition = decomposition
        self.wavelet = wavelet
        self.boundary = boundary
        self.level = level
        self.bands = bands
        self.statistic = statistic
        self.symbolic = symbolic

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Check the settings and the input."""
        self._integers(X, reset=True)
        self.extractor_ = Extractor(**self.get_params(deep=False))
        self.columns_ = self.extractor_.columns
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """A row of features for each row of integers."""
        check_is_fitted(self)
        return np.hstack([self.extractor_(column) for column in self._integers(X, reset=False).T])

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        """Names such as `A3`, prefixed with the input's name where there are several inputs."""
        check_is_fitted(self)
        names = [column.name for column in self.columns_]
        if self.n_features_in_ > 1:
            if input_features is None:
                numbered = [f"x{index}" for index in range(self.n_features_in_)]
                input_features = getattr(self, "feature_names_in_", numbered)
            names = [f"{source} {name}" for source in input_features for name in names]
        return np.array(names, dtype=object)

    def _integers(self, X: ArrayLike, reset: bool) -> Integers:
        values = validate_data(self, _whole(X), reset=reset, ensure_non_negative=True)
        if values.dtype.kind == "f":
            exact_below = 2.0 ** (np.finfo(values.dtype).nmant + 1)
            if (values % 1).any() or values.max() >= exact_below:
                raise InputError(
                    "X must hold whole numbers. Pass large ones with dtype=numpy.uint64, since "
                    "floats round them."
                )
        return np.asarray(values, dtype=np.uint64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # scikit-learn's checks then pass whole numbers
        return tags


def _whole(X: Any) -> Any:
    """scikit-learn would turn these into floats, which round integers from 2^53 up."""
    values = X
    if hasattr(X, "dtypes") or isinstance(X, list):
        values = X.astype(object).to_numpy() if hasattr(X, "dtypes") else np.array(X, dtype=object)
    if getattr(values, "dtype", None) == np.dtype(object) and all(
        isinstance(value, int | np.integer) and 0 <= value < 2**64 for value in values.flat
    ):
        return X.astype(np.uint64) if hasattr(X, "dtypes") else values.astype(np.uint64)
    return X
