from functools import wraps

import numpy as np
import pytest
from support import job

from parity_bench.compute import parallel
from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.search_grid import search_grid
from parity_bench.jobs.candidates import validate
from parity_bench.jobs.sharing import SharedFeatures
from parity_bench.protocol.bench import Bench
from parity_bench.result.candidate import Candidate, ranked
from parity_bench.result.confusion import Confusion
from parity_bench.transform.wavelets import dwt

COMPOSER = Composer.open()


def ranking(*overrides):
    cache = JobCache(COMPOSER.sources)
    return validate(search_grid(COMPOSER, cache, overrides), cache, job())[0][0]


@pytest.mark.parametrize("task", ["task=parity", "task=cbf"])
def test_choosing_is_handed_no_test_row(monkeypatch, task):
    seen, pool = [], Bench.pool
    monkeypatch.setattr(Bench, "pool", lambda own, *a: seen.append(own.data) or pool(own, *a))
    assert len(ranking(task, "wavelet=haar,db2", "model=vote,tree").candidates) == len(seen) == 4
    whole = job(task, "protocol=holdout").schedule
    for data in seen:
        assert set(data.keys) == set(whole.data.keys[whole.trials[-1].train])
        assert data.rule is None


def test_processes_and_threads_give_the_same_candidates(monkeypatch):
    on_threads = ranking("boundary=glob(*)", "transform=dwt,raw").candidates
    monkeypatch.setattr(parallel, "MANY_CALLS", 1)
    assert ranking("boundary=glob(*)", "transform=dwt,raw").candidates == on_threads
    assert len(on_threads) == 10


@pytest.mark.parametrize("task", ["task=residue", "task=cbf"])
def test_a_candidate_has_the_figures_of_an_ordinary_run(task):
    for candidate in ranking(task, "model=ridge", "level=1,2,3", "wavelet=db4,sym5").candidates:
        expected = job(*candidate.overrides, "protocol=holdout").bench.run()["val"]
        assert (candidate.validation, candidate.roc_auc) == (expected.confusion, expected.roc_auc)


def test_only_clearly_worse_candidates_are_behind():
    found = ranking("wavelet=db2,sym2,haar")
    assert found.behind == [False, False, True]


def test_the_tie_rule():
    def candidate(name, tp, roc_auc, features):
        counts = Confusion(np.array([[9, 1], [10 - tp, tp]]))
        return Candidate((name,), {}, name, "data", counts, roc_auc, features)

    grid = [("e", 8, 1, 1), ("d", 9, 0.8, 1), ("b", 9, 0.9, 3), ("c", 9, 0.9, 3), ("a", 9, 0.9, 2)]
    (order,) = ranked([candidate(*point) for point in grid])
    assert [one.config_id for one in order] == list("abcde")


@pytest.mark.parametrize(
    "settings",
    [
        "data.max=300 symbolic=residues bands=first",
        "data.max=300 feature=classic encoding=pow2",
        "task=cbf task.rows=30 feature=quantiles",
        "task=cbf task.rows=30 feature=coefficients bands=D1",
        "task=cbf task.rows=30 transform=swt",
    ],
)
def test_levels_that_share_a_cascade_get_their_own_features(settings):
    jobs = [job(settings, f"wavelet={w} level={n}") for w in ("haar", "db3") for n in (2, 1, 4)]
    shared, inputs = SharedFeatures([one.settings for one in jobs]), jobs[0].data.inputs
    for one in jobs:
        np.testing.assert_array_equal(shared.of(one, inputs), one.extractor(inputs))


def test_a_wrapper_of_the_dwt_shares_no_cascade_with_it():
    @wraps(dwt)
    def halved(signals, wavelet, boundary, level):
        return dwt(signals[:, ::2], wavelet, boundary, level)

    jobs = [job(f"task=cbf task.rows=30 level={n}", transform=halved) for n in (1, 2)]
    shared, inputs = SharedFeatures([one.settings for one in jobs]), jobs[0].data.inputs
    np.testing.assert_array_equal(shared.of(jobs[0], inputs), jobs[0].extractor(inputs))


def test_points_with_other_features_get_their_own_weights():
    settings = ["task=prime", "data.max=999", "model.weights=rising", "wavelet=haar"]
    for candidate in ranking(*settings, "symbolic=residues,none").candidates:
        alone = job(*candidate.overrides, "protocol=holdout").bench.run()["val"]
        assert (candidate.validation, candidate.roc_auc) == (alone.confusion, alone.roc_auc)
