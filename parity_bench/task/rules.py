"""Tasks whose labels follow from the integer."""

import numpy as np

from parity_bench import limits
from parity_bench.arrays import Integers, Labels
from parity_bench.errors import InputError, check_int
from parity_bench.task.dataset import LARGEST, Dataset, Range

_SIEVED_UP_TO = 2**32


def parity(integers: Integers) -> Labels:
    """Odd integers."""
    return (integers & np.uint64(1)).astype(bool)


def divisible(integers: Integers, modulus: int = 3) -> Labels:
    """Multiples of `modulus`."""
    divisor = np.uint64(check_int("task.modulus", modulus, 2, LARGEST))
    # NumPy vectorises division by a scalar, but not the remainder.
    return np.asarray(integers // divisor * divisor == integers)


def prime(integers: Integers) -> Labels:
    """Primes: a sieve where the integers lie close together, and GMP's test for what it leaves.

    That test, Baillie-PSW, is exact below 2^64.
    """
    import gmpy2

    low, high = int(integers.min()), int(integers.max())
    labels, proven = integers > 1, 1
    if high - low < 8 * len(integers):
        sieve, divisor = np.ones(high - low + 1, dtype=bool), 2
        proven = min(high, _SIEVED_UP_TO)
        while divisor * divisor <= proven:
            sieve[max(divisor * divisor - low, -low % divisor) :: divisor] = False
            divisor = int(gmpy2.next_prime(divisor))
        labels &= sieve[integers - np.uint64(low)]
    unsure = labels & (integers > proven)
    labels[unsure] = list(map(gmpy2.is_prime, integers[unsure].tolist()))
    return labels


def popcount_parity(integers: Integers) -> Labels:
    """Integers with an odd number of ones."""
    return (np.bitwise_count(integers) & 1).astype(bool)


def sparse_parity(integers: Integers, bits: list[int]) -> Labels:
    """Integers with an odd number of ones among `bits`, where 0 is the lowest bit."""
    if not isinstance(bits, list | tuple) or not bits or len(set(bits)) < len(bits):
        raise InputError(f"task.bits must list distinct bits, such as [0,3,5], not {bits!r}.")
    mask = sum(1 << check_int("Each of task.bits", bit, 0, limits.WIDTH - 1) for bit in bits)
    return popcount_parity(integers & np.uint64(mask))


def shuffled(span: Range, seed: int = 42) -> Dataset:
    """Parity's labels in random order: a control on which any model must score at chance."""
    integers = span.integers()
    generator = np.random.default_rng(check_int("task.seed", seed, 0, limits.SEED))
    return Dataset(integers, generator.permutation(parity(integers)))
