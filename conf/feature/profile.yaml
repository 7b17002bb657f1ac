# 27 values of each band: its distribution, how it rises and falls, and its quarters in time.
_target_: parity_bench.features.profile.profile
