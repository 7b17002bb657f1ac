# Each signal and channel with mean 0 and deviation 1.
_target_: parity_bench.encoding.scaling.ZScore
