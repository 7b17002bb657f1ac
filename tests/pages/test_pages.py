"""Pages from real results that are never stored."""

import io
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from scipy import stats
from support import program, runs_of

from parity_bench.pages import page
from parity_bench.pages.canvas import short
from parity_bench.pages.compare_page import report_files
from parity_bench.pages.compare_plots import group_plots, heat_maps
from parity_bench.pages.findings import findings
from parity_bench.pages.leaderboard import runs_table
from parity_bench.pages.paper import Request, asked_table
from parity_bench.result.across import across
from parity_bench.result.comparison import group_runs
from parity_bench.result.long_table import long_table
from parity_bench.result.run import Selection

pytestmark = pytest.mark.slow


def asked(runs, *request, **more):
    """The table on request, as its bare numbers and its caption."""
    groups = group_runs(runs)
    blocks, files = asked_table(long_table(groups), groups, Request(*request, **more))
    return pd.read_csv(io.BytesIO(files["table.csv"])), blocks[1].caption


@pytest.fixture(scope="module")
def grid():
    return runs_of(
        "task=parity", "task=prime", wavelet=["haar", "db2", "db10"], boundary=["zero", "constant"]
    )


def test_a_cell_is_a_mean_or_the_best_on_validation_and_says_which(grid):
    db = [
        run
        for run in grid
        if run.identity.params["wavelet"] != "haar" and run.identity.params["task"] == "prime"
    ]
    mean, caption = asked(grid, ["family"], ["task"], "test_accuracy")
    assert list(mean.columns) == ["family", "parity", "prime"]
    assert mean.prime[0] == pytest.approx(sum(r.result.metrics["test_accuracy"] for r in db) / 4)
    assert "mean of 2 to 4 runs, which differ in wavelet and boundary" in caption
    best, _ = asked(grid, ["family"], ["task"], "test_accuracy", "validation")
    chosen = max(db, key=lambda run: run.result.validation_score)
    assert best.prime[0] == pytest.approx(chosen.result.metrics["test_accuracy"])
    assert asked(grid, ["wavelet"], ["task"])[0].wavelet.tolist() == ["db2", "db10", "haar"]


def test_cells_hold_the_same_data_and_name_what_else_differs(grid):
    table, _ = asked(grid, ["wavelet"], ["level"])
    assert len(table) == 6
    assert table["data set"].str.split(",").str[0].tolist() == ["parity"] * 3 + ["prime"] * 3
    _, caption = asked(runs_of("wavelet=db2", "wavelet=db3 level=2"), ["wavelet"])
    assert "The cells also differ in level." in caption


def test_the_page_opens_with_findings_contents_and_the_table_across_tasks(
    grid, open_page, tmp_path
):
    _, files = report_files("Report", "", Selection(grid, {}), Request(["wavelet"], ["boundary"]))
    (tmp_path / "report.html").write_bytes(files["report.html"])
    shown = open_page(tmp_path / "report.html")
    headings = shown.locator("h2").all_inner_texts()
    assert (headings[0], headings[2]) == ("Findings", "Across data sets")
    assert shown.locator("nav a").all_inner_texts() == headings[1:]
    assert pd.read_csv(io.BytesIO(files["table.csv"])).shape == (6, 4)
    assert {"table.md", "table.tex", "across.tex", "figures/table.pdf"} <= files.keys()


@pytest.mark.parametrize(
    ("sets", "ranked", "tested"), [(4, False, False), (6, True, False), (8, True, True)]
)
def test_ranks_and_wilcoxon_tests_need_enough_sets(sets, ranked, tested):
    data = [f"data.max={900 + 100 * n}" for n in range(sets)]
    runs = runs_of(*data, boundary=["antireflect", "symmetric", "reflect"])
    table = long_table(group_runs(runs))
    assert len(across(table).scores) == 1  # ranges of one rule are views of the same rows
    found = across(table.assign(source=table["data set"]))
    assert (bool(found.mean_ranks), bool(found.tests)) == (ranked, tested)
    if tested:
        best, *_, worst = found.mean_ranks
        assert (best, found.mean_ranks[best]) == ("boundary=antireflect", 1)
        expected = stats.wilcoxon(found.scores[best], found.scores[worst]).pvalue
        assert found.tests[best, worst] == pytest.approx(3 * expected)
        assert found.cliques == []


def test_heat_maps_survive_a_third_setting_and_strays_and_start_at_chance():
    runs = runs_of(
        "", wavelet=["haar", "db2", "db3"], boundary=["zero", "smooth", "reflect"], level=[1, 2]
    )
    (group,) = group_runs(runs + runs_of("transform=fourier", "model=tree", "level=5"))
    heat_map = next(heat_maps(group, long_table([group]), "x"))
    assert [axes.get_title() for axes in heat_map.figure.axes[:2]] == ["level=1", "level=2"]
    assert heat_map.figure.axes[0].images[0].get_clim() == (50, 100)
    assert "3 of 21 are not drawn" in heat_map.caption


def test_equal_runs_are_drawn_once_and_ranges_keep_their_order():
    far, near = "protocol.ranges=[[5000,6000]]", "protocol.ranges=[[2000,3000],[7000,8000]]"
    runs = runs_of(
        f"wavelet=db2 {far}", f"wavelet=sym2 {far}", f"wavelet=haar {near}", protocol=["selected"]
    )
    (group,) = group_runs(runs)
    assert "ahead of the next, wavelet=haar" in findings(group, long_table([group]))[2]
    axes = next(group_plots(group, long_table([group]), "x")).figure.axes[0]
    assert len(axes.containers) == 2
    assert [label.get_text()[:5] for label in axes.get_xticklabels()] == [
        "Test",
        "2,000",
        "5,000",
        "7,000",
        "Whole",
    ]


def test_random_labels_give_no_finding():
    axes = {
        "wavelet": ["db2", "sym4", "coif2", "bior2.2"],
        "boundary": ["symmetric", "zero", "antireflect", "periodic"],
    }
    (group,) = group_runs(
        runs_of("task=shuffled task.seed=3031 data.max=10000 protocol=full", **axes)
    )
    assert len(group.pairs) == 15
    assert not any(pair.found for pair in group.pairs)


def test_cut_titles_stay_distinct():
    assert len(set(short([f"{'a=b ' * 60}{'c' * 200} level={level}" for level in (1, 2)]))) == 2


@pytest.mark.parametrize("points", [11, 12])
def test_a_long_table_fits_an_articles_pages(grid, tmp_path, points):
    (tmp_path / "runs.tex").write_bytes(page.render_latex([runs_table(grid * 9)]))
    preamble = rf"\documentclass[{points}pt]{{article}}\usepackage{{booktabs,graphicx}}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{runs}\end{document}")
    log = subprocess.check_output(
        [program("pdflatex"), "-halt-on-error", "paper"], cwd=tmp_path
    ).decode()
    assert "too large" not in log
    assert "Overfull" not in log


def test_tables_across_runs_take_the_latest_version_of_a_file(tmp_path):
    runs = runs_of("task=parity")
    for modulus in (2, 3):
        (tmp_path / "l.csv").write_text(
            "integer,label\n" + "".join(f"{n},{n % modulus == 0}\n" for n in range(300))
        )
        runs.append(replace(runs_of(f"task=file task.path={tmp_path}/l.csv")[0], started=modulus))
    table, caption = asked(runs, ["task"], metric="test_accuracy")
    newest = runs[2].result.metrics["test_accuracy"]
    assert table.set_index("task").test_accuracy["file"] == pytest.approx(newest)
    assert "earlier versions of the data are left out" in caption
    compared = across(long_table(group_runs(runs))).rows
    assert [entry.run for entry in compared.entry[compared.task == "file"]] == [runs[2]]
