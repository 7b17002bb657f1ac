# Each band's log power: its mean in each of some stretches of time, its spread and extremes.
_target_: parity_bench.features.envelope.envelope
parts: 6
