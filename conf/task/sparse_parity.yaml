# Is there an odd number of ones among these bits? Bit 0 is the lowest.
_target_: parity_bench.task.rules.sparse_parity
bits: [0, 3, 5]
