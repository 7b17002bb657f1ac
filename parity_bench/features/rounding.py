"""Features are rounded, in place, so that the order of a sum cannot move a cluster."""

import numpy as np

from parity_bench.compute.arrays import Floats

_DROPPED_BITS = 12  # of a float's 52, which leaves twelve digits


def to_decimals(features: Floats) -> Floats:
    """For features without a unit. The first study's figure depends on these nine decimals."""
    return features.round(9, out=features)


def to_significant(features: Floats) -> Floats:
    """For features in any unit, from teslas to microvolts."""
    bits = features.view(np.uint64)
    bits += np.uint64(1 << (_DROPPED_BITS - 1))
    bits &= ~np.uint64((1 << _DROPPED_BITS) - 1)
    return features
