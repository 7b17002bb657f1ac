from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import reference
from support import bumps, job, write_signals

from parity_bench import evaluate
from parity_bench.compute import arrays
from parity_bench.errors import InputError
from parity_bench.features import packed, statistics
from parity_bench.model import learner
from parity_bench.options.files import built_in
from parity_bench.protocol import bench as benches
from parity_bench.result.kinds import Kind
from parity_bench.task.inputs import Signals

HELD_OUT = sorted(set(built_in("protocol")) - {"in_sample", "leave_group_out"})  # it needs groups


def build(*overrides, **objects):
    return job(*overrides, **objects).bench


@pytest.fixture
def scores_of(monkeypatch):
    """Every score that the models of a bench give, those of ranges included."""
    seen, prepared = [], learner.prepared

    def watched(model, features):
        features = prepared(model, features)
        seen.append(model[-1].scores(features))
        return features

    monkeypatch.setattr(benches, "prepared", watched)
    monkeypatch.setattr(learner, "prepared", watched)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def run(bench):
        seen.clear()
        return bench.run().evaluations[0], np.concatenate(seen)

    return run


def with_scored_labels_flipped(bench, trial):
    data = bench.data
    if trial.rows is None:
        return replace(bench, data=replace(data, rule=lambda n: ~data.rule(n)))
    labels = data.labels.copy()
    labels[trial.rows] ^= 1
    return replace(bench, data=replace(data, labels=labels))


def check_flipping(bench, scores_of):
    for trial in bench.trials:
        alone = replace(bench, trials=[trial])
        (old, before), (new, after) = map(
            scores_of, (alone, with_scored_labels_flipped(alone, trial))
        )
        np.testing.assert_array_equal(before, after)
        assert new.threshold == old.threshold
        assert new.confusion.matrix == old.confusion.matrix[::-1]


@pytest.mark.parametrize("protocol", HELD_OUT)
@pytest.mark.parametrize("model", ["", "model=logistic reducer=select_k"])
def test_flipping_the_scored_labels_changes_no_prediction(protocol, model, scores_of):
    settings = f"protocol={protocol} data.max=1500 protocol.n_splits=3 clusterer.n_init=1"
    check_flipping(build(settings, model), scores_of)


def test_a_threshold_is_chosen_on_training_rows_alone(scores_of):
    check_flipping(
        build("task=prime protocol=holdout model=extra_trees model.n_estimators=9"), scores_of
    )


@pytest.mark.parametrize(
    ("protocol", "grouped"), [*product(["full", "kfold"], [False, True]), ("leave_group_out", True)]
)
def test_flipping_changes_no_prediction_on_signals_and_groups(
    tmp_path, protocol, grouped, scores_of
):
    write_signals(
        tmp_path / "s.csv", *bumps(60), **{"subject": np.arange(60) // 4} if grouped else {}
    )
    settings = f"task.path={tmp_path}/s.csv protocol={protocol} protocol.n_splits=2 level=2"
    check_flipping(build("experiment=signals", settings), scores_of)


def test_that_check_catches_the_in_sample_leak(scores_of):
    with pytest.raises(AssertionError):
        check_flipping(build("experiment=paper_v1"), scores_of)


@pytest.mark.parametrize(
    "steps",
    [
        "reducer=pca",
        "reducer=select_k",
        "reducer=soft_steps",
        "model=ridge",
        "model=svm",
        "model=mlp",
    ],
)
def test_scaling_and_reducing_see_no_scored_row(steps):
    bench = build("protocol=holdout", "data.max=999", steps)
    test = bench.trials[1]
    integers = bench.data.inputs.copy()
    integers[test.scored[1:]] += 2**31
    changed = replace(bench, data=replace(bench.data, inputs=integers))
    first, second = (one.run()["test"].predictions.score for one in (bench, changed))
    assert first[0] == second[0]
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(
    "settings",
    [
        (),
        ("model=mlp", "feature=entropy"),
        ("task=cbf", "task.rows=60", "transform=swt_packet", "model=ridge"),
    ],
)
@pytest.mark.slow
def test_results_do_not_depend_on_workers_or_block_sizes(settings, monkeypatch):
    overrides = "data.max=999", "protocol.n_splits=3", *settings
    expected = build(*overrides).run()
    monkeypatch.setattr(packed, "BLOCK_VALUES", 2**13)
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 2**13)
    monkeypatch.setattr(benches, "CHUNK_VALUES", 2**14)
    for workers in "15":
        monkeypatch.setenv("OMP_NUM_THREADS", workers)
        assert build(*overrides).run() == expected


def test_a_task_that_fails_inside_a_range_never_shortens_it():
    bench = build("protocol=range_shift", "clusterer=exact")
    data = replace(bench.data, rule=lambda n: next(iter(())) if n[0] > 10**5 else n % 2)
    with pytest.raises(RuntimeError):
        replace(bench, data=data).run()


def percentages(result):
    names = ["val_accuracy", "test_accuracy", "splits_mean", "splits_std"]
    names += [f"{e.name}_accuracy" for e in result.of(Kind.RANGE)]
    return " ".join(f"{100 * result.metrics[name]:.2f}" for name in names)


@pytest.mark.parametrize(
    ("overrides", "figures"),
    [
        ("boundary=antireflect", "96.20 95.80 96.02 0.37 94.50 85.37 77.46 67.47"),
        ("wavelet=coif3 boundary=constant", "100.00 " * 3 + "0.00" + " 100.00" * 4),
        ("clusterer=exact", "83.25 84.26 84.19 0.57"),
    ],
)
@pytest.mark.slow
def test_figures_that_a_plain_implementation_gave(overrides, figures):
    assert percentages(evaluate(*overrides.split())).startswith(figures)


def test_other_models_on_the_default_features():
    def accuracy(model):
        return build("protocol=holdout", f"model={model}").run()["test"].confusion.accuracy

    assert f"{accuracy('logistic'):.2%}" == "84.26%"
    assert accuracy("tree") == pytest.approx(0.965, abs=0.005)


def test_shuffled_labels_score_at_chance():
    low, high = evaluate("task=shuffled", "protocol=holdout", "model=tree")[
        "test"
    ].confusion.interval
    assert low < 0.5 < high


def test_residues_hold_the_answer_to_parity():
    built = job("symbolic=residues protocol=holdout model=logistic")
    assert built.bench.run()["test"].confusion.accuracy == 1
    assert built.notes == [
        "The feature 'mod 2' alone decides the label: it is the answer to this task."
    ]
    assert job("symbolic=residues protocol=holdout task=prime").notes == []


@pytest.mark.parametrize(
    ("wavelet", "mode", "modulus", "clusters"),
    [("db2", "symmetric", 2, 2), ("sym4", "smooth", 2, 3), ("coif1", "constant", 4, 4)],
)
@pytest.mark.slow
def test_an_independent_implementation_predicts_every_test_row_alike(
    wavelet, mode, modulus, clusters
):
    integers, predicted = reference.holdout_predictions(1500, wavelet, mode, modulus, clusters)
    task = f"task=residue task.modulus={modulus} data.max=1500 protocol=holdout"
    result = build(task, f"wavelet={wavelet} boundary={mode} clusterer.n_clusters={clusters}").run()
    rows = result["test"].predictions
    assert (rows.item.tolist(), rows.predicted.tolist()) == (integers, predicted)
    assert result.model.predict(np.array(integers)[:, None]).tolist() == predicted


def test_a_perfect_score_on_the_studys_ranges_fails_on_the_whole_width():
    metrics = build("wavelet=sym4 boundary=constant protocol.n_splits=2").run().metrics
    assert metrics["test_accuracy"] == metrics["shift_100001_1000000_accuracy"] == 1
    assert metrics["wide_accuracy"] == pytest.approx(0.74, abs=0.01)


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "model=logistic",
        "model=tree",
        "model=ridge",
        "model=nearest",
        "clusterer=exact wavelet=haar",
        "clusterer=gmm clusterer.n_init=1",
        "reducer=pca",
    ],
)
def test_no_result_depends_on_the_features_unit(settings):
    def matrices(**objects):
        result = build("protocol=holdout data.max=3000", settings, **objects).run()
        return [evaluation.confusion.matrix for evaluation in result.evaluations]

    expected = matrices()
    for unit in (1e-15, 1e-10, 3.7, 1e15):
        assert matrices(feature=lambda band, unit=unit: statistics.mav(band) * unit) == expected


@pytest.mark.parametrize(
    "settings",
    [
        "feature=classic",
        "feature=kurtosis model=logistic",
        "feature=coefficients boundary=smooth model=ridge",
        "transform=swt_packet wavelet=haar feature=profile reducer=soft_steps model=ridge",
    ],
)
def test_no_result_depends_on_the_signals_unit(settings):
    X, y = bumps(height=0.7)
    first, *others = (
        evaluate("protocol=holdout", *settings.split(), X=X * unit, y=y).metrics
        for unit in (1, 1e-15, 1e15)
    )
    assert others == [first, first]


def test_a_mixture_clusters_small_features():
    settings = "transform=pooling level=8 feature=energy clusterer=gmm protocol=holdout"
    assert f"{build(settings).run().metrics['test_accuracy']:.2%}" == "62.47%"


def test_rows_without_a_twin_are_scored_apart():
    result = build("encoding=right_pad task=divisible model=tree protocol=selected").run()
    test = result["test"]
    assert (test.confusion.rows - test.unseen.rows, round(test.unseen.accuracy, 2)) == (1349, 0.62)
    assert test.predictions.correct[~test.predictions.unseen].all()
    assert 0 < result.metrics["shift_10001_20000_unseen_share"] < 1
    assert "test_unseen_accuracy" not in build("protocol=holdout").run().metrics


def test_work_that_cannot_fit_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("parity_bench.compute.memory.available", lambda: 5 * 2**30)
    wide = "transform=packet level=8 wavelet=db38 feature=coefficients reducer=pca"
    with pytest.raises(InputError, match="GB of memory"):
        build(wide)


@pytest.mark.slow
def test_the_interval_of_pooled_folds_holds_chance_on_random_labels():
    template, covered = build("model=ridge protocol=holdout", task=bumps), []
    for seed in range(300):
        data = replace(template.data, inputs=Signals.of(bumps(seed=seed, height=0)[0][:, None]))
        low, high = replace(template, data=data).run()["val"].confusion.interval
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) >= 0.93
