import numpy as np
import pytest
from support import bumps, job

from parity_bench.pages.conclusions import conclusions
from parity_bench.protocol.control import shuffle_test
from parity_bench.protocol.explain import explain
from parity_bench.studies.bits import bit_details

QUICK = "protocol=holdout clusterer=exact"


def explained(*overrides, **objects):
    return explain(job(QUICK, *overrides, **objects).validation_bench, 42, bit_details)


def said(*overrides, **objects):
    return " ".join(conclusions(explained(*overrides, **objects)))


def test_it_sees_no_test_row_and_agrees_with_ordinary_runs():
    built = job(QUICK, "data.max=999")
    assert not np.isin(built.bench.trials[1].rows, built.validation_bench.data.inputs).any()
    found = explained("data.max=999")
    (bands,) = found.parts
    for variant, override in [
        (found.bits.masked.without["2"], "encoding.mask_bit=2"),
        (found.bits.moved[5], "encoding.lsb_position=5"),
        (bands.alone["D2"], "bands=D2"),
        (bands.without["A3"], "bands=[D3,D2,D1]"),
    ]:
        expected = job(QUICK, "data.max=999", override).bench.run()["val"]
        assert (variant.counts, variant.unseen) == (expected.confusion, expected.unseen)
    for parts in (found.bits.by_length, found.by_margin):
        assert sum(counts.rows for counts in parts.values()) == found.base.confusion.rows


def test_a_variant_that_twins_push_below_chance_costs_no_more_than_the_margin():
    found = explained("model=tree")
    masked = found.bits.masked.without["0"]
    assert masked.counts.accuracy < 0.25
    assert masked.loss.value == pytest.approx(found.base.confusion.balanced_accuracy - 0.5)
    assert "no better than chance" in " ".join(conclusions(found))


def test_the_bits_that_define_the_label_are_named_by_size():
    found = explained("task=divisible task.modulus=4")
    losses = found.bits.masked.losses
    assert set(list(losses)[:2]) == {"0", "1"}
    assert list(losses.values()) == sorted(losses.values(), reverse=True)
    assert "The bits that matter" in " ".join(conclusions(found))
    assert list(found.bits.moved) == list(range(31))


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("task=shuffled task.seed=26 clusterer=kmeans", "nothing to attribute"),
        (
            "data.max=999 task=prime symbolic=residues model=logistic reducer=pca",
            "balanced accuracy",
        ),
        (
            "data.max=3000 task=sparse_parity feature=coefficients model=tree transform=raw",
            "3 bits",
        ),
        ("data.max=999 experiment=paper_v1 model.weights=[1,2,3,4]", "without a twin"),
        (
            "data.max=999 encoding=digits transform=raw feature=coefficients model=tree",
            "leaving out sample 31",
        ),
        ("data.max=999 task=residue task.modulus=4 boundary=constant", "give 25.0"),
    ],
)
@pytest.mark.slow
def test_other_configurations(overrides, words):
    assert words in said(overrides)


def test_the_channel_and_the_stretch_that_hold_the_class_are_found():
    signals, labels = bumps(200)
    X = np.stack([bumps(200, seed=1, height=0)[0], signals], axis=1)
    text = said("feature=coefficients model=ridge", task=lambda: (X, labels))
    assert "leaving out channel 1" in text
    assert "leaving out samples 12 to 17" in text


def test_the_named_channel_is_drawn_and_bands_go_from_low_to_high():
    signals, labels = bumps(200)
    X = np.stack([*(bumps(200, seed=n, height=0)[0] for n in range(1, 6)), signals], axis=1)
    found = explained("transform=packet feature=coefficients model=ridge", task=lambda: (X, labels))
    assert next(iter(found.typical)) == "Channel 5"
    assert " ".join(found.parts[0].alone) == "aaa aad add ada dda ddd dad daa"


def test_many_bands_are_joined_so_that_the_work_stays_linear():
    found = explained("task=cbf task.rows=60 transform=packet level=6 model=ridge")
    assert list(found.parts[0].alone)[:2] == ["aaaaaa to aaaada", "aaadda to aaadaa"]
    assert len(found.parts[0].without) == 16


@pytest.mark.parametrize("size", [1, 10])
@pytest.mark.slow
def test_shuffles_hold_their_level_for_rows_and_for_groups(size):
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(30), size)
    labels = (groups % 2).astype(np.uint8)
    draws = generator.integers(2, size=(12, 30), dtype=np.uint8)[:, groups]
    found = [shuffle_test(labels, guess, groups if size > 1 else None, 2, 0) for guess in draws]
    assert np.mean([control.p for control in found]) > 0.35
    assert all(0.1 < control.high - 0.5 < 0.25 for control in found)
