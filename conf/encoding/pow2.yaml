# The first study's: the digits, then zeros up to the next power of two.
_target_: parity_bench.encoding.bits.Pow2
