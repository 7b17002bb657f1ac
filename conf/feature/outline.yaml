# 17 values of each band: its distribution, how it rises and falls, and where it is active.
_target_: parity_bench.features.outline.outline
