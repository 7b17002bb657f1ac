import shlex

import numpy as np
import pandas as pd
from support import cli, stored_runs

from parity_bench import evaluate, parallel
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.job import Job
from parity_bench.config.validate import validate
from parity_bench.features.extractor import Extractor
from parity_bench.result.candidate import Candidate, rankings
from parity_bench.result.evaluation import Confusion


def test_the_default_search_finds_a_perfect_configuration_that_is_no_rule(folder):
    printed = cli(folder, "search").stdout
    assert "361 tied at 100.00%" in printed
    (winner,) = stored_runs(folder)
    metrics = winner.data.metrics
    assert metrics["test_accuracy"] == 1
    assert 0.47 < metrics["wide_accuracy"] < 0.76
    assert "shift_10001_20000_accuracy" in metrics
    assert "splits_mean" not in metrics

    table = pd.read_csv(folder / winner.info.artifact_uri / "search.csv")
    assert len(table) == 4770
    assert not table.filter(regex="test|shift").size
    assert set(table.boundary[table.val_accuracy == 1]) == {"constant", "antireflect"}
    assert table.wavelet[0] == winner.data.params["wavelet"]
    command = printed.partition("Rerun it with: ")[2].splitlines()[0]
    assert evaluate(*shlex.split(command)[1:]).metrics == metrics


def test_overrides_replace_the_grid_and_each_data_set_has_its_own_winner(folder):
    grid = "task=parity,prime", "level=2,3", "bands=D1,D3", "data.max=999"
    done = cli(folder, "search", *grid)
    assert done.stdout.count("of 3 tried") == 2
    assert "and 1 more: Unknown band 'D3'" in done.stderr
    assert sorted(run.data.params["task"] for run in stored_runs(folder)) == ["parity", "prime"]


def test_a_point_that_crashes_is_a_failure(folder):
    done = cli(folder, "search", "model=tree", "model.max_depth=-1,2", "data.max=999", status=1)
    assert "Failed: " in done.stderr
    assert len(stored_runs(folder)) == 1


def test_choosing_encodes_no_test_row_and_no_range(monkeypatch):
    composer, seen, extract = Composer(), [], Extractor.__call__
    monkeypatch.setattr(Extractor, "__call__", lambda *a: seen.append(a[1]) or extract(*a))
    points = expand(composer, ["wavelet=haar,db2", "model=vote,tree", "protocol=selected"])
    candidates, _ = validate(composer, points)
    validation, test, *_ = Job(composer, points[0]).trials
    assert len(seen) == len(candidates) == 4
    assert set(np.concatenate(seen).tolist()) == {*validation.train, *validation.scored}
    assert not np.isin(test.scored, np.concatenate(seen)).any()


def test_processes_and_threads_give_the_same_candidates(monkeypatch):
    composer = Composer()
    points = expand(composer, ["boundary=glob(*)", "transform=dwt,raw", "protocol=selected"])
    on_threads = validate(composer, points)
    monkeypatch.setattr(parallel, "WORTH_PROCESSES", 1)
    assert validate(Composer(), points) == on_threads
    assert len(on_threads[0]) == 10


def test_the_tie_rule():
    def candidate(name, tp, roc_auc, features):
        return Candidate((name,), {}, name, "data", Confusion(9, 1, 10 - tp, tp), roc_auc, features)

    grid = [("e", 8, 1, 1), ("d", 9, 0.8, 1), ("b", 9, 0.9, 3), ("c", 9, 0.9, 3), ("a", 9, 0.9, 2)]
    (ranking,) = rankings([candidate(*point) for point in grid])
    assert [one.config_id for one in ranking] == list("abcde")
