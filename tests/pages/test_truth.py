"""What reports say, where it is easy to say something false."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support
from support import bumps, runs_of, write_signals

from parity_bench.errors import InputError
from parity_bench.pages import compare_page
from parity_bench.pages.across_sets import across_findings
from parity_bench.pages.findings import findings
from parity_bench.pages.leaderboard import leaderboard, run_table
from parity_bench.pages.paper import Request, asked_table, class_table
from parity_bench.result.across import across, wilcoxon
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import group_runs
from parity_bench.result.long_table import long_table
from parity_bench.result.run import Selection

pytestmark = pytest.mark.slow
RAW = "transform=raw feature=coefficients"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def said(runs, baselines=()):
    (group,) = group_runs(runs, baselines)
    return " ".join(findings(group, long_table([group])))


def table_files(runs, *request, baselines=()):
    groups = group_runs(runs, baselines)
    files = asked_table(long_table(groups), groups, Request(*request))[1]
    return {name: content.decode() for name, content in files.items()}


def remainders(period):
    np.save(f"{period}.npy", np.eye(8)[np.arange(1000) % period])
    return f"encoding=table encoding.path={period}.npy"


def test_a_gap_that_twins_make_is_found_and_they_are_named():
    text = said(runs_of(remainders(6), "", task=[f"divisible {RAW} model=logistic"]))
    assert "clearly ahead of the next, encoding=left_pad" in text
    assert "no unseen rows" in text
    assert "twins" in text


def test_splits_say_that_no_row_is_unseen():
    (run,) = runs_of(f"{remainders(6)} {RAW} model=nearest protocol=repeated protocol.n_splits=3")
    assert [cell.text.strip() for cell in run_table(run.result).rows[1][:2]] == ["unseen rows", "0"]


def test_unseen_rows_of_one_class_give_words_and_no_figure():
    table = np.random.default_rng(0).normal(size=(1000, 8))
    table[::2] = 0
    np.save("evens.npy", table)
    text = said(runs_of(f"encoding=table encoding.path=evens.npy {RAW} model=tree"))
    assert "nan" not in text
    assert "one class" in text


def test_two_files_for_one_option_are_two_configurations():
    (group,) = group_runs(runs_of(remainders(6), remainders(7), model=[f"logistic {RAW}"]))
    assert [pair.found for pair in group.pairs] == [True]


def test_a_test_file_that_is_all_leak_has_no_test_and_every_table_says_so():
    write_signals("easy.csv", *bumps())
    data = "task=signals task.path=easy.csv task.test_path=easy.csv model=nearest"
    runs = runs_of(data, wavelet=["haar", "db2"])
    assert group_runs(runs)[0].pairs == []
    files = table_files(runs, ["wavelet"], ["level"])
    for text in (said(runs), files["table.md"], files["table.tex"]):
        assert "Leak: every test row" in text


def test_no_winner_is_named_below_chance_or_on_noise():
    text = said(runs_of(f"task=popcount_parity {RAW} data.max=4095", model=["nearest", "tree"]))
    assert "There is no winner" in text
    assert "clearly below chance" in text
    assert "ahead" not in text
    assert "not clearly better than chance" in said(runs_of("task=shuffled", level=[1, 2, 3]))


def test_too_few_groups_are_called_too_few_and_not_chance():
    signals, labels = bumps(rows=60, height=9)
    write_signals("few.csv", signals, labels, subject=np.arange(60) // 2 % 3)
    (group,) = group_runs(runs_of("task=signals task.path=few.csv model=ridge"))
    assert group.leader.run.result["val"].confusion.accuracy == 1
    assert group.leader.standing is Standing.TOO_FEW
    assert "too few rows or groups" in findings(group, long_table([group]))[0]


def test_the_leaderboard_shows_the_figure_that_it_is_ranked_by():
    write_signals("uneven.csv", bumps(rows=200)[0], (np.arange(200) < 84).astype(int))
    (group,) = group_runs(runs_of("task=signals task.path=uneven.csv", model=["nearest", "ridge"]))
    board = leaderboard(group, long_table([group]))
    column = next(at for at, name in enumerate(board.headers) if name.startswith("Validation"))
    scores = [run.result.validation_score for run in group.runs]
    assert [row[column].text for row in board.rows] == [f"{100 * own:.2f}" for own in scores]


def test_the_table_for_a_paper(tmp_path):
    write_signals("bumps.csv", *bumps(rows=300))
    data = f"task=signals task.path={tmp_path}/bumps.csv model=ridge"
    runs = runs_of(data, transform=["raw feature=coefficients", "raw feature=kurtosis"])
    files = table_files(runs, ["feature"], ["model"])
    best, worst = (run.result["test"].confusion for run in runs)
    latex = files["table.tex"]
    assert rf"\textbf{{{100 * best.accuracy:.2f} " in latex
    assert f"{100 * worst.interval[0]:.2f}, {100 * worst.interval[1]:.2f}" in latex
    for part in (r"\label{", "Chance", "on bumps,", "Differs from it", "held out"):
        assert part in latex
    assert str(tmp_path) not in latex
    assert "Samples:" not in latex
    assert pd.read_csv(io.StringIO(files["table.csv"])).ridge.tolist() == pytest.approx(
        [best.accuracy, worst.accuracy]
    )

    def marked(**options):
        lines = table_files(runs, ["feature"], ["model"], **options)["table.md"].splitlines()
        return [line.split()[1] for line in lines if line.startswith("|") and "†" in line]

    assert marked() == ["kurtosis"]
    assert marked(baselines=[runs[1].run_id]) == ["coefficients"]
    assert "1 are clearly ahead" in said(runs, [runs[1].run_id])
    with pytest.raises(InputError, match="--baseline matches 2 runs"):
        group_runs(runs, [run.run_id for run in runs])


def test_the_figures_of_each_class_are_scikit_learns():
    (run,) = runs_of("task=residue task.modulus=4")
    (group,) = group_runs([run])
    _, frame = class_table(group, long_table([group]))
    rows = run.result["test"].predictions
    expected = precision_recall_fscore_support(rows.label, rows.predicted, zero_division=0)
    assert frame[["precision", "recall", "f1", "rows"]].fillna(0).T.to_numpy() == pytest.approx(
        np.array(expected)
    )
    assert run.result.metrics["test_f1"] == pytest.approx(expected[2].mean())


def across_sets(errors):
    """The findings where, on each data set, two models get so many of 100 test rows wrong."""
    (run,) = runs_of(f"{RAW} model=tree data.max=499")
    runs = []
    for number, pair in enumerate(errors):
        for model, wrong in zip("ab", pair, strict=True):
            test = run.result["test"]
            counts = replace(test.confusion, counts=np.array([[50 - wrong, wrong], [0, 50]]))
            result = replace(
                run.result, evaluations=(run.result["val"], replace(test, confusion=counts))
            )
            params = {"task": f"set{number}", "model": model}
            identity = replace(run.identity, params=params, data_id=str(number))
            runs.append(replace(run, identity=identity, result=result))
    return " ".join(across_findings(across(long_table(group_runs(runs)))))


def test_across_data_sets_the_direction_comes_from_the_test_and_ties_are_ties():
    backwards = across_sets([(0, 1)] * 15 + [(30, 0)] * 14)
    assert "model=b is clearly ahead of model=a" in backwards
    assert "model=a has" not in backwards
    assert "no configuration is clearly ahead" in across_sets([(0, 1)] * 4 + [(0, 0)] * 10)
    assert wilcoxon(np.full(4, 0.01))[1] == pytest.approx(0.125)
    assert "are tied" in across_sets([(0, 0)] * 5)


def test_views_of_one_file_count_as_one_data_set():
    write_signals("bumps.csv", *bumps())
    views = [f"task=signals task.path=bumps.csv task.columns=X0:X{n}" for n in range(40, 48)]
    found = across(long_table(group_runs(runs_of(*views, feature=["mav", "skewness"]))))
    assert list(across_findings(found)) == [
        "Views of the same rows count as one data set, so 8 count as 1."
    ]


def test_many_data_sets_give_a_short_summary(monkeypatch):
    monkeypatch.setattr(compare_page, "_PLOTTED_GROUPS", 0)
    runs = runs_of(*(f"task=shuffled task.seed={n}" for n in range(9)), level=[2, 3])
    text = compare_page.report_files("", "", Selection(runs, {}), Request())[1][
        "report.md"
    ].decode()
    opening = text.partition("## Findings")[2].partition("Configurations:")[0]
    assert "No run is clearly better than chance in any of the 9 groups" in opening
    assert opening.count("\n- ") <= 4
