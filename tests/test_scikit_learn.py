"""Every classifier, splitter and transformer of scikit-learn acts here as it does there."""

import inspect
import warnings

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import BaseCrossValidator, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators
from support import bumps, job, write_files

from parity_bench import Kind, evaluate, pipeline
from parity_bench.errors import InputError

RAW = ("transform=raw", "feature=coefficients", "balance=false")
X, PLACES = bumps(96, 20, classes=4, height=0.8)
X = X[:, 10:16]
LABELS = {
    "two numbers": np.array([5, 2, 2, 2])[PLACES],
    "three names": np.array(["well", "ill", "well", "unsure"])[PLACES],
}
GROUPS = 100 - np.arange(96) // 8


def built(kind):
    """With the least that it needs, and a seed."""
    takes = inspect.signature(kind).parameters
    needed = {name for name, one in takes.items() if one.default is one.empty}
    given = {"estimator": LogisticRegression(), "estimators": [("a", GaussianNB())]}
    settings = {name: given[name] for name in needed & given.keys()}
    small = {"random_state": 0, "n_estimators": 5, "max_iter": 5}
    return kind(**settings, **{name: value for name, value in small.items() if name in takes})


def plain(y, *steps):
    """Fitted on the rows that `evaluate` trains its frozen model on. None if that cannot be."""
    train = job_of(y).schedule.trials[-1].train
    try:
        fitted = make_pipeline(StandardScaler(), *map(clone, steps)).fit(X[train], y[train])
        assert fitted.predict(X).shape == y.shape
    except Exception:
        return None
    return fitted


def job_of(y, groups=None, **objects):
    made = job(*RAW, *([] if objects else ["protocol=holdout"]), **objects)
    made.cache.use_arrays(X, y, groups)
    return made


def each(kind):
    for _, found in all_estimators(kind):
        try:
            yield built(found)
        except TypeError:  # it needs settings that only its user can give
            continue


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.filterwarnings("ignore")
def test_every_classifier_predicts_as_in_a_plain_pipeline(labels):
    y, checked = LABELS[labels], []
    for model in each("classifier"):
        if (theirs := plain(y, model)) is None:
            continue
        result = evaluate(*RAW, "protocol=holdout", X=X, y=y, model=model)
        rows, name = result[Kind.TEST].predictions, type(model).__name__
        assert list(result.classes.array[rows.predicted]) == list(theirs.predict(X[rows.item])), (
            name
        )
        assert list(result.model.predict(X)) == list(theirs.predict(X)), name
        if hasattr(theirs, "predict_proba"):
            np.testing.assert_allclose(
                result.model.predict_proba(X), theirs.predict_proba(X), atol=1e-6, err_msg=name
            )
        checked.append(type(model))
    assert len(checked) >= 30
    assert {StackingClassifier, VotingClassifier} <= set(checked)


@pytest.mark.filterwarnings("ignore")
def test_every_transformer_of_features_acts_as_in_a_plain_pipeline():
    y, model, checked = LABELS["three names"], LogisticRegression(), 0
    for reducer in each("transformer"):
        if (theirs := plain(y, reducer, model)) is None:
            continue
        if type(reducer).__name__ in ("KernelCenterer", "TargetEncoder"):
            continue  # they want a kernel, or categories
        name = type(reducer).__name__
        ours = pipeline(*RAW, reducer=reducer, model=model)
        train = job_of(y).schedule.trials[-1].train
        assert list(ours.fit(X[train], y[train]).predict(X)) == list(theirs.predict(X)), name
        try:
            frozen = evaluate(
                *RAW, "protocol=holdout", X=X, y=y, reducer=reducer, model=model
            ).model
        except InputError as error:  # scikit-learn only warns that it has too few to select from
            assert name == "SelectKBest", error  # noqa: PT017
            continue
        assert list(frozen.predict(X)) == list(theirs.predict(X)), name
        checked += 1
    assert checked >= 35


class ByGroup(BaseCrossValidator):
    def get_n_splits(self, X=None, y=None, groups=None):
        return 2

    def _iter_test_masks(self, X=None, y=None, groups=None):
        return [groups % 2 == 0, groups % 2 == 1]


def splitters():
    given = {"LeavePOut": [1], "LeavePGroupsOut": [1], "PredefinedSplit": [np.arange(96) // 4 % 3]}
    for name, kind in vars(model_selection).items():
        if inspect.isclass(kind) and hasattr(kind, "split") and not name.startswith("Base"):
            takes = inspect.signature(kind).parameters
            seeded = "random_state" in takes and "shuffle" not in takes
            yield kind(*given.get(name, ()), **({"random_state": 0} if seeded else {}))
    yield ByGroup()


@pytest.mark.parametrize("splitter", splitters(), ids=lambda one: type(one).__name__)
def test_every_splitter_gives_the_scores_of_cross_val_score(splitter):
    y, model = LABELS["three names"], GaussianNB()
    groups = GROUPS if "Group" in type(splitter).__name__ else None
    with warnings.catch_warnings(action="error"):
        result = evaluate(*RAW, X=X, y=y, groups=groups, model=model, protocol=splitter)
    steps = make_pipeline(StandardScaler(), model)
    expected = cross_val_score(steps, X, y, groups=groups, cv=splitter)
    assert [e.confusion.accuracy for e in result.of(Kind.SPLIT)] == pytest.approx(expected)


@pytest.mark.parametrize(("more", "rows"), [("", 24), ("\ntest_size: 10", 10)])
def test_a_time_series_split_counts_its_test_size_in_rows(tmp_path, monkeypatch, more, rows):
    target = f"_target_: sklearn.model_selection.TimeSeriesSplit\nn_splits: 3{more}"
    write_files(tmp_path, {"conf/protocol/tss.yaml": target})
    monkeypatch.chdir(tmp_path)
    result = evaluate("model=ridge", "protocol=tss", X=X, y=PLACES)
    assert [e.confusion.rows for e in result.of(Kind.SPLIT)] == [rows] * 3


def test_a_fitted_model_shows_what_it_has_learned():
    y = LABELS["three names"]
    ours = pipeline(*RAW, "model=logistic").fit(X, y)[-1]
    theirs = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)[-1]
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert list(ours.estimator_.classes_) == ["ill", "unsure", "well"]
    assert pipeline(*RAW, "model=tree").fit(X, y)[-1].feature_importances_.shape == (6,)
    assert not hasattr(pipeline("model=logistic")[-1], "coef_")


@pytest.mark.parametrize("model", ["logistic", "svm"])
def test_a_positive_class_that_sorts_first_gets_the_high_scores(tmp_path, model):
    rows = "".join(f"{n},{'even' if n % 2 == 0 else 'odd'}\n" for n in range(300))
    (tmp_path / "labels.csv").write_text(f"integer,label\n{rows}")
    settings = f"task=file task.path={tmp_path}/labels.csv task.positive=even model={model}"
    metrics = job(*RAW, "protocol=holdout", settings).bench.run().metrics
    assert metrics["test_accuracy"] == metrics["test_roc_auc"] == 1


def test_a_reducer_sees_the_tasks_own_labels():
    reducer = SelectFromModel(LogisticRegression(class_weight={"ill": 100}))
    result = evaluate(*RAW, "protocol=holdout", X=X, y=LABELS["three names"], reducer=reducer)
    assert list(result.model["reducer"].estimator_.classes_) == ["ill", "unsure", "well"]


def test_a_search_over_svcs_that_score_pairs_has_a_true_roc_auc():
    def area(shape):
        model = model_selection.GridSearchCV(SVC(), {"decision_function_shape": [shape]}, cv=2)
        return evaluate(*RAW, "protocol=holdout", X=X, y=PLACES, model=model).metrics[
            "test_roc_auc"
        ]

    assert area("ovo") == area("ovr")


def test_a_class_weight_of_null_is_a_configuration_of_its_own():
    typed = "task=prime data.max=999 model=logistic protocol=holdout"
    assert job(typed).params != job(typed, "+model.class_weight=null").params
