# The first study's three: energy, l2 and mav.
_target_: parity_bench.features.statistics.classic
