"""One test that every option and every preset passes."""

import numpy as np
import pytest

from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.report.leaderboard import run_table
from parity_bench.tracker import format as stored

COMPOSER = Composer()
CHOICES = [
    f"{group}={option}"
    for group in COMPOSER.list_groups("")
    if group != "hydra"
    for option in COMPOSER.options(group)
]
SMALL = [
    "data.max=700",
    "protocol.n_splits=2",
    "protocol.ranges=[[701,1500]]",
    "clusterer.n_init=1",
]


@pytest.mark.parametrize("choice", CHOICES)
def test_it_runs_is_recorded_and_survives_storage(choice, tmp_path):
    extra = ["protocol.ranges=null"] if choice in ("task=file", "task=shuffled") else []
    if choice == "task=file":
        rows = "".join(f"{n},{n % 5 < 2}\n" for n in range(300))
        (tmp_path / "labels.csv").write_text(f"integer,label\n{rows}")
        extra.append(f"task.path={tmp_path}/labels.csv")
    group, _, option = choice.partition("=")
    jobs = [Job(COMPOSER, point) for point in expand(COMPOSER, [choice, *SMALL, *extra])]
    assert len({identify(job).config_id for job in jobs}) == len(jobs)
    for job in jobs:
        result = job.experiment.run()
        assert group == "experiment" or job.params[group] == option
        assert all(0 <= value <= 1 for value in result.metrics.values())
        assert "Accuracy" in str(run_table(result))
        files = stored.artifacts(result)
        assert stored.read_result(files[stored.EVALUATIONS]) == result
        for name in {"val", "test", "in_sample"} & set(result.evaluations):
            rows = stored.read_predictions(files[stored.predictions_file(name)])
            assert np.mean(rows.correct) == result.metrics[f"{name}_accuracy"]
            assert np.isfinite(rows.score).all()
