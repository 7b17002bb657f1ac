# Each band's log power: its mean in each of some stretches of time, its spread and extremes.
_target_: parity_bench.features.statistics.envelope
parts: 6
