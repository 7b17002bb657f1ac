"""Tasks whose labels follow from the integer."""

import numpy as np

from parity_bench.compute import limits
from parity_bench.compute.arrays import Integers, Mask
from parity_bench.errors import InputError, check_int
from parity_bench.task.classes import Classes, class_names
from parity_bench.task.dataset import Dataset
from parity_bench.task.integers import LARGEST

_SIEVED_UP_TO = 2**32


@class_names("even", "odd")
def parity(integers: Integers) -> Mask:
    """Odd integers."""
    return (integers & np.uint64(1)).astype(bool)


@class_names("not divisible", "divisible")
def divisible(integers: Integers, modulus: int = 3) -> Mask:
    """Multiples of `modulus`."""
    divisor = np.uint64(check_int("task.modulus", modulus, 2, LARGEST))
    # NumPy vectorises division by a scalar, but not the remainder.
    return np.asarray(integers // divisor * divisor == integers)


def residue(integers: Integers, modulus: int = 3) -> Integers:
    """The remainder under `modulus`, which makes that many classes."""
    divisor = np.uint64(check_int("task.modulus", modulus, 2, limits.CLASSES))
    return integers - integers // divisor * divisor


@class_names("not prime", "prime")
def prime(integers: Integers) -> Mask:
    """Primes: a sieve where the integers lie close together, and GMP's test for what it leaves.

    That test, Baillie-PSW, is exact below 2^64.
    """
    import gmpy2

    low = int(integers.min())
    high = int(integers.max())
    labels = integers > 1
    proven = 1
    if high - low < 8 * len(integers):
        sieve = np.ones(high - low + 1, dtype=bool)
        divisor = 2
        proven = min(high, _SIEVED_UP_TO)
        while divisor * divisor <= proven:
            sieve[max(divisor * divisor - low, -low % divisor) :: divisor] = False
            divisor = int(gmpy2.next_prime(divisor))
        labels &= sieve[integers - np.uint64(low)]
    unsure = labels & (integers > proven)
    labels[unsure] = list(map(gmpy2.is_prime, integers[unsure].tolist()))
    return labels


@class_names("even ones", "odd ones")
def popcount_parity(integers: Integers) -> Mask:
    """Integers with an odd number of ones."""
    return (np.bitwise_count(integers) & 1).astype(bool)


@class_names("even ones", "odd ones")
def sparse_parity(integers: Integers, bits: list[int]) -> Mask:
    """Integers with an odd number of ones among `bits`, where 0 is the lowest bit."""
    if not isinstance(bits, list | tuple) or not bits or len(set(bits)) < len(bits):
        raise InputError(f"task.bits must list distinct bits, such as [0,3,5], not {bits!r}.")
    mask = sum(1 << check_int("Each of task.bits", bit, 0, limits.WIDTH - 1) for bit in bits)
    return popcount_parity(integers & np.uint64(mask))


def shuffled(integers: Integers, seed: int = 42) -> Dataset:
    """Parity's labels in random order: a control on which any model must score at chance."""
    generator = np.random.default_rng(check_int("task.seed", seed, 0, limits.SEED))
    labels = generator.permutation(parity(integers))
    classes = Classes.of(labels, ("negative", "positive"))
    return Dataset(integers, classes.index(labels), classes)
