"""Pages from real results that are never stored."""

import io
import subprocess
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from scipy import stats
from support import QUICK, job, program

from parity_bench.config.identity import identify
from parity_bench.errors import InputError
from parity_bench.report import page
from parity_bench.report.canvas import short
from parity_bench.report.compare_page import report_files
from parity_bench.report.compare_plots import group_plots, landscape
from parity_bench.report.findings import findings
from parity_bench.report.leaderboard import runs_table
from parity_bench.report.pivot import Pivot, Request
from parity_bench.result.across import across
from parity_bench.result.comparison import group_runs
from parity_bench.result.run import Run, Selection

pytestmark = pytest.mark.slow


def runs_of(*points, **axes):
    swept = [
        " ".join(f"{k}={v}" for k, v in zip(axes, own, strict=True))
        for own in product(*axes.values())
    ]
    jobs = [job(*QUICK, point, more) for point in points for more in swept]
    return [Run(identify(one), one.bench.run(), str(at)) for at, one in enumerate(jobs)]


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
    mean = Pivot(grid, Request(["family"], ["task"], "test_accuracy"))
    assert list(mean.frame.columns) == ["family", "parity", "prime"]
    assert mean.frame.prime[0] == pytest.approx(
        sum(r.result.metrics["test_accuracy"] for r in db) / 4
    )
    assert "mean of 2 to 4 runs, which differ in boundary and wavelet" in mean.how
    best = Pivot(grid, Request(["family"], ["task"], "test_accuracy", "validation"))
    assert (
        best.frame.prime[0]
        == max(db, key=lambda r: r.result.validation_score).result.metrics["test_accuracy"]
    )
    assert Pivot(grid, Request(["wavelet"])).frame.wavelet.tolist() == ["db2", "db10", "haar"]


def test_cells_hold_the_same_data_and_name_what_else_differs():
    mixed = runs_of("wavelet=haar task=prime", "wavelet=db2", "wavelet=db3 level=2")
    with pytest.raises(InputError, match=r"Only some cells would hold runs of .*prime"):
        Pivot(mixed, Request(["wavelet"]))
    assert Pivot(mixed[1:], Request(["wavelet"])).how == " The cells also differ in level."


def test_the_page_opens_with_findings_contents_and_the_table_across_tasks(
    grid, open_page, tmp_path
):
    files = report_files("Report", "", Selection(grid, {}), [], Request(["wavelet"], ["boundary"]))
    (tmp_path / "report.html").write_bytes(files["report.html"])
    shown = open_page(tmp_path / "report.html")
    headings = shown.locator("h2").all_inner_texts()
    assert (headings[0], headings[2]) == ("Findings", "Across data sets")
    assert shown.locator("nav a").all_inner_texts() == headings[1:]
    assert pd.read_csv(io.BytesIO(files["table.csv"])).shape == (3, 3)
    assert {"table.md", "table.tex", "across.tex", "figures/table.pdf"} <= files.keys()


@pytest.mark.parametrize(
    ("sets", "ranked", "tested"), [(4, False, False), (6, True, False), (8, True, True)]
)
def test_ranks_and_wilcoxon_tests_need_enough_sets(sets, ranked, tested):
    data = [f"data.max={900 + 100 * n}" for n in range(sets)]
    found = across(group_runs(runs_of(*data, boundary=["antireflect", "symmetric", "reflect"])))
    assert (bool(found.mean_ranks), bool(found.tests)) == (ranked, tested)
    if tested:
        best, *_, worst = found.mean_ranks
        assert (best, found.mean_ranks[best]) == ("boundary=antireflect", 1)
        expected = stats.wilcoxon(found.complete[best], found.complete[worst]).pvalue
        assert found.tests[best, worst] == pytest.approx(3 * expected)
        assert found.cliques == []


def test_heat_maps_survive_a_third_setting_and_strays_and_start_at_chance():
    runs = runs_of(
        "", wavelet=["haar", "db2", "db3"], boundary=["zero", "smooth", "reflect"], level=[1, 2]
    )
    (group,) = group_runs(runs + runs_of("transform=fourier", "model=tree", "level=5"))
    heat_map = list(landscape(group).plots("x"))[1]
    assert [axes.get_title() for axes in heat_map.figure.axes[:2]] == ["level=1", "level=2"]
    assert heat_map.figure.axes[0].images[0].get_clim() == (50, 100)
    assert "3 of 21 are not drawn" in heat_map.caption


def test_equal_runs_are_drawn_once_and_ranges_keep_their_order():
    far, near = "protocol.ranges=[[5000,6000]]", "protocol.ranges=[[2000,3000],[7000,8000]]"
    runs = runs_of(
        f"wavelet=db2 {far}", f"wavelet=sym2 {far}", f"wavelet=haar {near}", protocol=["selected"]
    )
    (group,) = group_runs(runs)
    assert "ahead of the next, wavelet=haar" in findings(group)[2]
    axes = next(group_plots(group, "x")).figure.axes[0]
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


def test_remembering_twins_is_no_finding():
    (group,) = group_runs(
        runs_of("task=divisible model=tree data.max=10000", encoding=["left_pad", "right_pad"])
    )
    gap = [run.result.metrics["test_accuracy"] for run in group.runs]
    assert gap[0] - gap[1] > 0.2
    assert not group.pairs[0].found


def test_tables_across_runs_take_the_latest_version_of_a_file(tmp_path):
    runs = runs_of("task=parity")
    for modulus in (2, 3):
        (tmp_path / "l.csv").write_text(
            "integer,label\n" + "".join(f"{n},{n % modulus == 0}\n" for n in range(300))
        )
        runs.append(replace(runs_of(f"task=file task.path={tmp_path}/l.csv")[0], started=modulus))
    table = Pivot(runs, Request(["task"], metric="test_accuracy")).frame.set_index("task")
    assert table.test_accuracy["file"] == runs[2].result.metrics["test_accuracy"]
    assert across(group_runs(runs)).sets[0].runs == [runs[2]]
