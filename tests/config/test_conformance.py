"""One test that every option and every preset passes."""

import numpy as np
import pytest
from support import bumps, job, write_signals

from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.identity import identify
from parity_bench.pages.leaderboard import run_table, runs_table
from parity_bench.result.run import Run
from parity_bench.tracker import format as stored

COMPOSER = Composer.open()
CHOICES = [
    f"{group}={option}"
    for group in COMPOSER.list_groups("")
    if group != "hydra"
    for option in COMPOSER.options(group)[:: 10 if group == "wavelet" else 1]  # they share all code
]
SMALL = ["data.max=700", "encoding.width=16", "protocol.n_splits=2", "clusterer.n_init=1"]


def needs(choice, folder):
    """The overrides that give an option the file or the ranges that it cannot do without."""
    if choice == "task=file":
        rows = "".join(f"{n},{n % 5 < 2}\n" for n in range(300))
        (folder / "labels.csv").write_text(f"integer,label\n{rows}")
        return [f"task.path={folder}/labels.csv"]
    if choice.endswith("=signals") or "=baseline" in choice:
        write_signals(folder / "signals.csv", *bumps(60))
        return [f"task.path={folder}/signals.csv"]
    if choice == "task=recordings":
        for number, signal in enumerate(bumps(20, 200)[0]):
            np.save(folder / f"{number % 2}_{number}.npy", signal)
        return [f"task.path={folder}/*_*.npy", "task.fields=[label,_]", "task.window=50"]
    if choice == "protocol=leave_group_out":
        write_signals(folder / "a.csv", *bumps(60, classes=3), subject=np.arange(60) // 12)
        return ["task=signals", f"task.path={folder}/a.csv"]
    if choice == "feature=histogram":
        return ["transform=sign_patterns", "model=ridge", "protocol=holdout"]
    if choice == "encoding=table":
        np.save(folder / "table.npy", bumps(2000)[0])
        return [f"encoding.path={folder}/table.npy"]
    ranged = choice not in ("task=shuffled", "task=cbf")
    return ["protocol.ranges=[[701,1500]]"] * ranged + ["encoding.width=32"] * (
        "position" in choice
    )


def check(built):
    result = built.bench.run()
    assert all(0 <= value <= 1 for value in result.metrics.values())
    assert "Accuracy" in str(run_table(result))
    assert "Accuracy" in str(runs_table([Run(identify(built), result)]))
    files = stored.artifacts(result)
    assert stored.read_result(files.__getitem__) == result
    for evaluation in (e for e in result.evaluations if e.kind.keeps_rows):
        rows = stored.read_predictions(files.__getitem__, evaluation)
        assert np.mean(rows.correct) == evaluation.confusion.accuracy
        np.testing.assert_array_equal(rows.score, evaluation.predictions.score)


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.slow
def test_it_runs_is_recorded_and_survives_storage(choice, tmp_path):
    group, _, option = choice.partition("=")
    jobs = [job(*point) for point in expand(COMPOSER, [choice, *SMALL, *needs(choice, tmp_path)])]
    assert len({identify(built).config_id for built in jobs}) == len(jobs)
    for built in jobs:
        assert group == "experiment" or built.params[group] == option
        check(built)


@pytest.mark.parametrize(
    "choice",
    [
        f"{group}={option}"
        for group in ("transform", "feature", "reducer", "model", "clusterer", "protocol")
        for option in COMPOSER.options(group)
        if option not in ("bit_bands", "leave_group_out")
    ],
)
def test_it_serves_signals_of_three_classes_too(choice):
    check(
        job(
            "task=cbf task.rows=150 protocol=holdout clusterer=exact",
            *SMALL,
            choice,
            "bands=first" if choice in ("feature=coefficients", "feature=stretched") else "",
            "transform=sign_patterns" if choice == "feature=histogram" else "",
        )
    )
