"""What Hydra's users expect of any of its applications."""

import subprocess
import sys

import pytest
from support import QUICK, ROOT, cli, cli_for, statuses, stored_runs, write_files

LABELS = "integer,label\n" + "".join(f"{n},{n % 2}\n" for n in range(200))


def test_only_hydras_public_modules_are_imported():
    sources = [*ROOT.glob("parity_bench/**/*.py"), *ROOT.glob("hydra_plugins/*.py")]
    assert [path for path in sources if "hydra._internal" in path.read_text("utf-8")] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--cfg job --package encoding encoding=digits", "base: 10"),
        ("-m --cfg job wavelet=haar,db4", "wavelet: haar"),
        ("--cfg job +experiment=paper_v1", "max: 999"),
        ("--info searchpath", "conf"),
        ("--info plugins", "ParityBenchSweeper"),
        ("--hydra-help", "hydra/sweeper"),
        ("-sc install=bash", "complete"),
    ],
)
def test_flags_that_show_things(tmp_path, arguments, words):
    assert words in cli(tmp_path, *arguments.split()).stdout
    assert list(tmp_path.iterdir()) == []


def test_completion_offers_wavelets_and_the_users_options(tmp_path):
    write_files(tmp_path, {"conf/model/mine.yaml": "_target_: sklearn.svm.SVC"})
    for typed, offered in [("wavelet=coif1", "wavelet=coif17"), ("model=m", "model=mine")]:
        env = {"COMP_LINE": f"parity-bench {typed}"}
        assert offered in cli(tmp_path, "-sc", "query=bash", env=env).stdout.split()


def test_a_primary_config_of_the_users_own(folder):
    mine = "defaults: [config, _self_]\nlevel: 2"
    write_files(folder, {"elsewhere/mine.yaml": mine, "conf/local.yaml": mine})
    cli(
        folder,
        "--config-path",
        "elsewhere",
        "--config-name",
        "mine",
        "-m",
        "wavelet=haar,db4",
        *QUICK,
    )
    cli(folder, "-cn", "local", *QUICK)
    runs = stored_runs(folder)
    assert [run.data.params["level"] for run in runs] == ["2"] * 3
    assert (
        "--config-path elsewhere --config-name mine" in runs[-1].data.tags["parity_bench.command"]
    )


def test_a_callback_sees_a_failed_job_as_failed_and_the_validation_score(folder):
    files = {
        "mine.py": """
            from hydra.experimental.callback import Callback

            class Log(Callback):
                def on_job_end(self, config, job_return, **_):
                    done = job_return.status.name == "COMPLETED"
                    print(job_return.return_value if done else "failed", file=open("log", "a"))
        """,
        "conf/experiment/watched.yaml": """\
            # @package _global_
            hydra: {callbacks: {log: {_target_: mine.Log}}}
        """,
    }
    write_files(folder, files)
    cli(folder, "-m", "+experiment=watched", "model=tree", "model.max_depth=-1,2", *QUICK, status=1)
    score = stored_runs(folder)[0].data.metrics["val_balanced_accuracy"]
    assert (folder / "log").read_text().split() == ["failed", str(score)]


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_relative_paths_hold_after_chdir(folder, launcher):
    (folder / "labels.csv").write_text(LABELS)
    (folder / "copy.csv").write_text(LABELS)
    paths = "task.path=labels.csv,${hydra:runtime.cwd}/copy.csv"
    cli_for(launcher)(
        folder,
        "-m",
        "task=file",
        paths,
        "hydra.job.chdir=true",
        f"hydra/launcher={launcher}",
        *QUICK,
    )
    recorded = {run.data.params["task.path"] for run in stored_runs(folder)}
    assert recorded == {"labels.csv", "copy.csv"}
    assert list(folder.rglob("mlflow.db")) == [folder / "mlflow.db"]


def test_keys_of_swept_options(folder):
    assert (
        "3 runs stored"
        in cli(folder, "-m", "task=parity,divisible", "task.modulus=3,4", *QUICK).stdout
    )
    cli(folder, "-m", "model=logistic,svm", "model.C=2", *QUICK)
    assert [run.data.params["model.C"] for run in stored_runs(folder)[:2]] == ["2", "2"]


def test_optuna_maximises_the_validation_score_and_refuses_a_protocol_without_one(folder):
    optuna = (
        "-m",
        "hydra/sweeper=optuna",
        "hydra.sweeper.n_trials=6",
        "hydra.sweeper.sampler.seed=0",
    )
    printed = cli(folder, *optuna, "level=range(1,5)", "boundary=zero,constant", *QUICK).stdout
    best = max(run.data.metrics["val_balanced_accuracy"] for run in stored_runs(folder))
    assert (
        f"best_value: {best}"
        in next(folder.glob("multirun/*/*/optimization_results.yaml")).read_text()
    )
    assert printed.startswith(("boundary", "level"))
    refused = cli(folder, *optuna, "level=1,2", "protocol=kfold", status=2)
    assert "no validation rows beside a test set" in refused.stderr
    assert statuses(folder) == ["FINISHED"] * 7


def test_another_application_in_the_same_process_is_not_disturbed(tmp_path):
    program = """
        import hydra
        from hydra.core.global_hydra import GlobalHydra
        from parity_bench import evaluate

        @hydra.main(None, None, "1.3")
        def main(config):
            print(evaluate("protocol=holdout", "wavelet=haar").metrics["val_accuracy"])
            print(GlobalHydra.instance().config_loader().get_group_options("task"))

        main()
    """
    write_files(tmp_path, {"app.py": program})
    assert subprocess.check_output([sys.executable, "app.py"], cwd=tmp_path).split() == [
        b"0.613",
        b"[]",
    ]
