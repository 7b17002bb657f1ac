# 21 values of each band: its distribution, its roughness, and its quarters in time.
_target_: parity_bench.features.profile.profile
