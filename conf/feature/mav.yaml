# Each band's mean absolute value.
_target_: parity_bench.features.statistics.mav
