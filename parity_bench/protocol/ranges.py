"""Which ranges a frozen model is scored on."""

from itertools import pairwise

from parity_bench.compute import limits
from parity_bench.encoding.base import Encoding
from parity_bench.errors import InputError, check_int
from parity_bench.task.dataset import Dataset
from parity_bench.task.integers import LARGEST, Range

# In lengths of the data past its end. For 0 to 10,000 these are the revised study's four ranges.
_REACH = (0, 1, 4, 9, 99)


def shift_ranges(asked: object, data: Dataset, encoding: Encoding) -> tuple[Range, ...]:
    """The ranges that `protocol.ranges` names, or by default those that follow the data."""
    if asked is None:
        return _following(data.span, encoding.largest or LARGEST) if data.rule else ()
    if not data.rule:
        raise InputError("This task has no labels beyond its data. Leave out protocol.ranges.")
    if not isinstance(asked, list) or not all(isinstance(p, list) and len(p) == 2 for p in asked):
        raise InputError(f"protocol.ranges must look like [[10001,20000],...], not {asked!r}.")
    ends = [[check_int("Each end of a range", end, 0, LARGEST) for end in pair] for pair in asked]
    ranges = tuple(dict.fromkeys(Range(*pair) for pair in ends))
    for span in ranges:
        encoding.check_fits(span.high)
        if span.overlaps(data.span):
            raise InputError(
                f"The range {span} overlaps the training data, {data.span}. Choose "
                "protocol.ranges outside it."
            )
    cure = "Shorten protocol.ranges."
    limits.check_size("ranges", len(ranges), limits.RANGES, cure)
    total = sum(span.size for span in ranges)
    limits.check_size("integers in the ranges", total, limits.RANGE_INTEGERS, cure)
    return ranges


def _following(data: Range, largest: int) -> tuple[Range, ...]:
    ends = [min(data.high + reach * (data.high - data.low), largest) for reach in _REACH]
    return tuple(Range(low + 1, high) for low, high in pairwise(ends) if low < high)
