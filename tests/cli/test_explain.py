from support import cli


def test_the_defaults_rest_on_one_bit_and_on_a3(tmp_path, open_page):
    cli(tmp_path, "explain", "--out", "why")
    page = open_page(tmp_path / "why/explain.html")
    assert page.locator("h2").first.inner_text() == "Where the accuracy comes from"
    opening = page.locator("ul").first.inner_text()
    assert "It rests on one bit: masking bit 0 leaves" in opening
    assert "It rests on A3" in opening
    assert "98.60% (index 0)" in opening
    assert "84.26" not in page.inner_text("body")
    assert page.locator("img").count() == len(list(tmp_path.glob("why/figures/*.pdf"))) == 7
