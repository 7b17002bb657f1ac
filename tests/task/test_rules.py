import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity_bench.errors import InputError
from parity_bench.task import rules
from parity_bench.task.dataset import Dataset
from parity_bench.task.integers import Range

INTEGERS = st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=30)


def labels(rule, values, **settings):
    return rule(np.array(values, dtype=np.uint64), **settings).tolist()


@given(INTEGERS, st.integers(2, 2**64 - 1), st.sets(st.integers(0, 63), min_size=1))
def test_rules_agree_with_python_integers(values, modulus, bits):
    assert labels(rules.parity, values) == [n % 2 == 1 for n in values]
    assert labels(rules.divisible, values, modulus=modulus) == [n % modulus == 0 for n in values]
    assert labels(rules.residue, values, modulus=7) == [n % 7 for n in values]
    assert labels(rules.popcount_parity, values) == [f"{n:b}".count("1") % 2 == 1 for n in values]
    assert labels(rules.sparse_parity, values, bits=list(bits)) == [
        sum(n >> bit & 1 for bit in bits) % 2 == 1 for n in values
    ]


@pytest.mark.parametrize(("end", "count"), [(1, 0), (2, 1), (10**4, 1229), (2 * 10**6, 148933)])
def test_primes_give_the_prime_counting_function(end, count):
    assert rules.prime(Range(0, end).integers()).sum() == count


def test_large_primes_and_strong_pseudoprimes():
    primes = [2**31 - 1, 2**61 - 1, 2**64 - 59]
    composites = [1031**2, 3215031751, 3825123056546413051, 2**64 - 1]
    assert labels(rules.prime, primes + composites) == [True] * 3 + [False] * 4


@pytest.mark.parametrize("low", [5, 2**32 - 500, 2**64 - 1001])
def test_the_sieve_agrees_with_single_tests(low):
    integers = Range(low, low + 1000).integers()
    scattered = labels(rules.prime, [0, 2**63, *integers.tolist()])[2:]
    assert rules.prime(integers).tolist() == scattered
    assert any(scattered)


def test_shuffling_keeps_the_classes_and_loses_the_rule():
    data = rules.shuffled(Range(0, 9999).integers())
    assert data.labels.sum() == 5000
    assert np.mean(data.labels == data.inputs % 2) == pytest.approx(0.5, abs=0.02)
    assert data.rule is None


@pytest.mark.parametrize("rule", [lambda n: n / 3, lambda n: True, lambda n: n[:5] > 2])
def test_a_rule_must_give_one_label_per_integer(rule):
    with pytest.raises(InputError, match=r"one label per row|whole numbers or text"):
        Dataset.from_rule(rule, Range(0, 20))


@given(st.integers(0, 2**64 - 300), st.integers(0, 299), st.sampled_from([1, 4, 64]))
def test_chunks_cover_a_range_once(low, extra, size):
    span = Range(low, low + extra)
    chunks = [span.chunk(start, size).tolist() for start in span.starts(size)]
    assert [n for chunk in chunks for n in chunk] == list(range(low, low + extra + 1))
