import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut
from support import bumps, subjects

from parity_bench import pipeline
from parity_bench.api.inputs import prepared
from parity_bench.config.job import Job
from parity_bench.config.search_grid import search_grid
from parity_bench.errors import InputError
from parity_bench.jobs.candidates import validate
from parity_bench.jobs.nested import nest

GRID = ("model=ridge", "feature=std", "wavelet=haar,db2,db4", "level=1,2")


def jobs_of(X, y, groups, *overrides):
    composer, cache, _ = prepared((), X, y, groups, {})
    return [Job(settings, cache) for settings in search_grid(composer, cache, overrides)]


def predicted(found):
    rows = found.result["test"].predictions
    return rows.predicted[rows.item.argsort()]


def test_a_nested_search_is_a_plain_double_loop():
    X, y, groups = subjects()
    points = [(f"wavelet={w}", f"level={n}") for w in ("haar", "db2", "db4") for n in (1, 2)]

    def fitted(point, rows):
        return pipeline(*GRID[:2], *point).fit(X[rows], y[rows], model__groups=groups[rows])

    def merit(point, rows):
        guesses, areas = np.empty(len(rows)), []
        for train, held in LeaveOneGroupOut().split(rows, groups=groups[rows]):
            model = fitted(point, rows[train])
            guesses[held] = model.predict(X[rows[held]])
            areas.append(roc_auc_score(y[rows[held]], model.decision_function(X[rows[held]])))
        return round(balanced_accuracy_score(y[rows], guesses), 9), np.mean(areas)

    expected, winners = np.empty(len(y)), []
    for rest, test in LeaveOneGroupOut().split(X, groups=groups):
        winners.append(max(points, key=lambda point, rows=rest: merit(point, rows)))
        expected[test] = fitted(winners[-1], rest).predict(X[test])
    found = nest(jobs_of(X, y, groups, *GRID))
    assert len(set(winners)) == len(set(found.ranking.chosen)) > 1
    assert predicted(found).tolist() == expected.tolist()
    best = max(points, key=lambda point: merit(point, np.arange(len(y))))
    assert found.result.model.predict(X).tolist() == fitted(best, slice(None)).predict(X).tolist()


@pytest.mark.parametrize("count", [6, 9])
def test_a_groups_labels_never_change_its_predictions(count):
    X, y, groups = subjects(count)
    own = groups == "b"
    first, second = (nest(jobs_of(X, labels, groups, *GRID)) for labels in (y, y ^ own))
    assert predicted(first)[own].tolist() == predicted(second)[own].tolist()
    assert predicted(first)[~own].tolist() != predicted(second)[~own].tolist()


def test_when_a_search_is_nested():
    def protocol(count, *overrides):
        X, y = bumps(rows=4 * count)
        jobs = jobs_of(X, y, np.arange(len(y)) // 4, *GRID, *overrides)
        return jobs[0].params["protocol"]

    assert [protocol(24), protocol(25)] == ["leave_group_out", "selected"]
    assert protocol(24, "protocol=selected") == "selected"
    assert protocol(25, "protocol=leave_group_out") == "leave_group_out"
    X, y, groups = subjects()
    with pytest.raises(InputError, match="each class in 3 groups, and the class '2' is in 2"):
        nest(jobs_of(X, np.where(groups < "c", 2, y), groups, *GRID))
    with pytest.raises(InputError, match="search has its own protocol"):
        nest(jobs_of(X, y, groups, *GRID, "protocol=repeated"))


def test_the_default_grid_suits_the_signals_and_keeps_what_is_pinned():
    def tried(length, *pinned):
        jobs = jobs_of(*bumps(length=length), None, *pinned)
        keys = ("transform", "feature", "level", "wavelet", "model")
        return {key: {job.params.get(key) for job in jobs} - {None} for key in keys}

    short = tried(24)
    assert short["transform"] == {"swt_packet", "dwt", "swt", "fourier"}
    assert (short["level"], short["model"]) == ({"3", "7"}, {"ridge"})
    assert tried(200)["level"] == {"3", "5", "7"}
    pinned = tried(200, "wavelet=coif1", "model=tree", "level=2")
    assert [pinned[key] for key in ("wavelet", "model", "level")] == [{"coif1"}, {"tree"}, {"2"}]


@pytest.mark.slow
def test_on_noise_few_searches_find_a_candidate_behind():
    found = []
    for seed in range(100):
        X, y = bumps(rows=100, length=64, seed=seed, height=0)
        jobs = jobs_of(X, y, None, "transform=raw", "feature=mav,skewness", "model=ridge")
        (ranking,), _ = validate([job.settings for job in jobs], jobs[0].cache, jobs[0])
        found.append(any(ranking.behind))
    assert np.mean(found) <= 0.05
