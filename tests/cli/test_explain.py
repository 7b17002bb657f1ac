import pytest
from support import cli

from parity_bench.config.compose import Composer
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.protocol.explain import explain
from parity_bench.report.explain_page import conclusions, explain_files


def test_the_defaults_rest_on_one_bit_and_on_a3(tmp_path, open_page):
    cli(tmp_path, "explain", "--out", "why")
    page = open_page(tmp_path / "why/explain.html")
    ending = page.locator("ul").last.inner_text()
    assert "It rests on one bit: masking bit 0 leaves 48.15%" in ending
    assert "It rests on A3" in ending
    assert "98.60% (index 0)" in ending
    assert "84.26" not in page.inner_text("body")
    assert page.locator("img").count() == len(list(tmp_path.glob("why/figures/*.pdf"))) == 5


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("task=shuffled transform=raw", "nothing to attribute"),
        ("task=prime symbolic=residues model=logistic reducer=pca", "balanced accuracy"),
        ("task=sparse_parity feature=coefficients model=tree transform=raw", "3 bits (0, 3, 5)"),
        ("wavelet=haar", "too wide to say"),
        ("experiment=paper_v1 model.weights=[1,2,3,4]", "Validation accuracy"),
    ],
)
def test_other_configurations(overrides, words):
    job = Job(
        Composer(), [*overrides.split(), "protocol=holdout", "data.max=999", "clusterer=exact"]
    )
    found = explain(job.experiment, 42)
    assert words in " ".join(conclusions(found))
    assert words in explain_files(identify(job), found)["explain.html"].decode()
