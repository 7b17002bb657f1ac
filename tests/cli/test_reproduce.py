import shlex

import pandas as pd
import pytest
from support import cli, query

from parity_bench import evaluate
from parity_bench.model import clusters, exact, vote
from parity_bench.studies.claims import Claim, Verdict


def test_both_studies_from_an_empty_folder(tmp_path, open_page):
    cli(tmp_path, "reproduce")
    out = tmp_path / "reports/reproduce"
    table = pd.read_csv(out / "reproduce.csv").set_index("figure")
    assert table.recomputed[table.status != "matches"].to_dict() == {
        "Validation: triangular low-pass": 51.90,
        "Inside one bit length, highest": 84.63,
    }
    assert len(table) == 27
    masked = table.loc["Validation: lowest bit masked"]
    rerun = evaluate(*shlex.split(masked.command)[1:])
    assert f"{rerun.metrics['val_accuracy']:.2%}" == f"{masked.published}%"

    page = open_page(out / "reproduce.html")
    text = page.inner_text("body")
    assert "antireflect (96.20%) and smooth (86.55%)" in text
    assert "matches, but antireflect and smooth beat it" in text
    assert [row.split("\t")[2] for row in page.locator("tr.marked").all_inner_texts()] == [
        "51.40",
        "about 88",
    ]
    assert (
        "Spread over the training sizes: 0.87"
        in cli(
            tmp_path, "experiment=learning_curve", "tracking.experiment=parity-bench-reproduce"
        ).stdout
    )
    for figure in ("67.05% ± 3.82", "62.96% to 71.37%", "66.47%", "64.07%"):
        assert figure in text
    for line in [*text.splitlines(), *(out / "reproduce.md").read_text("utf-8").splitlines()]:
        assert "69.67" not in line or "own training rows" in line
    assert page.locator("img").count() == len(list(out.glob("figures/*.pdf"))) == 13
    used = "SELECT DISTINCT e.name FROM runs JOIN experiments e USING (experiment_id)"
    assert query(tmp_path, used) == [("parity-bench-reproduce",)]


def test_a_changed_pipeline_fails(folder, monkeypatch):
    monkeypatch.setattr(
        vote, "find_clusters", lambda _, values: clusters.find_clusters(exact.Exact(), values)
    )
    done = cli(folder, "reproduce", "--out", "out", status=1)
    assert "precise figures do not match" in done.stderr
    assert "Validation: defaults" in done.stderr
    assert "triangular" not in done.stderr


@pytest.mark.parametrize(
    ("published", "under", "value", "matches"),
    [
        ("84.26", None, 84.258, True),
        ("84.26", None, 84.27, False),
        ("about 78", None, 77.6, True),
        ("about 78", None, 78.6, False),
        ("nearly flat", 2, 1.9, True),
        ("nearly flat", 2, 2.1, False),
    ],
)
def test_a_status_uses_the_studys_precision(published, under, value, matches):
    assert Verdict(Claim("", "", "", published, "", "", under=under), value).matches == matches
