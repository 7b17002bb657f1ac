"""predict reads a file as its run read its own, and a run knows its file's name and shape."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from support import bumps, cli

RUN = ("task=signals", "model=ridge", "feature=quantiles", "protocol=holdout")
X, Y = bumps(rows=40, length=24, height=6)
FRAME = pd.DataFrame(X.round(3)).add_prefix("X")


def run_id(folder, *overrides):
    return re.search(r"Run id: (\w+)", cli(folder, *RUN, *overrides).stdout)[1]


@pytest.fixture
def predict(folder):
    FRAME.assign(label=Y).to_csv(folder / "a.csv", index=False)
    run = run_id(folder, "task.path=a.csv")

    def predict(frame, status=0, header=True):
        frame.to_csv(folder / "new.csv", index=False, header=header)
        done = cli(folder, "predict", run, "new.csv", status=status)
        return done.stderr if status else pd.read_csv(io.StringIO(done.stdout), dtype={"id": str})

    return predict


def test_predict_finds_the_samples_and_keeps_the_ids(predict):
    ids = [f"{n:03}" for n in range(40)]
    found = predict(FRAME.assign(id=ids, label=0, score=1).sort_index(axis=1))
    assert list(found) == ["row", "id", "input_score", "predicted", "class", "score"]
    assert (found.id.tolist(), found.predicted.tolist()) == (ids, Y.tolist())
    for frame in (FRAME, FRAME.assign(label=Y), FRAME.assign(label=0)):
        assert predict(frame, header=False).predicted.tolist() == Y.tolist()
    label_first = FRAME.assign(A=0).iloc[:, np.r_[24, :24]]
    assert predict(label_first, header=False).predicted.tolist() == Y.tolist()

    short = FRAME.copy()
    short.iloc[1:, 8:] = np.nan
    assert "39 of the 40 signals have another length" in predict(short, status=2)
    assert "new: x24" in predict(FRAME.assign(X24=0.5), status=2)
    assert "Add a header" in predict(FRAME.iloc[:, 1:].assign(label=Y), status=2, header=False)


def test_the_same_values_in_another_shape_are_other_data(folder):
    np.savez(folder / "a.npz", X=X, y=Y)
    first = run_id(folder, "task.path=a.npz", "resume=true")
    np.savez(folder / "a.npz", X=X.reshape(40, 2, 12), y=Y)
    assert run_id(folder, "task.path=a.npz", "resume=true") != first
    assert "The data is not the run's" in cli(folder, "verify", first, status=1).stdout


def test_one_file_under_several_spellings_is_one_configuration(folder):
    FRAME.assign(label=Y).to_csv(folder / "a.csv", index=False)
    (folder / "link").symlink_to(folder)
    assert "1 run (" in cli(folder, "-m", *RUN, f"task.path=a.csv,./a.csv,{folder}/a.csv").stdout
    cli(folder, *RUN, "task.path=link/a.csv")
    assert "Configurations: 1." in cli(folder, "report").stdout
