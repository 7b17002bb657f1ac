"""Runs are listed page by page, while a second process reads their predictions."""

import gc
import sys

import pytest
from support import QUICK, job

from parity_bench.config.identity import identify
from parity_bench.tracker import read_ahead, store
from parity_bench.tracker.location import Location
from parity_bench.tracker.selection import select
from parity_bench.tracker.writer import Writer

pytestmark = pytest.mark.slow


@pytest.fixture
def writer(folder, monkeypatch):
    """Six runs, of which the oldest was repeated, on pages of two."""
    monkeypatch.setattr(store, "PAGE", 2)
    monkeypatch.setattr(read_ahead, "PAGE", 2)
    writer = Writer(Location.sqlite(folder / "mlflow.db"), "parity-bench", "test", folder)
    for number in (2, 3, 4, 5, 6, 2):
        built = job(*QUICK, f"wavelet=db{number}")
        writer.start(identify(built))
        writer.finish(built.bench.run(), {})
    yield writer
    gc.enable()  # `select` leaves that to the store's process


def predicted(selection):
    return {run.run_id: run.result["test"].predictions.predicted.tolist() for run in selection.runs}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_the_runs_that_count_are_read_ahead_with_their_own_predictions(writer):
    with read_ahead.every_run(writer, ahead=True) as (runs, predictions):
        assert [predictions(run.info.run_id) is not None for run in runs] == [True] * 5 + [False]
    filtered = select(writer, "params.task = 'parity'")  # under a filter, nothing is read ahead
    assert predicted(select(writer)) == predicted(filtered)


def test_damaged_predictions_leave_out_their_run_alone(writer, folder):
    damaged = next(writer.search("")).info
    (folder / damaged.artifact_uri / "predictions_test.csv").write_text("")
    selection = select(writer)
    assert len(selection.runs) == 4
    assert damaged.run_id not in predicted(selection)
    assert selection.left_out == {"repeated later": 1, "with missing or damaged artifacts": 1}
