"""The representation as a scikit-learn transformer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from parity_bench.compute.arrays import Floats, Integers
from parity_bench.encoding.base import Custom, Encoding
from parity_bench.encoding.bits import LeftPad
from parity_bench.errors import InputError, check_choice
from parity_bench.features.blocks import EqualBlocks
from parity_bench.features.extractor import Extractor
from parity_bench.features.statistics import Statistic, mav
from parity_bench.features.symbolic import Symbolic
from parity_bench.options.files import named
from parity_bench.task.inputs import Inputs, Signals
from parity_bench.task.read.arrays import as_integers, as_signals, as_signals_like, is_one_column
from parity_bench.task.shape import Shape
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
    """Turn integers or recorded signals into features. Without `join`, it learns nothing.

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
    time_axis
        1 or 2, for a three-dimensional X with more channels than samples.
    join
        Further blocks of features, by name. Each is a dict with any of `decomposition`, `wavelet`,
        `boundary`, `level`, `bands` and `statistic`, and `zscore=True` to take away each signal's
        offset and amplitude first. Fitting then standardises the features, and gives each block
        the same total variance.
    reducer
        With `join`, a transformer for the first block, which is fitted before that.

    Attributes
    ----------
    shape_
        The channels, length and column names of the fitted signals, which new ones must have too.
        None for integers.

    Examples
    --------
    >>> Representation(wavelet="haar", level=2, bands="A2").fit_transform([[5], [7]])
    array([[0.125 ],
           [0.1875]])
    >>> Representation("digits", "raw", statistic="energy").fit_transform([[12], [34]])
    array([[ 5.],
           [25.]])
    """

    shape_: Shape | None
    blocks_: EqualBlocks | None

    def __init__(
        self,
        encoding: str | Encoding | Callable[[NDArray[Any]], ArrayLike] = _LEFT_PAD,
        decomposition: str | Transform = dwt,
        wavelet: str = "db2",
        boundary: str = "symmetric",
        level: int = 3,
        bands: str | Sequence[str] = "all",
        statistic: str | Statistic = mav,
        symbolic: str | Symbolic | None = None,
        inputs: str = "integers",
        time_axis: int | None = None,
        join: Mapping[str, Mapping[str, Any]] | None = None,
        reducer: Any = None,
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
        self.time_axis = time_axis
        self.join = join
        self.reducer = reducer

    @classmethod
    def of(cls, extractor: Extractor, inputs: Inputs, blocks: EqualBlocks | None = None) -> Self:
        """The transformer that does what this extractor does, as if fitted on these inputs."""
        settings = {field.name: getattr(extractor, field.name) for field in fields(extractor)}
        del settings["example"], settings["zscore"]
        settings["reducer"] = blocks.reducer if blocks else None
        if isinstance(inputs, Signals):
            time_axis = inputs.time_axis if inputs.channels > 1 else None
            fitted = cls(**settings, inputs="signals", time_axis=time_axis)
            fitted.shape_ = Shape.of(inputs)
        else:
            fitted = cls(**settings)
            fitted.shape_ = None
            fitted.n_features_in_ = 1
        fitted.extractor_ = extractor
        fitted.blocks_ = blocks
        return fitted

    def fit(self, X: Any, y: object = None) -> Self:
        """Check the settings and the input. With `join`, learn each block's scale."""
        self._prepare(X)
        if self.blocks_:
            self.blocks_.fit(self._features(X), y)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """The same as `fit` and `transform`, with the features computed once."""
        self._prepare(X)
        features = self._features(X)
        return self.blocks_.fit_transform(features, y) if self.blocks_ else features

    def _prepare(self, X: Any) -> None:
        kind = check_choice("inputs", self.inputs, ("integers", "signals", "auto"))
        recorded = not is_one_column(X) if kind == "auto" else kind == "signals"
        steps = _looked_up(self.get_params(deep=False))
        del steps["inputs"], steps["time_axis"], steps["reducer"]
        steps["join"] = {name: _looked_up(own) for name, own in (self.join or {}).items()}
        if isinstance(self.encoding, str | type):
            steps["encoding"] = steps["encoding"]()
        if not isinstance(steps["encoding"], Encoding):
            steps["encoding"] = Custom(steps["encoding"])
        example: Inputs
        if recorded or getattr(X, "ndim", 2) == 3:
            signals, _ = as_signals(X, self.time_axis)
            example = signals.example
            self.shape_ = Shape.of(signals)
        else:
            example = steps["encoding"].longest(self._columns(X, reset=True)[0])
            self.shape_ = None
        self.extractor_ = Extractor(example, **steps)
        sizes = self.extractor_.sizes
        if self.join and getattr(self, "n_features_in_", 1) > 1:
            raise InputError("join takes signals, or one column of integers. Pass one at a time.")
        if self.reducer is not None and not self.join:
            raise InputError("Without join, make the reducer the next step of a Pipeline.")
        self.blocks_ = EqualBlocks(sizes, self.reducer) if self.join else None

    def transform(self, X: Any) -> Floats:
        """A row of features for each row of X."""
        check_is_fitted(self)
        features = self._features(X)
        return self.blocks_.transform(features) if self.blocks_ else features

    def _features(self, X: Any) -> Floats:
        if self.shape_:
            return self.extractor_(as_signals_like(X, self.shape_))
        features = list(map(self.extractor_, self._columns(X, reset=False)))
        return features[0] if len(features) == 1 else np.hstack(features)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[Any]:
        """Names such as `A3`, prefixed with the input's name where there are several inputs."""
        check_is_fitted(self)
        names = [column.name for column in self.extractor_.columns]
        if self.blocks_:
            return self.blocks_.get_feature_names_out(names)
        if getattr(self, "n_features_in_", 1) > 1:
            if input_features is None:
                numbered = [f"x{index}" for index in range(self.n_features_in_)]
                input_features = getattr(self, "feature_names_in_", numbered)
            names = [f"{source} {name}" for source in input_features for name in names]
        return np.array(names, dtype=object)

    def _columns(self, X: Any, reset: bool) -> list[Integers]:
        values = check_array(X, ensure_non_negative=True, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        is_table = isinstance(X, np.ndarray | list | tuple) or hasattr(X, "iloc")
        return list(as_integers(X if is_table else values).T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.inputs == "integers"
        tags.input_tags.categorical = True  # scikit-learn's checks then pass whole numbers
        return tags


def _looked_up(steps: Mapping[str, Any]) -> dict[str, Any]:
    """With each option's name replaced by what it stands for."""
    return {
        key: named(_GROUPS[key], step) if key in _GROUPS and isinstance(step, str) else step
        for key, step in steps.items()
    }
