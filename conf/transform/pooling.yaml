# Pairwise averages, once per level. One band, such as A3.
_target_: parity_bench.transform.filters.pooling
