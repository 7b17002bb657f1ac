from functools import partial

import numpy as np
import pytest
from scipy.sparse import linalg
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import DBSCAN, Birch
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, RidgeClassifierCV
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from support import job

from parity_bench import VoteClassifier
from parity_bench.errors import InputError
from parity_bench.features.extractor import Extractor
from parity_bench.features.statistics import energy
from parity_bench.model.balanced import Balanced
from parity_bench.model.ridge import Ridge
from parity_bench.model.supervised import rbf_svm


def test_the_score_is_the_weighted_mean_of_the_clusters_shares():
    X = [[0, 0], [0, 9], [0, 9], [9, 9], [9, 0], [9, 0]]
    vote = VoteClassifier("exact", weights=[3, 1]).fit(X, [0, 0, 1, 1, 1, 1])
    expected = [0.75 / 3 + 0.25 * 2 / 3, 0.75 + 0.25 * 2 / 3]
    assert vote.score_samples([[1, 1], [8, 8]]) == pytest.approx(expected)
    assert vote.threshold_ == pytest.approx(4 / 6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("clusterer", ["kmeans", "exact", "gmm"])
@pytest.mark.parametrize(("value", "noise"), [(2, 0), (2, 1e-15), (0.3, 1e-9), (1e8, 1e-7)])
def test_a_column_that_varies_by_rounding_error_votes_the_base_rate(clusterer, value, noise):
    y = np.arange(90) % 3 == 0
    X = value + noise * y[:, None]  # the noise would give the labels away
    vote = VoteClassifier(clusterer).fit(X, y)
    assert vote.score_samples(X) == pytest.approx(np.full(90, 1 / 3))
    assert not vote.predict(X).any()


def test_total_energy_of_integers_with_equally_many_ones_is_constant():
    integers = np.array([n for n in range(4096) if n.bit_count() == 6], dtype=np.uint64)
    bands = Extractor(integers[:1], boundary="periodization", level=1, statistic=energy)(integers)
    total = bands.sum(axis=1, keepdims=True)
    assert len(set(VoteClassifier().fit(total, integers % 2).score_samples(total))) == 1


@pytest.mark.parametrize(
    "model",
    [
        VoteClassifier(),
        Balanced(LogisticRegression()),
        Balanced(RidgeClassifier()),
        Balanced(GaussianNB()),
        Balanced(KNeighborsClassifier(100)),
        Balanced(rbf_svm().set_params(nystroem__random_state=0)),
    ],
)
def test_a_rare_class_is_still_predicted(model):
    generator = np.random.default_rng(0)
    y = generator.random(4000) < 0.05
    X = (generator.normal(size=4000) + y)[:, None]
    predicted = model.fit(X[:2000], y[:2000]).predict(X[2000:])
    assert predicted[y[2000:]].mean() > 0.5
    assert predicted[~y[2000:]].mean() < 0.5


@pytest.mark.parametrize(
    "model",
    [
        CalibratedClassifierCV(LinearSVC()),
        RandomForestClassifier(20),
        AdaBoostClassifier(n_estimators=10),
        make_pipeline(StandardScaler(), KNeighborsClassifier(25)),
    ],
)
def test_any_classifier_predicts_primes(model):
    result = job("task=prime protocol=holdout", model=model).bench.run()
    assert result.metrics["test_balanced_accuracy"] > 0.62  # at a threshold of 0.5, 50 to 55


@pytest.mark.parametrize(
    "model", [VoteClassifier(n_clusters=5), Balanced(CalibratedClassifierCV()), Ridge()]
)
def test_rare_ones_among_many_classes_are_still_predicted(model):
    generator = np.random.default_rng(0)
    y = generator.choice(3, 6000, p=[0.9, 0.05, 0.05])
    X = generator.normal(size=(6000, 2)) + 1.2 * np.eye(3)[y, 1:]
    assert balanced_accuracy_score(y[3000:], model.fit(X[:3000], y[:3000]).predict(X[3000:])) > 0.55


def test_of_many_classes_the_vote_takes_the_highest_share_against_its_training_share():
    X, y = np.repeat([0, 9], [6, 6])[:, None], list("aaaabb" + "aaaaac")
    vote = VoteClassifier("exact").fit(X, y)
    expected = np.array([[4, 2, 0], [5, 0, 1]]) / 6
    assert vote.predict_proba([[0], [9]]) == pytest.approx(expected)
    assert vote.predict([[0], [9]]).tolist() == ["b", "c"]


def test_the_vote_takes_any_clusterer_that_can_predict():
    X, y = np.repeat([0, 5, 9], 10)[:, None], np.repeat([0, 1, 0], 10)
    for vote in (VoteClassifier(Birch(n_clusters=3)), VoteClassifier("exact", n_clusters=3)):
        assert vote.fit(X, y).predict_proba([[1], [5], [8]])[:, 1].tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="DBSCAN has no predict"):
        VoteClassifier(DBSCAN()).fit(X, y)


@pytest.mark.parametrize(
    ("rows", "columns", "classes"), [(60, 5, 2), (30, 80, 2), (45, 90, 3), (90, 9, 4)]
)
def test_ridge_is_scikit_learns(rows, columns, classes):
    generator, y = np.random.default_rng(0), np.arange(rows) % (classes + 1) % classes
    X, new = generator.normal(size=(2, rows, columns)) + y[:, None] / 3
    ours = Ridge().fit(X, y)
    theirs = RidgeClassifierCV(np.multiply(ours.alphas, columns), class_weight="balanced")
    expected = make_pipeline(StandardScaler(), theirs).fit(X, y).decision_function(new)
    assert ours.alpha_ == pytest.approx(theirs.alpha_)
    np.testing.assert_allclose(ours.decision_function(new), expected, atol=1e-7)


def test_a_solver_with_one_generator_for_the_process_repeats_itself_on_threads(monkeypatch):
    def run(threads):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        built = job(
            "protocol=repeated data.max=3000 task=popcount_parity", model=LinearSVC(loss="hinge")
        )
        return built.bench.run()

    assert run("1") == run("4")


@pytest.mark.parametrize("classes", [2, 4])
def test_a_large_ridge_solves_the_same_system_as_scikit_learns(classes, monkeypatch):
    monkeypatch.setattr("parity_bench.model.least_squares.DIRECT", 50)
    generator = np.random.default_rng(0)
    y = generator.integers(classes + 1, size=300) % classes
    X = generator.normal(size=(300, 120)).cumsum(axis=1) + y[:, None] * (np.arange(120) % 2)
    ours, scaled = Ridge().fit(X, y), StandardScaler().fit_transform(X)
    theirs = RidgeClassifier(ours.alpha_, class_weight="balanced").fit(scaled, y)
    np.testing.assert_allclose(ours.scores(X), theirs.decision_function(scaled), atol=1e-3)


@pytest.mark.parametrize("labels", [[1, 2], ["ill", "well"]])
def test_a_class_weight_goes_to_the_label_that_it_names(labels):
    X, y = np.random.default_rng(0).normal(size=(100, 4)), np.array(labels * 50)
    model = LogisticRegression(class_weight={labels[0]: 100})
    assert Balanced(model).fit(X, y).predict(X).tolist() == model.fit(X, y).predict(X).tolist()


def test_an_svc_that_scores_pairs_of_classes_predicts_as_it_does_alone():
    (X, y), model = load_iris(return_X_y=True), SVC(decision_function_shape="ovo")
    assert Balanced(model).fit(X, y).predict(X).tolist() == model.fit(X, y).predict(X).tolist()


def test_a_ridge_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr("parity_bench.model.least_squares.DIRECT", 50)
    monkeypatch.setattr(linalg, "cg", partial(linalg.cg, maxiter=1))
    with pytest.raises(InputError, match="did not converge"):
        Ridge().fit(np.random.default_rng(0).normal(size=(99, 99)), np.arange(99) % 2)


@pytest.mark.parametrize("classes", [2, 3])
def test_without_balance_ridge_is_scikit_learns(classes):
    generator = np.random.default_rng(0)
    y = generator.integers(classes + 3, size=200).clip(max=classes - 1)
    X = 50 + generator.normal(size=(200, 9)) * np.arange(1, 10) + y[:, None]
    ours = Ridge(balance=False).fit(X, y)
    theirs = make_pipeline(StandardScaler(), RidgeClassifierCV(9 * np.array(ours.alphas))).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-8)
    linear = (X @ ours.coef_.T + ours.intercept_).squeeze()
    np.testing.assert_allclose(linear, ours.decision_function(X), atol=1e-8)


@pytest.mark.parametrize(("classes", "columns"), [(2, 5), (4, 5), (2, 1000), (3, 1000)])
def test_ridges_probabilities_are_calibrated_on_new_rows(classes, columns):
    """With 1,000 features it gets every training row right, which must not make it sure."""
    generator, y = np.random.default_rng(0), np.arange(3400) % classes
    means = generator.normal(size=(classes, columns)) * 0.6 / columns**0.27
    X = generator.normal(size=(len(y), columns)) + means[y]
    fitted = Ridge().fit(X[:400], y[:400])
    shares = fitted.predict_proba(X[400:])
    assert (shares.argmax(axis=1) == fitted.predict(X[400:])).all()
    assert shares.max(axis=1).mean() == pytest.approx(fitted.score(X[400:], y[400:]), abs=0.06)


@pytest.mark.parametrize("model", ["vote", "ridge", "logistic", "svm"])
def test_without_balance_a_rare_class_that_nothing_tells_is_not_predicted(model):
    def run(balance):
        settings = f"model={model} balance={balance} data.max=2000 feature=std bands=D3"
        built = job("protocol=holdout task=divisible task.modulus=11", settings)
        return built.params.get("balance"), built.bench.run().metrics["test_accuracy"]

    (recorded, plain), (default, balanced) = run("false"), run("true")
    assert (recorded, default) == ("false", None)
    assert balanced < 0.8 < 0.9 < plain
