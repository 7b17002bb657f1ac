# No transform. One band: bits.
_target_: parity_bench.transform.filters.raw
