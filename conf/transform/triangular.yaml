# A [1,2,1]/4 low-pass filter, once per level. One band, such as A3.
_target_: parity_bench.transform.filters.triangular
