# The Gray code, n ^ (n >> 1), padded on the left.
_target_: parity_bench.encoding.bits.Gray
