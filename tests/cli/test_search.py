import shlex

import pandas as pd
from support import cli, stored_runs, subjects, write_signals

from parity_bench import evaluate


def test_the_default_search_finds_a_perfect_configuration_that_is_no_rule(folder):
    printed = cli(folder, "search").stdout
    assert "361 tied at 100.00%" in printed
    assert "to be clearly behind it" in printed
    assert "boundary by" in printed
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
    cli(folder, "report")
    assert "A search of 4,770 configurations" in (folder / "reports/report.md").read_text("utf-8")
    assert (folder / "reports/figures/search-1-heat-map.pdf").exists()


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


def test_a_nested_search_is_stored_reported_verified_and_used(folder, refusal):
    X, y, groups = subjects(height=2)
    write_signals(folder / "few.csv", X, y, subject=groups)
    (folder / "grid.yaml").write_text("- wavelet=haar,db2 feature=std\n- feature=coefficients\n")
    data = "task=signals", "task.path=few.csv", "model=ridge"
    printed = cli(folder, "search", "--grid", "grid.yaml", *data).stdout
    assert "A nested search of 3 configurations" in printed
    assert "simplest" in printed
    (run,) = stored_runs(folder)
    assert (run.data.params["wavelet"], run.data.params["search"][:2]) == ("searched", "3#")
    assert "figures come back" in cli(folder, "verify", run.info.run_id).stdout
    assert len(cli(folder, "predict", run.info.run_id, "few.csv").stdout.splitlines()) == len(y) + 1

    cli(folder, "-m", *data, "protocol=leave_group_out", "feature=std,coefficients")
    cli(folder, "report")
    page = (folder / "reports/report.md").read_text("utf-8")
    assert page.partition("## Findings\n\n- ")[2].startswith("A nested search of 3")
    assert "of the 6 folds did" in page
    assert "the best figure leans high" in page
    assert page.count("\n| f | 30 | ") == 2

    cli(folder, "report", "--rows", "feature")
    table = (folder / "reports/table.md").read_text("utf-8")
    assert "| searched | **100.00 " in table
    assert "A nested search scores each row once" in table

    record = folder / run.info.artifact_uri / "nested.json"
    record.write_text(record.read_text().replace('"predicted": [', '"predicted": [0, '))
    assert "does not predict as" in refusal("predict", run.info.run_id, "few.csv", cwd=folder)
    assert "`parity-bench search`" in cli(folder, *data[:2], "protocol=holdout").stdout


def test_no_roc_auc_is_given_where_each_fold_has_one_class(folder):
    X, _, groups = subjects()
    write_signals(folder / "few.csv", X, groups < "d", subject=groups)
    done = cli(folder, "search", "task=signals", "task.path=few.csv", "model=ridge", "level=1,2")
    (run,) = stored_runs(folder)
    assert pd.read_csv(folder / run.info.artifact_uri / "search.csv").val_roc_auc.isna().all()
    assert [line.split()[3] for line in done.stdout.splitlines()[3:5]] == ["-", "-"]
