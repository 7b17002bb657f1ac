import io

import numpy as np
import pandas as pd
import pytest
import soundfile
from support import call, cli, stored_runs

from parity_bench import load_model

TONES = ("task=recordings", "task.path=data/*_*.wav", "task.fields=[label,_]", "model=ridge")


def tone(path, hertz, seconds, rate=400):
    generator, times = np.random.default_rng(list(path.name.encode())), np.arange(seconds * rate)
    wave = 0.2 * np.sin(2 * np.pi * hertz * times / rate) + generator.normal(0, 0.1, len(times))
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, wave, rate)


@pytest.fixture
def tones(folder):
    """Of 30 recordings, four are too short for a window of two seconds."""
    for number in range(30):
        name, hertz = [("low", 10), ("high", 150)][number % 2]
        tone(folder / f"data/{name}_{number}.wav", hertz, 1 if number < 4 else 3)
    return folder


def test_lengths_compete_in_a_sweep_and_in_a_search(tones):
    swept = cli(tones, "-m", *TONES, "task.window=0.5s,2s", "protocol=holdout")
    assert "whole recordings" in swept.stdout
    cli(tones, "report", "--rows", "task.window")
    runs, pairs = (pd.read_csv(tones / f"reports/{name}.csv") for name in ("runs", "pairs"))
    assert (runs.group.tolist(), runs.test_recording_accuracy.max()) == ([1, 1], 1)
    assert len(pairs) == 1
    page = (tones / "reports/report.md").read_text("utf-8")
    assert "groups that every length keeps" in page
    searched = cli(tones, "search", *TONES, "task.window=0.5s,2s,9s", "wavelet=haar,db2")
    assert searched.stdout.count("of 4 tried") == 1
    assert "groups that every length keeps" in searched.stdout
    assert "Shorten task.window" in searched.stderr


def test_a_run_is_explained_verified_and_used_on_new_recordings(tones, refusal, monkeypatch):
    run = (*TONES, "task.window=1s", "task.hop=0.5s")
    cli(tones, "explain", *run)
    page = (tones / "reports/explain/explain.md").read_text("utf-8")
    assert "100 to 200 Hz" in page
    assert "0 to 0.125 s" in page
    run = (*run, "protocol=holdout", "resume=true")
    cli(tones, *run, "hydra.job.chdir=true")
    run_id = stored_runs(tones)[0].info.run_id
    tone(tones / "new/a.wav", 150, 2)
    tone(tones / "new/b.wav", 10, 1)
    said = pd.read_csv(io.StringIO(cli(tones, "predict", run_id, "new").stdout))
    assert said.file.tolist() == ["new/a.wav"] * 3 + ["new/b.wav"]
    assert said.start.tolist() == [0, 200, 400, 0]
    assert said.predicted.tolist() == said.recording_predicted.tolist() == ["high"] * 3 + ["low"]
    tone(tones / "new/b.wav", 10, 1, rate=800)
    assert "training recordings had 400" in refusal("predict", run_id, "new/b.wav", cwd=tones)

    monkeypatch.chdir(tones / "new")
    model = load_model(run_id, tracking_uri=str(tones / "mlflow.db"))
    assert model.predict([soundfile.read("a.wav")[0][:400]]).tolist() == ["high"]
    cli(tones, "verify", run_id)
    cli(tones, *run)
    assert len(stored_runs(tones)) == 1
    for count, change in enumerate(
        [
            lambda: tone(tones / "data/low_8.wav", 11, 3),
            lambda: tone(tones / "data/low_99.wav", 10, 3),
            (tones / "data/low_6.wav").unlink,
        ]
    ):
        change()
        assert "The data is not the run's" in call(tones, "verify", run_id).stdout
        cli(tones, *run)
        assert len(stored_runs(tones)) == count + 2


def test_a_nested_search_over_lengths_verifies_though_some_points_fail(tones):
    grid = "- task.window=0.5s wavelet=haar,db2\n- task.window=2s bands=D9\n- task.window=9s\n"
    (tones / "grid.yaml").write_text(grid)
    done = cli(
        tones, "search", "--grid", "grid.yaml", *TONES, "protocol=kfold", "protocol.n_splits=3"
    )
    assert "A nested search of 2 configurations" in done.stdout
    assert "every length keeps" not in done.stdout
    assert done.stderr.count("Skipped") == 2
    cli(tones, "verify", stored_runs(tones)[0].info.run_id)
