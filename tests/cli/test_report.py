import csv
import io
import re
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from support import QUICK, cli, client, job, program, query

from parity_bench import load_runs
from parity_bench.cli.main import run
from parity_bench.config.identity import identify
from parity_bench.tracker.location import Location
from parity_bench.tracker.writer import Writer

NASTY = "=1+1 <img src=x onerror=alert(1)> *a* [b](c) | \\input{d} $x^$ %#&_~ 数 www.e.org"


def store(folder, *points, params=None):
    """Store real results through the product's writer, without a process for each."""
    writer = Writer(Location.sqlite(folder / "mlflow.db"), "parity-bench", "test", folder)
    for point in points:
        built = job(*QUICK, "protocol.n_splits=5", point)
        built.params.update(params or {})
        writer.start(identify(built))
        writer.finish(built.bench.run(), {})
    return writer


def report(folder, *options):
    where = ["--tracking-uri", str(folder / "mlflow.db"), "--out", str(folder / "reports")]
    assert run(["report", *where, *options]) == 0
    out = folder / "reports"
    tables = [pd.read_csv(out / name) for name in ("runs.csv", "pairs.csv")]
    return (out / "report.md").read_text("utf-8"), *tables


def compiles(folder, source):
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", source]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-900:]


@pytest.fixture(scope="module")
def reported(swept, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    cli(swept[0], "report", "--out", out)
    return out


@pytest.mark.xdist_group("swept")
def test_the_files_of_the_readmes_sweep(swept, reported):
    runs, pairs = (pd.read_csv(reported / name) for name in ("runs.csv", "pairs.csv"))
    assert list(runs["rank"]) == [1, 2, 3, 3]
    assert list(runs.columns[3:6]) == ["wavelet", "boundary", "val_accuracy"]
    frame = load_runs(tracking_uri=str(swept[0] / "mlflow.db"))
    assert list(frame.columns) == list(runs.columns)
    assert list(frame.test_accuracy) == pytest.approx(list(runs.test_accuracy))
    assert pairs.test.value_counts().to_dict() == {"corrected t": 6, "McNemar": 6}
    assert not pairs.isna().any(axis=None)
    assert list(pairs.p_holm[pairs.difference == 0]) == [1, 1]
    assert pairs.groupby(["first", "second"]).p_holm.nunique().eq(1).all()
    assert pairs.difference[1] == pytest.approx((1686 - 1420) / 2001)
    figures = {
        f"group-1-{name}"
        for name in ("splits", "ranges", "heat-map", "heat-map-shift", "effects", "confusion")
    }
    for suffix in ("png", "pdf"):
        assert {path.stem for path in reported.glob(f"figures/*.{suffix}")} == figures


@pytest.mark.xdist_group("swept")
def test_the_latex_compiles_alone_and_in_a_paper(reported):
    compiles(reported, "runs.tex")
    (reported / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{runs}\typeout{went on}\end{document}"
    )
    compiles(reported, "paper.tex")
    assert "went on" in (reported / "paper.log").read_text()


@pytest.mark.xdist_group("swept")
def test_the_page_sorts_filters_and_fits_a_phone(reported, open_page):
    page = open_page(reported / "report.html")
    board = page.locator("section.table").first

    def validation():
        return board.locator("tbody tr:visible td:nth-child(4)").all_inner_texts()

    assert validation() == ["83.20", "71.80", "61.30", "61.30"]
    board.get_by_role("button", name="Validation").click()
    assert validation() == ["61.30", "61.30", "71.80", "83.20"]
    board.get_by_role("button", name="boundary").click()
    assert validation() == ["83.20", "61.30", "71.80", "61.30"]
    board.get_by_role("searchbox").fill("DB2 zero")
    assert validation() == ["71.80"]
    board.get_by_role("searchbox").fill("wavelet=db2")
    assert validation() == ["83.20", "71.80"]
    page.emulate_media(media="print")
    assert "2 of 4 rows" in board.locator("output:visible").inner_text()
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_repeats_failures_and_strangers_are_left_out_and_counted(folder):
    writer = store(folder, "level=1", "level=2", "level=3", "level=1")
    latest, third, *_ = (stored.info.run_id for stored in writer.search(""))
    writer.client.delete_run(third)
    writer.client.set_terminated(writer.client.create_run(writer.experiment_id).info.run_id)
    for ending in (lambda: writer.fail("no"), lambda: writer.end_unfinished("KILLED"), int):
        writer.start(identify(job()))
        ending()
    text, runs, _ = report(folder)
    assert sorted(runs.level) == [1, 2]
    assert latest in set(runs.run_id)
    counts = "1 deleted, 1 failed, 1 from other programs, 1 killed, 1 repeated later, 1 unfinished"
    assert counts in text


def test_a_filter_revives_no_replaced_run_and_a_damaged_one_is_left_out(folder, refusal):
    writer = store(folder, "level=1", "level=1", "level=2")
    damaged, _, replaced = (stored.info for stored in writer.search(""))
    assert "No finished run" in refusal(
        "report", "--filter", f"run_id = '{replaced.run_id}'", cwd=folder
    )
    (folder / damaged.artifact_uri / "evaluations.json").write_text("")
    text, runs, _ = report(folder)
    assert len(runs) == 1
    assert "1 with missing or damaged artifacts" in text


def test_an_edited_label_file_gives_groups_that_can_be_told_apart(folder):
    path = folder / "labels.csv"
    for modulus in (2, 3):
        path.write_text("integer,label\n" + "".join(f"{n},{n % modulus == 0}\n" for n in range(99)))
        store(folder, f"task=file task.path={path}")
    assert len(re.findall("(?m)^## Group .*, last run 20", report(folder)[0])) == 2


def test_other_tasks_splits_and_in_sample_runs_are_never_ranked_or_paired_together(folder):
    kinds = [
        "task=prime protocol=full",
        "protocol=in_sample",
        "protocol.seed=1",
        "protocol=bit_bands",
    ]
    store(folder, "level=1", *(f"{kind} level={level}" for kind in kinds for level in (1, 2)))
    text, runs, pairs = report(folder)
    assert runs.group.nunique() == 5
    assert runs["rank"][runs.in_sample].isna().all()
    assert "scored on their own training rows, so they are not ranked" in text
    assert list(pairs.test[pairs.group == runs.group[runs.task == "prime"].max()]) == [
        "corrected t",
        "balanced score",
    ]
    assert len(pairs) == 3


def test_ranking_ignores_test_and_no_difference_is_not_equality(folder):
    store(folder, "wavelet=haar level=2", "wavelet=db2 level=2", "wavelet=db3 level=2")
    text, runs, _ = report(folder)
    assert runs.val_balanced_accuracy.is_monotonic_decreasing
    assert not runs.test_accuracy.is_monotonic_decreasing
    assert "does not show that they are equal" in text


def test_a_large_sweep_is_compared_with_its_leader(folder):
    grid = [
        f"wavelet=db{w} level={n} boundary={b}"
        for w in "23"
        for n in "123"
        for b in ("zero", "smooth")
    ]
    store(folder, *(f"{point} protocol=full" for point in grid))
    text, _, pairs = report(folder)
    assert len(pairs) == 2 * 11
    assert pairs["first"].nunique() == 1
    assert "Each run is compared with the leader" in text
    mine = folder / "reports/figures/mine.png"
    mine.touch()
    assert (folder / "reports/figures/group-1-heat-map.pdf").exists()
    assert len(report(folder, "--filter", "params.level = '1' and params.wavelet = 'db2'")[1]) == 2
    assert not (folder / "reports/figures/group-1-heat-map.pdf").exists()
    assert mine.exists()


def test_more_runs_than_one_page_of_mlflow(folder):
    copies = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1050) "
    kept = "name, user_id, status, start_time, lifecycle_stage, artifact_uri, experiment_id"
    query(folder, f"{copies} INSERT INTO runs (run_uuid, {kept}) SELECT i, {kept} FROM runs, n")
    value = "CASE WHEN key = 'level' THEN i + 100 ELSE value END"
    for table, kept in (("tags", "value"), ("params", value)):
        new = f"SELECT key, {kept}, i FROM {table}, n"
        query(folder, f"{copies} INSERT INTO {table} (key, value, run_uuid) {new}")
    assert len(load_runs("earlier", tracking_uri=str(folder / "mlflow.db"))) == 1051


@pytest.mark.filterwarnings("ignore:Glyph")
def test_users_names_stay_text_everywhere(folder, open_page):
    store(folder, "level=1", params={"feature": NASTY, "task": NASTY})
    store(folder, "level=2", params={"task": NASTY})
    client(folder).rename_experiment("2", NASTY)
    text, _, _ = report(folder, "--experiment", NASTY, "--rows", "level", "--columns", "feature")
    out = folder / "reports"
    page = open_page(out / "report.html")
    assert page.inner_text("h1") == f"Report: {NASTY}"
    assert NASTY in page.locator("td").all_inner_texts()

    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {
        "text",
        "image",
        "code_inline",
        "link_open",
        "link_close",
        "strong_open",
        "strong_close",
    }
    assert all(
        re.match("[0-9]", inline[at + 1].content)
        for at, child in enumerate(inline)
        if child.type == "strong_open"
    )
    assert all(child.attrs["href"].startswith("#") for child in inline if child.type == "link_open")
    assert NASTY in [child.content for child in inline]
    for stem in ("runs", "table"):
        cells = [
            c
            for row in csv.reader(io.StringIO((out / f"{stem}.csv").read_text("utf-8")))
            for c in row
        ]
        assert f"'{NASTY}" in cells
        assert not [cell for cell in cells if cell.startswith("=")]
        compiles(out, f"{stem}.tex")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--experiment", "typo"], "one of: 'Default', 'earlier'"),
        (["--experiment", "Default"], "no finished run"),
        (["--experiment", "earlier", "--filter", "wavelet is db2"], "params.wavelet = 'db2'"),
        (["--experiment", "earlier", "--filter", "params.level = '9'"], "No finished run"),
        (["--experiment", "earlier", "--rows", "wavlet"], "Did you mean wavelet"),
        (["--experiment", "earlier", "--metric", "accuracy"], "test_accuracy"),
        (["--experiment", "earlier", "--sweep", "zz"], "The latest are"),
        (["--experiment", "earlier", "--out", "mlflow.db"], "--out"),
    ],
)
def test_bad_input_keeps_the_earlier_report(folder, refusal, options, words):
    earlier = folder / "reports/report.html"
    earlier.parent.mkdir()
    earlier.write_text("earlier")
    assert words in refusal("report", *options, cwd=folder)
    assert earlier.read_text() == "earlier"


def test_a_baseline_is_named_by_a_filter_or_an_id_and_joins_the_report(folder, refusal):
    store(folder, "level=1", "level=2", "level=3")
    _, runs, pairs = report(folder, "--baseline", "params.level = '2'")
    assert set(pairs.second) == {"level=2"}
    run_id = runs.run_id[runs.level == 1].item()
    text, runs, _ = report(folder, "--baseline", run_id[:8], "--filter", "params.level = '3'")
    assert sorted(runs.level) == [1, 3]
    assert "against the baseline, level=1" in text
    assert "No finished run" in refusal("report", "--baseline", "params.level = '9'", cwd=folder)


def test_repeats_that_disagree_are_shown(folder):
    earlier = list(store(folder, "level=1", "level=1").search(""))[1].info.run_id
    assert "Repeats disagree" not in report(folder)[0]
    query(
        folder,
        "UPDATE latest_metrics SET value = 1 WHERE key = 'test_accuracy' AND run_uuid = ?",
        earlier,
    )
    assert f"Repeats disagree: the earlier run {earlier[:8]}" in report(folder)[0]


def test_the_filter_takes_whole_words_and_decimals_sort_as_numbers(folder, open_page):
    modes, penalties = ("symmetric", "antisymmetric"), ["0.05", "0.1", "0.25", "0.5"]
    store(folder, *(f"model=logistic model.C={C} boundary={b}" for C in penalties for b in modes))
    report(folder)
    board = open_page(folder / "reports/report.html").locator("section.table").first
    board.get_by_role("searchbox").fill("symmetric")
    board.get_by_role("button", name="model.C").click()
    shown = [row.split() for row in board.locator("tbody tr:visible").all_inner_texts()]
    assert [next(word for word in row if word in penalties) for row in shown] == penalties
