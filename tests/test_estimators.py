import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from parity_bench import Representation, VoteClassifier
from parity_bench.encoding.bits import Gray, LeftPad
from parity_bench.errors import InputError
from parity_bench.features.statistics import energy
from parity_bench.features.symbolic import residues
from parity_bench.model.balanced import Balanced
from parity_bench.model.ridge import Ridge
from parity_bench.model.steps import SoftSteps
from parity_bench.model.supervised import Nearest
from parity_bench.transform.spectra import fourier


@parametrize_with_checks(
    [
        Representation(),
        VoteClassifier(n_init=1),
        VoteClassifier("exact"),
        VoteClassifier("gmm", n_init=1),
        Balanced(LogisticRegression()),
        Ridge(),
        Nearest(),
        SoftSteps(),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pipeline_gives_the_published_figure_without_hydra_or_mlflow():
    program = """
import sys, numpy as np
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from parity_bench import Representation, VoteClassifier
n = np.arange(10001)
split = train_test_split(n, test_size=0.2, stratify=n % 2, random_state=42)
pipeline = make_pipeline(Representation(), VoteClassifier())
print(f"{cross_val_score(pipeline, n[:, None], n % 2, cv=[split])[0]:.2%}")
print({"hydra", "omegaconf", "mlflow"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"84.26%", b"set()"]


@pytest.mark.parametrize("X", [[[1.5]], [[2.0**60]], [[1], [2**64 - 1]]])
def test_numbers_that_floats_may_have_rounded_are_refused(X):
    with pytest.raises(InputError, match="whole numbers"):
        Representation().fit(np.array(X, dtype=float))


@pytest.mark.parametrize("dtype", ["Int64", "UInt64", object])
def test_pandas_columns_keep_every_digit(dtype):
    integers = np.arange(2**60, 2**60 + 9, dtype=np.uint64)[:, None]
    representation = Representation(LeftPad(64))
    frame = pd.DataFrame({"n": integers[:, 0].tolist()}, dtype=dtype)
    expected = representation.fit_transform(integers)
    np.testing.assert_array_equal(representation.fit_transform(frame), expected)


def test_a_representation_takes_the_names_of_options():
    integers = np.arange(50)[:, None]
    by_name = Representation("gray", "fourier", statistic="energy", symbolic="residues")
    by_object = Representation(Gray(), fourier, statistic=energy, symbolic=residues)
    np.testing.assert_array_equal(
        by_name.fit_transform(integers), by_object.fit_transform(integers)
    )
    with pytest.raises(InputError, match="Did you mean gray"):
        Representation("grey").fit(integers)
