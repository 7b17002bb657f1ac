"""Leaving groups out, and the choices inside a fit."""

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.tree import DecisionTreeClassifier
from support import subjects

from parity_bench import evaluate, pipeline
from parity_bench.errors import InputError
from parity_bench.model.balanced import Balanced
from parity_bench.model.ridge import Ridge
from parity_bench.result.confusion import Confusion


@pytest.mark.parametrize("model", ["model=ridge", "model=tree"])
@pytest.mark.parametrize("protocol", [{}, {"protocol": LeaveOneGroupOut()}])
def test_leaving_groups_out_is_scikit_learns_cross_val_predict(model, protocol):
    X, y, groups = subjects(share=0.3)
    steps = model, "feature=quantiles"
    named = [] if protocol else ["protocol=leave_group_out"]
    result = evaluate(*steps, *named, X=X, y=y, groups=groups, **protocol)
    with sklearn.config_context(enable_metadata_routing=True):
        expected = cross_val_predict(
            pipeline(*steps), X, y, cv=LeaveOneGroupOut(), params={"groups": groups}
        )
    rows = result["val"].predictions
    assert sorted(rows.item) == list(range(len(y)))
    assert rows.predicted.tolist() == expected[rows.item].tolist()
    assert result.group_names == tuple("abcdef")


def test_kfold_is_pooled_and_keeps_its_splits():
    result = evaluate("protocol=kfold", "protocol.n_splits=4", "data.max=999", "clusterer=exact")
    assert result["val"].confusion.rows == 1000
    assert result.metrics["val_accuracy"] == pytest.approx(result.metrics["splits_mean"])
    assert "val" not in evaluate("protocol=repeated", "protocol.test_size=0.05", "data.max=999")


@pytest.mark.parametrize("columns", [5, 90])
def test_ridges_penalty_is_the_one_that_refitting_without_each_group_prefers(columns):
    generator, groups = np.random.default_rng(0), np.arange(80) // 20
    y = np.arange(80) % 2
    X = generator.normal(size=(80, columns)) + generator.normal(size=(8, columns))[2 * groups + y]
    X[:, 0] += 2 * y
    alphas, scaled, errors = np.array(Ridge().alphas) * columns, X / X.std(axis=0), []
    for alpha in alphas:
        scores = cross_val_predict(
            RidgeClassifier(alpha),
            scaled,
            y,
            groups=groups,
            cv=LeaveOneGroupOut(),
            method="decision_function",
        )
        errors.append(-scores @ (2 * y - 1) / np.linalg.norm(scores))
    assert Ridge().fit(X, y, groups).alpha_ == alphas[np.argmin(errors)] != Ridge().fit(X, y).alpha_
    assert Ridge().fit(X, y, np.zeros(80)).alpha_ == np.median(alphas)


def test_the_thresholds_folds_keep_a_group_together():
    fitted = []

    class Watched(DecisionTreeClassifier):
        def fit(self, X, y, **more):
            fitted.append(np.unique(X[:, 0], return_counts=True)[1])
            return super().fit(X, y, **more)

    groups, y = np.arange(120) // 20, np.arange(120) % 5 == 0
    X = np.column_stack([groups, np.random.default_rng(0).normal(size=120)])
    Balanced(Watched()).fit(X, y, groups)
    assert [counts.tolist() for counts in fitted] == [[20] * 6, *[[20] * 4] * 3]
    Balanced(Watched()).fit(X, y, np.zeros(120))
    assert len(fitted) == 5


def test_a_class_in_one_group_is_named():
    X, y, groups = subjects()
    with pytest.raises(InputError, match="each class in 2 groups, and the class '2' is in 1"):
        evaluate("protocol=leave_group_out", X=X, y=np.where(groups == "a", 2, y), groups=groups)
    with pytest.raises(InputError, match="needs groups"):
        evaluate("protocol=leave_group_out")


@pytest.mark.parametrize("size", [20, 50, 150, 2000])
@pytest.mark.parametrize("rates", [[0.65, 0.85] * 3, [0.65] * 6, [0.65] * 5 + [0.85]])
def test_six_groups_between_65_and_85_give_a_useful_interval(size, rates):
    right = (np.arange(size) < size * np.array(rates)[:, None]).ravel().view(np.uint8)
    groups = np.arange(6).repeat(size)
    low, high = Confusion.count(np.ones_like(right), right, 2, groups, of_folds=True).interval
    assert high - low < 0.4
