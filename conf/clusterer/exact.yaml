# The optimal clusters. They need no seed and no restarts, and are found much faster.
_target_: parity_bench.model.exact.Exact
