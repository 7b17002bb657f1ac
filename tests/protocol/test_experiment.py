from dataclasses import replace

import numpy as np
import pytest

from parity_bench import evaluate
from parity_bench.config.compose import Composer
from parity_bench.config.job import Job
from parity_bench.model.learner import Model
from parity_bench.protocol import experiment as pipeline
from parity_bench.protocol.explain import explain
from parity_bench.transform import bank

COMPOSER = Composer()
HELD_OUT = sorted(set(COMPOSER.options("protocol")) - {"in_sample"})


def build(*overrides):
    return Job(COMPOSER, overrides).experiment


@pytest.fixture
def scores_of(monkeypatch):
    """Every score that the models of an experiment give, those of ranges included."""
    seen, scores = [], Model.scores
    monkeypatch.setattr(Model, "scores", lambda *a: seen.append(scores(*a)) or seen[-1])
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def run(experiment):
        seen.clear()
        return experiment.run(), np.concatenate(seen)

    return run


def with_scored_labels_flipped(experiment, trial):
    data = experiment.data
    if not isinstance(trial.scored, np.ndarray):
        return replace(experiment, data=replace(data, rule=lambda n: ~data.rule(n)))
    labels = data.labels.copy()
    labels[trial.scored] ^= True
    return replace(experiment, data=replace(data, labels=labels))


@pytest.mark.parametrize("protocol", HELD_OUT)
@pytest.mark.parametrize("model", [(), ("model=logistic", "reducer=select_k")])
def test_flipping_the_scored_labels_changes_no_prediction(protocol, model, scores_of):
    settings = f"protocol={protocol}", "data.max=1500", "protocol.n_splits=3", "clusterer.n_init=1"
    experiment = build(*settings, *model)
    before = experiment.run()
    for trial in experiment.trials:
        flipped = with_scored_labels_flipped(experiment, trial)
        alone = replace(experiment, trials=[trial]), replace(flipped, trials=[trial])
        np.testing.assert_array_equal(*(scores_of(one)[1] for one in alone))
        old, new = before[trial.name], flipped.run()[trial.name]
        assert new.threshold == old.threshold
        assert new.confusion.matrix == old.confusion.matrix[::-1]


def test_that_check_catches_the_in_sample_leak(scores_of):
    experiment = build("experiment=paper_v1")
    flipped = with_scored_labels_flipped(experiment, *experiment.trials)
    assert not np.array_equal(scores_of(experiment)[1], scores_of(flipped)[1])


@pytest.mark.parametrize("steps", ["reducer=pca", "reducer=select_k", "model=svm", "model=mlp"])
def test_scaling_and_reducing_see_no_scored_row(steps):
    experiment = build("protocol=holdout", "data.max=999", steps)
    test = experiment.trials[1]
    integers = experiment.data.integers.copy()
    integers[test.scored[1:]] += 2**31
    changed = replace(experiment, data=replace(experiment.data, integers=integers))
    first, second = (one.run()["test"].predictions.score for one in (experiment, changed))
    assert first[0] == second[0]
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("settings", [(), ("model=mlp", "feature=entropy")])
def test_results_do_not_depend_on_workers_or_block_sizes(settings, monkeypatch):
    overrides = "data.max=999", "protocol.n_splits=3", *settings
    expected = build(*overrides).run()
    monkeypatch.setattr(bank, "BLOCK_VALUES", 2**13)
    monkeypatch.setattr(pipeline, "CHUNK_VALUES", 2**14)
    for workers in "15":
        monkeypatch.setenv("OMP_NUM_THREADS", workers)
        assert build(*overrides).run() == expected


def test_a_task_that_fails_inside_a_range_never_shortens_it():
    experiment = build("protocol=range_shift", "clusterer=exact")
    data = replace(experiment.data, rule=lambda n: next(iter(())) if n[0] > 10**5 else n % 2)
    with pytest.raises(RuntimeError):
        replace(experiment, data=data).run()


def percentages(result):
    names = ["val_accuracy", "test_accuracy", "splits_mean", "splits_std"]
    names += [f"{name}_accuracy" for name in result.family("shift")]
    return " ".join(f"{100 * result.metrics[name]:.2f}" for name in names)


@pytest.mark.parametrize(
    ("overrides", "figures"),
    [
        ("boundary=antireflect", "96.20 95.80 96.02 0.37 94.50 85.37 77.46 67.47"),
        ("wavelet=coif3 boundary=constant", "100.00 " * 3 + "0.00" + " 100.00" * 4),
        ("clusterer=exact", "83.25 84.26 84.19 0.57"),
    ],
)
def test_figures_of_an_independent_implementation(overrides, figures):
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
    job = Job(COMPOSER, ["symbolic=residues", "protocol=holdout", "model=logistic"])
    assert job.experiment.run()["test"].confusion.accuracy == 1
    assert "answer to parity" in job.notes[0]


def test_explain_sees_no_test_row_and_agrees_with_ordinary_runs():
    settings = "protocol=holdout", "clusterer=exact", "data.max=999"
    experiment = build(*settings)
    integers = experiment.data.integers.copy()
    integers[experiment.trials[1].scored] = 2**40  # the encoding would refuse these
    found = explain(replace(experiment, data=replace(experiment.data, integers=integers)), 0)
    for counts, override in [
        (found.masked[2], "encoding.mask_bit=2"),
        (found.moved[5], "encoding.lsb_position=5"),
        (found.alone["D2"], "bands=D2"),
        (found.without["A3"], "bands=[D3,D2,D1]"),
    ]:
        assert counts == build(*settings, override).run()["val"].confusion
    for parts in (found.by_bit_length, found.by_distance):
        assert sum(counts.rows for counts in parts.values()) == found.base.confusion.rows
