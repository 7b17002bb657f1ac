"""Stores that released versions wrote. Never make such a fixture anew: add one for a new format."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import QUICK, cli

from parity_bench import load_runs


def test_a_store_in_format_1_is_reported_whole_and_takes_new_runs(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("store-format-1.zip"), tmp_path)
    cli(tmp_path, "report")
    runs = pd.read_csv(tmp_path / "reports/runs.csv").set_index("name")
    db2, first = runs.loc["wavelet=db2"], runs.loc["experiment=paper_v1"]
    assert len(runs) == 3
    assert db2.test_accuracy == pytest.approx(1686 / 2001)
    assert round(db2.splits_mean, 4) == 0.8420
    assert round(db2.shift_100001_1000000_accuracy, 4) == 0.5969
    assert first.in_sample_accuracy == pytest.approx(696 / 999)
    assert "own training rows" in first.notes
    pairs = pd.read_csv(tmp_path / "reports/pairs.csv").set_index("test")
    assert pairs.difference["McNemar"] == pytest.approx((1686 - 1250) / 2001)

    cli(tmp_path, *QUICK)
    assert len(load_runs(tracking_uri=str(tmp_path / "mlflow.db"))) == 4
